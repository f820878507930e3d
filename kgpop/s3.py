"""S3, with an error never taken for a missing file."""

from typing import Any

import fsspec
from botocore.exceptions import ConnectionError as Unreachable
from botocore.exceptions import HTTPClientError
from fsspec.asyn import sync_wrapper
from s3fs import S3FileSystem
from upath import UPath

from kgpop.errors import OutageError

_RETRIES = frozendict(mode="standard", max_attempts=5)  # botocore's, with backoff, after a 5xx or a lost connection


class _Bucket(S3FileSystem):
    async def _isfile(self, path: str) -> bool:
        """fsspec's own answers no after any error."""
        try:
            return bool((await self._info(path))["type"] == "file")
        except FileNotFoundError:
            return False

    isfile = sync_wrapper(_isfile)

    async def _call_s3(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        """An outage that outlasts the client's retries is one after which a task is retried."""
        try:
            return await super()._call_s3(method, *arguments, **keywords)
        except (OSError, Unreachable, HTTPClientError) as error:
            status = getattr(error.__cause__, "response", {}).get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
            if isinstance(error, OSError) and status < 500 and status != 429:
                raise
            raise OutageError(f"S3 does not answer: {error}. Check AWS_ENDPOINT_URL, or run again later.") from None

    call_s3 = sync_wrapper(_call_s3)


fsspec.register_implementation("s3", _Bucket, clobber=True)


def path(url: str) -> UPath:
    return UPath(url, use_listings_cache=False, config_kwargs={"retries": dict(_RETRIES)})
