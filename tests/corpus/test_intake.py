import gzip
import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
    return {row["id"]: row["text"] for row in rows}, intake.report() | {"shards": intake.shards, "notes": intake.notes}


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
    held, workspace = take_in(tmp_path)[0], Workspace.open(tmp_path / "workspace")
    assert held == {workspace.find_document(name): text for name, text in expected.items()}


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


MEITNER, LAMARR = "Lise Meitner was born in Vienna.", "Hedy Lamarr was born in Vienna."


def test_a_feed_that_is_overwritten_keeps_yesterday_s_rows_until_they_are_pruned(tmp_path, corpus):
    write_jsonl(corpus / "today.jsonl", [{"text": MEITNER}, {"text": "Old words", "url": "https://example.org/a"}])
    take_in(tmp_path)
    write_jsonl(
        corpus / "today.jsonl", [{"text": LAMARR}, {"text": "Old words, mended", "url": "https://example.org/a"}]
    )
    held, _ = take_in(tmp_path)
    assert held.pop("https://example.org/a") == "Old words, mended" and set(held.values()) == {MEITNER, LAMARR}
    assert held[Workspace.open(tmp_path / "workspace").find_document("today.jsonl#1")] == LAMARR
    assert set(take_in(tmp_path, prune=True)[0].values()) == {LAMARR, "Old words, mended"}


@pytest.mark.parametrize("second", ["beside", "rotated", "overwritten"])
def test_files_that_number_their_rows_from_1_lose_none(tmp_path, corpus, second):
    write_jsonl(corpus / "a.jsonl", [{"id": 1, "text": MEITNER}])
    take_in(tmp_path)
    if second == "rotated":
        (corpus / "a.jsonl").unlink()
    write_jsonl(path := corpus / ("a.jsonl" if second == "overwritten" else "b.jsonl"), [{"id": 1, "text": LAMARR}])
    held, report = take_in(tmp_path)
    (other,) = held.keys() - {"1"}
    assert held == {"1": MEITNER, other: LAMARR} and other.startswith("1~") and "line 1" in report["notes"][0]
    write_jsonl(path, [{"id": 1, "text": LAMARR + " She acted."}])
    held, report = take_in(tmp_path)
    assert held == {"1": MEITNER, other: LAMARR + " She acted."} and report["notes"] == []


def test_a_document_that_is_wholly_rewritten_in_its_place_is_replaced_and_named(tmp_path, corpus):
    write_jsonl(corpus / "a.jsonl", [{"id": "front-page", "text": MEITNER}])
    take_in(tmp_path)
    write_jsonl(corpus / "a.jsonl", [{"id": "front-page", "text": LAMARR}])
    held, report = take_in(tmp_path)
    assert held == {"front-page": LAMARR} and "'front-page'" in report["notes"][0]


@pytest.mark.parametrize("broken", ['{"id": "b", "text": ', '{"id": "b"}', '{"text": "Hedy Lamarr was born in Vi'])
def test_pruning_spares_a_row_that_cannot_be_read_and_no_other(tmp_path, corpus, broken):
    rows = [{"id": "a", "text": "Kept"}, {"id": "b", "text": LAMARR}, {"id": "c", "text": "Deleted since"}]
    write_jsonl(corpus / "a.jsonl", rows)
    take_in(tmp_path)
    (corpus / "a.jsonl").write_text(f"{json.dumps(rows[0])}\n{broken}\n")
    assert take_in(tmp_path, prune=True)[0] == {"a": "Kept", "b": LAMARR}


ROW = st.tuples(st.sampled_from([None, "1", "2"]), st.sampled_from(["alpha", "bravo", "charlie", "delta"]))


@settings(max_examples=25)
@given(st.lists(st.dictionaries(st.sampled_from("abc"), st.lists(ROW, min_size=1, max_size=3), min_size=1), max_size=4))
def test_no_moving_or_overwriting_loses_a_row_or_holds_one_twice(tmp_path_factory, days):
    folder, seen = tmp_path_factory.mktemp("days"), set()
    for files in days:
        shutil.rmtree(folder / "corpus", ignore_errors=True)
        for name, rows in files.items():
            write_jsonl(folder / f"corpus/{name}.jsonl", [{"id": id_, "text": text} for id_, text in rows])
        today = {row for rows in files.values() for row in rows}
        seen |= today
        assert sorted(take_in(folder)[0].values()) == sorted(text for _, text in seen)
    if days:
        assert sorted(take_in(folder, prune=True)[0].values()) == sorted(text for _, text in today)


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
