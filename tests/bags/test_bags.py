import numpy as np
import pytest

from kgpop.bags.examples import denials, load_examples, sample_examples
from kgpop.bags.relations import aligned_relations, attach_relations
from kgpop.workspace.engine import engine
from kgpop.workspace.schemas import VERDICTS
from support import EX, Kb

TURTLE = """
ex:Ada rdfs:label "Ada Lovelace" ; a schema:Person ; ex:born ex:London ; ex:died ex:London .
ex:Curie rdfs:label "Marie Curie" ; a schema:Person ; ex:born ex:Warsaw ; ex:spouse ex:Pierre .
ex:Pierre rdfs:label "Pierre Curie" ; a schema:Person .
ex:spouse a owl:SymmetricProperty .
ex:London rdfs:label "London" ; a schema:City . ex:Warsaw rdfs:label "Warsaw" ; a schema:City .
ex:Paris rdfs:label "Paris" ; a schema:City . ex:Nokia rdfs:label "Nokia" ; a schema:Organization .
ex:Bosch rdfs:label "Bosch" ; a schema:Organization .
ex:France rdfs:label "France" ; a schema:Country . ex:Spain rdfs:label "Spain" ; a schema:Country .
ex:Italy rdfs:label "Italy" ; a schema:Country . ex:India rdfs:label "India" ; a schema:Country .
"""
TEXTS = [
    "Ada Lovelace was born and died in London.",
    "Ada Lovelace was born and died in London.",
    "Marie Curie was born in Warsaw and worked in Paris.",
    "Pierre Curie married Marie Curie.",
]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return Kb(tmp_path_factory.mktemp("kb"), TURTLE)


def pairs(kb, text):
    with engine(sentences=kb.link(text)) as db:
        return {(r["head"].removeprefix(EX), r["tail"].removeprefix(EX)) for r in db.rows("pairs", known_only=False)}


def test_pairs_are_ordered_and_never_of_one_entity(kb):
    assert pairs(kb, "Marie Curie loved her Warsaw.") == {("Curie", "Warsaw"), ("Warsaw", "Curie")}


@pytest.mark.parametrize(
    "text",
    [
        "They toured France, Spain and Italy.",
        "They toured London, France, Warsaw and Italy.",
        "They toured Warsaw and Italy.",
        "Marie Curie was not born in Paris.",
        "Marie Curie never lived in London, Warsaw or Paris.",
        "Nokia plans to buy Bosch.",
        "Nokia might move to Paris.",
    ],
)
def test_lists_negations_and_plans_give_no_pair(kb, text):
    assert pairs(kb, text) == set()


@pytest.mark.parametrize(
    ("text", "described"),
    [
        ("Nokia is a French company that hired Ada Lovelace.", {"Nokia"}),
        ("Born in Warsaw, Marie Curie was a famous French physicist.", {"Curie"}),
        ("Nokia hired the French physicist Pierre Curie.", {"Pierre"}),
        ("Bosch, a French firm, hired Ada Lovelace.", {"Bosch"}),
        ("Ada Lovelace read French novels in London.", set()),
    ],
)
def test_a_demonym_pairs_only_with_what_it_describes(kb, text, described):
    assert {head for head, tail in pairs(kb, text) if tail == "France"} == described


@pytest.mark.parametrize(
    ("people", "places"), [("Indian", {"India"}), ("West Indian", set()), ("American-Indian", set())]
)
def test_a_demonym_within_the_name_of_another_people_gives_no_pair(kb, people, places):
    found = pairs(kb, f"Ada Lovelace was a famous {people} poet.")
    assert {tail for head, tail in found if head == "Ada" and tail == "India"} == places


def test_a_place_in_a_list_keeps_its_qualifier(kb):
    assert pairs(kb, "They toured Paris, France and London.") == {("Paris", "France")}


def test_a_compound_under_a_negation_is_still_paired(kb):
    assert ("Nokia", "Bosch") in pairs(kb, "They failed to stop Nokia-owned Bosch.")


