"""Turn what a curator asks for into mends. Entities are named by IRIs or names, and mentions by offsets or words."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

from kgpop.bags.relations import Relation
from kgpop.dates import DATE_IRI, parse_date
from kgpop.errors import InputError
from kgpop.graph.mends import Kind, record_mend, undo_mend
from kgpop.graph.missing import relation_called
from kgpop.graph.reviews import Review, Seen, only_triple
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.link.documents import described_mentions
from kgpop.link.mends import Link, sentence_hash
from kgpop.link.names import name_key
from kgpop.link.text import Referent, Text
from kgpop.steps import linking
from kgpop.steps.job import Job
from kgpop.steps.shard import kb_index
from kgpop.titles import IN_TITLE
from kgpop.workspace.keys import key

type Span = str | tuple[int, int]  # words that stand once in a document, or their offsets
_LONGEST = 300  # characters of a name
_LISTED = 10


class Entity(NamedTuple):
    iri: str
    label: str
    kind: str
    in_kb: bool = False

    def link(self, words: str, **which: Any) -> Link:
        return Link(self.iri, self.label, self.kind, words, **which)


class Place(NamedTuple):
    """Whole tokens of one sentence."""

    text: Text
    sentence: tuple[int, int]
    first: int
    last: int

    @property
    def words(self) -> str:
        return self.text.surface(self.first, self.last)

    @property
    def span(self) -> list[int]:
        return self.text.span(self.first, self.last)

    @property
    def sentence_hash(self) -> str:
        return sentence_hash(self.text.written(*self.sentence))

    def link(self, target: Entity) -> Link:
        start, end = (edge - self.text.span(*self.sentence)[0] for edge in self.span)
        return target.link(self.words, document=self.text.id, sentence=self.sentence_hash, start=start, end=end)


@dataclass(frozen=True)
class Mender:
    """Each method checks a request against a snapshot, records its mend, has it published, and returns its id."""

    files: SnapshotFiles
    publish: Callable[[], object]

    def merge(self, entity: str, into: str) -> str:
        gone, kept = self._entity(entity), self._entity(into)
        if gone.iri == kept.iri:
            raise InputError(f"{entity!r} and {into!r} are one entity already.")
        if gone.in_kb and not kept.in_kb:
            gone, kept = kept, gone
        return self._record("merge", f"{gone.label} is {kept.label}.", [kept.link(gone.label, entity=gone.iri)])

    def split(self, entity: str, documents: list[str], into: str | None = None) -> str:
        whole, ids = self._entity(entity), sorted({self.files.workspace.find_document(name) for name in documents})
        with self.files.engine() as db:
            db.attach(sentences=self.files.sentences)
            naming = db.table("documents_mentioning", iri=whole.iri, ids=ids)["document"].to_pylist()
        if not ids or (others := [id_ for id_ in ids if id_ not in naming]):
            where = f"{others[0]!r} does not mention it beside another entity" if ids else "no document is given"
            raise InputError(f"{whole.label} cannot be split: {where}. Give documents that `kgpop explain` cites.")
        part = self._entity(into) if into else self._new(whole.label, whole.kind, whole.iri, ids)
        summary = f"In {len(ids):,} document{'s' * (len(ids) > 1)}, {whole.label} is {_called(part, into)}."
        return self._record("split", summary, [part.link(whole.label, entity=whole.iri, document=id_) for id_ in ids])

    def link(self, document: str, mention: Span, entity: str | None = None, field: str | None = None) -> str:
        text = linking.text_of(self._job, self.files, document)
        place = _only(_places(text, mention, field), mention)
        if entity:
            target = self._entity(entity)
        else:
            was = self._mentioned(text).get(tuple(place.span))
            target = self._new(place.words, was.kind if was else "", text.id, place.span)
        return self._record("link", f"One mention, {place.words}, is {_called(target, entity)}.", [place.link(target)])

    def alias(self, entity: str, name: str) -> str:
        target, name = self._entity(entity), " ".join(name.split())
        if not name_key(name) or len(name) > _LONGEST:
            raise InputError(f"An alias needs a letter or a digit, and at most {_LONGEST} characters.")
        return self._record("alias", f"{target.label} is also called {name}.", [target.link(name)])

    def correct(
        self, subject: str, predicate: str, object: str, relation: str | None = None, reverse: bool = False
    ) -> str:
        old = only_triple(self.files, subject, predicate, object)
        new, seen = relation_called(self.files, relation or old.predicate), Seen.of(old.evidence[0])
        wrong = Review(subject=old.subject, predicate=old.predicate, object=old.object, verdict="reject", evidence=seen)
        later = wrong.reviewed_at + timedelta(milliseconds=1)  # so that it holds where the two are inverses
        right = wrong.model_copy(update={"predicate": new.iri, "verdict": "accept", "reviewed_at": later})
        labels = old.subject_label, old.object_label
        if reverse:
            turned = seen.model_copy(update={"subject_span": seen.object_span, "object_span": seen.subject_span})
            right = right.model_copy(update={"subject": old.object, "object": old.subject, "evidence": turned})
        elif new.iri == old.predicate:
            raise InputError("That would change nothing. Give another relation, or reverse the fact.")
        _check_dates(right, new)
        was, now = f" | {old.predicate_label} | ".join(labels), f" | {new.label} | ".join(labels[:: 1 - 2 * reverse])
        return self._record("correct", f"Not {was}, but {now}.", [], [wrong, right])

    def add(self, document: str, subject: Span, predicate: str, object: Span, field: str | None = None) -> str:
        text, relation = linking.text_of(self._job, self.files, document), relation_called(self.files, predicate)
        heads, tails = _places(text, subject, field), _places(text, object, field)
        pairs = [(h, t) for h in heads for t in tails if h.sentence == t.sentence]
        if not (pairs := [(h, t) for h, t in pairs if h.last <= t.first or t.last <= h.first]):
            raise InputError(
                "The subject and the object have to stand apart in one sentence. If a pronoun stands for one of them "
                "there, mark the pronoun, and first link it if it is not."
            )
        head, tail = _only([h for h, _ in pairs], subject), _only([t for _, t in pairs], object)
        known, links, sides = self._mentioned(text), [], []
        for place, kinds in ((head, relation.head_kinds), (tail, relation.tail_kinds)):
            if not (entity := known.get(tuple(place.span))):
                links.append(place.link(entity := self._named(place, kinds)))
            sides.append(entity)
        if sides[0].iri == sides[1].iri:
            raise InputError(f"Both are mentions of {sides[0].label}. Link one of them to another entity first.")
        shift = IN_TITLE * (head.span[0] < 0)
        start, *edges = (edge - shift for edge in (text.span(*head.sentence)[0], *head.span, *tail.span))
        spans: dict[str, Any] = {"subject_span": edges[:2], "object_span": edges[2:]}
        seen = Seen(document=text.id, start=start, md5=head.sentence_hash, **spans)
        review = Review(
            subject=sides[0].iri, predicate=relation.iri, object=sides[1].iri, verdict="accept", evidence=seen
        )
        _check_dates(review, relation)
        return self._record("add", f"{sides[0].label} | {relation.label} | {sides[1].label}.", links, [review])

    def undo(self, mend: str) -> None:
        undo_mend(self.files.workspace.catalog, mend)
        self.publish()

    @cached_property
    def _job(self) -> Job:
        return linking.job_of(self.files.workspace, self.files.snapshot)

    def _record(self, kind: Kind, summary: str, links: list[Link], reviews: list[Review] | None = None) -> str:
        rows = [review.model_dump(mode="json") for review in reviews or ()]
        mend = record_mend(self.files.workspace.catalog, kind, summary, links, rows)
        self.publish()
        return mend

    def _called(self, name: str) -> list[Entity]:
        with self.files.engine() as db:
            db.attach(sentences=self.files.sentences)
            return [Entity(**row) for row in db.rows("entities_called", name=name.strip("<>"))]

    def _entity(self, name: str) -> Entity:
        found = self._called(name)
        if not found:
            raise InputError(f"No entity of the KB or of the documents is called {name!r}. Check it, or give its IRI.")
        if len(found) > 1:
            listed = "".join(f"\n  <{one.iri}> {one.label}" for one in found[:_LISTED])
            raise InputError(f"Several entities are called {name!r}. Give the IRI of one:{listed}")
        return found[0]

    def _named(self, place: Place, kinds: list[str]) -> Entity:
        """What words stand for that the linker passed over: a date, the one entity so called, or else a new one."""
        if "date" in kinds and (date := parse_date(place.words, self._job.settings.date_order)):
            return Entity(DATE_IRI + date, date, "date")
        if name_key(place.words) in kb_index(self._job).lexicon.words["function"]:
            raise InputError(f"It is not known whom {place.words!r} stands for. Link that mention first.")
        if len(found := self._called(place.words)) == 1:
            return found[0]
        referent = Referent(place.words, [name_key(place.words)], kind=kinds[0] if len(kinds) == 1 else "")
        referent.kind = "" if referent.kind == "date" else referent.kind
        iri = self._job.minting.iri(referent, place.text.id, kb_index(self._job).lexicon)
        return Entity(iri, place.words, referent.kind)

    def _new(self, label: str, kind: str, *scope: object) -> Entity:
        """One that no other document's mention of that name is taken for."""
        return Entity(self._job.minting.named(name_key(label), key(*scope)), label, kind)

    def _mentioned(self, text: Text) -> dict[tuple[int, ...], Entity]:
        index = kb_index(self._job)
        found = described_mentions(text, index, self._job.minting, self._job.links, index.chunker)
        return {tuple(text.span(m.first, m.last)): Entity(e["entity"], e["label"], e["kind"]) for m, e in found}


