"""The forms of a word that name the same term."""

import re
import unicodedata

_GREEK = str.maketrans({chr(code): unicodedata.name(chr(code)).split()[-1].lower() for code in range(0x3B1, 0x3CA)})
_BRITISH = [
    (re.compile(british), american)
    for british, american in (("[ao]e(?=..)", "e"), ("(?<=..)our", "or"), ("sulph", "sulf"))
]
_PLURAL = re.compile(r"(?<=[^aeiou])ies$|(?<=ss|sh|ch|.x)es$|(?<=..[^siu])s$")
# What an adjective and its noun end in, as in hypotensive and hypotension, or necrotic and necrosis.
_DERIVED = re.compile(r"(?<=.{5})(?:icity|[ts]ic|sis|se|sia|sy|ic|ia|ive|ion|ism|ian|y)$")


def singular(word: str) -> str:
    return _PLURAL.sub(lambda ending: "y" * (ending[0] == "ies"), word)


def is_adjective(word: str) -> bool:
    """Whether a word is formed as "hypotensive" is, or as a noun made from such a one, like "anesthetics"."""
    return singular(word).endswith(("ic", "ive", "ar", "al", "ory", "ous"))


def stem(word: str) -> str:
    """The same for a folded word's plural, its British spelling, its adjective, and its Greek letters spelled out."""
    word = singular(word).translate(_GREEK)
    for british, american in _BRITISH if len(word) > 5 else ():
        word = british.sub(american, word)
    return _DERIVED.sub("", word)
