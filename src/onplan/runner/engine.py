"""DBOS: the queues that hand attempts to executors, and the store that keeps their reports across a crash.

An executor's id is new in every process, so DBOS never replays an agent by itself. The attempt of a dead one
is cancelled, and its task gets a new attempt with its own receipt, worktree and token.

While the database is down, DBOS retries without end. So any call here may block, and none is made on the main thread.
"""

from __future__ import annotations

import json
import logging
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from dbos import (
    DBOS,
    DBOSClient,
    DBOSPortableJSONSerializer,
    SetWorkflowID,
    WorkflowStatus,
)
from dbos import error as dbos_errors
from sqlalchemy import URL
from sqlalchemy.exc import DBAPIError

from onplan.core.errors import InputError
from onplan.core.text import line
from onplan.runner.job import PROTOCOL, Job, Report, stopped
from onplan.runner.member import Member
from onplan.runner.roster import Roster

_APPLICATION = "onplan"
_POLL_SECONDS = 0.1


class Engine:
    def __init__(self, store: Path | Roster, me: Member, perform: Callable[[Job], Report]) -> None:
        """`store` is the SQLite file, or the roster in the PostgreSQL that is shared."""
        self.me, self._roster = me, store if isinstance(store, Roster) else None

        # Both ways it is ASCII text of our own, because DBOS cannot store a file name that is not UTF-8.
        @DBOS.step(name="agent")
        def work(job: str) -> str:
            return json.dumps(asdict(perform(Job.from_data(json.loads(job)))))

        @DBOS.workflow(name="attempt")
        def attempt(job: str) -> str:
            return work(job)

        self._attempt = attempt
        try:
            self._launch(store.url if isinstance(store, Roster) else _sqlite_url(store))
        except (DBAPIError, dbos_errors.DBOSException) as error:
            cause = line(str(getattr(error, "orig", error)), 300)
            raise InputError(f"the engine's database cannot be used: {cause}") from None

    def _launch(self, url: str) -> None:
        logging.getLogger("dbos").disabled = True
        # A queue registered after the launch is noticed only a second later.
        DBOS.migrate(url)
        client = DBOSClient(system_database_url=url, application_name=_APPLICATION)
        client.register_queue(
            self.me.queue,
            worker_concurrency=self.me.jobs or 1,
            polling_interval_sec=_POLL_SECONDS,
            on_conflict="always_update",
        )
        client.destroy()
        DBOS(
            config={
                "name": _APPLICATION,
                "system_database_url": url,
                "application_version": PROTOCOL,  # left to itself DBOS hashes the source, so any upgrade strands work
                "executor_id": self.me.executor,
                "serializer": DBOSPortableJSONSerializer(),
                "log_level": "CRITICAL",
            }
        )
        DBOS.listen_queues([self.me.queue] if self.me.jobs else [])
        DBOS.launch()

    def _crew(self) -> list[Member]:
        return [*(self._roster.living() if self._roster else ()), *([self.me] if self.me.jobs else [])]

    def capacity(self) -> Counter[str]:
        """How many attempts each queue can have under way. The workers' come first."""
        return Counter(member.queue for member in self._crew() for _ in range(member.jobs))

    def submit(self, job: Job, queue: str) -> None:
        with SetWorkflowID(job.token):
            DBOS.enqueue_workflow(queue, self._attempt, json.dumps(asdict(job)))
        if queue == self.me.queue:
            DBOS.wake_queue(queue)

    def reports(self, tokens: Collection[str]) -> dict[str, Report]:
        """Of those attempts that are over. One that nobody alive holds or can take is cancelled here."""
        found = self._statuses(tokens)
        crew, reports = self._crew(), {}
        for token in tokens:
            status = found.get(token)
            if status and (report := _result(status)):
                reports[token] = report
            elif not status or not any(_is_with(member, status) for member in crew):
                self.cancel(token)
                reports[token] = Report("lost", "the process that was running it died or stopped answering")
        return reports

    def _statuses(self, tokens: Collection[str]) -> dict[str, WorkflowStatus]:
        found = DBOS.list_workflows(workflow_ids=list(tokens), load_input=False) if tokens else []
        return {status.workflow_id: status for status in found}

    def cancel(self, token: str) -> None:
        DBOS.cancel_workflows([token])

    def cancelled(self, tokens: Collection[str]) -> list[str]:
        found = self._statuses(tokens)
        return [token for token in tokens if token not in found or found[token].status == "CANCELLED"]

    def forget(self, tokens: Collection[str]) -> list[str]:
        """Returns those that are gone. One whose report is still being stored must wait."""
        found = self._statuses(tokens).items()
        busy = {token for token, each in found if each.status == "PENDING" and each.executor_id == self.me.executor}
        if gone := [token for token in tokens if token not in busy]:
            DBOS.delete_workflows(gone)
        return gone


def _result(status: WorkflowStatus) -> Report | None:
    if status.output:
        return Report(**json.loads(status.output))
    if status.status == "ERROR":
        return Report("failed", f"the attempt broke down: {status.error}")
    return stopped(has_begun=True) if status.status == "CANCELLED" else None


def _is_with(member: Member, status: WorkflowStatus) -> bool:
    if status.app_version not in (None, PROTOCOL):
        return False
    return status.queue_name == member.queue if status.status == "ENQUEUED" else status.executor_id == member.executor


def _sqlite_url(file: Path) -> str:
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA journal_mode = WAL")
    return URL.create("sqlite", database=str(file)).render_as_string()
