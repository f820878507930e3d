import json
from dataclasses import replace
from statistics import median

import pytest

from kgpop import KgpopError, Project
from kgpop.graph.reviews import reviews_table
from kgpop.steps import planning, reviews, training
from kgpop.steps.job import Arithmetic, Job
from kgpop.workspace.folder import Workspace
from support import EX, PREFIXES, SAMPLE, copy_of, kgpop, triples, write_jsonl

MEITNER, LAMARR = ("Lise Meitner", "birthPlace", "Vienna"), ("Hedy Lamarr", "deathPlace", "Orlando")
CONFLICT = ("Ada Lovelace", "birthPlace", "Madrid")
TEXTS = ["Lise Meitner was born in Vienna.", "Hedy Lamarr died in Orlando.", "Ada Lovelace was born in Madrid."]


@pytest.fixture
def project(ingest, tmp_path):
    write_jsonl(tmp_path / "corpus/a.jsonl", [{"id": str(n), "text": text} for n, text in enumerate(TEXTS)])
    return ingest(tmp_path)


def test_verdicts_change_the_graph_show_in_provenance_and_can_be_undone(project):
    project.review(*MEITNER, "reject")
    project.review(*CONFLICT, "accept")
    assert triples(project.facts()) == {LAMARR, CONFLICT} == triples(project.facts(min_confidence=0.1))
    query = "SELECT * { [] kgp:verdict ?verdict ; kgp:reviewOf ?fact OPTIONAL { ?fact kgp:confidence ?c } }"
    assert {(r["verdict"].value, r["c"] and r["c"].value) for r in project.query(query)} == {
        ("reject", None),
        ("accept", "1"),
    }
    project.review(*MEITNER, None)
    assert MEITNER in triples(project.facts()) and project.status().graph.facts["published"] == 3


def test_verdicts_outlive_runs_and_a_rollback_which_undoes_the_last_run(project, ingest, tmp_path):
    write_jsonl(
        tmp_path / "corpus/b.jsonl", [{"text": "Lise Meitner was born in Vienna. Emmy Noether died in Madrid."}]
    )
    ingest(tmp_path)
    for verdict in ("accept", "reject", "accept", "reject"):
        project.review(*MEITNER, verdict)
    project.rollback()
    assert triples(project.facts()) == {LAMARR}
    assert triples(ingest(tmp_path, readmit=True).facts()) == {LAMARR, ("Emmy Noether", "deathPlace", "Madrid")}


def test_an_accepted_conflict_replaces_the_kb_s_value_wherever_it_stands(ingest, tmp_path):
    write_jsonl(tmp_path / "corpus/a.jsonl", [{"text": TEXTS[2]}, {"text": "Ada Lovelace was born in London."}])
    project = ingest(tmp_path, include_kb=True)
    project.review(*CONFLICT, "accept")
    values = project.query(f"SELECT ?o {{ <{EX}Ada_Lovelace> <https://schema.org/birthPlace> ?o }}")
    assert [row["o"].value for row in values] == [f"{EX}Madrid"]
    assert project.query(f"ASK {{ [] kgp:reviewedObject <{EX}Madrid> ; kgp:replacesSeedValue <{EX}London> }}")
    assert "in place of the KB's value, London" in project.explain(*CONFLICT)[0].reason


def test_an_imported_fact_without_evidence_is_refused_by_its_line(project, tmp_path):
    never = {"subject": f"{EX}Ada_Lovelace", "predicate": "https://schema.org/deathPlace", "object": f"{EX}Vienna"}
    write_jsonl(
        tmp_path / "v.jsonl", [never | {"object": f"{EX}Paris", "verdict": "reject"}, never | {"verdict": "accept"}]
    )
    with pytest.raises(KgpopError, match=r"v\.jsonl, line 2: .*never extracted"):
        project.import_reviews(tmp_path / "v.jsonl")
    assert project.reviews() == []


def test_the_queue_takes_conflicts_in_turn_with_doubtful_triples_of_several_relations(demo):
    queue = [demo.explain(*triple.values())[0] for triple in demo.review_queue(16)]
    assert [found.status == "conflict" for found in queue[:2]] == [True, False]
    assert len({found.predicate for found in queue}) >= 3 and not any(found.in_kb for found in queue)
    asked = [found.confidence for found in queue if found.status != "conflict"]
    assert median(asked) < median(fact["confidence"] for fact in demo.facts() if not fact["in_kb"])


