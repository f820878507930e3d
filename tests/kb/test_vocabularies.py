import pytest

from formats import named_facts, names
from kgpop.errors import InputError
from kgpop.kb.tables import read_notes
from support import EX, SCHEMA, Kb

OBO, SKOS = "http://purl.obolibrary.org/obo/", "http://www.w3.org/2004/02/skos/core#"
MORE = f"""@prefix obo: <{OBO}> . @prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix wikibase: <http://wikiba.se/ontology#> .
"""
ANATOMY = """format-version: 1.4
ontology: x

[Term]
id: X:1
name: hand
def: "The end of an arm." [X:a]
synonym: "manus" EXACT []
synonym: "paw" RELATED []
synonym: "arm" RELATED []
synonym: "extremity" BROAD []
is_a: X:3 ! organ
relationship: part_of X:2 ! arm

[Term]
id: X:2
name: arm
intersection_of: X:3
intersection_of: part_of X:4

[Term]
id: X:3
name: organ

[Term]
id: X:4
name: body

[Term]
id: X:5
name: obsolete hand
is_obsolete: true

[Typedef]
id: part_of
name: part of
xref: BFO:0000050
is_transitive: true
range: X:3
"""
ANATOMY_IN_OWL = """obo:BFO_0000050 a owl:TransitiveProperty ; rdfs:label "part of" ; rdfs:range obo:X_3 .
obo:X_1 a owl:Class ; rdfs:label "hand" ; obo:IAO_0000115 "The end of an arm." ; oio:hasExactSynonym "manus" ;
    oio:hasRelatedSynonym "paw", "arm" ; oio:hasBroadSynonym "extremity" ; oio:inSubset obo:Slim ;
    rdfs:subClassOf obo:X_3, [ owl:onProperty obo:BFO_0000050 ; owl:someValuesFrom obo:X_2 ],
        [ owl:onProperty obo:BFO_0000050 ; owl:allValuesFrom obo:X_3 ] .
[] a owl:Axiom ; owl:annotatedSource obo:X_1 ; rdfs:label "a cross-reference" .
obo:X_2 rdfs:label "arm" ; owl:equivalentClass
    [ owl:intersectionOf (obo:X_3 [ owl:onProperty obo:BFO_0000050 ; owl:someValuesFrom obo:X_4 ]) ] .
obo:X_3 rdfs:label "organ" . obo:X_4 rdfs:label "body" ; rdfs:subClassOf [ owl:unionOf (obo:X_1 obo:X_2) ] .
obo:X_5 rdfs:label "obsolete hand" ; owl:deprecated true ."""


def losses(kb):
    return [note.text for note in read_notes(kb.workspace, kb.stage) if note.is_loss]


@pytest.mark.parametrize(("name", "text"), [("x.obo", ANATOMY), ("x.owl", ANATOMY_IN_OWL)], ids=["obo", "owl"])
def test_an_ontology_is_the_same_in_obo_and_in_owl(tmp_path, name, text):
    prefixes = (
        f"{MORE} @prefix owl: <http://www.w3.org/2002/07/owl#> . PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>"
    )
    (tmp_path / name).write_text(prefixes * (name == "x.owl") + text)
    kb = Kb(tmp_path, "", tmp_path / name)
    assert named_facts(kb) == {("hand", "part of", "arm"), ("arm", "part of", "body")}
    assert names(kb) == {"hand": {"hand", "manus", "paw"}, "arm": {"arm"}, "organ": {"organ"}, "body": {"body"}}
    hand, arm, body = (kb.index.entities[f"{OBO}X_{n}"] for n in (1, 2, 4))
    assert (hand.description, hand.types, arm.types, body.types) == ("The end of an arm.", *[[f"{OBO}X_3"]] * 2, [])
    (relation,) = kb.read("kb_properties").to_pylist()
    assert (relation["iri"], relation["is_transitive"], relation["ranges"]) == (f"{OBO}BFO_0000050", True, hand.types)
    assert losses(kb)[0].startswith("left out obsolete terms (1)")


