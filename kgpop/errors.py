"""The errors that a user can mend. Any other exception is a fault in kgpop."""

from importlib.util import find_spec


class KgpopError(Exception):
    """A problem whose message names the cause and the remedy, so it is shown without a traceback."""


class InputError(KgpopError):
    """A document, KB, query, model or setting that kgpop cannot use."""


class UnreadableFileError(InputError):
    """A file that cannot be used at all. A corpus skips it, and counts it under its `reason`."""

    def __init__(self, message: str, reason: str = "unreadable") -> None:
        super().__init__(message)
        self.reason = reason


class WorkspaceError(KgpopError):
    """A workspace that is missing, busy, or not in a state that allows the request."""


class BusyError(WorkspaceError):
    """A workspace that a run is writing to."""


class OutageError(KgpopError, ConnectionError):
    """A server that does not answer now, and may later. A task that raises it is retried."""


class QueryError(InputError):
    """A SPARQL request that is refused, with the HTTP status that says why."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class ChangedError(InputError):
    """A request that rests on a state that somebody has since changed."""

    status = 409


def unknown_document(document: str) -> InputError:
    return InputError(f"The workspace holds no document {document!r}. Use the id that `kgpop explain` shows.")


def read_only(place: object) -> WorkspaceError:
    return WorkspaceError(f"{place} can only be read. Get the right to write to it, or work on a copy.")


def require(extra: str, *modules: str) -> None:
    """Fail unless the modules of an optional extra are installed."""
    if not all(map(find_spec, modules)):
        raise InputError(f'This needs the extra "{extra}". In kgpop\'s folder, run: pip install ".[{extra}]"')


def is_disk_full(error: BaseException) -> bool:
    """Arrow, DuckDB, SQLite and RocksDB each have their own error for this, so it is told by its text."""
    return any(words in str(error) for words in ("No space left on device", "disk is full", "Disk quota exceeded"))
