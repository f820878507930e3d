import csv
import hashlib
import io
import json
import shutil

import networkx
import pyarrow.parquet as pq
import pyshacl
import rdflib

from kgpop import Project
from kgpop.graph.vocabulary import PREFIXES as NAMESPACES
from support import EX, HOSTILE, ROOT, SCHEMA, assert_conforms, sample_documents


def exported(project, format, **options):
    output = io.BytesIO()
    project.export(output, format=format, **options)
    return output.getvalue()


def test_sparql_goes_from_a_fact_to_its_confidence_sentence_document_model_and_run(demo):
    fact = next(fact for fact in demo.facts() if not fact["in_kb"] and "object_datatype" not in fact)
    dataset = rdflib.Dataset(default_union=True).parse(data=exported(demo, "trig"), format="trig")
    (row,) = dataset.query(
        """SELECT * WHERE {
          ?statement rdf:subject ?s ; rdf:predicate ?p ; rdf:object ?o ; kgp:confidence ?confidence ;
              kgp:leadEvidence ?evidence ; prov:wasDerivedFrom ?evidence ;
              prov:wasAttributedTo ?model ; prov:wasGeneratedBy ?run .
          ?s ?p ?o .
          ?evidence a oa:SpecificResource ; oa:hasSelector [ oa:exact ?sentence ], [ oa:start ?start ; oa:end ?end ] ;
              oa:hasSource [ dcterms:identifier ?document ; kgp:sha256 ?hash ] .
          ?run a prov:Activity ; prov:endedAtTime ?time .
        }""",
        initNs=NAMESPACES,
        initBindings={name[0]: rdflib.URIRef(fact[name]) for name in ("subject", "predicate", "object")},
    )
    lead, graph = fact["evidence"][0], demo.status().graph
    text = next(document["text"] for document in sample_documents() if document["id"] == lead["document"])
    assert float(row.confidence) == fact["confidence"]
    assert str(row.sentence) == lead["text"] == text[int(row.start) : int(row.end)]
    assert (str(row.document), str(row.hash)) == (lead["document"], hashlib.sha256(text.encode()).hexdigest())
    assert row.model.endswith(graph.model) and row.run.endswith(graph.run)


def test_the_graph_is_three_named_graphs_without_blank_nodes(demo):
    quads = list(demo.dataset().quads())
    assert {str(graph).rsplit("/", 1)[1] for *_, graph in quads} == {"facts", "labels", "provenance"}
    assert not any(isinstance(term, rdflib.BNode) for quad in quads for term in quad)


def test_every_format_holds_the_published_facts(demo):
    parts = ("subject", "predicate", "object")
    expected = {tuple(map(fact.get, parts)) for fact in demo.facts()}
    tables = [
        map(json.loads, exported(demo, "jsonl").splitlines()),
        csv.DictReader(io.StringIO(exported(demo, "csv").decode("utf-8-sig"))),
        pq.read_table(io.BytesIO(exported(demo, "parquet"))).to_pylist(),
    ]
    assert all({tuple(map(row.get, parts)) for row in rows} == expected for rows in tables)
    for format, name in {"nt": "nt", "ttl": "turtle", "nq": "nquads", "trig": "trig"}.items():
        graph = rdflib.Dataset(default_union=True).parse(data=exported(demo, format), format=name)
        found = {tuple(map(str, triple)) for triple in graph.triples((None, None, None))}
        assert {triple for triple in found if triple[1].startswith((EX, SCHEMA))} == expected


def test_graphml_opens_in_networkx_with_classes_and_evidence(demo, hostile):
    graph = networkx.read_graphml(io.BytesIO(exported(demo, "graphml")), force_multigraph=True)
    assert graph.number_of_edges() == len(list(demo.facts()))
    assert graph.nodes[f"{EX}Ada_Lovelace"]["labels"] == ":Person"
    (edge,) = (e for e in graph[f"{EX}Ada_Lovelace"][f"{EX}London"].values() if e["label"] == "place of birth")
    assert edge["in_kb"] is True and edge["confidence"] >= 0.8 and "London" in edge["text"]
    awkward = networkx.read_graphml(io.BytesIO(exported(hostile[0], "graphml")))
    assert awkward.nodes[f"{EX}Meitner"]["label"] == HOSTILE


def test_a_csv_row_has_classes_and_its_document_s_date_and_url_and_tells_excel_its_encoding(hostile):
    content = exported(hostile[0], "csv")
    row = next(
        row for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig"))) if row["object_label"] == "Vienna"
    )
    found = [row[name] for name in ("subject_types", "object_types", "document_date", "document_url")]
    assert content.startswith(b"\xef\xbb\xbfsubject,") and found == [
        "person",
        "city",
        "2020-05-17",
        "javascript:alert(1)",
    ]


def test_a_lower_confidence_adds_the_unpublished_candidates(demo):
    published, everything, surest = (list(demo.facts(min_confidence=lowest)) for lowest in (None, 0.1, 0.95))
    assert [fact for fact in everything if fact["status"] == "published"] == published != everything
    assert surest == [fact for fact in published if fact["confidence"] >= 0.95]


def test_a_workspace_can_be_moved(demo, tmp_path):
    copy = Project(workspace=shutil.copytree(demo.settings.workspace, tmp_path / "a=1 [copy]*"))
    assert list(copy.facts()) == list(demo.facts()) and copy.query("ASK { ?fact kgp:confidence ?c }")


def test_awkward_text_stays_text_in_the_graph(hostile):
    project, text = hostile
    (row,) = project.query(
        f"SELECT * {{ ?d dcterms:identifier ?id . ?q oa:exact ?text . <{EX}note> rdfs:comment ?comment }}"
    )
    assert (row["id"].value, row["text"].value, row["comment"].value) == (HOSTILE, text, HOSTILE)


def test_a_formula_stays_text_in_csv(hostile):
    row, *_ = csv.DictReader(io.StringIO(exported(hostile[0], "csv").decode(), newline=""))
    assert row["document"] == f"'{HOSTILE}"


def test_the_graph_conforms_to_the_shapes_and_uses_only_the_vocabulary(demo):
    graph, folder = assert_conforms(demo), ROOT / "kgpop/graph/schema"
    graph.remove((None, rdflib.URIRef("urn:kgpop:sha256"), None))
    assert not pyshacl.validate(graph, shacl_graph=str(folder / "shapes.ttl"), abort_on_first=True)[0]
