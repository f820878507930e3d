"""Train each network in turn on one sample: MLNRNN, then the selector against it, then the reader on its picks.

The sieve then learns from what they find in other sentences.
"""

import math
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from kgpop.bags.examples import Examples, load_examples
from kgpop.bags.relations import Relation
from kgpop.bags.sentences import Sentences, common_cues
from kgpop.extract.networks import Networks
from kgpop.extract.scoring import wanted_pairs
from kgpop.extract.sieve import Glances, Sieve, train_sieve
from kgpop.models.device import Device
from kgpop.models.encoding import NetworkConfig
from kgpop.models.extractor import Extractor
from kgpop.models.instances import Bags
from kgpop.models.q_learning import train_selector
from kgpop.models.ragged import ranges
from kgpop.models.selector import Selector, label_lists
from kgpop.models.training import TrainingConfig, train_extractor
from kgpop.reader.lessons import Lessons
from kgpop.reader.network import Reader
from kgpop.reader.passages import Passages
from kgpop.reader.pretrained import load_encoder
from kgpop.reader.pruning import prune
from kgpop.reader.training import train_reader
from kgpop.reader.vocabulary import Vocabulary
from kgpop.workspace.engine import Engine

type Sample = dict[str, pa.Table]  # from `sample_examples`
_NA_BAGS_FOR_EACH_TRUE = 4
_AS_GOOD_AS_THE_PICK = 0.5
_ENOUGH_TO_PRUNE = 20_000  # sentences, from which tuning makes up for it
_ENOUGH_FOR_A_SIEVE = 10_000  # pairs that state something


def fit_mlnrnn(
    networks: Networks, sample: Sample, relations: list[Relation], *, encoder: str, seed: int, device: Device
) -> None:
    cues = common_cues(sample["sentences"])
    examples, config = load_examples(sample, relations, cues), NetworkConfig(len(relations) + 1, len(cues))
    pretrained, tokenizer, mask_id = load_encoder(encoder)
    vocabulary = Vocabulary.reduced(tokenizer, mask_id, pretrained.get_input_embeddings().weight, config.input_dim)
    bags = _balanced(examples.bags, np.random.default_rng(seed))
    epochs, batch_size = _schedule(len(bags), epochs=2, largest_batch=256, steps=300)
    torch.manual_seed(seed)
    mlnrnn = Extractor(config)
    training = TrainingConfig(epochs=epochs, batch_size=batch_size, seed=seed)
    train_extractor(mlnrnn, bags, vocabulary.vectors(examples.sentences.words), training, device)
    networks.save_mlnrnn(mlnrnn, vocabulary, relations, cues)


