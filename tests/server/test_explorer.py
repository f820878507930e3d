"""Headless Chromium on the workbench's pages for reading, and on the Prefect UI."""

import base64
import csv
import re
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from support import EX, HOSTILE, SCHEMA, copy_of, kgpop, serving, wait_for


@pytest.fixture(scope="module")
def site(demo, hostile, tmp_path_factory):
    """It asks for `hostile`, since no flow can run in this process once the browser has started."""
    project = copy_of(demo, tmp_path_factory.mktemp("explored") / "project")
    shutil.copytree(demo.settings.workspace / "prefect", project.settings.workspace / "prefect")
    with serving(project) as (explorer, prefect):
        yield project, explorer, prefect


def rows_of(download):
    with download.value.path().open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def type_query(page, text):
    page.locator("#editor").click()
    page.keyboard.press("Control+A")
    page.keyboard.type(text, delay=15)


def test_from_search_to_evidence_to_a_rejection_that_leaves_the_graph(site, page):
    project, explorer, _ = site
    page.goto(explorer)
    page.get_by_role("searchbox").press_sequentially("lovelace")
    page.get_by_role("link", name="Ada Lovelace").click()
    row = page.get_by_role("row").filter(has_text="place of birth")
    expect(page.locator("svg").get_by_text("place of birth")).to_be_visible()
    row.get_by_role("link", name="evidence").click()
    expect(page.locator("blockquote mark.object").first).to_have_text("London")
    expect(page.locator("blockquote mark.keyword").filter(has_text="born").first).to_be_visible()
    page.keyboard.press("r")
    page.get_by_role("button", name="Reject").click()
    expect(page.locator(".badge")).to_have_text("rejected")
    wait_for(lambda: not project.query(f"ASK {{ <{EX}Ada_Lovelace> <{SCHEMA}birthPlace> ?place }}"))
    assert len(project.reviews()) == 1 and not page.locator("#notice *").count()
    page.get_by_role("link", name="Ada Lovelace").click()
    expect(page.get_by_role("row").filter(has_text="place of death")).to_be_visible()
    expect(row).to_have_count(0)
    page.get_by_role("link", name="Runs").click()
    page.get_by_role("row").filter(has_text="review").first.get_by_role("link").click()
    expect(page.get_by_role("row").filter(has_text="Ada Lovelace")).to_contain_text("retracted")


