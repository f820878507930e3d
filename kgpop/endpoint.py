"""A client for the user's own SPARQL endpoints. Credentials stay here: no setting, message or log holds them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx
import pyoxigraph as ox

from kgpop.errors import InputError, OutageError

type Credentials = Mapping[str, str]  # a user and a password, or a token
_TIMEOUT = httpx.Timeout(300, connect=10)
_PASSING = {408, 429, 502, 503, 504}


def credentials_from_environment(prefix: str) -> Credentials:
    """Read variables such as KGPOP_STORE_USER, KGPOP_STORE_PASSWORD and KGPOP_STORE_TOKEN."""
    return {name: value for name in ("user", "password", "token") if (value := os.getenv(f"{prefix}_{name.upper()}"))}


class Endpoint:
    def __init__(self, client: httpx.Client, credentials: Credentials) -> None:
        self._client, self._credentials = client, credentials

    def select(self, url: str, sparql: str) -> list[Any]:
        response = self._post(url, {"query": sparql}, {"Accept": "application/sparql-results+json"})
        try:
            return list(ox.parse_query_results(response.content, ox.QueryResultsFormat.JSON))  # type: ignore[arg-type]
        except (SyntaxError, TypeError) as error:
            raise InputError(f"{url} did not answer with SPARQL results: {error}. Check the URL.") from None

    def update(self, url: str, sparql: str) -> None:
        self._post(url, {"update": sparql}, {})

    def _post(self, url: str, form: dict[str, str], headers: dict[str, str]) -> httpx.Response:
        """A password is sent only once the server has said which scheme it wants, so Digest never sends it bare."""
        try:
            response = self._client.post(url, data=form, headers=headers)
            if response.status_code in (401, 403) and "user" in self._credentials and not self._client.auth:
                is_digest = "digest" in response.headers.get("www-authenticate", "").lower()
                scheme = httpx.DigestAuth if is_digest else httpx.BasicAuth
                self._client.auth = scheme(self._credentials["user"], self._credentials.get("password", ""))
                response = self._client.post(url, data=form, headers=headers)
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


@contextmanager
def connect(credentials: Credentials) -> Iterator[Endpoint]:
    token = credentials.get("token", "").strip()
    headers = {"User-Agent": "kgpop"} | ({"Authorization": f"Bearer {token}"} if token else {})
    with httpx.Client(headers=headers, timeout=_TIMEOUT) as client:
        yield Endpoint(client, credentials)