def test_a_negation_ends_with_its_clause(kb):
    found = pairs(kb, "Marie Curie was not born in Paris, France, but in Warsaw.")
    assert {("Curie", "Warsaw"), ("Paris", "France")} <= found and ("Curie", "Paris") not in found


def test_the_pairs_of_a_table_like_sentence_grow_linearly(kb):
    def count(names):
        with engine(sentences=kb.link(" | ".join(["Ada Lovelace", "London", "Nokia"] * names))) as db:
            return db.table("pairs", known_only=False).num_rows

    assert count(200) < 2.2 * count(100)


def labelled(kb, hidden_lots):
    """Each training bag's (head words, tail words) with its size and true relations."""
    with engine(sentences=kb.link(*TEXTS), verdicts=VERDICTS.empty_table(), **kb.views) as db:
        relations = [relation for relation in aligned_relations(db, None) if relation.facts]
        examples = load_examples(sample_examples(db, relations, hidden_lots, 0), relations, [""])
    sentences, bags, found = examples.sentences, examples.bags, {}
    for bag, first in enumerate(bags.offsets[:-1]):
        base = sentences.offsets[bags.instances.sentence[first]]
        pair = tuple(sentences.words[sentences.tokens[base + start]] for start, _ in bags.instances.spans[first])
        found[pair] = bags.sizes[bag], {r.label for r, true in zip(relations, bags.labels[bag], strict=True) if true}
    return found


def test_a_bag_has_all_of_its_labels_and_each_sentence_once(kb):
    bags = labelled(kb, [])
    assert bags["Ada", "London"] == (1, {"born", "died"})
    assert bags["Marie", "Paris"] == (1, set())
    assert bags["Pierre", "Marie"] == (1, {"spouse"})  # by the declared symmetry


def test_subjects_that_are_set_aside_have_no_training_bag(kb):
    bags = labelled(kb, [kb.index.entities[f"{EX}Curie"].lot])
    assert ("Ada", "London") in bags and not any(head == "Marie" for head, _ in bags)


def test_absent_is_false_only_as_far_as_the_kb_shows():
    true, denied, fits = (
        np.array(column, bool)[:, None].repeat(2, 1) for column in ([1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 1, 0])
    )
    weights = denials(true, denied, fits, single=np.array([1.0, 0.0]), unknown=np.full(4, 0.2))
    assert weights == pytest.approx(np.array([[0, 0], [1, 0.6], [0.2, 0.2], [1, 1]]))


def test_constraints_are_learned_from_the_facts(tmp_path):
    facts = "".join(
        f'ex:a{n} rdfs:label "A{n}" ; ex:one ex:b{n} ; ex:many ex:b{n}, ex:c{n} ; ex:mutual ex:b{n} ;'
        f" ex:parent ex:c{n} ; ex:within ex:b{n}, ex:c{n} ."
        f" ex:b{n} ex:mutual ex:a{n} ; ex:within ex:c{n} . ex:c{n} ex:child ex:a{n} .\n"
        for n in range(25)
    )
    kb = Kb(tmp_path, facts)
    with engine(sentences=kb.link("A1 met A2."), **kb.views) as db:
        relations = aligned_relations(db, None)
        attach_relations(db, relations)
        profiles = {relations[row["relation"]].label: row for row in db.scan("profiles").read_all().to_pylist()}
    assert [profiles[name]["is_functional"] for name in ("one", "many", "within")] == [True, False, False]
    assert [name for name, row in profiles.items() if row["nests"]] == ["within"]
    inverses = {name: [relations[n].label for n in row["inverses"]] for name, row in profiles.items()}
    assert inverses["parent"] == ["child"] and "parent" in inverses["child"] and "mutual" in inverses["mutual"]


@pytest.mark.parametrize(("noun", "is_paired"), [("colleague", False), ("colleagues", True)])
def test_a_singular_noun_ties_its_possessor_to_the_first_of_a_list_alone(kb, noun, is_paired):
    found = pairs(kb, f"Ada Lovelace wrote much. Her {noun} Pierre Curie, Marie Curie and Ann Roe came to London.")
    assert ("Ada", "Pierre") in found
    assert (("Ada", "Curie") in found) == (("Curie", "Ada") in found) == is_paired
