"""A relation as the checker reads it: its claims, what may stand on either side, and what its confidence rests on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from kgpop.bags.relations import Relation
from kgpop.check.wordings import word
from kgpop.link.schema import NAMED_KINDS, Description, Role, kind_named

MOST_CLAIMS = 3


@dataclass(frozen=True)
class CheckedRelation:
    iri: str
    label: str
    claims: list[str]  # the first is asked first, and the others unless its answer leaves no hope
    subject: Role
    object: Role
    is_symmetric: bool = False
    is_explained: bool = False  # by a comment, or by a claim of the user's own
    weights: dict[str, float] = field(default_factory=dict)  # added to the shipped ones
    facts: int = 0  # the KB's, that a sentence of the training sample may state

    @classmethod
    def of(cls, description: Description, own_claims: Mapping[str, str]) -> Self:
        """From the description alone. A claim of the user's own replaces those that kgpop would make."""
        wording, own = word(description), own_claims.get(description.iri) or own_claims.get(description.label)
        subject = _with_noun(description.subject, wording.subject)
        object_ = _with_noun(description.object, wording.object)
        claims = [own] if own else wording.claims[:MOST_CLAIMS]
        return cls(
            description.iri,
            description.label,
            claims,
            subject,
            object_,
            description.is_symmetric,
            bool(own or wording.is_explained),
        )

    @classmethod
    def parse(cls, stored: dict[str, Any]) -> Self:
        roles: dict[str, Any] = {side: Role(**stored[side]) for side in ("subject", "object")}
        return cls(**stored | roles)

    @property
    def roles(self) -> tuple[Role, Role]:
        return self.subject, self.object

    @property
    def basis(self) -> str:
        adjusted = f", adjusted to {self.facts:,} known fact{'s' * (self.facts > 1)}"
        return "the shipped calibration" + (adjusted if self.facts else " alone")

    @property
    def relation(self) -> Relation:
        return Relation(self.iri, self.label, self.facts, self.subject.kinds, self.object.kinds)


def _with_noun(role: Role, noun: str) -> Role:
    """A comment's "school or university" says more than the range "organisation", and stands in for a missing one."""
    kind = kind_named(noun)
    if role.classes:
        return (
            replace(role, classes=[noun])
            if kind in role.kinds and noun != "someone" and not (role.types or role.is_open)
            else role
        )
    kinds = sorted({kind_named(part) for part in noun.split(" or ")})
    return Role([noun], kinds) if kind in NAMED_KINDS and {*kinds} <= {*NAMED_KINDS} else role
