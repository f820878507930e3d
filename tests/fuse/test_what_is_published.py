"""The demo's model reads sentences that it has never seen."""

import re

import pytest

from support import EX, PREFIXES, SAMPLE, sample_documents, triples, write_jsonl

FILLER = "a quiet man of regular habits who liked long walks and strong tea, " * 14
TEXTS = {
    "founders": "Hasbro was founded by Henry Hassenfeld and Hillel Hassenfeld in 1923.",
    "negated": "Emmy Noether was not born in Vienna.",
    "planned": "Ricola plans to move its headquarters to Madrid.",
    "listed": "The tour took in Lisbon, Hungary, Vienna and Portugal.",
    "twice": "Vienna was proud of him, for Erwin Schrödinger was born in Vienna in 1887.",
    "long": f"Nobody thought much of {FILLER}but Hedy Lamarr died in Orlando in 2000.",
    "awkward": "🙂👩‍👩‍👧 Cafe\u0301 re\u0301sume\u0301.\r\n\r\nLise Meitner was a physicist."
    "\r\nShe was born\r\nin Vienna in 1878.",
    "conflict": "Albert Einstein was born in Madrid in 1879.",
    "rival-1": "Dorothy Hodgkin was born in Cairo in 1910.",
    "rival-2": "Dorothy Hodgkin was born in Madrid in 1910.",
    "day": "Niels Roe was born on 7 October 1885 in Vienna.",
    "year": "Niels Roe was born in 1885 in Vienna.",
    "numeric": "Clara Roe was born on 03/04/1950 in Vienna.",
    "likely": "Natalie Barney lived and wrote in Paris for sixty years.",
    "cited": "Albert Einstein was born in Ulm in 1879.",
}


@pytest.fixture(scope="module")
def project(ingest, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unseen")
    write_jsonl(folder / "corpus/texts.jsonl", [{"id": id_, "text": text} for id_, text in TEXTS.items()])
    (folder / "more.ttl").write_text(
        f"{PREFIXES} ex:Albert_Einstein schema:birthPlace ex:Ulm . ex:Ulm rdfs:label 'Ulm' ."
    )
    return ingest(folder, kb=[SAMPLE / "kb.ttl", folder / "more.ttl"])


def cited_from(project, *documents, **options):
    """The facts between entities."""
    found = (fact for fact in project.facts(**options) if "object_datatype" not in fact)
    return [fact for fact in found if fact["evidence"][0]["document"] in documents]


def test_two_founders_in_one_sentence_give_two_triples(project):
    expected = {("Hasbro", "founder", f"{name} Hassenfeld") for name in ("Henry", "Hillel")}
    assert triples(cited_from(project, "founders")) == expected


def test_negations_plans_and_lists_give_nothing(project):
    assert cited_from(project, "negated", "planned", "listed") == []


def test_a_name_that_appears_twice_cites_the_span_that_states_the_fact(project):
    (fact,) = cited_from(project, "twice")
    assert fact["evidence"][0]["object_span"][0] == TEXTS["twice"].rindex("Vienna")


def test_an_entity_beyond_the_length_limit_is_found(project):
    assert triples(cited_from(project, "long")) == {("Hedy Lamarr", "deathPlace", "Orlando")}


def test_spans_count_code_points_after_emoji_combining_marks_and_crlf(project):
    (fact,) = cited_from(project, "awkward")
    (cited,), text = fact["evidence"], TEXTS["awkward"]
    assert text[cited["start"] : cited["end"]] == cited["text"] == "She was born\r\nin Vienna in 1878."
    spans = [text[slice(*cited[name])] for name in ("subject_span", "subject_antecedent", "object_span")]
    assert spans == ["She", "Lise Meitner", "Vienna"] and "object_antecedent" not in cited


def test_a_triple_that_contradicts_the_kb_is_held_back_as_a_conflict(project):
    assert cited_from(project, "conflict") == []
    (explanation,) = project.explain("Albert Einstein", "place of birth", "Madrid")
    assert explanation.status == "conflict" and "the KB says Ulm" in explanation.reason
    assert [(row["text says"], row["KB says"]) for row in project.status().conflicts] == [("Madrid", "Ulm")]


def test_a_fact_of_the_kb_is_published_as_a_citation(project):
    assert [(fact["subject"], fact["in_kb"]) for fact in cited_from(project, "cited")] == [
        (f"{EX}Albert_Einstein", True)
    ]


def test_of_two_rivals_one_is_published(project):
    statuses = [fact["status"] for fact in cited_from(project, "rival-1", "rival-2", min_confidence=0.1)]
    assert sorted(statuses) == ["outranked", "published"]


def test_names_without_their_wording_give_almost_nothing(ingest, demo, tmp_path):
    masked = [d | {"text": re.sub(r"\b[a-z]+\b|\bBorn\b|[,;]", "blah", d["text"])} for d in sample_documents()]
    write_jsonl(tmp_path / "corpus/masked.jsonl", masked)
    assert ingest(tmp_path).report.facts["published"] < 0.05 * len(list(demo.facts()))


def test_a_date_is_published_as_precisely_as_the_text_gives_it(project):
    days = {
        f["subject_label"]: (f["object"], f["object_datatype"][33:]) for f in project.facts() if "object_datatype" in f
    }
    assert days["Niels Roe"] == ("1885-10-07", "date") and days["Clara Roe"] == ("1950", "gYear")
    assert project.query('ASK { ?person ?born "1885-10-07"^^xsd:date . ?fact rdf:object "1950"^^xsd:gYear }')
    (year,) = project.explain("Niels Roe", "date of birth", "1885")
    assert year.status == "outranked" and "1885-10-07" in year.reason


def test_a_sentence_that_only_makes_a_fact_likely_gives_nothing(project):
    assert cited_from(project, "likely") == []


def test_a_new_value_is_doubted_where_the_kb_s_values_hardly_ever_are_new(ingest, tmp_path):
    texts = ["Lise Meitner was born in Winterthur in 1878.", "Erwin Roe was born in Vienna in 1887."]
    write_jsonl(tmp_path / "corpus/a.jsonl", [{"text": text} for text in texts])
    known, new = ("Erwin Roe", "birthPlace", "Vienna"), ("Lise Meitner", "birthPlace", "Winterthur")
    assert {known, new} <= triples(ingest(tmp_path).facts(min_confidence=0.55))
    crowd = "".join(f"ex:p{number} schema:birthPlace ex:Vienna . " for number in range(9000))
    (tmp_path / "more.ttl").write_text(PREFIXES + crowd)
    project = ingest(tmp_path, kb=[SAMPLE / "kb.ttl", tmp_path / "more.ttl"])
    assert {known, new} & triples(project.facts(min_confidence=0.55)) == {known}
