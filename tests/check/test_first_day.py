"""Facts from the descriptions of relations, with no model and few known facts or none."""

import json
import shutil

import pytest

from kgpop import KgpopError, Project
from kgpop.check import checker
from llm import scripted
from support import PREFIXES, SAMPLE, kgpop, triples, write_jsonl

SCHEMA = """
ex:worksFor rdfs:domain ex:Person ; rdfs:range ex:Organisation .
ex:hq_location rdfs:domain ex:Organisation ; rdfs:range ex:Place ; rdfs:comment "The place where a company is based." .
ex:acquired rdfs:domain ex:Organisation ; rdfs:range ex:Organisation ;
    rdfs:comment "A company that this company bought." .
ex:birthDate a owl:DatatypeProperty ; rdfs:domain ex:Person ; rdfs:comment "The day when a person was born." .
ex:madeOf rdfs:domain ex:Building ; rdfs:range ex:Material .
ex:motto a owl:DatatypeProperty .
"""
TEXTS = {
    "job": "Ann Vogel was born on 3 May 1961. She works for Brightwell Ltd.",
    "seat": "Brightwell Ltd is headquartered in Leeds.",
    "deal": "Norvik Holdings acquired Calder Systems in 2019.",
    "stake": "Harlow Group owns 8% of Tessier Corporation.",
    "denied": "Omar Marsh does not work for Norvik Holdings.",
    "types": "Deutsche Telekom works for Germany.",
    "bridge": "The Calder Bridge is made of cast iron.",
    "apart": "Per Holm once visited Leeds.",
    "alone": "Nobody has seen Mei Larsen.",
}
STATED = {
    ("Ann Vogel", "birthDate", "1961-05-03"),
    ("Ann Vogel", "worksFor", "Brightwell Ltd"),
    ("Brightwell Ltd", "hq_location", "Leeds"),
    ("Norvik Holdings", "acquired", "Calder Systems"),
    ("Calder Bridge", "madeOf", "cast iron"),
}


def found(facts):
    return {tuple(part.rstrip(".") for part in triple) for triple in triples(facts)}


def write(folder, texts=TEXTS, schema=SCHEMA):
    write_jsonl(folder / "corpus/a.jsonl", [{"id": id_, "text": text} for id_, text in texts.items()])
    (folder / "schema.ttl").write_text(PREFIXES + schema)
    return {"kb": folder / "schema.ttl", "model": None}


