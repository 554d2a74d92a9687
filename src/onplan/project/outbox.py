"""What waits to be sent to a plan's issue, or as a notification. An outbox is the events after the last sent."""

from __future__ import annotations

import os
import time

from onplan.core.record import Record
from onplan.project.memos import Memo, record_memo
from onplan.store.approvals import targets_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.progress import Progress
    from onplan.project.project import Project

SHARED_EVENTS = (
    "published approved started noted blocked submitted accepted done rechecked skipped reopened "
    "completed parked unparked archived linked"
).split()
NOTIFICATIONS = ":notifications"  # the name of the project's one outbox for them; a plan's id names that of its issue
UNDELIVERED: Memo[dict[str, str]] = Memo("undelivered", dict)  # by target, until something reaches it again


class Outbox(Record):
    sent: int = 0  # the last event that was dealt with
    stamped: int = 0  # and the last heartbeat, or change to the plans' files
    problem: str = ""
    needs_person: bool = False  # waiting will not mend the problem
    failed_at: float = 0
    wait: float = 0  # seconds from then, for which nobody tries again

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


def start_notifier(project: Project, *arguments: str) -> None:
    from onplan.project.senders import start_sender

    try:
        start_sender(project, NOTIFICATIONS, "onplan.notify.sender", *arguments)
    except Exception:  # nothing here may cost a hook its answer, and the next hook tries again
        return


def note_delivery(project: Project, target: str, problem: str) -> None:
    with project.ledger:
        problems = {**(UNDELIVERED.get(project) or {}), target: problem}
        UNDELIVERED.set(project, {name: text for name, text in problems.items() if text} or None)


def notification_problems(project: Project) -> list[str]:
    """For the targets that are still on."""
    folder, problems = targets_folder(project.env), UNDELIVERED.get(project) or {}
    found = [text for target, text in problems.items() if os.path.exists(os.path.join(folder, target))]
    found += filter(None, [Outbox.load(project, NOTIFICATIONS).problem])
    return [f"{text}. A person can try: onplan notify test" for text in found]
