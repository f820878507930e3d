"""Score a shard's pairs: of those that pass the sieve, keep those in which both IKSA and the reader find something."""

import numpy as np
import pyarrow as pa
from scipy.special import logit

from kgpop.bags.relations import kinds_fit
from kgpop.bags.sentences import Sentences
from kgpop.extract.networks import Networks
from kgpop.extract.sieve import Glances
from kgpop.models.device import Device
from kgpop.models.extractor import ENTITY_DIM, Extractor
from kgpop.models.instances import Instances
from kgpop.models.ragged import offsets_of
from kgpop.reader.passages import Passages
from kgpop.workspace.engine import Engine, engine
from kgpop.workspace.schemas import INSTANCES

_PLAUSIBLE = 0.02  # by IKSA, for a pair to be kept, whatever the reader says
_PROMISING = 0.3  # for some pair of its sentence, since the second look costs by the sentence
_HOPELESS = 0.05  # by the sieve, for IKSA to be asked whether a pair is promising
_SUREST = 0.9999
_WORTH_KEEPING = 0.2  # by the last network to read it


def score_sentences(
    table: pa.Table, networks: Networks, device: Device, *, head_lots: list[int] | None = None
) -> pa.Table:
    """Return the `INSTANCES` of a table of `SENTENCES` that may state a relation.

    With `head_lots`, only the pairs whose subject is in one of those lots are scored.
    """
    with engine(threads=1, sentences=table) as db:
        pairs, fits = wanted_pairs(db, networks, head_lots)
        if not len(pairs):
            return INSTANCES.empty_table()
        sentences = Sentences.of(db.table("distinct_sentences"), networks.cues)
        if (readings := _read(sentences, pairs, fits, networks, device)) is None:
            return INSTANCES.empty_table()
        db.attach(readings=readings)
        return db.table("instances").cast(INSTANCES)


def wanted_pairs(db: Engine, networks: Networks, head_lots: list[int] | None = None) -> tuple[pa.Table, np.ndarray]:
    """The pairs of the engine's `sentences` whose kinds fit some relation, and which they fit [pairs, relations]."""
    pairs = db.table("pairs", known_only=head_lots is not None)
    fits = kinds_fit(networks.relations, pairs["head_kind"], pairs["tail_kind"])
    wanted = fits.any(1) & (head_lots is None or np.isin(pairs["head_lot"].to_numpy(), head_lots))
    return pairs.filter(wanted), fits[wanted]


class _FirstLook:
    """What IKSA finds in some pairs. It reads a pair only once that is asked for."""

    def __init__(
        self, mlnrnn: Extractor, pairs: Instances, words: np.ndarray, fits: np.ndarray, device: Device
    ) -> None:
        self._encode = lambda rows: mlnrnn.encode(pairs.take(rows), words, device)
        self._fits, self._is_read = fits, np.zeros(len(pairs), bool)
        self.scores = np.zeros(fits.shape, np.float32)
        self.vectors = np.empty((len(pairs), mlnrnn.config.sentence_dim + ENTITY_DIM), np.float16)
        self.keywords = np.full((len(pairs), mlnrnn.config.max_length), -1, np.int32)

    def plausibility(self, rows: np.ndarray) -> np.ndarray:
        unread = rows[~self._is_read[rows]]
        for encoded in self._encode(unread):
            own = unread[encoded.rows]
            self.scores[own], self.vectors[own] = encoded.probabilities[:, :-1] * self._fits[own], encoded.vectors
            self.keywords[own, : encoded.keywords.shape[1]] = encoded.keywords
        self._is_read[unread] = True
        return self.scores[rows].sum(1)

    def read_all(self) -> np.ndarray:
        self.plausibility(np.arange(len(self.scores)))
        return self.scores


def _promising(first: _FirstLook, sentence: np.ndarray, odds: np.ndarray | None) -> np.ndarray:
    """The pairs of the sentences that have a promising one. The sieve's favourite is tried first, and mostly is."""

    def sentences_with_one(rows: np.ndarray) -> np.ndarray:
        promise = logit(first.plausibility(rows).clip(max=_SUREST))
        if odds is not None:  # the two err differently, so their mean is sharper than either
            promise = (promise + odds[rows]) / 2
        return sentence[rows[promise >= logit(_PROMISING)]]

    order = np.arange(len(sentence)) if odds is None else np.argsort(-odds)[: (odds >= logit(_HOPELESS)).sum()]
    found = np.isin(sentence, sentences_with_one(order[np.unique(sentence[order], return_index=True)[1]]))
    return np.flatnonzero(found | np.isin(sentence, sentences_with_one(order[~found[order]])))


def _read(
    sentences: Sentences, pairs: pa.Table, fits: np.ndarray, networks: Networks, device: Device
) -> pa.Table | None:
    mentions, vocabulary, odds = sentences.mentions_of(pairs), networks.vocabulary, None
    pieces = vocabulary.pieces(sentences.words)
    words = vocabulary.vectors(sentences.words, pieces)
    if networks.sieve:
        odds = networks.sieve.odds(Glances.of(sentences, mentions, words), np.arange(len(pairs)))
        passes = odds >= networks.sieve.bar.item()
        pairs, mentions, fits, odds = pairs.filter(passes), mentions[passes], fits[passes], odds[passes]
    instances = sentences.instances(mentions)
    first = _FirstLook(networks.mlnrnn, instances, words, fits, device)
    if networks.reader is None:
        rows, scores = np.arange(len(pairs)), first.read_all()
    else:
        rows, scores = _promising(first, instances.sentence, odds), np.zeros(fits.shape, np.float32)
        if len(rows):
            scores[rows] = networks.reader.read(Passages(sentences, mentions[rows], pieces, vocabulary), device)
        scores *= fits
    rows = rows[scores[rows].max(1) >= _WORTH_KEEPING]
    if not len(rows := rows[first.plausibility(rows) >= _PLAUSIBLE]):
        return None
    scores, vectors, keywords = scores[rows], first.vectors[rows], first.keywords[rows]

    pair, relation = np.nonzero(scores >= _WORTH_KEEPING)
    counts, width = np.bincount(pair, minlength=len(rows)), vectors[0].nbytes
    readings = pa.StructArray.from_arrays([relation, scores[pair, relation]], ["relation", "score"])
    columns = {name: pairs[name].take(rows) for name in ("input", "head_at", "tail_at")} | {
        "readings": pa.LargeListArray.from_arrays(offsets_of(counts), readings),
        "keywords": pa.LargeListArray.from_arrays(offsets_of((keywords >= 0).sum(1)), keywords[keywords >= 0]),
        "kinds": pa.nulls(len(rows), pa.list_(pa.string())),
        "vector": pa.Array.from_buffers(pa.binary(width), len(rows), [None, pa.py_buffer(vectors)]),
    }
    return pa.table(columns)
