"""`start`: claiming a task, and seeing how its checks stand before the work."""

from __future__ import annotations

from onplan.core.errors import RefusedError
from onplan.core.progress import HANDED_IN
from onplan.core.text import line, word
from onplan.core.verdict import due
from onplan.core.verdict.failures import Known
from onplan.core.verdict.judge import Verdict
from onplan.ops import telling
from onplan.ops.outcome import Outcome, within_limits
from onplan.project import baseline, binding, claims, reading, selection
from onplan.project.checker import Checker
from onplan.project.marking import write_marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.checker import Show
    from onplan.project.project import Project


def start(
    project: Project, task: str | None = None, *, plan: str | None = None, show: Show = None, run_checks: bool = True
) -> Outcome:
    """Claims `task`, or the next ready one. Its checks run first, since one that fails now can witness the work."""
    standing = selection.current(project, plan)
    index = standing.find(task) if task else None
    standing = binding.enter(project, standing)
    binding.bind(project, standing, tasks=claims.keys_meant(project, standing, [] if index is None else [index]))
    if index is not None and standing.states[index] in HANDED_IN:
        name, state = word(standing.tasks[index].id), standing.states[index]
        raise RefusedError(f"task {name} is already {state}; to redo it, run: onplan reopen {name}")
    with Checker(project, standing, show) as checker:
        index = _claim(checker, index)
        if run_checks and checker.standing.approved:
            _record_starting_point(checker, index)
    now = checker.standing
    moved = [f"The plan now lives on this branch, and no longer on {line(standing.away)}."] if standing.away else []
    said = [f"Started task {line(now.tasks[index].id)}.", *moved, *telling.news(now, standing)]
    return within_limits(project, now, "\n".join(said), index)


def _claim(checker: Checker, index: int | None) -> int:
    project, standing, code = checker.project, checker.standing, checker.look()
    while True:
        wanted = claims.pick(project, standing) if index is None else index
        claims.check_guards(project, standing, wanted)
        with project.ledger:
            standing = claims.reload(project, standing)
            if index is None and standing.next(project.actor) != wanted:
                continue  # another agent was quicker; take the one after
            claims.admit(project, standing, wanted)
            claims.claim(project, standing, wanted, code.name if code else "")
        checker.follow(write_marks(project, standing.progress, {standing.keys[wanted]: "in_progress"}))
        return wanted


def _record_starting_point(checker: Checker, index: int) -> None:
    """Nobody waits for this: while another command runs checks here, it is left to `done`."""
    standing, now = checker.standing, checker.now
    task = standing.task_progress(index)
    is_at_start = now and task.start_code == now.name and not task.failed_before
    own = [
        check
        for check in due.checks_for_tasks(standing, [index])
        if now and is_at_start and not check.is_judged_by_difference
        if not due.is_fresh(standing, check, now.fingerprint)
    ]
    if not (own or baseline.missing(standing)) or not checker.take_turn():
        return
    tried = (checker.outcome(baseline.hurried(checker, check), Known(), "start", standing.keys[index]) for check in own)
    outcomes = [each for each in tried if each]
    checker.look_again()
    outcomes += baseline.take(checker, is_before_work=not standing.progress.last_done)
    checker.look_again()
    checker.record(Verdict(fresh=due.fresh_among(outcomes)), outcomes, with_debts=False)
    checker.follow(reading.load(checker.project, standing.progress))
