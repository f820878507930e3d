"""Who may talk to a server: this machine's own programs and pages, or whoever has the token."""

import base64
import binascii
import hmac
import ipaddress
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send


@lru_cache(maxsize=16)
def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class Guard:
    """Refuses other sites' pages, and requests without the token if there is one."""

    def __init__(self, app: ASGIApp, token: str = "", origins: Collection[str] = ()) -> None:
        """The pages of `origins` may query /sparql, and no more."""
        self._app, self._token, self._origins = app, token.encode(), origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope), scope)
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers, scope: Scope) -> Response | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        # A site that points its own name to this machine would otherwise count as the same origin.
        if not self._token and not is_loopback(_host_name(host)):
            return PlainTextResponse("Without a token, this server answers only to localhost.\n", 403)
        opens_a_page = headers.get("sec-fetch-dest") == "document" and scope.get("method") == "GET"
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not opens_a_page
        is_allowed = origin in self._origins and scope["path"] == "/sparql"
        if not is_allowed and (is_foreign or (origin is not None and origin.partition("://")[2] != host)):
            return PlainTextResponse("Other sites' pages may query only if allow_origins names them.\n", 403)
        if self._token and not hmac.compare_digest(_given_token(headers.get("authorization", "")), self._token):
            message = "Give the token as a Bearer token, or as the password with any user name.\n"
            return PlainTextResponse(message, 401, {"WWW-Authenticate": 'Basic realm="kgpop", charset="UTF-8"'})
        return None


@lru_cache(maxsize=16)
def _host_name(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""


def _given_token(authorization: str) -> bytes:
    scheme, _, value = authorization.encode("latin-1").partition(b" ")
    if scheme.lower() != b"basic":
        return value.strip() if scheme.lower() == b"bearer" else b""
    with suppress(binascii.Error):
        return base64.b64decode(value).partition(b":")[2]
    return b""
