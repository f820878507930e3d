import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from kgpop import Project, Report
from kgpop.flows.server import QUIET, prefect_environment
from support import SAMPLE, kgpop

os.environ |= QUIET | {"PREFECT_SERVER_EPHEMERAL_ENABLED": "false", "PREFECT_HOME": tempfile.mkdtemp()}
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """`kgpop demo`, run once as a user would. Its model serves the other tests."""
    folder = tmp_path_factory.mktemp("demo") / "project"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    return folder, kgpop("demo", folder, env=environment)


@pytest.fixture(scope="session")
def demo(demo_run):
    return Project(demo_run[0], workspace=demo_run[0] / "workspace")


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    """A real server that the flows of many tests share."""
    home = tmp_path_factory.mktemp("prefect")
    with prefect_environment(home, ui_port=0) as environment:
        from prefect.settings import PREFECT_API_URL, PREFECT_HOME, temporary_settings

        with temporary_settings({PREFECT_API_URL: environment["PREFECT_API_URL"], PREFECT_HOME: home / "prefect"}):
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
