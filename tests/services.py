"""A real PostgreSQL server, S3 server and Dask cluster, on loopback."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psycopg
import s3fs

from support import free_port, started, wait_for

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def program(name):
    """A server's program, from where .ci/run installs it or from PATH."""
    folders = [f"{sys.prefix}/servers/bin", *map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"]]
    path = shutil.which(name, path=os.pathsep.join(folders))
    assert path, f"{name} is not installed. See docs/contributing.md."
    return path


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
