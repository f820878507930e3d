import random
import shutil
from functools import partial

import pytest
import torch

from kgpop import KgpopError, Project
from kgpop.workspace.folder import Workspace
from support import PREFIXES, SAMPLE, files_with, forget, quads, sample_documents, triples, write_jsonl

MEITNER = ("Lise Meitner", "birthPlace", "Vienna")
KB_EDITS = [
    'ex:Lise_Meitner rdfs:label "Lise Meitner" ; a schema:Person .',
    'ex:OtherLondon rdfs:label "London" ; a schema:City ; ex:country ex:Canada .',
    'ex:Vienna skos:altLabel "Wien" ; schema:description "capital of Austria" .',
    "ex:Ada_Lovelace schema:birthPlace ex:Vienna .",
    'ex:Paris_Film rdfs:label "Paris" ; a schema:Movie .',
]


def put(folder, **texts):
    for name, text in texts.items():
        write_jsonl(folder / f"corpus/{name}.jsonl", [{"id": name, "text": text}])


def without_confidences(facts):
    return [fact | {"confidence": None} for fact in facts]


@pytest.mark.parametrize(("seed", "steps", "most", "settings"), [(1, 6, 25, {"checker": ""}), (2, 3, 3, {})])
def test_any_history_gives_the_graph_of_one_fresh_run(ingest, tmp_path, seed, steps, most, settings):
    """The checker is slow in fp32, so the history that has it is the smaller one."""
    draw, pool = random.Random(seed), sample_documents()
    pool += [
        {"id": f"m{n}", "text": f"Lise Meitner was born in {name}."} for n, name in enumerate(["Vienna", "Wien"])
    ] * 20
    pool += [{"text": f"{name} was born in London."} for name in ("Mary Smith", "John Brown", "Hedy Lamarr")] * 20
    held, forgotten, kb = {}, set(), tmp_path / "edits.ttl"
    common = {"kb": [SAMPLE / "kb.ttl", kb], "precision": "fp32"} | settings
    for step in range(steps):
        held |= {d.get("id", d["text"]): d for d in draw.sample(pool, draw.randint(1, most))}
        for id_ in draw.sample(sorted(held), len(held) // 6):
            if draw.random() < 0.5:
                del held[id_]
            else:
                held[id_] = held[id_] | {
                    "text": held[id_]["text"].rsplit(". ", 1)[0] + ". " + draw.choice(pool)["text"]
                }
        shutil.rmtree(tmp_path / "corpus", ignore_errors=True)  # rows move, and files are overwritten and renamed
        rows = draw.sample(list(held.values()), len(held))
        for part in range(3):
            write_jsonl(tmp_path / f"corpus/{part + step % 2}.jsonl", rows[part::3])
        if step == 0 or draw.random() < 0.7:
            kb.write_text(PREFIXES + "\n".join(draw.sample(KB_EDITS, 2)))
        varied = {"shard_chars": draw.choice([2_000, 6_000, 10**6]), "workers": 2 if step == 3 else 1}
        project = ingest(tmp_path, prune=True, confirm_retractions=True, **common, **varied)
        for fact in draw.sample(facts := list(project.facts()), min(1, len(facts))):
            project.review(fact["subject"], fact["predicate"], fact["object"], draw.choice(["accept", "reject"]))
        if step % 3 == 1:
            forgotten.add(project.text(document := draw.choice(facts)["evidence"][0]["document"]))
            forget(project, document)
        write_jsonl(tmp_path / "kept.jsonl", [row for row in held.values() if row["text"] not in forgotten])
        anew = {"workspace": tmp_path / f"fresh-{step}", "corpus": tmp_path / "kept.jsonl"}
        Workspace.create(anew["workspace"]).catalog.change_reviews(added=project.reviews())
        fresh = ingest(tmp_path, **anew, **common)
        ingest(tmp_path, prune=True, confirm_retractions=True, **common, **varied)  # which fits the latest verdict
        ours, theirs = (list(each.facts(min_confidence=0.1)) for each in (project, fresh))
        assert without_confidences(ours) == without_confidences(theirs)
        assert [fact["confidence"] for fact in ours] == pytest.approx([fact["confidence"] for fact in theirs], abs=1e-3)
        assert quads(project) == quads(fresh)


def test_each_change_redoes_only_the_stages_that_it_affects(ingest, tmp_path):
    def stages(**settings):
        return {"annotate", "link", "score", "publish"} & ingest(tmp_path, **settings).report.seconds.keys()

    put(tmp_path, a="Lise Meitner was born in Vienna.")
    (tmp_path / "more.ttl").write_text(PREFIXES + KB_EDITS[0])
    assert stages() == {"annotate", "link", "score", "publish"}
    assert stages(shard_chars=10) == set()
    assert stages(min_confidence=0.5) == {"publish"}
    assert stages(precision="fp32") == {"annotate", "link", "score", "publish"} and stages() == {"publish"}
    with pytest.MonkeyPatch.context() as patch:  # a processor on which auto means fp32
        patch.setattr(torch.cpu, "get_capabilities", dict)
        assert stages(device="cpu") == {"publish"}
    assert stages(claims={"spouse": "{subject} married {object}."}) == {"publish"}
    assert stages(kb=[SAMPLE / "kb.ttl", tmp_path / "more.ttl"], confirm_retractions=True) == {
        "link",
        "score",
        "publish",
    }


def test_a_fact_stays_while_any_document_supports_it_and_then_leaves_no_trace(ingest, tmp_path):
    put(tmp_path, a="Lise Meitner was born in Vienna.", b="The physicist Lise Meitner was born in Vienna.")
    put(tmp_path, c="Hedy Lamarr died in Orlando.")
    project = ingest(tmp_path)
    forget(project, "a")
    (fact,) = [fact for fact in project.facts() if fact["subject_label"] == MEITNER[0]]
    assert [cited["document"] for cited in fact["evidence"]] == ["b"]
    forget(project, "b")
    assert not any("meitner" in quad.lower() for quad in quads(project))
    assert files_with(project, "Meitner") == []
    assert MEITNER in triples(ingest(tmp_path, readmit=True).facts())


def test_a_large_retraction_needs_to_be_confirmed(ingest, tmp_path):
    write_jsonl(tmp_path / "corpus/a.jsonl", sample_documents()[:30])
    before = list(ingest(tmp_path).facts())
    write_jsonl(tmp_path / "corpus/a.jsonl", sample_documents()[:3])
    with pytest.raises(KgpopError, match="--confirm-retractions"):
        ingest(tmp_path, prune=True)
    assert list(Project(workspace=tmp_path / "workspace").facts()) == before
    assert ingest(tmp_path, prune=True, confirm_retractions=True).report.documents["held"] == 3


def test_a_kb_that_is_suddenly_empty_stops_the_run(ingest, tmp_path):
    put(tmp_path, a="Lise Meitner was born in Vienna.")
    project = ingest(tmp_path)
    (tmp_path / "empty.ttl").touch()
    with pytest.raises(KgpopError, match="names no entity"):
        ingest(tmp_path, kb=tmp_path / "empty.ttl")
    assert triples(project.facts()) == {MEITNER}


def test_the_next_run_does_not_undo_a_rollback(ingest, tmp_path):
    put(tmp_path, a="Lise Meitner was born in Vienna.")
    kb = shutil.copy(SAMPLE / "kb.ttl", tmp_path / "kb.ttl")
    before = list(ingest(tmp_path, kb=kb).facts())
    put(tmp_path, a="Lise Meitner was born in Madrid.", b="Emmy Noether died in Madrid.")
    kb.write_text(kb.read_text() + KB_EDITS[0])
    project = ingest(tmp_path, kb=kb, confirm_retractions=True)
    project.rollback()
    assert list(project.facts()) == before
    put(tmp_path, c="Hedy Lamarr died in Orlando.")
    after = list(ingest(tmp_path, kb=kb, prune=True).facts())
    assert before[0] in after and triples(after) == {MEITNER, ("Hedy Lamarr", "deathPlace", "Orlando")}


def test_a_lost_index_is_rebuilt(ingest, tmp_path):
    put(tmp_path, a="Lise Meitner was born in Vienna.")
    before = quads(ingest(tmp_path))
    shutil.rmtree(next((tmp_path / "workspace/snapshots").glob("*/store")))
    assert quads(ingest(tmp_path)) == before


def test_a_worse_model_is_not_promoted_and_a_rolled_back_one_stays_out(ingest, demo, tmp_path):
    """The first model learns from a quarter of the corpus and has no second look, so the demo's is better."""
    write_jsonl(tmp_path / "corpus/a.jsonl", sample_documents()[::4])
    ingest = partial(ingest, checker="", confirm_retractions=True)
    weak = {"model": None, "second_look": False, "min_aligned_facts": 10}
    first = ingest(tmp_path, **weak).report.model
    project = ingest(tmp_path)
    better = project.report.model
    report = ingest(tmp_path, retrain=True, **weak).report
    assert report.model == better != first and "not promoted" in report.notes[0]
    project.rollback()
    assert ingest(tmp_path).report.model == first
