"""The JSON that the workbench reads. It is the page's own, and no interface for other programs."""

import tempfile
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from kgpop.errors import InputError, WorkspaceError
from kgpop.graph import changes, export
from kgpop.graph.explain import explain
from kgpop.graph.reviewing import AsReviewed
from kgpop.graph.vocabulary import shown
from kgpop.link.names import word_patterns
from kgpop.workspace.engine import Engine
from kgpop.workspace.folder import Workspace

_PAGE = 100
_HEADERS = frozendict({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
_SHARES = ("confidence", "precision", "low", "high")


class Query(BaseModel):
    """The parameters of any page."""

    skip: Annotated[int, Field(ge=0, lt=10**9)] = 0
    count: Annotated[int, Field(ge=1, le=10**5)] = _PAGE
    text: Annotated[str, Field(max_length=300)] = ""
    iri: str = ""
    id: str = ""  # of a document or a run
    subject: str = ""
    predicate: str = ""
    object: str = ""
    status: str = ""
    lowest: float = 0
    highest: float = 1
    type: str = ""
    since: str = ""
    until: str = ""


def _search(files: AsReviewed, query: Query) -> list[dict[str, Any]]:
    patterns = word_patterns(query.text)[:12]
    values = dict(query) | {"text": query.text.strip(), "longest": max(patterns, key=len, default="")}
    with files.engine() as db:
        return db.rows("search", patterns=patterns, **values)


def _entity(files: AsReviewed, query: Query) -> list[dict[str, Any]]:
    with files.engine() as db:
        return db.rows("neighbours", **dict(query))


def _sources(files: AsReviewed, query: Query) -> list[dict[str, Any]]:
    with files.engine() as db:
        db.create("facts_about", iri=query.iri, count=10 * query.count)
        db.alias("facts_about", "chosen")
        db.create("cited")
        return db.rows("entity_documents", count=query.count)


def _fact(files: AsReviewed, query: Query) -> dict[str, Any]:
    """A triple, with when and why it went if it was a fact. One that is no candidate has only that."""
    triple = query.subject, query.predicate, query.object
    with files.engine() as db:
        statuses = [row["status"] for row in db.rows("triple_status", **dict(query))]
    gone = None if statuses == ["published"] else changes.retraction(files.workspace, *triple)
    if gone and not statuses:
        return gone | {"status": "retracted", "retraction": gone, "evidence": []}
    return asdict(explain(files, *triple)[0]) | {"retraction": gone}


def _facts(files: AsReviewed, query: Query) -> list[dict[str, Any]]:
    with files.engine() as db:
        _choose(files, db, query)
        return db.rows("fact_page", **dict(query))


def _choose(files: AsReviewed, db: Engine, query: Query) -> None:
    def keep(statement: str, **values: Any) -> None:
        db.create(statement, **dict(query) | values)
        db.alias(statement, "chosen")

    keep("matching_facts")
    if query.type:
        db.create("entity_types", **files.snapshot.settings)
        keep("in_class")
    if query.since or query.until:
        keep("in_period", until=query.until or "9999")


def _relations(files: AsReviewed, _: Query) -> list[dict[str, Any]]:
    return [{"iri": one.iri, "label": one.label} for one in sorted(files.relations, key=lambda one: one.label)]


def _classes(files: AsReviewed, _: Query) -> list[str]:
    with files.engine() as db:
        db.alias("facts", "chosen")
        db.create("entity_types", **files.snapshot.settings)
        return [row["label"] for row in db.rows("common_classes")]


def _document(files: AsReviewed, query: Query) -> dict[str, Any]:
    id_, shard = files.locate(query.id)
    with files.engine() as db:
        db.attach(sentences=files.workspace.shards.path(files.snapshot.stages["sentences"], shard))
        db.create("document_mentions", id=id_)
        db.create("facts_among")
        db.alias("facts_among", "chosen")
        db.create("cited")
        marks = {"facts": db.rows("document_facts", id=id_)}
        return files.document(id_) | marks | {"mentions": db.scan("document_mentions").read_all().to_pylist()}


def _queue(files: AsReviewed, query: Query) -> list[dict[str, Any]]:
    return files.queue(query.count)


def _precisions(files: AsReviewed, _: Query) -> list[dict[str, Any]]:
    return files.precisions()


def _duplicates(files: AsReviewed, query: Query) -> list[dict[str, Any]]:
    return files.duplicates(query.count)


def _verdicts(files: AsReviewed, query: Query) -> list[dict[str, Any]]:
    with files.engine() as db:
        return db.rows("past_verdicts", **dict(query))


def _mends(workspace: Workspace, _: Query) -> list[dict[str, Any]]:
    return workspace.catalog.mends()[::-1]


def _runs(workspace: Workspace, _: Query) -> list[dict[str, Any]]:
    runs = workspace.catalog.runs(_PAGE)
    return [
        asdict(run)
        | {"report": {name: run.report.get(name) for name in ("facts", "error", "restored", "flow_run")}}
        | ({"state": "rolled back"} if changes.rollback_of(run, runs) else {})
        for run in runs
    ]


def _run(workspace: Workspace, query: Query) -> dict[str, Any]:
    run, facts = workspace.catalog.run(query.id), changes.changed_facts(workspace, query.id)
    facts = facts if run.state == "completed" else None
    state = "rolled back" if changes.rollback_of(run, workspace.catalog.runs(_PAGE)) else run.state
    page = [row | {"total": len(facts)} for row in facts.slice(query.skip, query.count).to_pylist()] if facts else []
    return asdict(run) | {"state": state, "facts": page}


async def _status(request: Request) -> Response:
    state = request.app.state
    found = {"prefect": state.prefect_url, "pending": state.publisher.is_pending, "problem": state.publisher.problem}
    try:
        snapshot = (await state.current.files()).snapshot
    except WorkspaceError as error:
        return respond(found | {"problem": str(error)})
    return respond(found | {"run": snapshot.run, **{name: snapshot.counts[name] for name in ("published", "new")}})


async def _download(request: Request) -> Response:
    """The file is whole before it is sent, so an error cannot cut it short."""
    files, query, output = await current(request), _query(request), tempfile.SpooledTemporaryFile(1 << 26)  # noqa: SIM115

    def write() -> int:
        with files.engine() as db:
            _choose(files, db, query)
            db.create("cited")
            export.write_cited(files, db, "csv", output)  # type: ignore[arg-type]
        return output.tell()

    size = await run_in_threadpool(write)
    output.seek(0)
    headers = {**_HEADERS, "Content-Disposition": 'attachment; filename="facts.csv"', "Content-Length": str(size)}
    chunks = iter(partial(output.read, 1 << 20), b"")
    return StreamingResponse(chunks, 200, headers, "text/csv", BackgroundTask(output.close))


async def current(request: Request) -> AsReviewed:
    files = await request.app.state.current.files()
    return AsReviewed(files.workspace, files.snapshot)


def respond(found: Any) -> Response:
    return JSONResponse(_as_shown(found), headers=_HEADERS)


def refusal(error: ValidationError) -> InputError:
    problem = error.errors()[0]
    return InputError(f"{'.'.join(map(str, problem['loc'])) or 'The request'}: {problem['msg']}.")


def _as_shown(found: Any) -> Any:
    """A confidence goes to the page as the text that a terminal shows."""
    if isinstance(found, list):
        return list(map(_as_shown, found))
    if isinstance(found, dict):
        return {k: shown(v) if k in _SHARES and v is not None else _as_shown(v) for k, v in found.items()}
    return found


def _query(request: Request) -> Query:
    try:
        return Query.model_validate({name: value for name, value in request.query_params.items() if value})
    except ValidationError as error:
        raise refusal(error) from None


def _route(read: Callable[[Any, Query], Any], source: Callable[[Request], Awaitable[Any]]) -> Route:
    async def answer(request: Request) -> Response:
        return respond(await run_in_threadpool(read, await source(request), _query(request)))

    return Route(f"/api/{read.__name__[1:]}", answer)


async def _workspace(request: Request) -> Any:
    return request.app.state.current.workspace


_OF_THE_GRAPH = (_search, _entity, _sources, _fact, _facts, _relations, _classes, _document)
ROUTES = [
    *(_route(read, current) for read in (*_OF_THE_GRAPH, _queue, _precisions, _duplicates, _verdicts)),
    *(_route(read, _workspace) for read in (_mends, _runs, _run)),
    Route("/api/status", _status),
    Route("/api/facts.csv", _download),
]
