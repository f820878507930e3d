import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from kgpop import KgpopError, Project
from support import SAMPLE, kgpop, sample_documents, write_jsonl

COUNT = "SELECT (COUNT(*) AS ?facts) { ?fact a rdf:Statement }"


def test_status_shows_the_counts_the_model_and_the_runs(demo):
    shown, graph = kgpop("status", "--workspace", demo.settings.workspace).stdout, demo.status().graph
    assert all(part in shown for part in (f"{graph.facts['published']} published", graph.model, graph.run, "completed"))


def test_query_gives_each_format(demo):
    def answer(format, sparql=COUNT):
        return kgpop("query", sparql, "--format", format, "--workspace", demo.settings.workspace).stdout

    count = str(len(list(demo.facts())))
    assert [answer(format).split()[-1] for format in ("table", "csv", "tsv")] == [count] * 3
    assert json.loads(answer("json"))["results"]["bindings"][0]["facts"]["value"] == count
    assert "rdfs:label" in answer("ttl", "CONSTRUCT WHERE { ?s rdfs:label ?o } LIMIT 1")


def test_explain_takes_labels_or_iris(demo):
    fact = next(demo.facts())
    by_iri, by_label = (
        kgpop(
            "explain",
            *(fact[part + suffix] for part in ("subject", "predicate", "object")),
            cwd=demo.settings.workspace.parent,
        )
        for suffix in ("", "_label")
    )
    assert by_iri.stdout == by_label.stdout
    assert all(part in by_iri.stdout for part in (fact["evidence"][0]["text"], "keywords:", "Published"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--corpus", "nowhere", "--kb", SAMPLE / "kb.ttl"], "nowhere does not exist. Check --corpus"),
        (["run", "--corpus", SAMPLE / "corpus"], "No seed KB is set"),
        (["run", "--corpus", SAMPLE / "corpus", "--kb", SAMPLE / "kb.ttl", "--model", "."], "neither a model folder"),
        (["run", "--min-confidence", "80"], "min_confidence cannot be 80"),
        (["status"], "There is no workspace"),
    ],
)
def test_a_mistake_gets_its_remedy_and_makes_no_workspace(tmp_path, arguments, message):
    done = kgpop(*arguments, check=False, cwd=tmp_path)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (1, "", []) and message in done.stderr


@pytest.mark.parametrize("sparql", ["SELECT nonsense", "DROP ALL"])
def test_a_bad_query_is_refused(demo, sparql):
    assert "not valid SPARQL" in kgpop("query", sparql, "--workspace", demo.settings.workspace, check=False).stderr


def test_a_failed_run_says_why_and_loses_nothing(demo, prefect_server, tmp_path):
    folder = shutil.copytree(demo.settings.workspace.parent, tmp_path / "copy")
    (folder / "kb.ttl").write_text("this is not Turtle")
    done = kgpop("run", check=False, cwd=folder, env=prefect_server)
    assert done.returncode == 1 and "kb.ttl cannot be parsed" in done.stderr and "line 1" in done.stderr
    copy = Project(workspace=folder / "workspace")
    assert list(copy.facts()) == list(demo.facts()) and copy.status().runs[0].state == "failed"


@pytest.mark.parametrize("arguments", [["--help"], ["status"], ["query", COUNT]])
def test_reading_loads_no_heavy_library(demo, arguments):
    command = [sys.executable, "-X", "importtime", "-c", "from kgpop.cli import main; main()", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=demo.settings.workspace.parent)
    assert not {"torch", "spacy", "prefect"} & {line.rsplit("| ", 1)[-1].strip() for line in done.stderr.splitlines()}


def test_flags_beat_variables_which_beat_the_file(tmp_path, monkeypatch):
    (tmp_path / "kgpop.toml").write_text('corpus = "texts"\nseed = 1\nworkers = 1\nmin_confidence = 0.5')
    monkeypatch.setattr(os, "environ", os.environ | {"KGPOP_SEED": "2", "KGPOP_WORKERS": "2"})
    settings = Project(tmp_path, workers=3).settings
    assert (settings.min_confidence, settings.seed, settings.workers) == (0.5, 2, 3)
    assert settings.corpus == [tmp_path / "texts"]


def test_a_misspelt_setting_suggests_the_right_one(tmp_path):
    (tmp_path / "kgpop.toml").write_text("min_confidance = 0.5")
    with pytest.raises(KgpopError, match="Did you mean 'min_confidence'"):
        Project(tmp_path)


def test_init_writes_settings_that_check_then_tries_without_making_a_workspace(tmp_path):
    write_jsonl((corpus := tmp_path / 'my "texts"') / "a.jsonl", sample_documents()[:5])
    (corpus / "scan.png").write_text("picture")
    kgpop("init", "--corpus", corpus.name, "--kb", SAMPLE / "kb.ttl", cwd=tmp_path)
    assert "exists already" in kgpop("init", cwd=tmp_path, check=False).stderr
    shown = kgpop("check", cwd=tmp_path).stdout
    assert "5 documents" in shown and "scan.png" in shown and re.search(r"place of birth +\d+ +\d+ +checker", shown)
    assert not (tmp_path / "workspace").exists()
    file = tmp_path / "kgpop.toml"
    file.write_text(re.sub(r"(?m)^# (?!relations =)(\w+ = |\[)", r"\1", file.read_text()))
    assert Project(tmp_path).settings.columns["text"] == "Body"


def test_check_says_when_there_is_too_little_to_train_on(tmp_path):
    (tmp_path / "a.txt").write_text("Ada Lovelace was born in London.")
    found = Project(tmp_path, corpus=tmp_path / "a.txt", kb=SAMPLE / "kb.ttl", reader="network").check()
    assert "aliases" in found.refusal and found.relations[0]["expected"] == 1
