"""`onplan worker`: carries out attempts for runs in other clones. It keeps no ledger and lands nothing."""

from __future__ import annotations

import time
from contextlib import closing
from itertools import count

from onplan.core import text
from onplan.core.errors import InputError
from onplan.project.project import Project
from onplan.runner import agents
from onplan.runner.display import Display
from onplan.runner.engine import Engine
from onplan.runner.interrupts import Interrupts
from onplan.runner.job import Job, Options, Report, attempt_ref, branch_of
from onplan.runner.performer import Performer
from onplan.runner.repository import Repository
from onplan.runner.roster import Roster, new_member
from onplan.system.git import GitError
from onplan.system.process import end_of

_BEAT_SECONDS = 0.5
_LOG_BYTES_SENT = 1_000_000


def serve(project: Project, options: Options, display: Display) -> None:
    """Until it is interrupted."""
    repository = Repository(project.tree)
    if not repository.has_remote(options.remote):
        raise InputError(f"this clone has no remote '{text.line(options.remote)}'; name one with --remote")
    if options.agent:
        agents.require_installed(options.agent)
    roster = Roster(options.database_url, repository)
    performers = (Performer(project, repository, f".worker-{n}", options.agent) for n in count(1))
    worker = _Worker(next(filter(Performer.occupy, performers)), options.remote, display)
    # DBOS keeps a queue's limit in the database, so workers of one size share a queue.
    me = new_member(f"workers-{roster.repository}-{options.jobs}", options.jobs)
    roster.beat(me)
    with closing(Engine(roster, me, worker.perform)) as engine:
        display.say("heading", f"Ready for {text.count(options.jobs, 'task')} at a time. Ctrl-C leaves.")
        while not worker.interrupts.seen or worker.busy:
            roster.beat(me)
            under_way = list(worker.performer.stops)
            for token in under_way if worker.interrupts.seen else engine.cancelled(under_way):
                worker.performer.stop(token)
            time.sleep(_BEAT_SECONDS)
    roster.leave(me)


class _Worker:
    def __init__(self, performer: Performer, remote: str, display: Display) -> None:
        self.performer, self._remote, self._display = performer, remote, display
        self.interrupts = Interrupts()
        self.busy: set[str] = set()

    def perform(self, job: Job) -> Report:
        if self.interrupts.seen:
            return Report("interrupted", "its worker left")
        name = f"{job.plan} task {text.line(job.task)}, attempt {job.attempt}"
        self._display.say("plain", f"{name}: {text.line(job.title)}")
        self.busy.add(job.token)
        try:
            report = self._exchange(job)
        except GitError as error:
            report = Report("failed", f"the worker could not use the git remote: {error}")
        finally:
            self.busy.discard(job.token)
        self._display.say("plain", f"{name}: {report.outcome} {text.line(report.evidence)}".strip())
        return report

    def _exchange(self, job: Job) -> Report:
        repository, ref = self.performer.repository, attempt_ref(job.plan, job.token)
        if not repository.resolve(job.base):
            repository.fetch(self._remote, f"refs/heads/{branch_of(job.plan)}")
        report = self.performer.perform(job)
        if (log := self.performer.root / job.log).exists():
            report.log = end_of(log, _LOG_BYTES_SENT)
        if report.commit:
            repository.push(self._remote, f"{ref}:{ref}")
            repository.git("update-ref", "-d", ref)
            report.pushed = True
        return report
