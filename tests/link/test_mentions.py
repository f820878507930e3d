"""Links and titles, as users see them."""

import csv
import io
import json

import pytest

from kgpop import KgpopError, Project
from support import EX, SAMPLE, kgpop, sample_documents, triples, write_jsonl


def test_mentions_are_exported_after_a_run_that_had_too_little_to_train_on(ingest, tmp_path):
    write_jsonl(tmp_path / "corpus/a.jsonl", [{"id": "a", "title": "A day in Rome", "text": "They saw Vienna."}])
    with pytest.raises(KgpopError, match="too little"):
        ingest(tmp_path, model=None, reader="network")
    lines = kgpop("export", "--mentions", cwd=tmp_path).stdout.splitlines()
    shared = {"document": "a", "form": "name", "in_kb": True}
    assert list(map(json.loads, lines)) == [
        shared | {"start": 9, "end": 15, "text": "Vienna", "entity": f"{EX}Vienna", "label": "Vienna"},
        shared | {"start": 9, "end": 13, "text": "Rome", "entity": f"{EX}Rome", "label": "Rome", "field": "title"},
    ]


def test_every_mention_slices_its_document_in_each_format(demo):
    documents, mentions = {document["id"]: document for document in sample_documents()}, list(demo.mentions())
    assert all(documents[m["document"]][m.get("field", "text")][m["start"] : m["end"]] == m["text"] for m in mentions)
    demo.export_mentions(table := io.BytesIO(), format="csv")
    assert len(list(csv.DictReader(io.StringIO(table.getvalue().decode())))) == len(mentions) > 1000
    with pytest.raises(KgpopError, match="jsonl, csv, parquet"):
        demo.export_mentions(table, format="ttl")


def test_a_fact_in_a_title_is_cited_there_and_can_be_reviewed(ingest, tmp_path):
    title, triple = "Lise Meitner was born in Vienna", ("Lise Meitner", "birthPlace", "Vienna")
    write_jsonl(tmp_path / "corpus/a.jsonl", [{"id": "a", "title": title, "text": "A plaque has been put up."}])
    (tmp_path / "corpus/b.txt").write_text(text := "Hedy Lamarr died in Orlando\n\nA plaque has been put up.")
    project = ingest(tmp_path)
    heading, separate = (fact["evidence"][0] for fact in project.facts())
    assert (separate["field"], separate["text"], title[slice(*separate["object_span"])]) == ("title", title, "Vienna")
    assert "field" not in heading and text[slice(*heading["object_span"])] == "Orlando"
    assert project.query('ASK { ?evidence kgp:field "title" ; oa:hasSelector/oa:start 0 }')
    assert project.review(*triple, "reject") and triple not in triples(project.facts())


def test_new_entities_can_be_kept_out_and_are_then_listed_as_aliases_to_add(ingest, tmp_path):
    write_jsonl(tmp_path / "corpus/a.jsonl", [{"text": "Lise Meitner was born in Vienna."}])
    project = ingest(tmp_path, new_entities=False)
    expected = [{"name": "Lise Meitner", "kind": "person", "documents": 1}]
    assert list(project.facts()) == [] and project.status().unlinked == expected
    assert Project(tmp_path, corpus=tmp_path / "corpus", kb=SAMPLE / "kb.ttl").check().unlinked == expected


def test_a_record_brings_mentions_of_the_user_s_own_classes(ingest, tmp_path):
    spans = [{"start": 0, "end": 12, "label": "Person"}, {"start": 25, "end": 31, "label": "SPA_TOWN"}]
    write_jsonl(tmp_path / "corpus/a.jsonl", [{"text": "Lise Meitner was born in Baaden.", "mentions": spans}])
    assert [name["kind"] for name in ingest(tmp_path).status().unlinked] == ["spa town", "person"]
