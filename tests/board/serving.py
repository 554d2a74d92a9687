"""A real `onplan board`, started as a person or an agent would, and what the tests read from it."""

import html
import os
import pty
import re
import shutil
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from tests.github.fake import eventually
from tests.support import BIN


@dataclass
class Served:
    process: subprocess.Popen
    url: str  # with its key
    said: str

    @property
    def port(self):
        return int(re.search(r":(\d+)/", self.url)[1])

    def stop(self):
        self.process.send_signal(signal.SIGCONT)
        self.process.kill()
        self.process.wait()


@contextmanager
def serving(folder, env, port=0, *, on_terminal=True):
    reader, writer = pty.openpty() if on_terminal else os.pipe()
    command = [BIN / "onplan", "board", "--port", str(port)]
    process = subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=writer, stderr=writer)
    os.close(writer)
    served = Served(process, "", "")
    with open(reader, errors="replace") as printed:
        try:
            served.said = printed.readline() + printed.readline()
            served.url = re.search(r"http://\S+", served.said)[0]
            yield served
        finally:
            served.stop()
        faults = []
        with suppress(OSError):  # which is how a terminal ends
            faults.extend(printed)
        assert not faults, "".join(faults)


@contextmanager
def forwarded(port):
    """Yields another port that leads to `port`, as `ssh -L` makes one."""

    def pump(source, target):
        with suppress(OSError):
            while chunk := source.recv(65536):
                target.sendall(chunk)
            target.shutdown(socket.SHUT_WR)

    def accept():
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                opened.extend(ends)
                for way in (ends, ends[::-1]):
                    threading.Thread(target=pump, args=way, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        opened = [listener]
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]
        for each in opened:
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


def remove_while_served(folder):
    """A request can make SQLite's side files anew in the middle of a removal."""
    eventually(lambda: shutil.rmtree(folder, ignore_errors=True) or not folder.exists())


def text(response, status=200):
    assert response.status_code == status, response.text
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())


def links(response):
    """Below the key."""
    found = re.findall(r'href="/[0-9a-f]{32}(/[^"#]*)', response.text)
    return set(map(html.unescape, found))


def copied(page):
    """What the Copy button that has the focus puts on the clipboard."""
    page.evaluate("navigator.clipboard.writeText('')")
    page.keyboard.press("Enter")
    eventually(lambda: page.evaluate("navigator.clipboard.readText()"))
    return page.evaluate("navigator.clipboard.readText()")


def need(page, heading, holding=None):
    return page.locator(".need", has=page.get_by_role("heading", name=heading), has_text=holding)


def follow(control):
    """Clicks what leads to another page. A click alone returns while that page and its script are still arriving."""
    control.click()
    control.page.wait_for_load_state()


def decide(place, verb, words=""):
    """Opens the form behind "Accept…" or the like, and sends it."""
    place.locator("summary", has_text=verb).click()
    form = place.locator(".decision[open] form")
    if words:
        form.locator("textarea").fill(words)
    follow(form.locator(".primary"))
