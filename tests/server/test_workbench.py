"""A curator's work in headless Chromium, on a graph that goes to a store and a Prefect server of the user's own."""

import os
import re
from urllib.parse import urlencode

import httpx
import pytest
from playwright.sync_api import expect

from formats import write_pdf
from kgpop.workspace.folder import Workspace
from stores import store
from support import EX, PREFIXES, SAMPLE, SCHEMA, serving, triples, wait_for, write_jsonl

FIRST_NAMES = "Ida Leo Eva Per Ann Ole Mia Jon".split()
PEOPLE = [f"{first} {last}" for first in FIRST_NAMES for last in "Brandt Vogel Holm Lind Berg Falk Roth".split()]
TEXTS = {
    "meitner": "🙂 Lise Meitner was born in Vienna. She died in Cambridge.",
    "elise": "Elise Meitner was born in Vienna.",
    "missed": "The cradle of Otto Frisch stood in Vienna.",
    "names": "Søren Kragh was born in Paris. Jan Łukasiewicz died in Madrid. L’Oréal is headquartered in Paris.",
} | {name: f"{name} died in London." for name in PEOPLE}


@pytest.fixture(scope="module")
def site(ingest, prefect_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbench")
    with store("oxigraph", folder / "store") as (update, query, _):
        (folder / "more.ttl").write_text(PREFIXES + 'ex:LO rdfs:label "L’Oréal" ; a schema:Organization .', "utf-8")
        settings = {"checker": "", "store_url": update, "prune": True, "kb": [SAMPLE / "kb.ttl", folder / "more.ttl"]}
        records = [{"id": id_, "text": text} for id_, text in TEXTS.items()]
        records[0] |= {"title": "A life in physics", "date": "2020-05-17", "url": "https://example.org/life"}
        write_jsonl(folder / "corpus/a.jsonl", [*records, {"text": "Emmy Noether died in Madrid."}])
        write_pdf(folder / "corpus/report.pdf", [["A report", "It has two pages."], ["Max Planck died in Paris."]])
        (pruned,) = ingest(folder, **settings).explain("Emmy Noether", "deathPlace", "Madrid")
        write_jsonl(folder / "corpus/a.jsonl", records)
        ingest(folder, **settings)
        write_jsonl(folder / "corpus/b.jsonl", [{"text": "Hedy Lamarr died in Orlando."}])
        (undone,) = (project := ingest(folder, **settings)).explain("Hedy Lamarr", "deathPlace", "Orlando")
        project.rollback()
        own = {name: value for name, value in prefect_server.items() if name.startswith("PREFECT_API")}
        with serving(project, KGPOP_STORE_URL=update, KGPOP_WORKERS="1", **own) as (explorer, prefect):
            yield project, explorer, {"prefect": prefect, "store": query, "pruned": pruned, "undone": undone}


def open_fact(page, site, found):
    page.goto(
        f"{site[1]}/#fact?{urlencode({part: getattr(found, part) for part in ('subject', 'predicate', 'object')})}"
    )
    expect(page.locator("h1")).to_contain_text(found.subject_label)


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def press_for_another_card(page, key):
    shown = page.locator("h1").inner_text()
    page.keyboard.press(key)
    expect(page.locator("h1")).not_to_have_text(shown)
    return shown


@pytest.mark.parametrize(
    ("typed", "name"), [("soren", "Søren"), ("L'Oreal", "L’Oréal"), ("lukasiewicz", "Łukasiewicz")]
)
def test_a_name_is_found_as_people_type_it(site, page, typed, name):
    page.goto(site[1])
    page.get_by_role("searchbox").press_sequentially(typed)
    expect(page.locator("tbody tr")).to_have_text([re.compile(name)])


def test_a_search_says_how_many_more_there_are(site, page):
    page.goto(f"{site[1]}/#search?text=brandt&count=3")
    page.get_by_role("link", name="Next page").click()
    expect(page.get_by_text(f"4 to 6 of {len(FIRST_NAMES)}")).to_be_visible()


def test_a_fact_opens_its_document_at_the_evidence(site, page):
    open_fact(page, site, site[0].explain("Lise Meitner", "deathPlace", "Cambridge")[0])
    page.get_by_role("link", name="meitner", exact=True).click()
    expect(page.locator("h1")).to_have_text("A life in physics")
    expect(page.locator("main")).to_contain_text("2020-05-17 · https://example.org/life")
    expect(page.locator(".focus")).to_have_text("She died in Cambridge.")
    expect(page.locator(".focus .subject")).to_have_attribute("data-stands-for", "Lise Meitner")
    expect(page.locator(".stating:not(.focus) .mention")).to_have_text(["Lise Meitner", "Vienna"])
    page.goto(f"{site[1]}/#facts?since=2020-05-01&until=2020-05-31")
    expect(page.locator("tbody tr")).to_have_text([re.compile("Lise Meitner")] * 2)


def test_evidence_in_a_pdf_has_its_page(site, page):
    open_fact(page, site, site[0].explain("Max Planck", "deathPlace", "Paris")[0])
    expect(page.locator(".card")).to_contain_text("page 2")
    page.get_by_role("link", name="report.pdf").click()
    expect(page.locator(".focus")).to_have_text("Max Planck died in Paris.")


def test_a_retracted_fact_says_when_and_why_it_went(site, page):
    open_fact(page, site, site[2]["pruned"])
    expect(page.locator("main")).to_contain_text("because the documents that stated it were changed or removed")
    open_fact(page, site, site[2]["undone"])
    expect(page.locator("main")).to_contain_text("because the run that added it was rolled back")


def test_each_run_shows_its_state_and_links_to_the_user_s_own_prefect(site, page, prefect_server):
    project, explorer, more = site
    workspace = Workspace(project.settings.workspace)
    with pytest.raises(OSError), workspace.writing(), workspace.recorded("run") as failed:
        page.goto(f"{explorer}/#run?id={failed}")
        expect(page.locator("main")).to_contain_text("It has not published yet")
        raise OSError("The disk is full.")
    expect(page.locator("main")).to_contain_text("It published nothing. The disk is full.")
    page.get_by_role("link", name="Runs").click()
    page.get_by_role("row").filter(has_text="rolled back").get_by_role("link").click()
    link = f"{more['prefect']}/runs/flow-run/{project.report.flow_run}"
    expect(page.get_by_role("link", name="Open in Prefect")).to_have_attribute("href", link)
    assert (
        link.startswith(prefect_server["PREFECT_API_URL"].removesuffix("/api")) and "PREFECT_API_URL" not in os.environ
    )


def test_a_verdict_reaches_the_store_and_another_tab_cannot_overwrite_it(site, page):
    project, explorer, more = site
    (found,) = project.explain("Jan Łukasiewicz", "deathPlace", "Madrid")

    def is_in_store():
        query = f"ASK {{ GRAPH ?g {{ <{found.subject}> <{SCHEMA}deathPlace> <{EX}Madrid> }} }}"
        return "true" in httpx.post(more["store"], data={"query": query}).text

    open_fact(page, site, found)
    page.route("**/api/status*", lambda route: route.abort())  # so that this tab stays as it is
    assert is_in_store() and project.review(found.subject, found.predicate, found.object, "reject")
    click(page, "Accept")
    expect(page.locator("#notice")).to_contain_text("has changed since you saw it: it was rejected")
    expect(page.locator(".badge")).to_have_text("rejected")
    assert not is_in_store()
    page.goto(f"{explorer}/#verdicts")
    expect(page.get_by_role("row").filter(has_text="0 of 1")).to_contain_text("0.00 to 0.79")
    page.get_by_role("row").filter(has_text="Łukasiewicz").get_by_role("button", name="Undo").click()
    wait_for(is_in_store)


def test_the_queue_is_worked_from_the_keyboard_during_a_run(site, page):
    project, explorer, _ = site
    with Workspace(project.settings.workspace).writing():
        page.goto(f"{explorer}/#review")
        cards = [press_for_another_card(page, key) for key in "asru"]
        expect(page.locator("h1")).to_have_text(cards[2])
        expect(page.locator(".badge")).not_to_have_text("rejected")
        press_for_another_card(page, "u")
        assert project.reviews() == []
        page.route("**/api/fact?*", lambda route: route.fulfill(status=503, body="It is down."))
        page.keyboard.press("a")
        expect(page.get_by_role("alert")).to_have_text("It is down.")
        page.keyboard.type("ar", delay=200)
    (review,) = project.reviews()
    assert review["verdict"] == "accept" and review["evidence"]["asked"]
    wait_for(lambda: project.explain(review["subject"], review["predicate"], review["object"])[0].verdict)
    project.review(review["subject"], review["predicate"], review["object"], None)  # the other tests start with none


def test_skipping_goes_on_past_fifty_cards(site, page):
    page.goto(f"{site[1]}/#review")
    assert len({press_for_another_card(page, "s") for _ in range(52)}) == 52


def test_a_missed_fact_is_added_by_marking_two_spans_and_a_duplicate_is_merged(site, page):
    project, explorer, _ = site
    page.goto(f"{explorer}/#document?id=missed")
    page.get_by_role("button", name="Otto Frisch").click()
    click(page, "Mark as subject")
    page.get_by_role("button", name="Vienna").dblclick()
    click(page, "Mark as object")
    click(page, "Add a fact")
    page.get_by_label("Relation").select_option(label="place of birth")
    click(page, "Add the fact")
    expect(page.get_by_role("row").filter(has_text="place of birth")).to_contain_text("1.00")
    page.get_by_role("link", name="Mends").click()
    page.get_by_role("row").filter(has_text="Elise Meitner").get_by_role("button", name="Merge").click()
    expect(page.get_by_role("row").filter(has_text="merge").first).to_contain_text("Meitner is")
    wait_for(lambda: len({name for name, _, _ in triples(project.facts()) if "Meitner" in name}) == 1)
    page.get_by_role("row").filter(has_text="Otto Frisch").get_by_role("button", name="Undo").click()
    wait_for(lambda: ("Otto Frisch", "birthPlace", "Vienna") not in triples(project.facts()))


def test_each_form_records_its_mend(site, page):
    project, explorer, _ = site
    (found,) = project.explain("Søren Kragh", "birthPlace", "Paris")

    def submit(summary):
        page.locator("dialog .primary").click()
        expect(page.locator("#notice")).to_contain_text("Mended")
        assert project.mends()[-1]["summary"] == summary
        page.locator("#notice").get_by_role("button", name="Undo").click()
        expect(page.locator("#notice")).to_contain_text("undone")

    with Workspace(project.settings.workspace).writing():  # so that none is published
        open_fact(page, site, found)
        click(page, "Change the relation")
        page.get_by_label("Relation").select_option(label="place of death")
        submit("Not Søren Kragh | place of birth | Paris, but Søren Kragh | place of death | Paris.")
        page.get_by_role("link", name="Søren Kragh").click()
        click(page, "Add an alias")
        page.keyboard.type("The Dane")
        submit("Søren Kragh is also called The Dane.")
        click(page, "Split")
        page.get_by_role("checkbox").check()
        submit("In 1 document, Søren Kragh is a new entity.")
        click(page, "Merge with")
        page.keyboard.type("lukas")
        page.get_by_role("button", name="Jan Łukasiewicz").click()
        submit("Søren Kragh is Jan Łukasiewicz.")
        page.goto(f"{explorer}/#document?id=meitner")
        page.get_by_role("button", name="Cambridge").click()
        click(page, "Link to")
        page.keyboard.type("London")
        submit("One mention, Cambridge, is London.")


def test_a_text_is_tried(site, page):
    page.goto(f"{site[1]}/#try")
    page.get_by_label("Text").press_sequentially("Hedy Lamarr died in Paris.")
    click(page, "Find facts")
    expect(page.locator("#results .card").first).to_contain_text("Hedy Lamarr place of death Paris")
