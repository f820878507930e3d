"""Decide which relations the networks learn, and which the checker reads from their descriptions."""

from typing import NamedTuple

import pyarrow as pa

from kgpop.bags.relations import Plan, Relation, aligned_relations, plan_training, read_wanted
from kgpop.errors import InputError
from kgpop.kb.tables import stored_schema
from kgpop.link.schema import Description, read_schema
from kgpop.steps.job import Job
from kgpop.workspace.engine import Engine
lazy from kgpop.check import cost, fitting, reading
lazy from kgpop.check.claims import Question
lazy from kgpop.check.relations import CheckedRelation

AFFORDABLE = 100_000  # candidates, which take the checker about half an hour on two cores


class Readers(NamedTuple):
    networks: Plan
    checked: list[Description]
    notes: list[str]


def descriptions(job: Job, *, whatever_the_reader: bool = False) -> list[Description]:
    """Those of the wanted relations that the checker could read."""
    settings, wanted = job.settings, read_wanted(job.settings.relations)
    if not settings.active_checker or (settings.reader == "network" and not whatever_the_reader):
        return []
    known = read_schema(stored_schema(job.workspace, job.kb))
    worded = [one for one in known if settings.language == "en" or not {one.iri, one.label}.isdisjoint(settings.claims)]
    return [one for one in worded if wanted is None or one.iri in wanted or one.label in wanted]


def refuse_early(job: Job) -> None:
    """Fail before any document is annotated, if the KB or the checker will not do."""
    settings = job.settings
    if settings.checker_url:
        job.checker().best_odds([Question("Paris is in France.", "Paris is a place.")], afresh=True)
    if (job.model and not settings.retrain) or descriptions(job):
        return
    with job.engine() as db:
        counts = db.rows("fact_counts", wanted=read_wanted(settings.relations))
    if not counts:
        listed = f"None of the relations in {settings.relations} is in the KB" if settings.relations else ""
        raise InputError(
            f"{listed or 'The KB has no relation between entities'}, so there is nothing to look for. Describe the "
            "relations in the KB or in kgpop.toml, or start from `kgpop init --starter`."
        )
    if counts[0]["facts"] < settings.min_aligned_facts:
        raise InputError(
            f"The KB aligns with too little of the corpus to learn from. A relation needs {settings.min_aligned_facts} "
            f"facts, and the best has {counts[0]['facts']}. Add facts, or let the checker read: it needs the settings "
            'checker and reader = "auto", and claims in another language than English.'
        )


def plan(job: Job, shards: list[str]) -> Readers:
    with job.engine(sentences=job.sentences_of(shards)) as db:
        return choose_readers(job, db, aligned_relations(db, read_wanted(job.settings.relations)))


def choose_readers(job: Job, db: Engine, aligned: list[Relation], scale: float = 1.0) -> Readers:
    """The checker reads all that it can afford. The engine's `sentences` stand for `scale` times as many."""
    settings, described, notes = job.settings, descriptions(job), []
    learned = [relation for relation in aligned if relation.facts >= settings.min_aligned_facts]
    if described and (settings.reader == "checker" or not learned or _is_affordable(job, db, described, scale)):
        learned = []
    described = [one for one in described if one.iri not in {relation.iri for relation in learned}]
    if learned and described and not settings.relations and not _is_affordable(job, db, described, scale):
        described = []
        notes.append("The checker would take long over the relations with few facts. Name any in --relations.")
    taken = {one.iri for one in learned} | {one.iri for one in described}
    left_out = [relation for relation in aligned if relation.iri not in taken]
    if not taken:
        best = ", ".join(f"{r.label} ({r.facts})" for r in sorted(aligned, key=lambda r: -r.facts)[:5]) or "none"
        raise InputError(
            f"The KB aligns with too little of the corpus to learn from. A relation needs {settings.min_aligned_facts} "
            f"facts whose two entities share a sentence; the best have: {best}. Add documents about the KB's "
            "entities, add facts or aliases to the KB, or check the IRIs in --relations."
        )
    return Readers(plan_training(learned, left_out), described, notes)


def sample_of(db: Engine) -> tuple[pa.Table, float]:
    """Some of the engine's `sentences`, and how many times as many there are."""
    sample = db.table("drawn_sentences", count=cost.SAMPLE)
    return sample, db.count("sentences") / max(1, len(sample))


def _is_affordable(job: Job, db: Engine, described: list[Description], scale: float) -> bool:
    relations = fitting.with_kinds(db, [CheckedRelation.of(one, job.settings.claims) for one in described], None)
    sample, times = sample_of(db)
    return len(reading.candidates_in(sample, relations, job.checker()).rows) * times * scale <= AFFORDABLE