def fit_selector(networks: Networks, sample: Sample, *, seed: int, device: Device) -> None:
    examples = load_examples(sample, networks.relations, networks.cues)
    _, bags, vectors, probabilities = _encode_true_bags(networks, examples, device)
    torch.manual_seed(seed)
    selector = Selector(networks.mlnrnn.config.sentence_dim, networks.mlnrnn.config.classes)
    steps = min(2000, 200 + len(bags) // 4)
    train_selector(selector, bags, vectors, probabilities, steps=steps, seed=seed, device=device)
    networks.save_selector(selector)


def fit_reader(
    networks: Networks,
    sample: Sample,
    corrections: list[pa.Table],
    *,
    encoder: Any,
    heads: int,
    neurons: int,
    seed: int,
    device: Device,
) -> None:
    """`corrections` are the checker's and the reviewers', for `Lessons.corrected`."""
    examples, vocabulary = load_examples(sample, networks.relations, networks.cues), networks.vocabulary
    lessons = Lessons.of(examples, _clean_labels(networks, examples, device))
    for checked in filter(len, corrections):
        lessons = lessons.corrected(checked, examples.sentences)
    passages = Passages(examples.sentences, lessons.pairs, vocabulary.pieces(examples.sentences.words), vocabulary)
    is_pruned = bool(heads or neurons) and len(passages.widths) >= _ENOUGH_TO_PRUNE
    epochs, batch_size = _schedule(len(passages.widths), epochs=4 if is_pruned else 2, largest_batch=48, steps=220)
    torch.manual_seed(seed)
    reader = Reader(encoder, cues=len(networks.cues), relations=len(networks.relations))
    if is_pruned:
        prune(reader, passages, device, heads=heads, neurons=neurons)
    schedule = {"epochs": epochs, "batch_size": batch_size, "seed": seed}
    train_reader(reader, passages, lessons, mask_id=vocabulary.mask_id, device=device, **schedule)
    networks.save_reader(reader)


def fit_sieve(networks: Networks, db: Engine, *, stated: float, seed: int) -> None:
    """Learn from the engine's `sentences` and their `instances`, if those are enough. A small corpus needs no sieve."""
    db.attach(wanted=wanted_pairs(db, networks)[0])
    lessons = db.table("sieve_lessons", stated=stated)
    relations = lessons["relation"].to_numpy()
    if (relations >= 0).sum() < _ENOUGH_FOR_A_SIEVE:
        return
    sentences = Sentences.of(db.table("distinct_sentences"), networks.cues)
    glances = Glances.of(sentences, sentences.mentions_of(lessons), networks.vocabulary.vectors(sentences.words))
    torch.manual_seed(seed)
    train_sieve(sieve := Sieve(len(networks.cues)), glances, relations, seed)
    networks.save_sieve(sieve)


def _schedule(items: int, *, epochs: int, largest_batch: int, steps: int) -> tuple[int, int]:
    """A small sample gets smaller batches and more epochs, so that it gets at least `steps` steps."""
    batch_size = int(np.clip(items // 200, largest_batch // 4, largest_batch))
    return max(epochs, math.ceil(steps * batch_size / max(items, batch_size))), batch_size


def _balanced(bags: Bags, random: np.random.Generator) -> Bags:
    """All true bags, and a draw of the NA bags that favours those in which a relation could hold."""
    is_true = bags.labels.any(1)
    tempting = (bags.denials < 1).any(1)
    priority = np.where(is_true, 0, random.exponential(size=len(bags)) / np.where(tempting, 3, 1))
    return bags.take(np.sort(np.argsort(priority, kind="stable")[: (1 + _NA_BAGS_FOR_EACH_TRUE) * is_true.sum()]))


def _encode_true_bags(
    networks: Networks, examples: Examples, device: Device
) -> tuple[np.ndarray, Bags, np.ndarray, np.ndarray]:
    """The rows of the instances in true bags, those bags, and the instances' vectors and probabilities."""
    true = np.flatnonzero(examples.bags.labels.any(1))
    bags = examples.bags.take(true)
    encoded = networks.mlnrnn.encode_all(bags.instances, networks.vocabulary.vectors(examples.sentences.words), device)
    return ranges(examples.bags.offsets[true], bags.sizes), bags, *encoded


def _clean_labels(networks: Networks, examples: Examples, device: Device) -> np.ndarray:
    """For each true bag and label, mark the selector's pick and the instances that score nearly as high."""
    rows, bags, vectors, probabilities = _encode_true_bags(networks, examples, device)
    relations = label_lists(bags.labels)
    picks = networks.selector.pick(vectors, probabilities, bags.offsets, relations, device)
    bag, episode = np.nonzero(relations >= 0)
    bars = np.full(bags.labels.shape, np.inf)
    bars[bag, relations[bag, episode]] = probabilities[picks[bag, episode], relations[bag, episode]]
    stated = np.zeros((len(examples.pairs), bags.labels.shape[1]), bool)
    stated[rows] = probabilities[:, :-1] >= _AS_GOOD_AS_THE_PICK * np.repeat(bars, bags.sizes, 0)
    return stated
