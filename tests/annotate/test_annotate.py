import pyarrow as pa
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from kgpop.annotate import pipeline
from kgpop.annotate.documents import annotate
from kgpop.errors import InputError
from kgpop.link.text import Text
from support import sample_documents


@pytest.fixture(scope="module")
def ner():
    return pipeline.load("en_core_web_md")


def annotated(ner, text):
    document = {"version": "v", "id": "d", "title": "", "text": text}
    return Text(document | annotate(pa.Table.from_pylist([document]), ner).to_pylist()[0])


@pytest.mark.parametrize(("precision", "share"), [("fp32", 1), ("auto", 0.95)])
def test_the_encoder_and_decoder_find_the_entities_that_spacy_does(precision, share):
    texts = [document["text"] for document in sample_documents()] + ["", "Paris", " New\n\n York  ", "I can't, ca. 9"]
    ner, stock = pipeline.load("en_core_web_md", precision), spacy.load(pipeline.locate("en_core_web_md"), enable="ner")
    stock.tokenizer.infix_finditer = ner.nlp.tokenizer.infix_finditer
    theirs = [[(span.start, span.end, span.label_) for span in doc.ents] for doc in stock.pipe(texts)]
    ours = ner([ner.nlp.make_doc(text) for text in texts])
    assert sum(one == other for one, other in zip(ours, theirs, strict=True)) >= share * len(texts)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Ada was born\nin London.", "She died there."],
        ["She joined Apple Inc. in May.", "J. R. R. Tolkien lived in St. Louis."],
        ["He moved to the U.S.", "The rest is history."],
        ["“It is over.”", "Nobody (not even Ada) answered."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(ner, sentences):
    text = annotated(ner, " ".join(sentences))
    assert [text.text[text.starts[first] : text.ends[last - 1]] for first, last in text.sentences] == sentences


def test_a_blank_line_ends_a_headline(ner):
    text = annotated(ner, "Markets rally\r\n\r\nShares rose in Tokyo.\r\n")
    assert [text.surface(*sentence) for sentence in text.sentences] == ["Markets rally", "Shares rose in Tokyo."]


@given(st.text(st.characters(codec="utf-8") | st.sampled_from(" \n\r.A"), min_size=1, max_size=60))
def test_tokens_cover_all_but_white_space(ner, text):
    assert "".join(annotated(ner, text).words) == "".join(text.split())


def test_a_long_document_keeps_its_offsets_across_passages(ner):
    text = annotated(ner, "🙂 Marie Curie was born in Warsaw. " * 2000)
    places = [text.surface(first, last) for first, last, label in text.entities if label == "GPE"]
    assert places == ["Warsaw"] * 2000


def test_an_unknown_pipeline_names_the_remedy():
    with pytest.raises(InputError, match="spacy download xx_nothing"):
        pipeline.load("xx_nothing")


@pytest.mark.parametrize(
    "lines",
    [
        ["Acme Corp (NYSE: ACM) jumps 4% in Tokyo", "BRK.B and RDS.A slip", "St. Louis Fed names new chief"],
        ["Markets rally", "Shares of Amazon.com rose in Tokyo after the bank said that it would\nKeep its rates low."],
    ],
)
def test_headlines_without_full_stops_are_sentences_and_tickers_end_none(ner, lines):
    text = annotated(ner, "\n".join(lines) + "\n")
    assert [text.text[text.starts[first] : text.ends[last - 1]] for first, last in text.sentences] == lines


def test_a_table_of_names_is_cut_into_sentences_of_bounded_length(ner):
    text = annotated(ner, " | ".join(f"Ann Roe{n}" for n in range(2000)))
    assert max(last - first for first, last in text.sentences) <= 528
