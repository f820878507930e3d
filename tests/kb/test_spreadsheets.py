import pytest

from formats import named_facts, names, write_workbook
from kgpop.errors import InputError
from kgpop.kb.tables import read_notes
from support import Kb


def table(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, "utf-8")
    return Kb(tmp_path, "", tmp_path / "a.csv")


def notes(kb):
    return {str(note).rpartition("/a.")[2] for note in read_notes(kb.workspace, kb.stage)}


@pytest.mark.parametrize(
    "text",
    [
        "Title,Name\nCountess,Ada Lovelace",
        "Full name,Title\nAda Lovelace,Countess",
        "Title,First name,Last name\nCountess,Ada,Lovelace",
        "Person,Title\nAda Lovelace,Countess",
        "Title:,Our people\nName,Title\nAda Lovelace,Countess",
        "subject,relation,object\nAda Lovelace,Title,Countess",
        "source,subject,relation,object\nA letter,Ada Lovelace,Title,Countess",
        "Source,Entity,Property,Value\nA letter,Ada Lovelace,Title,Countess",
        "source,target,relation,label\nAda Lovelace,Countess,Title,an edge",
    ],
)
def test_neither_a_title_nor_a_source_takes_the_place_of_the_name(tmp_path, text):
    kb = table(tmp_path, text)
    assert named_facts(kb) == {("Ada Lovelace", "Title", "Countess")}
    assert names(kb)["Ada Lovelace"] == {"Ada Lovelace"}


def test_a_source_beside_a_name_is_a_relation_and_a_title_alone_is_a_name(tmp_path):
    write_workbook(
        tmp_path / "a.xlsx",
        [["Name", "Source", "Relationship"], ["Rhine", "Lake Toma", "Aare"]],
        [["Author", "Title"], ["Mary Shelley", "Frankenstein"]],
    )
    assert named_facts(Kb(tmp_path, "", tmp_path / "a.xlsx")) == {
        ("Rhine", "Source", "Lake Toma"),
        ("Rhine", "Relationship", "Aare"),
        ("Frankenstein", "Author", "Mary Shelley"),
    }


def test_each_sheet_and_column_is_accounted_for(tmp_path):
    write_workbook(
        tmp_path / "a.xlsx",
        [["Company", "Seat", "Staff", "Listed", "Website"], ["Siemens", "Munich", 12, "yes", "https://a.org/Siemens"]],
        [["subject", "relation", "object", "checked"], ["Munich", "in", "Bavaria", "no"]],
        [["Read me"], ["Made in March"]],
    )
    kb = Kb(tmp_path, "", tmp_path / "a.xlsx")
    assert named_facts(kb) == {("Siemens", "Seat", "Munich"), ("Munich", "in", "Bavaria")}
    assert notes(kb) > {
        'xlsx, sheet Sheet1: an entity in each row, of the type "company"',
        'xlsx, sheet Sheet1, column "Company": the name',
        'xlsx, sheet Sheet1, column "Seat": a relation to entities',
        'xlsx, sheet Sheet1, column "Listed": yes or no, which gives no facts',
        'xlsx, sheet Sheet2, column "checked": left out',
    }
    losses = [note.place.rpartition("sheet ")[2] for note in read_notes(kb.workspace, kb.stage) if note.is_loss]
    assert losses == ['Sheet2, column "checked"', "Sheet3", 'Sheet1, "Website"']


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        *((cell, "dates without a certain year") for cell in ("12-Mar-85", "3/12/85", "Mar-85", "c. 1850", "1990s")),
        *((cell, "placeholders") for cell in ("Unknown", "TBD", "n/a", "--", "#REF!")),
        ("still open", "words among dates"),
    ],
)
def test_a_cell_that_is_no_date_is_counted_and_costs_no_other(tmp_path, cell, reason):
    kb = table(tmp_path, f"Name,Founded\nSiemens,1 october 1847\nBosch,1886\nZeiss,{cell}")
    assert named_facts(kb) == {("Siemens", "Founded", "1847-10-01"), ("Bosch", "Founded", "1886")}
    assert names(kb).keys() == {"Siemens", "Bosch", "Zeiss"}
    assert any(note.startswith(f'csv, "Founded": left out {reason} (1): "{cell}".') for note in notes(kb))


def test_names_that_look_like_values_stay_names(tmp_path):
    liked = ["3M", "7-Eleven", "50 Cent", "Yes", "May", "Na", "Apollo 11"]
    kb = table(tmp_path, f"Name,Likes\nUnknown,{'|'.join(liked)}|$3.2M|12 kg")
    assert named_facts(kb) == {("Unknown", "Likes", name) for name in liked}


@pytest.mark.parametrize("row", ["person,Ada,London", "Suriname,Ada,London"])
def test_a_row_of_data_is_not_taken_for_a_missing_header(tmp_path, row):
    with pytest.raises(InputError, match="no header row"):
        table(tmp_path, f"kind,who,where\n{row}\nfirm,Zeiss,Jena")


def test_captions_totals_and_unnamed_columns_give_no_entities(tmp_path):
    kb = table(tmp_path, "Project,Apollo\nCompany,Seat,,Staff\nTotal,Paris,see note,about 9\nZeiss,Jena,,3\nTotal,,,12")
    assert named_facts(kb) == {("Total", "Seat", "Paris"), ("Zeiss", "Seat", "Jena")}
    assert 'csv: left out rows of totals (1): "Total".' in notes(kb)
    assert 'csv: left out cells under no heading (1): "see note". Give their column one.' in notes(kb)


def test_a_stray_mark_in_a_table_of_relations_is_no_relation(tmp_path):
    with pytest.raises(InputError, match=r"line 3.*a relation needs a name"):
        table(tmp_path, "relation,domain,range\nemployer,person,company\n```\n")
