"""Whether the holder of a claim is still alive.

Where its process can be seen, that decides. Otherwise a lease does, renewed by its commands and tool calls.
"""

from __future__ import annotations

import os
import sys
import time

from onplan.core.record import Record
from onplan.project.memos import record_memo
from onplan.project.watch import pattern, set_watch
from onplan.store.approvals import state_folder
from onplan.store.files import read_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project

DEFAULT_SECONDS = 1800


class Lease(Record):
    at: float
    seconds: int
    machine: str
    owner: str  # the holder's process, where it can be seen
    worker: str  # a command of ours that is running a check for it
    busy_for: float


class RunningCheck(Record):
    command: str
    since: float
    holder: str


_LEASES = record_memo("lease:", Lease)  # by holder
_RUNNING = record_memo("running:", RunningCheck)  # by plan


def runner_of(plan_id: str) -> str:
    """The holder whose lease says that `onplan run` is at work on the plan."""
    return f"runner:{plan_id}"


def renew(project: Project, *, busy_for: float = 0) -> None:
    """`busy_for` says that this very process works for the holder, for at most so many seconds."""
    actor, setting = project.actor, project.env.get("ONPLAN_LEASE", "")
    owner = _living(actor.pid)
    lease = Lease(
        at=time.time(),
        seconds=int(setting) if setting.isdecimal() else DEFAULT_SECONDS,
        machine=_machine(),
        owner=owner,
        worker=_living(os.getpid()) if busy_for else "",
        busy_for=busy_for,
    )
    _LEASES.set(project, lease, actor.holder)
    if actor.session and not owner:
        watch_tool_calls(project)


def watch_tool_calls(project: Project) -> None:
    """Has the shell guard note the time of each tool call of the caller's session, with no Python."""
    session = project.actor.session
    set_watch(project, f"beat:{session}", [f"beat {pattern(session)}"])


def last_tool_call(project: Project, holder: str) -> float:
    beat = os.path.join(state_folder(project.env), "alive", pattern(holder))
    return os.path.getmtime(beat) if os.path.exists(beat) else 0


def release(project: Project) -> None:
    _LEASES.set(project, None, project.actor.holder)


def set_running(project: Project, plan_id: str, command: str) -> None:
    running = RunningCheck(command=command, since=time.time(), holder=project.actor.holder)
    _RUNNING.set(project, running if command else None, plan_id)


def running_check(project: Project, plan_id: str) -> RunningCheck | None:
    running = _RUNNING.get(project, plan_id)
    if not running or not (lease := _LEASES.get(project, running.holder)):
        return None
    is_visible = lease.machine == _machine() and lease.worker
    is_running = _still_lives(lease.worker) if is_visible else abs(time.time() - lease.at) < lease.busy_for
    return running if is_running else None


def is_live(project: Project, holder: str) -> bool:
    lease = _LEASES.get(project, holder)
    if not lease:
        return False
    visible = lease.machine == _machine()
    if visible and _still_lives(lease.worker):
        return True
    if visible and lease.owner:
        return _still_lives(lease.owner)
    last = max(lease.at, last_tool_call(project, holder))
    allowance = lease.seconds + (0 if visible and lease.worker else lease.busy_for)
    return bool(abs(time.time() - last) < allowance)  # either way, should the clock jump


def is_seen_alive(project: Project, holder: str) -> bool:
    """Its process is running, and is not the caller's own."""
    lease = _LEASES.get(project, holder)
    if not lease or lease.machine != _machine() or lease.owner == _living(project.actor.pid):
        return False
    return _still_lives(lease.owner)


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
