"""Where one process carries out attempts: a fresh worktree, the agent, and one commit of what it did."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
import sysconfig
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from onplan.core.errors import InputError, OnplanError
from onplan.core.text import line, printable, some
from onplan.ops.note import checked_text
from onplan.project.project import Project
from onplan.runner import agents, mailbox, uncommitted
from onplan.runner.job import Agent, Job, Report, attempt_ref
from onplan.runner.repository import Repository, Worktree
from onplan.store import files
from onplan.system.git import GitError
from onplan.system.headless import clean_environment, launch
from onplan.system.lock import take_lock
from onplan.system.process import Ended, end_of, supervise

_MESSAGE_CHARACTERS = 20_000


class Performer:
    def __init__(self, project: Project, repository: Repository, name: str, agent: Agent | None) -> None:
        """`agent` goes before the one that a job names."""
        project.make_state_folder()
        self.repository, self._agent = repository, agent
        self.root, self._env = Path(project.root), clean_environment(project.env)
        if not shutil.which("onplan"):  # the brief tells the agent to pause with it
            self._env["PATH"] = os.pathsep.join([*os.get_exec_path(project.env), sysconfig.get_path("scripts")])
        self.folder = Path(project.state_folder, "worktrees", name).resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.stops: dict[str, threading.Event] = {}  # of the attempts under way
        self._lock: sqlite3.Connection | None = None

    def occupy(self) -> bool:
        """False if another process works here."""
        self._lock = take_lock(str(self.folder / "lock"), patience=0.3)
        if not self._lock:
            return False
        self._sweep()
        return True

    def _sweep(self) -> None:
        """Saves what the attempts of a killed process had done, and clears them away."""
        for worktree in self.repository.worktrees_in(self.folder):
            with suppress(GitError):  # work that git cannot take stays where it is
                if (note := self._note_of(worktree.path.name)).exists() and worktree.path.exists():
                    self._save(Job.from_json(note.read_bytes()), worktree, Report("lost"))
                self._clear(worktree)

    def stop(self, token: str) -> None:
        self.stops.setdefault(token, threading.Event()).set()

    def perform(self, job: Job) -> Report:
        began, log = time.monotonic(), self.root / job.log
        stop = self.stops.setdefault(job.token, threading.Event())
        report = Report("failed")
        try:
            log.parent.mkdir(parents=True, exist_ok=True)
            log.write_bytes(b"")
            worktree = self.repository.add_worktree(self.folder / job.token, job.base)
            uncommitted.lay(worktree.path, job.laid)
            files.replace(str(self._note_of(job.token)), json.dumps(asdict(job)).encode())
            report = self._work(job, worktree.path, log, began + job.timeout, stop)
            self._save(job, worktree, report)
            self._clear(worktree)
        except (OnplanError, OSError) as error:
            report = Report("failed", f"the attempt broke down: {error}", cost=report.cost)
        finally:
            del self.stops[job.token]
        report.seconds = round(time.monotonic() - began, 3)
        return report

    def _work(self, job: Job, tree: Path, log: Path, deadline: float, stop: threading.Event) -> Report:
        if not (agent := self._agent or job.agent):
            raise InputError("neither the run nor the worker names an agent; give one --agent or --agent-cmd")
        box = mailbox.Mailbox(tree / mailbox.FOLDER)
        box.open(job.brief)
        env = {
            **self._env,
            **({"ONPLAN_CONSTRAINT": job.constraint} if job.constraint else {}),
            "PWD": str(tree),
            "PLAN_ID": job.plan,
            "ONPLAN_TASK": job.task,
            "ONPLAN_ATTEMPT": str(job.attempt),
            "ONPLAN_AGENT": job.token,
            mailbox.VARIABLE: str(box.folder),
        }

        def left() -> float:
            return deadline - time.monotonic()

        if job.setup:
            ended = supervise(job.setup, folder=tree, env=env, log=log, timeout=left(), stop=stop, is_agent=True)
            if failure := _failure("--setup", ended, job, log):
                return failure
        if stop.is_set():
            return Report("interrupted", "it was stopped before it began")
        command, read = agents.command_line(agent, job), agents.reader_for(agent)
        ended, answer = launch(command, read, brief=box.brief, folder=tree, env=env, log=log, timeout=left(), stop=stop)
        report = _failure("the agent", ended, job, log, answer.error) or Report("finished")
        report.message, report.cost = checked_text(answer.message[-_MESSAGE_CHARACTERS:]), answer.cost
        if report.outcome == "finished" and answer.denied:
            report.evidence = f"the host's permissions refused {some(answer.denied)}"
        return _with_letters(report, box)

    def _save(self, job: Job, worktree: Worktree, report: Report) -> None:
        left_out = [*job.planning_files, *uncommitted.untouched(worktree.path, job.laid)]
        report.commit = worktree.commit(job.base, _commit_message(job, report), left_out)
        report.changed = self.repository.changed(job.base, report.commit)
        if report.changed or report.outcome == "finished":
            self.repository.git("update-ref", attempt_ref(job.plan, job.token), report.commit)
        else:
            report.commit = ""
        before, after = job.laid.get(job.findings), uncommitted.read(worktree.path, job.findings)
        if after and after != before:
            report.findings = [before["base64"] if before else "", after["base64"]]

    def _clear(self, worktree: Worktree) -> None:
        self._note_of(worktree.path.name).unlink(missing_ok=True)
        worktree.remove()

    def _note_of(self, token: str) -> Path:
        """The job, for whoever sweeps up after a crash."""
        return self.folder / f"{token}.json"

    def new_worktree(self, name: str, commit: str) -> Worktree:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.repository.add_worktree(self.folder / name, commit)


def _failure(who: str, ended: Ended, job: Job, log: Path, error: str = "") -> Report | None:
    if ended.how == "interrupted":
        return Report("interrupted", "it was stopped before it had finished")
    if ended.how == "timed_out":
        return Report("timed_out", f"{who} was ended after {job.timeout:g} s, the limit of an attempt")
    if error:
        return Report("failed", f"the host failed: {line(error, 1000)}")
    if ended.status:
        return Report("failed", f"{who} exited {ended.status}\n{printable(end_of(log, 1500))}".strip())
    return None


def _with_letters(report: Report, box: mailbox.Mailbox) -> Report:
    """A pause stands unless the agent went on to call `done`."""
    letters = box.letters()
    report.notes = [letter for letter in letters if letter["text"]]
    closings = [letter for letter in letters if letter["verb"] != "note"]
    if closings and closings[-1]["verb"] == "pause":
        report.outcome, report.evidence = "paused", closings[-1]["text"]
    return report


def _commit_message(job: Job, report: Report) -> str:
    unfinished = "" if report.outcome == "finished" else "Unfinished: "
    parts = (
        unfinished + line(job.title or f"Task {job.task}"),
        printable(report.message[-4000:]).strip(),
        f"Onplan-Plan: {job.plan}\nOnplan-Task: {line(job.task)}\nOnplan-Attempt: {job.token}\n",
    )
    return "\n\n".join(filter(None, parts))
