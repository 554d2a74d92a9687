"""`verify`: the whole claim, checked now."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from onplan.core import amendment
from onplan.core.errors import ObjectionError
from onplan.core.last_word import absences, flag_text, limits_of, review_lines, said_of, tally
from onplan.core.progress import FINISHED
from onplan.core.record import Record
from onplan.core.text import line, quoted, some, word
from onplan.core.verdict.judge import Verdict, judge, objectionable
from onplan.ops import closing, gather, telling, undoing
from onplan.ops.attempts import discarded
from onplan.project import reading, selection
from onplan.project.checker import Checker
from onplan.project.project import Project
from onplan.project.protection import protected_changes
from onplan.project.unmerged import unmerged
from onplan.store import audit

if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.project.checker import Show


class Verification(Record):
    plan: str
    ok: bool
    problems: Sequence[str]
    checks_run: int
    checks_passed: int
    verified: Sequence[str]
    checked: Sequence[str]
    unverified: Sequence[str]  # every other task
    summary: str
    notes: Sequence[str]  # what the checks did not or could not look at


def verify(project: Project, plan: str | None = None, *, show: Show = None) -> Verification:
    standing = selection.current(project, plan)
    fault = audit.fault(project.ledger) if project.has_ledger else ""
    if fault or not standing.approved:
        path = standing.progress.path
        unapproved = f"{line(path)} is not approved, so no check may run; a person runs: onplan approve {word(path)}"
        return _verification(standing, [fault or unapproved])
    elsewhere = unmerged(project, standing) or discarded(project, standing)
    if hint := elsewhere or standing.away_warning:
        return _verification(standing, [hint])  # the checks would judge other code
    with Checker(project, standing, show) as checker:
        checker.take_turn_or_wait()
        checker.follow(judged := reading.load(project, standing.progress, thorough=True))
        if judged.away:
            return _verification(judged, [judged.away_warning])
        problems = list(_departures(checker))
        gathered, totals = gather.for_plan(checker, "verify")
        verdict = judge(checker.standing, gathered)
        is_ending = judged.progress.state == "open" and not judged.remaining
        checker.record(verdict, gathered.outcomes, with_debts=is_ending)
        standing = reading.load(project, judged.progress, thorough=True)
        if not problems and not verdict.is_refused:
            with suppress(ObjectionError):  # it is among the shortfalls
                closing.review_and_complete(checker, judged, totals, may_wait=not project.actor.is_agent)
            standing = reading.load(project, judged.progress, thorough=True)
            if standing.is_enforced and not (standing.remaining or standing.awaits_review):
                problems.append("the plan is still to be closed and reviewed: onplan done")
    runs = list({id(each.run): each for each in gathered.outcomes if not each.is_set_aside}.values())
    passes = sum(each.proves_something and not each.fails for each in runs)
    return _verification(standing, [*problems, *_shortfalls(standing, verdict, passes)], len(runs), passes)


def _verification(standing: Standing, problems: Sequence[str], checks_run: int = 0, passes: int = 0) -> Verification:
    grades = [(task.id, standing.evidence(index)) for index, task in enumerate(standing.tasks)]
    return Verification(
        plan=standing.id,
        ok=not problems,
        problems=problems,
        checks_run=checks_run,
        checks_passed=passes,
        verified=[name for name, grade in grades if grade == "verified"],
        checked=[name for name, grade in grades if grade == "checked"],
        unverified=[name for name, grade in grades if grade not in ("verified", "checked")],
        summary=tally(standing),
        notes=[note for note in (*review_lines(standing)[:1], *limits_of(standing)) if note not in problems],
    )


def _departures(checker: Checker) -> Iterator[str]:
    project, standing = checker.project, checker.standing
    if standing.amendment:
        yield f"{line(standing.progress.path)} departs from the approved plan: {amendment.summary(standing.amendment)}"
    left = set(standing.left_optional)
    states = [(at, state) for at, state in enumerate(standing.states) if state not in FINISHED and at not in left]
    if unfinished := [f"{standing.tasks[at].id} ({state})" for at, state in states]:
        yield f"unfinished tasks: {some(unfinished, 10)}"
    if changed := protected_changes(project, standing, standing.protect_lists()):
        yield f"protected files differ from the approval: {some(changed, 10)}"
    yield from absences(standing, with_waived=False)
    if standing.progress.state == "complete" and (lost := undoing.lost_after_closing(checker)):
        yield f"the work of task {some([standing.tasks[at].id for at in lost])} is no longer here"


def _shortfalls(standing: Standing, verdict: Verdict, passes: int) -> Iterator[str]:
    for outcome in verdict.failed:
        holders = [task.id for task in standing.tasks if outcome.check.command in task.checks]
        yield f"{f'task {some(holders)}' if holders else 'the plan'}: {telling.failure(outcome)}"
    for index, task in enumerate(standing.tasks):
        for flag in filter(objectionable, standing.flags(index)):
            step = f"If it is right: onplan accept {word(task.id)}"
            yield f"task {line(task.id)} is flagged: {flag_text(flag)}. {said_of(flag.explanation)} {step}"
        if objection := standing.task_progress(index).objection:
            step = f"If it is wrong: onplan accept {word(task.id)}"
            yield f"the reviewer objects to task {line(task.id)}: {quoted(objection, 1500)}. {step}"
    if standing.awaits_review:
        yield "the review is still to be held: onplan review"
    finished = [index for index, state in enumerate(standing.states) if state == "done"]
    if standing.remaining or verdict.failed:
        return
    if finished and all(any(flag.kind == "no_change" for flag in standing.flags(index)) for index in finished):
        yield "nothing but the agent's word is behind this plan: no task changed anything; see `onplan accept`"
    elif not passes:
        yield "nothing but the agent's word is behind this plan; to add a check: onplan approve --check CMD"
