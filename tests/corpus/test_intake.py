import gzip
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kgpop.corpus.intake import Intake
from kgpop.errors import InputError
from kgpop.settings import Settings
from kgpop.workspace.folder import Workspace
from kgpop.workspace.shards import DOCUMENTS
from support import write_jsonl


def take_in(folder, *roots, **settings):
    """Read and commit a corpus. Returns the texts held, by id, and the report."""
    workspace = Workspace.create(folder / "workspace")
    intake = Intake(workspace, Settings.load(folder, corpus=list(roots) or folder / "corpus", **settings))
    intake.read_corpus()
    with workspace.recorded("run") as run:
        workspace.catalog.commit(run, {}, intake.changes, None)
    rows = [row for shard in intake.shards for row in workspace.shards.read(DOCUMENTS, shard).to_pylist()]
    assert len(rows) == len(intake.documents)
    return {row["id"]: row["text"] for row in rows}, intake.report() | {"shards": intake.shards}


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus").mkdir()
    return tmp_path / "corpus"


def test_each_format_gives_its_documents_with_their_ids(tmp_path, corpus):
    (corpus / "sub").mkdir()
    (corpus / "sub/a.txt").write_bytes("\ufeffOne\r\ntwo".encode())
    (corpus / "b.jsonl.gz").write_bytes(gzip.compress(b'{"id": 7, "Text": "Seven"}\n\n{"text": "Third line"}\n'))
    pq.write_table(pa.table({"text": ["Row"], "other": [1]}), corpus / "c.parquet")
    expected = {"sub/a.txt": "One\r\ntwo", "7": "Seven", "b.jsonl.gz#2": "Third line", "c.parquet#1": "Row"}
    assert take_in(tmp_path)[0] == expected


def test_equal_paths_under_two_roots_do_not_collide(tmp_path):
    for root in ("left", "right"):
        (tmp_path / root).mkdir()
        (tmp_path / root / "a.txt").write_text(root)
    take_in(tmp_path, tmp_path / "left")
    expected = {"a.txt": "left", "right/a.txt": "right"}
    assert take_in(tmp_path, tmp_path / "right")[0] == expected
    assert take_in(tmp_path, tmp_path / "right", tmp_path / "left")[0] == expected


def test_a_corpus_that_moves_keeps_its_documents(tmp_path, corpus):
    (corpus / "a.txt").write_text("Text")
    take_in(tmp_path)
    held, report = take_in(tmp_path, corpus.rename(tmp_path / "moved"), prune=True)
    assert (held, report["documents"]["added"]) == ({"a.txt": "Text"}, 0)


def test_a_bad_row_is_named_and_the_rest_are_read(tmp_path, corpus):
    (corpus / "a.jsonl").write_text('{"id": "a", "text": "Good"}\n{"id": \n{"id": "c"}\n{"text": "\\ud83d"}\n')
    held, report = take_in(tmp_path)
    assert held == {"a": "Good"}
    places = {why: skip["examples"][0].split(": ")[0].rsplit("/", 1)[1] for why, skip in report["skipped"].items()}
    assert places == {"invalid JSON": "a.jsonl, line 2", "no text": "a.jsonl, line 3", "not UTF-8": "a.jsonl, line 4"}


def test_different_documents_with_one_id_are_set_aside_until_one_goes(tmp_path, corpus):
    write_jsonl(corpus / "a.jsonl", [{"id": "x", "text": "First"}, {"id": "y", "text": "Other"}])
    write_jsonl(corpus / "b.jsonl", [{"id": "x", "text": "Second"}])
    held, report = take_in(tmp_path)
    (example,) = report["skipped"]["duplicate id"]["examples"]
    assert held == {"y": "Other"} and "a.jsonl, line 1" in example and "b.jsonl, line 1" in example
    (corpus / "b.jsonl").unlink()
    assert take_in(tmp_path)[0] == {"x": "First", "y": "Other"}


def test_a_file_that_leaves_keeps_its_documents_until_they_are_pruned(tmp_path, corpus):
    (corpus / "a.txt").write_text("A")
    (corpus / "b.txt").write_text("B")
    take_in(tmp_path)
    (corpus / "a.txt").unlink()
    assert take_in(tmp_path)[0] == {"a.txt": "A", "b.txt": "B"}
    assert take_in(tmp_path, prune=True)[0] == {"b.txt": "B"}


def test_a_file_that_cannot_be_read_today_keeps_its_last_version(tmp_path, corpus):
    pq.write_table(pa.table({"id": ["a"], "text": ["Kept"]}), corpus / "a.parquet")
    take_in(tmp_path)
    (corpus / "a.parquet").write_bytes(b"half a file")
    held, report = take_in(tmp_path, prune=True)
    assert held == {"a": "Kept"} and report["skipped"]["unreadable"]["count"] == 1


def test_a_copy_in_another_file_survives_the_pruning_of_the_first(tmp_path, corpus):
    write_jsonl(corpus / "a.jsonl", [{"id": "x", "text": "Same"}])
    shutil.copy(corpus / "a.jsonl", corpus / "b.jsonl")
    take_in(tmp_path)
    (corpus / "a.jsonl").unlink()
    assert take_in(tmp_path, prune=True)[0] == {"x": "Same"}


def test_small_shards_are_compacted(tmp_path, corpus):
    for day in range(20):
        (corpus / f"{day}.txt").write_text(f"Day {day}")
        held, report = take_in(tmp_path)
        assert len(held) == day + 1 and len(report["shards"]) <= 5


def test_a_loop_of_links_is_walked_once(tmp_path, corpus):
    (corpus / "a.txt").write_text("A")
    (corpus / "loop").symlink_to(corpus)
    assert take_in(tmp_path)[0] == {"a.txt": "A"}


def test_a_corpus_without_documents_says_why(tmp_path, corpus):
    (corpus / "empty.txt").touch()
    with pytest.raises(InputError, match=r"(?s)No document could be read.*empty\.txt: empty"):
        take_in(tmp_path)
