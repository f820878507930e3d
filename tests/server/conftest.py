import pytest
from playwright.sync_api import expect

expect.set_options(timeout=60_000)


@pytest.fixture
def page(site, browser):
    page, errors = browser.new_page(viewport={"width": 1200, "height": 700}), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: errors.append(dialog))
    page.set_default_timeout(60_000)
    yield page
    page.close()
    assert errors == []
