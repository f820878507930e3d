"""Headless Chromium on the explorer and on the Prefect UI."""

import base64
import csv
import shutil

import pytest
from playwright.sync_api import expect

from support import EX, HOSTILE, SCHEMA, copy_of, serving, wait_for

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def site(demo, tmp_path_factory):
    project = copy_of(demo, tmp_path_factory.mktemp("explored") / "project")
    shutil.copytree(demo.settings.workspace / "prefect", project.settings.workspace / "prefect")
    with serving(project) as (explorer, prefect):
        yield project, explorer, prefect


@pytest.fixture
def page(hostile, site, browser):
    page, errors = browser.new_page(viewport={"width": 1200, "height": 700}), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: errors.append(dialog))
    page.set_default_timeout(60_000)
    yield page
    page.close()
    assert errors == []


def test_from_search_to_evidence_to_a_rejection_that_leaves_the_graph(site, page):
    project, explorer, _ = site
    page.goto(explorer)
    page.get_by_role("searchbox").fill("lovelace")
    page.get_by_role("link", name="Ada Lovelace").click()
    row = page.get_by_role("row").filter(has_text="place of birth")
    expect(page.locator("svg").get_by_text("place of birth")).to_be_visible()
    row.get_by_role("link", name="evidence").click()
    expect(page.locator("blockquote mark.object").first).to_have_text("London")
    expect(page.locator("blockquote mark.keyword").filter(has_text="born").first).to_be_visible()
    page.keyboard.press("r")
    expect(page.locator(".badge")).to_have_text("rejected")
    assert not project.query(f"ASK {{ <{EX}Ada_Lovelace> <{SCHEMA}birthPlace> ?place }}")
    page.get_by_role("link", name="Ada Lovelace").click()
    expect(page.get_by_role("row").filter(has_text="place of death")).to_be_visible()
    expect(row).to_have_count(0)
    page.get_by_role("link", name="Runs").click()
    page.get_by_role("row").filter(has_text="review").first.get_by_role("link").click()
    expect(page.get_by_role("row").filter(has_text="Ada Lovelace")).to_contain_text("retracted")


def test_the_queue_is_worked_from_the_keyboard(site, page):
    project, explorer, _ = site
    before = project.reviews()
    page.goto(f"{explorer}/#review")
    for key in "asru":
        shown = page.locator("h1").inner_text()
        page.keyboard.press(key)
        expect(page.locator("h1")).not_to_have_text(shown)
    (review,) = [review for review in project.reviews() if review not in before]
    wait_for(lambda: project.explain(review["subject"], review["predicate"], review["object"])[0].verdict == "accept")


def test_each_example_query_runs_in_the_editor(site, page):
    page.goto(f"{site[1]}/#sparql")
    expect(page.locator(".ace_keyword").first).to_have_text("SELECT")
    for name in page.get_by_role("option").all_inner_texts():
        page.get_by_label("Examples").select_option(name)
        page.locator("#editor textarea").press("Control+Enter")
        expect(page.locator("#results")).to_contain_text("rows.")


def test_awkward_text_stays_text_in_the_page_and_in_its_csv(hostile, site, page):
    project, text = hostile
    with serving(project, PREFECT_API_URL=f"{site[2]}/api") as (explorer, _):
        page.goto(f"{explorer}/#search?text=meitner")
        page.get_by_role("link", name="DROP ALL").click()
        page.get_by_role("link", name="evidence").first.click()
        assert page.locator("blockquote").text_content() == text
        assert page.locator("blockquote mark.subject").text_content() == "Lise Meitner"
        assert page.locator("h1 a").first.text_content() == HOSTILE and not page.locator("main script").count()
        page.get_by_role("link", name="SPARQL").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        with download.value.path().open(encoding="utf-8", newline="") as lines:
            assert {row["subject"] for row in csv.DictReader(lines)} == {f"'{HOSTILE}"}


def test_the_prefect_ui_shows_the_run_s_stages(site, page):
    password = (site[0].settings.workspace / "prefect/password").read_bytes()
    page.goto(f"{site[2]}/sign-in#{base64.b64encode(password).decode()}")
    expect(page.get_by_text("Logout")).to_be_visible()
    page.goto(f"{site[2]}/runs")
    page.locator("a[href*='/runs/flow-run/']").first.click()
    expect(page.get_by_text("annotate ...").first).to_be_visible()


def test_a_page_of_an_allowed_origin_can_query_and_cannot_review(site, page):
    project, home, _ = site
    with serving(project, KGPOP_ALLOW_ORIGINS=f"{home}/", KGPOP_TOKEN="sesame") as (explorer, _):
        page.goto(f"{home}/page/dom.js")
        post = """([url, type, body]) => fetch(url, {method: "POST", body,
            headers: {"Content-Type": type, "Authorization": "Bearer sesame"}}).then((answer) => answer.status)"""
        assert page.evaluate(post, [f"{explorer}/sparql", "application/sparql-query", "ASK {}"]) == 200
        assert page.evaluate(post, [f"{explorer}/api/review", "application/json", "{}"]) == 403
