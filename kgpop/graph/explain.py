"""Say why a triple is, or is not, in the graph."""

from dataclasses import dataclass
from typing import Any

from kgpop.dates import DATE_IRI
from kgpop.errors import InputError
from kgpop.graph.missing import why_missing
from kgpop.graph.snapshot import SnapshotFiles

_REASONS = {
    "published": "Published: its confidence reaches the threshold of {threshold}.",
    "accepted": "Published: a reviewer accepted it.",
    "replacing": "Published: a reviewer accepted it, in place of the KB's value, {rival}.",
    "pending": "Its verdict has been withdrawn, and the graph is being brought up to date.",
    "rejected": "Not published: a reviewer rejected it.",
    "uncertain": "Not published: its confidence is below the threshold of {threshold}.",
    "unconfirmed": "Not published: the checker does not find that the sentence states it.",
    "ill-typed": "Not published: it breaks the domain or range that the KB declares for this relation.",
    "conflict": "Not published: the relation takes one value, and the KB says {rival}. The KB may be out of date.",
    "outranked": "Not published: the relation takes one value, and {rival} is better supported.",
}


@dataclass(frozen=True)
class Evidence:
    """A sentence that supports a triple. Spans are offsets into the document, or into its `field`."""

    document: str
    start: int
    end: int
    page: int | None  # of a PDF
    text: str
    subject_span: list[int]
    object_span: list[int]
    subject_antecedent: list[int] | None
    object_antecedent: list[int] | None
    keywords: list[list[int]]  # the words that IKSA weighed above the mean
    field: str | None = None  # "title", for evidence in a separate title

    def quote(self, span: list[int]) -> str:
        return self.text[span[0] - self.start : span[1] - self.start]


@dataclass(frozen=True)
class Explanation:
    subject: str
    predicate: str
    object: str
    subject_label: str
    predicate_label: str
    object_label: str
    confidence: float
    text_score: float  # how clearly the best sentence states it
    in_kb: bool
    status: str
    verdict: str | None  # a reviewer's
    reviewed_at: str | None
    reason: str
    evidence: list[Evidence]


def explain(files: SnapshotFiles, subject: str, predicate: str, object: str) -> list[Explanation]:
    """Explain each candidate that the three IRIs or labels match. A label can match several."""
    with files.engine() as db:
        db.create("explained", subject=subject.strip("<>"), predicate=predicate.strip("<>"), object=object.strip("<>"))
        db.alias("explained", "chosen")
        rows = sorted(db.rows("cited"), key=lambda row: (-row["confidence"], row["subject"], row["object"]))
    if not rows:
        reason = why_missing(files, *(part.strip("<>") for part in (subject, predicate, object)))
        raise InputError(f"({subject}, {predicate}, {object}) is not published. {reason}")
    return [_explanation(row, files.snapshot.settings["min_confidence"]) for row in rows]


def _explanation(row: dict[str, Any], threshold: float) -> Explanation:
    rival = row["rival_label"] or (row["rival"] or "").removeprefix(DATE_IRI)
    case = row["status"] if row["verdict"] != "accept" else "replacing" if rival else "accepted"
    reason = _REASONS[case].format(threshold=threshold, rival=rival)
    row |= {"reason": reason, "evidence": [_fill(Evidence, cited) for cited in row["evidence"]]}
    return _fill(Explanation, row)


def _fill(cls: Any, row: dict[str, Any]) -> Any:
    return cls(**{name: row[name] for name in cls.__dataclass_fields__})
