"""`onplan worker`: carries out attempts for runs in other clones. It keeps no ledger and lands nothing."""

from __future__ import annotations

import re
import socket
import threading
import time
from contextlib import suppress
from dataclasses import replace
from itertools import count

from sqlalchemy.exc import DBAPIError

from onplan.core import text
from onplan.core.errors import InputError, RefusedError
from onplan.core.plan import run_branch
from onplan.project.project import Project
from onplan.runner import agents
from onplan.runner.display import Display
from onplan.runner.engine import Engine
from onplan.runner.interrupts import Interrupts
from onplan.runner.job import Job, Options, Report, attempt_ref, base_ref, first_line
from onplan.runner.member import Member, new_member
from onplan.runner.performer import Performer
from onplan.runner.repository import Repository
from onplan.runner.roster import Roster
from onplan.system.git import GitError
from onplan.system.process import end_of

_BEAT_SECONDS = 0.5
_FAREWELL_SECONDS = 2
_LOG_BYTES_SENT = 1_000_000
_PUSH_AGAIN_AFTER = (1, 4, 15, 60, 240)  # seconds


def serve(project: Project, options: Options, display: Display) -> None:
    """Until it is interrupted, or its host is signed out."""
    repository = Repository(project.tree)
    if not repository.has_remote(options.remote):
        raise InputError(f"this clone has no remote '{text.line(options.remote)}'; name one with --remote")
    if options.agent:
        agents.require_installed(options.agent)
    roster = Roster(options.database_url, repository)
    performers = (Performer(project, repository, f".worker-{n}", options.agent) for n in count(1))
    worker = _Worker(next(filter(Performer.occupy, performers)), options.remote, display)
    worker.tell_of_salvage()
    # DBOS keeps a queue's limit in the database, so workers of one size share a queue.
    me = new_member(f"workers-{roster.repository}-{options.jobs}", options.jobs)
    attending = threading.Thread(target=worker.attend, args=(roster, me), daemon=True)
    attending.start()
    while worker.busy or not worker.is_leaving:
        for token in list(worker.busy) if worker.interrupts.seen else ():
            worker.performer.stop(token)
        time.sleep(0.05)
    attending.join(_FAREWELL_SECONDS)
    if worker.failure:
        raise worker.failure


class _Worker:
    def __init__(self, performer: Performer, remote: str, display: Display) -> None:
        self.performer, self._remote, self._display = performer, remote, display
        self.interrupts = Interrupts()
        self.busy: set[str] = set()
        self.failure: Exception | None = None

    @property
    def is_leaving(self) -> bool:
        return self.interrupts.seen or self.failure is not None

    def tell_of_salvage(self) -> None:
        for job in self.performer.salvaged:
            if (report := self.performer.report_of(job.token)) and report.changed:
                where = attempt_ref(job.plan, job.token)
                self._display.say(
                    "warning", f"An earlier worker died. Its work on task {text.line(job.task)} is {where}"
                )
            self.performer.forget(job.token)

    def attend(self, roster: Roster, me: Member) -> None:
        """All that needs the database, which may keep this thread waiting for ever."""
        try:
            roster.beat(me)
            engine = Engine(roster, me, self._perform)
            self._display.say("heading", f"Ready for {text.count(me.jobs, 'task')} at a time. Ctrl-C leaves.")
            while self.busy or not self.is_leaving:
                roster.beat(me)
                with suppress(DBAPIError):
                    for token in engine.cancelled(list(self.busy)):
                        self.performer.stop(token)
                time.sleep(_BEAT_SECONDS)
            time.sleep(_BEAT_SECONDS)  # the last report is being stored
            roster.leave(me)
        except Exception as error:
            self.failure = error

    def _perform(self, job: Job) -> Report:
        self.busy.add(job.token)
        try:
            if self.is_leaving:
                return Report("interrupted", "its worker left")
            name = f"{job.plan} task {text.line(job.task)}, attempt {job.attempt}"
            self._display.say("plain", f"{name}: {text.line(job.title)}")
            report = self._exchange(job)
            self._display.say("plain", f"{name}: {report.outcome} {text.line(report.evidence)}".strip())
            if report.outcome == "host_signed_out":
                self.failure = RefusedError(f"the host needs you to sign in: {first_line(report.evidence)}")
            return report
        finally:
            self.busy.discard(job.token)

    def _exchange(self, job: Job) -> Report:
        repository, ref = self.performer.repository, attempt_ref(job.plan, job.token)
        try:
            with suppress(GitError):
                if not repository.resolve(job.base):
                    repository.fetch(self._remote, f"refs/heads/{run_branch(job.plan)}")
            if not repository.resolve(job.base):
                repository.fetch(self._remote, base_ref(job.plan))
            repository.fetch_large_files(self._remote, job.base)
        except GitError as error:
            return Report("host_outage", f"the worker could not use the git remote: {error}")
        report = self.performer.perform(job)
        self.performer.forget(job.token)
        if report.outcome == "stranded":
            report.evidence = f"in {socket.gethostname()}:{self.performer.root}, {report.evidence}"
        report.kept_in = f"{socket.gethostname()}:{self.performer.root / report.kept_in}"
        if (log := self.performer.root / job.log).exists():
            report.log = end_of(log, _LOG_BYTES_SENT)
        return self._push(report, ref) if report.commit else report

    def _push(self, report: Report, ref: str) -> Report:
        """The work has been paid for, so a remote that is down is waited for."""
        repository = self.performer.repository
        for seconds in (*_PUSH_AGAIN_AFTER, 0):
            try:
                repository.push(self._remote, report.commit, ref)
            except GitError as error:
                failure, retry_at = error, time.monotonic() + seconds
                if is_refused := bool(re.search(r"rejected|declined|exceeds", str(error))):
                    break
                while time.monotonic() < retry_at and not self.interrupts.seen:
                    time.sleep(0.05)
            else:
                repository.git("update-ref", "-d", ref)
                return replace(report, pushed=True)
            if self.interrupts.seen:
                break
        where = f"{socket.gethostname()}:{repository.tree} keeps it as {ref}"
        return replace(
            report,
            outcome="failed" if is_refused else "host_outage",
            evidence=f"its work could not be pushed, so {where}: {failure}",
            commit="",
        )
