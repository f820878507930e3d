"""One document as the linker sees it, and the mentions and referents found in it."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

from kgpop.link.entities import Entity
from kgpop.link.names import fold
from kgpop.titles import layout


@lru_cache(maxsize=1 << 18)
def _is_capitalised(word: str) -> bool:
    """As "eBay" is too."""
    return word[:2] != word[:2].lower()


class Text:
    """A row of `DOCUMENTS` with its row of `ANNOTATIONS`. A token range is half open."""

    def __init__(self, row: dict[str, Any]) -> None:
        self.id: str = row["id"]
        self.title: str = row["title"]
        self.layout = layout(row["text"], row["title"])
        self.text = self.layout.whole
        self.starts: list[int] = row["starts"]
        self.ends: list[int] = row["ends"]
        self.words = list(map(self.text.__getitem__, map(slice, self.starts, self.ends, strict=True)))
        self.keys = list(map(fold, self.words))
        self.capital = list(map(_is_capitalised, self.words))
        self.sentences: list[tuple[int, int]] = list(pairwise([*row["sentences"], len(self.words)]))
        self.entities: list[tuple[int, int, str]] = [(e["first"], e["last"], e["label"]) for e in row["entities"]]
        self.labels = [""] * len(self.words)  # NER's, of each token
        for first, last, label in self.entities:
            self.labels[first:last] = [label] * (last - first)
        self.given_ids: dict[tuple[int, int], str] = {
            (e["first"], e["last"]): e["id"] for e in row["entities"] if e["id"]
        }
        has_title = bool(self.starts) and self.starts[-1] >= self.layout.title_start
        self.title_sentence = len(self.sentences) - 1 if has_title else -1

    @cached_property
    def quoted(self) -> list[bool]:
        """Whether each token lies within quotation marks, which a paragraph's end closes."""
        inside, found = False, []
        for at, word in enumerate(self.words):
            inside = inside and "\n" not in self.text[self.ends[at - 1] : self.starts[at]].replace("\n", "", 1)
            inside = word == "“" or (word != "”" and inside != (word == '"'))
            found.append(inside)
        return found

    def span(self, first: int, last: int) -> list[int]:
        """The tokens' offsets as they are stored."""
        start = self.layout.stored(self.starts[first])
        return [start, start + self.ends[last - 1] - self.starts[first]]

    def tokens(self, start: int, end: int) -> tuple[int, int]:
        """Those that a range of `text` touches."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def sentence_of(self, token: int) -> int:
        return bisect_right(self.sentences, token, key=lambda bounds: bounds[0]) - 1

    def written(self, first: int, last: int) -> str:
        return self.text[self.starts[first] : self.ends[last - 1]]

    def word(self, token: int) -> str:
        return self.words[token] if 0 <= token < len(self.words) else ""

    def key(self, first: int, last: int) -> str:
        if last == first + 1:
            return self.keys[first]
        return " ".join(filter(None, self.keys[first:last])).removeprefix("the ")

    def surface(self, first: int, last: int) -> str:
        if last == first + 1:
            return self.words[first]
        return " ".join(self.written(first, last).split())


@dataclass(slots=True, eq=False)
class Referent:
    """What some mentions of one document refer to."""

    name: str
    keys: list[str]  # of its full names, the best first
    named_at: Mention | None = None  # its first mention by name
    kind: str = ""  # as the text shows it
    sort: str = ""
    noun: str = ""  # as in "is a film"
    use: str = ""  # of a term: as a verb, as a modifier, modified, or as a noun by itself
    firm: bool = False  # whether the kind comes from the wording, and not only from NER
    is_custom: bool = False  # whether the kind is a label of the user's own NER or records
    only_in_headlines: bool = True
    is_topic: bool = False
    qualifier: str = ""  # what a title puts in brackets
    within: Referent | None = None  # the place after the comma in "Rome, Georgia"
    entity: Entity | None = None
    iri: str = ""  # that a mend gives it
    certainty: float = 1.0  # that `entity` is right, or that the KB lacks it
    options: list[tuple[Entity, float]] = field(default_factory=list)  # KB entities, scored without the context

    @property
    def best_kind(self) -> str:
        """The KB's, unless NER gave one of the user's own, which new entities then share."""
        return self.kind if self.is_custom or not self.entity else self.entity.kind or self.kind

    @property
    def best_sort(self) -> str:
        return (self.entity.sort if self.entity else "") or self.sort

    @property
    def classes(self) -> set[str]:
        return {
            self.kind,
            *(self.entity.class_labels if self.entity else ()),
            *(self.entity.nouns if self.entity else ()),
        }


@dataclass(slots=True, eq=False)
class Mention:
    first: int
    last: int
    sentence: int
    form: str  # name, short, acronym, demonym, common, pronoun or nominal
    label: str = ""  # NER's
    is_topic: bool = False
    doubtful: bool = False  # its capital may only mark the start of the sentence, or it may be part of a longer name
    in_headline: bool = False  # where capitals do not show that it is a name
    referent: Referent | None = None
    certainty: float = 1.0  # that it refers to `referent`
