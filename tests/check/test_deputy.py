import shutil
from itertools import product

import numpy as np
import pytest

from kgpop.check.claims import Question
from kgpop.check.deputy import Deputy
from kgpop.fuse.checking import save_sure
from kgpop.models.device import Device
from kgpop.settings import Settings
from kgpop.steps.job import Job
from kgpop.workspace import models
from kgpop.workspace.folder import Workspace
from support import write_jsonl

PEOPLE = ["Ida Roe", "Leo Marsh", "Ann Vogel", "Omar Said", "Mei Lin", "Per Holm"]
PLACES = ["Ghent", "Lima", "Oslo", "Cairo", "Perth"]
VERBS = {"died": 1, "passed away": 1, "was killed": 1, "drowned": 1, "lived": 0, "wrote": 0, "married": 0, "sang": 0}


def asked(person, verb, place):
    return Question(f"{person} {verb} in {place}.", f"{place} is the place of death of {person}.")


ANSWERS = {asked(person, verb, place): VERBS[verb] for person, verb, place in product(PEOPLE, VERBS, PLACES)}


def fit(answers):
    return Deputy.fit(Settings().deputy, "key", answers, Device.choose())[0]


def test_a_deputy_answers_new_questions_as_its_checker_would_whatever_their_batch(tmp_path):
    fit(ANSWERS).save(tmp_path)
    deputy = Deputy.load(tmp_path)
    questions = [asked("Eva Brandt", verb, "Kyoto") for verb in ("died at her home", "studied for a year")]
    stated, unstated = deputy.entailments(questions, Device.choose())
    assert stated > 0.75 and unstated < 0.25
    among_others = deputy.entailments([*list(ANSWERS)[:40], *questions], Device.choose())[-2:]
    assert among_others == pytest.approx([stated, unstated], abs=0.02)


def test_there_is_no_deputy_without_enough_answers_or_if_it_cannot_tell_them():
    assert fit(dict(list(ANSWERS.items())[:150])) is None
    shuffled = np.random.default_rng(0).permutation(list(ANSWERS.values()))
    assert fit(dict(zip(ANSWERS, shuffled, strict=True))) is None


@pytest.mark.parametrize("checker", ["", "our/multilingual-model"])
def test_a_checker_of_the_users_choice_has_no_deputy_by_default(checker):
    assert Settings(checker=checker).deputy == ""


def test_a_run_asks_the_deputy_only_about_the_claims_that_it_learned(ingest, demo, tmp_path):
    job = Job.resumed(workspace := Workspace.open(demo.settings.workspace), workspace.current())
    model = shutil.copytree(job.model_folder, tmp_path / "model")
    Deputy(job.settings.deputy, job.checker_key(job.relations), [0.0] * 3 * 384, -1.0).save(model)
    save_sure(model, [2.0] * len(job.relations))
    models.seal(model, {name: value for name, value in models.manifest(model).items() if name not in ("id", "files")})
    write_jsonl(tmp_path / "corpus/a.jsonl", [{"id": "a", "text": "Lise Meitner was born in Vienna."}])

    def statuses(**settings):
        return [fact["status"] for fact in ingest(tmp_path, model=model, **settings).facts(min_confidence=0.1)]

    assert statuses() == ["unconfirmed"]
    assert statuses(claims={"place of birth": "{subject} was born in {object}."}) == ["published"]
