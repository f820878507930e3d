"""Run a pipeline's NER on many documents in lock step.

spaCy decodes one token at a time, and spends most of that time taking locks. The decoder here applies the same
weights and the same BILUO rules to one position of every document at once, and finds the same entities.
"""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from spacy.attrs import IDS
from spacy.language import Language
from spacy.tokens import Doc

from kgpop.annotate.encoder import WORD_ATTRIBUTES, Encoder, is_usual
from kgpop.models.device import Device

type Entity = tuple[int, int, str]  # first token, the token after the last, label

_STATE_FEATURES = 3  # the current token, the open entity's first token, and the token before the current one


class Recogniser:
    """A pipeline's NER. One that is not spaCy's usual model, or that needs other components, is run by spaCy."""

    def __init__(self, nlp: Language, device: Device) -> None:
        self.nlp, self._ner = nlp, cast(Any, nlp.get_pipe("ner"))
        is_plain = nlp.pipe_names == ["ner"] and is_usual(nlp.config.interpolate()["components"]["ner"]["model"])
        self._encoder = Encoder(self._ner.model, device) if is_plain else None
        if is_plain:  # spaCy works out twenty attributes of each new word, in Python
            vocab: Any = nlp.vocab
            needed = (IDS[name] for name in WORD_ATTRIBUTES - {"ORTH"})
            vocab.lex_attr_getters = {attribute: vocab.lex_attr_getters[attribute] for attribute in needed}

    def __call__(self, docs: Sequence[Doc]) -> list[list[Entity]]:
        """Return the entities of each tokenised document."""
        if self._encoder:
            return _decode(self._ner, self._encoder, docs)
        return [[(span.start, span.end, span.label_) for span in doc.ents] for doc in self.nlp.pipe(docs)]


def _decode(ner: Any, encoder: Encoder, docs: Sequence[Doc]) -> list[list[Entity]]:
    found: list[list[Entity]] = [[] for _ in docs]
    order = sorted((i for i, doc in enumerate(docs) if len(doc)), key=lambda i: -len(docs[i]))
    if not order:
        return found
    ranked = [docs[i] for i in order]
    vectors, lower, upper = encoder(ranked), ner.model.get_ref("lower"), ner.model.get_ref("upper")
    # Row 0 stands for "no such token", so token i is row i + 1.
    features = lower.predict(vectors).reshape(len(vectors) + 1, _STATE_FEATURES, -1)
    bias, weights, offsets = lower.get_param("b"), upper.get_param("W").T, upper.get_param("b")

    names = map(ner.moves.get_class_name, range(ner.moves.n_moves))
    moves, labels = zip(*(name.partition("-")[::2] for name in names), strict=True)
    move, label = np.array(moves), np.array(labels)
    barred, closed = _barred_moves(move, label), len(move)
    is_space = np.concatenate([doc.to_array("IS_SPACE") for doc in ranked]).astype(np.intp)
    lengths = np.array([len(doc) for doc in ranked])
    starts = np.cumsum(lengths) - lengths
    opener = np.full(len(ranked), closed)  # the move that opened each document's current entity
    first = np.zeros(len(ranked), np.intp)

    for position in range(lengths[0]):
        live = int(np.count_nonzero(lengths > position))
        token, opener, first = starts[:live] + position, opener[:live], first[:live]
        is_open = opener != closed
        hidden = features[token + 1, 0] + features[(first + 1) * is_open, 1] + features[token * is_open, 2]
        pieces = hidden.reshape(live, *bias.shape) + bias
        scores = np.maximum.reduce(list(np.moveaxis(pieces, 2, 0))) @ weights + offsets
        is_last = (lengths[:live] == position + 1).astype(np.intp)
        chosen = np.where(barred[opener, is_last, is_space[token]], -np.inf, scores).argmax(1)
        kind = move[chosen]
        first = np.where(is_open, first, token)
        ends = (kind == "L") | (kind == "U")
        for row in np.flatnonzero(ends):
            found[order[row]].append((int(first[row] - starts[row]), position + 1, labels[chosen[row]]))
        opener = np.where(kind == "B", chosen, np.where(ends, closed, opener))
    return found


def _barred_moves(move: np.ndarray, label: np.ndarray) -> np.ndarray:
    """The BILUO rules, indexed by [opening move or none, is last token, is white space, move]."""
    allowed = np.zeros((len(move) + 1, 2, 2, len(move)), bool)
    same_label = label[:, None] == label[None, :]
    allowed[:-1] = (same_label & (move == "L"))[:, None, None]
    allowed[:-1, 0] |= (same_label & (move == "I"))[:, None]
    allowed[-1] = move == "O"
    allowed[-1, :, 0] |= (move == "U") & (label != "")
    allowed[-1, 0, 0] |= (move == "B") & (label != "")
    return ~allowed
