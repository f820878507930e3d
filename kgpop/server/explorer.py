"""The JSON that the explorer's page reads and posts. It is the page's own, and no interface for other programs."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kgpop.errors import InputError, QueryError
from kgpop.graph.explain import explain
from kgpop.graph.reviews import reviews_table
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.locations import read_parquet
from kgpop.server.sparql import media_type, read_body

_PAGE = 200
_TRIPLE = ("subject", "predicate", "object")


def _status(request: Request, files: SnapshotFiles) -> dict[str, Any]:
    state, counts = request.app.state, files.snapshot.counts
    return {
        "run": files.snapshot.run,
        **{name: counts[name] for name in ("published", "new", "conflicts")},
        "prefect": state.prefect_url,
        "pending": state.publisher.is_pending,
        "problem": state.publisher.problem,
    }


def _search(request: Request, files: SnapshotFiles) -> list[dict[str, Any]]:
    text = request.query_params.get("text", "").strip()[:300]
    with files.engine() as db:
        return db.rows("search", text=text, words=text.split()[:12])


def _entity(request: Request, files: SnapshotFiles) -> list[dict[str, Any]]:
    with files.engine() as db:
        return db.rows("neighbours", iri=request.query_params.get("iri", ""), skip=_skip(request), count=_PAGE)


def _fact(request: Request, files: SnapshotFiles) -> dict[str, Any]:
    return asdict(explain(files, *(request.query_params.get(part, "") for part in _TRIPLE))[0])


def _queue(_: Request, files: SnapshotFiles) -> list[dict[str, Any]]:
    with files.engine() as db:
        db.attach(reviews=reviews_table(files.workspace.catalog))
        return db.rows("review_queue", threshold=files.snapshot.settings["min_confidence"])


def _runs(_: Request, files: SnapshotFiles) -> list[dict[str, Any]]:
    return [
        asdict(run) | {"report": {name: run.report.get(name) for name in ("facts", "documents", "error")}}
        for run in files.workspace.catalog.runs(100)
    ]


def _changes(request: Request, files: SnapshotFiles) -> dict[str, Any]:
    run = files.workspace.catalog.run(request.query_params.get("run", ""))
    path = files.workspace.changes / f"{run.id}.parquet"
    facts = read_parquet(path).slice(_skip(request), _PAGE).to_pylist() if path.exists() else []
    return {"relations": run.report.get("relations", []), "facts": facts}


def _skip(request: Request) -> int:
    skip = request.query_params.get("skip", "")
    return int(skip) if skip.isdecimal() and len(skip) < 10 else 0


async def _review(request: Request) -> Response:
    if media_type(request) != "application/json":  # which no other site's form can send
        raise QueryError("Post a body of type application/json.", 415)
    try:
        posted = json.loads(await read_body(request))
        triple, verdict = [str(posted[part]) for part in _TRIPLE], posted["verdict"]
    except ValueError, KeyError, TypeError:
        raise InputError("Post an object with a subject, a predicate, an object and a verdict.") from None
    await run_in_threadpool(lambda: request.app.state.record_verdict(*triple, verdict))
    request.app.state.publisher.request()
    return JSONResponse({}, 202)


def _reading(read: Callable[[Request, SnapshotFiles], Any]) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        found = await run_in_threadpool(read, request, await request.app.state.current.files())
        return JSONResponse(found, headers={"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})

    return respond


ROUTES = [
    *(
        Route(f"/api/{read.__name__[1:]}", _reading(read))
        for read in (_status, _search, _entity, _fact, _queue, _runs, _changes)
    ),
    Route("/api/review", _review, methods=["POST"]),
]