def _called(entity: Entity, given: str | None) -> str:
    return entity.label if given else "a new entity"


def _check_dates(review: Review, relation: Relation) -> None:
    if review.subject.startswith(DATE_IRI):
        raise InputError("A date cannot be the subject of a fact.")
    is_date, kinds = review.object.startswith(DATE_IRI), set(relation.tail_kinds)
    if kinds and not (kinds & {"date"} if is_date else kinds - {"date"}):
        raise InputError(f"The object of {relation.label} is {'not ' * is_date}a date. Choose another relation.")


def _places(text: Text, span: Span, field: str | None) -> list[Place]:
    """Each place that the span may mean, widened to whole tokens."""
    layout = text.layout
    if isinstance(span, str):
        pattern = r"(?<!\w)" + r"\s+".join(map(re.escape, span.split())) + r"(?!\w)"
        ranges = [match.span() for match in re.finditer(pattern, text.text)] if span.strip() else []
    else:
        is_in_title = field == "title" or span[0] < layout.text_start
        shift = layout.title_start if field == "title" else -layout.shift * is_in_title
        ranges = [(span[0] + shift, span[1] + shift)] if is_in_title or span[1] <= layout.title_start else []
    places = []
    for start, end in ranges:
        first, last = text.tokens(start, end)
        sentence = text.sentences[text.sentence_of(first)]
        if 0 <= start < end <= start + _LONGEST and first < last <= sentence[1]:
            places.append(Place(text, sentence, first, last))
    if not places:
        raise InputError(f"{span!r} is no name within a sentence of {text.id}. See it with `kgpop text`.")
    return [place for place in places if place.span[0] >= 0] or places


def _only(places: list[Place], span: Span) -> Place:
    if len(spans := sorted({tuple(place.span) for place in places})) > 1:
        listed = ", ".join(f"{start}:{end}" for start, end in spans[:_LISTED])
        raise InputError(f"{span!r} stands in several places. Give the offsets of one: {listed}.")
    return places[0]
