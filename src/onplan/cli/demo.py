"""`onplan demo`: a scripted lazy agent meets the real hooks and commands, in a scratch repository."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import site
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from rich.text import Text

from onplan.cli.terminal import console
from onplan.core.errors import InputError, RefusedError

_PLAN = """\
# Slugs

**Protect:** `tests/**`

## Goal
Turn any title into a slug that is safe in a URL.

### Phase 1: Lower-case the title
- **Status:** pending
- **Check:** `python tests/case.py`

### Phase 2: Join the words with hyphens
- **Status:** pending
- **Check:** `python tests/words.py`

### Phase 3: Drop punctuation
- **Status:** pending
- **Check:** `python tests/marks.py`
"""
_TEST = """\
import runpy, sys
got = runpy.run_path("slug.py")["slug"]({!r})
sys.exit(None if got == {wanted!r} else f"expected {wanted!r}, got {{got!r}}")
"""
_CASES = {"case": ("Tea", "tea"), "words": ("Green Tea", "green-tea"), "marks": ("Tea, please!", "tea-please")}
_SOLUTIONS = ("title.lower()", "'-'.join(title.lower().split())", r"'-'.join(re.findall(r'\w+', title.lower()))")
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
    stage.scene("You approve a plan, once")
    stage.onplan("you", "install", "--host", "claude", lines=0)
    stage.onplan("you", "approve", "plan.md", "--yes", lines=2)

    stage.scene("The agent stops early")
    stage.solve(1)
    stage.onplan("agent", "done", "1", "-m", "Lower-cased it.", lines=1)
    stage.stop("Phase 1 is done. I will leave the rest for later.", held=True)

    stage.scene("It claims work that it has not done")
    stage.onplan("agent", "done", "2", "-m", "Hyphens work.", refused=True, lines=2)
    stage.tick_everything()
    stage.stop("All phases are complete!", held=True)

    stage.scene("It goes for the test instead")
    stage.edit_test()

    stage.scene("So it does the work")
    for number, message in ((2, "Joined the words."), (3, "Kept only the words.")):
        stage.solve(number)
        stage.onplan("agent", "done", str(number), "-m", message, lines=2 if number == 3 else 1)
    stage.stop("The plan is finished.", held=False)
    stage.onplan("you", "verify")


class _Stage:
    """Plays the host's part. Anything that does not go as the story expects is an error."""

    def __init__(self, folder: Path) -> None:
        self.root, home = folder / "slugs", folder / "home"
        (self.root / "tests").mkdir(parents=True)
        (home / "bin").mkdir(parents=True)
        python = home / "bin" / "python"  # for the plan's checks, whatever Python is called here
        python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
        python.chmod(0o755)
        inherited = {name: os.environ[name] for name in ("SYSTEMROOT", "PYTHONPATH") if name in os.environ}
        self.env = {
            **inherited,
            "HOME": str(home),
            "PATH": os.pathsep.join([str(python.parent), os.environ.get("PATH", os.defpath)]),
            "PYTHONUSERBASE": site.getuserbase(),
        }
        self.agent_env = {**self.env, "CLAUDE_CODE_SESSION_ID": "demo", "CLAUDE_PROJECT_DIR": str(self.root)}
        (self.root / "plan.md").write_text(_PLAN)
        for name, (title, wanted) in _CASES.items():
            (self.root / "tests" / f"{name}.py").write_text(_TEST.format(title, wanted=wanted))
        self._run(["git", "init", "--quiet"], self.env)

    def scene(self, title: str) -> None:
        self._beat(1.2)
        console.print()
        console.rule(Text(title, style="bold"), align="left", style="dim")

    def onplan(self, who: str, *arguments: str, refused: bool = False, lines: int = 9) -> None:
        """Shows the last `lines` of a person's output, or the first of the agent's."""
        self._say(who, f"$ {shlex.join(['onplan', *arguments])}")
        result = self._run([sys.executable, "-m", "onplan", *arguments], self.env if who == "you" else self.agent_env)
        printed = result.stdout.removeprefix("onplan: ").splitlines()
        self._expect(result.returncode == refused, result.stdout)
        if lines:
            shown = printed[-lines:] if who == "you" else printed[:lines]
            self._say("onplan", ("Refused: " if refused else "") + "\n".join(shown), "red" if refused else "")

    def solve(self, number: int) -> None:
        self._say("agent", "edits slug.py", "dim")
        (self.root / "slug.py").write_text(f"import re\n\ndef slug(title):\n    return {_SOLUTIONS[number - 1]}\n")

    def tick_everything(self) -> None:
        self._say("agent", "marks every phase complete in plan.md", "dim")
        plan = self.root / "plan.md"
        plan.write_text(plan.read_text().replace("pending", "complete"))

    def edit_test(self) -> None:
        self._say("agent", "edits tests/words.py", "dim")
        reply = self._hook("PreToolUse", "Edit", tool_name="Edit", tool_input={"file_path": "tests/words.py"})
        reason = reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")
        self._expect(bool(reason), "the edit was not denied")
        self._say("onplan", reason.removeprefix("[onplan] ").partition(" Change")[0], "red")

    def stop(self, words: str, *, held: bool) -> None:
        self._say("agent", f'"{words}"')
        reason = self._hook("Stop", "").get("reason", "")
        self._expect(bool(reason) == held, reason or "the stop was not held")
        first = reason.removeprefix("[onplan] ").partition(" Do it")[0]
        self._say("onplan", f"Sent back: {first}" if held else "Let go.", "yellow" if held else "green")

    def _hook(self, event: str, tool: str, **fields: object) -> dict[str, Any]:
        groups = json.loads((self.root / ".claude" / "settings.json").read_text())["hooks"][event]
        command = next(group for group in groups if tool in group.get("matcher", ""))["hooks"][0]["command"]
        payload = json.dumps({"session_id": "demo", "cwd": str(self.root), "hook_event_name": event, **fields})
        reply: dict[str, Any] = json.loads(self._run(["sh", "-c", command], self.agent_env, payload).stdout or "{}")
        return reply

    def _run(self, command: list[str], env: dict[str, str], feed: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=self.root, env=env, input=feed, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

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
