"""The labelled bags that the networks train on. Absent is not false, so each missing fact gets a weight."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgpop.bags.relations import Relation, attach_relations, kinds_fit
from kgpop.bags.sentences import Sentences
from kgpop.models.instances import Bags
from kgpop.workspace.engine import Engine

MISFIT = -2.0  # a class with less lift than this (see sql/type_fits.sql) rules a relation out
# The size of the sample, which bounds training time however large the corpus is. See sql/training_sample.sql.
_SAMPLE = {"positives": 4000, "negatives": 1200, "others": 8000}


@dataclass(frozen=True)
class Examples:
    sentences: Sentences
    pairs: np.ndarray  # [instances, 2] numbers of mentions
    bags: Bags


def sample_examples(db: Engine, relations: list[Relation], hidden_lots: list[int], seed: int) -> dict[str, pa.Table]:
    """Return the tables that `load_examples` reads. No bag's subject is in `hidden_lots`."""
    attach_relations(db, relations, hidden_lots)
    for statement in ("pairs", "labels", "training_sample"):
        db.create(statement, known_only=True, hidden_lots=hidden_lots, seed=seed, **_SAMPLE)
    return {
        "sentences": db.table("training_sentences"),
        "instances": db.table("training_instances", hidden_lots=hidden_lots, misfit=MISFIT),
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
    weights = denials(labels | matrix("implied"), matrix("denied"), fits, tables["profiles"]["single"].to_numpy())
    return Examples(sentences, pairs, Bags(sentences.instances(pairs), np.append(starts, len(pairs)), labels, weights))


def denials(true: np.ndarray, denied: np.ndarray, fits: np.ndarray, single: np.ndarray) -> np.ndarray:
    """How far the KB's lack of each fact [bags, relations] shows that it is false.

    It does fully where the types rule the fact out, and as far as the relation is `single`-valued where the subject
    has another value. Otherwise it does a little, and the less the fewer subjects the KB covers.
    """
    covered = ((true | denied) & fits).sum(0)
    unknown = np.clip(0.3 * covered / np.maximum(fits.sum(0) - covered, 1), 0.01, 0.3)
    weights = np.where(fits, np.where(denied, 0.3 + 0.7 * single, unknown), 1.0)
    return (weights * ~true).astype(np.float32)
