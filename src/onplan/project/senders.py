"""The detached processes that empty an outbox, so that no command or hook waits for the network.

For each outbox one sender is at work, and at most one waits its turn. The one that waits has yet to look at
the ledger, so whoever finds it there need not start another.
"""

from __future__ import annotations

import os
import sys
import time

from onplan.core.actor import Actor
from onplan.core.hashing import digest
from onplan.project.project import Project
from onplan.system.lock import take_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# A new sender waits at least this long before it looks, so one will do for a command's several commits.
_GATHER_SECONDS = 0.3
_MOST_GATHERS = 10
_TURN_SECONDS = 600
_started: dict[str, float] = {}  # by queue: until when the sender that this process started will do


def lock_path(project: Project, outbox: str) -> str:
    """Whoever holds this lock is the only one to send."""
    return os.path.join(project.state_folder, f"sending-{digest(outbox)[:12]}.lock")


def _queue_path(project: Project, outbox: str) -> str:
    return lock_path(project, f"next for {outbox}")


def start_sender(project: Project, outbox: str, module: str, *arguments: str) -> None:
    """`module` is run with the project's root and `arguments`, and is to call `take_turn`."""
    queue = _queue_path(project, outbox)
    if time.monotonic() < _started.get(queue, 0) or not (lock := take_lock(queue, 0)):
        return
    lock.close()
    from onplan.system.process import start_detached

    _started[queue] = time.monotonic() + _GATHER_SECONDS
    start_detached(
        [sys.executable, "-P", "-m", module, project.root, *arguments],
        folder=os.path.dirname(sys.executable),  # on Windows, it would keep a project from being moved
        env={name: value for name, value in project.env.items() if name != "PWF_PLAN_ROOT"},
    )


def open_as_sender(folder: str) -> Project:
    return Project(folder, actor=Actor(is_agent=True, name="sender"))


def take_turn(project: Project, outbox: str, send: Callable[[], object]) -> bool:
    """Calls `send` at a quiet moment, so that what one command records goes out together. False if it gave way."""
    # Patient enough to outlast those who are only looking at the lock.
    if not (place := take_lock(_queue_path(project, outbox), _GATHER_SECONDS)):
        return False
    try:
        if not (turn := take_lock(lock_path(project, outbox), _TURN_SECONDS)):
            return False
        for _ in range(_MOST_GATHERS):
            head = project.ledger.head()
            time.sleep(_GATHER_SECONDS)
            if head == project.ledger.head():
                break
    finally:
        place.close()
    try:
        send()
    finally:
        turn.close()
    return True
