"""Write records with an id, a title and a text in each format, and read documents and KBs back."""

import bz2
import csv
import gzip
import html
import json
import textwrap
from importlib import resources

import docx
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

from kgpop.corpus.files import Source
from kgpop.corpus.readers import read_documents
from kgpop.corpus.records import Fields
from kgpop.settings import Settings

PAGE = """<!doctype html><html><head><meta charset="utf-8"><title>{title} | Lives</title>{head}</head><body>
<nav><a href="/">Home</a> <a href="/about">Max Roe was born in Paris.</a></nav>
<main><article><h1>{title}</h1><p>{text}</p></article></main><footer>Kim Roe died in Vienna.</footer></body></html>"""


def wrapped(text, width=72):
    return textwrap.wrap(text, width, break_on_hyphens=False)


def write_pdf(path, pages, **options):
    font = resources.files("matplotlib") / "mpl-data/fonts/ttf/DejaVuSans.ttf"
    if "Sans" not in pdfmetrics.getRegisteredFontNames():
        pdfmetrics.registerFont(ttfonts.TTFont("Sans", str(font)))
    canvas = Canvas(str(path), **options)
    canvas.setTitle(pages[0][0] if pages[0] else "")
    for lines in pages:
        canvas.setFont("Sans", 10)
        for number, line in enumerate(lines):
            canvas.drawString(60, 780 - 14 * number, line)
        canvas.showPage()
    canvas.save()


def write_one(path, title, text):
    match path.suffix:
        case ".txt":
            path.write_text("\n".join([title, "", *wrapped(text), ""]), "utf-8")
        case ".md":
            path.write_text(
                f"# {title}\n\n{text.replace(title, f'[**{title}**](https://example.org)')}\n\n    code\n", "utf-8"
            )
        case ".html":
            path.write_text(
                PAGE.format(title=html.escape(title), text="\n".join(wrapped(html.escape(text))), head=""), "utf-8"
            )
        case ".pdf":
            write_pdf(path, [[title, *wrapped(text)]])
        case ".docx":
            document = docx.Document()
            document.add_heading(title)
            document.add_paragraph(text)
            document.save(path)


def write_corpus(folder, suffix, records):
    folder.mkdir(parents=True)
    path, rows = (
        folder / f"all{suffix}",
        [["ID", "Headline", "Body"], *([r["id"], r["title"], r["text"]] for r in records)],
    )
    match suffix:
        case ".json":
            path.write_text(json.dumps({"count": len(records), "articles": records}))
        case ".jsonl.bz2":
            path.write_bytes(bz2.compress("\n".join(map(json.dumps, records)).encode()))
        case ".csv.gz" | ".tsv":
            with (gzip.open if "gz" in suffix else open)(path, "wt", encoding="utf-8", newline="") as stream:
                csv.writer(stream, delimiter="\t" if suffix == ".tsv" else ";").writerows([["Our archive"], [], *rows])
        case ".xlsx":
            write_workbook(path, rows)
        case ".parquet":
            pq.write_table(pa.Table.from_pylist(records), path)
        case _:
            for record in records:
                write_one(folder / f"{record['id']}{suffix}", record["title"], record["text"])


def write_workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)


def draw_pdf(path, pages):
    """Each page lists its pieces of text as (x, y, text), in the order in which they are drawn."""
    canvas = Canvas(str(path))
    for pieces in pages:
        canvas.setFont("Helvetica", 10)
        for piece in pieces:
            canvas.drawString(*piece)
        canvas.showPage()
    canvas.save()


def read(path, content=None, **settings):
    """The documents and skips of a file, which is first written if its content is given."""
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_documents(Source(path, path.parent), Fields(Settings(**settings))))


def named_facts(kb):
    labels = {
        row["iri"]: row["label"] for name in ("kb_entities", "kb_properties") for row in kb.read(name).to_pylist()
    }
    parts = ("subject", "predicate", "object")
    return {
        tuple(labels.get(row[p], row[p].rpartition(":")[2]) for p in parts) for row in kb.read("kb_facts").to_pylist()
    }


def names(kb):
    """All names of each entity, by its label."""
    rows = kb.read("kb_names").to_pylist()
    return {e.label: {row["name"] for row in rows if row["iri"] == e.iri} for e in kb.index.entities.values()}
