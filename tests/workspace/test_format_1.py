"""What commit b236f81 stored still opens.

The archive is a project as that commit wrote it, with what it then exported. Its history is a run, two verdicts, the
forgetting of feed.jsonl#2, and a run that was rolled back. Its model and its bag-file model are narrow, and learned
from the demo's texts on an encoder with random weights. Never write it anew with a later commit.
"""

import io
import json
import tarfile
from pathlib import Path

import pytest

import kgpop
from kgpop import Project
from support import files_with, triples, write_jsonl

SMITH = ("Mary Smith", "birthPlace", "London")


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.zst")) as archive:
        archive.extractall(tmp_path)
    return Project(tmp_path)


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_a_workspace_answers_as_it_did_and_is_not_changed_by_reading(old, tmp_path):
    old.export(exported := io.BytesIO(), format="nq")
    assert sorted(exported.getvalue().splitlines()) == sorted((tmp_path / "graph.nq").read_bytes().splitlines())
    assert len(list(old.query("SELECT * { GRAPH ?g { ?s ?p ?o } }"))) == len(exported.getvalue().splitlines())
    assert list(old.facts(min_confidence=0.1)) == lines(tmp_path / "facts.jsonl")
    assert old.reviews() == lines(tmp_path / "reviews.jsonl") and old.explain(*SMITH)[0].status == "rejected"
    assert [run.command for run in old.status().runs] == ["rollback", "run", "forget", "review", "review", "run"]
    assert old.text("feed.jsonl#3") == "John Brown was born in Paris."
    assert json.loads((tmp_path / "workspace/workspace.json").read_text()) == {"format": 1}


def test_a_verdict_can_be_given_at_once(old):
    before = triples(old.facts())
    assert old.review(*SMITH, None) and triples(old.facts()) == before | {SMITH} and len(old.reviews()) == 1


def test_the_next_run_keeps_every_id_and_decision_though_rows_have_moved(old, ingest, tmp_path):
    before, rows = list(old.facts()), lines(tmp_path / "corpus/feed.jsonl")
    (tmp_path / "corpus/feed.jsonl").unlink()
    write_jsonl(tmp_path / "corpus/moved.jsonl", rows[::-1])
    project = ingest(tmp_path, model=None, kb=tmp_path / "kb.ttl", prune=True)
    assert project.report.documents == {"held": 6, "added": 0, "changed": 0, "removed": 0}
    assert [(fact["subject"], fact["evidence"]) for fact in project.facts()] == [
        (fact["subject"], fact["evidence"]) for fact in before
    ]
    assert project.text("feed.jsonl#3") == "John Brown was born in Paris." and files_with(project, "Lamarr") == []


def test_a_row_that_is_now_read_with_an_id_is_the_one_that_was_held(old, ingest, tmp_path):
    rows = lines(tmp_path / "corpus/feed.jsonl")
    write_jsonl(tmp_path / "corpus/feed.jsonl", [row | {"pmid": 100 + n} for n, row in enumerate(rows)])
    assert ingest(tmp_path, model=None, kb=tmp_path / "kb.ttl").report.documents["added"] == 0


def test_a_rollback_does_not_bring_back_what_was_forgotten(old):
    before = triples(old.facts())
    old.rollback()
    assert triples(old.facts()) == before and files_with(old, "Lamarr") == []


def test_a_model_folder_serves_a_new_workspace(old, ingest, tmp_path):
    project = ingest(tmp_path, model=old.status().model_folder, workspace=tmp_path / "new")
    assert ("Hedy Lamarr", "birthPlace", "Vienna") in triples(project.facts())


def test_a_bag_file_model_scores_as_it_did(old, tmp_path):
    then = json.loads((tmp_path / "bag-metrics.json").read_text())
    now = kgpop.evaluate(tmp_path / "bag-model", tmp_path / "bags.txt").metrics
    assert now["auc"] == pytest.approx(then["auc"], abs=0.01) and now["auc"] > 0.9
