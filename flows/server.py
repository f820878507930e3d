"""The workspace's own Prefect server, on loopback and without telemetry, which keeps the history of its runs."""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
lazy import uvicorn
lazy from prefect.server.api.server import create_app

from kgpop.errors import InputError
from kgpop.flows.lifetime import child, exit_with_parent
lazy from kgpop.server.guard import Guard

QUIET = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}


@contextmanager
def prefect_environment(workspace: Path, *, ui_port: int | None = None) -> Iterator[dict[str, str]]:
    """Yield the environment in which to run flows.

    They report to the server in PREFECT_API_URL, or else to the one that another kgpop command keeps up for this
    workspace, or else to one that lasts as long as the block. With `ui_port`, that one serves the UI and is shared.
    """
    environment = os.environ | QUIET
    if environment.get("PREFECT_API_URL"):
        yield environment
        return
    home = workspace / "prefect"
    home.mkdir(exist_ok=True)
    environment |= {"PREFECT_HOME": str(home), "no_proxy": ",".join(filter(None, ["127.0.0.1", os.getenv("no_proxy")]))}
    shared, address = filelock.FileLock(home / "server.lock"), home / "server.url"
    try:
        shared.acquire(timeout=0.2)
    except filelock.Timeout:
        yield environment | {"PREFECT_API_URL": address.read_text("utf-8")}
        return
    try:
        with listen(ui_port or 0) as listener, (home / "server.log").open("wb") as log:
            origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
            if ui_port is None:
                shared.release()
            else:
                address.write_text(f"{origin}/api", "utf-8")
            own = environment | _server_settings(origin, home, has_ui=ui_port is not None)
            # In its own process group, Ctrl-C does not take it from the clients that are still winding down.
            options = {"pass_fds": [listener.fileno()], "stdout": log, "stderr": log, "process_group": 0}
            with child(__name__, str(listener.fileno()), env=own, **options):
                listener.close()
                yield environment | {"PREFECT_API_URL": f"{origin}/api"}
    finally:
        shared.release()


def listen(port: int, host: str = "127.0.0.1") -> socket.socket:
    """Listening before the server starts lets clients wait in the queue instead of polling."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} of {host} cannot be used: {error}. Pass another port.") from None
    # asyncio sets this only on sockets that it made. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _server_settings(origin: str, home: Path, *, has_ui: bool) -> dict[str, str]:
    return {
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin,
        "PREFECT_SERVER_UI_ENABLED": str(has_ui),
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": str(has_ui),
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",  # Prefect rounds this down, and 0 spins
        "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",  # or the history would grow for ever
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "1",
    }


if __name__ == "__main__":
    exit_with_parent()

    config = uvicorn.Config(Guard(create_app()), log_level="warning", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=int(sys.argv[1]))])
