"""Where one process carries out attempts: a fresh worktree, the agent, and one commit of what it did."""

from __future__ import annotations

import json
import re
import shutil
import sqlite3
import threading
import time
from base64 import b64encode
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from onplan.core.errors import InputError, OnplanError
from onplan.core.text import line, printable, some, word
from onplan.evidence import private
from onplan.ops.attempts import LANDING_TREE
from onplan.project.privacy import Scrub, scrubbed, scrubber, scrubber_of_tree
from onplan.project.project import NOTES_FILES, Project
from onplan.runner import furnishing, uncommitted
from onplan.runner.blame import in_hindsight
from onplan.runner.furnishing import Furnishing
from onplan.runner.harvest import Harvest
from onplan.runner.job import Agent, AttemptResult, Job, Report, attempt_ref, kept_folder, push_command, stopped
from onplan.runner.repository import Repository, Worktree
from onplan.runner.shift import Shift
from onplan.store import files
from onplan.store.places import STATE
from onplan.system.git import GitError
from onplan.system.lock import take_lock

_OUR_WORKTREES = rf"{LANDING_TREE}|.+-\d+-[0-9a-f]{{8}}"  # an attempt's is named by its token


class Performer:
    def __init__(self, project: Project, repository: Repository, name: str, agent: Agent | None) -> None:
        """`agent`, if there is one, takes the place of the one that a job names."""
        project.make_state_folder()
        self.repository, self._agent, self._env = repository, agent, project.env
        self.root, self._scrub = Path(project.root), scrubber(project)
        self.folder = Path(project.state_folder, "worktrees", name).resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.under_way: set[str] = set()
        self.salvaged: list[Job] = []  # from a process that was killed
        self._stops: dict[str, threading.Event] = {}
        self._lock: sqlite3.Connection | None = None  # held for as long as the process lives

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
            if not re.fullmatch(_OUR_WORKTREES, token := worktree.path.name):
                continue  # an agent made it, and it may hold work
            with suppress(GitError, OSError):  # work that git cannot take stays where it is
                if self._note(token).exists() and worktree.path.exists() and not self.report_of(token):
                    self._salvage(worktree, json.loads(self._note(token).read_bytes()))
                self._clear(worktree)

    def _salvage(self, worktree: Worktree, note: dict[str, Any]) -> None:
        before = Furnishing(**note.pop("before", {"is_known": False}))
        noted = note.pop("report", None)
        report = Report(**noted) if noted else Report("lost", "the process that was running it died")
        job = Job.from_data(note)
        self._save(job, worktree, before, report)
        self.salvaged.append(job)

    def stop(self, token: str) -> None:
        self._stops.setdefault(token, threading.Event()).set()

    def report_of(self, token: str) -> Report | None:
        """It is kept here until it is forgotten, so that no failure of the database can lose it."""
        text = private.read(str(self.folder / f"{token}.report"))
        return Report(**json.loads(text)) if text else None

    def forget(self, token: str) -> None:
        (self.folder / f"{token}.report").unlink(missing_ok=True)

    def perform(self, job: Job) -> Report:
        self.under_way.add(job.token)
        stop = self._stops.setdefault(job.token, threading.Event())
        try:
            return stopped(has_begun=False) if stop.is_set() else self._do(job, stop)
        finally:
            self.under_way.discard(job.token)
            del self._stops[job.token]

    def _do(self, job: Job, stop: threading.Event) -> Report:
        began, tree, report = time.monotonic(), self.folder / job.token, None
        try:
            if not (agent := self._agent or job.agent):
                raise InputError("neither the run nor the worker names an agent; give one --agent or --agent-cmd")
            worktree = self.repository.add_worktree(tree, job.base)
            uncommitted.lay(tree, job.laid)
            shift = Shift(job, agent, worktree, self.root, self._env, stop)
            if failure := shift.set_up():
                self._clear(worktree)
                return failure
            is_bare = not job.setup and all(path.startswith(f"{STATE}/") for path in job.laid)
            before = Furnishing() if is_bare else furnishing.survey(worktree, job.laid)
            self._write_note(job, before)
            report = shift.work(before, self._private(job.token))
            report.seconds = round(time.monotonic() - began, 3)
            self._write_note(job, before, report)
            report = self._save(job, worktree, before, report)
            self._clear(worktree)
        except (OnplanError, OSError) as error:
            if not report:
                return Report("not_started", f"the attempt broke down: {error}")
            left = f"the attempt broke down, and its work is left in {files.relative(str(tree), str(self.root))}"
            return Report("failed", f"{left}: {error}", cost=report.cost, tokens=report.tokens)
        return report

    def _save(self, job: Job, worktree: Worktree, before: Furnishing, report: Report) -> Report:
        hide = scrubber_of_tree(str(worktree.path))  # nobody can know these secrets once the worktree is gone
        report.message, report.evidence, report.notes = scrubbed((report.message, report.evidence, report.notes), hide)
        beside = [Path(job.findings).with_name(name).as_posix() for name in NOTES_FILES] if job.findings else []
        notes = [path for path in beside if path != job.planning_files[0]]
        added = {Path(path).name: _before_and_after(job, worktree, path) for path in notes}
        report.findings, report.progress = (added.get(name, []) for name in NOTES_FILES)
        report.kept_in = kept_folder(job.plan, job.token)
        left_out = {*notes, *uncommitted.untouched(worktree.path, job.laid)}
        harvest = Harvest(worktree, before, self.root / report.kept_in, job, left_out)
        commit = harvest.commit(job.base, _commit_message(job, report, self._scrub))
        report.changed, report.kept = self.repository.changed(job.base, commit), harvest.kept
        report = in_hindsight(report, datetime.now())
        if report.changed or report.outcome == "finished":
            self.repository.git("update-ref", attempt_ref(job.plan, job.token), commit)
            report.commit = commit
        if report.outcome == "finished" and (shortfall := _shortfall(job, harvest, report.kept_in)):
            report.outcome, report.evidence = shortfall
        private.write(str(self.folder / f"{job.token}.report"), json.dumps(asdict(report)).encode())
        return report

    def _clear(self, worktree: Worktree) -> None:
        shutil.rmtree(self.folder / f"{worktree.path.name}.private", ignore_errors=True)
        self._note(worktree.path.name).unlink(missing_ok=True)
        worktree.remove()

    def _private(self, token: str) -> Path:
        return Path(private.make_folder(str(self.folder / f"{token}.private")))

    def _note(self, token: str) -> Path:
        return self.folder / f"{token}.json"

    def _write_note(self, job: Job, before: Furnishing, report: Report | None = None) -> None:
        """For whoever sweeps up after a crash. Until there is one, the worktree holds nothing of the agent's."""
        data = {**asdict(job), "before": vars(before), "report": report and asdict(report)}
        private.write(str(self._note(job.token)), json.dumps(data).encode())

    def new_worktree(self, name: str, commit: str) -> Worktree:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.repository.add_worktree(self.folder / name, commit)


