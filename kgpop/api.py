"""The Python API. Each command of the CLI is one call here."""

import asyncio
import os
import shutil
import sys
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import resources
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

lazy import oxrdflib
lazy import rdflib

from kgpop.bags.relations import read_wanted
from kgpop.corpus.files import find_sources
from kgpop.errors import BusyError, InputError
from kgpop.flows.launch import launch, serve_schedule
from kgpop.flows.server import announce_ui, listen, prefect_environment, ui_address
from kgpop.graph import explain, export, query
from kgpop.graph.query_pool import QueryPool
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.kb.sources import find_files
from kgpop.settings import RESOURCES, Settings
from kgpop.template import write_template
from kgpop.workspace import models
from kgpop.workspace.catalog import Run
from kgpop.workspace.folder import Workspace
lazy from kgpop.endpoint import credentials_from_environment
lazy from kgpop.graph import scoring
lazy from kgpop.graph.reviewing import AsReviewed
lazy from kgpop.graph.reviews import Verdict, import_reviews, record_verdict
lazy from kgpop.server import app, guard
lazy from kgpop.steps import erasure, extraction, linking
lazy from kgpop.steps.history import roll_back
lazy from kgpop.steps.job import Job
lazy from kgpop.steps.mending import Mender
lazy from kgpop.steps.preview import Preview, preview
lazy from kgpop.steps.remote import send
lazy from kgpop.steps.reviews import needs_linking, publish_verdicts

_STORE = {"store_url", "store_query_url", "store_secret"}


@dataclass(frozen=True)
class Report:
    """What a run did."""

    run: str
    model: str
    documents: dict[str, int]  # held, added, changed and removed
    skipped: dict[str, dict[str, Any]]  # for each reason, a count and examples
    links: dict[str, int]
    facts: dict[str, int]  # published, new (the KB lacks them), added, retracted and conflicts
    relations: list[dict[str, Any]]  # the same for each relation
    notes: list[str]
    seconds: dict[str, float]  # of each stage
    flow_run: str = ""  # its id in Prefect


@dataclass(frozen=True)
class Status:
    workspace: Path
    runs: list[Run]  # the latest first
    graph: Report | None  # of the current graph, with the skips and notes of the last run that read the corpus
    model_folder: Path | None
    conflicts: list[dict[str, Any]]  # the most confident triples that contradict the KB
    unlinked: list[dict[str, Any]]  # the commonest names that the KB lacks


