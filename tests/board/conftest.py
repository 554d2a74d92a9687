import shutil
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.board.serving import serving

OFFLINE = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
expect.set_options(timeout=60_000)


@pytest.fixture
def served(scratch):
    """A person's board in the scratch project, which may have no plan yet."""
    with serving(scratch.root, scratch.env) as running:
        yield running


@pytest.fixture
def board(served):
    """A plain client. Its paths start below the key."""
    with httpx.Client(base_url=served.url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH; scripts/test installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE.split())


@pytest.fixture
def open_tab(browser):
    """Opens tabs that fail the test if a script breaks, a dialog opens or anything is loaded from elsewhere."""
    contexts, faults = [], []

    def opened(url, **options):
        context = browser.new_context(base_url=url, permissions=["clipboard-read", "clipboard-write"], **options)
        context.set_default_timeout(60_000)
        contexts.append(context)
        tab, place = context.new_page(), urlsplit(url).netloc
        tab.on("pageerror", faults.append)
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        tab.on("request", lambda request: urlsplit(request.url).netloc == place or faults.append(request.url))
        return tab

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(served, open_tab):
    """Its addresses are relative to the key: "." is the overview."""
    return open_tab(served.url)