def test_an_obo_instance_has_its_type_and_facts(tmp_path):
    more = "[Instance]\nid: Y:1\nname: Lucy\ninstance_of: X:4\nrelationship: has X:1\n"
    more += 'property_value: found "1974-11-24" xsd:date\n'
    (tmp_path / "x.obo").write_text(f"idspace: Y {EX}\n{ANATOMY}\n{more}")
    kb = Kb(tmp_path, "", tmp_path / "x.obo")
    assert kb.index.entities[f"{EX}1"].types == [f"{OBO}X_4"]
    assert named_facts(kb) > {("Lucy", "has", "hand"), ("Lucy", "found", "1974-11-24")}


def test_a_restriction_on_a_class_with_members_is_no_fact(tmp_path):
    turtle = """ex:Person rdfs:subClassOf [ owl:onProperty ex:bornIn ; owl:someValuesFrom ex:Place ] .
    ex:Ada a ex:Person, [ owl:onProperty ex:bornIn ; owl:hasValue ex:London ] ."""
    assert named_facts(Kb(tmp_path, turtle)) == {("Ada", "bornIn", "London")}


def test_a_thesaurus_gives_names_and_a_hierarchy(tmp_path):
    turtle = """ex:c1 xl:prefLabel ex:Label_One ; xl:altLabel [ xl:literalForm "Lutetia"@en ] ; skos:broader ex:c2 ;
        skos:inScheme ex:Places . ex:Label_One xl:literalForm "Paris"@en ; rdfs:label "Paris" .
    ex:c2 skos:prefLabel "capital city" . ex:c3 skos:prefLabel "place" ; skos:narrower ex:c2 ."""
    kb = Kb(tmp_path, MORE + turtle, subclass_predicates=[f"{SKOS}broader"])
    assert names(kb) == {"Paris": {"Paris", "Lutetia"}, "capital city": {"capital city"}, "place": {"place"}}
    assert (kb.index.entities[f"{EX}c1"].sort, named_facts(kb)) == ("settlement", set())
    assert kb.read("kb_classes").to_pylist()[0]["ancestors"] == [f"{EX}c2", f"{EX}c3"]
    assert not any(entity.is_class for entity in kb.index.entities.values())


def test_schema_org_s_dates_domains_and_ranges_are_read(tmp_path):
    turtle = """ex:born schema:domainIncludes schema:Person, ex:Animal ; schema:rangeIncludes schema:Date .
    ex:died rdfs:domain [ owl:unionOf (schema:Person ex:Animal) ] .
    ex:Ada ex:born "1815-12-10"^^schema:Date, "1816"^^schema:Date, "1817-05"^^schema:Date,
        "1818-02-03T10:00:00Z"^^schema:DateTime ."""
    kb = Kb(tmp_path, turtle)
    assert named_facts(kb) == {("Ada", "born", date) for date in ("1815-12-10", "1816", "1817", "1818-02-03")}
    domains = [f"{EX}Animal", f"{SCHEMA}Person"]
    declared = [(row["domains"], row["ranges"]) for row in kb.read("kb_properties").to_pylist()]
    assert declared == [(domains, [f"{SCHEMA}Date"]), (domains, [])]


def test_a_wikidata_time_is_as_precise_as_its_statement_says(tmp_path):
    prop, times = (
        "http://www.wikidata.org/prop/",
        {11: "1901-01-01", 10: "1902-05-01", 9: "1903-01-01", 7: "1801-01-01"},
    )
    turtle = "".join(
        f"""ex:Ada <{prop}direct/P569> "{day}T00:00:00Z"^^xsd:dateTime ; <{prop}P569> ex:s{n} .
        ex:s{n} <{prop}statement/P569> "{day}T00:00:00Z"^^xsd:dateTime ; <{prop}statement/value/P569> ex:v{n} .
        ex:v{n} wikibase:timeValue "{day}T00:00:00Z"^^xsd:dateTime ; wikibase:timePrecision {n} ."""
        for n, day in times.items()
    )
    kb = Kb(tmp_path, MORE + turtle)
    assert named_facts(kb) == {("Ada", "P569", date) for date in ("1901-01-01", "1902", "1903")}
    assert losses(kb)[0].startswith("left out dates that are less precise than a year (1)")


