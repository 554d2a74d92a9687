"""The cheap side of notifying, which hooks and commands run. A detached process does the rest."""

from __future__ import annotations

import os

from onplan.core.record import Record
from onplan.project.memos import record_memo
from onplan.project.outbox import NOTIFICATIONS, Outbox, start_notifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project

FROM_A_HOOK = "hook"
# These neither bring nor end anything that needs a person. After any other kind, the sender has a look.
_ROUTINE = frozenset("opened imported started handed_over noted checked baselined assessed held dispatched".split())


class Stop(Record):
    at: int
    why: str
    moves: int = 0  # the plan's count of them; once it has moved on, the stop is no news


STOPS = record_memo("run-stopped:", Stop)  # by plan, the latest


def nudge(project: Project, kinds: frozenset[str]) -> None:
    """After events of these kinds."""
    if not kinds <= _ROUTINE:
        start_notifier(project)


def catch_up(project: Project) -> None:
    """For a hook. An edit of the plan is no event, and a sandbox may have stopped the agent's own sender."""
    outbox = Outbox.load(project, NOTIFICATIONS)
    if outbox.failed_within(outbox.wait):
        return
    has_moved = not _ROUTINE.issuperset(project.ledger.kinds_after(outbox.sent))
    if outbox.failed_at or has_moved or outbox.stamped != files_stamp(project):
        start_notifier(project, FROM_A_HOOK)


def files_stamp(project: Project) -> int:
    """It changes when the file of a plan under way does."""
    stamp = 0
    for progress in filter(None, (project.ledger.progress(plan.id) for plan in project.live_plans())):
        try:
            stamp += os.stat(project.plan_file(progress)).st_mtime_ns
        except OSError:
            stamp -= 1
    return stamp
