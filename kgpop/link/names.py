"""The form in which names are compared: lower-case words without accents or punctuation."""

import re
import unicodedata
from functools import lru_cache

_MARKS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+|[&+#]")
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ß": "ss"}  # with no accent to take off
_PLAIN_LETTERS = str.maketrans(_LETTERS)


def plain(text: str) -> str:
    """The text in lower case, without accents."""
    if text.isascii():
        return text.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(_PLAIN_LETTERS)


@lru_cache(maxsize=1 << 18)
def fold(text: str) -> str:
    """Fold "Saint-Étienne" to "saint etienne". Punctuation alone folds to the empty string."""
    return " ".join(_WORD.findall(plain(text)))


def word_patterns(text: str) -> list[str]:
    """For each word, a regular expression that finds it in a name without capitals and accents."""
    others = {own: letter for letter, own in _LETTERS.items()}
    letters = (
        re.findall("|".join([*(own for own in others if len(own) > 1), "."]), word) for word in fold(text).split()
    )

    def pattern(part: str) -> str:
        spelt = "".join(f"[{letter}{others.get(letter, '')}]" for letter in part)
        return f"(?:{spelt}|{others[part]})" if len(part) > 1 else spelt

    return ["".join(map(pattern, word)) for word in letters]


def name_key(name: str) -> str:
    """Fold a whole name, without a leading "the"."""
    return fold.__wrapped__(name).removeprefix("the ")


def split_qualifier(title: str) -> tuple[str, str]:
    """Split "Mercury (planet)" into the name and what tells it from its namesakes."""
    name, bracket, qualifier = title.rpartition(" (")
    return (name, qualifier[:-1]) if bracket and qualifier.endswith(")") else (title, "")
