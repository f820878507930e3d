import json

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from formats import PAGE, read, write_workbook
from kgpop.corpus.markup import without_markup

RUN = "<w:r><w:t>{}</w:t></w:r>"
VIENNA, PARIS = RUN.format("Vienna"), RUN.format("Paris")
BEGIN, SEPARATE, END = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))


def docx_text(tmp_path, inner):
    document = docx.Document()
    paragraph = f"<w:p {nsdecls('w')}>{RUN.format('Born in ')}{inner}{RUN.format(', Austria.')}</w:p>"
    document.element.body.insert(0, parse_xml(paragraph))
    document.save(tmp_path / "a.docx")
    return read(tmp_path / "a.docx")[0].text


@pytest.mark.parametrize(
    "inner",
    [
        f"<w:smartTag><w:smartTag>{VIENNA}</w:smartTag></w:smartTag>",
        f"<w:sdt><w:sdtContent><w:hyperlink><w:ins>{VIENNA}</w:ins></w:hyperlink></w:sdtContent></w:sdt>",
        f"<w:hyperlink><w:fldSimple>{VIENNA}</w:fldSimple></w:hyperlink>",
        f"{BEGIN}{BEGIN}{SEPARATE}{PARIS}{END}{SEPARATE}{VIENNA}{END}",
        f"<w:smartTag><w:moveFrom>{PARIS}</w:moveFrom><w:moveTo>{VIENNA}</w:moveTo></w:smartTag>",
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{PARIS}</w:sdtContent></w:sdt>{VIENNA}",
    ],
)
def test_a_word_paragraph_reads_as_it_is_shown_however_its_runs_nest(tmp_path, inner):
    assert docx_text(tmp_path, inner) == "Born in Vienna, Austria."


def test_a_text_box_is_read_once_and_apart(tmp_path):
    box = f"<w:pict><w:txbxContent><w:p>{PARIS}</w:p></w:txbxContent></w:pict>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    space = "http://schemas.openxmlformats.org/markup-compatibility/2006"
    inner = f'<w:r><mc:AlternateContent xmlns:mc="{space}">{both}</mc:AlternateContent></w:r>{VIENNA}'
    assert docx_text(tmp_path, inner) == "Born in Vienna, Austria.\n\nParis"


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.html", "{}"),
        ("a.html", "<article>{}</article>"),
        ("a.html", "<div><span>{}</span></div>"),
        ("a.html", PAGE.format(title="", head="", text="{}")),
        ("a.md", "{}"),
    ],
)
def test_a_line_break_neither_joins_words_nor_cuts_a_sentence(tmp_path, name, layout):
    (found,) = read(tmp_path / name, layout.format("Lise Meitner<br>was born in<br/>Vienna.<br>She left."))
    assert " ".join(found.text.split()) == "Lise Meitner was born in Vienna. She left."
    assert "\n\n" not in found.text.partition(".")[0]


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ('<h1>Life</h1><p>Born in <a href="/v">Vienna</a>.</p><p>AT&amp;T</p>', "Life\n\nBorn in Vienna.\n\nAT&T"),
        ("Born in<br>Vienna.<br>Died there.<script>var a;</script><!-- Paris -->", "Born in Vienna.\n\nDied there."),
        ("<i>E. coli</i> (p<0.05, a<b) <a@example.org>.\n\nNext", "E. coli (p<0.05, a<b) <a@example.org>.\n\nNext"),
        ("<jats:p>Gödel</jats:p><jats:p>Brno</jats:p>", "Gödel\n\nBrno"),
        ("Johnson &amp; Johnson&#39;s", "Johnson & Johnson's"),
    ],
)
def test_markup_in_a_field_gives_its_text(field, text):
    assert without_markup(field) == text


@pytest.mark.parametrize("prose", ["If a<b and c>d,  then\nR&D; ends.", "A List<String> &section; <a@example.org>"])
def test_prose_with_signs_in_it_is_left_alone(prose):
    assert without_markup(prose) == prose


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ({"content": "Export", "items": [{"text": "A"}, {"text": "B"}]}, {"": "Export", "#1": "A", "#2": "B"}),
        ({"content": None, "items": [{"text": "A"}]}, {"#1": "A"}),
        ({"content": [{"text": "A"}], "tags": [{"name": "x"}]}, {"#1": "A"}),
        ({"hits": {"hits": [{"body": "A"}]}}, {"#1": "A"}),
        ({"text": "A b.", "tokens": [{"text": "A"}, {"text": "b."}]}, {"": "A b."}),
    ],
)
def test_a_json_object_loses_neither_its_text_nor_its_records(tmp_path, content, expected):
    found = read(tmp_path / "a.json", json.dumps(content))
    assert {(document.alias or document.id).removeprefix("a.json"): document.text for document in found} == expected


def test_a_sheet_without_a_header_is_named(tmp_path):
    write_workbook(tmp_path / "a.xlsx", [["Content:", "news"], ["id", "text"], [1, "A"]], [["Notes", "by Monday"]])
    document, skipped = read(tmp_path / "a.xlsx")
    assert (document.text, skipped.reason, skipped.row) == ("A", "no header", "Notes, by Monday")
    assert skipped.place.endswith("sheet Sheet2")