def test_the_table_is_filtered_downloaded_whole_and_found_again_where_it_was_left(site, page):
    project, explorer, _ = site
    page.goto(f"{explorer}/#facts")
    page.get_by_label("Relation").select_option(label="place of birth")
    page.get_by_label("Confidence from").press_sequentially("0.85")
    page.get_by_label("Class").press_sequentially("person")
    page.keyboard.press("Enter")
    wanted = [f for f in project.facts(min_confidence=0.85) if f["predicate_label"] == "place of birth"]
    expect(page.get_by_text(f"1 to 100 of {len(wanted)}")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download them all").click()
    assert [row["subject"] for row in rows_of(download)] == [fact["subject"] for fact in wanted]
    (link := page.get_by_role("link", name="place of birth").nth(70)).click()
    expect(page.get_by_role("heading", name="Evidence")).to_be_visible()
    page.go_back()
    expect(link).to_be_in_viewport()


def test_a_page_and_explain_show_one_confidence(site, page):
    project, explorer, _ = site
    fact = next(f for f in project.facts() if 0.6 < f["confidence"] * 100 % 1 < 0.9 and "object_datatype" not in f)
    triple = {part: fact[part] for part in ("subject", "predicate", "object")}
    said = kgpop("explain", *triple.values(), "--workspace", project.settings.workspace).stdout
    page.goto(f"{explorer}/#fact?{urlencode(triple)}")
    expect(page.locator("main")).to_contain_text(re.search(r"Confidence \S{4}", said)[0])


def test_no_page_is_wider_than_a_phone(site, page):
    page.set_viewport_size({"width": 360, "height": 700})
    document, run = next(site[0].facts())["evidence"][0]["document"], site[0].status().runs[-1].id
    views = ["search", "facts", "review", "verdicts", "mends", "try", "runs", "sparql", f"run?id={run}"]
    for view in [*views, f"entity?iri={EX}London", f"document?id={document}"]:
        page.goto("about:blank")
        page.goto(f"{site[1]}/#{view}")
        expect(page.locator("main[aria-busy=false] > *").first).to_be_visible()
        assert not page.locator(".error").count(), view
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view


def test_a_query_is_typed_key_by_key_and_kept_in_the_address(site, page):
    page.goto(f"{site[1]}/#sparql")
    type_query(page, query := "SELECT ?s\n{ ?s rdf:object ?o\n?s }")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("line 3, column 1")
    page.reload()
    expect(page.locator(".ace_keyword").first).to_be_visible()
    assert page.evaluate("ace.edit('editor').getValue()") == query
    page.locator("#editor").click()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Run")).to_be_focused()


def test_a_slow_query_does_not_replace_a_later_one(site, page):
    held = []
    page.goto(f"{site[1]}/#sparql")
    page.route("**/sparql", lambda route: held.append(route), times=1)
    for word in ("slow", "fast"):
        type_query(page, f"SELECT ('{word}' AS ?word) {{}}")
        page.keyboard.press("Control+Enter")
    expect(page.get_by_role("cell")).to_have_text("fast")
    held[0].fulfill(json=[["word"], ["slow"]])
    page.wait_for_timeout(300)
    expect(page.get_by_role("cell")).to_have_text("fast")


def test_a_long_result_is_downloaded_whole(site, page):
    query = "SELECT ?s ?p ?o ?n { ?s ?p ?o VALUES ?n { 1 2 3 4 5 } }"
    page.goto(f"{site[1]}/#sparql?{urlencode({'query': query})}")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert len(rows_of(download)) == len(list(site[0].query(query))) > 50_000


def test_each_example_query_runs_in_the_editor(site, page):
    page.goto(f"{site[1]}/#sparql")
    expect(page.locator(".ace_keyword").first).to_have_text("SELECT")
    for name in page.locator("option:not([hidden])").all_inner_texts():
        page.get_by_label("Examples").select_option(name)
        page.locator("#editor textarea").press("Control+Enter")
        expect(page.locator("#results")).to_contain_text(re.compile(r"\d rows?\."))


def test_awkward_text_stays_text_in_the_page_and_in_its_csv(hostile, site, page):
    project, text = hostile
    with serving(project, PREFECT_API_URL=f"{site[2]}/api") as (explorer, _):
        page.goto(f"{explorer}/#search?text=meitner")
        page.get_by_role("link", name="DROP ALL").click()
        page.get_by_role("link", name="evidence").first.click()
        assert page.locator("blockquote").text_content() == text
        assert page.locator("blockquote mark.subject").text_content() == "Lise Meitner"
        assert page.locator("h1 a").first.text_content() == HOSTILE and not page.locator("main script").count()
        page.locator(".card .soft a").first.click()
        assert page.locator(".text").text_content() == text and not page.locator("a[href^=javascript]").count()
        page.get_by_role("link", name="SPARQL").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        assert {row["subject"] for row in rows_of(download)} == {f"'{HOSTILE}"}


def test_the_prefect_ui_shows_the_run_s_stages(site, page):
    password = (site[0].settings.workspace / "prefect/password").read_bytes()
    page.goto(f"{site[2]}/sign-in#{base64.b64encode(password).decode()}")
    expect(page.get_by_text("Logout")).to_be_visible()
    page.goto(f"{site[1]}/#run?id={site[0].status().runs[-1].id}")
    page.goto(page.get_by_role("link", name="Open in Prefect").get_attribute("href"))
    expect(page.get_by_text("annotate ...").first).to_be_visible()


def test_a_page_of_an_allowed_origin_can_query_and_cannot_review(site, page):
    project, home, _ = site
    with serving(project, KGPOP_ALLOW_ORIGINS=f"{home}/", KGPOP_TOKEN="sesame") as (explorer, _):
        page.goto(f"{home}/page/dom.js")
        post = """([url, type, body]) => fetch(url, {method: "POST", body,
            headers: {"Content-Type": type, "Authorization": "Bearer sesame"}}).then((answer) => answer.status)"""
        assert page.evaluate(post, [f"{explorer}/sparql", "application/sparql-query", "ASK {}"]) == 200
        assert page.evaluate(post, [f"{explorer}/api/review", "application/json", "{}"]) == 403
