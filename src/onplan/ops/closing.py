"""Closing a plan: a pass goes stale when the code changes, so stale checks run again first."""

from __future__ import annotations

from onplan.core.errors import CheckFailedError, RefusedError
from onplan.core.record import Record
from onplan.core.text import some, word
from onplan.ops import evidence
from onplan.project import claims, reading
from onplan.project.marking import write_marks
from onplan.project.unmerged import unmerged
from onplan.project.watch import watch_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.evidence.command import CheckRun
    from onplan.ops.evidence import Show
    from onplan.project.project import Project


class OwedCheck(Record):
    command: str
    timeout: float
    tasks: list[int]  # those that a failure reopens

    def fails(self, standing: Standing, run: CheckRun) -> bool:
        """Running no test is a failure too, for a check that once verified a task by running some."""
        sole = (index for index in self.tasks if list(standing.tasks[index].checks) == [self.command])
        return not run.passed or (run.ran_no_tests and any(map(standing.is_verified, sole)))


def owed_checks(standing: Standing) -> list[OwedCheck]:
    """Each distinct check of the finished tasks, then the plan's own, which the last task answers for."""
    contract, owed = standing.contract, dict[str, OwedCheck]()
    finished = [index for index, state in enumerate(standing.states) if state == "done"]
    wanted = [(index, standing.tasks[index], "checks") for index in finished]
    last_done = standing.progress.last_done
    last = [index for index in finished if standing.keys[index] == last_done] or finished[-1:]
    for index, rules, waiver in (*wanted, *((index, contract.plan, "plan_checks") for index in last)):
        if waiver not in standing.task_progress(index).waived:
            for command in contract.allowed(rules.checks):
                timeout = rules.timeout or contract.plan.timeout
                owed.setdefault(command, OwedCheck(command=command, timeout=timeout, tasks=[])).tasks.append(index)
    return list(owed.values())


def close_if_finished(
    project: Project, standing: Standing, show: Show, said: str = "", *, run_checks: bool = True
) -> Standing:
    """`said` opens the message of a refusal. Hooks never run checks; they leave that to the next `done`."""
    if standing.remaining or not standing.is_enforced:
        watch_plan(project, standing)
        return standing
    code = evidence.take(project)
    fresh = set(standing.progress.fresh if code and code.fingerprint == standing.progress.code else ())
    stale = [check for check in owed_checks(standing) if check.command not in fresh]
    if stale and (not run_checks or unmerged(project, standing)):
        return standing
    try:
        evidence.require_protected(project, standing)
    except RefusedError as refusal:
        raise RefusedError(f"{said} The plan cannot close: {refusal}".strip()) from None
    failures = []
    for check in stale:
        run = evidence.run(project, check.command, check.timeout, show)
        evidence.record_run(project, standing.id, standing.keys[check.tasks[0]], run, code, stage="closing")
        if check.fails(standing, run):
            failures.append((check, run))
    if failures:
        raise _reopen(project, standing, failures, said)
    with project.ledger:
        now = reading.load(project, standing.progress)
        unchanged = (now.progress.moves, now.progress.contract) == (standing.progress.moves, standing.progress.contract)
        if unchanged and now.is_enforced and not now.amendment:
            project.record(now.id, "completed", commit=code.head if code else "")
            now = reading.load(project, now.progress)
            watch_plan(project, now)
    return now


def _reopen(
    project: Project, standing: Standing, failures: list[tuple[OwedCheck, CheckRun]], said: str
) -> CheckFailedError:
    reasons = {index: evidence.verdict(run) for check, run in failures for index in check.tasks}
    with project.ledger:
        claims.reload(project, standing)
        for index, reason in reasons.items():
            project.record(standing.id, "reopened", standing.keys[index], reason=f"at closing, {reason}")
    write_marks(project, standing.progress, {standing.keys[index]: "pending" for index in reasons})
    names = [standing.tasks[index].id for index in sorted(reasons)]
    return CheckFailedError(
        f"{said} The plan cannot close, and task {some(names)} is open again: {evidence.failure(failures[0][1])}\n"
        f'Fix it, then run: onplan done {word(names[0])} -m "what you fixed"'.strip()
    )
