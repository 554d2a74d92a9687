"""One host, one project, one HOME and one scripted model."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from tests.rig import isolation
from tests.rig.hosts import HOSTS
from tests.rig.model import MAIN, Model
from tests.rig.terminal import Terminal

GIT_CONFIG = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"


class Rig(contextlib.ExitStack):
    def __init__(self, host, folder, project="app"):
        super().__init__()
        folder = Path(folder).resolve()
        self.home, self.project = folder / "home", folder / project
        for path in (self.home, self.project, folder / "bin", folder / "tmp"):
            path.mkdir(parents=True, exist_ok=True)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{folder / 'bin'}:{sysconfig.get_path('scripts')}:/usr/bin:/bin",
            "TMPDIR": str(folder / "tmp"),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "DO_NOT_TRACK": "1",
            "ONPLAN_REVIEWER": "off",  # A test of the reviewer takes this out.
        }
        self.host = HOSTS[host](self)
        for name, program in self.host.programs().items():
            (folder / "bin" / name).symlink_to(program)
        if tmux := shutil.which("tmux"):
            (folder / "bin/tmux").symlink_to(tmux)
        self._space = isolation.Namespaces() if isolation.available() else isolation.SharedLoopback()
        self.callback(self._space.close)
        self.model = Model(self.listen(), self.host)
        self.callback(self.model.close)
        self.host.configure(self.model.url)
        self.write("~/.gitconfig", GIT_CONFIG)
        self.write("~/.profile", f"PATH={shlex.quote(self.env['PATH'])}\n")  # A login shell resets it.
        self.run("git", "init", "-q")

    def listen(self):
        """A listening socket on the loopback interface that the rig's commands see."""
        return self._space.listen()

    def write(self, name, content):
        """Write text, or anything else as JSON, in the project or under `~/`."""
        path = self.home / name[2:] if name.startswith("~/") else self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    def script(self, *steps, lane=MAIN):
        self.model.script(steps, lane)

    def start(self, *argv, cwd=".", env=None, **streams):
        """Start a command that ends with the rig, at the latest."""
        cwd = self.project / cwd
        process = subprocess.Popen(
            self._space.wrap(argv, cwd),
            cwd=cwd,
            env=self.env | {"PWD": str(cwd)} | (env or {}),
            start_new_session=True,
            **{"stdin": subprocess.DEVNULL} | streams,
        )
        self.callback(_end, process)
        return process

    def run(self, *argv, check=True, timeout=300, **options):
        """Run a command to its end. With `check`, a failure fails the test and shows the output."""
        # Files, since a pipe stays open as long as anything that the command left running.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            process = self.start(*argv, stdout=out, stderr=err, **options)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(timeout)
            result = subprocess.CompletedProcess(argv, process.returncode, _contents(out), _contents(err))
        said = f"{shlex.join(map(str, argv))}\n{result.stdout[-3000:]}\n{result.stderr[-3000:]}"
        assert result.returncode is not None, f"Still running after {timeout} s: {said}"
        assert not (check and result.returncode), f"Exit {result.returncode}: {said}"
        return result

    def sh(self, command, **options):
        return self.run("sh", "-c", command, **options)

    def prompt(self, text, *args, resume=False, **options):
        """Run the host headless on one prompt, in a new session or the last one."""
        return self.run(self.host.command, *self.host.headless(text, resume), *args, **options)

    def terminal(self, *args):
        """Open the host's own interface. Claude Code needs a `--permission-mode`."""
        terminal = Terminal(self, [self.host.command, *self.host.terminal_args, *args])
        self.callback(terminal.close)
        return terminal


def _contents(file):
    file.seek(0)
    return file.read().decode(errors="replace")


def _end(process):
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
