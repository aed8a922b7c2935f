import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import Dashboard, Server, launch_chromium

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def chromium():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "home") as running:
        yield running


@pytest.fixture
def app(chromium, server):
    """A dashboard that must end the test without an exception or a request to another host."""
    dashboard = Dashboard(chromium, server.url)
    yield dashboard
    dashboard.page.context.close()
    assert "Traceback" not in server.log.read_text()
    assert dashboard.foreign_requests == []
