"""What `done` looks at: the code, the protected files, the scope and the checks."""

from __future__ import annotations

import time

from onplan.core.errors import InputError, RefusedError
from onplan.core.globs import matcher
from onplan.core.text import line, some
from onplan.evidence import snapshot
from onplan.evidence.snapshot import Snapshot
from onplan.project import leases
from onplan.project.binding import session_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from onplan.core.standing import Standing
    from onplan.evidence.command import CheckRun
    from onplan.project.project import Project

    # Gets each check's command line as it starts, then its output as it comes.
    Show = Callable[[str], None] | None

_OUTPUT_SHOWN = 1500


def take(project: Project, *, fingerprint: bool = True) -> Snapshot | None:
    return snapshot.take(project.tree, project.planning_files(), fingerprint=fingerprint)


def store(project: Project, code: Snapshot | None) -> str:
    return project.ledger.put_blob({"head": code.head, "dirty": code.dirty}) if code else ""


def latest_baseline(project: Project, standing: Standing) -> str:
    """The code at the previous `done` in this work tree, else at the approval."""
    baselines = standing.progress.baselines
    return baselines.get(project.linked_tree) or baselines.get("", "")


def changes_since(project: Project, baseline: str, now: Snapshot | None) -> list[str] | None:
    """None if that cannot be known."""
    if not baseline or now is None:
        return None
    then = Snapshot.from_data(project.ledger.blob(baseline))
    return snapshot.changed_paths(project.tree, then, now, project.planning_files())


def excuse_by_products(project: Project, baseline: str, before: Snapshot | None, own: Sequence[str]) -> str:
    """`baseline`, moved so that what the checks just wrote is not counted as the agent's change."""
    after = take(project)
    if not baseline or not before or not after:
        return baseline
    with project.ledger as ledger:  # nor as progress, at the next stop
        session = ledger.session(session_key(project.actor))
        if session.held_code == before.fingerprint:
            ledger.save_session(session.replace(held_code=after.fingerprint))
    then = Snapshot.from_data(project.ledger.blob(baseline))
    written = {path: now for path, now in after.dirty.items() if before.dirty.get(path) != now and path not in own}
    return store(project, then.replace(dirty={**then.dirty, **written}))


def protected_changes(project: Project, standing: Standing, glob_lists: Iterable[Sequence[str]]) -> list[str]:
    lists = [globs for globs in glob_lists if globs]
    if not lists:
        return []
    from onplan.evidence.protected import differences, hash_protected

    matchers = [matcher(globs) for globs in lists]
    stored: dict[str, str] = project.ledger.blob(standing.contract.protected)
    approved = {path: content for path, content in stored.items() if any(fits(path) for fits in matchers)}
    return differences(approved, hash_protected(project.tree, lists, project.planning_files(), approved))


def require_protected(project: Project, standing: Standing, *under_way: int) -> None:
    if changed := protected_changes(project, standing, standing.protect_lists(*under_way)):
        raise RefusedError(
            f"protected files differ from the approval: {some(changed, 10)}. Put them back, or ask a person "
            'to approve the change: onplan pause waiting_user -m "why they must change"'
        )


def timeout_for(project: Project, stated: float) -> float:
    from onplan.evidence.command import DEFAULT_TIMEOUT

    setting = project.env.get("ONPLAN_CHECK_TIMEOUT", "")
    if setting and not (setting.replace(".", "", 1).isdecimal() and float(setting)):
        raise InputError(f"ONPLAN_CHECK_TIMEOUT must be a number of seconds, not '{line(setting)}'")
    return stated or float(setting or DEFAULT_TIMEOUT)


def run(project: Project, command: str, stated_timeout: float, show: Show) -> CheckRun:
    """Runs an approved command. Meanwhile the caller keeps its claims, and may wait for us in peace."""
    from onplan.evidence.command import run_check

    timeout = timeout_for(project, stated_timeout)
    _set_busy(project, timeout)
    if show:
        show(f"$ {line(command, 2000)}\n")
    try:
        return run_check(command, project.tree, project.env, timeout, show)
    finally:
        _set_busy(project, 0)


def _set_busy(project: Project, seconds: float) -> None:
    with project.ledger as ledger:
        leases.renew(project, busy_for=seconds)
        if project.actor.session:
            session = ledger.session(session_key(project.actor))
            session.receipts = {**(session.receipts or {}), leases.BACKGROUND_DONE: seconds and time.time() + seconds}
            ledger.save_session(session)


def record_run(project: Project, plan: str, key: str, check: CheckRun, code: Snapshot | None, **more: str) -> None:
    where = {"fingerprint": code.fingerprint if code else "", "commit": code.head if code else ""}
    uncommitted = bool(code and code.dirty)
    project.record(plan, "checked", key, **vars(check), passed=check.passed, uncommitted=uncommitted, **where, **more)


def verdict(check: CheckRun) -> str:
    result = f"timed out after {check.seconds:.0f} s" if check.timed_out else f"exited {check.exit}"
    result += ", but ran no test" * check.passed
    return f"check `{line(check.command, 300)}` {result}"


def failure(check: CheckRun) -> str:
    """The verdict, then the end of the output."""
    return f"{verdict(check)}\n{check.output[-_OUTPUT_SHOWN:].strip()}".strip()
