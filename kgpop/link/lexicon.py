"""What the linker knows of a language. For one without word lists, the rules that use them are off."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from importlib import resources

from kgpop.link.english.morphology import is_adjective, singular, stem
from kgpop.link.names import fold, name_key

_INITIAL = re.compile(r"[A-Z]\.|[A-HJ-UWYZ]")
_PHRASE_END = re.compile(r" (?:of|in|by|from|for|on|at|with|to|that|which|who|and|based|located)\b|[,(;/]")


class Lexicon:
    """An entity's *sort* is what a noun says it is, such as film or settlement. A *kind* groups sorts."""

    def __init__(self, language: str) -> None:
        self.english = language == "en"
        self.sort_of: dict[str, str] = {}  # by noun
        self.kind_of: dict[str, str] = {"": ""}  # by sort
        for head, nouns in self._lines("nouns"):
            kind, sort = head.split()
            self.kind_of[sort] = kind
            self.sort_of |= dict.fromkeys(nouns.split(), sort)
        self.demonyms = {
            fold(adjective): [name_key(name) for name in names.split(", ")]
            for names, adjectives in self._lines("demonyms")
            for adjective in adjectives.split(", ")
        }
        self.place_names = {name_key(name): name for names, _ in self._lines("demonyms") for name in names.split(", ")}
        self.words: dict[str, frozenset[str]] = defaultdict(frozenset)
        self.words |= {name: frozenset(words.split()) for name, words in self._lines("words")}
        common = (self.words[name] for name in ("function", "compass", "common_places", "generic"))
        self._generic = frozenset(self.sort_of).union(*common)
        self.plain = self.words["function"] | self.words["calendar"]  # the words that name nothing
        self.genders = {name: gender for gender, names in self._lines("forenames") for name in names.split()}
        self.people = frozenset(noun for noun, sort in self.sort_of.items() if sort == "person").union(
            *(self.words[name] for name in ("titles", "offices", "relatives", "male", "female"))
        )
        cues = (self.words[name] for name in ("negations", "hypotheticals", "attempts"))
        self.hedges = frozenset(map(fold, frozenset(["would"]).union(*cues)))
        self.sort = lru_cache(1 << 17)(self._sort)
        self.stems = lru_cache(1 << 17)(lambda key: "".join(map(self.stem, key.split())))
        self.stem, self.singular = (lru_cache(1 << 17)(form) if self.english else str for form in (stem, singular))

    def is_adjective(self, word: str) -> bool:
        return self.english and is_adjective(word)

    def bare(self, name: str, kind: str) -> str:
        """A name without what writers add or leave out at will: "Dr.", a middle initial, or "Ltd."."""
        words = name.split()
        if kind == "person" and len(words) > 2:
            words = words[fold(words[0]) in self.words["honorifics"] :]
            if len(words[0].rstrip(".")) > 1 and len(words[-1].rstrip(".")) > 1:
                words = [word for word in words if not _INITIAL.fullmatch(word)]
        while kind == "organisation" and len(words) > 1 and fold(words[-1]).replace(" ", "") in self.words["legal"]:
            if words[-2] in ("&", "and"):
                break
            words = words[:-1]
        return " ".join(words).rstrip(",")

    def head_noun(self, phrase: str) -> str:
        """The known noun that a phrase such as "urban municipality of Germany" is about, or the empty string."""
        return noun if (noun := _head(phrase)[0]) in self.sort_of else ""

    def _sort(self, phrase: str) -> str:
        """The sort that a noun phrase names. "Radio station" is of another sort than "station"."""
        noun, compound = _head(phrase)
        return self.sort_of.get(compound) or self.sort_of.get(noun, "")

    def is_generic(self, key: str) -> bool:
        """Whether a name is made of words that many names have, as "City Council" and "Washington County" are."""
        return self._generic.issuperset(key.split())

    def _lines(self, name: str) -> list[tuple[str, str]]:
        if not self.english:
            return []
        lines = resources.files("kgpop.link").joinpath(f"english/{name}.txt").read_text("utf-8").splitlines()
        return [(head, rest) for head, _, rest in (line.partition(": ") for line in lines if line[0] != "#")]


@lru_cache(maxsize=1 << 16)
def _head(phrase: str) -> tuple[str, str]:
    """The last word of a phrase's main part, and its last two."""
    parts = _PHRASE_END.split(phrase.lower(), maxsplit=1)[0].split()
    return "".join(parts[-1:]), "_".join(parts[-2:])


@cache
def lexicon(language: str) -> Lexicon:
    return Lexicon(language)
