"""People's verdicts on triples, and the file in which they travel."""

import hashlib
import json
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import pyarrow as pa
import pyoxigraph as ox
from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, ValidationError, field_serializer

from kgpop.errors import InputError
from kgpop.files import open_text
from kgpop.graph.explain import explain
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.workspace.catalog import Catalog
from kgpop.workspace.schemas import REVIEWS

Verdict = Literal["accept", "reject"]
Iri = Annotated[str, AfterValidator(lambda value: ox.NamedNode(value).value)]
Offset = Annotated[int, Field(ge=0, lt=2**31)]


def _now() -> datetime:
    return datetime.now(UTC)


class Seen(BaseModel):
    """Where the sentence that the reviewer saw stands. Its text is not kept, so that a document can be forgotten."""

    document: str
    start: Offset
    md5: str
    subject_span: tuple[Offset, Offset]
    object_span: tuple[Offset, Offset]

    @property
    def mentions(self) -> tuple[str, list[int]]:
        """The sentence and its two mentions, wherever it stands."""
        return self.md5, [edge - self.start for edge in (*self.subject_span, *self.object_span)]


class Review(BaseModel):
    subject: Iri
    predicate: Iri
    object: Iri
    verdict: Verdict
    reviewed_at: AwareDatetime = Field(default_factory=_now)
    evidence: Seen | None = None

    @field_serializer("reviewed_at")
    def _in_utc(self, time: datetime) -> str:
        return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def record_verdict(files: SnapshotFiles, subject: str, predicate: str, object: str, verdict: Verdict | None) -> None:
    """Put a verdict in the catalog, in place of any on the triple, its reverse or its sentence's two mentions."""
    if verdict not in ("accept", "reject", None):
        raise InputError(f"There is no verdict {verdict!r}. Use accept or reject.")
    found, *others = explain(files, subject, predicate, object)
    if others:
        listed = "".join(f"\n  <{one.subject}> <{one.predicate}> <{one.object}>" for one in (found, *others))
        raise InputError(f"These names match several triples. Give the IRIs of one:{listed}")
    lead, catalog = found.evidence[0], files.workspace.catalog
    seen = Seen.model_validate(vars(lead) | {"md5": hashlib.md5(lead.text.encode(), usedforsecurity=False).hexdigest()})

    def is_replaced(old: dict[str, Any]) -> bool:
        pair = old["subject"], old["object"]
        is_reverse = pair == (found.object, found.subject) and old["reviewed_at"] == found.reviewed_at
        is_followed = found.verdict and old["evidence"] and Seen(**old["evidence"]).mentions == seen.mentions
        is_same = bool(is_followed) or all(map(_is_same_entity, pair, (found.subject, found.object), strict=True))
        return is_reverse or (is_same and old["predicate"] == found.predicate)

    added = (
        [Review.model_validate(vars(found) | {"verdict": verdict, "reviewed_at": _now(), "evidence": seen})]
        if verdict
        else []
    )
    catalog.change_reviews(dropped=filter(is_replaced, catalog.reviews()), added=_rows(added))


def _is_same_entity(reviewed: str, iri: str) -> bool:
    """One whose name was forgotten is known by the hash that ends its IRI."""
    return reviewed == iri or reviewed.endswith(f"entity/forgotten{iri[-13:]}")


def import_reviews(catalog: Catalog, path: Path) -> None:
    known = [Review.model_validate(row) for row in catalog.reviews()]
    in_order = sorted([*known, *_read_reviews(path)], key=lambda review: review.reviewed_at)
    catalog.change_reviews(added=_rows({(r.subject, r.predicate, r.object): r for r in in_order}.values()))


def _rows(reviews: Iterable[Review]) -> list[dict[str, Any]]:
    return [review.model_dump(mode="json") for review in reviews]


def reviews_table(catalog: Catalog) -> pa.Table:
    return pa.Table.from_pylist(catalog.reviews(), REVIEWS)


def _read_reviews(path: Path) -> list[Review]:
    """Read JSON Lines, all of them or none."""
    reviews = []
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            try:
                reviews += [Review.model_validate(json.loads(line))] if line.strip() else []
            except ValueError as error:
                problem = error.errors()[0] if isinstance(error, ValidationError) else None
                reason = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" if problem else error
                raise InputError(
                    f"{path}, line {number}: {reason}. Give an object with the IRIs subject, predicate and object, "
                    "and the verdict accept or reject."
                ) from None
    return reviews
