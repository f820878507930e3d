"""The flow on Dask, with its corpus and workspace on S3 and its catalog in PostgreSQL."""

import json
import os
import shutil
import subprocess
import sys

import distributed
import platformdirs
import pytest
from upath import UPath

from kgpop import KgpopError, Project
from kgpop.errors import OutageError
from kgpop.locations import location
from kgpop.workspace.catalog import Changes
from kgpop.workspace.folder import Workspace
from services import dask_cluster, pgbouncer, postgresql, seaweedfs, unavailable
from support import (
    KGPOP,
    ROOT,
    SAMPLE,
    free_port,
    kgpop,
    quads,
    sample_documents,
    started,
    triples,
    wait_for,
    write_jsonl,
)


@pytest.fixture(scope="module")
def database():
    with postgresql() as make:
        yield make


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    with seaweedfs(tmp_path_factory.mktemp("s3")) as (variables, client), pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        yield client


@pytest.fixture
def machine(bucket, prefect_server, demo, tmp_path, monkeypatch):
    """Make the environment of a machine that shares no cache with the others, but has the pretrained models."""
    cache, hub = platformdirs.user_cache_path("kgpop"), platformdirs.user_cache_path("huggingface")
    monkeypatch.setenv("HF_HOME", os.getenv("HF_HOME", str(hub)))

    def environment(name):
        (tmp_path / name / "kgpop").mkdir(parents=True)
        for pipeline in cache.glob("en_core_web_md-*"):
            (tmp_path / name / "kgpop" / pipeline.name).symlink_to(pipeline)
        return prefect_server | os.environ | {"PREFECT_HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / name)}

    monkeypatch.setenv("XDG_CACHE_HOME", environment("tests")["XDG_CACHE_HOME"])
    return environment


def test_a_cluster_that_loses_a_worker_gives_the_graph_of_a_local_run(
    ingest, demo, bucket, database, machine, tmp_path
):
    write_jsonl(tmp_path / "corpus/a.jsonl", sample_documents()[::8])
    bucket.put(str(tmp_path / "corpus/a.jsonl"), "kgpop/texts/a.jsonl")
    bucket.put(str(SAMPLE / "kb.ttl"), "kgpop/kb.ttl")
    local = ingest(tmp_path, precision="fp32")
    places = {"corpus": "s3://kgpop/texts", "kb": "s3://kgpop/kb.ttl", "workspace": "s3://kgpop/one"}
    with dask_cluster([machine("cpu"), machine("gpu")]) as (address, workers), distributed.Client(address) as client:
        client.wait_for_workers(2)
        settings = places | {"catalog": database("one"), "dask": address, "model": str(demo.settings.workspace)}
        settings |= {"precision": "fp32", "shard_chars": 1500}
        (tmp_path / "kgpop.toml").write_text("".join(f"{name} = {json.dumps(v)}\n" for name, v in settings.items()))
        (doomed,) = (at for at, worker in client.scheduler_info()["workers"].items() if not worker["resources"])
        with started(KGPOP, "run", cwd=tmp_path, env=machine("flow"), stderr=subprocess.PIPE) as run:
            wait_for(lambda: client.processing()[doomed] or run.poll() is not None)
            workers[0].kill()
            log = run.stderr.read()
            assert run.wait() == 0, log
        removals = [event for _, event in client.get_events(doomed) if event["action"] == "remove-worker"]
        assert removals[0]["processing-tasks"]

    remote = Project(workspace=places["workspace"])
    ours, theirs = (list(each.facts(min_confidence=0.1)) for each in (remote, local))
    assert len(ours) > 50 and [f | {"confidence": 0} for f in ours] == [f | {"confidence": 0} for f in theirs]
    assert [fact["confidence"] for fact in ours] == pytest.approx([fact["confidence"] for fact in theirs], abs=1e-3)
    assert quads(remote) == quads(local)
    asked = kgpop("query", "ASK { ?s ?p ?o }", "--workspace", places["workspace"], env=machine("reader"))
    assert "true" in asked.stdout


def test_a_cluster_trains_and_only_its_gpu_worker_runs_models(bucket, database, machine, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", sample_documents()[::3])
    settings = {"CATALOG": database("two"), "SECOND_LOOK": "0", "CHECKER": "", "MIN_ALIGNED_FACTS": "10"}
    with dask_cluster([machine("cpu"), machine("gpu")]) as (address, _), distributed.Client(address) as client:
        client.wait_for_workers(2)
        variables = {f"KGPOP_{name}": value for name, value in (settings | {"DASK": address}).items()}
        inputs = ("--corpus", tmp_path / "a.jsonl", "--kb", SAMPLE / "kb.ttl")
        kgpop("run", *inputs, "--workspace", "s3://kgpop/two", env=machine("flow") | variables)
        workers = client.scheduler_info()["workers"]
        loaded = client.run(lambda: "kgpop.extract.networks" in sys.modules)
        assert loaded == {at: bool(worker["resources"]) for at, worker in workers.items()}
    assert len(list(Project(workspace="s3://kgpop/two").facts(min_confidence=0.1))) > 20


@pytest.mark.usefixtures("flows_in_process")
def test_a_workspace_on_s3_is_updated_reviewed_rolled_back_and_cleaned(ingest, bucket, database, machine, tmp_path):
    places = {"corpus": "s3://kgpop/three/**/*.txt", "workspace": "s3://kgpop/three/ws", "catalog": database("three")}
    meitner, lamarr = ("Lise Meitner", "birthPlace", "Vienna"), ("Hedy Lamarr", "deathPlace", "Orlando")
    bucket.pipe({"kgpop/three/in/é #1?.txt": b"Lise Meitner was born in Vienna.", "kgpop/three/.b.txt": b"Hidden."})
    project = ingest(tmp_path, **places, keep_snapshots=2)
    assert [fact["evidence"][0]["document"] for fact in project.facts()] == ["in/é #1?.txt"]
    assert "publish" not in ingest(tmp_path, **places).report.seconds
    bucket.pipe("kgpop/three/c.txt", b"Hedy Lamarr died in Orlando.")
    assert triples(ingest(tmp_path, **places).facts()) == {meitner, lamarr}
    assert project.review("Lise Meitner", "place of birth", "Vienna", "reject")
    assert triples(project.facts()) == {lamarr} and not any("Meitner" in quad for quad in quads(project))
    project.mend.merge("Hedy Lamarr", "Ada Lovelace")
    assert project.explain("Ada Lovelace", "deathPlace", "Orlando") and len(project.precisions()) == 2
    project.rollback()
    assert triples(project.facts()) == set() and project.status().graph.documents["held"] == 1
    ingest(tmp_path, **places, readmit=True, keep_snapshots=2)
    kept = {snapshot.run for snapshot in Workspace(project.settings.workspace).catalog.snapshots()}
    assert {name.split("/")[4] for name in bucket.find("kgpop/three/ws/snapshots")} == kept
    assert {path.parent.name for path in (tmp_path / "tests").glob("kgpop/workspaces/*/snapshots/*/store")} <= kept


def test_the_example_settings_load(tmp_path):
    shutil.copy(ROOT / "deployments/cluster.toml", tmp_path / "kgpop.toml")
    assert str(Project(tmp_path).settings.workspace) == "s3://example/workspace"


def test_a_shared_catalog_has_one_workspace_and_one_writer(database, tmp_path):
    url = database("four")
    workspace = Workspace.create(tmp_path / "first", url)
    with workspace.writing(), pytest.raises(KgpopError, match="Another run"), Workspace(workspace.root).writing():
        pass
    with workspace.writing(), pytest.raises(KgpopError, match="lost its lock"), workspace.recorded("run") as run:
        workspace.catalog.begin_run("another", "run", {})
        workspace.catalog.commit(run, {}, Changes(), None)
    with pytest.raises(KgpopError, match="Name a new database"):
        Workspace.create(tmp_path / "second", url)
    with pytest.raises(KgpopError, match="cannot share"):
        Workspace.open(shutil.copytree(workspace.root, tmp_path / "copy"))
    with pytest.raises(KgpopError, match="keeps its catalog in SQLite"):
        Workspace.create(Workspace.create(tmp_path / "third").root, url)


def test_a_wrong_setting_names_its_remedy_and_no_password(bucket, tmp_path):
    with pytest.raises(KgpopError, match="needs the setting catalog"):
        Workspace.create(location("s3://kgpop/five"))
    with pytest.raises(KgpopError, match="Check the bucket's name"):
        Workspace.open(location("s3://missing/five"))
    with pytest.raises(KgpopError, match="cannot be reached"):
        Workspace.create(tmp_path / "five", f"postgresql://kgpop@127.0.0.1:{free_port()}/five")
    for url in ("postgresql://me:hunter2@127.0.0.1/db", "postgresql://127.0.0.1/db?password=hunter2"):
        with pytest.raises(KgpopError, match="PGPASSWORD") as refusal:
            Project(catalog=url)
        assert "hunter2" not in str(refusal.value)


def test_a_worker_with_several_threads_is_refused(ingest, machine, tmp_path):
    with (
        dask_cluster([machine("gpu")], "--nthreads", 2) as (address, _),
        pytest.raises(KgpopError, match="--nthreads 1"),
    ):
        ingest(tmp_path, corpus=SAMPLE / "corpus", dask=address)


def test_the_lock_holds_behind_a_pooler_of_transactions(database, tmp_path):
    with pgbouncer(database("six")) as url:
        workspace = Workspace.create(tmp_path / "six", url)
        for _ in range(2):
            with workspace.writing(), pytest.raises(KgpopError, match="Another"), Workspace(workspace.root).writing():
                pass


def test_an_outage_of_s3_is_retried_and_never_read_as_a_missing_file(bucket):
    bucket.pipe("kgpop/seven/a", b"here")
    with unavailable(os.environ["AWS_ENDPOINT_URL"]) as server:
        path = UPath("s3://kgpop/seven/a", **dict(location("s3://kgpop").storage_options), endpoint_url=server.url)
        server.failures = 2
        assert path.is_file() and not server.failures
        server.failures = 100
        with pytest.raises(OutageError):
            path.is_file()
