"""Which plans a project has, and the address of each."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from onplan.board.visit import NotFoundError
from onplan.core.errors import InputError, LedgerError
from onplan.core.hashing import digest
from onplan.core.progress import Progress
from onplan.core.standing import Standing
from onplan.core.text import line
from onplan.project import pwf, reading, selection
from onplan.project.project import Project

_PLACES = ("task_plan.md", ".planning/*/task_plan.md", ".kiro/plan/task_plan.md")
_REFRESH_SECONDS = 10  # leases run out and "ago" grows with nothing written


def by_address(project: Project) -> dict[str, Progress]:
    """A draft has no id of its own until it is in the ledger, so where two would share one, the path decides."""
    plans = list(_plans(project))
    sharing = Counter(plan.id for plan in plans)
    return {
        plan.id if sharing[plan.id] == 1 or plan.last_event else f"{plan.id}~{_place(plan)}": plan for plan in plans
    }


def standing_at(project: Project, address: str) -> Standing:
    """An address never names a file: it only picks among the plans that the board lists."""
    plan_id, _, place = address.partition("~")
    progress = project.ledger.progress(plan_id) if project.has_ledger and not place else None
    if not progress:  # the newest, since a draft takes an ended plan's file, and keeps its address once approved
        found = (plan for plan in reversed([*_plans(project)]) if place == _place(plan) or address == plan.id)
        progress = next(found, None)
    if not progress:
        raise NotFoundError(f"there is no plan '{line(address, 60)}'")
    return reading.load(project, progress)


def version(project: Project) -> str:
    """Changes whenever a page might, and costs far less than a page."""
    entries = project.plans()
    paths = [*_plan_files(project), *(os.path.join(project.root, entry.path) for entry in entries)]
    facts: list[object] = [time.time() // _REFRESH_SECONDS, project.root, project.has_ledger and project.ledger.head()]
    facts += [project.ledger.sessions(entry.id) for entry in entries if entry.state == "open"]
    for path in (*paths, project.approvals.folder):
        with suppress(OSError):
            facts.append((path, os.stat(path).st_mtime_ns))
    return digest(ascii(facts))[:20]


def _place(plan: Progress) -> str:
    return digest(ascii((plan.tree, plan.path)))[:8]


def _plans(project: Project) -> Iterator[Progress]:
    yield from filter(None, (project.ledger.progress(entry.id) for entry in project.plans()))
    yield from {_place(draft): draft for draft in _drafts(project)}.values()


def _drafts(project: Project) -> Iterator[Progress]:
    """The plans that the ledger has not heard of, a finished plan's reused file included."""
    for path in _plan_files(project):
        try:
            progress = selection.locate(project, path)
            if progress.state != "open":
                progress = selection.current(project, path).progress
        except LedgerError:
            raise
        except InputError:
            continue  # a link that leaves the project, or an ended plan's file that no longer reads
        if not progress.last_event:
            yield progress


def _plan_files(project: Project) -> list[str]:
    """Those in the usual places, and those that were approved here, should the ledger be lost."""
    home, known = Path(pwf.home(project)), {entry.contract for entry in project.plans()}
    approved = [Path(project.root, path) for name, path in project.approvals.granted().items() if name not in known]
    usual = (path for place in _PLACES for path in sorted(home.glob(place)))
    return list(dict.fromkeys(map(str, (*usual, *filter(Path.is_file, sorted(approved))))))
