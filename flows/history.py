"""Erase from the history in the workspace's own Prefect database whatever can quote a document or name its entities."""

import sqlite3
from contextlib import closing
from pathlib import Path

from kgpop.errors import OutageError

_SECONDS_TO_WAIT = 60
# Prefect's API deletes no events, and leaves deleted rows in the file. The runs, their times and the blocks stay.
_ERASE = """
BEGIN IMMEDIATE;
DELETE FROM artifact WHERE key IN ('kgpop-facts', 'kgpop-documents');
DELETE FROM artifact_collection WHERE key IN ('kgpop-facts', 'kgpop-documents');
DELETE FROM log WHERE level > 20 OR message LIKE '%exception%' OR message LIKE '%Error%';
DELETE FROM event_resources;
DELETE FROM events;
UPDATE flow_run SET parameters = json_remove(parameters, '$.document', '$.options.corpus') WHERE end_time IS NOT NULL;
UPDATE flow_run_state SET message = NULL, data = NULL;
UPDATE task_run_state SET message = NULL, data = NULL;
COMMIT;
VACUUM;
"""


def erase_history(workspace: Path) -> None:
    """A server may have the database open. Its write-ahead log is emptied too."""
    if not (path := workspace / "prefect" / "prefect.db").exists():
        return
    with closing(sqlite3.connect(path, timeout=_SECONDS_TO_WAIT, autocommit=True)) as db:
        if db.execute("SELECT count(*) FROM sqlite_master WHERE name = 'events'").fetchone()[0]:
            db.executescript(_ERASE)
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise OutageError(f"{path} is busy, so the document is not yet erased from it. Run again.")
