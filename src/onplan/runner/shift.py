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

from onplan.core.text import line, printable, some
from onplan.evidence.environment import environment_for
from onplan.evidence.runners.files import text_of
from onplan.evidence.runners.output import plain
from onplan.ops.note import checked_text
from onplan.runner import agents, mailbox, trouble
from onplan.runner.furnishing import Furnishing
from onplan.runner.job import Agent, AttemptResult, Job, Report
from onplan.runner.repository import Worktree
from onplan.store.places import STATE
from onplan.system.headless import Answer, clean_environment, launch
from onplan.system.process import Ended, end_of, supervise

_MESSAGE_CHARACTERS = 20_000
_CURT = 400  # characters
_TRY_LATER, _CANNOT_RUN = 75, (126, 127)  # exit statuses, as sysexits.h and the shell have them
_AT_ONCE = 30  # seconds, within which a host that shows us no events is taken not to have reached its model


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
    def _left(self) -> float:
        return self._deadline - time.monotonic()

    def set_up(self) -> Report | None:
        """What went wrong, if anything. It has worked on this code before, so no agent is to blame."""
        if setup := self._job.setup:
            ended = supervise(
                setup,
                folder=self._tree,
                env=self._env,
                log=self._log,
                timeout=self._left,
                stop=self._stop,
                is_agent=True,
            )
            if ended.how != "interrupted" and (ended.how != "exited" or ended.status):
                return Report("not_started", exit_text("--setup", ended, self._log, self._job.timeout))
        return Report("interrupted", "it was stopped before it began") if self._stop.is_set() else None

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
            timeout=self._left,
            stop=self._stop,
        )
        report = self._ending(ended, answer, plain(end_of(self._log, min(8000, self._log.stat().st_size - logged))))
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

    def _ending(self, ended: Ended, answer: Answer, output: str) -> Report:
        if ended.how == "interrupted":
            return Report("interrupted", "it was stopped before it had finished")
        if ended.how == "exited" and not ended.status and not answer.error:
            return Report("finished", f"the host's permissions refused {some(answer.denied)}" if answer.denied else "")
        if "max_budget" in answer.cause:
            return Report("interrupted", "it spent its share of --max-cost")
        if words := answer.error or answer.retrying:
            if kind := trouble.trouble_in(f"{answer.cause}\n{words}"):
                return _trouble(kind, words, answer.resets_at)
        elif not answer.is_heard and (complaint := trouble.complaint_in(output)):
            report = _trouble(trouble.trouble_in(complaint) or "host_outage", complaint, context=output[-1000:])
            report.is_guess = True
            return report
        return self._failure(ended, answer, output)

    def _failure(self, ended: Ended, answer: Answer, output: str) -> Report:
        """Of no known kind. A host that fails before its model has spoken is badly started or broken."""
        text = exit_text("the agent", ended, self._log, self._job.timeout)
        text = f"the host failed: {line(answer.error, 1000)}" if answer.error else text
        if ended.how == "timed_out":
            return Report("timed_out", text)
        if self._agent["host"]:
            has_run_a_while = agents.preset_of(self._agent).is_mute and ended.seconds > _AT_ONCE
            has_started = answer.is_heard or has_run_a_while or trouble.is_of_the_task(f"{answer.cause} {text}")
            return Report("failed" if has_started else "not_started", text)
        if ended.status == _TRY_LATER:
            return _trouble("host_limit", output.strip().rpartition("\n")[2] or text)
        return Report("not_started" if ended.status in _CANNOT_RUN else "failed", text)


def in_hindsight(report: Report) -> None:
    """Once it is known what the agent changed."""
    has_worked = report.changed or report.kept or report.findings or report.notes
    is_curt = report.seconds < _AT_ONCE and len(report.message) < _CURT
    if report.outcome == "not_started" and has_worked:
        report.outcome = "failed"
    # A wrapper or a pipe may have hidden the host's exit status.
    is_idle = report.outcome == "finished" and is_curt and not (has_worked or report.cost or report.tokens)
    if is_idle and (kind := trouble.trouble_in(complaint := trouble.complaint_in(report.message))):
        found = _trouble(kind, complaint)
        report.outcome, report.evidence, report.resets_at = kind, found.evidence, found.resets_at


def exit_text(who: str, ended: Ended, log: Path, timeout: float) -> str:
    if ended.how == "timed_out":
        return f"{who} was ended after {timeout:g} s, the limit of an attempt"
    output = printable(plain(end_of(log, 1500))).strip()
    last = line(output.rpartition("\n")[2])
    return f"{who} exited {ended.status}{f': {last}' if last else ''}\n{output}".strip()


def _trouble(kind: AttemptResult, words: str, resets_at: float = 0, context: str = "") -> Report:
    if kind == "host_limit" and not resets_at:
        resets_at = trouble.reset_in(f"{words}\n{context}", datetime.now())
    return Report(kind, line(words, 600), resets_at=resets_at)


def _with_letters(report: Report, box: mailbox.Mailbox) -> Report:
    """A pause stands unless the agent went on to call `done`."""
    letters = box.letters()
    report.notes = [letter for letter in letters if letter["text"] or letter["explain"]]
    closings = [letter for letter in letters if letter["verb"] != "note"]
    if closings and closings[-1]["verb"] == "pause":
        report.outcome, report.evidence = "paused", closings[-1]["text"]
    return report
