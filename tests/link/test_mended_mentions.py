from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgpop.link.documents import list_mentions
from kgpop.link.mends import Link, sentence_hash
from support import EX, Kb

SENTENCES = ["Ann Vogel works for Big Blue in Leeds.", "She likes the big blue sea.", "Big Blue Holdings hired Vogel."]


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    kb = Kb(tmp_path_factory.mktemp("kb"), 'ex:IBM rdfs:label "IBM" . ex:Leeds rdfs:label "Leeds" ; a schema:City .')
    annotated = kb.annotated(" ".join(SENTENCES))
    return lambda *links: list_mentions(*annotated, kb.index, kb.minting, links).to_pylist()


def to_ibm(words, **which):
    return Link(f"{EX}IBM", "IBM", "organisation", words, **which)


def test_an_alias_takes_neither_a_longer_name_nor_plain_words_nor_a_link_to_the_kb(linked):
    mentions = linked(to_ibm("Big Blue"), to_ibm("Leeds"))
    assert [(m["text"], m["start"]) for m in mentions if m["label"] == "IBM"] == [("Big Blue", 20)]


def test_a_link_holds_only_in_its_document_and_while_its_sentence_is_there(linked):
    place = {"document": "d0", "sentence": sentence_hash(SENTENCES[0]), "start": 0, "end": 9}
    assert [m["text"] for m in linked(to_ibm("", **place)) if m["label"] == "IBM"] == ["Ann Vogel", "She"]
    assert linked(to_ibm("", **place | {"document": "d1"}), to_ibm("", **place | {"sentence": "0"})) == linked()


@given(st.lists(st.tuples(st.sampled_from(SENTENCES), st.integers(0, 20), st.integers(2, 6)), min_size=1, max_size=4))
def test_mentions_never_overlap_and_the_last_link_holds(linked, spans):
    links = [to_ibm("", document="d0", sentence=sentence_hash(s), start=at, end=at + size) for s, at, size in spans]
    mentions, middle = linked(*links), " ".join(SENTENCES).index(spans[-1][0]) + spans[-1][1]
    assert all(one["end"] <= other["start"] for one, other in pairwise(mentions))
    assert any(m["label"] == "IBM" and m["start"] <= middle + 1 and middle < m["end"] for m in mentions)
