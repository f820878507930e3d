"""Keep kgpop's named graphs in the user's own store equal to the current snapshot.

The workspace keeps the quads of each snapshot that it has begun to send. Whatever went wrong on the way, the store
holds all that those files share and nothing that none has. That tells what to delete and to insert.
"""

import re
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from kgpop.endpoint import Credentials, Endpoint, connect
from kgpop.errors import InputError, WorkspaceError
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.graph.vocabulary import GRAPHS
from kgpop.locations import duplicate, write_parquet
from kgpop.settings import Settings
from kgpop.workspace.engine import engine
from kgpop.workspace.keys import key

_BATCH = 500  # quads in a request; Virtuoso's compiler refuses a few thousand
_NEEDS_GRAPHS = (
    "kgpop keeps its facts in named graphs, so give it a store of quads, such as a Blazegraph namespace in quads mode. "
    "Or load the output of `kgpop export` yourself."
)


def synchronise(files: SnapshotFiles, settings: Settings, credentials: Credentials) -> list[str]:
    """Send the difference to `store_url`, and return notes for the run's summary. The caller holds the lock."""
    assert settings.store_url
    url, base = settings.store_url, files.snapshot.settings["base_iri"]
    query_url = settings.store_query_url or re.sub("/statements$", "", re.sub("/update$", "/query", url))
    folder, graphs = files.workspace.root / "sent" / key(url), [f"<{base}graph/{name}>" for name in GRAPHS]
    with connect(credentials) as endpoint:

        def count() -> int:
            counts = (f"SELECT (COUNT(*) AS ?n) {{ GRAPH {graph} {{ ?s ?p ?o }} }}" for graph in graphs)
            return sum(int(row["n"].value) for sparql in counts for row in endpoint.select(query_url, sparql))

        if not endpoint.has_named_graphs(query_url):
            raise InputError(f"{query_url} refuses queries of named graphs. {_NEEDS_GRAPHS}")
        if not any(folder.glob("*.parquet")) and (found := count()):
            if not settings.confirm_retractions:
                raise WorkspaceError(
                    f"The graphs under {base}graph/ at {url} hold {found:,} triples that this workspace did not send. "
                    "Set another base_iri, or run with --confirm-retractions to replace them."
                )
            for graph in graphs:
                endpoint.update(url, f"CLEAR SILENT GRAPH {graph}")
        deleted, inserted, expected = _send(files, folder, endpoint, url)
        if count() < expected:  # the store has lost some, as when it is restored from a backup
            inserted = _send(files, folder, endpoint, url, everything=True)[1]
        notes = [f"Sent to {url}: {inserted:,} quads inserted, {deleted:,} deleted."]
        if not (found := count()) and expected:
            raise InputError(
                f"{url} took kgpop's graphs, but {query_url} shows none of them. Check store_query_url. {_NEEDS_GRAPHS}"
            )
        if found != expected:
            notes.append(
                f"kgpop's graphs there hold {found:,} triples, not {expected:,}. Something else writes to them."
            )
        return notes


def _send(
    files: SnapshotFiles, folder: Path, endpoint: Endpoint, url: str, *, everything: bool = False
) -> tuple[int, int, int]:
    """Return how many quads were deleted and inserted, and how many the snapshot has."""
    with files.quads.open("rb") as stream:
        footer = pq.read_metadata(stream)
    wanted, empty = folder / f"{files.snapshot.run}.parquet", folder / "empty.parquet"
    if everything or not any(folder.glob("*.parquet")):
        write_parquet(empty, footer.schema.to_arrow_schema().empty_table())
    if not wanted.exists():
        duplicate(files.quads, wanted)
    begun = sorted(folder.glob("*.parquet"))
    counts = []
    with engine(files.workspace.scratch, begun=list(map(str, begun)), wanted=str(wanted)) as db:
        for operation in ("DELETE", "INSERT"):
            lines = db.stream("unsent_quads", deleting=operation == "DELETE", files=len(begun))
            counts.append(0)
            for size, data in _batches(lines):
                endpoint.update(url, f"{operation} DATA {{\n{data}}}")
                counts[-1] += size
    for path in begun:
        if path != wanted:
            path.unlink()
    return counts[0], counts[1], footer.num_rows


def _batches(lines: pa.RecordBatchReader) -> Iterator[tuple[int, str]]:
    """The data blocks of updates. A line of N-Quads is valid SPARQL once its graph is moved to the front."""
    quads = (line.rsplit(" ", 2)[:2] for batch in lines for line in batch["line"].to_pylist())
    while batch := list(islice(quads, _BATCH)):
        blocks = (
            f"GRAPH {graph} {{\n" + "".join(f"{triple} .\n" for triple, _ in own) + "}\n"
            for graph, own in groupby(batch, lambda quad: quad[1])
        )
        yield len(batch), re.sub(r"\\\\[uU]|\\.", _escaped, "".join(blocks))


def _escaped(escape: re.Match[str]) -> str:
    r"""Some stores expand \u before they parse, so a text's own backslash must not stand before a u."""
    return escape[0] if len(escape[0]) == 2 else rf"\\\u{ord(escape[0][2]):04X}"
