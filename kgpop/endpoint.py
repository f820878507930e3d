"""A client for the user's own SPARQL endpoints. Credentials stay here: no setting, message or log holds them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import sleep
from typing import Any

import httpx
import pyoxigraph as ox

from kgpop.errors import InputError, OutageError

type Credentials = Mapping[str, str]  # a user and a password, or a token
_TIMEOUT = httpx.Timeout(300, connect=10)
_PASSING = {408, 429, 502, 503, 504}
_TRIES = 10  # of one request, through redirects and waits
_PATIENCE = 300  # seconds that one request may be told to wait, in all
_RESULTS = {"Accept": "application/sparql-results+json"}


def credentials_from_environment(prefix: str) -> Credentials:
    """Read variables such as KGPOP_STORE_USER, KGPOP_STORE_PASSWORD and KGPOP_STORE_TOKEN."""
    return {name: value for name in ("user", "password", "token") if (value := os.getenv(f"{prefix}_{name.upper()}"))}


class Endpoint:
    def __init__(self, client: httpx.Client, credentials: Credentials) -> None:
        self._client, self._credentials = client, credentials

    def select(self, url: str, sparql: str) -> list[Any]:
        response = self._post(url, {"query": sparql}, _RESULTS)
        try:
            return list(ox.parse_query_results(response.content, ox.QueryResultsFormat.JSON))  # type: ignore[arg-type]
        except (SyntaxError, TypeError) as error:
            raise InputError(f"{url} did not answer with SPARQL results: {error}. Check the URL.") from None

    def bindings(self, url: str, sparql: str) -> list[dict[str, dict[str, Any]]]:
        """The rows as the server wrote them, with any IRIs and blank node labels that `select` would refuse."""
        try:
            return list(self._post(url, {"query": sparql}, _RESULTS).json(strict=False)["results"]["bindings"])
        except ValueError, KeyError, TypeError:
            raise InputError(f"{url} did not answer with SPARQL results. Check the URL.") from None

    def has_named_graphs(self, url: str) -> bool:
        """A store of plain triples answers a query, but refuses the same with GRAPH in it."""
        pattern = "<urn:kgpop:probe> ?p ?o"
        self.select(url, f"SELECT ?o {{ {pattern} }}")
        try:
            self.select(url, f"SELECT ?o {{ GRAPH <urn:kgpop:probe> {{ {pattern} }} }}")
        except InputError:
            return False
        return True

    def update(self, url: str, sparql: str) -> None:
        self._post(url, {"update": sparql}, {})

    def _send(self, url: str, form: dict[str, str], headers: dict[str, str]) -> httpx.Response:
        """Follow redirects and wait when told to. httpx would follow most with a GET, and so lose the form.

        A password is sent only once the server has said which scheme it wants, so Digest never sends it bare.
        """
        request, waited = self._client.build_request("POST", url, data=form, headers=headers), 0.0
        for _ in range(_TRIES):
            response = self._client.send(request)
            if response.status_code in (401, 403) and "user" in self._credentials and not self._client.auth:
                is_digest = "digest" in response.headers.get("www-authenticate", "").lower()
                scheme = httpx.DigestAuth if is_digest else httpx.BasicAuth
                self._client.auth = scheme(self._credentials["user"], self._credentials.get("password", ""))
            elif response.next_request:
                target = self._checked_redirect(url, response, is_update="update" in form)
                method, data = ("GET", None) if response.status_code == 303 else ("POST", form)
                request = self._client.build_request(method, target, data=data, headers=headers)
            elif response.status_code in _PASSING and (seconds := _retry_after(response)) is not None:
                if (waited := waited + seconds) > _PATIENCE:
                    raise OutageError(f"{url} is busy, and asks to wait {seconds:,.0f} seconds. Run again then.")
                sleep(seconds)
            else:
                break
        if response.next_request:
            raise InputError(f"{url} redirects in a circle. Check the URL.")
        return response

    def _checked_redirect(self, url: str, response: httpx.Response, *, is_update: bool) -> httpx.URL:
        """Credentials and updates go only to the server that was named, or to its https address."""
        assert response.next_request
        old, new = response.url, response.next_request.url
        is_secured = (old.scheme, old.port, new.scheme, new.port) == ("http", None, "https", None)
        is_same = old.host == new.host and (is_secured or (old.scheme, old.port) == (new.scheme, new.port))
        is_open = not (self._credentials or is_update) and new.scheme in (old.scheme, "https")
        if not (is_same or is_open) or (is_update and response.status_code == 303):
            shown = new.copy_with(userinfo=b"", query=None)
            raise InputError(f"{url} redirects to {shown}. If the endpoint has moved there, set that URL instead.")
        return new

    def _post(self, url: str, form: dict[str, str], headers: dict[str, str]) -> httpx.Response:
        try:
            response = self._send(url, form, headers)
        except httpx.TransportError as error:
            raise OutageError(f"{url} cannot be reached ({type(error).__name__}). Check that it is up.") from None
        if response.is_success:
            return response
        if response.status_code in (401, 403):
            raise InputError(f"{url} refused access ({response.status_code}). Check the credentials and their rights.")
        reason = response.text
        for secret in (*self._credentials.values(), response.request.headers.get("authorization")):
            reason = reason.replace(secret, "***") if secret else reason
        kind = OutageError if response.status_code in _PASSING else InputError
        raise kind(f"{url} answered {response.status_code}: {' '.join(reason.split())[:200]}")


def _retry_after(response: httpx.Response) -> float | None:
    """The header gives seconds or a date."""
    if (value := response.headers.get("retry-after", "")).isdecimal():
        return float(value)
    with suppress(ValueError):
        when = parsedate_to_datetime(value)
        return max(0.0, (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    return None


@contextmanager
def connect(credentials: Credentials) -> Iterator[Endpoint]:
    token = credentials.get("token", "").strip()
    headers = {"User-Agent": "kgpop"} | ({"Authorization": f"Bearer {token}"} if token else {})
    with httpx.Client(headers=headers, timeout=_TIMEOUT) as client:
        yield Endpoint(client, credentials)
