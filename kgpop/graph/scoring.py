"""Score the published facts against a user's own labelled ones."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from kgpop import tables
from kgpop.dates import parse_date
from kgpop.errors import InputError
from kgpop.files import extension, open_text
from kgpop.graph import export
from kgpop.graph.missing import names_of
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.kb import columns
from kgpop.link.names import name_key
from kgpop.settings import Settings
from kgpop.workspace import models

_NEEDS = "the columns subject, relation and object, and perhaps document"


@dataclass(frozen=True)
class Score:
    relation: str  # its label, or "all"
    labelled: int
    published: int  # of those that the labels can judge
    right: int
    precision: float
    recall: float
    f1: float


class _Label(NamedTuple):
    predicate: str
    subject: str
    object: str
    document: str


def score(files: SnapshotFiles, path: Path, settings: Settings) -> list[Score]:
    """The labels are taken to be complete for their documents, or if they name none, for their subjects."""
    relations = models.manifest(files.workspace.models / files.snapshot.model)["relations"]
    iris = {name: r["iri"] for r in relations for name in names_of(r["iri"], r["label"])}
    labels = set(_read_labels(path, iris, settings))
    documents, subjects = {one.document for one in labels}, {one.subject for one in labels}
    if "" in documents and len(documents) > 1:
        raise InputError(f"Some rows of {path} name a document and others do not. Give it in all, or in none.")
    if unknown := sorted(documents - {""} - files.held().keys()):
        raise InputError(
            f"{path} names the document {unknown[0]!r}, which the workspace lacks. Use the ids of `kgpop export`."
        )
    aliases = defaultdict(set)
    for row in files.workspace.shards.read(files.snapshot.kb, "kb_names").to_pylist():
        aliases[row["iri"]].add(row["name"])
    found, wrong, predicates = set[_Label](), set[_Label](), {one.predicate for one in labels}
    right = set[_Label]()
    for fact in (fact for fact in export.facts(files, None) if fact["predicate"] in predicates):
        names = [_names(fact, side, aliases[fact[side]]) for side in ("subject", "object")]
        scopes = (
            {""} if documents == {""} and names[0] & subjects else documents & {e["document"] for e in fact["evidence"]}
        )
        for document in scopes:
            own = labels & {_Label(fact["predicate"], s, o, document) for s in names[0] for o in names[1]}
            found |= own
            (right if own else wrong).add(_Label(fact["predicate"], fact["subject"], fact["object"], document))
    with files.engine() as db:
        symmetric = {row["iri"] for row in db.scan("kb_properties").read_all().to_pylist() if row["is_symmetric"]}
    wrong = {
        w for w in wrong if w.predicate not in symmetric or w._replace(subject=w.object, object=w.subject) not in right
    }
    counts = [Counter(one.predicate for one in group) for group in (labels, found, wrong)]
    named = {r["iri"]: r["label"] for r in relations}
    rows = [_score(named.get(iri, iri), *(own[iri] for own in counts)) for iri in predicates]
    return [*sorted(rows, key=lambda row: row.relation), _score("all", *(own.total() for own in counts))]


def _score(relation: str, labelled: int, right: int, wrong: int) -> Score:
    ratios = right / max(1, right + wrong), right / labelled, 2 * right / (labelled + right + wrong)
    return Score(relation, labelled, right + wrong, right, *(round(ratio, 3) for ratio in ratios))


def _names(fact: dict[str, Any], side: str, aliases: set[str]) -> set[str]:
    cited = (e for e in fact["evidence"] if f"{side}_antecedent" not in e)
    written = (e["text"][slice(*(edge - e["start"] for edge in e[f"{side}_span"]))] for e in cited)
    return {fact[side], *map(name_key, (fact[f"{side}_label"], *aliases, *written))}


def _read_labels(path: Path, iris: dict[str, str], settings: Settings) -> Iterator[_Label]:
    rows = list(_rows(path, settings))
    if not rows:
        raise InputError(f"{path} has no labelled fact. It needs {_NEEDS}.")
    for place, cells in rows:
        layout = columns.understand(cells)
        parts = [cells[name].strip().strip("<>") for name in layout] if isinstance(layout, columns.Facts) else []
        if not (parts and all(parts)):
            raise InputError(f"{place}: a labelled fact needs a subject, a relation and an object. Mend that row.")
        subject, relation, object_ = parts
        document = next(
            (
                cell
                for name, cell in cells.items()
                if tables.column_key(name) in ("document", "documentid", "doc", "docid")
            ),
            "",
        )
        try:
            value = parse_date(object_, settings.date_order) or _key(object_)
        except ValueError as error:
            raise InputError(f"{place}: {error}.") from None
        yield _Label(iris.get(relation.lower(), relation), _key(subject), value, document.strip())


def _key(name: str) -> str:
    return name if name.startswith(("http://", "https://", "urn:")) else name_key(name)


def _rows(path: Path, settings: Settings) -> Iterator[tuple[str, dict[str, str]]]:
    if not path.is_file() or extension(path) not in (*tables.EXTENSIONS, ".jsonl"):
        raise InputError(f"{path} is no .csv, .tsv, .xlsx or .jsonl file. Give one with {_NEEDS}.")
    if extension(path) != ".jsonl":
        is_header = lambda keys: isinstance(columns.understand(keys), columns.Facts)  # noqa: E731
        for row in tables.read_table(path, is_header, needs=_NEEDS, legacy=settings.legacy_encoding):
            if isinstance(row, tables.Row) and row.problem:
                raise InputError(f"{row.place}: {row.problem}.")
            if isinstance(row, tables.Row):
                yield row.place, row.cells
        return
    with open_text(path, settings.legacy_encoding) as lines:
        for number, line in ((number, line) for number, line in enumerate(lines, 1) if line.strip()):
            record = None
            with suppress(ValueError):
                record = json.loads(line)
            if not isinstance(record, dict):
                raise InputError(f"{path}, line {number} is not a JSON object. Mend it.")
            yield f"{path}, line {number}", {name: tables.as_text(value) for name, value in record.items()}
