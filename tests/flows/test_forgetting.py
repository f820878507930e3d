"""What a user decided stays decided."""

import gzip
import json

import pytest

from kgpop import KgpopError, Project
from kgpop.steps import erasure
from kgpop.workspace.folder import Workspace
from support import files_with, forget, kgpop, triples, write_jsonl

MEITNER, LAMARR = ("Lise Meitner", "birthPlace", "Vienna"), ("Hedy Lamarr", "deathPlace", "Orlando")
SMITH = ("Mary Smith", "birthPlace", "London")  # a common name, so its IRI holds its document's id
ROWS = [{"text": "Lise Meitner was born in Vienna."}, {"text": "Mary Smith was born in London."}]


def test_a_forgotten_row_and_a_rejected_fact_stay_out_wherever_they_move(ingest, tmp_path):
    corpus = tmp_path / "corpus"
    write_jsonl(corpus / "a.jsonl", ROWS)
    (corpus / "b.txt").write_text("John Brown was born in Paris.")
    project = ingest(tmp_path)
    project.review(*SMITH, "reject")
    project.review("John Brown", "birthPlace", "Paris", "reject")
    forget(project, "a.jsonl#1")
    rows = "".join(json.dumps(row) + "\n" for row in [{"text": "Hedy Lamarr died in Orlando."}, *ROWS])
    (corpus / "a.jsonl").unlink()
    (corpus / "moved.jsonl.gz").write_bytes(gzip.compress(rows.encode()))
    (corpus / "b.txt").rename(corpus / "c.txt")
    (corpus / "d.txt").write_text("LISE MEITNER was born\r\nin Vienna.\r\n")
    assert triples(ingest(tmp_path).facts()) == {LAMARR} == triples(ingest(tmp_path, prune=True).facts())
    project.review("John Brown", "birthPlace", "Paris", None)
    assert len(project.reviews()) == 1 and len(list(project.facts())) == 2


def test_no_file_keeps_a_forgotten_name_and_no_rollback_restores_it(demo, tmp_path):
    """By the commands, so that the workspace has its own history in Prefect."""
    corpus, project = tmp_path / "corpus", Project(workspace=tmp_path / "workspace")
    settings = {"corpus": "corpus", "kb": str(demo.settings.kb[0]), "model": str(demo.settings.workspace)}
    (tmp_path / "kgpop.toml").write_text(
        "".join(f"{n} = {json.dumps(v)}\n" for n, v in settings.items()) + 'checker = ""'
    )
    write_jsonl(corpus / "a.jsonl", ROWS[1:])
    (corpus / "meitner.txt").write_text("Lise Meitner was born in Vienna.")
    kgpop("run", cwd=tmp_path)
    project.review(*MEITNER, "reject")
    (corpus / "meitner.txt").write_text("Lise Meitner was born in Vienna. Meitner died in Cambridge.")
    (corpus / "b.txt").write_text("Hedy Lamarr died in Orlando.")
    kgpop("run", cwd=tmp_path)
    held_in = {path.parts[0] for path in files_with(project, "meitner")}
    assert held_in >= {"shards", "snapshots", "changes", "catalog.sqlite", "prefect"}
    assert "1 removed" in kgpop("forget", "meitner.txt", cwd=tmp_path).stdout
    assert files_with(project, "meitner") == [] and files_with(project, "Lamarr")
    assert "forgotten" in kgpop("run", cwd=tmp_path).stdout and files_with(project, "meitner") == []
    for left in ({SMITH, LAMARR}, {SMITH}):
        project.rollback()
        assert triples(project.facts()) == left and project.status().graph.documents["held"] == len(left)


def test_a_verdict_outlives_the_forgetting_of_its_entity_s_name(ingest, tmp_path):
    write_jsonl(tmp_path / "corpus/a.jsonl", ROWS)
    project = ingest(tmp_path)
    project.review(*MEITNER, "reject")
    forget(project, "a.jsonl#1")
    write_jsonl(tmp_path / "corpus/b.jsonl", [{"text": "The physicist Lise Meitner was born in Vienna."}])
    assert ingest(tmp_path).explain(*MEITNER)[0].status == "rejected"
    project.review(*MEITNER, None)
    assert project.reviews() == [] and MEITNER in triples(project.facts())


def test_the_next_run_finishes_a_forgetting_that_was_cut_short(ingest, tmp_path):
    write_jsonl(tmp_path / "corpus/a.jsonl", ROWS)
    project = ingest(tmp_path)
    with (workspace := Workspace(project.settings.workspace)).writing():
        erasure.begin(workspace, "a.jsonl#1")
        with pytest.raises(KgpopError, match="holds no document"):
            erasure.begin(workspace, "a.jsonl#3")
    assert triples(ingest(tmp_path).facts()) == {SMITH} and files_with(project, "meitner") == []
    assert triples(ingest(tmp_path, readmit=True).facts()) == {SMITH, MEITNER}


def test_verdicts_push_no_run_out_of_the_history(ingest, tmp_path):
    write_jsonl(tmp_path / "corpus/a.jsonl", ROWS)
    project = ingest(tmp_path)
    workspace = Workspace(project.settings.workspace)
    for _ in range(110):
        with workspace.recorded("review") as run:
            (workspace.changes / f"{run}.parquet").touch()
    project.review(*SMITH, "reject")
    assert project.report.run in [run.id for run in project.status().runs]
    assert (workspace.changes / f"{project.report.run}.parquet").exists() and len(
        list(workspace.changes.iterdir())
    ) == 101
