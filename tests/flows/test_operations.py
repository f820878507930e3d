"""Real processes, servers and workers, all on loopback."""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
import pytest
from prefect.blocks.notifications import CustomWebhookNotificationBlock
from prefect.client.orchestration import SyncPrefectClient

from kgpop import KgpopError, Project
from kgpop.flows.server import prefect_environment
from kgpop.workspace.folder import Workspace
from support import KGPOP, ROOT, free_port, kgpop, sample_documents, serving, started, triples, wait_for, write_jsonl

PREFECT = str(Path(sys.executable).with_name("prefect"))
MEITNER = ("Lise Meitner", "birthPlace", "Vienna")


@pytest.fixture
def project(demo, tmp_path):
    """A copy of the demo with a document that it has not read yet."""
    folder = shutil.copytree(demo.settings.workspace.parent, tmp_path / "project")
    (folder / "corpus/new.txt").write_text("Lise Meitner was born in Vienna.")
    return Project(folder, workspace=folder / "workspace")


def test_a_plain_run_keeps_every_task_and_its_artifacts_in_the_history(demo, tmp_path):
    shutil.copytree(demo.settings.workspace / "prefect", tmp_path / "prefect")
    with prefect_environment(tmp_path) as environment:
        client = SyncPrefectClient(environment["PREFECT_API_URL"], auth_string=environment["PREFECT_API_AUTH_STRING"])
        tasks, artifacts, logs = client.read_task_runs(), client.read_artifacts(), client.read_logs()
    assert {task.state_name for task in tasks} == {"Completed"}
    names = [
        task.name.split()[0] if task.name[-1] in "0123456789abcdef" and len(task.name) > 24 else task.name
        for task in tasks
    ]
    assert set(names) == {*demo.status().graph.seconds, "commit"} and names.count("train MLNRNN") == 2
    assert {f"kgpop-{name}" for name in ("documents", "links", "facts", "model", "reliability")} <= {
        a.key for a in artifacts
    }
    assert any(log.message == "annotate ..." for log in logs)


@pytest.mark.parametrize("stage", ["link", "publish", "commit"])
def test_a_killed_run_leaves_a_whole_graph_no_process_and_no_lock(project, demo, prefect_server, ingest, stage):
    folder, old = project.settings.workspace.parent, triples(demo.facts())
    with started(KGPOP, "run", cwd=folder, env=prefect_server, stderr=subprocess.PIPE) as run:
        next(line for line in run.stderr if line.startswith(stage))
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()
        wait_for(lambda: all(not child.is_running() or child.status() == "zombie" for child in children), 20)
    assert triples(project.facts()) in (old, old | {MEITNER})
    assert len(list(project.query("SELECT * { ?fact a rdf:Statement }"))) == len(list(project.facts()))
    resumed = ingest(folder)
    assert triples(resumed.facts()) == old | {MEITNER} and "annotate" not in resumed.report.seconds


def test_a_dead_worker_fails_the_run_clearly_and_the_next_one_finishes(project, demo, prefect_server, ingest):
    folder = project.settings.workspace.parent
    write_jsonl(folder / "corpus/more.jsonl", [d | {"id": f"copy-{d['id']}"} for d in sample_documents()[:20]])
    environment = prefect_server | {"KGPOP_SHARD_CHARS": "2000"}
    with started(KGPOP, "run", "--workers", 2, cwd=folder, env=environment, stderr=subprocess.PIPE) as run:
        parent = psutil.Process(run.pid)
        wait_for(lambda: [p for p in parent.children(True) if "spawn_main" in " ".join(p.cmdline())])[0].kill()
        assert "A worker died" in run.stderr.read() and run.wait() == 1
    assert list(project.facts()) == list(demo.facts())
    assert MEITNER in triples(ingest(folder).facts())


def test_a_busy_workspace_is_refused(project):
    with Workspace(project.settings.workspace).writing():
        done = kgpop("run", cwd=project.settings.workspace.parent, check=False)
    assert done.returncode == 1 and "Another run is using" in done.stderr


def test_a_schedule_fires_by_itself_and_picks_up_a_new_file_though_serve_has_stopped(project):
    command = (KGPOP, "schedule", "--cron", "* * * * *", "--port", free_port())
    with ExitStack() as schedule:
        with serving(project):
            options = {"cwd": project.settings.workspace.parent, "stderr": subprocess.PIPE}
            assert "Prefect UI" in schedule.enter_context(started(*command, **options)).stderr.readline()
        wait_for(lambda: MEITNER in triples(project.facts()), 240)


def test_the_deployments_run_on_a_real_server_and_worker(project, tmp_path):
    port = free_port()
    environment = os.environ | {
        "PREFECT_HOME": str(tmp_path / "home"),
        "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
        "KGPOP_PROJECT": str(project.settings.workspace.parent),
    }

    def prefect(*arguments):
        return subprocess.run(
            [PREFECT, *arguments], env=environment, cwd=tmp_path, capture_output=True, text=True, check=True
        )

    server = started(PREFECT, "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui", env=environment)
    with server, SyncPrefectClient(environment["PREFECT_API_URL"]) as client:
        wait_for(lambda: client.api_healthcheck() is None)
        prefect("work-pool", "create", "kgpop", "--type", "process")
        prefect("work-pool", "set-concurrency-limit", "kgpop", "1")
        prefect("--no-prompt", "deploy", "--all", "--prefect-file", str(ROOT / "deployments/prefect.yaml"))
        deployments = {deployment.name: deployment for deployment in client.read_deployments()}
        assert {name: d.work_queue_name for name, d in deployments.items()} == {"ingest": "cpu", "retrain": "gpu"}
        run = client.create_flow_run_from_deployment(deployments["ingest"].id)
        prefect("worker", "start", "--pool", "kgpop", "--work-queue", "cpu", "--run-once")
        assert client.read_flow_run(run.id).state_name == "Completed"
    assert MEITNER in triples(project.facts())


def test_a_failed_run_is_reported_through_a_notification_block(ingest, tmp_path):
    received = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        CustomWebhookNotificationBlock(name="alerts", url=url, json_data={"text": "{{body}}"}).save("alerts")
        (tmp_path / "corpus").mkdir()
        with pytest.raises(KgpopError):
            ingest(tmp_path, notify_block="custom-webhook/alerts")
    assert "No document could be read" in received[0]["text"]
