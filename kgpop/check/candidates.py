"""Which pairs of a sentence are worth a question about a relation, by their types, their places and the words near."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kgpop.check.checker import Checker
from kgpop.check.claims import Question, question
from kgpop.check.relations import CheckedRelation
from kgpop.check.roles import DOUBTED, fit
from kgpop.link.english.assertion import NEIGHBOURS
from kgpop.link.lexicon import lexicon

type Row = dict[str, Any]

PRUNING = (
    *("words_between", "mentions_between", "subjects_between", "objects_between", "mentions"),
    *("subject_opens", "object_opens", "subject_first", "subject_is_anaphor", "object_is_anaphor", "subject_is_topic"),
    *("demonym", "date", "adjacent", "in_brackets", "qualifier", "phrases"),
    *(
        "cue_in_sentence",
        "cue_around",
        "cue_near",
        "of_no_kind",
        "of_another_kind",
        "of_another_sort",
        "untyped",
        "bias",
    ),
)
_STANDS_FOR = ("pronoun", "nominal", "demonym")
_AROUND, _BEFORE, _AFTER = 4, 6, 2  # words


class Candidate(NamedTuple):
    sentence: Row  # of `SENTENCES`
    head_at: int
    tail_at: int
    relation: int

    @property
    def mentions(self) -> tuple[Row, Row]:
        return self.sentence["mentions"][self.head_at], self.sentence["mentions"][self.tail_at]

    @property
    def triple(self) -> tuple[str, int, str]:
        return self.mentions[0]["entity"], self.relation, self.mentions[1]["entity"]

    def question(self, claim: str, *, is_brief: bool = False) -> Question:
        cited = {"text": self.sentence["text"], "start": self.sentence["start"], "names": []}
        for side, mention in zip(("subject", "object"), self.mentions, strict=True):
            cited |= {f"{side}_span": mention["span"], f"{side}_antecedent": mention["antecedent"]}
            cited["names"].append(mention["label"] if mention["form"] in _STANDS_FOR else None)
        return question(cited, claim, is_brief=is_brief)


@dataclass(frozen=True)
class Candidates:
    rows: list[Candidate]
    features: np.ndarray  # [rows, PRUNING]

    def take(self, chosen: np.ndarray | range) -> Candidates:
        return Candidates([self.rows[at] for at in chosen], self.features[np.array(chosen, int)])


def find_candidates(
    sentences: list[Row],
    pairs: Mapping[int, list[tuple[int, int]]],
    relations: list[CheckedRelation],
    checker: Checker,
    weights: np.ndarray,
    bar: float,
) -> Candidates:
    """Those of the `pairs`, by each sentence's input, whose log odds under the `weights` reach the `bar`."""
    rows, features = [], [np.empty((0, len(PRUNING)), np.float32)]
    symmetric = np.array(
        [relation.is_symmetric and relation.subject.kinds == relation.object.kinds for relation in relations]
    )
    untyped = np.array([one.subject.takes_anything + one.object.takes_anything for one in relations])
    fits: dict[tuple[Any, ...], np.ndarray] = {}

    def fits_of(mention: Row) -> np.ndarray:
        key = (mention["kind"], mention["sort"], mention["form"], *mention["types"])
        if key not in fits:
            fits[key] = np.array([[fit(r.subject, mention), fit(r.object, mention)] for r in relations]).T
        return fits[key]

    for sentence, cues in zip(sentences, _cues(sentences, relations, checker), strict=True):
        mentions = sentence["mentions"]
        own = list(map(fits_of, mentions))
        for head_at, tail_at in _nearest(mentions, pairs.get(sentence["input"], [])):
            sides = np.stack([own[head_at][0], own[tail_at][1]])
            chosen = np.flatnonzero(sides.all(0) & ~(symmetric & (head_at > tail_at)))
            if not len(chosen):
                continue
            head, tail = mentions[head_at], mentions[tail_at]
            doubts = [[not m["kind"], bool(m["kind"]) and m["form"] != "phrase", bool(m["sort"])] for m in (head, tail)]
            first, last = min(head["first"], tail["first"]), max(head["last"], tail["last"])
            later = max(head["first"], tail["first"])
            windows = ((0, len(cues)), (first - _AROUND, last + _AROUND), (later - _BEFORE, last + _AFTER))
            values = np.column_stack(
                [
                    np.tile(_placing(sentence, head_at, tail_at), (len(chosen), 1)),
                    *(cues[max(0, start) : end, chosen].max(0) for start, end in windows),
                    (sides[:, chosen] == DOUBTED).T @ np.array(doubts, float),
                    untyped[chosen],
                    np.ones(len(chosen)),
                ]
            )
            passes = values @ weights >= bar
            rows += [Candidate(sentence, head_at, tail_at, number) for number in chosen[passes].tolist()]
            features.append(values[passes].astype(np.float32))
    return Candidates(rows, np.concatenate(features))


