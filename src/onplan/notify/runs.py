"""Telling of an `onplan run` that has stopped. One that completes the plan is told by the plan's ending."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from onplan.core.errors import OnplanError
from onplan.notify import sync
from onplan.project import selection
from onplan.project.outbox import start_notifier
from onplan.project.project import Project
from onplan.store.approvals import notifies

_WATCHED_SECONDS = 10  # whoever typed the command sees a refusal that comes this soon


def tell_of_stop(project: Project, plan: str | None, why: str) -> None:
    if notifies(project.env) and project.has_ledger:
        with suppress(OnplanError):  # what stopped the run may stop this too, and the run reports it
            progress = selection.current(project, plan).progress
            if progress.state == "open":
                stop = sync.Stop(at=time.time_ns() // 1_000_000, why=why, moves=progress.moves)
                sync.STOPS.set(project, stop, progress.id)
                start_notifier(project)


@contextmanager
def telling_of_failure(project: Project, plan: str | None) -> Iterator[None]:
    began = time.monotonic()
    try:
        yield
    except Exception as error:
        if time.monotonic() - began > _WATCHED_SECONDS:
            tell_of_stop(project, plan, f"The run failed: {error}")
        raise
