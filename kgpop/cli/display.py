"""Results as people read them on a terminal."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rich.cells import cell_len

from kgpop.graph.vocabulary import shown
lazy from kgpop.api import Report, Status
lazy from kgpop.graph.explain import Explanation
lazy from kgpop.steps.preview import Preview

_RELATIONS_SHOWN = 50
_CONTROL = re.compile(r"\r\n|[\x00-\x1f\x7f-\x9f]")
_QUERY = """SELECT ?subject ?relation ?object ?confidence WHERE {
    ?fact kgp:inSeedKb false ; kgp:confidence ?confidence ; rdf:subject/rdfs:label ?subject ;
          rdf:predicate/rdfs:label ?relation ; rdf:object/rdfs:label ?object
  } ORDER BY DESC(?confidence) LIMIT 10"""


def _text(value: object) -> str:
    """A document's text must not steer the terminal."""
    return f"{value:,}" if isinstance(value, int) else _CONTROL.sub(" ", str(value))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. No cell is ever cut short."""
    lines = [list(map(_text, row)) for row in (header, *rows)]
    widths = [min(60, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for cells in lines:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True)).rstrip()
        )


def summary(report: Report, workspace: Path) -> None:
    documents, facts = report.documents, report.facts
    print(f"Run {report.run} finished, with model {report.model}.")
    print("Documents: {held:,} held; {added:,} added, {changed:,} changed, {removed:,} removed.".format(**documents))
    print(
        "Facts: {published:,} published, {new:,} new to the KB; {added:,} added, {retracted:,} retracted.".format(
            **facts
        )
    )
    if facts["conflicts"]:
        print(f"Held back: {facts['conflicts']:,} that contradict the KB. `kgpop status` shows them.")
    _remarks(report, examples=3)
    place = workspace.relative_to(Path.cwd()) if Path(str(workspace)).is_relative_to(Path.cwd()) else workspace
    print(f"\nTry:\n  kgpop query --workspace {shlex.quote(str(place))} '{_QUERY}'")


def status(found: Status) -> None:
    print(f"Workspace: {found.workspace}")
    if graph := found.graph:
        print(f"Documents: {graph.documents['held']:,}")
        print(
            "Facts: {published:,} published, {new:,} of them new to the KB; {conflicts:,} in conflict with it".format(
                **graph.facts
            )
        )
        print(f"Model: {graph.model}, with its report in {found.model_folder}/report.md\n")
        columns = ["label", "published", "new", "conflicts"]
        table(["relation", *columns[1:]], ([relation[name] for name in columns] for relation in graph.relations))
        if found.conflicts:
            print("\nHeld back, since the KB has another value. It may be out of date:")
            table(list(found.conflicts[0]), (list(conflict.values()) for conflict in found.conflicts))
        _unlinked(found.unlinked)
        _remarks(graph, examples=None)
    else:
        print("No graph has been published yet.")
    print()
    outcomes = (
        run.report.get("error")
        or ("{added:,} added, {retracted:,} retracted".format(**run.report["facts"]) if "facts" in run.report else "")
        for run in found.runs
    )
    table(
        ["run", "command", "state", "outcome"],
        ([r.id, r.command, r.state, o] for r, o in zip(found.runs, outcomes, strict=True)),
    )


def preview(found: Preview, price: float) -> None:
    print("Files:", ", ".join(f"{count:,} {_text(kind)}" for kind, count in found.files.items()))
    print(
        f"Read {found.files_read:,} of {sum(found.files.values()):,} files, which hold {found.documents:,} documents."
    )
    _skips(found.skipped, examples=5)
    print("KB: {entities:,} named entities and {facts:,} facts.".format(**found.kb))
    for note in found.notes:
        print(f"  {_text(note)}")
    linked, mentions = found.links["linked to the KB"], found.links["mentions"]
    print(f"In a sample of {found.share:.1%} of the text, {linked:,} of {mentions:,} mentions link to the KB.\n")
    listed = found.relations[:_RELATIONS_SHOWN]
    rows = [[r["label"], r["aligned"], r["expected"], r["reader"] or "left out"] for r in listed]
    table(["relation", "aligned facts in the sample", "expected in all", "read by"], rows)
    if len(found.relations) > len(listed):
        print(f"And {len(found.relations) - len(listed):,} more relations.")
    for relation in (relation for relation in listed if relation["claims"]):
        print(_text(f"{relation['label']}: {relation['claims'][0]}").join("\n\n"), end="")
        for example in relation["examples"]:
            print(_text("  {confidence:.2f}  {claim}  <-  {text}".format(**example)))
        if not relation["examples"]:
            print("  It accepts no sentence of the sample.")
    _unlinked(found.unlinked)
    print()
    if found.cost:
        print(found.cost)
    if found.cost and found.cost.server_questions:
        tokens = found.cost.server_tokens
        bill = f", which cost about {tokens * price / 1e6:,.2f}" if price else "; set checker_price to see their cost"
        print(f"The server will get about {found.cost.server_questions:,} questions and {tokens:,} tokens{bill}.")
    readers = Counter(relation["reader"] for relation in found.relations)
    print(
        _text(
            found.refusal
            or f"The networks would read {readers['networks']:,} relations, and the checker {readers['checker']:,}."
        )
    )


def facts(found: list[dict[str, Any]]) -> None:
    columns = ["subject_label", "predicate_label", "object_label"]
    ordered = sorted(found, key=lambda fact: (fact["evidence"][0]["start"], -fact["confidence"]))
    rows = ([*map(fact.get, columns), shown(fact["confidence"]), fact["status"]] for fact in ordered)
    table(["subject", "relation", "object", "confidence", "status"], rows)


def precisions(found: list[dict[str, Any]]) -> None:
    def cells(row: dict[str, Any]) -> list[object]:
        estimate = (
            [shown(row["precision"]), f"{shown(row['low'])} to {shown(row['high'])}"] if row["judged"] else ["", ""]
        )
        return [row["label"], row["published"], row["judged"], *estimate]

    table(["relation", "published", "judged", "precision", "95% interval"], map(cells, found))


def explanation(found: Explanation) -> None:
    print(_text(f"{found.subject_label} | {found.predicate_label} | {found.object_label}"))
    print(f"  <{found.subject}> <{found.predicate}> <{found.object}>")
    print(f"  Confidence {shown(found.confidence)}; the text alone gives {shown(found.text_score)}.")
    print(f"  {_text(found.reason)}{' The seed KB has this fact.' if found.in_kb else ''}")
    for cited in found.evidence:
        page = f", page {cited.page}" if cited.page else ", title" if cited.field else ""
        print(f"\n  {_text(cited.document)}{page} [{cited.start}:{cited.end}]\n    {_text(cited.text)}")
        print(_text(f"    subject: {cited.quote(cited.subject_span)}; object: {cited.quote(cited.object_span)}"))
        print(_text(f"    keywords: {' '.join(map(cited.quote, cited.keywords))}"))
    print()


def _unlinked(names: list[dict[str, Any]]) -> None:
    if names:
        print("\nThe commonest names that link to nothing in the KB. If one is an entity's, add it there as an alias:")
        table(list(names[0]), (list(name.values()) for name in names))


def _remarks(report: Report, *, examples: int | None) -> None:
    _skips(report.skipped, examples=examples)
    for note in report.notes:
        print(_text(note))


def _skips(skipped: dict[str, dict[str, Any]], *, examples: int | None) -> None:
    for reason, skip in skipped.items():
        print(f"Skipped ({reason}): {skip['count']:,}")
        for example in skip["examples"][:examples]:
            print(f"  {_text(example)}")
