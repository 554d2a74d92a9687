"""What waits to be sent to a plan's GitHub issue. The outbox is the ledger itself: the events after the last sent."""

from __future__ import annotations

import time

from onplan.core.record import Record
from onplan.project.memos import record_memo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.progress import Progress
    from onplan.project.project import Project

SHARED_EVENTS = (
    "published approved started noted blocked submitted accepted done rechecked skipped reopened "
    "completed parked unparked archived linked"
).split()


class Outbox(Record):
    sent: int = 0  # the last event that the issue reflects
    stamped: int = 0  # and the last heartbeat
    problem: str = ""
    failed_at: float = 0
    wait: float = 0  # seconds from then, for which GitHub asked to be left alone

    @classmethod
    def load(cls, project: Project, plan_id: str) -> Outbox:
        return _OUTBOXES.get(project, plan_id) or cls()

    def save(self, project: Project, plan_id: str) -> None:
        _OUTBOXES.set(project, self, plan_id)

    def failed_within(self, seconds: float) -> bool:
        return 0 <= time.time() - self.failed_at < seconds


_OUTBOXES = record_memo("outbox:", Outbox)


def backlog(project: Project, progress: Progress) -> tuple[int, str]:
    """How many updates wait, and what last went wrong."""
    outbox = Outbox.load(project, progress.id)
    waiting = project.ledger.events(progress.id, kinds=SHARED_EVENTS, after=outbox.sent)
    return sum(1 for _ in waiting), outbox.problem
