"""The labelled bags that the networks train on. Absent is not false, so each missing fact gets a weight."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgpop.bags.relations import Relation, attach_relations, kinds_fit
from kgpop.bags.sentences import Sentences
from kgpop.models.instances import Bags
from kgpop.workspace.engine import Engine

TABLES = ("sentences", "instances", "share", "profiles")
MISFIT = -2.0  # a class with less lift than this (see sql/type_fits.sql) rules a relation out
# The size of the sample, which bounds training time however large the corpus is. See sql/training_sample.sql.
_SAMPLE = {"positives": 2200, "negatives": 1500, "others": 10_000}


@dataclass(frozen=True)
class Examples:
    sentences: Sentences
    pairs: np.ndarray  # [instances, 2] numbers of mentions
    bags: Bags


def sample_examples(db: Engine, relations: list[Relation], hidden_lots: list[int], seed: int) -> dict[str, pa.Table]:
    """Return the tables that `load_examples` reads. No bag's subject is in `hidden_lots`."""
    attach_relations(db, relations)
    db.create("type_fits", hidden_lots=hidden_lots)
    db.create("pairs", known_only=True)
    db.create("bag_questions", hidden_lots=hidden_lots)
    db.alias("bag_questions", "questions")
    db.create("labels")
    db.create("training_sample", hidden_lots=hidden_lots, seed=seed, **_SAMPLE)
    return {
        "sentences": db.table("training_sentences"),
        "instances": db.table("training_instances", hidden_lots=hidden_lots, misfit=MISFIT),
        "share": db.table("sample_share"),
        "profiles": db.scan("profiles").read_all(),
    }


def load_examples(tables: dict[str, pa.Table], relations: list[Relation], cues: list[str]) -> Examples:
    sentences, instances = Sentences.of(tables["sentences"], cues), tables["instances"]
    pairs = sentences.mentions_of(instances)
    starts = np.flatnonzero(np.diff(instances["bag"].to_numpy(), prepend=-1))
    bags = instances.take(starts)

    def matrix(column: str) -> np.ndarray:
        lists, marks = bags[f"{column}_relations"].combine_chunks(), np.zeros((len(bags), len(relations)), bool)
        marks[pc.list_parent_indices(lists).to_numpy(), lists.flatten().to_numpy()] = True
        return marks

    labels = matrix("true")
    fits = kinds_fit(relations, bags["head_kind"], bags["tail_kind"]) & ~matrix("misfit")
    # The sample has most true bags and only a share of the others, each of which so stands for several. A subject
    # of which the KB says nothing at all shows next to nothing.
    unknown = np.clip(0.06 / tables["share"]["share"][0].as_py(), 0.15, 0.6) * np.where(bags["is_described"], 1, 0.2)
    single = tables["profiles"]["single"].to_numpy()
    weights = denials(labels | matrix("implied"), matrix("denied"), fits, single, unknown)
    return Examples(sentences, pairs, Bags(sentences.instances(pairs), np.append(starts, len(pairs)), labels, weights))


def denials(
    true: np.ndarray, denied: np.ndarray, fits: np.ndarray, single: np.ndarray, unknown: np.ndarray
) -> np.ndarray:
    """How far the KB's lack of each fact [bags, relations] shows that it is false.

    It does fully where the types rule the fact out, and more the more `single`-valued the relation is where the
    subject has another value. Otherwise the bag's weight is `unknown`.
    """
    weights = np.where(fits, np.where(denied, 0.6 + 0.4 * single, unknown[:, None]), 1.0)
    return (weights * ~true).astype(np.float32)
