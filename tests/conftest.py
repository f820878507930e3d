import json
import os
import shutil
import tempfile

import filelock
import pytest
from hypothesis import HealthCheck, settings

from kgpop import Project, Report
from kgpop.flows.server import QUIET, prefect_environment
from programs import program
from support import HOSTILE, PREFIXES, SAMPLE, kgpop, write_jsonl

os.environ |= dict(QUIET) | {"PREFECT_SERVER_ALLOW_EPHEMERAL_MODE": "false", "PREFECT_HOME": tempfile.mkdtemp()}
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """A copy of what `kgpop demo` made, run once as a user would, and what it printed. Its model serves the others."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo"
    with filelock.FileLock(f"{shared}.lock"):
        if not shared.exists():
            environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
            done = kgpop("demo", shared / "project", env=environment)
            (shared / "summary").write_text(done.stdout, "utf-8")
            (shared / "progress").write_text(done.stderr, "utf-8")
    printed = [(shared / name).read_text("utf-8") for name in ("summary", "progress")]
    return shutil.copytree(shared / "project", tmp_path_factory.mktemp("copy") / "project"), *printed


@pytest.fixture(scope="session")
def demo(demo_run):
    return Project(demo_run[0], workspace=demo_run[0] / "workspace")


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    """A real server that the flows of many tests share."""
    home = tmp_path_factory.mktemp("prefect")
    with prefect_environment(home, ui_port=0) as environment:
        from prefect import settings as known

        names = ("PREFECT_API_URL", "PREFECT_API_AUTH_STRING", "PREFECT_HOME")
        with known.temporary_settings({getattr(known, name): environment[name] for name in names}):
            yield environment


@pytest.fixture(scope="session")
def ingest(prefect_server, demo):
    """Run the flow in this process, which keeps its libraries loaded, on `folder`/corpus with the demo's model."""
    from kgpop.flows.ingest import ingest as flow

    def run(folder, **settings):
        defaults = {"corpus": folder / "corpus", "kb": SAMPLE / "kb.ttl", "model": demo.settings.workspace}
        project = Project(folder, **defaults | {"workspace": folder / "workspace", "workers": 1} | settings)
        project.report = Report(**flow(str(folder), project.settings.model_dump(mode="json")))
        return project

    return run


@pytest.fixture
def flows_in_process(prefect_server, monkeypatch):
    """Have the API run its flows in this process too."""
    from kgpop.flows import ingest as flows

    def launch(flow, _workspace, _threads, /, **parameters):
        return getattr(flows, flow)(**parameters | {"options": parameters["options"] | {"workers": 1}})

    monkeypatch.setattr("kgpop.api.launch", launch)


@pytest.fixture(scope="session")
def hostile(ingest, tmp_path_factory):
    """A project whose document id, title, sentence and one label would each break out of a careless quote."""
    folder = tmp_path_factory.mktemp("hostile")
    text = f"🙂 Lise Meitner was born in Vienna in 1878, {HOSTILE}."
    record = {"id": HOSTILE, "title": HOSTILE, "text": text, "date": "2020-05-17", "url": "javascript:alert(1)"}
    write_jsonl(folder / "corpus/a.jsonl", [record])
    quoted = json.dumps(HOSTILE, ensure_ascii=False)
    turtle = f"""ex:note rdfs:comment {quoted}@en .
        ex:Meitner a schema:Person ; rdfs:label {quoted} ; skos:altLabel "Lise Meitner" ."""
    (folder / "more.ttl").write_text(PREFIXES + turtle, "utf-8")
    return ingest(folder, kb=[SAMPLE / "kb.ttl", folder / "more.ttl"], include_kb=True), text


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, under which Prefect's calls turn async
def browser():
    """Debian's Chromium, which reaches nothing but this machine."""
    from playwright.sync_api import sync_playwright

    flags = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=flags)
