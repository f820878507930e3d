import io

import pytest
import rdflib

from kgpop import KgpopError
from support import EX, SAMPLE, assert_conforms, files_with, forget, kgpop, quads, triples, write_jsonl

pytestmark = pytest.mark.usefixtures("flows_in_process")
TEXTS = {
    "meitner": "Lise Meitner was born in Vienna. She died in Cambridge.",
    "liese": "Liese Meitner was born in Vienna.",
    "lamarr": "Hedy Lamarr died in Orlando.",
    "other": "Hedy Lamarr was born in Madrid.",
    "missed": "🙂 The cradle of Otto Frisch stood in the capital of waltz.",
}
MEITNER, LAMARR = ("Lise Meitner", "birthPlace", "Vienna"), ("Hedy Lamarr", "deathPlace", "Orlando")


@pytest.fixture
def project(ingest, tmp_path):
    write_jsonl(tmp_path / "corpus/a.jsonl", [{"id": id_, "text": text} for id_, text in TEXTS.items()])
    return ingest(tmp_path, checker="")


def subject_of(project, *triple):
    return project.explain(*triple)[0].subject


def test_a_suggested_merge_pools_the_evidence_outlives_a_rollback_and_can_be_undone(project, ingest, tmp_path):
    before, (pair,) = quads(project), project.duplicates()
    assert {pair["label"], pair["into_label"]} == {"Lise Meitner", "Liese Meitner"}
    write_jsonl(tmp_path / "corpus/b.jsonl", [{"text": "Liese Meitner died in Cambridge."}])
    ingest(tmp_path, checker="")
    mend = project.mend.merge("Liese Meitner", "Lise Meitner")
    project.rollback()
    assert project.status().graph.documents["held"] == len(TEXTS)
    assert {cited.document for cited in project.explain(*MEITNER)[0].evidence} == {"meitner", "liese"}
    assert project.query('ASK { [] a kgp:Mend ; kgp:mendKind "merge" ; kgp:movedTo/rdfs:label "Lise Meitner" }')
    project.mend.undo(mend)
    assert quads(project) == before and project.mends() == []


def test_mends_made_one_by_one_give_the_graph_of_a_fresh_run(project, ingest, tmp_path):
    project.mend.split("Hedy Lamarr", ["other"])
    assert subject_of(project, *LAMARR) != subject_of(project, "Hedy Lamarr", "birthPlace", "Madrid")
    project.mend.link("meitner", "Lise Meitner", "Liese Meitner")
    pronoun = next(mention for mention in project.mentions() if mention["text"] == "She")
    assert pronoun["label"] == "Liese Meitner"
    project.mend.alias("Vienna", "capital of waltz")
    project.mend.add("missed", "Otto Frisch", "place of birth", "capital of waltz")
    (added,) = project.explain("Otto Frisch", "birthPlace", "Vienna")
    assert (added.status, added.object, added.evidence[0].text) == ("published", f"{EX}Vienna", TEXTS["missed"])
    assert_conforms(project)
    mended = quads(project)
    assert quads(ingest(tmp_path, checker="", new_entities=["person", "place", "organisation"])) == mended


def test_a_fact_is_corrected_and_added_by_the_commands(project, tmp_path, prefect_server):
    def mend(*arguments):
        return kgpop("mend", *arguments, cwd=tmp_path, env=prefect_server).stdout

    before = triples(project.facts())
    corrected = mend("correct", *LAMARR, "--relation", "founder", "--reverse").splitlines()[-1].split()[0]
    assert triples(project.facts()) == before - {LAMARR} | {("Orlando", "founder", "Hedy Lamarr")}
    with pytest.raises(KgpopError, match=f"comes from the mend {corrected}"):
        project.review(*LAMARR, "accept")
    mend("add", "missed", "16:27", "birthPlace", "waltz")
    project.mend.undo(corrected)
    assert triples(project.facts()) == before | {("Otto Frisch", "birthPlace", "waltz")}
    assert "Otto Frisch | place of birth | waltz" in mend("list")


def test_a_request_that_makes_no_sense_is_refused_with_its_cause(project):
    mend = project.mend
    for request, cause in [
        (lambda: mend.merge("Nobody", "Vienna"), "No entity"),
        (lambda: mend.merge("Vienna", f"<{EX}Vienna>"), "one entity already"),
        (lambda: mend.split("Vienna", ["lamarr"]), "'lamarr' does not mention it"),
        (lambda: mend.link("meitner", "in", "Vienna"), "several places.*22:24, 42:44"),
        (lambda: mend.link("meitner", (500, 510)), "no name within a sentence"),
        (lambda: mend.link("meitner", (25, 36)), "no name within a sentence"),
        (lambda: mend.link("nowhere", "Vienna"), "holds no document"),
        (lambda: mend.alias("Vienna", " - "), "needs a letter"),
        (lambda: mend.correct(*LAMARR), "change nothing"),
        (lambda: mend.correct(*LAMARR, "birthDate"), "is a date"),
        (lambda: mend.add("meitner", "Lise Meitner", "deathPlace", "Cambridge"), "in one sentence"),
        (lambda: mend.add("meitner", "She", "spouse", "Cambridge"), "none of the relations"),
        (lambda: mend.undo("abc"), "no mend"),
    ]:
        with pytest.raises(KgpopError, match=cause):
            request()
    assert project.mends() == []


@pytest.mark.parametrize("format", ["ttl", "csv"])
def test_new_entities_and_aliases_go_into_the_kb(project, ingest, tmp_path, format):
    project.mend.merge("Liese Meitner", "Lise Meitner")
    iri = subject_of(project, *MEITNER)
    with (tmp_path / f"new.{format}").open("wb") as output:
        project.export_entities(output, format=format)
    other = ingest(tmp_path, checker="", kb=[SAMPLE / "kb.ttl", output.name], workspace=tmp_path / "other")
    linked = {(m["text"], m["entity"]) for m in other.mentions() if m["in_kb"]}
    assert {("Lise Meitner", iri), ("Liese Meitner", iri)} <= linked
    project.export_entities(triples_ := io.BytesIO(), format="nt")
    assert rdflib.Graph().parse(data=triples_.getvalue()).value(rdflib.URIRef(iri), rdflib.RDF.type).endswith("Person")


def test_forgetting_a_document_takes_its_names_out_of_the_mends(project):
    project.mend.merge("Liese Meitner", "Lise Meitner")
    project.mend.add("missed", "Otto Frisch", "birthPlace", "waltz")
    project.mend.correct(*LAMARR, "birthPlace")
    for document in ("liese", "missed"):
        forget(project, document)
    assert [mend["kind"] for mend in project.mends()] == ["correct"]
    assert [files_with(project, name) for name in ("liese", "frisch", "waltz")] == [[], [], []]