@pytest.fixture(scope="module")
def project(ingest, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first-day")
    return ingest(folder, **write(folder))


@pytest.fixture
def copy(project, tmp_path):
    shutil.copytree(project.settings.workspace, tmp_path / "workspace")
    return write(tmp_path)


def test_a_schema_without_facts_gives_what_the_texts_state(project):
    assert found(project.facts()) == STATED


def test_a_noun_phrase_gets_the_class_that_it_was_checked_against(project):
    assert project.query('ASK { ?it rdfs:label "cast iron" ; a <https://example.org/kb/Material> }')


def test_the_report_says_what_each_confidence_rests_on(project):
    report = (project.status().model_folder / "report.md").read_text()
    assert "| worksFor | checker | the shipped calibration alone | {subject} works for {object}. |" in report
    assert "motto" not in report.partition("Left out")[0]


@pytest.mark.parametrize(
    ("triple", "reason"),
    [
        (("Ann Vogel", "spouse", "Per Holm"), "none of the relations"),
        (("Ann Vogle", "worksFor", "Leeds"), "no document has that name"),
        (("Mei Larsen", "worksFor", "Norvik Holdings"), "not found as an entity beside another, though alone has"),
        (("Per Holm", "worksFor", "Calder Systems"), "never in one sentence"),
        (("Calder Systems", "acquired", "Norvik Holdings"), "scored low.*deal has both"),
    ],
)
def test_explain_says_where_a_missing_fact_was_lost(project, triple, reason):
    with pytest.raises(KgpopError, match=reason):
        project.explain(*triple)


def test_extract_gives_what_a_run_would_and_stores_nothing(project):
    def files():
        return {path: path.stat().st_mtime_ns for path in project.settings.workspace.rglob("*")}

    before, (published,) = files(), (fact for fact in project.facts() if fact["evidence"][0]["document"] == "deal")
    published["evidence"][0]["document"] = "text"
    assert project.extract(TEXTS["deal"]) == [published]
    assert found(project.extract("Lena Brandt works for Tessier Corporation.")) == {
        ("Lena Brandt", "worksFor", "Tessier Corporation")
    }
    assert project.extract("") == [] and files() == before


def test_init_starts_from_a_schema_with_which_extract_works_before_any_run(tmp_path):
    Project(tmp_path, corpus=SAMPLE / "corpus").init()
    done = kgpop("extract", "-", "--format", "jsonl", input="Hedy Lamarr died in Orlando.", cwd=tmp_path)
    facts = list(map(json.loads, done.stdout.splitlines()))
    assert [fact["predicate"] for fact in facts] == ["https://schema.org/deathPlace"]
    assert not (tmp_path / "workspace").exists()


@pytest.mark.parametrize(
    "files",
    [
        {"kgpop.toml": '[relations]\nemployer = { domain = "person", range = "company" }\nowns = "What it owns."'},
        {
            "kgpop.toml": 'kb = "r.csv"',
            "r.csv": "Relation;Description;Subject type;Object type\nemployer;;Person;Company\n",
        },
        {"kgpop.toml": 'kb = "r.csv"', "r.csv": "relation,description\nemployer,A company that a person works for.\n"},
    ],
)
def test_relations_can_be_described_in_the_settings_or_in_a_table(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    facts = Project(tmp_path, workspace=tmp_path / "none").extract("Ann Vogel is employed by Norvik Holdings.")
    assert found(facts) == {("Ann Vogel", "employer", "Norvik Holdings")}


def test_check_shows_each_claim_with_a_sentence_and_what_the_run_will_cost(tmp_path):
    with scripted(lambda _: "Yes") as (url, seen):
        given = write(tmp_path) | {"corpus": tmp_path / "corpus", "workspace": tmp_path / "none", "checker_url": url}
        preview = Project(tmp_path, **given).check()
    (acquired,) = (relation for relation in preview.relations if relation["label"] == "acquired")
    assert (
        acquired["reader"] == "checker"
        and acquired["examples"][0]["claim"] == "Norvik Holdings acquired Calder Systems."
    )
    assert not preview.refusal and preview.cost.server_questions >= len(STATED) and len(seen) == 1


def test_a_kb_without_relations_is_refused_before_a_document_is_annotated(ingest, tmp_path):
    with pytest.raises(KgpopError, match="nothing to look for"):
        ingest(tmp_path, **write(tmp_path, schema='ex:a rdfs:label "Leeds" .'))
    assert not list(tmp_path.glob("workspace/shards/annotations-*"))


def test_labelled_facts_are_scored_by_relation(project, tmp_path):
    rows = [
        "Ann Vogel,birthDate,3 May 1961,job",
        "Ann Vogel,worksFor,Acme,job",
        "Harlow Group,acquired,X,stake",
        "norvik holdings,acquired,Calder Systems,deal",
    ]
    (tmp_path / "labels.csv").write_text("\n".join(["Subject,Relation,Object,Document", *rows]))
    scores = {row.relation: (row.precision, row.recall) for row in project.score(tmp_path / "labels.csv")}
    assert scores == {"acquired": (1, 0.5), "birthDate": (1, 1), "worksFor": (0, 0), "all": (0.667, 0.5)}
    (tmp_path / "labels.csv").write_text("subject,relation,object,document\na,b,c,nowhere")
    with pytest.raises(KgpopError, match="'nowhere', which the workspace lacks"):
        project.score(tmp_path / "labels.csv")


def test_retraining_asks_no_question_again(ingest, copy, tmp_path, monkeypatch):
    monkeypatch.setattr(checker, "entailment_odds", None)
    assert found(ingest(tmp_path, **copy, retrain=True, min_confidence=0.81).facts()) == STATED


def test_a_new_relation_and_a_verdict_take_effect_in_the_next_run(ingest, project, copy, tmp_path):
    write(
        tmp_path,
        TEXTS | {"next": "Lena Brandt works for Tessier Corporation."},
        SCHEMA + "ex:visited rdfs:domain ex:Person ; rdfs:range ex:Place .",
    )

    def confidence(own):
        return own.explain("Lena Brandt", "worksFor", "Tessier Corporation")[0].confidence

    before = confidence(grown := ingest(tmp_path, **copy))
    assert ("Per Holm", "visited", "Leeds") in found(grown.facts())
    (known,) = (
        fact for fact in grown.facts() if fact["evidence"][0]["document"] == "job" and "object_datatype" not in fact
    )
    grown.review(known["subject"], known["predicate"], known["object"], "reject", asked=True)
    assert confidence(judged := ingest(tmp_path, **copy)) < before and "score" not in judged.report.seconds


def test_known_facts_turn_a_misleading_label_round(ingest, tmp_path):
    names = [f"{first} {last}" for first in ("Ida", "Leo", "Eva", "Anna") for last in ("Brandt", "Vogel", "Holm")]
    couples = list(zip(names[:6], names[6:], strict=True))
    texts = {str(n): f"{old} was the teacher of {young}." for n, (old, young) in enumerate(couples)}
    facts = "".join(
        f'ex:a{n} rdfs:label "{a}" ; ex:teacher ex:b{n} . ex:b{n} rdfs:label "{b}" .'
        for n, (a, b) in enumerate(couples[:5])
    )
    new = [fact for fact in ingest(tmp_path, **write(tmp_path, texts, facts)).facts() if not fact["in_kb"]]
    assert found(new) == {(couples[5][0], "teacher", couples[5][1])}


def test_a_server_judges_only_the_candidates_and_can_add_none(ingest, copy, tmp_path):
    def reply(request):
        return "No" if "Leeds" in request["claim"] else "Yes. Also, Mallory Ames works for Norvik Holdings."

    with scripted(reply) as (url, seen):
        facts = found(ingest(tmp_path, **copy, checker_url=url).facts())
    assert STATED - facts == {("Brightwell Ltd", "hq_location", "Leeds")} and "Mallory" not in str(facts)
    assert not any("Mei Larsen" in request["text"] for request in seen)
