"""Put the endpoint and the workbench behind the guard, and serve them."""

import os
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from kgpop import graph
from kgpop.errors import KgpopError, WorkspaceError
from kgpop.graph.query_pool import QueryPool
from kgpop.server import editing, pages, sparql
from kgpop.server.connections import Impatient
from kgpop.server.current import Current, Publisher
from kgpop.server.guard import Guard
from kgpop.settings import Settings
from kgpop.workspace.folder import Workspace

_PAGE = Path(__file__).with_name("page")
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
)


def serve(
    settings: Settings,
    listener: socket.socket,
    *,
    token: str,
    prefect_url: str,
    publish: Callable[[], object],
) -> None:
    """Answer on the listening socket until the process is told to stop."""

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with QueryPool(settings) as app.state.pool:
            yield

    routes = [
        Route("/sparql", sparql.endpoint, methods=["GET", "POST"]),
        Route("/", lambda _: FileResponse(_PAGE / "index.html", headers={"Content-Security-Policy": _POLICY})),
        *pages.ROUTES,
        *editing.ROUTES,
        Mount("/page", StaticFiles(directory=_PAGE)),
        Mount("/editor", StaticFiles(directory=_PAGE.with_name("editor"))),
        Mount("/schema", StaticFiles(directory=Path(graph.__file__).with_name("schema"))),
    ]
    app = Starlette(
        routes=routes, lifespan=lifespan, exception_handlers={KgpopError: _refusal, ClientDisconnect: _refusal}
    )
    workspace = Workspace.open(settings.workspace)
    app.state.current, app.state.publisher = Current(workspace), Publisher(publish)
    app.state.prefect_url, app.state.settings = prefect_url, settings
    if os.access(workspace.local, os.W_OK) and workspace.catalog.current():
        app.state.publisher.request()  # for decisions that an earlier server had no time to publish
    guarded: ASGIApp = Guard(app, token, origins := settings.allow_origins)
    if origins:  # outside the guard, since a browser asks for leave without the token
        guarded = CORSMiddleware(guarded, origins, ["GET", "POST"], ["*"], allow_private_network=True)
    config = uvicorn.Config(
        guarded,
        http=Impatient,
        ws="none",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run(sockets=[listener])


def _refusal(_: Request, error: Exception) -> Response:
    status = getattr(error, "status", 503 if isinstance(error, WorkspaceError) else 400)
    return PlainTextResponse(f"{error}\n", status, {"X-Content-Type-Options": "nosniff"})
