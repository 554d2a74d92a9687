"""The agent wants to stop: gather the facts for the stop table, and record what it decided."""

from __future__ import annotations

import os
import time

from onplan.core import gate
from onplan.hooks.model import HookEvent, Reply
from onplan.project import binding, identity, leases, reading, ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from onplan.core.session import Session
    from onplan.core.standing import Standing
    from onplan.project.project import Project

_LAUNCH_SECONDS = 2  # a `done` sent to the background may not have reached its check yet


def on_stop(project: Project, event: HookEvent) -> Reply:
    if event.subagent:
        return Reply()
    if not project.has_ledger or not project.ledger.head()[0]:
        return _mourn_ledger(project)
    ticks.settle(project)
    if not event.tentative:
        identity.withdraw_cards(project)
    dispatched = _has_live_receipt(project, event)
    with project.ledger as ledger:
        session = ledger.session(event.session)
        if event.stamp and event.stamp == session.stamp:
            return Reply()
        before = session.to_data()
        session.stamp = event.stamp if session.plan else ""
        if event.scheduled:
            from onplan.hooks.tools import remember_scheduled

            remember_scheduled(session, event.scheduled)
        standing = binding.bound_standing(project, session)
        reply = _judge(project, standing, session, event, dispatched) if standing else Reply()
        if session.to_data() != before and not event.tentative:
            ledger.save_session(session)
    return reply


def _judge(project: Project, standing: Standing, session: Session, event: HookEvent, dispatched: bool) -> Reply:
    if not standing.approved and standing.is_open and (problem := reading.approval_problem(project, standing.progress)):
        return Reply(notice=f"onplan: {standing.id} is not enforced: {problem}")
    stop = gate.Stop(
        now=time.time(),
        planning=event.plan_mode or session.planning,
        dispatched=dispatched or leases.is_live(project, leases.runner_of(standing.id)),
        cap=_cap(project.env),
    )
    verdict = gate.decide(standing, session, stop, lambda: _code_changed(project, standing, session))
    if event.tentative:
        return Reply(hold=verdict.hold)
    if verdict.hold or (verdict.outcome == "stalled" and not session.stalled):
        index = standing.next(session.actor)
        project.record(standing.id, verdict.outcome, "" if index is None else standing.keys[index])
        session.stalled = not verdict.hold
        leases.renew(project)
    return Reply(hold=verdict.hold, notice=verdict.notice)


def _cap(env: Mapping[str, str]) -> int:
    setting = env.get("ONPLAN_GATE_CAP") or env.get("PWF_GATE_CAP", "")
    return int(setting) if setting.isdecimal() else gate.DEFAULT_CAP


def _has_live_receipt(project: Project, event: HookEvent) -> bool:
    children, patience = list(event.running), 0
    if any("onplan" in command for command in event.background_commands):
        from onplan.core.guard import onplan_calls

        if any(verb == "done" for command in event.background_commands for verb, _ in onplan_calls(command)):
            children, patience = [*children, leases.BACKGROUND_DONE], _LAUNCH_SECONDS
    give_up = time.monotonic() + patience
    while children:
        receipts = project.ledger.session(event.session).receipts or {}
        if any(receipts.get(child, 0) > time.time() for child in children):
            return True
        if time.monotonic() >= give_up:
            break
        time.sleep(0.05)
    return False


def _code_changed(project: Project, standing: Standing, session: Session) -> bool:
    """Since the last hold. Asked only at a repeated one, so the usual stop starts no git."""
    from onplan.evidence.snapshot import listed_files
    from onplan.ops import evidence

    code = evidence.take(project)
    earlier, session.held_code = session.held_code, code.fingerprint if code else ""
    if code and earlier:
        return code.fingerprint != earlier
    index = standing.next(session.actor)
    own = "" if index is None else standing.task_progress(index).baseline
    paths = evidence.changes_since(project, own or evidence.latest_baseline(project, standing), code)
    if paths is None:
        paths = listed_files(project.tree, project.planning_files())
    return any(_changed_at(os.path.join(project.tree, path)) >= session.held_at for path in paths)


def _changed_at(path: str) -> float:
    while not os.path.lexists(path):  # a deletion dates its folder
        path = os.path.dirname(path)
    return os.lstat(path).st_mtime


def _mourn_ledger(project: Project) -> Reply:
    """Said once, if the user's state folder knows of a ledger that is no longer there."""
    if not project.approvals.anchor():
        return Reply()
    project.approvals.drop_anchor()
    return Reply(notice=f"onplan: nothing is enforced here: the plan {reading.LOST.removeprefix('it ')}")
