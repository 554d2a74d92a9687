"""Whether the holder of a claim is still alive.

Where its process can be seen, that decides. Otherwise a lease does, renewed by its commands and tool calls.
"""

from __future__ import annotations

import os
import sys
import time

from onplan.project.watch import pattern, set_watch
from onplan.store.approvals import state_folder
from onplan.store.files import read_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project

DEFAULT_SECONDS = 1800
BACKGROUND_DONE = "done"  # the name of the receipt that a running `done` holds


def runner_of(plan_id: str) -> str:
    """The holder whose lease says that `onplan run` is at work on the plan."""
    return f"runner:{plan_id}"


def renew(project: Project, *, busy_for: float = 0) -> None:
    """`busy_for` says that this very process works for the holder, for at most so many seconds."""
    actor, setting = project.actor, project.env.get("ONPLAN_LEASE", "")
    owner = _living(actor.pid)
    lease = {
        "at": time.time(),
        "seconds": int(setting) if setting.isdecimal() else DEFAULT_SECONDS,
        "machine": _machine(),
        "owner": owner,
        "worker": _living(os.getpid()) if busy_for else "",
        "busy_for": busy_for,
    }
    project.ledger.set_memo(f"lease:{actor.holder}", lease)
    if actor.session and not owner:
        set_watch(project, f"beat:{actor.session}", [f"beat {pattern(actor.session)}"])


def release(project: Project) -> None:
    project.ledger.set_memo(f"lease:{project.actor.holder}", None)


def is_live(project: Project, holder: str) -> bool:
    lease = project.memo(f"lease:{holder}")
    if not lease:
        return False
    visible = lease["machine"] == _machine()
    if visible and _still_lives(lease["worker"]):
        return True
    if visible and lease["owner"]:
        return _still_lives(lease["owner"])
    beat = os.path.join(state_folder(project.env), "alive", pattern(holder))
    last = max(lease["at"], os.path.getmtime(beat) if os.path.exists(beat) else 0)
    allowance = lease["seconds"] + (0 if visible and lease["worker"] else lease["busy_for"])
    return bool(abs(time.time() - last) < allowance)  # either way, should the clock jump


def is_seen_alive(project: Project, holder: str) -> bool:
    """Its process is running, and is not the caller's own."""
    lease = project.memo(f"lease:{holder}")
    is_visible = lease and lease["machine"] == _machine() and lease["owner"] != _living(project.actor.pid)
    return bool(is_visible and _still_lives(lease["owner"]))


def _machine() -> str:
    """Process ids mean the same to everyone who gets the same answer."""
    namespace = os.readlink("/proc/self/ns/pid") if os.path.islink("/proc/self/ns/pid") else ""
    return "" if sys.platform == "win32" else f"{os.uname().nodename} {namespace}"


def _living(pid: int) -> str:
    """A name for a live process that a later one with the same id will not share, or nothing."""
    if pid <= 1 or sys.platform == "win32":
        return ""
    try:
        os.kill(pid, 0)
        status = read_own(f"/proc/{pid}/stat").rpartition(")")[2].split()
    except (OSError, OverflowError):
        return ""
    return "" if status[:1] == ["Z"] else f"{pid}:{''.join(status[19:20])}"


def _still_lives(process: str) -> bool:
    return bool(process) and _living(int(process.partition(":")[0])) == process