@pytest.mark.parametrize(
    "tie",
    [
        "ex:a schema:sameAs {wiki} .",
        "ex:a schema:sameAs <https://example.org/other/Ada_Lovelace> .",
        'ex:a schema:sameAs ex:b . ex:b rdfs:label "Ada Lovelace" ; a schema:Person .',
        'ex:a schema:sameAs {wiki} . {wiki} rdfs:label "Ada Lovelace" ; ex:size 1, 2, 3, 4, 5 .',
        "ex:a foaf:isPrimaryTopicOf {wiki} . {wiki} foaf:primaryTopic ex:a ; a foaf:Document .",
        '{wiki} schema:about ex:a ; a schema:Article ; schema:name "Ada Lovelace"@en ; schema:isPartOf ex:Wikipedia .',
        'ex:a schema:mainEntityOfPage [ schema:name "Ada Lovelace | Lives" ] ; schema:url {wiki} .',
        "ex:a skos:exactMatch {wiki} ; <http://www.w3.org/ns/prov#wasDerivedFrom> {wiki} .",
    ],
)
def test_a_page_about_an_entity_is_no_twin_of_it(tmp_path, tie):
    turtle = 'ex:a rdfs:label "Ada Lovelace" ; a schema:Person ; ex:born ex:London . '
    kb = Kb(tmp_path, MORE + turtle + tie.format(wiki="<https://en.wikipedia.org/wiki/Ada_Lovelace>"))
    assert kb.index.entities.keys() == {f"{EX}a", f"{EX}London"}
    assert named_facts(kb) == {("Ada Lovelace", "born", "London")}


def test_a_film_about_someone_and_two_who_share_a_page_stay_themselves(tmp_path):
    turtle = """ex:a rdfs:label "Gandhi" . ex:b rdfs:label "Gandhi" ; a schema:Movie ; schema:about ex:a .
    ex:c rdfs:label "Lennon" ; schema:sameAs ex:Band . ex:d rdfs:label "Starr" ; schema:sameAs ex:Band ."""
    kb = Kb(tmp_path, turtle)
    assert kb.index.entities.keys() == {EX + name for name in "abcd"}
    assert named_facts(kb) == {("Gandhi", "about", "Gandhi")}


XML = f"""<?xml version="1.0" encoding="{{}}"?><!DOCTYPE rdf:RDF [<!ENTITY ex "{EX}">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:ex="{EX}" xmlns:skos="{SKOS}">
<rdf:Description rdf:about="&ex;a"><skos:prefLabel>Gödel</skos:prefLabel>
<ex:born rdf:resource="&ex;a b"/><ex:born rdf:resource="&ex;Brno"/></rdf:Description></rdf:RDF>"""
TURTLE = f'<{EX}a> <{EX}born> <{EX}a b>, <{EX}Brno> ; <{SKOS}prefLabel> "Gödel" .'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(("a.rdf", XML.format(encoding).encode(encoding)) for encoding in ("UTF-8", "ISO-8859-1", "UTF-16")),
        ("a.ttl", TURTLE.encode()),
        ("a.owl", TURTLE.encode()),
    ],
    ids=range(5),
)
def test_an_invalid_iri_costs_one_triple_in_any_syntax_and_encoding(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    kb = Kb(tmp_path, "", tmp_path / name)
    assert named_facts(kb) == {("Gödel", "born", "Brno")}
    assert losses(kb) == [f"left out triples with an invalid IRI (1): <{EX}a b>. Percent-encode it."]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.obo", "[Term]\nid: X:1\nsynonym: hand\n", r"a\.obo cannot be parsed at line 3"),
        ("a.owl", "Prefix(:=<urn:a>)\nOntology()", "Save it as RDF/XML or Turtle"),
        ("a.rdf", XML.format("ISO-8859-1")[:-5], r"a\.rdf cannot be parsed.*line 4"),
    ],
    ids=range(3),
)
def test_an_ontology_that_cannot_be_read_says_why(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        Kb(tmp_path, "", tmp_path / name)
