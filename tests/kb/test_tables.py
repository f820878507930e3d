import pytest

from kgpop.errors import InputError
from support import EX, Kb


def by_iri(kb, table):
    return {row["iri"].removeprefix(EX): row for row in kb.read(table).to_pylist()}


def test_rdfs_skos_and_schema_org_names_are_read_in_the_workspace_language(tmp_path):
    kb = Kb(
        tmp_path,
        """ex:a rdfs:label "Vienna"@en-GB, "Wien"@de ; skos:altLabel "City of Music" ; a schema:City .
        ex:b schema:name "Austria" ; schema:alternateName "AT" ; schema:description "a country" .
        ex:a ex:in ex:b .""",
    )
    names = {(row["name"], row["is_label"]) for row in kb.read("kb_names").to_pylist()}
    assert names == {("Vienna", True), ("City of Music", False), ("Austria", True), ("AT", False)}
    entities = by_iri(kb, "kb_entities")
    assert entities["a"]["types"] == ["https://schema.org/City"]
    assert (entities["b"]["description"], entities["b"]["popularity"]) == ("a country", 1)


def test_a_wikidata_property_lends_its_label_to_its_direct_claim(tmp_path):
    kb = Kb(
        tmp_path,
        """@prefix wdt: <http://www.wikidata.org/prop/direct/> .
        ex:P17 rdfs:label "country"@en ; <http://wikiba.se/ontology#directClaim> wdt:P17 .
        ex:a rdfs:label "Lyon" ; wdt:P31 ex:city ; wdt:P17 ex:b . ex:b rdfs:label "France" .""",
    )
    assert by_iri(kb, "kb_properties")["http://www.wikidata.org/prop/direct/P17"]["label"] == "country"
    assert {name: row["types"] for name, row in by_iri(kb, "kb_entities").items()} == {"a": [f"{EX}city"], "b": []}
    assert kb.read("kb_facts").num_rows == 1


def test_the_predicates_are_configurable(tmp_path):
    kb = Kb(
        tmp_path,
        'ex:a ex:called "Lyon" ; ex:is ex:City .',
        label_predicates=[f"{EX}called"],
        type_predicates=[f"{EX}is"],
    )
    assert (kb.index.entities[f"{EX}a"].label, kb.index.entities[f"{EX}a"].sort) == ("Lyon", "settlement")


def test_a_cycle_of_subclasses_ends(tmp_path):
    kb = Kb(tmp_path, 'ex:a rdfs:label "A" ; a ex:X . ex:X rdfs:subClassOf ex:Y . ex:Y rdfs:subClassOf ex:X .')
    assert by_iri(kb, "kb_classes")["X"]["ancestors"] == [f"{EX}X", f"{EX}Y"]


@pytest.mark.parametrize(
    ("turtle", "message"),
    [('ex:a rdfs:label "A" .\nex:b oops .', r"given\.ttl cannot be parsed.*line 5"), ("", "names no entity")],
)
def test_a_broken_or_empty_kb_says_where_and_what_to_do(tmp_path, turtle, message):
    with pytest.raises(InputError, match=message):
        Kb(tmp_path, turtle)
