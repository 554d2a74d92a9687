"""The agent wants to stop: gather the facts for the stop table, and record what it decided."""

from __future__ import annotations

import os
import time

from onplan.core import gate
from onplan.hooks import background
from onplan.hooks.model import HookEvent, Reply
from onplan.project import binding, identity, leases, reading, ticks
from onplan.store.places import is_tree, main_tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from onplan.core.session import Session
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def on_stop(project: Project, event: HookEvent) -> Reply:
    if event.subagent:
        return Reply()
    if not project.has_ledger or not project.ledger.head()[0]:
        return _report_lost_ledger(project)
    ticks.settle(project)
    if not event.tentative:
        identity.withdraw_cards(project)
    session = project.ledger.session(event.session)
    _follow_into_worktree(project, session)
    jobs = background.ending_jobs(project, session, event)
    awaited = background.awaited(session, event, jobs)
    notice = "" if awaited else _review_if_due(project, session, event)
    with project.ledger as ledger:
        session = ledger.session(event.session)
        if event.stamp and event.stamp == session.stamp:
            return Reply()
        before = session.to_data()
        session = background.with_receipts(session, jobs).expecting(event.scheduled)
        session.stamp = event.stamp if session.plan else ""
        standing = binding.bound_standing(project, session)
        reply, session = _judge(project, standing, session, event, awaited) if standing else (Reply(), session)
        if session.to_data() != before and not event.tentative:
            ledger.save_session(session)
    return reply + Reply(notice=notice) if notice and not reply.hold else reply


def _follow_into_worktree(project: Project, session: Session) -> None:
    """A host fires its hooks where the session began, though the agent may have made a worktree and gone there."""
    if session.plan and session.tree and is_tree(session.tree) and main_tree(session.tree) == project.root:
        project.tree = session.tree


def _left_to_another_tree(project: Project, standing: Standing, session: Session) -> str:
    """Where the work is that its next step builds on, if that is not here and another caller did it."""
    if not standing.elsewhere:
        return ""
    index = gate.held_to(standing, session)
    if index is None or standing.task_progress(index).holder == session.id:
        return ""
    for key in (standing.keys[at] for at in standing.contract.order[index] if standing.keys[at] in standing.elsewhere):
        finishes = project.ledger.events(standing.id, task=key, kinds=["done"], newest=1)
        if not any(f"{each.author}/".startswith(f"agent:{session.id}/") for each in finishes):
            return standing.elsewhere[key]
    return ""


def _review_if_due(project: Project, session: Session, event: HookEvent) -> str:
    """The one slow thing that a hook does. Returns what the person should know, should the stop be let go."""
    progress = project.ledger.progress(session.plan) if session.host else None
    if not progress or progress.review_due is None or event.tentative or event.plan_mode or session.planning:
        return ""
    if session.pause or (session.interrupted and not session.has_worked):
        return ""
    from onplan.core.errors import ObjectionError
    from onplan.core.last_word import review_lines
    from onplan.evidence.reviewer import Host
    from onplan.ops.closing import review_if_due
    from onplan.project.checker import Checker

    with Checker(project, reading.load(project, progress)) as checker:
        try:
            review_if_due(checker, Host(event.host, event.model, event.pid or os.getppid()))
        except ObjectionError:
            return "\n".join(["onplan: the reviewer has sent work back.", *review_lines(checker.standing)])
    return ""


def _judge(
    project: Project, standing: Standing, session: Session, event: HookEvent, awaited: str
) -> tuple[Reply, Session]:
    if not standing.approved and standing.is_open and (problem := reading.approval_problem(project, standing.progress)):
        return Reply(notice=f"onplan: {standing.id} is not enforced: {problem}"), session
    stop = gate.Stop(
        now=time.time(),
        planning=event.plan_mode or session.planning,
        awaited=awaited or ("`onplan run`" if leases.is_live(project, leases.runner_of(standing.id)) else ""),
        goes_on_at=_left_to_another_tree(project, standing, session),
        has_jobs=bool(event.background_jobs),
        cap=_cap(project.env),
    )
    decision = gate.decide(standing, session, stop, lambda: background.look_at_code(project, standing, session))
    if event.tentative:
        return Reply(hold=decision.hold), session
    if decision.hold or (decision.outcome == "stalled" and not session.stalled):
        from onplan.core.facts import Held, Stalled

        index = gate.held_to(standing, session)
        project.record(
            standing.id, Held() if decision.hold else Stalled(), "" if index is None else standing.keys[index]
        )
        leases.renew(project)
        leases.watch_tool_calls(project)
    return Reply(hold=decision.hold, notice=decision.notice), decision.session


def _cap(env: Mapping[str, str]) -> int:
    setting = env.get("ONPLAN_GATE_CAP") or env.get("PWF_GATE_CAP", "")
    return int(setting) if setting.isdecimal() else gate.DEFAULT_CAP


def _report_lost_ledger(project: Project) -> Reply:
    """Said once, if the user's state folder knows of a ledger that is no longer there."""
    if not project.approvals.anchor():
        return Reply()
    project.approvals.drop_anchor()
    return Reply(notice=f"onplan: nothing is enforced here: the plan {reading.LOST.removeprefix('it ')}")
