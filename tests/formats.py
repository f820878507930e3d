"""Write records with an id, a title and a text in each format."""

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
