"""`verify`: the whole claim, checked now."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from onplan.core import amendment
from onplan.core.progress import FINISHED
from onplan.core.record import Record
from onplan.core.text import line, some, word
from onplan.ops import closing, evidence
from onplan.project import reading, selection
from onplan.project.project import Project
from onplan.project.unmerged import unmerged
from onplan.store import audit

if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.ops.evidence import Show


class Verification(Record):
    plan: str
    ok: bool
    problems: Sequence[str]
    checks_run: int
    unverified: Sequence[str]  # finished tasks that no check vouches for


def verify(project: Project, plan: str | None = None, *, show: Show = None) -> Verification:
    standing = selection.current(project, plan)
    checks = closing.owed_checks(standing) if standing.approved else []
    fault = audit.fault(project.ledger) if project.has_ledger else ""
    problems = [fault] if fault else _problems(project, standing)
    code = evidence.take(project) if checks else None
    vouched: set[int] = set()
    for check in () if fault else checks:
        run = evidence.run(project, check.command, check.timeout, show)
        evidence.record_run(project, standing.id, standing.keys[check.tasks[0]], run, code, stage="verify")
        vouched |= set() if run.ran_no_tests else {index for index in check.tasks if standing.tasks[index].checks}
        if check.fails(standing, run):
            problems.append(f"task {some([standing.tasks[i].id for i in check.tasks])}: {evidence.failure(run)}")
    if problems and (hint := unmerged(project, standing)):
        problems.insert(0, hint)
    if not problems:
        closing.close_if_finished(project, reading.load(project, standing.progress), None, run_checks=False)
    return Verification(
        plan=standing.id,
        ok=not problems,
        problems=problems,
        checks_run=0 if fault else len(checks),
        unverified=[task.id for index, task in enumerate(standing.tasks) if index not in vouched],
    )


def _problems(project: Project, standing: Standing) -> list[str]:
    path = standing.progress.path
    if not standing.approved:
        return [f"{line(path)} is not approved, so no check may run; a person runs: onplan approve {word(path)}"]
    problems = []
    if standing.amendment:
        problems.append(f"{line(path)} departs from the approved plan: {amendment.summary(standing.amendment)}")
    unfinished = [
        f"{task.id} ({state})"
        for task, state in zip(standing.tasks, standing.states, strict=True)
        if state not in FINISHED
    ]
    if unfinished:
        problems.append(f"unfinished tasks: {some(unfinished, 10)}")
    if changed := evidence.protected_changes(project, standing, standing.protect_lists()):
        problems.append(f"protected files differ from the approval: {some(changed, 10)}")
    return problems
