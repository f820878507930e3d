"""The KB's ordinary terms, such as "hypotension", which a text writes in lower case and inflects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, permutations

from kgpop.link.entities import Entity, Name
from kgpop.link.lexicon import Lexicon
from kgpop.link.names import name_key

type Stems = tuple[str, ...]
_MOSTLY = 0.7
_IMPROPER = frozenset({"", "concept"})  # the kinds whose names may be terms
_WITNESSES = 3  # entities whose names show that two words mean the same
_MOST_NAMES = 40  # of one entity, that are compared with each other
_SPLIT_LETTERS = 12


class Terms:
    """A name is a term if the KB writes it in lower case, or if texts write most of its class's names so.

    Until texts have shown that, a class is one of terms if few of the KB's entities are people, places and the like.
    A KB that is mostly terms is a terminology. Its own synonyms then teach further ways to write each term.
    """

    def __init__(self, names: Iterable[Name], lexicon: Lexicon, shares: Mapping[str, float]) -> None:
        names = list(names)
        kinds = Counter(name.entity.kind in _IMPROPER for name in names if name.is_label)
        self.usual_share = float(kinds[True] > kinds[False])
        self.by_stems: dict[str, list[Name]] = {}  # joined without spaces, so that "methyl dopa" is "methyldopa"
        self.prefixes: set[str] = set()
        forms: dict[Entity, dict[Stems, Name]] = defaultdict(dict)
        for name in names:
            entity, text = name.entity, name.text
            is_of_terms = entity.kind in _IMPROPER and shares.get(entity.main_class, self.usual_share) >= _MOSTLY
            if text.islower() or (is_of_terms and not (text.isupper() and len(text) < 6)):
                for form in dict.fromkeys([text, " ".join(reversed(text.split(", ")))]):  # "Failure, Renal"
                    stems = tuple(map(lexicon.stem, name_key(form).split()))
                    forms[entity][stems] = name if name.is_label else forms[entity].get(stems, name)
                    self._add(stems, name._replace(text=form))
        self.is_terminology = 2 * len(forms) > kinds.total()
        self.bearers = Counter(word for own in forms.values() for word in {word for stems in own for word in stems})
        if self.is_terminology:
            stated = set(self.by_stems)
            for stems, name in _with_synonyms(forms):
                if "".join(stems) not in stated:
                    self._add(stems, name._replace(is_label=False))
            self.prefixes |= {key[:at] for key in self.by_stems for at in range(1, min(len(key), _SPLIT_LETTERS))}

    def _add(self, stems: Stems, name: Name) -> None:
        self.prefixes.update("".join(stems[:at]) for at in range(1, len(stems)))
        if stems and name not in (known := self.by_stems.setdefault("".join(stems), [])):
            known.append(name)


def _with_synonyms(forms: dict[Entity, dict[Stems, Name]]) -> Iterator[tuple[Stems, Name]]:
    """Each name with one word swapped for another, if several entities have two names that differ in just that way."""
    witnesses: Counter[Stems] = Counter()
    for own in forms.values():
        pairs = (pair for pair in combinations(list(own)[:_MOST_NAMES], 2) if len(pair[0]) == len(pair[1]) > 1)
        swaps = ([words for words in zip(*pair, strict=True) if words[0] != words[1]] for pair in pairs)
        witnesses.update({words for swap in swaps if len(swap) == 1 for words in permutations(swap[0])})
    synonyms: dict[str, list[str]] = defaultdict(list)
    for (word, other), count in sorted(witnesses.items()):
        if count >= _WITNESSES and min(len(word), len(other)) > 3:
            synonyms[word].append(other)
    for stems, name in (form for own in forms.values() for form in own.items() if len(form[0]) > 1):
        for at, word in enumerate(stems):
            yield from (((*stems[:at], other, *stems[at + 1 :]), name) for other in synonyms.get(word, ()))
