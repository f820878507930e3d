"""Real triple stores on loopback, and a relay in front of one that can stop answering."""

import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from subprocess import DEVNULL
from urllib.parse import parse_qs

import httpx

from programs import program
from support import free_port, started, wait_for

VIRTUOSO = """
[Database]
DatabaseFile = store.db
TransactionFile = store.trx
xa_persistent_file = store.pxa
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 8
[SPARQL]
ResultSetMaxRows = 5000
"""


@contextmanager
def store(name, folder):
    """Yield the URLs for updates and for queries, and the credentials."""
    port = free_port()
    folder.mkdir()
    if name == "oxigraph":
        command = (
            Path(sys.executable).with_name("oxigraph"),
            "serve",
            "--location",
            ".",
            "--bind",
            f"127.0.0.1:{port}",
        )
        paths, credentials = ("update", "query"), {}
    else:
        (folder / "virtuoso.ini").write_text(VIRTUOSO.format(sql=free_port(), http=port))
        command, paths, credentials = (
            (program("virtuoso-t"), "+foreground"),
            ("sparql-auth", "sparql"),
            {"user": "dba", "password": "dba"},
        )
    update, query = (f"http://127.0.0.1:{port}/{path}" for path in paths)

    def is_up():
        with suppress(httpx.TransportError):
            return httpx.get(query, params={"query": "ASK {}"}, timeout=30).is_success

    with started(*command, cwd=folder, stdout=DEVNULL, stderr=DEVNULL):
        wait_for(is_up)
        yield update, query, credentials


@contextmanager
def relay(url):
    """Yield a server whose `url` passes requests on. Once `updates_left` is used up, answers are lost."""
    target = httpx.URL(url)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if server.updates_left < 0:
                return
            answer = httpx.post(target.join(self.path), content=body, headers=dict(self.headers), timeout=120)
            if body.startswith(b"update") and answer.is_success:
                server.updates.append(body)
                server.updates_left -= 1
            if server.updates_left >= 0:
                self.send_response(answer.status_code)
                for value in answer.headers.get_list("www-authenticate"):
                    self.send_header("WWW-Authenticate", value)
                self.end_headers()
                self.wfile.write(answer.content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.updates, server.updates_left = str(target.copy_with(port=server.server_port)), [], 10**9
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@contextmanager
def front(answer):
    """Yield the URL of a server whose answers are `answer(path, form)`: a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            status, headers, content = answer(self.path, {name: own[0] for name, own in parse_qs(body).items()})
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
