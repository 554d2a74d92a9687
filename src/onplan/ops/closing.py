"""Closing a plan: a pass goes stale when the code changes, so the whole is judged once more."""

from __future__ import annotations

from onplan.core.errors import CheckFailedError, FlagError, RefusedError
from onplan.core.facts import Completed, Reopened
from onplan.core.text import some, word
from onplan.core.verdict.judge import judge
from onplan.ops import gather, telling
from onplan.ops.outcome import Outcome, outcome
from onplan.project import baseline, claims, reading
from onplan.project.checker import Checker
from onplan.project.marking import write_marks
from onplan.project.protection import require_protected
from onplan.project.unmerged import unmerged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.proof import Totals
    from onplan.core.standing import Standing
    from onplan.core.verdict.judge import Verdict
    from onplan.project.checker import Show
    from onplan.project.project import Project


def conclude(project: Project, standing: Standing, said: str, show: Show, *, run_checks: bool) -> Outcome:
    """The end of a person's command that may have left nothing to do."""
    with Checker(project, standing, show) as checker:
        return outcome(close_if_finished(checker, said, run_checks=run_checks), project.actor, said)


def close_if_finished(checker: Checker, said: str = "", *, explanation: str = "", run_checks: bool = True) -> Standing:
    """`said` opens the message of a refusal. Hooks never run checks; they leave that to the next `done`."""
    project, standing = checker.project, checker.standing
    if standing.remaining or not standing.is_enforced:
        return standing
    if run_checks:
        checker.take_turn_or_wait()
    checker.follow(standing := reading.load(project, standing.progress, thorough=True))
    if standing.remaining or not standing.is_enforced:
        return standing
    if (unmerged(project, standing) or not run_checks) and gather.stale_checks(checker):
        return standing
    try:
        require_protected(project, standing)
    except RefusedError as refusal:
        raise RefusedError(f"{said} The plan cannot close: {refusal}".strip()) from None
    gathered, totals = gather.for_plan(checker, "closing", explanation)
    verdict = judge(checker.standing, gathered)
    with project.ledger:
        claims.reload(project, standing)
        checker.record(verdict, gathered.outcomes, with_debts=True)
        baseline.remember_passing(checker, gathered.outcomes)
        if not verdict.is_refused:
            return complete(checker, standing, totals)
        for index, failed in verdict.reopened.items():
            reopened = Reopened(reason=f"at closing, {telling.headline(failed)}", failed_check=failed.check.command)
            project.record(standing.id, reopened, standing.keys[index])
    write_marks(project, standing.progress, {standing.keys[index]: "pending" for index in verdict.reopened})
    raise _refusal(standing, verdict, f"{said}\nThe plan cannot close".strip())


def complete(checker: Checker, standing: Standing, totals: Totals) -> Standing:
    """Unless the plan has moved since `standing`, which was judged."""
    project, judged = checker.project, standing.progress
    with project.ledger:
        now = reading.load(project, judged)
        is_as_judged = (now.progress.moves, now.progress.contract) == (judged.moves, judged.contract)
        if not is_as_judged or not now.is_enforced or now.amendment:
            return now
        project.record(now.id, Completed(commit=checker.now.snapshot.head if checker.now else "", totals=totals))
        return reading.load(project, judged)


def _refusal(standing: Standing, verdict: Verdict, opening: str) -> RefusedError:
    if verdict.reopened:
        names = [standing.tasks[index].id for index in sorted(verdict.reopened)]
        tasks = f"tasks {some(names)} are" if names[1:] else f"task {some(names)} is"
        failure = telling.failure(verdict.reopened[min(verdict.reopened)])
        return CheckFailedError(
            f"{opening}, and {tasks} open again: {failure}\n"
            f'Once that is mended: onplan done {word(names[0])} -m "what you fixed"\n'
            f"If the check itself is out of date, a person amends it, or waives it: onplan accept {word(names[0])}"
        )
    if verdict.failed:
        return CheckFailedError(
            f"{opening}: {telling.failure(verdict.failed[0])}\n"
            "Once that is mended: onplan done\nOnly a person can waive it, with: onplan accept"
        )
    return FlagError(f"{opening}: {telling.flags(verdict.unexplained, 'onplan done --explain WHY')}")
