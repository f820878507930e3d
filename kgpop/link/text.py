"""One document as the linker sees it, and the mentions and referents found in it."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from kgpop.link.index import Entity
from kgpop.link.names import fold


class Text:
    """A row of `DOCUMENTS` with its row of `ANNOTATIONS`. A token range is half open."""

    def __init__(self, row: dict[str, Any]) -> None:
        self.id: str = row["id"]
        self.title: str = row["title"]
        self.text: str = row["text"]
        self.starts: list[int] = row["starts"]
        self.ends: list[int] = row["ends"]
        self.words = [self.text[start:end] for start, end in zip(self.starts, self.ends, strict=True)]
        self.keys = list(map(fold, self.words))
        self.capital = [word[0].isupper() for word in self.words]
        self.sentences: list[tuple[int, int]] = list(pairwise([*row["sentences"], len(self.words)]))
        self.entities: list[tuple[int, int, str]] = [(e["first"], e["last"], e["label"]) for e in row["entities"]]

    def word(self, token: int) -> str:
        return self.words[token] if 0 <= token < len(self.words) else ""

    def key(self, first: int, last: int) -> str:
        return " ".join(filter(None, self.keys[first:last])).removeprefix("the ")

    def surface(self, first: int, last: int) -> str:
        if last == first + 1:
            return self.words[first]
        return " ".join(self.text[self.starts[first] : self.ends[last - 1]].split())


@dataclass(slots=True, eq=False)
class Referent:
    """What some mentions of one document refer to."""

    name: str
    keys: list[str]  # of its full names, the best first
    named_at: Mention | None = None  # its first mention by name
    kind: str = ""  # as the text shows it
    sort: str = ""
    noun: str = ""  # as in "is a film"
    firm: bool = False  # whether the kind comes from the wording, and not only from NER
    is_topic: bool = False
    qualifier: str = ""  # what a title puts in brackets
    within: Referent | None = None  # the place after the comma in "Rome, Georgia"
    entity: Entity | None = None
    certainty: float = 1.0  # that `entity` is right, or that the KB lacks it
    options: list[tuple[Entity, float]] = field(default_factory=list)  # KB entities, scored without the context

    @property
    def best_kind(self) -> str:
        return (self.entity.kind if self.entity else "") or self.kind


@dataclass(slots=True, eq=False)
class Mention:
    first: int
    last: int
    sentence: int
    form: str  # name, short, acronym, demonym, common, pronoun or nominal
    label: str = ""  # NER's
    is_topic: bool = False
    doubtful: bool = False  # its capital may only mark the start of the sentence, or it may be part of a longer name
    referent: Referent | None = None
    certainty: float = 1.0  # that it refers to `referent`