def _nearest(mentions: list[Row], pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Of the pairs of mentions of the same two entities, the nearest."""
    best: dict[tuple[str, str], tuple[int, int]] = {}

    def distance(pair: tuple[int, int]) -> tuple[int, ...]:
        return abs(mentions[pair[0]]["first"] - mentions[pair[1]]["first"]), *pair

    for head_at, tail_at in sorted(pairs, key=distance):
        best.setdefault((mentions[head_at]["entity"], mentions[tail_at]["entity"]), (head_at, tail_at))
    return sorted(best.values())


def _placing(sentence: Row, head_at: int, tail_at: int) -> list[float]:
    mentions, words = sentence["mentions"], sentence["words"]
    head, tail = mentions[head_at], mentions[tail_at]
    low, high = sorted((head_at, tail_at))
    between = mentions[low + 1 : high][: 2 * NEIGHBOURS]
    gap = words[mentions[low]["last"] : mentions[high]["first"]]
    named = [mention for mention in between if mention["form"] != "phrase"]
    is_qualifier = tail["kind"] == "place" and words[tail["first"] - 1] == "," and tail_at > head_at + 1
    return [
        *np.log1p([sum(word.islower() for word in gap), len(named)]),
        *np.log1p([sum(other["kind"] == mention["kind"] for other in named) for mention in (head, tail)]),
        np.log(max(2, sum(mention["form"] != "phrase" for mention in mentions))),
        *(all(other["form"] in ("phrase", "date") for other in mentions[:at]) for at in (head_at, tail_at)),
        head_at < tail_at,
        *(mention["antecedent"] is not None for mention in (head, tail)),
        "topic" in head["cues"],
        tail["form"] == "demonym",
        tail["kind"] == "date",
        not any(map(str.isalpha, gap)),
        gap.count("(") > gap.count(")"),
        is_qualifier and mentions[tail_at - 1]["last"] == tail["first"] - 1,
        sum(mention["form"] == "phrase" for mention in (head, tail)),
    ]


def _cues(sentences: list[Row], relations: list[CheckedRelation], checker: Checker) -> Iterator[np.ndarray]:
    """For each sentence, how like each word is to the likest word of each relation's claims. [words, relations]."""
    plain = lexicon("en").words["function"] - {"born"}

    def telling(words: list[str]) -> list[str]:
        return sorted({word.lower() for word in words if word.isalpha()} - plain)

    own = [telling(re.findall(r"{\w+}|\w+", " ".join([*r.claims, *r.object.classes]))) or ["is"] for r in relations]
    words = sorted({*telling([word for row in sentences for word in row["words"]]), *(w for ws in own for w in ws)})
    numbers, vectors = {word: number for number, word in enumerate(words)}, checker.word_vectors(words)
    likeness = np.stack([(vectors @ vectors[[numbers[word] for word in ws]].T).max(1) for ws in own], 1).round(3)
    likeness = np.vstack([likeness, np.zeros(len(relations))])
    return (likeness[[numbers.get(word.lower(), -1) for word in row["words"]]] for row in sentences)
