"""Sending each target what it has not been told. Run as a module, this is the detached process that `sync` starts."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Sequence

from onplan.core.text import line
from onplan.notify import sync, targets
from onplan.notify.delivery import deliver
from onplan.notify.message import Item, UndeliveredError, compose
from onplan.notify.news import news_of
from onplan.notify.targets import Target
from onplan.project import senders
from onplan.project.memos import Memo
from onplan.project.outbox import NOTIFICATIONS, Outbox, note_delivery
from onplan.project.privacy import scrubber
from onplan.project.project import Project

_RETRY_AFTER = (10, 60, 300)  # seconds; a question asked at night may be the last event until morning
_HOOKS_WAIT = 60
_STALE_MILLISECONDS = 86_400_000  # an ending that could not be sent for so long is given up
_TOLD: Memo[list[str]] = Memo("notified:", list)  # by target and plan, the items that were sent and still stand


def send_news(project: Project, *, wait: float = 0) -> None:
    """One pass. If anything is left to send, hooks try again after `wait` seconds."""
    outbox = Outbox(sent=project.ledger.head()[0], stamped=sync.files_stamp(project))
    everyone, failed = targets.load(project.env), set[str]()
    floor = time.time_ns() // 1_000_000 - _STALE_MILLISECONDS
    for entry in project.plans() if everyone else ():
        try:
            progress = project.ledger.progress(entry.id)
            if progress and (news := news_of(project, progress, max(floor, everyone[0].since))):
                for target in (each for each in everyone if each.id not in failed):
                    items = [item for item in news.items if not item.at or item.at >= max(floor, target.since)]
                    if not _tell(project, target, entry.id, news.title, items):
                        failed.add(target.id)
        except Exception as error:  # in the background, this is the only trace that any failure leaves
            outbox.problem = f"Notifying of plan {entry.id} failed: {line(f'{type(error).__name__}: {error}', 300)}"
    if failed or outbox.problem:
        outbox.failed_at, outbox.wait = time.time(), wait
    outbox.save(project, NOTIFICATIONS)


def _tell(project: Project, target: Target, plan_id: str, title: str, items: Sequence[Item]) -> bool:
    """False if it is to be tried again."""
    key = f"{target.id}:{plan_id}"
    told = _TOLD.get(project, key) or []
    if new := [item for item in items if item.id not in told]:
        message = compose(os.path.basename(project.root), title, new, scrubber(project))
        try:
            deliver(target, message, project.env)
        except UndeliveredError as error:
            note_delivery(project, target.id, f"A notification to {target.name} failed: {error}")
            if not error.may_have_arrived:
                return False
        else:
            note_delivery(project, target.id, "")
    if told != (standing := [item.id for item in items]):
        _TOLD.set(project, standing or None, key)
    return True


def _wait_to_retry(project: Project, seconds: float) -> bool:
    """False as soon as a retry is needless: all is sent, another sender has tried, or it is off."""
    failed_at, due = Outbox.load(project, NOTIFICATIONS).failed_at, time.monotonic() + seconds
    while failed_at and os.path.exists(project.ledger_path) and targets.load(project.env):
        if Outbox.load(project, NOTIFICATIONS).failed_at != failed_at:
            break
        if time.monotonic() >= due:
            return True
        project.close()  # Windows would not let the project be moved meanwhile
        time.sleep(1)
    return False


def drain(project: Project, *, is_from_a_hook: bool) -> None:
    # Only a failure outside any sandbox is a reason for hooks to hold back.
    wait = _HOOKS_WAIT if is_from_a_hook else 0
    for seconds in (*_RETRY_AFTER, None):
        has_sent = senders.take_turn(project, NOTIFICATIONS, lambda: send_news(project, wait=wait))
        if not has_sent or seconds is None or not _wait_to_retry(project, seconds):
            return


if __name__ == "__main__":
    with senders.open_as_sender(sys.argv[1]) as detached:
        drain(detached, is_from_a_hook=sync.FROM_A_HOOK in sys.argv[2:])
