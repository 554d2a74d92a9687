"""Which checks must run, and which need not run again."""

from __future__ import annotations

from onplan.core.verdict.failures import WHOLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from onplan.core.checks import Check
    from onplan.core.standing import Standing
    from onplan.core.verdict.failures import CheckOutcome


def checks_for_tasks(standing: Standing, claimed: Sequence[int]) -> list[Check]:
    """The tasks' own first. A suite that owes something runs until that is paid."""
    contract, owed = standing.contract, {debt.command for debt in standing.progress.owed}
    unwaived = [index for index in claimed if "checks" not in standing.task_progress(index).waived]
    own = [check for index in unwaived for check in contract.checks_of(standing.tasks[index])]
    owing = [check for check in contract.checks_by_difference if check.command in owed]
    return _distinct(standing, [*own, *contract.checks_of_project, *owing] if unwaived else [])


def checks_for_plan(standing: Standing) -> list[Check]:
    """Those of every finished task, the plan's own and the project's."""
    contract, waived = standing.contract, waived_debts(standing)
    checks = [check for _, check in checks_of_finished(standing) if not _expects_failure(standing, check)]
    if not any("plan_checks" in data.get("waived", ()) for data in standing.progress.tasks.values()):
        checks += contract.checks_of(contract.plan)
    checks += contract.checks_of_project
    return _distinct(standing, [check for check in checks if (check.command, WHOLE) not in waived])


def checks_of_finished(standing: Standing) -> Iterator[tuple[int, Check]]:
    for index in finished_here(standing):
        if standing.tasks[index].checks and "checks" not in standing.task_progress(index).waived:
            yield from ((index, check) for check in standing.contract.checks_of(standing.tasks[index]))


def finished_here(standing: Standing) -> list[int]:
    """This code says nothing of a task whose work is on another branch."""
    tasks = enumerate(zip(standing.keys, standing.states, strict=True))
    return [index for index, (key, state) in tasks if state == "done" and key not in standing.elsewhere]


def finished_last(standing: Standing, finished: Sequence[int]) -> int:
    """Of those, the task of the latest `done`, or else the last in the plan."""
    return next((at for at in finished if standing.keys[at] == standing.progress.last_done), max(finished, default=0))


def waived_debts(standing: Standing) -> set[tuple[str, str]]:
    of_tasks = (each for data in standing.progress.tasks.values() for each in data.get("waived_debts", ()))
    return {(command, test) for command, test in (*standing.progress.waived_debts, *of_tasks)}


def is_fresh(standing: Standing, check: Check, fingerprint: str) -> bool:
    """A pass stands while the code is unchanged. A failure never does."""
    progress = standing.progress
    if not fingerprint or fingerprint != progress.code or check.command not in progress.fresh:
        return False
    return check.is_judged_by_difference or progress.fresh[check.command]


def fresh_among(outcomes: Sequence[CheckOutcome]) -> dict[str, bool]:
    """With whether each exited 0."""
    whole = ((each, each.run) for each in outcomes if each.run and not each.run.is_partial)
    return {each.check.command: run.passed for each, run in whole if each.proves_something and not each.fails}


def _distinct(standing: Standing, checks: Sequence[Check]) -> list[Check]:
    found: dict[tuple[str, bool], Check] = {}
    for check in sorted(checks, key=lambda check: check.is_judged_by_difference):
        baseline = standing.progress.baseline_of(check.command) if check.is_judged_by_difference else None
        if not (baseline and baseline.is_set_aside):
            found.setdefault((check.command, check.is_judged_by_difference), check)
    return list(found.values())


def _expects_failure(standing: Standing, check: Check) -> bool:
    """`! X` says that X fails for now, if X runs tests or is itself a check. `! grep ...` must hold for good."""
    if not check.command.lstrip().startswith("!"):
        return False
    from onplan.core.commands import purpose_of

    negated = check.command.lstrip("! \t")
    commands = (command for rules in (standing.contract.plan, *standing.tasks) for command in rules.checks)
    return purpose_of(negated) is not None or negated in commands
