import re

import pytest

from kgpop.settings import Settings
from support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    return [block for page in PAGES for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


@pytest.mark.parametrize("query", blocks("sparql"))
def test_each_query_has_answers_on_the_demo(demo, query):
    assert list(demo.query(query))


@pytest.mark.parametrize("code", blocks("python"))
def test_each_python_example_runs(demo, code, capsys):
    exec(code.replace("demo/workspace", str(demo.settings.workspace)), {})
    assert "Published" in capsys.readouterr().out


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name}`" not in page] == []
