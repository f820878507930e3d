"""The workspace's own Prefect server: on loopback, behind a password, and without telemetry.

Each command starts its own, so none depends on another that may stop. They share the database of the history.
"""

import base64
import os
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
lazy import uvicorn
lazy from prefect.server.api.server import create_app
lazy from starlette.responses import HTMLResponse
lazy from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgpop.errors import InputError, read_only
from kgpop.flows.lifetime import child, exit_with_parent
from kgpop.workspace.privacy import is_team_folder, make_private
lazy from kgpop.server.guard import Guard

QUIET = frozendict(
    DO_NOT_TRACK="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
)
# The password is in the link's fragment, which a browser sends nowhere. Prefect's UI keeps it under this key.
_SIGN_IN = "<script>localStorage.setItem('prefect-password', location.hash.slice(1)); location.replace('/')</script>"


@contextmanager
def prefect_environment(workspace: Path, *, ui_port: int | None = None) -> Iterator[dict[str, str]]:
    """Yield the environment in which to run flows.

    They report to the server in PREFECT_API_URL, or else to one that lasts as long as the block. With `ui_port`,
    that one serves the UI.
    """
    environment = os.environ | dict(QUIET)
    if environment.get("PREFECT_API_URL"):
        yield environment
        return
    if not os.access(workspace, os.W_OK):
        raise read_only(workspace)
    home = make_private(workspace.resolve() / "prefect", is_shared=is_team_folder(workspace))
    password = _password(home)
    with listen(ui_port or 0) as listener, (home / "server.log").open("wb") as log:
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        # Prefect reads settings from variables, profiles and the working folder, and any of them may name a database.
        own = {name: value for name, value in environment.items() if not name.upper().startswith("PREFECT_")}
        own |= dict(QUIET) | _server_settings(origin, home, password, has_ui=ui_port is not None)
        # In its own process group, Ctrl-C does not take it from the clients that are still winding down.
        options = {"pass_fds": [listener.fileno()], "stdout": log, "stderr": log, "process_group": 0}
        with child(__name__, str(listener.fileno()), env=own, cwd=home, **options):
            listener.close()
            yield environment | {
                "PREFECT_HOME": str(home),
                "PREFECT_API_URL": f"{origin}/api",
                "PREFECT_API_AUTH_STRING": password,
                "no_proxy": ",".join(filter(None, ["127.0.0.1", os.getenv("no_proxy")])),
            }


def ui_address(environment: dict[str, str]) -> str:
    return environment.get("PREFECT_UI_URL") or environment["PREFECT_API_URL"].removesuffix("/api")


def announce_ui(environment: dict[str, str]) -> None:
    """Only a terminal gets the link that signs in, since others may read a log."""
    print(f"Prefect UI: {ui_address(environment)}", file=sys.stderr, flush=True)
    if os.getenv("PREFECT_API_URL"):
        return
    fragment = base64.b64encode(environment["PREFECT_API_AUTH_STRING"].encode()).decode()
    link, file = f"{ui_address(environment)}/sign-in#{fragment}", Path(environment["PREFECT_HOME"], "password")
    print(f"Sign in to it at {link}" if sys.stderr.isatty() else f"Its password is in {file}", file=sys.stderr)


def listen(port: int, host: str = "127.0.0.1") -> socket.socket:
    """Listening before the server starts lets clients wait in the queue instead of polling."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} of {host} cannot be used: {error}. Pass another port.") from None
    # asyncio sets this only on sockets that it made. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _password(home: Path) -> str:
    """It lasts, so that a browser stays signed in."""
    with filelock.FileLock(home / "password.lock"):
        path = home / "password"
        if not (path.exists() and path.read_text("utf-8").strip()):
            path.write_text(f"kgpop:{secrets.token_hex(16)}", "utf-8")
        return path.read_text("utf-8").strip()


def _server_settings(origin: str, home: Path, password: str, *, has_ui: bool) -> dict[str, str]:
    return {
        "PREFECT_HOME": str(home),
        "PREFECT_SERVER_API_AUTH_STRING": password,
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


def _app() -> ASGIApp:
    prefect, starting = create_app(), filelock.FileLock("server.lock")

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        async def report(message: Message) -> None:
            starting.release()
            await send(message)

        if scope["type"] == "lifespan":
            starting.acquire()  # two servers must not migrate the database at once
            await prefect(scope, receive, report)
        else:
            await (HTMLResponse(_SIGN_IN) if scope["path"] == "/sign-in" else prefect)(scope, receive, send)

    return app


if __name__ == "__main__":
    exit_with_parent()
    config = uvicorn.Config(Guard(_app()), log_level="warning", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=int(sys.argv[1]))])
