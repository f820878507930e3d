import pyarrow as pa
import pytest

from kgpop.annotate import pipeline
from kgpop.annotate.documents import annotate

WRAPPED = """Early life
The physicist and teacher whom they called Lise
Meitner was born in Vienna, where her father had
worked as a lawyer. Her friend and colleague Otto
Hahn was born in Frankfurt.
"""


def sentences(text):
    documents = pa.table({"version": ["v"], "title": [""], "text": [text]})
    (row,) = annotate(documents, pipeline.load("en_core_web_md")).to_pylist()
    tokens = [text[start:end] for start, end in zip(row["starts"], row["ends"], strict=True)]
    return [tokens[first:last] for first, last in zip(row["sentences"], [*row["sentences"][1:], None], strict=True)]


@pytest.mark.parametrize("line", ["https://example.org/" + "a" * 150, "This line goes on" + " and on" * 30 + "."])
def test_one_long_line_leaves_the_other_sentences_of_a_wrapped_text_whole(line):
    assert [words[0] for words in sentences(WRAPPED)] == ["Early", "The", "Her"]
    assert sentences(f"{WRAPPED}\n{line}\n")[:3] == sentences(WRAPPED)


@pytest.mark.parametrize("sign", ["=", "_", "*", "(", "🙂", "=!"])
def test_a_rule_of_signs_parts_sentences_and_has_no_tokens(sign):
    assert sentences(f"Her life\n{sign * 6000}\nshe left.") == [["Her", "life"], ["she", "left", "."]]
