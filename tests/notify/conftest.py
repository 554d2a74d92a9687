import json
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.github.machines import settle


class Service(ThreadingHTTPServer):
    """A webhook on loopback. Its address holds a token."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"json://127.0.0.1:{self.server_port}/hook/t0kenOfTheHook?rto=600"
        self.status, self.taken, self.refused = 200, [], []
        self.answering = threading.Event()
        self.answering.set()

    def texts(self):
        return [f"{each['title']}\n{each['message']}" for each in self.taken]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        status, message = self.server.status, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        (self.server.taken if status == 200 else self.server.refused).append(message)
        self.server.answering.wait()
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        """Silent."""


@pytest.fixture
def service(scratch, tmp_path):
    with Service() as server:
        server.handle_error = lambda *_: None  # a sender may have given up
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        shutil.rmtree(scratch.home / ".local/state/onplan/notify", ignore_errors=True)  # which ends any retries
        server.answering.set()
        settle(tmp_path)
        server.shutdown()


@pytest.fixture
def notified(scratch, service):
    """A scratch project, with no plan yet, whose notifications go to the service."""
    scratch.run("notify", "on", service.address)
    return scratch


@pytest.fixture
def desktop(scratch, tmp_path):
    """Stand-ins for each system's program. Calling this returns what they were given."""
    folder, log = tmp_path / "bin", tmp_path / "shown"
    folder.mkdir()
    log.touch()
    record = "{'arguments': sys.argv[1:], 'input': sys.stdin.read(), 'bus': os.environ.get('DBUS_SESSION_BUS_ADDRESS')}"
    for name in ("notify-send", "osascript", "powershell.exe"):
        (folder / name).write_text(
            f"#!{sys.executable}\nimport json, os, sys\nprint(json.dumps({record}), file=open({str(log)!r}, 'a'))\n"
        )
        (folder / name).chmod(0o755)
    scratch.env["PATH"] = f"{folder}:{scratch.env['PATH']}"
    yield lambda: [json.loads(row) for row in log.read_text().split("\n")[:-1]]
    settle(tmp_path)
