"""An agent's time in its worktree: the set-up, the host's process, and what its ending means."""

from __future__ import annotations

import os
import re
import shutil
import sysconfig
import threading
import time
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from onplan.core.text import ending, line, printable
from onplan.evidence.environment import environment_for
from onplan.evidence.runners.files import text_of
from onplan.evidence.runners.output import plain
from onplan.ops.note import checked_text
from onplan.runner import agents, mailbox
from onplan.runner.blame import Exit, blame
from onplan.runner.furnishing import Furnishing
from onplan.runner.job import Agent, Job, Report, stopped
from onplan.runner.repository import Worktree
from onplan.store.places import STATE
from onplan.system.headless import clean_environment, launch, read_plain
from onplan.system.process import Ended, end_of, supervise

_MESSAGE_CHARACTERS = 20_000


class Shift:
    def __init__(
        self, job: Job, agent: Agent, worktree: Worktree, root: Path, env: Mapping[str, str], stop: threading.Event
    ) -> None:
        self._job, self._agent, self._worktree, self._root, self._stop = job, agent, worktree, root, stop
        self._tree, self._log = worktree.path, root / job.log
        self._deadline = time.monotonic() + job.timeout
        self._box = mailbox.Mailbox(self._tree / mailbox.FOLDER)
        self._env = {
            **clean_environment(env),
            **({"ONPLAN_CONSTRAINT": job.constraint} if job.constraint else {}),
            "PWD": str(self._tree),
            "PLAN_ID": job.plan,
            "ONPLAN_TASK": job.task,
            "ONPLAN_ATTEMPT": str(job.attempt),
            "ONPLAN_AGENT": job.token,
            mailbox.VARIABLE: str(self._box.folder),
        }
        if not shutil.which("onplan"):  # the brief tells the agent to pause with it
            self._env["PATH"] = os.pathsep.join([*os.get_exec_path(env), sysconfig.get_path("scripts")])
        self._log.parent.mkdir(parents=True, exist_ok=True)
        self._log.write_bytes(b"")
        self._box.open(job.brief)

    @property
    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def set_up(self) -> Report | None:
        """What went wrong, if anything. It has worked on this code before, so no agent is to blame."""
        if setup := self._job.setup:
            ended = supervise(
                setup,
                folder=self._tree,
                env=self._env,
                log=self._log,
                timeout=self._seconds_left,
                stop=self._stop,
                is_agent=True,
            )
            if ended.how != "interrupted" and (ended.how != "exited" or ended.status):
                return Report("not_started", exit_text("--setup", ended, self._log, self._job.timeout))
        return stopped(has_begun=False) if self._stop.is_set() else None

    def work(self, before: Furnishing, private: Path) -> Report:
        env = self._agents_environment(before, private)
        command = agents.command_line(self._agent, agents.Launch(self._job, self._tree, private, env))
        read, logged = agents.preset_of(self._agent).read, self._log.stat().st_size
        ended, answer = launch(
            command,
            read,
            brief=self._box.brief,
            folder=self._tree,
            env=env,
            log=self._log,
            timeout=self._seconds_left,
            stop=self._stop,
        )
        output = plain(end_of(self._log, min(8000, self._log.stat().st_size - logged)))
        text = exit_text("the agent", ended, self._log, self._job.timeout)
        end = Exit(ended, answer, output, text, is_preset=bool(self._agent["host"]), has_events=read is not read_plain)
        report = blame(end, datetime.now())
        report.message = checked_text(answer.message[-_MESSAGE_CHARACTERS:])
        report.cost, report.tokens = answer.cost, answer.tokens
        return _with_letters(report, self._box)

    def _agents_environment(self, before: Furnishing, private: Path) -> dict[str, str]:
        """Its tests import its own code, as the checks will, whatever is installed as editable."""
        store = str(self._root / STATE / "snapshots")
        moved = environment_for(str(self._tree), self._job.folder, str(self._root), self._env, store)
        # A check installs nothing. An agent may, and uv then needs an environment in the worktree.
        env = {name: value for name, value in moved.items() if name in self._env or not name.startswith("UV_")}
        caches = {name: str(self._box.folder / name) for name in agents.preset_of(self._agent).caches}
        env["PATH"] = os.pathsep.join(dict.fromkeys([*os.get_exec_path(env), *os.get_exec_path(self._env)]))
        return {**caches, **env, **self._hiding(before.unignored, private), "PWD": str(self._tree)}

    def _hiding(self, paths: list[str], private: Path) -> dict[str, str]:
        """So that the agent's own `git add -A` does not commit what `--setup` made."""
        if not paths:
            return {}
        settings = self._env.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        own = self._worktree.repository.ask("config", "--path", "core.excludesFile") or f"{settings}/git/ignore"
        patterns = ("/" + re.sub(r"([\\*?\[ ])", r"\\\1", path) for path in paths if "\n" not in path)
        (file := private / "excludes").write_bytes(os.fsencode("\n".join([text_of(own), *patterns, ""])))
        setting = "'core.excludesFile={}'".format(file.as_posix().replace("'", "'\\''"))
        return {"GIT_CONFIG_PARAMETERS": f"{self._env.get('GIT_CONFIG_PARAMETERS', '')} {setting}".strip()}


def exit_text(who: str, ended: Ended, log: Path, timeout: float) -> str:
    if ended.how == "timed_out":
        return f"{who} was ended after {timeout:g} s, the limit of an attempt"
    output = ending(printable(plain(end_of(log, 8000))).strip(), 1500)
    last = line(output.rpartition("\n")[2])
    return f"{who} exited {ended.status}{f': {last}' if last else ''}\n{output}".strip()


def _with_letters(report: Report, box: mailbox.Mailbox) -> Report:
    """A pause stands unless the agent went on to call `done`."""
    letters = box.letters()
    report.notes = [letter for letter in letters if letter["text"] or letter["explain"]]
    closings = [letter for letter in letters if letter["verb"] != "note"]
    if closings and closings[-1]["verb"] == "pause":
        report.outcome, report.evidence = "paused", closings[-1]["text"]
    return report
