"""A project that is driven with nothing but Python, so that the same tests run on any system, and under Wine."""

import json
import os
import subprocess
import sys
import sysconfig

import pytest

from onplan.core.actor import AGENT_VARIABLES
from tests.systems import programs


class System:
    def __init__(self, folder, wine):
        self.root, home = folder / "my café", folder / "home"
        self.root.mkdir()
        home.mkdir()
        self.is_windows = wine or sys.platform == "win32"
        left_out = (*AGENT_VARIABLES, "PYTHONUTF8", "PYTHONIOENCODING", "CLAUDE_CONFIG_DIR", "CODEX_HOME")
        self.env = {name: value for name, value in os.environ.items() if name not in left_out}
        self.env |= {"HOME": str(home), "XDG_STATE_HOME": str(home), "ONPLAN_REVIEWER": "off", "ONPLAN_DEBUG": "1"}
        self.env["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        self.python = [sys.executable]
        if wine:
            python, variables = programs.windows_python()
            (home / "onplan.bat").write_text("@python -m onplan %*\r\n")
            self.python = ["wine", str(python / "python.exe")]
            self.env |= variables | {"WINEPATH": f"Z:{python};Z:{home}", "XDG_STATE_HOME": f"Z:{home}"}
            self.env |= {"PYTHONPATH": f"Z:{programs.REPOSITORY}/src", "LC_ALL": "C.UTF-8"}
            self.env |= {"PYTHONPYCACHEPREFIX": f"Z:{python}/compiled", "USERPROFILE": f"Z:{home}"}

    def script(self, *arguments, status=0, feed="", **variables):
        """What Python prints, read as a host reads it."""
        command = [*self.python, *map(str, arguments)]
        ended = subprocess.run(
            command, cwd=self.root, env=self.env | variables, input=feed.encode(), capture_output=True, timeout=600
        )
        assert ended.returncode == status, (ended.stdout + ended.stderr).decode(errors="replace")
        return (ended.stdout + ended.stderr * bool(status)).decode()

    def run(self, *arguments, **options):
        return self.script("-m", "onplan", *arguments, **options)

    def approve(self, *checks, title="Part"):
        tasks = (f"### Task {n}: {title}\n- [ ] do it\n- **Check:** `{each}`\n" for n, each in enumerate(checks, 1))
        (self.root / "plan.md").write_text("\n".join(["# Lamp\n", *tasks]), encoding="utf-8")
        self.run("approve", "plan.md", "--yes")

    def states(self):
        return [task["state"] for task in json.loads(self.run("status", "--json"))["tasks"]]


@pytest.fixture(params=["here", pytest.param("wine", marks=pytest.mark.slow)])
def system(request, tmp_path):
    return System(tmp_path.resolve(), request.param == "wine")
