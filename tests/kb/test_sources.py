import csv
import gzip
import json

import httpx
import pyoxigraph as ox
import pytest

from formats import named_facts, write_workbook
from kgpop.errors import InputError
from kgpop.kb import endpoint
from stores import store
from support import EX, SAMPLE, Kb, triples

QUADS = list(ox.parse(path=SAMPLE / "kb.ttl"))


def content(kb):
    """All that linking, training and publishing read."""
    return [
        kb.read(name).to_pylist() for name in ("kb_facts", "kb_names", "kb_classes", "kb_properties", "kb_entities")
    ]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return Kb(tmp_path_factory.mktemp("sample"), "", SAMPLE / "kb.ttl")


@pytest.mark.parametrize("name", ["kb.nt.gz", "kb.nq", "kb.trig", "kb.rdf", "kb.jsonld", "kb.csv", "kb.tsv", "kb.xlsx"])
def test_the_demo_kb_is_the_same_in_every_format(sample, tmp_path, name):
    path, rows = tmp_path / name, [["Subject", "Predicate", "Object"], *([t.value for t in q.triple] for q in QUADS)]
    if name.endswith("xlsx"):
        write_workbook(path, rows)
    elif name.endswith("sv"):
        with path.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, delimiter=";" if "csv" in name else "\t").writerows(rows)
    else:
        data = ox.serialize(QUADS, format=ox.RdfFormat.from_extension(name.split(".")[1]))
        path.write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    assert content(Kb(tmp_path, "", path)) == content(sample)


def test_an_endpoint_is_read_in_pages_without_kgpop_s_own_graphs(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(endpoint, "_PAGE", 400)
    with store("oxigraph", tmp_path / "store") as (update, query, _):
        halves = ["".join(f"{quad} ." for quad in half) for half in (QUADS[::2], QUADS[1::2])]
        own = f"GRAPH <urn:kgpop:graph/facts> {{ <{EX}Paris> <{EX}country> <{EX}Japan> }}"
        httpx.post(update, data={"update": f"INSERT DATA {{ {halves[0]} GRAPH <urn:g> {{ {halves[1]} }} {own} }}"})
        assert content(Kb(tmp_path, "", query)) == content(sample)


@pytest.mark.parametrize("format", ["trig", "nt"])
def test_kgpop_s_own_export_teaches_it_nothing(sample, demo, tmp_path, format):
    with (tmp_path / f"graph.{format}").open("wb") as output:
        demo.export(output, format=format)
    assert content(Kb(tmp_path, "", SAMPLE / "kb.ttl", tmp_path / f"graph.{format}")) == content(sample)


def test_tables_of_plain_names_give_the_demo_s_facts(sample, demo, ingest, tmp_path):
    """A model knows its relations by their IRIs, so those stay in Turtle. Entities and facts are plain names."""
    classes, entities = {r["iri"]: r["label"] for r in sample.read("kb_classes").to_pylist()}, sample.index.entities
    aliases = [row for row in sample.read("kb_names").to_pylist() if not row["is_label"]]
    things = [
        [e.label, classes[e.types[0]], e.description, "|".join(a["name"] for a in aliases if a["iri"] == e.iri)]
        for e in entities.values()
        if not e.is_class and e.types
    ]
    sheets = (
        [["Name", "Type", "Description", "Aliases"], *things],
        [["subject", "relation", "object"], *named_facts(sample)],
    )
    write_workbook(tmp_path / "kb.xlsx", *sheets)
    vocabulary = [quad for quad in QUADS if quad.subject.value not in entities or entities[quad.subject.value].is_class]
    ox.serialize(vocabulary, tmp_path / "vocabulary.nt")
    project = ingest(tmp_path, corpus=SAMPLE / "corpus", kb=[tmp_path / "kb.xlsx", tmp_path / "vocabulary.nt"])
    assert triples(project.facts()) == triples(demo.facts())


def test_a_sheet_of_entities_has_a_column_for_each_relation(tmp_path):
    rows = "Our firms\nId;Name;Founded by;Founded;Staff\n7;Roe & <Co>;Ann Roe|Bo Roe;25.12.1901;1,200\n8;Ann Roe;;;\n"
    (tmp_path / "firms.csv").write_text(rows)
    (tmp_path / "facts.csv").write_text("subject,relation,object\n8,works for,7\n")
    firm = "Roe & <Co>"
    assert named_facts(Kb(tmp_path, "", tmp_path / "firms.csv", tmp_path / "facts.csv")) == {
        (firm, "Founded by", "Ann Roe"),
        (firm, "Founded by", "Bo Roe"),
        (firm, "Founded", "1901-12-25"),
        ("Ann Roe", "works for", firm),
    }


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "subject,relation,object\nAda,born,03/04/1815", r"a\.csv, line 2: 03/04/1815 may have the day or"),
        ("a.csv", "subject,relation,object\n\nAda,born", r"a\.csv, line 3: a fact needs"),
        ("a.csv", "name,Birth date\nAda,45376", r"line 2: 45376 is not a date"),
        ("a.csv", "x,y\n1,2", r"a\.csv has no header row"),
        (
            "a.csv",
            "id,name,near\n1,Paris,\n2,Paris,\n3,Reims,Paris",
            r"(?s)several entities bear.*Paris: .*id/1, .*id/2",
        ),
        ("a.jsonld", json.dumps({"@context": "http://127.0.0.1:1/", "@id": "urn:a"}), "fetches no context"),
    ],
)
def test_a_broken_or_unclear_kb_names_the_place(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        Kb(tmp_path, "", tmp_path / name)


def test_blank_nodes_same_as_languages_and_missing_labels_are_ordinary(tmp_path):
    kb = Kb(
        tmp_path,
        """ex:a rdfs:label "Ada" ; ex:born [ rdfs:label "London" ; ex:in ex:United_Kingdom ] .
        ex:a ex:note [ ex:x 1 ] ; ex:age 36 .
        ex:b owl:sameAs ex:a, ex:c . ex:c ex:died ex:d . ex:d rdfs:label "Marylebone"@fr .""",
    )
    assert named_facts(kb) == {
        ("Ada", "born", "London"),
        ("London", "in", "United Kingdom"),
        ("Ada", "died", "Marylebone"),
    }
    assert f"{EX}a" in kb.index.entities


def test_whole_numbers_are_ids_years_or_neither(tmp_path):
    (tmp_path / "a.csv").write_text(
        "id,name,boss,joined,staff\n1001,Ann Roe,1999,1999,12\n1999,Bo Roe,1001,2003,1001\n"
    )
    assert named_facts(Kb(tmp_path, "", tmp_path / "a.csv")) == {
        ("Ann Roe", "boss", "Bo Roe"),
        ("Bo Roe", "boss", "Ann Roe"),
        ("Ann Roe", "joined", "1999"),
        ("Bo Roe", "joined", "2003"),
    }


def test_dates_keep_their_precision(tmp_path):
    values = ['"1815-12-10"^^xsd:date', '"1816-02"^^xsd:gYearMonth', '"1817-01-01T00:00:00Z"^^xsd:dateTime', "1818"]
    facts = f"ex:a rdfs:label 'Ada' ; schema:birthDate {', '.join(values)} ; ex:staff 1900, 12 ."
    kb = Kb(tmp_path, f"@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . {facts}")
    assert {fact[1:] for fact in named_facts(kb)} == {
        ("birthDate", date) for date in ("1815-12-10", "1816", "1817", "1818")
    }
