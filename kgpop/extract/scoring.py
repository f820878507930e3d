"""Score a shard's pairs: IKSA reads those that pass the sieve, and the reader looks again at the plausible ones."""

import numpy as np
import pyarrow as pa
from scipy.special import logit

from kgpop.bags.relations import kinds_fit
from kgpop.bags.sentences import Sentences
from kgpop.extract.networks import Networks
from kgpop.extract.sieve import Glances
from kgpop.models.device import Device
from kgpop.models.extractor import ENTITY_DIM
from kgpop.models.ragged import offsets_of
from kgpop.reader.passages import Passages
from kgpop.workspace.engine import Engine, engine
from kgpop.workspace.schemas import INSTANCES

_PLAUSIBLE = 0.1  # by IKSA, for a pair to get a second look
_PROMISING = 0.3  # for some pair of its sentence, since the second look costs by the sentence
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


def _read(
    sentences: Sentences, pairs: pa.Table, fits: np.ndarray, networks: Networks, device: Device
) -> pa.Table | None:
    mentions, vocabulary = sentences.mentions_of(pairs), networks.vocabulary
    pieces, config = vocabulary.pieces(sentences.words), networks.mlnrnn.config
    words = vocabulary.vectors(sentences.words, pieces)
    if networks.sieve:
        odds = networks.sieve.odds(Glances.of(sentences, mentions, words), np.arange(len(pairs)))
        passes = odds >= networks.sieve.bar.item()
        pairs, mentions, fits, odds = pairs.filter(passes), mentions[passes], fits[passes], odds[passes]
    if not len(pairs):
        return None
    instances, parts = sentences.instances(mentions), []
    for encoded in networks.mlnrnn.encode(instances, words, device):
        scores = encoded.probabilities[:, :-1] * fits[encoded.rows]
        kept = scores.sum(1) >= _PLAUSIBLE
        keywords = np.full((kept.sum(), config.max_length), -1, np.int32)
        keywords[:, : encoded.keywords.shape[1]] = encoded.keywords[kept]
        parts.append((encoded.rows[kept], scores[kept], encoded.vectors[kept].astype(np.float16), keywords))
    rows, scores, vectors, keywords = map(np.concatenate, zip(*parts, strict=True))
    if networks.reader:
        sentence, promise = instances.sentence[rows], logit(scores.sum(1).clip(max=_SUREST))
        if networks.sieve:  # the two err differently, so their mean is sharper than either
            promise = (promise + odds[rows]) / 2
        kept = np.isin(sentence, sentence[promise >= logit(_PROMISING)])
        rows, scores, vectors, keywords = (part[kept] for part in (rows, scores, vectors, keywords))
    if networks.reader and len(rows):
        scores = networks.reader.read(Passages(sentences, mentions[rows], pieces, vocabulary), device) * fits[rows]

    pair, relation = np.nonzero(scores >= _WORTH_KEEPING)
    counts, width = np.bincount(pair, minlength=len(rows)), 2 * (config.sentence_dim + ENTITY_DIM)
    readings = pa.StructArray.from_arrays([relation, scores[pair, relation]], ["relation", "score"])
    columns = {name: pairs[name].take(rows) for name in ("input", "head_at", "tail_at")} | {
        "readings": pa.LargeListArray.from_arrays(offsets_of(counts), readings),
        "keywords": pa.LargeListArray.from_arrays(offsets_of((keywords >= 0).sum(1)), keywords[keywords >= 0]),
        "vector": pa.Array.from_buffers(pa.binary(width), len(rows), [None, pa.py_buffer(vectors)]),
    }
    return pa.table(columns).filter(counts > 0)
