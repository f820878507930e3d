"""Find the abbreviations that a document defines, by the method of Schwartz and Hearst (2003)."""

from kgpop.link.text import Text

_LONGEST = 10  # characters
_ENDS = frozenset("),;")


def find_abbreviations(text: Text) -> dict[str, tuple[int, int]]:
    """The tokens of each short form's long form, from "clozapine (CLZ)" or "CLZ (clozapine)"."""
    found: dict[str, tuple[int, int]] = {}
    words = text.words
    for start, end in text.sentences if "(" in words else ():
        for bracket in [at for at in range(start + 1, end - 2) if words[at] == "("]:
            close = next((at for at in range(bracket + 2, min(end, bracket + 12)) if words[at] in _ENDS), 0)
            if not close:
                continue
            inside, before = text.surface(bracket + 1, close), words[bracket - 1]
            if _is_short(inside) and (first := _long_form(text, inside, start, bracket)) is not None:
                found.setdefault(inside, (first, bracket))
            elif before.isupper() and _is_short(before) and _long_form(text, before, bracket + 1, close) == bracket + 1:
                found.setdefault(before, (bracket + 1, close))
    return found


def _is_short(form: str) -> bool:
    """A word such as "Paris" is none, though two letters such as "Li" may be."""
    is_word = form[1:].islower() and len(form) > 3
    return 2 <= len(form) <= _LONGEST and form[0].isalnum() and form != form.lower() and " " not in form and not is_word


def _long_form(text: Text, short: str, start: int, end: int) -> int | None:
    """The first of the tokens before `end` that hold the short form's letters in order, the first starting a word."""
    letters = [letter for letter in short.lower() if letter.isalnum()]
    left, length = min(len(letters) + 5, 2 * len(letters)), 0
    for token in range(end - 1, start - 1, -1):
        key = text.keys[token]
        if (left := left - bool(key)) < 0 or text.words[token] in "();":
            break
        for at in range(len(key) - 1, -1, -1):
            length += 1
            if key[at] == letters[-1] and (len(letters) > 1 or at == 0):
                letters.pop()
                if not letters:
                    return token if length > len(short) else None
    return None
