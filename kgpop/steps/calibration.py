"""Judge trained networks on what they never trained on: fit their fuser, audit them, and compare two models."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from kgpop.check.claims import Question
from kgpop.check.deputy import Answers, Deputy
from kgpop.extract.scoring import score_sentences
from kgpop.fuse import checking
from kgpop.fuse.candidates import fuse, judge
from kgpop.fuse.fuser import Fuser, cross_fitted
from kgpop.fuse.pooling import score_bags
from kgpop.fuse.report import write_report
from kgpop.link.documents import link
from kgpop.models.device import threads
from kgpop.reader.pretrained import exact_name
from kgpop.steps.checks import find_doubtful
from kgpop.steps.job import Job
from kgpop.steps.shard import kb_index, networks
from kgpop.steps.training import Fold
from kgpop.workspace import models
from kgpop.workspace.engine import engine
from kgpop.workspace.schemas import NO_CANDIDATES
from kgpop.workspace.shards import DOCUMENTS

_AUDITED_CANDIDATES = 250  # for each relation


def calibrate_shard(fold: Fold, folder: Path, shard: str) -> None:
    """Score the pairs of the subjects that were set aside, linked as if the KB lacked their facts."""
    job, shards = fold.job, fold.job.workspace.shards
    documents = shards.read(DOCUMENTS, shard)
    chosen = pc.is_in(documents["version"], shards.read(fold.stage, "calibration")["version"])
    with kb_index(job).hiding(fold.hidden_lots) as index:
        annotations = shards.read(job.annotations, shard).filter(chosen)
        sentences = link(documents.filter(chosen), annotations, index, job.minting)
    with engine(threads=1, sentences=sentences) as db:
        veiled = db.table("veiled_sentences")
    scored = score_sentences(veiled, networks(folder), fold.job.device, head_lots=fold.hidden_lots)
    shards.write(fold.calibration(folder), shard, scored)


def judged(fold: Fold, folder: Path) -> pa.Table:
    """The candidates that the networks in a folder find for the fold's hidden subjects, with the KB's verdicts."""
    instances = fold.job.workspace.shards.paths(fold.calibration(folder), fold.shards)
    with fold.job.engine(instances=instances, before=NO_CANDIDATES) as db:
        db.attach(candidates=score_bags(db, networks(folder), fold.job.device).read_all())
        return judge(db, networks(folder).relations, fold.hidden_lots)


def fit_fuser(folds: list[Fold]) -> float:
    """Give the first fold's networks a fuser and a report. Return their worth on the subjects that they set aside."""
    first, job = folds[0], folds[0].job
    parts = [judged(fold, fold.folder) for fold in folds]
    rows, count = pa.concat_tables(parts), len(first.plan.relations)
    Fuser.fit(rows, count).save(first.folder)
    confidences = cross_fitted(rows, count)
    with job.engine(sentences=job.workspace.shards.paths(job.sentences, first.shards)) as db:
        write_report(first.folder, first.plan, rows, confidences, db.rows("link_rates")[0])
    return _worth(parts[0], confidences[: len(parts[0])], job)


def audit(fold: Fold) -> None:
    """Ask the checker about sentences that the networks never trained on.

    Its answers teach its deputy. Those of whichever will check show from which score on the networks need no check.
    """
    job, relations, shards = fold.job, fold.plan.relations, fold.job.workspace.shards
    sure, settings = checking.sure_unaudited(relations), job.settings
    if not settings.active_checker:
        checking.save_sure(fold.folder, sure)
        return
    answers: Answers = {}

    def ask(questions: Sequence[Question]) -> np.ndarray:
        given = expit(job.checker().odds(questions))
        answers.update(zip(questions, given.tolist(), strict=True))
        return given

    unseen = shards.path(fold.stage, "unseen")
    with job.engine(instances=unseen, before=NO_CANDIDATES) as db, threads(settings.workers):
        db.attach(candidates=score_bags(db, networks(fold.folder), job.device).read_all())
        db.attach(fused=fuse(db, relations, Fuser.load(fold.folder)).read_all())
        find_doubtful(db, job, relations, [relation.iri for relation in relations], sure)
        audited = db.table("audit_candidates", count=_AUDITED_CANDIDATES)
        check = partial(checking.check, audited, job.templates(relations))
        checks = check(ask)
        models.record_revision(fold.folder, "checker", exact_name(settings.checker))
        if settings.deputy:
            deputy, own = Deputy.fit(settings.deputy, job.checker_key(relations), answers, job.device)
            if deputy:
                deputy.save(fold.folder)
                checks = check(lambda questions: np.array([own.get(one, 0.0) for one in questions]))
    checking.save_sure(fold.folder, checking.sure_audited(relations, audited["score"].to_numpy(), checks))


def worth_of(fold: Fold, folder: Path) -> float:
    """The worth of a finished model. Every model sets aside the same subjects, so this compares with a new one's."""
    rows = judged(fold, folder)
    return _worth(rows, Fuser.load(folder).confidence(rows), fold.job)


def _worth(rows: pa.Table, confidences: np.ndarray, job: Job) -> float:
    """What publishing gains: a wrong fact costs so much that one at the threshold is worth nothing on average."""
    threshold = job.settings.min_confidence
    return float(((rows["is_right"].to_numpy() - threshold) * (confidences >= threshold)).sum())
