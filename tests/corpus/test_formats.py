import gzip
import os
import resource
import subprocess
import sys
import zipfile

import pytest

from formats import PAGE, read, write_corpus, write_pdf
from kgpop.corpus.files import find_sources
from kgpop.corpus.records import Document
from support import kgpop, sample_documents, triples, write_jsonl

TEXT = "Kurt Gödel was born in Brno – “in 1906”."
SUFFIXES = [".txt", ".md", ".html", ".pdf", ".docx", ".json", ".jsonl.bz2", ".csv.gz", ".tsv", ".xlsx", ".parquet"]


@pytest.fixture(scope="module")
def unchecked(ingest, tmp_path_factory):
    """The demo's facts without the checker, which would read the same sentences again for each format."""
    folder = tmp_path_factory.mktemp("unchecked")
    write_jsonl(folder / "corpus/a.jsonl", sample_documents())
    return triples(ingest(folder, checker="").facts())


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_demo_gives_the_same_facts_in_every_format(ingest, unchecked, tmp_path, suffix):
    write_corpus(tmp_path / "corpus", suffix, sample_documents())
    project = ingest(tmp_path, checker="")
    assert project.report.skipped == {} and triples(project.facts()) == unchecked
    cited = next(project.facts())["evidence"][0]
    assert project.text(cited["document"])[cited["start"] : cited["end"]] == cited["text"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "windows-1252"])
@pytest.mark.parametrize(
    ("name", "layout"), [("a.txt", "{}"), ("a.csv", "text\r\n{}\r\n"), ("a.jsonl", '{{"text": "{}"}}\n')]
)
def test_each_usual_encoding_gives_the_same_text(tmp_path, encoding, name, layout):
    assert [document.text for document in read(tmp_path / name, layout.format(TEXT).encode(encoding))] == [TEXT]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"A; b, ""c"""\n',
        'Export of 2024, all texts\n\n ID ; Text ;\n;;\n1;"A; b, ""c"""\n',
        'sep=|\ntext|id\nA; b, "c"|1',
        'id\ttext\r1\tA; b, "c"\r',
    ],
)
def test_a_title_row_and_any_separator_are_taken_in_stride(tmp_path, content):
    assert [(document.id, document.text) for document in read(tmp_path / "a.csv", content)] == [("1", 'A; b, "c"')]


def test_json_lines_and_a_json_array_are_read_under_each_other_s_name(tmp_path):
    lines, array = '{"text": "A"}\n{"text": "B"}', '[\n{"text": "A"},\n{"text": "B"}]'
    assert [d.text for d in read(tmp_path / "a.json", lines) + read(tmp_path / "a.jsonl", array)] == ["A", "B"] * 2


def test_a_stray_quote_in_tab_separated_text_swallows_no_row(tmp_path):
    found = read(tmp_path / "a.tsv", 'id\ttext\n1\t"Open\n2\t"Yes," she said.\n3\tEnd\n')
    assert [document.text for document in found] == ['"Open', '"Yes," she said.', "End"]


def test_columns_can_be_named_and_an_ambiguous_date_is_not_guessed(tmp_path):
    content, columns = (
        "Nr,Note,Sent\n7,Hello,03/04/2024\n8,Hello,25/04/2024\n",
        {"id": "nr", "text": "Note", "date": "Sent"},
    )
    unsure, sure = read(tmp_path / "a.csv", content, columns=columns)
    assert (unsure.id, unsure.date, sure.date) == ("7", None, "2024-04-25") and "date_order" in unsure.remark
    assert read(tmp_path / "a.csv", columns=columns, date_order="dmy")[0].date == "2024-04-03"


