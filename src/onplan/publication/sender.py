"""Emptying a plan's outbox. Run as a module, this is the detached process that `sync` starts."""

from __future__ import annotations

import sys
import time
from contextlib import suppress

from onplan.core.errors import OnplanError, RefusedError
from onplan.core.progress import Progress
from onplan.core.text import line
from onplan.github.errors import MovedError, RateLimitError, UnavailableError, UncertainError
from onplan.project import destination, senders
from onplan.project.outbox import Outbox, start_notifier
from onplan.project.project import Project
from onplan.publication import sync
from onplan.store.approvals import notifies

_RETRIES = 2
_FIRST_WAIT, _LONGEST_WAIT = 60, 3600


def send(project: Project, plan_id: str, newest: int) -> list[str]:
    """Sends the events up to `newest`, and returns warnings. How it went is kept for `status`."""
    try:
        warnings = _push(project, plan_id, newest)
    except Exception as error:  # in the background, this is the only trace that any failure leaves
        _note_failure(project, plan_id, error)
        raise
    outbox = Outbox.load(project, plan_id)
    outbox.replace(problem=" ".join(warnings), needs_person=False, failed_at=0, wait=0).save(project, plan_id)
    return warnings


def _push(project: Project, plan_id: str, newest: int) -> list[str]:
    """A pass looks before it writes, so after a doubtful answer it is simply run again."""
    from onplan.github.client import Client
    from onplan.publication.pushing import Push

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
    cause += f"; {error.remedy}" if isinstance(error, MovedError) else ""
    problem = f"Sending to GitHub failed: {line(cause, 500)}"
    needs_person = not isinstance(error, UnavailableError)
    outbox.replace(problem=problem, needs_person=needs_person, failed_at=time.time(), wait=wait).save(project, plan_id)


def _send_what_waits(project: Project, plan_id: str) -> None:
    outbox, newest = Outbox.load(project, plan_id), sync.newest_update(project, plan_id)
    is_behind = newest or sync.last_stamp(project, plan_id) not in (0, outbox.stamped)
    if is_behind and not outbox.failed_within(outbox.wait):
        with suppress(OnplanError):  # `status` shows it, and new work earns another try
            send(project, plan_id, newest)
        if Outbox.load(project, plan_id).needs_person and notifies(project.env):
            start_notifier(project)


if __name__ == "__main__":
    with senders.open_as_sender(sys.argv[1]) as detached:
        senders.take_turn(detached, sys.argv[2], lambda: _send_what_waits(detached, sys.argv[2]))
