"""The three pages: the project, a plan and a task."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from onplan.board import layout, timeline
from onplan.board.plans import PlanView, every_plan, one_plan
from onplan.board.rendering import render
from onplan.core.diagram import Dependencies
from onplan.core.graph import predecessors
from onplan.core.text import line
from onplan.ops.log import described
from onplan.project.project import Project
from onplan.report.accounts import GRADES, run_of

Query = Mapping[str, str]
_MOST_ROWS = 1000
_PLAN_EVENTS = 600
_TASK_EVENTS = 100  # of each kind


class NotFoundError(Exception):
    """The address names no page, plan or task."""


def overview(project: Project, query: Query) -> str:
    plans, unreadable = every_plan(project)
    detail = _detail(plans[0], query) if plans else {}
    return render("overview.html", project, plans=plans, unreadable=unreadable, **detail)


def plan(project: Project, query: Query, plan_id: str) -> str:
    view = _plan(project, plan_id)
    return render("plan.html", project, plans=[view], **_detail(view, query))


def task(project: Project, query: Query, plan_id: str) -> str:
    view = _plan(project, plan_id)
    standing, name = view.standing, query.get("id", "")
    index = next((index for index, each in enumerate(standing.tasks) if each.id == name), None)
    if index is None:
        raise NotFoundError(f"plan {view.id} has no task '{line(name, 60)}'")

    def latest(*kinds: str) -> list[Any]:
        return view.accounts.events(*kinds, key=standing.keys[index], newest=_TASK_EVENTS)[::-1]

    before = predecessors(standing.tasks)
    lists = {id(others): others for others in before}
    naming_it = {identity for identity, others in lists.items() if index in others}
    return render(
        "task.html",
        project,
        plan=view,
        plans=[view],
        index=index,
        task=standing.rules(index),
        account=view.accounts.of(index),
        after=before[index],
        unlocks=[other for other, others in enumerate(before) if id(others) in naming_it],
        notes=latest("noted"),
        runs=[(event.seq, run_of(event)) for event in latest("checked")],
        receipts=latest("dispatched", "attempted"),
        entries=list(described(standing, iter(latest()))),
        most=_TASK_EVENTS,
    )


def missing(project: Project, query: Query, path: str) -> str:
    raise NotFoundError(f"there is no page /{line(path, 80)}")


def _plan(project: Project, plan_id: str) -> PlanView:
    if view := one_plan(project, plan_id):
        return view
    raise NotFoundError(f"there is no plan '{line(plan_id, 60)}'")


def _detail(view: PlanView, query: Query) -> dict[str, Any]:
    """The graph, the list and the timeline. `part=51-100` opens a folded run; `only=blocked` filters the list."""
    graph = Dependencies(view.standing)
    start, stop = _part(query.get("part", ""), len(graph.order))
    diagram = graph.diagram(start, stop)
    only = query.get("only", "") if query.get("only") in GRADES else ""
    rows = [index for index in sorted(graph.order[start:stop]) if only in ("", view.grades[index])]
    events = view.accounts.events(newest=_PLAN_EVENTS)
    latest = {event.data["command"]: event for event in events if event.kind == "checked"}
    return {
        "plan": view,
        "start": start,
        "stop": stop,
        "diagram": diagram,
        "pictures": [layout.lay_out(diagram, shape) for shape in (layout.WIDE, layout.NARROW)],
        "critical_path": graph.critical_path,
        "only": only,
        "rows": rows[:_MOST_ROWS],
        "rows_left_out": max(0, len(rows) - _MOST_ROWS),
        "chart": timeline.chart(view.standing, events),
        "entries": list(described(view.standing, reversed(events[-timeline.LISTED :]))),
        "failing": [
            run_of(event)
            for event in latest.values()
            if event.data.get("stage") == "verify" and timeline.mark_of(event)
        ],
    }


def _part(text: str, total: int) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", text)
    first, last = (int(match[1]), min(int(match[2]), total)) if match else (1, total)
    return (first - 1, last) if 1 <= first <= last else (0, total)
