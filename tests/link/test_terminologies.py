import pytest

from kgpop.link.fitting import fit_linker
from support import Kb

TURTLE = """
ex:Disease rdfs:label "disease" . ex:Chemical rdfs:label "chemical" .
ex:Hypotension a ex:Disease ; skos:prefLabel "Hypotension" .
ex:RenalFailure a ex:Disease ; skos:prefLabel "Failure, Renal" .
ex:Seizures a ex:Disease ; skos:prefLabel "Seizures" ; skos:altLabel "Convulsions" .
ex:Nausea a ex:Disease ; skos:prefLabel "Nausea" .
ex:Anemia a ex:Disease ; skos:prefLabel "Anemia" .
ex:Cisplatin a ex:Chemical ; skos:prefLabel "Cisplatin" .
ex:Clozapine a ex:Chemical ; skos:prefLabel "Clozapine" .
ex:Chlorzoxazone a ex:Chemical ; skos:prefLabel "Chlorzoxazone" ; skos:altLabel "CLZ" .
ex:Carotene a ex:Chemical ; skos:prefLabel "beta Carotene" .
ex:Methyldopa a ex:Chemical ; skos:prefLabel "Methyldopa" .
ex:Lead a ex:Chemical ; skos:prefLabel "Lead" .
ex:Vertigo a schema:Movie ; skos:prefLabel "Vertigo" .
"""


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return Kb(tmp_path_factory.mktemp("kb"), TURTLE)


@pytest.mark.parametrize(
    ("text", "surface", "entity"),
    [
        ("Two had hypotension.", "hypotension", "Hypotension"),
        ("Two were hypotensive.", "hypotensive", "Hypotension"),
        ("One had a convulsion.", "convulsion", "Seizures"),
        ("It ended in renal failure.", "renal failure", "RenalFailure"),
        ("Anaemia was rare.", "Anaemia", "Anemia"),
        ("We saw cisplatin-induced nausea.", "cisplatin", "Cisplatin"),
        ("They took β-carotene daily.", "β-carotene", "Carotene"),
        ("They took methyl dopa daily.", "methyl dopa", "Methyldopa"),
        ("They took CLZ daily.", "CLZ", "Chlorzoxazone"),
        ("They took clozapine (CLZ). Then CLZ was stopped.", "CLZ", "Clozapine"),
        ("They took cold lemon zest (CLZ). Then CLZ was stopped.", "CLZ", None),
        ("They took clozapine. The drug caused seizures.", "The drug", "Clozapine"),
        ("It may lead to nausea.", "lead", None),
        ("Two had vertigo.", "vertigo", None),
        ("BACKGROUND AND AIM: Nausea is common.", "BACKGROUND AND AIM", None),
    ],
)
def test_a_term_is_found_as_texts_write_it(kb, text, surface, entity):
    assert kb.mentions(text).get(surface) == entity


def test_texts_teach_which_classes_have_proper_names(tmp_path):
    names = ["Thunder", "Patience", "Victory", "Harvest"]
    kb = Kb(tmp_path, "".join(f'ex:{name} a ex:Racehorse ; rdfs:label "{name}" .' for name in names))
    assert kb.mentions("We heard thunder.") == {"thunder": "Thunder"}
    kb.index = kb.index.with_linker(fit_linker(kb.texts(*(f"The cup went to {n} again." for n in names)), kb.index))
    assert kb.mentions("We heard thunder.") == {}


def test_a_record_s_own_mentions_are_linked_by_their_id_or_minted_in_their_class(kb):
    spans = [(0, 8, "Chemical", "EX:Cisplatin"), (16, 27, "DISEASE", None), (32, 38, "DISEASE", None)]
    given = [dict(zip(("start", "end", "label", "id"), span, strict=True), field=None) for span in spans]
    (sentence,) = kb.link("Platinol causes ototoxicity and nausea.", mentions=given).to_pylist()
    found = [(m["label"], m["kind"], m["lot"] is not None) for m in sentence["mentions"]]
    assert found == [("Cisplatin", "chemical", True), ("ototoxicity", "disease", False), ("Nausea", "disease", True)]