def test_verdicts_give_a_precision_and_the_next_run_fits_the_confidence_to_them(demo, ingest, tmp_path):
    project = copy_of(demo, tmp_path / "project")
    *judged, other = [fact for fact in project.facts() if fact["predicate_label"] == "place of death"][:11]
    lines = [fact | {"verdict": "accept" if n < 2 else "reject", "evidence": None} for n, fact in enumerate(judged)]
    write_jsonl(tmp_path / "v.jsonl", lines)
    project.import_reviews(tmp_path / "v.jsonl")
    first = project.precisions()[0]
    assert [first[name] for name in ("judged", "precision", "low", "high")] == [10, 0.2, 0.0567, 0.5098]
    report = ingest(tmp_path / "project").report
    (after,) = project.explain(other["subject"], other["predicate"], other["object"])
    assert after.confidence < other["confidence"] and report.model == demo.status().graph.model
    assert "score" not in report.seconds and "publish" not in ingest(tmp_path / "project").report.seconds


def test_a_verdict_follows_an_entity_that_the_kb_gains(project, ingest, tmp_path):
    project.review(*MEITNER, "reject")
    (tmp_path / "more.ttl").write_text(PREFIXES + 'ex:LM rdfs:label "Lise Meitner" ; a schema:Person .')
    (found,) = ingest(tmp_path, kb=[SAMPLE / "kb.ttl", tmp_path / "more.ttl"]).explain(*MEITNER)
    assert (found.subject, found.status) == (f"{EX}LM", "rejected")
    project.review(*MEITNER, None)
    assert MEITNER in triples(project.facts()) and project.reviews() == []


def test_an_accepted_fact_that_no_model_reads_stays_while_its_sentence_does(project, ingest, tmp_path):
    """The verdict is moved to a relation that the sentence does not state, as if a new model had stopped reading it."""
    project.review(*MEITNER, "accept")
    (review,) = project.reviews()
    write_jsonl(tmp_path / "more.jsonl", [review | {"predicate": review["predicate"].replace("birth", "death")}])
    project.import_reviews(tmp_path / "more.jsonl")
    (found,) = project.explain("Lise Meitner", "deathPlace", "Vienna")
    assert (found.status, found.evidence[0].text) == ("published", TEXTS[0])
    write_jsonl(tmp_path / "corpus/a.jsonl", [{"id": "1", "text": TEXTS[1]}])
    assert triples(ingest(tmp_path, prune=True).facts()) == {LAMARR}


def test_verdicts_travel_to_another_workspace_by_the_commands(project, ingest, tmp_path):
    kgpop("review", "reject", *MEITNER, cwd=tmp_path)
    (tmp_path / "verdicts.jsonl").write_text(kgpop("review", "export", cwd=tmp_path).stdout)
    other = ingest(tmp_path, workspace=tmp_path / "other")
    kgpop("review", "import", "verdicts.jsonl", "--workspace", "other", cwd=tmp_path)
    assert triples(other.facts()) == {LAMARR} and other.reviews() == project.reviews()
    (tmp_path / "bad.jsonl").write_text("\n" + json.dumps(other.reviews()[0] | {"object": "a> <b"}))
    with pytest.raises(KgpopError, match=r"bad\.jsonl, line 2: object"):
        other.import_reviews(tmp_path / "bad.jsonl")


def test_a_verdict_given_during_a_run_is_kept_for_the_next(project, ingest, tmp_path):
    with Workspace(project.settings.workspace).writing():
        assert not Project(workspace=project.settings.workspace).review(*MEITNER, "reject")
    assert triples(ingest(tmp_path).facts()) == {LAMARR}


def test_verdicts_are_labels_for_the_next_model(demo, tmp_path):
    project = copy_of(demo, tmp_path / "project")
    new = next(fact for fact in project.facts() if fact["subject"].startswith(project.settings.base_iri))
    project.review(new["subject"], new["predicate"], new["object"], "accept")
    project.review("Ada Lovelace", "birthPlace", "London", "reject")
    workspace = Workspace(project.settings.workspace)
    job = replace(Job.resumed(workspace, workspace.current()), arithmetic=Arithmetic.here(project.settings))
    job = reviews.with_verdicts(job, workspace.current().stages["sentences"], workspace.current().shards)
    plan = planning.plan(job, shards := workspace.current().shards).networks
    fold = training.Fold(job, shards, replace(plan, folds=[[]]), 0)
    training.make_bags(fold)
    lessons, instances = (workspace.shards.read(fold.stage, name).to_pylist() for name in ("reviewed", "instances"))
    assert sorted(lesson["entailment"] for lesson in lessons) == [0, 1] and len(reviews_table(workspace.catalog)) == 2
    rejected = next(lesson for lesson in lessons if not lesson["is_true"])
    (pair,) = [row for row in instances if all(row[name] == rejected[name] for name in ("input", "head_at", "tail_at"))]
    assert rejected["relation"] in pair["denied_relations"]
