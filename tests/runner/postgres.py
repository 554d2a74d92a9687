"""A real PostgreSQL on loopback, which a test can stop and start."""

import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import psycopg

from tests.runner.runs import until


class Postgres:
    def __init__(self, folder):
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        assert found, "these tests need PostgreSQL's server programs, such as Debian's `postgresql` package"
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        programs, self.url = Path(found).resolve().parent, f"postgresql://onplan@127.0.0.1:{port}/postgres"
        self._options = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # which PostgreSQL refuses
            self._options["user"] = "nobody"
            shutil.chown(folder, "nobody")
        initdb = [programs / "initdb", "-U", "onplan", "-A", "trust", "--no-sync", "data"]
        subprocess.run(initdb, check=True, **self._options)
        self._command = [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port), "-k", folder]
        self._server = None

    def start(self):
        self._server = self._server or subprocess.Popen(self._command, **self._options)
        until(self._answers)

    def crash(self):
        if self._server:
            self._server.send_signal(signal.SIGQUIT)
            self._server.wait()
            self._server = None

    def _answers(self):
        try:
            return not psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