def _before_and_after(job: Job, worktree: Worktree, path: str) -> list[str]:
    """Both versions of a file of the plan's notes, or nothing if the agent did not change it."""
    if not (after := uncommitted.read(worktree.path, path)):
        return []
    before = laid["base64"] if (laid := job.laid.get(path)) else ""
    if not laid:
        with suppress(GitError):
            before = b64encode(worktree.start("cat-file", "--filters", f"{job.base}:{path}").output()).decode()
    return [] if before == after["base64"] else [before, after["base64"]]


def _shortfall(job: Job, harvest: Harvest, store: str) -> tuple[AttemptResult, str] | None:
    """Part of a change must not land as if it were the whole."""
    if harvest.leaks:
        return "failed", f"{some(harvest.leaks)} would commit a secret that --setup brought; read it from its own file"
    if harvest.submodules:
        return "stranded", _stranded(job, harvest, store)
    if harvest.entangled:
        return "stranded", (
            f"the agent and --setup changed the same lines of {some(harvest.entangled)}, which is kept in {store}. "
            f"Give a --setup that leaves it alone and reopen the task, or land the rest: onplan accept {word(job.task)}"
        )
    return None


def _stranded(job: Job, harvest: Harvest, store: str) -> str:
    opening = f"it changed the submodule {some(harvest.submodules)}, which the run cannot publish."
    copies = [f"{store}/{path}.git" for path in harvest.submodules if f"{path}.git" in harvest.kept]
    if not copies:
        return f"{opening} That was not checked out: --setup 'git submodule update --init --recursive' does it."
    pushes = (push_command(copy, job.token) for copy in copies)
    return f"{opening} To land it: {' && '.join(pushes)} && onplan accept {word(job.task)}"


def _commit_message(job: Job, report: Report, scrub: Scrub) -> str:
    """Secrets go before the text is cut, which could leave half of one."""
    unfinished = "" if report.outcome == "finished" else "Unfinished: "
    parts = (
        unfinished + line(scrub(job.title) or f"Task {job.task}"),
        scrub(printable(report.message))[-4000:].strip(),
        f"Onplan-Plan: {job.plan}\nOnplan-Task: {line(job.task)}\nOnplan-Attempt: {job.token}\n",
    )
    return "\n\n".join(filter(None, parts))
