"""The query operation of the SPARQL 1.1 Protocol."""

import asyncio
from collections.abc import Coroutine
from typing import Any
from urllib.parse import parse_qs

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from kgpop.errors import QueryError
from kgpop.graph.query import MAX_QUERY_BYTES, too_long

MAX_REQUEST_BYTES = 4 * MAX_QUERY_BYTES  # percent-encoding triples a query
_READ_ONLY = "This endpoint is read-only. Facts change through runs and reviews."


async def endpoint(request: Request) -> Response:
    try:
        fields = await _fields(request)
    except UnicodeError:
        raise QueryError("The request is not UTF-8.") from None
    if "update" in fields:
        raise QueryError(_READ_ONLY, 403)
    if len(fields.get("query", ())) != 1:
        raise QueryError("Give one query, as the parameter `query` or as a body of type application/sparql-query.")
    files, accept = await request.app.state.current.files(), ",".join(request.headers.getlist("accept"))
    dataset = fields.get("default-graph-uri", ()), fields.get("named-graph-uri", ())
    media, body = await _while_wanted(
        request, request.app.state.pool.ask(files.store, fields["query"][0], accept, *dataset)
    )
    headers = {"Vary": "Accept", "X-Kgpop-Run": files.snapshot.run, "X-Content-Type-Options": "nosniff"}
    return Response(body, headers=headers, media_type=media)


async def _while_wanted[T](request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Give up the work, and so its worker or its place in the queue, when the client has gone."""
    task = asyncio.Task(work, loop=asyncio.get_running_loop(), eager_start=True)  # a lookup ends without waiting
    if task.done():
        return task.result()

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    watcher = asyncio.create_task(watch())
    try:
        await asyncio.wait([task, watcher], return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise ClientDisconnect
        return task.result()
    finally:
        task.cancel()
        watcher.cancel()


async def read_body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise too_long()
    return body


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _fields(request: Request) -> dict[str, list[str]]:
    encoded = request.scope["query_string"].decode()
    if request.method != "POST":
        return parse_qs(encoded, errors="strict")
    media, body = media_type(request), (await read_body(request)).decode("utf-8-sig")
    if media == "application/x-www-form-urlencoded":
        return parse_qs(f"{encoded}&{body}", errors="strict")
    if media == "application/sparql-query":
        return parse_qs(encoded, errors="strict") | {"query": [body]}
    if media == "application/sparql-update":
        raise QueryError(_READ_ONLY, 403)
    raise QueryError("Post a form, or a body of type application/sparql-query.", 415)
