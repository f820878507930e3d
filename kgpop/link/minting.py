"""Make the IRI of an entity that the KB lacks, from what one document shows."""

from typing import NamedTuple
from urllib.parse import quote

from kgpop.link.lexicon import Lexicon
from kgpop.link.names import fold, name_key
from kgpop.link.text import Referent
from kgpop.workspace.keys import key

_KINDS = frozendict(organization="organisation", creativework="work")  # by the classes that the graph gives them


class Minting(NamedTuple):
    base_iri: str
    classes: bool | list[str] = True  # of the new entities that may take part in facts

    def allows(self, referent: Referent) -> bool:
        if isinstance(self.classes, bool):
            return self.classes
        return any(_KINDS.get(name, name) in (referent.kind, referent.sort) for name in map(fold, self.classes))

    def iri(self, referent: Referent, document: str, lexicon: Lexicon) -> str:
        """Two documents get the same IRI if they give the same name, kind and qualifier, unless that is ambiguous."""
        name, bare = name_key(referent.name), name_key(lexicon.bare(referent.name, referent.kind))
        if referent.is_custom:
            name = lexicon.singular(name)
        elif bare != name and not _is_ambiguous(bare.split(), referent, lexicon):  # "John Q. Smith" keeps his initial
            name = bare
        qualifier = fold(referent.qualifier)
        if referent.kind == "place" and referent.within:
            qualifier = qualifier or referent.within.keys[0]
        scope = document if not qualifier and _is_ambiguous(name.split(), referent, lexicon) else ""
        return self.named(name, key(name, referent.kind, qualifier, scope))

    def named(self, name: str, digest: str) -> str:
        return f"{self.base_iri}entity/{quote(name[:60].strip().replace(' ', '-'), safe='')}-{digest[:12]}"


def _is_ambiguous(words: list[str], referent: Referent, lexicon: Lexicon) -> bool:
    lists = lexicon.words
    if referent.is_custom:
        return False
    if referent.options:
        return True  # the KB shows that the name has another bearer
    if referent.kind == "person":
        names = [word for word in words if word not in lists["titles"]]
        return len(names) < 2 or (len(names) == 2 and not lists["common_surnames"].isdisjoint(names))
    return lexicon.is_generic(" ".join(words)) or (len(words) == 1 and referent.kind not in ("place", "organisation"))
