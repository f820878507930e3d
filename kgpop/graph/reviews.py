"""People's verdicts on triples, and the file in which they travel."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pyarrow as pa
import pyoxigraph as ox
from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, ValidationError, field_serializer

from kgpop.errors import ChangedError, InputError
from kgpop.files import open_text
from kgpop.graph.explain import Evidence, Explanation, explain
from kgpop.graph.mends import merged_into
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.link.mends import Link, sentence_hash
from kgpop.workspace.catalog import Catalog
from kgpop.workspace.schemas import REVIEWS

Verdict = Literal["accept", "reject"]
Iri = Annotated[str, AfterValidator(lambda value: ox.NamedNode(value).value)]
_PARTS = ("subject", "predicate", "object")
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
    asked: bool = False  # whether the queue chose the triple, and not the reviewer

    @classmethod
    def of(cls, evidence: Evidence, *, asked: bool = False) -> Self:
        return cls.model_validate(vars(evidence) | {"md5": sentence_hash(evidence.text), "asked": asked})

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
        digits = "milliseconds" if time.microsecond else "seconds"
        return time.astimezone(UTC).isoformat(timespec=digits).replace("+00:00", "Z")


def only_triple(files: SnapshotFiles, subject: str, predicate: str, object: str) -> Explanation:
    found, *others = explain(files, subject, predicate, object)
    if others:
        listed = "".join(f"\n  <{one.subject}> <{one.predicate}> <{one.object}>" for one in (found, *others))
        raise InputError(f"These names match several triples. Give the IRIs of one:{listed}")
    return found


def record_verdict(
    files: SnapshotFiles, triple: Sequence[str], verdict: Verdict | None, *, asked: bool = False, was: str | None = None
) -> str | None:
    """Put a verdict in the catalog, in place of any on the triple, its reverse or its sentence's two mentions.

    `was` is the time of the verdict that the reviewer saw, or "" if there was none. It must still hold.
    Returns the time of the new one.
    """
    if verdict not in ("accept", "reject", None):
        raise InputError(f"There is no verdict {verdict!r}. Use accept or reject.")
    catalog = files.workspace.catalog
    own = [old for old in catalog.reviews() if _triple(old) == tuple(triple) and was in (None, old["reviewed_at"])]
    if own and not verdict:  # its triple may be no candidate now
        catalog.change_reviews(dropped=own)
        return None
    found = only_triple(files, *triple)
    if was not in (None, found.reviewed_at or ""):
        state = f"it was {found.verdict}ed" if found.verdict else "its verdict was withdrawn"
        raise ChangedError(f"This triple has changed since you saw it: {state}. Your choice was not recorded.")
    for mend in catalog.mends():
        if any(_triple(r) == _triple(vars(found)) or r["reviewed_at"] == found.reviewed_at for r in mend["reviews"]):
            raise InputError(f"The verdict on this triple comes from the mend {mend['id']}. Undo that first.")
    seen = Seen.of(found.evidence[0], asked=asked)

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
    catalog.change_reviews(dropped=filter(is_replaced, catalog.reviews()), added=(rows := _rows(added)))
    return rows[0]["reviewed_at"] if rows else None


def _is_same_entity(reviewed: str, iri: str) -> bool:
    """One whose name was forgotten is known by the hash that ends its IRI."""
    return reviewed == iri or reviewed.endswith(f"entity/forgotten{iri[-13:]}")


def import_reviews(files: SnapshotFiles, path: Path) -> None:
    """All of them or none."""
    catalog, read = files.workspace.catalog, _read_reviews(path)
    _refuse_idle(files, path, {line: review for line, review in read.items() if not review.evidence})
    known = [Review.model_validate(row) for row in catalog.reviews()]
    in_order = sorted([*known, *read.values()], key=lambda review: review.reviewed_at)
    catalog.change_reviews(added=_rows({_triple(vars(review)): review for review in in_order}.values()))


def reviews_table(catalog: Catalog, links: Sequence[Link] = ()) -> pa.Table:
    """Those of the mends too, which outrank the others. A verdict follows an entity that `links` merge into another."""
    of_mends = (review | {"mend": mend["id"]} for mend in catalog.mends() for review in mend["reviews"])
    rows = (
        review | {side: merged_into(review[side], links) for side in ("subject", "object")}
        for review in (*sorted(catalog.reviews(), key=lambda review: review["reviewed_at"]), *of_mends)
    )
    return pa.Table.from_pylist(list({_triple(row): row for row in rows}.values()), REVIEWS)


def _refuse_idle(files: SnapshotFiles, path: Path, reviews: dict[int, Review]) -> None:
    """Of verdicts that cite no sentence, a rejection bars its triple, but an acceptance needs a candidate."""
    if not reviews:
        return
    with files.engine() as db:
        db.attach(reviews=pa.Table.from_pylist(_rows(reviews.values()), REVIEWS))
        idle = set(map(_triple, db.rows("idle_reviews", predicates=files.snapshot.counts["predicates"])))
    if lines := [line for line, review in reviews.items() if _triple(vars(review)) in idle]:
        raise InputError(
            f"{path}, line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:50]))}{' and more' * (len(lines) > 50)}: "
            "the relation is not read here, or the accepted fact was never extracted and cites no sentence. "
            "Nothing was imported. Take those lines out, and add such a fact with `kgpop mend add`."
        )


def _triple(review: dict[str, Any]) -> tuple[str, ...]:
    return tuple(review[part] for part in _PARTS)


def _rows(reviews: Iterable[Review]) -> list[dict[str, Any]]:
    return [review.model_dump(mode="json") for review in reviews]


def _read_reviews(path: Path) -> dict[int, Review]:
    """Read JSON Lines, by their numbers."""
    reviews = {}
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    reviews[number] = Review.model_validate(json.loads(line))
            except ValueError as error:
                problem = error.errors()[0] if isinstance(error, ValidationError) else None
                reason = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" if problem else error
                raise InputError(
                    f"{path}, line {number}: {reason}. Give an object with the IRIs subject, predicate and object, "
                    "and the verdict accept or reject."
                ) from None
    return reviews
