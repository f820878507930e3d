"""Make the IRI of an entity that the KB lacks, from what one document shows."""

from urllib.parse import quote

from kgpop.link.lexicon import Lexicon
from kgpop.link.names import fold, name_key
from kgpop.link.text import Referent
from kgpop.workspace.keys import key


def mint(referent: Referent, document: str, base_iri: str, lexicon: Lexicon) -> str:
    """Two documents get the same IRI if they give the same name, kind and qualifier, unless that is ambiguous."""
    name = name_key(referent.name)
    qualifier = fold(referent.qualifier)
    if referent.kind == "place" and referent.within:
        qualifier = qualifier or referent.within.keys[0]
    scope = document if not qualifier and _is_ambiguous(name.split(), referent, lexicon) else ""
    slug = quote(name[:60].strip().replace(" ", "-"), safe="")
    return f"{base_iri}entity/{slug}-{key(name, referent.kind, qualifier, scope)[:12]}"


def _is_ambiguous(words: list[str], referent: Referent, lexicon: Lexicon) -> bool:
    lists = lexicon.words
    if referent.options:
        return True  # the KB shows that the name has another bearer
    if referent.kind == "person":
        names = [word for word in words if word not in lists["titles"]]
        return len(names) < 2 or (len(names) == 2 and not lists["common_surnames"].isdisjoint(names))
    return lexicon.is_generic(" ".join(words)) or (len(words) == 1 and referent.kind not in ("place", "organisation"))
