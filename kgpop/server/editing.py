"""What the workbench posts: verdicts, mends, and a text to try."""

import threading
from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, validate_call
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import State
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kgpop.errors import InputError, QueryError
from kgpop.graph.mends import Kind
from kgpop.graph.reviewing import AsReviewed
from kgpop.graph.reviews import Verdict, record_verdict
from kgpop.server import pages
from kgpop.server.sparql import media_type, read_body
lazy from kgpop.steps import extraction
lazy from kgpop.steps.mending import Mender

_JUDGING = threading.Lock()  # from seeing that a verdict still holds to replacing it
_READING = threading.Lock()  # the linker and the models are shared, and not made for several threads


class _Review(BaseModel):
    subject: str
    predicate: str
    object: str
    verdict: Verdict | None
    was: str  # see `record_verdict`
    asked: bool = False


class _Mend(BaseModel):
    action: Kind | Literal["undo"]
    arguments: dict[str, Any]


class _Text(BaseModel):
    text: str


def _review(state: State, files: AsReviewed, posted: _Review) -> dict[str, Any]:
    """Answer with the time of the verdict, which an undo has to name."""
    triple = posted.subject, posted.predicate, posted.object
    with _JUDGING:
        time = record_verdict(files, triple, posted.verdict, asked=posted.asked, was=posted.was)
    state.publisher.request()
    return {"reviewed_at": time}


def _mend(state: State, files: AsReviewed, posted: _Mend) -> dict[str, Any]:
    with _READING:
        return {"id": validate_call(getattr(Mender(files, state.publisher.request), posted.action))(**posted.arguments)}


def _extract(state: State, _: AsReviewed, posted: _Text) -> list[dict[str, Any]]:
    extraction.refuse_long(posted.text)
    with _READING:
        if not (job := extraction.published_job(state.settings.model_copy(update={"model": None}))):
            raise InputError("There is no model yet. Let `kgpop run` finish first.")
        return extraction.extract(*job, posted.text, 0)


def _route[T: BaseModel](act: Callable[[State, AsReviewed, T], Any], body: type[T]) -> Route:
    async def answer(request: Request) -> Response:
        if media_type(request) != "application/json":  # which no other site's form can send
            raise QueryError("Post a body of type application/json.", 415)
        try:
            posted = body.model_validate_json(await read_body(request))
            return pages.respond(await run_in_threadpool(act, request.app.state, await pages.current(request), posted))
        except ValidationError as error:
            raise pages.refusal(error) from None

    return Route(f"/api/{act.__name__[1:]}", answer, methods=["POST"])


ROUTES = [_route(_review, _Review), _route(_mend, _Mend), _route(_extract, _Text)]
