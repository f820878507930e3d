"""Train a model on the workspace. Each step leaves its files under one key, so an interrupted training resumes."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import expit

from kgpop.bags.examples import TABLES, sample_examples
from kgpop.bags.relations import Plan
from kgpop.check.claims import question
from kgpop.extract import training
from kgpop.extract.networks import Networks
from kgpop.extract.scoring import score_sentences
from kgpop.fuse.fuser import STATED
from kgpop.models.device import threads
from kgpop.reader.pretrained import exact_name, load_encoder
from kgpop.steps.describing import TRAINED_WITH
from kgpop.steps.job import Job
from kgpop.workspace import models
from kgpop.workspace.keys import key

_CALIBRATION_DOCUMENTS = 40_000
_SLICE = 2000  # sentences
_UNSEEN_SENTENCES = 50_000
_ASKED = {"true_asked": 300, "others_asked": [400, 1200]}  # see sql/lesson_candidates.sql


@dataclass(frozen=True)
class Fold:
    """One set of networks, and the subjects that it never trains on."""

    job: Job
    shards: list[str]
    plan: Plan
    number: int

    @property
    def hidden_lots(self) -> list[int]:
        return self.plan.folds[self.number]

    @property
    def stage(self) -> str:
        trained_with = self.job.settings.model_dump(include=TRAINED_WITH)
        inputs = self.job.sentences, self.job.verdicts_key, self.shards, asdict(self.plan), self.number, trained_with
        return f"training-{key(*inputs)}"

    @property
    def folder(self) -> Path:
        return self.job.workspace.models / self.stage

    def calibration(self, folder: Path) -> str:
        """The stage with the fold's calibration sentences, as the networks in a folder score them."""
        return f"calibration-{key(self.stage, folder.name)}"


def make_bags(fold: Fold) -> None:
    """Store the fold's labelled bags, and the list of the documents that will calibrate it."""
    job, shards = fold.job, fold.job.workspace.shards
    with job.engine(sentences=shards.paths(job.sentences, fold.shards)) as db:
        for name, table in sample_examples(db, fold.plan.relations, fold.hidden_lots, job.settings.seed).items():
            shards.write(fold.stage, name, table)
        shards.write(fold.stage, "reviewed", db.table("reviewed_lessons"))
        chosen = db.table("calibration_documents", hidden_lots=fold.hidden_lots, documents=_CALIBRATION_DOCUMENTS)
        shards.write(fold.stage, "calibration", chosen)


def train_network(fold: Fold, name: str) -> None:
    """Train mlnrnn, selector or reader, which go in that order, with the fold's share of the cores."""
    settings, trained = fold.job.settings, Networks(fold.folder)
    if trained.has(name):
        return
    sample = {table: fold.job.workspace.shards.read(fold.stage, table) for table in TABLES}
    common: dict[str, Any] = {"seed": settings.seed, "device": fold.job.device}
    with threads(settings.workers // len(fold.plan.folds)):
        if name == "mlnrnn":
            training.fit_mlnrnn(trained, sample, fold.plan.relations, encoder=settings.encoder, **common)
            models.record_revision(fold.folder, "encoder", exact_name(settings.encoder))
        elif name == "selector":
            training.fit_selector(trained, sample, **common)
        else:
            sources = ("checked", "reviewed") if settings.active_checker else ("reviewed",)
            corrections = [fold.job.workspace.shards.read(fold.stage, source) for source in sources]
            encoder = load_encoder(settings.encoder, layers=settings.encoder_layers)[0]
            common |= {"heads": settings.encoder_heads, "neurons": settings.encoder_neurons}
            training.fit_reader(trained, sample, corrections, encoder=encoder, **common)


def check_labels(fold: Fold) -> None:
    """Ask the checker whether sentences of the sample state the relations that IKSA reads in them."""
    job, shards = fold.job, fold.job.workspace.shards
    if shards.exists(fold.stage, "checked"):
        return
    sentences = shards.read(fold.stage, "sentences")
    instances = _score_on_all_cores(fold, sentences)
    with job.engine(instances=instances, sentences=sentences, labelled=shards.path(fold.stage, "instances")) as db:
        rows = db.table("lesson_candidates", hidden_lots=fold.hidden_lots, seed=job.settings.seed, **_ASKED)
    is_asked, templates = rows["is_asked"].to_numpy(), job.templates(fold.plan.relations)
    entailment = np.full(len(rows), np.nan, np.float32)
    questions = [question(row, templates[row["relation"]]) for row in rows.filter(is_asked).to_pylist()]
    with threads(job.settings.workers):
        entailment[is_asked] = expit(job.checker().odds(questions))
    shards.write(fold.stage, "checked", rows.append_column("entailment", [entailment]))


def train_sieve(fold: Fold) -> None:
    """Score sentences that the networks never trained on, and teach the sieve what they find there."""
    job, shards, trained = fold.job, fold.job.workspace.shards, Networks(fold.folder)
    if trained.has("sieve"):
        return
    corpus = shards.paths(job.sentences, fold.shards)
    with job.engine(sentences=corpus, trained=shards.path(fold.stage, "sentences")) as db:
        drawn = db.table("unseen_sentences", count=_UNSEEN_SENTENCES)
    if not shards.exists(fold.stage, "unseen"):
        shards.write(fold.stage, "unseen", _score_on_all_cores(fold, drawn))
    with job.engine(sentences=drawn, instances=shards.path(fold.stage, "unseen")) as db, threads(1):
        training.fit_sieve(trained, db, stated=STATED, seed=job.settings.seed)


def _score_on_all_cores(fold: Fold, sentences: pa.Table) -> pa.Table:
    first, *others = (sentences.slice(at, _SLICE) for at in range(0, len(sentences) + 1, _SLICE))
    score = partial(score_sentences, networks=Networks(fold.folder), device=fold.job.device)
    with threads(fold.job.settings.workers):
        return pa.concat_tables([score(first), *fold.job.device.map(score, others)])  # the first loads the networks
