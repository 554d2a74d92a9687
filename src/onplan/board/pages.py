"""The pages: the project, a plan, a task, one file's change, one check's output, and an approval."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from typing import Any

from onplan.board import decisions, layout, timeline
from onplan.board.changes import TaskChanges, alone, fitted
from onplan.board.finding import standing_at
from onplan.board.plans import PlanView, every_plan
from onplan.board.rendering import key, render
from onplan.board.visit import NotFoundError, Visit
from onplan.core.diagram import Dependencies
from onplan.core.errors import InputError, LedgerError
from onplan.core.text import ending, line
from onplan.evidence.command import readable
from onplan.ops.approval_screen import screen
from onplan.ops.log import described
from onplan.project import reading
from onplan.reporting.accounts import GRADES, run_of
from onplan.store.files import is_inside
from onplan.system.process import end_of

_MOST_ROWS = 1000
_PLAN_EVENTS = 600
_TASK_EVENTS = 100  # of each kind
_LOG_SHOWN = 2_000_000


def overview(visit: Visit) -> str:
    plans, unreadable = every_plan(visit)
    detail = _detail(plans[0]) if plans else {}
    return render("overview.html", visit, plans=plans, unreadable=unreadable, **detail)


def plan(visit: Visit, address: str) -> str:
    view = _plan(visit, address)
    return render("plan.html", visit, plans=[view], **_detail(view))


def task(visit: Visit, address: str) -> str:
    view, index = _task(visit, address)
    standing, accounts, task_key = view.standing, view.accounts, view.standing.keys[index]
    graph = Dependencies(standing)
    with TaskChanges(visit.project, accounts, index) as changes:
        rounds = fitted(changes.rounds())

    def latest(*kinds: str) -> list[Any]:
        return accounts.telling(accounts.events(*kinds, key=task_key, newest=_TASK_EVENTS))[::-1]

    account = accounts.of(index)
    own = [check.command for check in (*account.checks, *account.failing)]
    of_project = accounts.checks((each.command for each in standing.contract.checks_of_project), task_key)
    checks = [*account.failing, *account.checks, *(each for each in of_project if each.command not in own)]
    # A run for the whole plan is no event of this task, but it may be what speaks for it.
    runs = {run.seq: run for run in (*map(run_of, latest("checked")), *(check.run for check in checks)) if run}
    return render(
        "task.html",
        visit,
        plan=view,
        plans=[view],
        index=index,
        task=standing.rules(index),
        account=account,
        checks=checks,
        owed=[debt for debt in standing.progress.owed if debt.task == task_key],
        rounds=rounds,
        alongside=changes.alongside(),
        refusals=changes.refusals[:_TASK_EVENTS],
        after=graph.unfinished_first(graph.before[index]),
        unlocks=graph.unfinished_first(graph.after([index])),
        notes=latest("noted"),
        runs=[runs[seq] for seq in sorted(runs, reverse=True)],
        receipts=latest("dispatched", "attempted"),
        entries=list(described(standing, iter(latest()))),
        most=_TASK_EVENTS,
    )


def diff(visit: Visit, address: str) -> str:
    """One change of a task; with `file`, that file alone, however long."""
    view, index = _task(visit, address)
    with TaskChanges(visit.project, view.accounts, index) as changes:
        found = changes.round(visit.query.get("round", ""))
        paths = [path for path in (found.files if found else ()) if visit.query.get("file") in (None, key(path))]
        if not found or not paths:
            raise NotFoundError("that is not, or no longer, among the task's changes")
        rounds = [(found, [alone(found, paths[0])])] if "file" in visit.query else fitted([found])
    return render("diff.html", visit, plan=view, task=view.standing.tasks[index], rounds=rounds)


def output(visit: Visit, address: str) -> str:
    """The log of a run that failed. The ledger has only its end."""
    view, project = _plan(visit, address), visit.project
    seq = visit.query.get("run", "")
    event = view.accounts.event(int(seq)) if re.fullmatch("[0-9]{1,15}", seq) else None
    if not event or event.kind != "checked":
        raise NotFoundError(f"plan {view.id} has no such run of a check")
    logs = os.path.join(project.state_folder, "logs", view.id)
    path = os.path.realpath(os.path.join(logs, os.path.basename(event.data.get("log", ""))))
    is_kept = is_inside(path, os.path.realpath(logs)) and os.path.isfile(path)
    text = ending(end_of(path, 4 * _LOG_SHOWN + 4), _LOG_SHOWN) if is_kept else None
    return render("output.html", visit, plan=view, run=run_of(event), text=text and readable(text))


def approval(visit: Visit, address: str) -> str:
    view = _plan(visit, address)
    if visit.read_only:
        return render("approval.html", visit, plan=view)
    try:
        proposal = decisions.proposal_of(visit.project, view.standing)
    except LedgerError:
        raise
    except InputError as error:
        return render("approval.html", visit, plan=view, problem=str(error))
    return render(
        "approval.html",
        visit,
        plan=view,
        problem="",
        proposal=proposal,
        seen=decisions.seal_of_proposal(proposal),
        source=reading.parse(proposal.file, proposal.progress, proposal.contract).text,
        lines=list(screen(proposal, sys.maxsize)),
    )


def missing(visit: Visit, path: str) -> str:
    raise NotFoundError(f"there is no page /{line(path, 80)}")


def _plan(visit: Visit, address: str) -> PlanView:
    return PlanView(visit, standing_at(visit.project, address), address)


def _task(visit: Visit, address: str) -> tuple[PlanView, int]:
    view, name = _plan(visit, address), visit.query.get("id", "")
    if (index := view.index_of(name)) is None:
        raise NotFoundError(f"plan {view.id} has no task '{line(name, 60)}'")
    return view, index


def _detail(view: PlanView) -> dict[str, Any]:
    """The graph, the list and the timeline. `part=51-100` opens a folded run; `only=blocked` filters the list."""
    graph, query = Dependencies(view.standing), view.visit.query
    start, stop = _part(query.get("part", ""), len(graph.order))
    diagram = graph.diagram(start, stop)
    only = query.get("only", "") if query.get("only") in GRADES else ""
    places = [place for place in range(start, stop) if only in ("", view.grades[graph.order[place]])]
    place_of = {index: place for place, index in enumerate(graph.order)}
    events = view.accounts.telling(view.accounts.events(newest=_PLAN_EVENTS))
    return {
        "plan": view,
        "start": start,
        "stop": stop,
        "diagram": diagram,
        "pictures": [layout.lay_out(diagram, shape) for shape in (layout.WIDE, layout.NARROW)],
        "critical_path": graph.critical_path,
        "only": only,
        "rows": sorted(graph.order[place] for place in places[:_MOST_ROWS]),
        "rows_left_out": len(places[_MOST_ROWS:]),
        "rest": _part_of(places[_MOST_ROWS:]),
        "parts_of": [_part_of([place_of[index] for index in node]) for node in diagram.nodes],
        "chart": timeline.chart(view.standing, events),
        "entries": list(described(view.standing, reversed(events[-timeline.LISTED :]))),
    }


def _part(text: str, total: int) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", text)
    first, last = (int(match[1]), min(int(match[2]), total)) if match else (1, total)
    return (first - 1, last) if 1 <= first <= last else (0, total)


def _part_of(places: Sequence[int]) -> str:
    return f"{min(places) + 1}-{max(places) + 1}" if places else ""
