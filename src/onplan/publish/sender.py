"""Emptying a plan's outbox. Run as a module, this is the detached process that `sync` starts."""

from __future__ import annotations

import sys
import time
from contextlib import closing

from onplan.core.actor import Actor
from onplan.core.errors import OnplanError, RefusedError
from onplan.core.progress import Progress
from onplan.core.text import line
from onplan.github.errors import RateLimitError, UncertainError
from onplan.project import destination
from onplan.project.outbox import Outbox
from onplan.project.project import Project
from onplan.publish import sync
from onplan.system.lock import take_lock

_RETRIES = 2
_LONGEST_GATHER = 10
_FIRST_WAIT, _LONGEST_WAIT = 60, 3600


def send(project: Project, plan_id: str, newest: int) -> list[str]:
    """Sends the events up to `newest`, and returns warnings. How it went is kept for `status`."""
    try:
        warnings = _push(project, plan_id, newest)
    except Exception as error:  # in the background, this is the only trace that any failure leaves
        _note_failure(project, plan_id, error)
        raise
    Outbox.load(project, plan_id).replace(problem=" ".join(warnings), failed_at=0, wait=0).save(project, plan_id)
    return warnings


def _push(project: Project, plan_id: str, newest: int) -> list[str]:
    """A pass looks before it writes, so after a doubtful answer it is simply run again."""
    from onplan.github.client import Client
    from onplan.publish.pushing import Push

    with Client(project.env) as client:
        client.require_token()
        for _ in range(_RETRIES):
            try:
                return Push(project, _chosen(project, plan_id), client, newest).run()
            except UncertainError:
                if client.timeouts > 1:
                    raise
        return Push(project, _chosen(project, plan_id), client, newest).run()


def _chosen(project: Project, plan_id: str) -> Progress:
    progress = project.ledger.progress(plan_id)
    assert progress and progress.published
    if not destination.is_chosen(project, repo := progress.published["repo"]):
        raise RefusedError(f"nobody here chose {repo} on this server; a person runs: onplan publish --repo {repo}")
    return progress


def _note_failure(project: Project, plan_id: str, error: Exception) -> None:
    outbox, wait = Outbox.load(project, plan_id), 0.0
    if isinstance(error, RateLimitError):
        wait = min(error.seconds or max(_FIRST_WAIT, outbox.wait * 2), _LONGEST_WAIT)
    cause = str(error) if isinstance(error, OnplanError) else f"{type(error).__name__}: {error}"
    problem = f"Sending to GitHub failed: {line(cause, 500)}"
    outbox.replace(problem=problem, failed_at=time.time(), wait=wait).save(project, plan_id)


def drain(project: Project, plan_id: str) -> None:
    """Those who found the lock taken started no sender, so their work is looked for after it is released."""
    tried = None
    while tried is None or _work(project, plan_id) not in (tried, (0, 0)):
        # Patient for as long as the process that started us relies on us.
        if not (lock := take_lock(sync.lock_path(project, plan_id), 2 * sync.GATHER_SECONDS)):
            return
        with closing(lock):
            tried, outbox = _gather(project, plan_id), Outbox.load(project, plan_id)
            if outbox.failed_within(outbox.wait):
                return
            try:
                if any(tried):
                    send(project, plan_id, tried[0])
            except OnplanError:
                continue  # only new work earns another try


def _work(project: Project, plan_id: str) -> tuple[int, int]:
    """The newest event and heartbeat that have not been sent."""
    stamp = sync.last_stamp(project, plan_id)
    return sync.newest_update(project, plan_id), stamp * (stamp != Outbox.load(project, plan_id).stamped)


def _gather(project: Project, plan_id: str) -> tuple[int, int]:
    """Waits for a quiet moment, so that a command's events and its marks in the file go out together."""
    for _ in range(_LONGEST_GATHER):
        work = _work(project, plan_id)
        time.sleep(sync.GATHER_SECONDS)
        if work == _work(project, plan_id):
            break
    return work


if __name__ == "__main__":
    with Project(sys.argv[1], actor=Actor(is_agent=True, name="sender")) as detached:
        drain(detached, sys.argv[2])
