import gzip
import json
from email.message import EmailMessage

import pytest

from formats import read
from kgpop.corpus.records import Fields

TITLE, TEXT = "β-blockers  and asthma", "In Gödel’s trial, propranolol caused hypotension."
MARKED = [(15 + 1, "asthma", "Disease", "D001249"), (41, "propranolol", "Chemical", "-1")]
PUBTATOR = f"7|t|{TITLE}\n7|a|{TEXT}\n" + "".join(
    f"7\t{start}\t{start + len(text)}\t{text}\t{label}\t{id_}\n" for start, text, label, id_ in MARKED
)
PUBMED = """<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "absent.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article>
<Journal><JournalIssue><PubDate><Year>2018</Year><Month>May</Month><Day>7</Day></PubDate></JournalIssue></Journal>
<ArticleTitle>On <i>E. coli</i>.</ArticleTitle>
<Abstract><AbstractText Label="AIM">CO<sub>2</sub> rose.</AbstractText><AbstractText>It fell.</AbstractText></Abstract>
</Article><CommentsCorrectionsList><CommentsCorrections><PMID>1</PMID></CommentsCorrections></CommentsCorrectionsList>
</MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="doi">10.1/x</ArticleId></ArticleIdList></PubmedData>
</PubmedArticle><PubmedArticle><MedlineCitation><PMID>8</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate></JournalIssue></Journal>
<ArticleTitle>Only a title.</ArticleTitle></Article></MedlineCitation></PubmedArticle></PubmedArticleSet>"""


@pytest.fixture
def marked(monkeypatch):
    """The mentions of the records that were read, each with the words at its offsets."""
    found, document = [], Fields.document

    def recording(self, record, *rest):
        for one in record.get("mentions", ()):
            words = record[one.get("field", "text")][one["start"] : one["end"]]
            found.append((words, one["label"], one.get("id"), one.get("field")))
        return document(self, record, *rest)

    monkeypatch.setattr(Fields, "document", recording)
    return found


def bioc(size=len):
    """The document of PUBTATOR, with offsets in the units of `size`."""
    whole, passages = f"{TITLE} {TEXT}", []
    for kind, own, (start, text, label, id_) in zip(("title", "abstract"), (TITLE, TEXT), MARKED, strict=True):
        location = {"offset": size(whole[:start]), "length": size(text)}
        annotation = {"infons": {"type": label, "identifier": id_}, "text": text, "locations": [location]}
        offset = size(whole[: whole.index(own)])
        passages.append({"infons": {"type": kind}, "offset": offset, "text": own, "annotations": [annotation]})
    return {"id": "7", "passages": passages}


def as_xml(tag, part):
    if tag == "location":
        return '<location offset="{offset}" length="{length}"/>'.format(**part)
    infons = [f'<infon key="{key}">{value}</infon>' for key, value in part.get("infons", {}).items()]
    texts = [f"<{key}>{part[key]}</{key}>" for key in ("id", "offset", "text") if key in part]
    inner = [as_xml(key[:-1], one) for key, value in part.items() if isinstance(value, list) for one in value]
    return f"<{tag}>{''.join(infons + texts + inner)}</{tag}>"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"{PUBTATOR}7\tCID\tD011433\tD007022\n\n"),
        ("a.PubTator.gz", gzip.compress(PUBTATOR.replace("\n", "\r\n").encode("utf-16"))),
        ("a.json", json.dumps({"source": "PubMed", "documents": [bioc()]})),
        ("a.json", json.dumps([{"documents": [bioc()]}])),
        ("a.jsonl", json.dumps(bioc())),
        ("a.xml", as_xml("collection", {"documents": [bioc()]})),
        ("a.xml", as_xml("collection", {"documents": [bioc(lambda text: len(text.encode()))]})),
    ],
    ids=range(7),
)
def test_pubtator_and_bioc_give_the_same_document_and_mentions(tmp_path, marked, name, content):
    (found,) = read(tmp_path / name, content)
    assert (found.id, found.title, found.text) == ("7", "β-blockers and asthma", TEXT)
    assert marked == [("asthma", "Disease", "D001249", "title"), ("propranolol", "Chemical", None, None)]


def test_a_bad_line_of_pubtator_costs_only_itself(tmp_path):
    found = read(tmp_path / "a.txt", f"{PUBTATOR}7\t0\t3\tflu\tDisease\nstray\n8|t|Only a title.\n8|a|\n")
    stray, misplaced, first, second = found
    assert (stray.row, stray.place[-6:], misplaced.reason) == ("stray", "line 6", "only an annotation")
    assert (first.text, second.id, second.text) == (TEXT, "8", "Only a title.")


def test_pubmed_articles_are_read_with_their_ids_and_dates(tmp_path):
    assert [
        (d.id, d.title, d.text, d.date, d.url) for d in read(tmp_path / "a.xml.gz", gzip.compress(PUBMED.encode()))
    ] == [
        ("7", "On E. coli.", "CO2 rose.\n\nIt fell.", "2018-05-07", "https://doi.org/10.1/x"),
        ("8", "", "Only a title.", "1998", None),
    ]


def test_xml_that_is_cut_off_or_of_another_kind_is_named(tmp_path):
    first, rest = read(tmp_path / "a.xml", PUBMED[:-80])
    assert (first.id, rest.reason, rest.row, rest.place[-7:]) == ("7", "invalid XML", "", "line 11")
    assert read(tmp_path / "b.xml", "<feed><entry/></feed>")[0].reason == "unsupported format"


def message(text, subtype="plain", **options):
    mail = EmailMessage()
    mail["Subject"], mail["Date"] = "Gödel’s life", "Tue, 05 Mar 2024 23:30:00 -0800"
    mail.set_content(text, subtype, **options)
    return mail


@pytest.mark.parametrize("charset", ["utf-8", "cp437", "utf-7"])
def test_an_email_gives_its_body_and_names_its_attachment(tmp_path, charset):
    mail = message("Yes.\n> Gödel was born\n> in Brno.\n", charset=charset, cte="base64")
    mail["Message-ID"] = "<1@example.org>"
    mail.add_alternative("<p>Yes.</p>", "html")
    mail.add_attachment(b"%PDF", "application", "pdf", filename="cv.pdf")
    found, attached = read(tmp_path / "a.eml", bytes(mail))
    assert (found.id, found.title, found.date) == ("1@example.org", "Gödel’s life", "2024-03-05")
    assert (found.text, attached.row) == ("Yes.\n\nGödel was born\nin Brno.", "cv.pdf")


def test_a_mailbox_is_cut_only_between_its_messages(tmp_path):
    mails = [message("He left.\n\nFrom Brno he went.\n"), message("<p>From <b>Vienna</b></p>", "html")]
    box = b"".join(b"From a@example.org Tue Mar  5 23:30:00 2024\n" + bytes(mail) + b"\n" for mail in mails)
    for content in (box, box.replace(b"\nFrom Brno", b"\n>From Brno")):
        found = {document.alias: document.text for document in read(tmp_path / "a.mbox", content)}
        assert found == {"a.mbox#1": "He left.\n\nFrom Brno he went.", "a.mbox#2": "From Vienna"}
