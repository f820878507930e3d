"""How fast each format is read, beside its library alone on the same files.

    python benchmarks/formats.py --corpus FILE.parquet --scratch DIR

The corpus has the columns id, title and text. A time is the least processor time of three tries.
"""

import argparse
import csv
import email.policy
import json
import mailbox
import sys
import time
from email.message import EmailMessage
from functools import partial
from html import escape
from pathlib import Path

import docx
import fastobo
import pyarrow.parquet as pq
import pyoxigraph as ox
import pypdfium2
import trafilatura
from lxml import etree
from markdown_it import MarkdownIt
from python_calamine import CalamineWorkbook

from kgpop.corpus.files import find_sources
from kgpop.corpus.readers import read_documents
from kgpop.corpus.records import Document, Fields
from kgpop.kb.notes import Notes
from kgpop.kb.sources import read_quads
from kgpop.settings import Settings

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from formats import write_corpus

FILES = 200  # of a format that has one document in each


def rows(path, **options):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, **options))


def body(data):
    return email.message_from_bytes(data, policy=email.policy.default).get_body().get_content()


def bodies(path):
    box = mailbox.mbox(path)
    return [body(box.get_bytes(key)) for key in box.iterkeys()]


def count_triples(path):
    return sum(1 for _ in ox.parse(path=path))


def sheets(path):
    book = CalamineWorkbook.from_path(path)
    return [book.get_sheet_by_name(name).to_python() for name in book.sheet_names]


ALONE = {
    ".txt": ("read_text", lambda path: path.read_text("utf-8")),
    ".md": ("markdown-it", lambda path: MarkdownIt("commonmark").parse(path.read_text("utf-8"))),
    ".html": ("trafilatura", lambda path: trafilatura.extract(path.read_text("utf-8"))),
    ".pdf": ("PDFium", lambda path: [page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(path)]),
    ".docx": ("python-docx", lambda path: [paragraph.text for paragraph in docx.Document(path).paragraphs]),
    ".json": ("json", lambda path: json.loads(path.read_bytes())),
    ".tsv": ("csv", partial(rows, delimiter="\t")),
    ".xlsx": ("calamine", sheets),
    ".parquet": ("pyarrow", lambda path: pq.read_table(path, use_threads=False).to_pylist()),
    ".jsonl": ("json", lambda path: list(map(json.loads, path.read_bytes().splitlines()))),
    ".pubtator": ("read_text", lambda path: path.read_text("utf-8").split("\n")),
    "-bioc.xml": ("lxml", etree.parse),
    "-pubmed.xml": ("lxml", etree.parse),
    ".eml": ("email", lambda path: body(path.read_bytes())),
    ".mbox": ("mailbox", bodies),
    "-kb.ttl": ("pyoxigraph", count_triples),
    "-kb.obo": ("fastobo", lambda path: fastobo.load(path, threads=1)),
    "-kb.csv": ("csv", rows),
}
PASSAGE = '<passage><infon key="type">{}</infon><offset>{}</offset><text>{}</text></passage>'
ARTICLE = "<ArticleTitle>{}</ArticleTitle><Abstract><AbstractText>{}</AbstractText></Abstract>"


def mail(title, text):
    message = EmailMessage()
    message["Subject"] = title
    message.set_content(text)
    return message.as_string()


def entry(kind, n, title, text):
    """One record, in a format that is written as text."""
    match kind:
        case ".jsonl":
            return json.dumps({"id": n, "title": title, "text": text}) + "\n"
        case ".pubtator":
            return f"{n}|t|{title}\n{n}|a|{text}\n\n"
        case "-bioc.xml":
            passages = PASSAGE.format("title", 0, escape(title)) + PASSAGE.format(
                "abstract", len(title) + 1, escape(text)
            )
            return f"<document><id>{n}</id>{passages}</document>\n"
        case "-pubmed.xml":
            article = f"<PMID>{n}</PMID><Article>{ARTICLE.format(escape(title), escape(text))}</Article>"
            return f"<PubmedArticle><MedlineCitation>{article}</MedlineCitation></PubmedArticle>\n"
        case ".mbox":
            return f"From - Tue Mar  5 23:30:00 2024\n{mail(title, text)}\n"
        case "-kb.ttl":
            return f"<urn:e{n}> <urn:name> {ox.Literal(title)} ; <urn:near> <urn:e{n // 2}> .\n"
        case "-kb.obo":
            return f"[Term]\nid: X:{n}\nname: term {n}\nrelationship: near X:{n // 2}\n\n"
    return f"Term {n},Term {n // 2},{1900 + n % 100}-01-{1 + n % 28:02}\n"


def write(folder, kind, records):
    if kind in (".txt", ".md", ".html", ".pdf", ".docx"):
        return write_corpus(folder, kind, [record | {"id": n} for n, record in enumerate(records[:FILES])])
    if kind in (".json", ".tsv", ".xlsx", ".parquet"):
        return write_corpus(folder, kind, records)
    folder.mkdir(parents=True)
    texts = [(" ".join(record["title"].split()), " ".join(record["text"].split())) for record in records]
    if kind == ".eml":
        return [(folder / f"{n}.eml").write_text(mail(*own), "utf-8") for n, own in enumerate(texts[:FILES])]
    frame = "<all>{}</all>" if kind.endswith("xml") else "name,near,founded\n{}" if kind == "-kb.csv" else "{}"
    content = "".join(entry(kind, n, *own) for n, own in enumerate(texts))
    return (folder / f"all{kind}").write_text(frame.format(content), "utf-8")


def timed(work):
    times = []
    for _ in range(3):
        started, result = time.process_time(), work()
        times.append(time.process_time() - started)
    return min(times), result


def compare(folder, kind):
    settings, sources, (library, alone) = Settings(), find_sources([folder]), ALONE[kind]

    def ours():
        if kind.startswith("-kb"):
            return read_quads([sources[0].path], settings, Notes({})).read_all().num_rows
        fields = Fields(settings)
        return sum(isinstance(one, Document) for source in sources for one in read_documents(source, fields))

    (own, count), (bare, _) = timed(ours), timed(lambda: [alone(source.path) for source in sources])
    return f"| {kind.strip('-.')} | {count / own:,.0f} | {library} | {count / bare:,.0f} | {own / bare:.1f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "scratch"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--records", type=int, default=5000)
    args = parser.parse_args()
    records = pq.read_table(args.corpus, columns=["id", "title", "text"])[: args.records].to_pylist()
    print(
        "| format | documents or triples a second | library | the library alone | times as long |\n" + "|---" * 5 + "|"
    )
    for kind in ALONE:
        write(args.scratch / kind, kind, records)
        print(compare(args.scratch / kind, kind), flush=True)


if __name__ == "__main__":
    main()