@pytest.mark.parametrize(
    ("name", "content", "reason", "place"),
    [
        ("a.txt", "", "empty", "a.txt"),
        ("a.txt", TEXT.encode("utf-16-le"), "not text", "a.txt"),
        ("a.txt.gz", gzip.compress(TEXT.encode())[:-12], "unreadable", "a.txt.gz"),
        ("a.pdf", "%PDF-1.4 and no more", "unreadable", "a.pdf"),
        ("a.docx", "not a zip", "unreadable", "a.docx"),
        ("a.docx", b"\xd0\xcf\x11\xe0 a container", "encrypted", "a.docx"),
        ("a.json", '[\n{"text": }]', "invalid JSON", "a.json, line 2"),
        ("a.csv", "name,size\nx,1", "no header", "a.csv"),
        ("a.csv", "id,text\n1,Hello, world", "unclear table", "a.csv, line 2"),
        ("a.csv", 'id,text\n1,"Open\n2,Lost', "unclear table", "a.csv, line 2"),
        ("a.png", "picture", "unsupported format", "a.png"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",  # a compressed file holds the time
)
def test_what_cannot_be_read_is_named_with_its_reason(tmp_path, name, content, reason, place):
    (skipped,) = read(tmp_path / name, content)
    assert skipped.reason == reason and place in skipped.place + skipped.detail


def test_an_encrypted_pdf_a_scanned_one_and_a_pipe_are_skipped(tmp_path):
    write_pdf(tmp_path / "locked.pdf", [["Secret"]], encrypt="password")
    write_pdf(tmp_path / "scan.pdf", [[]])
    os.mkfifo(tmp_path / "pipe.txt")
    assert [read(tmp_path / name)[0].reason for name in ("locked.pdf", "scan.pdf", "pipe.txt")] == [
        "encrypted",
        "scanned",
        "unreadable",
    ]


def test_files_past_the_limits_are_refused_within_2_gb(tmp_path):
    packed = gzip.compress(b"a" * 2**24) * 256  # 4 GB
    for suffix in ("txt", "jsonl", "csv", "json", "pdf"):
        (tmp_path / f"a.{suffix}.gz").write_bytes(packed)
    with (tmp_path / "b.txt").open("wb") as sparse:
        sparse.truncate(2**32)
    with zipfile.ZipFile(tmp_path / "c.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 2**27)
    code = """import pathlib, kgpop.corpus.readers as r, kgpop.corpus.files as f, kgpop.settings as s
print([d.reason for x in f.find_sources([pathlib.Path()]) for d in r.read_documents(x, r.Fields(s.Settings()))])"""
    capped = {"cwd": tmp_path, "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))}
    assert subprocess.check_output([sys.executable, "-c", code], text=True, **capped).strip() == str(["too large"] * 7)


def test_a_glob_takes_the_matching_files_below_its_folder(tmp_path):
    for name in ("a.txt", "x/b.txt", "x/y/c.txt", "x/d.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [source.name for source in find_sources([tmp_path / "**/*.txt"])] == ["a.txt", "x/b.txt", "x/y/c.txt"]
    assert [source.name for source in find_sources([tmp_path / "x/*.txt"])] == ["b.txt"]


def test_markdown_front_matter_gives_the_title_and_the_date(tmp_path):
    (found,) = read(tmp_path / "a.md", f"---\ntitle: Gödel\ndate: 2020-05-06 10:00:00\n---\n{TEXT}\n")
    assert isinstance(found, Document) and (found.title, found.date, found.text) == ("Gödel", "2020-05-06", TEXT)


def test_dates_urls_and_pages_reach_the_provenance(ingest, tmp_path):
    write_jsonl(tmp_path / "corpus/a.jsonl", [{"published": "3 May 2019", "text": "Lise Meitner was born in Vienna."}])
    head = '<meta property="article:published_time" content="2024-02-01T08:00:00Z"><link rel="canonical" href="https://example.org/lm">'
    page = PAGE.format(title="Lise Meitner", text="Lise Meitner was born in Vienna, as is well known.", head=head)
    (tmp_path / "corpus/b.html").write_text(page)
    write_pdf(tmp_path / "corpus/c.pdf", [["A preface ends here."], ["Hedy Lamarr died in Orlando."]])
    project = ingest(tmp_path)
    (row,) = project.query(
        "SELECT (MIN(?date) AS ?first) (MAX(?date) AS ?last) (GROUP_CONCAT(COALESCE(?url, ''); SEPARATOR='') AS ?urls) "
        "{ ?fact prov:wasDerivedFrom/oa:hasSource ?d . ?d dcterms:date ?date OPTIONAL { ?d dcterms:source ?url } }"
    )
    assert [term.value for term in row] == ["2019-05-03", "2024-02-01", "https://example.org/lm"]
    assert "Roe" not in project.text("b.html")
    assert [row["page"].value for row in project.query("SELECT * { [] kgp:page ?page }")] == ["2"]
    assert "c.pdf, page 2" in kgpop("explain", "Hedy Lamarr", "deathPlace", "Orlando", cwd=tmp_path).stdout
    assert kgpop("text", "c.pdf", cwd=tmp_path).stdout == "A preface ends here.\nHedy Lamarr died in Orlando.\n"
