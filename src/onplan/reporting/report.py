"""`report`: what was done, what proves it, and all that was not proved. It runs no check."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from onplan.core import amendment
from onplan.core.diagram import Dependencies
from onplan.core.errors import LedgerError
from onplan.core.event import Event
from onplan.core.facts import Accepted
from onplan.core.last_word import limits_of, review_lines
from onplan.core.proof import Totals
from onplan.core.record import Record
from onplan.core.text import some
from onplan.ops.needs import Need, needs
from onplan.project import selection
from onplan.project.code import Code
from onplan.project.privacy import scrubbed, scrubber
from onplan.project.project import Project
from onplan.reporting import mermaid
from onplan.reporting.accounts import Account, Accounts, Check, tally
from onplan.store import audit

if TYPE_CHECKING:
    from onplan.core.standing import PlanState, Standing

_GIVEN_UP = "the runner stopped work on it; the board and the status command say why"


class Amendment(Record):
    revision: int
    at: int
    mode: str
    summary: str


class Waiver(Record):
    task: str
    waives: Sequence[str]
    flags: Sequence[str]  # that the person accepted
    debts: Sequence[str]
    objection: str  # that the person overruled
    reason: str


class Report(Record):
    plan: str
    path: str
    title: str
    goal: str
    state: PlanState
    approved: bool
    mode: str | None
    commit: str  # the code now, as for a run
    uncommitted: bool
    fingerprint: str
    counts: dict[str, int]
    tasks: Sequence[Account]
    totals: Totals | None  # once the plan is complete
    checks: Sequence[Check]  # the plan's own and the project's
    review: str  # what the reviewer found, and what that cost
    owed: Sequence[str]
    limits: Sequence[str]  # what the checks did not or could not look at
    waivers: Sequence[Waiver]
    dropped: Sequence[str]  # commands that the person did not allow
    amendments: Sequence[Amendment]
    needs: Sequence[Need]
    warnings: Sequence[str]
    critical_path: Sequence[str]
    is_a_line: bool  # each task simply follows the one before
    mermaid: str


def report(project: Project, plan: str | None = None, *, with_output: bool = False) -> Report:
    """Refuses a ledger that does not match its own hashes. Output may hold secrets, so it is opt-in."""
    standing = selection.current(project, plan)
    if standing.progress.last_event and (fault := audit.fault(project.ledger)):
        raise LedgerError(fault)
    accounts, graph, contract = Accounts(project, standing, is_audited=True), Dependencies(standing), standing.contract
    code = Code(project, standing.progress).snapshots.take() if standing.progress.contract else None
    fingerprint, scrub = code.fingerprint if code else "", scrubber(project)
    titled = [task.replace(title=scrub(task.title)) for task in standing.tasks]  # the diagram cuts and respells them
    result = Report(
        plan=standing.id,
        path=standing.progress.path,
        title=contract.plan.title,
        goal=contract.plan.goal,
        state=standing.state,
        approved=standing.approved,
        mode=contract.mode if standing.approved else None,
        commit=code.head if code else "",
        uncommitted=bool(code and code.is_uncommitted),
        fingerprint=fingerprint,
        counts=tally(accounts.grades),
        tasks=[accounts.of(index) for index in range(len(standing.tasks))],
        checks=accounts.plan_checks(),
        totals=standing.progress.totals if standing.state == "complete" else None,
        owed=[debt.test or debt.command for debt in standing.progress.owed],
        review="".join(review_lines(standing, fingerprint)[:1]),
        limits=list(limits_of(standing)),
        waivers=_waivers(accounts),
        dropped=list(contract.dropped),
        amendments=[_amendment(event) for event in accounts.approvals[1:]],
        needs=needs(project, standing),
        warnings=standing.warnings,
        critical_path=[standing.tasks[index].id for index in graph.critical_path],
        is_a_line=all(list(before) == [at - 1] for at, before in enumerate(contract.order) if at),
        mermaid=mermaid.flowchart(graph.diagram(), titled, accounts.grades),
    )
    if not with_output:
        _withhold_output(result, standing)
    return scrubbed(result, scrub)


def _withhold_output(result: Report, standing: Standing) -> None:
    for check in (*result.checks, *(check for task in result.tasks for check in (*task.checks, *task.failing))):
        if check.run:
            check.run.output = None
    # The runner's reason for a block quotes what failed.
    given_up = {task.id for at, task in enumerate(result.tasks) if standing.task_progress(at).blocked_by == "runner"}
    for task in result.tasks:
        task.reason = _GIVEN_UP if task.id in given_up else task.reason
    for need in result.needs:
        need.text = _GIVEN_UP if need.task in given_up else need.text


def _waivers(accounts: Accounts) -> list[Waiver]:
    standing = accounts.standing
    ids = {key: task.id for key, task in zip(standing.keys, standing.tasks, strict=True)}
    return [
        Waiver(
            task=ids.get(event.task, ""),
            waives=fact.waives,
            flags=fact.flags,
            debts=[test or command for command, test in fact.debts],
            objection=fact.objection,
            reason=fact.reason,
        )
        for event in accounts.events("accepted")
        if isinstance(fact := event.fact, Accepted)
        and (fact.waives or fact.flags or fact.debts or fact.objection)
        and (event.task in ids or not event.task)
    ]


def _amendment(event: Event) -> Amendment:
    changes = [amendment.Change.from_data(change) for change in event.data["changes"]]
    parts = [
        f"{change.kind} task {change.task} ({', '.join(change.fields) or change.title})"
        if change.task
        else amendment.summary([change])
        for change in changes
    ]
    parts += [f"protected file {change}" for change in event.data["protected_changes"]]
    summary = some(parts, 20) or "changed the mode or the allowed commands"
    return Amendment(revision=event.data["revision"], at=event.at, mode=event.data["mode"], summary=summary)
