"""A second language, from the documents to the graph, with sentences that are made from the demo's KB."""

import random

import pyoxigraph as ox

from support import SAMPLE, triples, write_jsonl

WORDING = {
    "birthPlace": ["{} wurde in {} geboren.", "{} kam in {} zur Welt."],
    "deathPlace": ["{} starb in {}.", "{} ist in {} gestorben."],
}
OTHERS = ["{} besuchte {}.", "{} hielt einen Vortrag in {}.", "{} schrieb ein Buch über {}."]


def test_german_documents_give_facts(ingest, tmp_path):
    quads, draw = list(ox.parse(path=SAMPLE / "kb.ttl")), random.Random(0)
    labels = {quad.subject: quad.object.value for quad in quads if quad.predicate.value.endswith("#label")}
    facts = [(labels[s], name, labels[o]) for s, p, o, _ in quads if (name := p.value.rsplit("/", 1)[-1]) in WORDING]
    texts = [draw.choice(WORDING[name]).format(person, place) for person, name, place in facts]
    texts += [draw.choice(OTHERS).format(person, draw.choice(facts)[2]) for person, _, _ in facts]
    texts.append("Adolf Dassler wurde in Madrid geboren. Akio Morita besuchte Madrid.")
    write_jsonl(tmp_path / "corpus/texte.jsonl", [{"text": text} for text in texts])
    german = {
        "spacy_model": "de_core_news_sm",
        "encoder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    }
    project = ingest(tmp_path, model=None, second_look=False, **german)
    assert (project.settings.language, project.settings.active_checker) == ("de", "")
    assert triples(fact for fact in project.facts() if not fact["in_kb"]) == {("Adolf Dassler", "birthPlace", "Madrid")}
