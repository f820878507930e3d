"""Send the current graph to the user's own store, if one is set."""

from kgpop.endpoint import Credentials
from kgpop.errors import KgpopError
from kgpop.graph.remote import synchronise
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.settings import Settings
from kgpop.workspace.folder import Workspace


def send(workspace: Workspace, settings: Settings, credentials: Credentials) -> list[str]:
    """Return notes for the summary. The caller holds the lock."""
    try:
        return synchronise(SnapshotFiles(workspace, workspace.current()), settings, credentials)
    except KgpopError as error:
        raise type(error)(
            f"{error}\nThe workspace's own graph is up to date, and the next run sends the rest."
        ) from None