class Project:
    """A workspace with its settings: the keyword arguments, then `KGPOP_*` variables, then `folder`'s kgpop.toml.

    Every method raises `KgpopError` for a problem that the user can mend. A failed run changes nothing.
    """

    def __init__(self, folder: str | PathLike[str] = ".", **settings: Any) -> None:
        self.settings = Settings.load(Path(folder), **settings)
        self._folder, self._given = (
            Path(folder).resolve(),
            [name for name, value in settings.items() if value is not None],
        )
        self._passing: tuple[Job, list[str]] | None = None

    @classmethod
    def demo(cls, folder: str | PathLike[str], **settings: Any) -> Project:
        """Write the sample project into a new or empty folder. One that already holds it is left as it is."""
        target = Path(folder)
        with resources.as_file(resources.files("kgpop.demo") / "project") as sample:
            if not (target.exists() and (target.is_file() or any(target.iterdir()))):
                shutil.copytree(sample, target, dirs_exist_ok=True, copy_function=shutil.copyfile)
            elif not all((target / path.relative_to(sample)).exists() for path in sample.rglob("*")):
                raise InputError(f"{target} holds other files. Give the demo a new or empty folder.")
        return cls(target, **{"workspace": target / "workspace"} | settings)

    def init(self, *, starter: bool = False) -> Path:
        """Write a commented kgpop.toml for the corpus and the KB into the project's folder, and return its path.

        With `starter`, or without a KB, schema.ttl is written too: relations of people, organisations and places.
        """
        find_sources(self.settings.corpus)
        if self.settings.kb:
            find_files(self.settings)
        starter = starter or not self.settings.kb
        return write_template(self._folder, self.settings.corpus, self.settings.kb, starter=starter)

    def check(self) -> Preview:
        """Try the corpus and the KB on a sample. The workspace is not touched."""
        self.check_paths()
        return preview(self.settings)

    def run(self) -> Report:
        """Read new and changed documents, train if there is no model or `retrain` is set, and publish."""
        self.check_paths()
        workspace = Workspace.create(self.settings.workspace, self.settings.catalog)
        with workspace.writing():
            pass  # refuse a busy workspace before a server is started
        options = self.settings.model_dump(mode="json")
        return Report(
            **launch("ingest", workspace.local, self.settings.workers, project=str(self._folder), options=options)
        )

    def extract(self, text: str, *, min_confidence: float | None = None) -> list[dict[str, Any]]:
        """The facts of one text, as `facts` gives them. Nothing is stored.

        It is read with the workspace's model, or before there is one, from the descriptions of the relations.
        """
        extraction.refuse_long(text)
        if not (found := extraction.published_job(self.settings)):
            if not self._passing:
                weakref.finalize(self, (stack := ExitStack()).close)
                self._passing = stack.enter_context(extraction.passing_job(self.settings))
            found = self._passing
        return extraction.extract(*found, text, min_confidence)

    def score(self, labels: str | PathLike[str]) -> list[scoring.Score]:
        """Precision, recall and F1 of the published facts against a file of labelled ones, by relation and in all."""
        return scoring.score(self._current(), Path(labels), self.settings)

    def check_paths(self) -> None:
        """Fail at once on a path that does not lead to what it should."""
        find_sources(self.settings.corpus)
        find_files(self.settings)
        read_wanted(self.settings.relations)
        if self.settings.model:
            models.find(self.settings.model)

    def forget(self, document: str) -> Report:
        """Erase a document, its copies and the facts that rest on them alone. Its text is not read in again."""
        workspace = self._current().workspace
        with workspace.writing():
            erasure.begin(workspace, document)
        return self._remake("forget", workspace)

    def schedule(self, *, cron: str, retrain_cron: str | None = None, timezone: str = "UTC", port: int = 4200) -> None:
        """Ingest on a schedule, and serve the Prefect UI on `port`, until stopped. Each run reads kgpop.toml anew."""
        self.check_paths()
        root = Workspace.create(self.settings.workspace, self.settings.catalog).local
        options = self.settings.model_dump(mode="json", include={"workspace", *self._given})
        timing = {"cron": cron, "retrain_cron": retrain_cron, "timezone": timezone}
        serve_schedule(root, port=port, project=str(self._folder), options=options, **timing)

    def rollback(self) -> str:
        """Restore the previous graph and model, and return the id of the run that made them."""
        workspace = Workspace.open(self.settings.workspace)
        with workspace.writing():
            is_erasing = workspace.catalog.is_erasing()
        if is_erasing:  # else the earlier graph could bring back what was forgotten
            self._remake("forget", workspace)
        with workspace.writing():
            with workspace.recorded("rollback") as run:
                restored = roll_back(workspace, run)
            publish_verdicts(workspace)
            self._send(workspace)
        if needs_linking(workspace):
            self._remake("mend", workspace)
        return restored.run

    def serve(self, *, port: int = 8000, host: str = "127.0.0.1", prefect_port: int | None = None) -> None:
        """Serve SPARQL at /sparql and the workbench at /, with the Prefect UI beside them, until stopped.

        A `host` other than this machine's loopback needs a token in the variable KGPOP_TOKEN.
        """
        root, token = Workspace.open(self.settings.workspace).local, os.getenv("KGPOP_TOKEN", "").strip()
        if not token and not guard.is_loopback(host):
            raise InputError(f"Serving on {host} needs a token. Put a long random one in the variable KGPOP_TOKEN.")
        with listen(port, host) as listener, ExitStack() as stack:
            address, prefect = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}", ""
            environment = None
            if os.access(root, os.W_OK):  # Prefect cannot serve a history that it cannot write to
                environment = stack.enter_context(prefect_environment(root, ui_port=prefect_port or 0))
            print(f"Workbench: {address}/\nSPARQL: {address}/sparql", file=sys.stderr, flush=True)
            if environment:
                announce_ui(environment)
                prefect = ui_address(environment)
            app.serve(self.settings, listener, token=token, prefect_url=prefect, publish=self._publish)

    def review(
        self, subject: str, predicate: str, object: str, verdict: Verdict | None, *, asked: bool = False
    ) -> bool:
        """Give a verdict on a triple, named by IRIs or labels, or withdraw one with None.

        Set `asked` if the triple came from `review_queue` or a random sample: the verdict then teaches more.

        Returns whether the graph shows it yet. While a run is on, it waits for the next run or `serve`.
        """
        record_verdict(self._current(), (subject, predicate, object), verdict, asked=asked)
        return self._publish_unless_busy()

    def review_queue(self, count: int = 50) -> list[dict[str, Any]]:
        """The triples whose verdicts would teach most, as `subject`, `predicate` and `object`."""
        return self._as_reviewed().queue(count)

    def precisions(self) -> list[dict[str, Any]]:
        """Each relation's precision by the verdicts, with the `low` and `high` ends of its 95% interval."""
        return self._as_reviewed().precisions()

    def reviews(self) -> list[dict[str, Any]]:
        """Every verdict, as the lines that `import_reviews` reads."""
        return Workspace.open(self.settings.workspace).catalog.reviews()

    def import_reviews(self, path: str | PathLike[str]) -> bool:
        """Add the verdicts in a JSON Lines file. Of two on one triple, the later stays. Returns as `review` does."""
        import_reviews(self._current(), Path(path))
        return self._publish_unless_busy()

    @property
    def mend(self) -> Mender:
        """Its methods `merge`, `split`, `link`, `alias`, `correct` and `add` each publish a mend, and return its id.

        While a run is on, a mend waits as a verdict does.
        """
        return Mender(self._current(), self._publish_unless_busy)

    def mends(self) -> list[dict[str, Any]]:
        """Every mend, the oldest first, with its `id`, `kind`, `made_at` and `summary`."""
        return Workspace.open(self.settings.workspace).catalog.mends()

    def duplicates(self, count: int = 50) -> list[dict[str, Any]]:
        """New entities that are likely to be another, each as an `entity` to merge `into` that one."""
        return self._as_reviewed().duplicates(count)

    def status(self) -> Status:
        workspace = Workspace.open(self.settings.workspace)
        runs, snapshot = workspace.catalog.runs(10), workspace.catalog.current()
        if not snapshot:
            return Status(workspace.root, runs, None, None, [], [])
        made, read = workspace.catalog.run(snapshot.run).report, workspace.catalog.last_reading().report
        with SnapshotFiles(workspace, snapshot).engine() as db:
            conflicts = db.rows("conflicts")
        graph = Report(**made | {name: read[name] for name in ("skipped", "notes")})
        return Status(
            workspace.root,
            runs,
            graph,
            workspace.models / snapshot.model,
            conflicts,
            snapshot.counts.get("unlinked", []),
        )

    def query(self, sparql: str) -> query.Result:
        """Evaluate a SPARQL query over the union of the graphs, in this process. The result is pyoxigraph's."""
        return query.run_query(self._current().fetched().open_store(), sparql)

    def answer(self, sparql: str, *, accept: str = "*/*") -> bytes:
        """A query's result as the endpoint would give it for an Accept header, within the same limits."""

        async def ask() -> bytes:
            async with QueryPool(self.settings) as pool:
                return (await pool.ask(store, sparql, accept)).body

        store = self._current().fetched().store
        with ThreadPoolExecutor(1) as thread:  # the caller's own thread may have an event loop, as a notebook's does
            return thread.submit(asyncio.run, ask()).result()

    def text(self, document: str) -> str:
        """The text of a document as kgpop holds it, which is what the evidence's offsets count in."""
        return str(self._current().document(document)["text"])

    def dataset(self) -> rdflib.Dataset:
        """The current graph as a read-only rdflib dataset, whose default graph is the union of the named ones."""
        return rdflib.Dataset(oxrdflib.OxigraphStore(store=self._current().fetched().open_store()), default_union=True)

    def explain(self, subject: str, predicate: str, object: str) -> list[explain.Explanation]:
        """The evidence for a triple, given by IRIs or labels, and why it is or is not published."""
        return explain.explain(self._current(), subject, predicate, object)

    def facts(self, *, min_confidence: float | None = None) -> Iterator[dict[str, Any]]:
        """The published facts. A `min_confidence` below the workspace's adds the unpublished candidates."""
        return export.facts(self._current(), min_confidence)

    def export(self, output: BinaryIO, *, format: str = "jsonl", min_confidence: float | None = None) -> None:
        """Write the same facts as jsonl, csv, parquet, nt, nq, ttl, trig or graphml."""
        export.export(self._current(), format, min_confidence, output)

    def export_entities(self, output: BinaryIO, *, format: str = "ttl") -> None:
        """Write the new entities and the mends' aliases for the KB, as ttl, nt, csv or jsonl."""
        export.export_entities(self._current(), format, output)

    def mentions(self) -> Iterator[dict[str, Any]]:
        """Each mention of an entity, with its link. Before there is a graph, the corpus is read and linked now."""
        with linking.mentions(self.settings) as batches:
            yield from export.mentions(batches)

    def export_mentions(self, output: BinaryIO, *, format: str = "jsonl") -> None:
        """Write the same mentions as jsonl, csv or parquet."""
        export.check_format(format, export.TABLES)
        with linking.mentions(self.settings) as batches:
            export.export_mentions(batches, format, output)

    def _remake(self, flow: str, workspace: Workspace) -> Report:
        options = self.settings.model_dump(include={*RESOURCES, *(_STORE if self.settings.store_url else ())})
        parameters = {"workspace": str(workspace.root), "options": options}
        return Report(**launch(flow, workspace.local, self.settings.workers, **parameters))

    def _publish(self) -> None:
        """Bring the verdicts and the mends into the graph."""
        workspace = Workspace.open(self.settings.workspace)
        with workspace.writing(briefly=True):
            if publish_verdicts(workspace):
                self._send(workspace)
        if needs_linking(workspace):
            self._remake("mend", workspace)

    def _publish_unless_busy(self) -> bool:
        try:
            self._publish()
        except BusyError:
            return False
        return True

    def _send(self, workspace: Workspace) -> None:
        """Between runs there is no Prefect to read a secret from, so a store that needs one waits for the next."""
        if self.settings.store_url and not self.settings.store_secret:
            send(workspace, self.settings, credentials_from_environment("KGPOP_STORE"))

    def _as_reviewed(self) -> AsReviewed:
        workspace = Workspace.open(self.settings.workspace)
        return AsReviewed(workspace, workspace.current())

    def _current(self) -> SnapshotFiles:
        workspace = Workspace.open(self.settings.workspace)
        return SnapshotFiles(workspace, workspace.current())
