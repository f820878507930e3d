"""Find noun phrases with the spaCy pipeline's parser."""

from collections.abc import Iterator
from functools import cache

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from kgpop.annotate.pipeline import locate
from kgpop.errors import InputError

_NO_PART_OF_A_NAME = frozenset({"DET", "PRON", "NUM", "ADV", "PART", "CCONJ", "ADP"})


def noun_chunks(name: str, words: list[str], sentences: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The tokens of each, from after its last determiner, number or the like."""
    nlp = _load(name)
    parsed = nlp.pipe(
        Doc(nlp.vocab, words[start:end], sent_starts=[at == start for at in range(start, end)])
        for start, end in sentences
    )
    for (start, _), doc in zip(sentences, parsed, strict=True):
        for chunk in doc.noun_chunks:
            cuts = (token.i + 1 for token in chunk if token.pos_ in _NO_PART_OF_A_NAME or token.text == ",")
            yield start + max(cuts, default=chunk.start), start + chunk.end


@cache
def _load(name: str) -> Language:
    nlp = spacy.load(locate(name), exclude=["ner", "lemmatizer", "senter"])
    if "parser" not in nlp.pipe_names:
        raise InputError(
            f"A class of the KB has no members, so its mentions are noun phrases, but {name!r} has no parser to find "
            "them. List some members in the KB, or set spacy_model to a pipeline with a parser."
        )
    return nlp
