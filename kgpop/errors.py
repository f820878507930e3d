"""The errors that a user can mend. Any other exception is a fault in kgpop."""


class KgpopError(Exception):
    """A problem whose message names the cause and the remedy, so it is shown without a traceback."""


class InputError(KgpopError):
    """A document, KB, query, model or setting that kgpop cannot use."""


class WorkspaceError(KgpopError):
    """A workspace that is missing, busy, or not in a state that allows the request."""


def is_disk_full(error: BaseException) -> bool:
    """Arrow, DuckDB, SQLite and RocksDB each have their own error for this, so it is told by its text."""
    return any(words in str(error) for words in ("No space left on device", "disk is full", "Disk quota exceeded"))
