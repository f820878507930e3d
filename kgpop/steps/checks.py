"""Put a snapshot's doubtful candidates to the checker, in shards that workers can share and a rerun can resume."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
from scipy.special import expit

from kgpop.bags.relations import Relation, relations_table
from kgpop.check.claims import Question
from kgpop.fuse import checking
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.locations import write_parquet
from kgpop.steps.job import Job
from kgpop.workspace.catalog import Snapshot
from kgpop.workspace.engine import Engine
from kgpop.workspace.keys import key
from kgpop.workspace.schemas import CHECKS
lazy from kgpop.check.deputy import Deputy

STAGE = "checks"
_DOUBTS = "doubts"
_FEWEST_ROWS, _MOST_ROWS = 400, 1200  # of a shard; a small one leaves its batches half empty


def list_doubts(job: Job, draft: Snapshot) -> list[str]:
    """Store the candidates whose sentences are new to the checker, and return the names of their shards."""
    names = []
    with _doubtful(job, draft) as db:
        db.create("unchecked")
        count, workers = db.count("unchecked"), job.settings.workers
        shares = workers * max(1, math.ceil(count / workers / _MOST_ROWS))  # so that the workers finish together
        for batch in db.scan("unchecked", rows=max(_FEWEST_ROWS, math.ceil(count / shares))):
            names.append(key(batch.select(["bag", "relation", "digest"]).to_pydict()))
            job.workspace.shards.write(_DOUBTS, names[-1], pa.Table.from_batches([batch]))
    return names


def check_shard(job: Job, shard: str) -> None:
    job.workspace.shards.write(STAGE, shard, check(job, job.workspace.shards.read(_DOUBTS, shard)))


def check(job: Job, doubtful: pa.Table) -> pa.Table:
    """The model's deputy answers, unless it learned from another checker or other claims, or there is a server."""
    deputy = Deputy.load(job.model_folder)

    def ask(questions: Sequence[Question]) -> np.ndarray:
        if deputy and deputy.stands_for == job.checker_key(job.learned) and not job.settings.checker_url:
            return deputy.entailments(questions, job.device)
        return expit(job.checker().best_odds(questions)) if questions else np.empty(0)

    return checking.check(doubtful, job.templates(job.learned), ask)


def sure_scores(job: Job) -> list[float]:
    """For each relation, the score from which a candidate needs no check. What the checker read needs none."""
    own = checking.load_sure(job.model_folder) if job.settings.active_checker and job.learned else []
    return own + [0.0] * (len(job.relations) - len(own))


def collect(job: Job, draft: Snapshot, shards: list[str]) -> None:
    with _doubtful(job, draft) as db:
        db.attach(now=job.workspace.shards.paths(STAGE, shards) or CHECKS.empty_table())
        write_parquet(SnapshotFiles(job.workspace, draft).checks, db.stream("checks"))


def find_doubtful(db: Engine, job: Job, relations: list[Relation], predicates: list[str], sure: list[float]) -> None:
    """Make the table `doubtful` from the engine's `fused` and `candidates`."""
    settings = job.settings
    db.attach(relations=relations_table(relations))
    db.create(
        "doubtful",
        sentences=checking.SENTENCES_TRIED,
        checker=key(job.checker_key(relations), job.model, job.arithmetic.networks),
        min_confidence=settings.min_confidence,
        predicates=predicates,
        sure=sure,
    )


@contextmanager
def _doubtful(job: Job, draft: Snapshot) -> Iterator[Engine]:
    files = SnapshotFiles(job.workspace, draft)
    before = str(SnapshotFiles(job.workspace, job.previous).checks) if job.previous else CHECKS.empty_table()
    with job.engine(fused=str(files.fused), candidates=str(files.candidates), before=before) as db:
        find_doubtful(db, job, job.relations, draft.counts["predicates"], sure_scores(job))
        yield db
