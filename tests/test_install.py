"""The package works from outside the checkout. Its dependencies are those of the test environment."""

import os
import subprocess
import sys

import pytest

from kgpop import Project
from support import ROOT, triples


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installs")
    run("git", "clone", "--quiet", ROOT, folder / "clone")
    run(sys.executable, "-m", "build", "--outdir", folder / "dist", folder / "clone")  # the wheel, from the sdist
    sources = {"wheel": next((folder / "dist").glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}
    for name, source in sources.items():
        run(sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder / name, source)
    return folder


def test_the_wheel_and_a_git_url_install_the_same_files(installs):
    def files(root):
        return {p.relative_to(root): p.read_bytes() for p in root.rglob("*") if p.is_file() and p.suffix != ".pyc"}

    assert (installs / "git/kgpop/server/editor/ace.js").is_file()
    assert (
        files(installs / "wheel/kgpop")
        == files(installs / "git/kgpop")
        == files(installs / "clone/kgpop")
        | {
            path.relative_to(installs / "clone"): path.read_bytes()
            for name in ("flows", "sql")
            for path in (installs / "clone" / name).iterdir()
        }
    )


def test_the_wheel_runs_the_demo(installs, demo, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(installs / "wheel"), "KGPOP_MODEL": str(demo.settings.workspace)}
    options = {"env": environment | {"KGPOP_CHECKER": ""}, "cwd": tmp_path}
    assert run(sys.executable, "-c", "import kgpop.flows as f; print(f.__file__)", **options).startswith(str(installs))
    run(sys.executable, installs / "wheel/bin/kgpop", "demo", **options)
    unchecked, checked = triples(Project(workspace=tmp_path / "demo/workspace").facts()), triples(demo.facts())
    assert len(unchecked & checked) > 0.98 * len(checked)
