"""Who can open a workspace, and what works where it cannot be written."""

import os
import stat
import subprocess
import tempfile

import httpx
import pytest

from kgpop.flows.server import prefect_environment
from kgpop.workspace.folder import Workspace
from programs import program
from support import KGPOP, copy_of


def mode(path):
    return stat.S_IMODE(path.stat().st_mode) & 0o777


@pytest.mark.parametrize("exists", [False, True])
def test_a_new_workspace_is_its_owner_s_alone(tmp_path, exists):
    if exists:
        (tmp_path / "workspace").mkdir(0o755)
    assert mode(Workspace.create(tmp_path / "workspace").root) == 0o700


def test_a_workspace_in_a_team_s_folder_is_the_team_s(tmp_path):
    tmp_path.chmod(0o2775)
    assert mode(Workspace.create(tmp_path / "workspace").root) == 0o770


def test_prefect_needs_the_password_and_opens_no_database_that_the_user_has_named(tmp_path, monkeypatch):
    theirs = f"sqlite+aiosqlite:///{tmp_path}/theirs.db"
    monkeypatch.setenv("PREFECT_API_DATABASE_CONNECTION_URL", theirs)
    (tmp_path / "profiles.toml").write_text(
        f'active = "a"\n[profiles.a]\nPREFECT_SERVER_DATABASE_CONNECTION_URL = "{theirs}"'
    )
    monkeypatch.setenv("PREFECT_PROFILES_PATH", str(tmp_path / "profiles.toml"))
    (tmp_path / "prefect.toml").write_text(f'[server.database]\nconnection_url = "{theirs}"')
    (tmp_path / ".env").write_text(f"PREFECT_SERVER_DATABASE_CONNECTION_URL={theirs}")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prefect").mkdir(0o755)
    with prefect_environment(tmp_path) as environment:
        url, owner = (
            f"{environment['PREFECT_API_URL']}/block_documents/filter",
            (tmp_path / "prefect/password").read_text(),
        )
        answers = [httpx.post(url, auth=auth, timeout=120) for auth in (None, ("a", "b"), tuple(owner.split(":")))]
    assert [answer.status_code for answer in answers] == [401, 401, 200] and mode(tmp_path / "prefect") == 0o700
    assert (tmp_path / "prefect/prefect.db").exists() and not (tmp_path / "theirs.db").exists()


def test_a_read_only_workspace_is_read_and_a_change_gets_its_remedy(demo, tmp_path):
    project = copy_of(demo, tmp_path / "project")
    triple = ("Ada Lovelace", "birthPlace", "London")
    project.review(*triple, "accept")
    subprocess.run(["chmod", "-R", "a-w", tmp_path / "project"], check=True)
    unprivileged = [program("setpriv"), "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []

    def kgpop(*arguments):
        done = subprocess.run(
            [*unprivileged, KGPOP, *arguments], cwd=tmp_path / "project", capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    assert "true" in kgpop("query", "ASK { ?s ?p ?o }") and "published" in kgpop("status")
    assert len(kgpop("export").splitlines()) == len(list(project.facts()))
    for change in (["run"], ["rollback"], ["forget", "ada-lovelace"], ["review", "reject", *triple]):
        assert "can only be read" in kgpop(*change)
    project.settings.workspace.chmod(0)
    assert "is closed to you" in kgpop("status")
    subprocess.run(["chmod", "-R", "u+rwX", tmp_path / "project"], check=True)


def test_a_workspace_is_read_where_there_is_no_temporary_folder(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert len(list(demo.facts())) == demo.status().graph.facts["published"]
