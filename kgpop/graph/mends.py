"""A curator's mends, as the catalog keeps them. Each is some links, for the linker, and some verdicts."""

import secrets
from collections.abc import Sequence
from typing import Any, Literal

from kgpop.errors import InputError
from kgpop.link.mends import Link
from kgpop.workspace.catalog import Catalog, now

Kind = Literal["merge", "split", "link", "alias", "correct", "add"]


def record_mend(catalog: Catalog, kind: Kind, summary: str, links: list[Link], reviews: list[dict[str, Any]]) -> str:
    """Return its id."""
    mend = {"id": (id_ := secrets.token_hex(4)), "kind": kind, "made_at": now(), "summary": summary}
    catalog.change_mends(added=[mend | {"links": [link._asdict() for link in links], "reviews": reviews}])
    return id_


def undo_mend(catalog: Catalog, mend: str) -> None:
    if mend not in (one["id"] for one in catalog.mends()):
        raise InputError(f"There is no mend {mend!r}; it may have been undone. `kgpop mend list` shows them.")
    catalog.change_mends(dropped=[mend])


def merged_into(iri: str, links: Sequence[Link]) -> str:
    """The entity that all of this one's mentions now refer to."""
    for link in links:
        if link.entity == iri and not link.document:
            iri = link.target
    return iri
