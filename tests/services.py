"""A real PostgreSQL server, S3 server and Dask cluster, on loopback."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg
import s3fs

from programs import program
from support import free_port, started, wait_for

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@contextmanager
def postgresql():
    """Yield a function that makes a database, and returns its URL. PostgreSQL refuses to run as root."""
    port, options = free_port(), QUIET | ({"user": "nobody"} if os.geteuid() == 0 else {})
    server = f"postgresql://kgpop@127.0.0.1:{port}"

    def database(name):
        with suppress(psycopg.OperationalError), psycopg.connect(f"{server}/postgres", autocommit=True) as db:
            db.execute(f"CREATE DATABASE {name}")
            return f"{server}/{name}"

    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, options.get("user", os.geteuid()))
        subprocess.run([program("initdb"), "-NU", "kgpop", "-E", "UTF8", folder], check=True, cwd=folder, **options)
        with started(program("postgres"), "-D", folder, "-h", "127.0.0.1", "-p", port, "-k", folder, **options):
            yield lambda name: wait_for(lambda: database(name))


@contextmanager
def seaweedfs(folder):
    """Yield the variables that lead to an S3 server with the bucket `kgpop`, and a client of it."""
    keys = {"accessKey": "tester", "secretKey": "not-a-secret"}
    identity = {"name": "tester", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    flags = ports | {"dir": ".", "ip": "127.0.0.1", "ip.bind": "127.0.0.1", "s3.config": "s3.json"}
    flags |= {"master.telemetry": "false", "s3.port.iceberg": 0, "master.volumeSizeLimitMB": 200, "volume.max": 30}
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    variables = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": keys["accessKey"],
        "AWS_SECRET_ACCESS_KEY": keys["secretKey"],
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    client = s3fs.S3FileSystem(
        key=keys["accessKey"], secret=keys["secretKey"], endpoint_url=endpoint, use_listings_cache=False
    )

    def is_up():
        with suppress(Exception):
            client.call_s3("create_bucket", Bucket="kgpop")
        with suppress(Exception):
            client.pipe("kgpop/up", b"yes" * 1000)
            return True

    command = (program("weed"), "server", "-s3", *(f"-{name}={value}" for name, value in flags.items()))
    with started(*command, cwd=folder, **QUIET):
        wait_for(is_up)
        yield variables, client


@contextmanager
def dask_cluster(environments, *flags):
    """Yield the scheduler's address, and a worker's process for each environment. The last one declares a GPU."""
    dask, port = Path(sys.executable).with_name("dask"), free_port()
    address, local = f"tcp://127.0.0.1:{port}", ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as stack:
        stack.enter_context(started(dask, "scheduler", *local, "--port", port, "--no-dashboard", **QUIET))
        workers = []
        for number, environment in enumerate(environments):
            own = ["--name", number, *["--resources", "GPU=1"] * (number == len(environments) - 1)]
            command = (dask, "worker", address, *local, "--no-dashboard", "--no-nanny", "--nthreads", 1, *own, *flags)
            workers.append(stack.enter_context(started(*command, env=environment | {"OMP_NUM_THREADS": "1"}, **QUIET)))
        yield address, workers


@contextmanager
def pgbouncer(url):
    """Yield the URL of the same database behind a pooler in transaction mode."""
    port, options = free_port(), QUIET | ({"user": "nobody"} if os.geteuid() == 0 else {})
    pooled = url.replace(str(urlsplit(url).port), str(port))

    def is_up():
        with suppress(psycopg.OperationalError), psycopg.connect(pooled):
            return True

    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, options.get("user", os.geteuid()))
        Path(folder, "pool.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={urlsplit(url).port} user=kgpop\n[pgbouncer]\nauth_type = any\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\npool_mode = transaction\n"
        )
        with started(program("pgbouncer"), "pool.ini", cwd=folder, **options):
            wait_for(is_up)
            yield pooled


@contextmanager
def unavailable(url):
    """Yield a server whose `url` answers 503 as often as its `failures` say, and then passes HEAD requests on."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            answer = httpx.Response(503) if server.failures else httpx.head(url + self.path, headers=dict(self.headers))
            server.failures = max(0, server.failures - 1)
            self.send_response(answer.status_code)
            for header in answer.headers.items():
                self.send_header(*header)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
