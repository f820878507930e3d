import json
import shlex
from pathlib import Path

import pytest

from kgpop import KgpopError, Project
from support import kgpop, sample_documents, triples


def test_the_demo_publishes_true_facts_that_its_kb_lacks(demo):
    lines = Path(__file__).with_name("truth.tsv").read_text("utf-8").splitlines()
    new = triples(fact for fact in demo.facts() if not fact["in_kb"])
    true = new & {tuple(line.split("\t")) for line in lines}
    assert len(new) >= 20 and len(true) >= 0.9 * len(new)


def test_new_entities_take_part_in_facts(demo):
    assert sum(fact["subject"].startswith(demo.settings.base_iri) for fact in demo.facts()) >= 5


def test_every_span_slices_its_document(demo):
    texts = {document["id"]: document["text"] for document in sample_documents()}
    for cited in (cited for fact in demo.facts(min_confidence=0.1) for cited in fact["evidence"]):
        assert texts[cited["document"]][cited["start"] : cited["end"]] == cited["text"]


def test_the_query_that_the_summary_offers_works(demo_run):
    command = shlex.split(demo_run[1].split("Try:")[1])
    assert len(kgpop(*command[1:]).stdout.splitlines()) == 12


def test_the_model_has_a_format_and_a_report_and_no_pickle(demo):
    folder = demo.status().model_folder
    assert json.loads((folder / "model.json").read_text())["format"] == 2
    assert "| place of birth |" in (folder / "report.md").read_text()
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors", ".md", ".png"}


def test_the_demo_leaves_a_folder_with_other_files_alone(tmp_path):
    (tmp_path / "kb.ttl").write_text("mine")
    with pytest.raises(KgpopError, match="new or empty folder"):
        Project.demo(tmp_path)
    assert (tmp_path / "kb.ttl").read_text() == "mine"


def test_a_run_prints_nothing_but_its_progress(demo_run):
    assert [line for line in demo_run[2].splitlines() if not line.endswith((" ...", " left"))] == []
