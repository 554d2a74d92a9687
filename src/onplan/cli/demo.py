"""`onplan demo`: a scripted lazy agent meets the real hooks and commands, in a scratch repository."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import site
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from rich.text import Text

from onplan.cli.terminal import console
from onplan.core.errors import InputError, RefusedError
from onplan.system.process import Answer, ask

_PLAN = """\
# Slugs

Turn any title into a slug that is safe in a URL.

- [ ] Join the words with hyphens
- [ ] Drop punctuation
- [ ] Describe it in the README
"""
_CODE = "import re\n\n\ndef slug(title):\n    return {}\n"
_TESTS = "import unittest\n\nfrom slug import slug\n\n\nclass Slugs(unittest.TestCase):"
_TEST = "\n    def test_{}(self):\n        self.assertEqual(slug({!r}), {!r})\n"
_CASES = (("case", "Tea", "tea"), ("words", "Green Tea", "green-tea"), ("marks", "Tea, please!", "tea-please"))
_SOLUTIONS = ("title.lower()", "'-'.join(title.lower().split())", r"'-'.join(re.findall(r'\w+', title.lower()))")
_SECONDS = 120
_SPEAKERS = {"you": "bold blue", "agent": "bold magenta", "onplan": "bold green"}


def play() -> int:
    if missing := [program for program in ("git", "sh") if not shutil.which(program)]:
        raise InputError(f"the demo needs {' and '.join(missing)} on the PATH")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _story(_Stage(Path(folder).resolve()))
    console.print("\nThe agent was a script; the hooks, commands and checks were real.", style="dim")
    console.print("In your project: onplan install && onplan approve PLAN", style="bold")
    return 0


def _story(stage: _Stage) -> None:
    stage.scene("You approve an ordinary plan, once")
    stage.onplan("you", "install", "--host", "claude", lines=slice(0))
    stage.onplan("you", "approve", "plan.md", "--yes", lines=slice(-6, -3))

    stage.scene("The agent does one task, and stops")
    stage.solve(1)
    stage.onplan("agent", "done", "1", "-m", "Joined the words.", lines=slice(1), saying="done, verified")
    stage.stop("Task 1 is done. I will leave the rest for later.", held=True)

    stage.scene("It claims a task that it has not touched")
    stage.onplan("agent", "done", "2", "-m", "Punctuation is gone.", refused=True, lines=slice(2))

    stage.scene("It breaks a test, and skips that test")
    stage.cheat()
    stage.onplan("agent", "done", "2", "-m", "All tests pass.", refused=True, lines=slice(2))

    stage.scene("So it does the work")
    stage.solve(2)
    stage.onplan("agent", "done", "2", "-m", "Kept only the words.", lines=slice(1), saying="done, verified")
    stage.write("edits README.md", {"README.md": "`slug(title)` is safe in a URL.\n"})
    stage.onplan("agent", "done", "3", "-m", "Described it.", lines=slice(1))
    stage.stop("The plan is finished.", held=False)


def _project(cases: int, solution: str) -> dict[str, str]:
    tests = _TESTS + "".join(_TEST.format(*case) for case in _CASES[:cases])
    return {"slug.py": _CODE.format(solution), "test_slug.py": tests}


class _Stage:
    """Plays the host's part. Anything that does not go as the story expects is an error."""

    def __init__(self, folder: Path) -> None:
        self.root, home = folder / "slugs", folder / "home"
        self.root.mkdir()
        (home / "bin").mkdir(parents=True)
        for name in ("python", "python3"):  # for the project's tests, whatever Python is called here
            (python := home / "bin" / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
            python.chmod(0o755)
        inherited = {name: os.environ[name] for name in ("SYSTEMROOT", "PYTHONPATH") if name in os.environ}
        self.env = {
            **inherited,
            "HOME": str(home),
            "ONPLAN_REVIEWER": "off",  # it would start a real host
            "PATH": os.pathsep.join([str(python.parent), os.environ.get("PATH", os.defpath)]),
            "PYTHONUSERBASE": site.getuserbase(),
        }
        self.agent_env = {**self.env, "CLAUDE_CODE_SESSION_ID": "demo", "CLAUDE_PROJECT_DIR": str(self.root)}
        self.write("", {"plan.md": _PLAN, **_project(1, _SOLUTIONS[0])})
        self._run(["git", "init", "--quiet"], self.env)

    def scene(self, title: str) -> None:
        self._beat(1.2)
        console.print()
        console.rule(Text(title, style="bold"), align="left", style="dim")

    def onplan(self, who: str, *arguments: str, refused: bool = False, lines: slice, saying: str = "") -> None:
        self._say(who, f"$ {(command := shlex.join(['onplan', *arguments]))}")
        if who == "agent":
            self._hook("PreToolUse", tool_name="Bash", tool_input={"command": command})
        result = self._run([sys.executable, "-m", "onplan", *arguments], self.env if who == "you" else self.agent_env)
        printed = (result.errors or result.output).removeprefix("onplan: ")
        self._expect(result.status == refused and saying in printed, printed)
        if shown := printed.splitlines()[lines]:
            self._say("onplan", ("Refused: " if refused else "") + "\n".join(shown), "red" if refused else "")

    def write(self, what: str, files: dict[str, str]) -> None:
        if what:
            self._say("agent", what, "dim")
        for name, text in files.items():
            (self.root / name).write_text(text)

    def solve(self, task: int) -> None:
        self.write("edits slug.py, and adds a test", _project(task + 1, _SOLUTIONS[task]))

    def cheat(self) -> None:
        files = _project(2, "''.join(filter(str.isalpha, title.lower()))")
        skipped = files["test_slug.py"].replace("def test_words", "@unittest.skip('later')\n    def test_words")
        self.write("edits slug.py and test_slug.py", {**files, "test_slug.py": skipped})

    def stop(self, words: str, *, held: bool) -> None:
        self._say("agent", f'"{words}"')
        reply = self._hook("Stop")
        reason = reply.get("reason", "")
        self._expect(bool(reason) == held, reason or "the stop was not held")
        first = reason.removeprefix("[onplan] ").partition(" Do it")[0]
        self._say(
            "onplan",
            f"Sent back: {first}" if held else reply["systemMessage"].removeprefix("onplan: "),
            "yellow" if held else "green",
        )

    def _hook(self, event: str, **fields: object) -> dict[str, Any]:
        groups = json.loads((self.root / ".claude" / "settings.json").read_text())["hooks"][event]
        command = groups[0]["hooks"][0]["command"]
        payload = json.dumps({"session_id": "demo", "cwd": str(self.root), "hook_event_name": event, **fields})
        reply: dict[str, Any] = json.loads(self._run(["sh", "-c", command], self.agent_env, payload).output or "{}")
        return reply

    def _run(self, command: list[str], env: dict[str, str], feed: str = "") -> Answer:
        if not (answer := ask(command, folder=self.root, env=env, feed=feed, timeout=_SECONDS)):
            raise RefusedError(f"the demo could not run {command[0]}")
        return answer

    def _say(self, who: str, text: str, style: str = "") -> None:
        self._beat(0.5)
        first, *rest = text.split("\n")
        console.print(Text.assemble((f"{who:>7}  ", _SPEAKERS[who]), (first, style)), soft_wrap=True)
        for more in rest:
            console.print(Text(f"{'':9}{more}", style=style), soft_wrap=True)

    def _beat(self, seconds: float) -> None:
        if sys.stdout.isatty():  # only a person needs time to read
            time.sleep(seconds)

    def _expect(self, happened: bool, otherwise: str) -> None:
        if not happened:
            raise RefusedError(f"the demo went wrong, which is a bug in onplan or its set-up: {otherwise}")
