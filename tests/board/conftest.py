import re
import shutil
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import sync_playwright

OFFLINE = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"


@pytest.fixture
def board(scratch):
    """A client for a real `onplan board` in the scratch project, which may have no plan yet."""
    with scratch.spawn("board", "--port", "0") as process, ExitStack() as cleanup:
        cleanup.callback(process.terminate)
        address = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        yield cleanup.enter_context(httpx.Client(base_url=address, trust_env=False, timeout=60))


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH; scripts/test installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE.split())


@pytest.fixture
def page(browser, board):
    """A tab that fails the test if a script breaks, a dialog opens or anything is loaded from elsewhere."""
    address, faults = str(board.base_url), []
    context = browser.new_context(base_url=address, permissions=["clipboard-read", "clipboard-write"])
    tab = context.new_page()
    tab.on("pageerror", faults.append)
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    tab.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
    yield tab
    context.close()
    assert faults == []
