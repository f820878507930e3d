"""Fit the relations that the checker reads, and seal them into a model, with or without networks."""

import json
from dataclasses import asdict
from pathlib import Path

from kgpop.bags.relations import Plan
from kgpop.check.relations import CheckedRelation
from kgpop.fuse.report import add_bases
from kgpop.link import weights
from kgpop.link.schema import Description
from kgpop.locations import make_folder, write_bytes
from kgpop.progress import logger
from kgpop.steps import planning
from kgpop.steps.job import CHECKED, Job
from kgpop.workspace import models
from kgpop.workspace.engine import Engine
from kgpop.workspace.keys import key
lazy from kgpop.check import cost, fitting
lazy from kgpop.reader.pretrained import exact_name

TRAINED_WITH = {
    *("encoder", "encoder_layers", "encoder_heads", "encoder_neurons", "second_look"),
    *("checker", "deputy", "claims", "seed", "spacy_model", "language"),
}


def fit(job: Job, shards: list[str], described: list[Description]) -> list[CheckedRelation]:
    with job.engine(sentences=job.sentences_of(shards)) as db:
        return fit_in(db, job, described)


def fit_in(db: Engine, job: Job, described: list[Description]) -> list[CheckedRelation]:
    """The same for an engine's `sentences`."""
    claims, checker = job.settings.claims, job.checker()
    relations = fitting.with_kinds(db, [CheckedRelation.of(one, claims) for one in described], checker)
    own = {one.iri for one in described if one.iri in claims or one.label in claims}
    return fitting.fit_to_facts(db, relations, own, checker)


def is_outdated(job: Job) -> bool:
    """A model without networks costs little to fit, so it follows the KB and the claims by itself."""
    is_free = not (job.settings.model or job.learned)
    return is_free and job.stored_checked["fitted_to"] != _fitted_to(job) and bool(planning.descriptions(job))


def refit(job: Job, shards: list[str]) -> str:
    return seal(job, Plan([], [], []), fit(job, shards, planning.descriptions(job)))


def seal(job: Job, plan: Plan, checked: list[CheckedRelation], folder: Path | None = None) -> str:
    """Make a model of the workspace, from the networks in `folder` if there are any, and return its id."""
    stored = {"fitted_to": _fitted_to(job), "checker": job.checker_identity, "relations": list(map(asdict, checked))}
    make_folder(folder := folder or job.workspace.models / f"training-{key(stored)}")
    write_bytes(folder / weights.FILE, job.linker.dump())
    if checked:
        write_bytes(folder / CHECKED, json.dumps(stored, indent=1).encode())
        for setting in (name for name in ("checker", "deputy") if getattr(job.settings, name)):
            models.record_revision(folder, setting, exact_name(getattr(job.settings, setting)))
    add_bases(folder, plan, checked)
    description = {
        "relations": list(map(asdict, [*plan.relations, *(one.relation for one in checked)])),
        "left_out": list(map(asdict, plan.left_out)),
        "trained_with": job.settings.model_dump(include=TRAINED_WITH),
    }
    models.seal(folder, description)
    return models.adopt(job.workspace, folder)


def announce(job: Job, shards: list[str]) -> None:
    """Say how long the checker will take over these shards."""
    with job.engine(sentences=job.sentences_of(shards)) as db:
        logger.info(str(cost.measure(*planning.sample_of(db), job.checked, job.checker())))


def _fitted_to(job: Job) -> str:
    wanted = [one.iri for one in planning.descriptions(job)]
    return key(job.kb, wanted, job.settings.claims, job.checker_identity)
