"""The baseline: what the checks that are judged by difference said of the approved code."""

from __future__ import annotations

import os

from onplan.core.facts import Baselined
from onplan.core.text import some
from onplan.core.verdict import failures
from onplan.core.verdict.failures import CheckOutcome, Known
from onplan.evidence import private
from onplan.project import reading
from onplan.project.checker import seconds_from, timeout_of
from onplan.project.memos import Memo
from onplan.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from onplan.core.checks import Check, Run
    from onplan.core.standing import Standing
    from onplan.project.checker import Checker
    from onplan.project.code import State

_SLOW_SECONDS = 60
# By plan and check. Losing it turns a `broke` flag into a failure that is merely owed.
_PASSING = Memo(
    "passing:",
    lambda data: Known(passing=set(data[0]), paths=set(data[1]), trees=set(data[2])),
    lambda known: [sorted(known.passing), sorted(known.paths), sorted(known.trees)],
)


def known_of(checker: Checker, check: Check) -> Known:
    """For a check that is judged by its exit status, only what was failing in the project's suites."""
    project, progress = checker.project, checker.standing.progress
    if not check.is_judged_by_difference:
        suites = (known_of(checker, each) for each in checker.standing.contract.checks_by_difference)
        return Known(
            old={test: kind for each in suites for test, kind in each.old.items() if test and test not in each.passing}
        )
    baseline = progress.baseline_of(check.command)
    known = _PASSING.get(project, f"{progress.id}:{check.command}") or Known()
    return known.replace(old=project.ledger.blob(baseline.old) if baseline and baseline.old else {})


def remember_passing(checker: Checker, outcomes: Sequence[CheckOutcome]) -> None:
    for outcome in outcomes:
        if outcome.run and outcome.check.is_judged_by_difference:
            which = f"{checker.standing.id}:{outcome.check.command}"
            _PASSING.set(checker.project, failures.passing_after(outcome, checker.project.linked_tree), which)


def missing(standing: Standing) -> list[Check]:
    return [
        each for each in standing.contract.checks_by_difference if each.command not in standing.progress.at_approval
    ]


def take(checker: Checker, *, is_before_work: bool = False) -> list[CheckOutcome]:
    """Takes it for the checks that lack one. Returns the runs that were made on the code as it is now."""
    standing, wanted = checker.standing, missing(checker.standing)
    if not wanted:
        return []
    now, approved = checker.look(), checker.code.named(standing.progress.approved_code)
    in_place: list[CheckOutcome] = []
    is_as_approved = now.fingerprint == approved.fingerprint if now and approved else is_before_work
    if is_as_approved:
        in_place = [outcome for check in wanted if (outcome := _take_in_place(checker, check))]
    elif approved and checker.code.snapshots.identities(approved.snapshot, []) is not None:
        from onplan.evidence.scratch import scratch_copy

        with scratch_copy(checker.code.snapshots, approved.snapshot) as copy:
            for check in wanted:
                run = checker.run_in(copy.tree, hurried(checker, check))
                if altered := copy.altered():
                    _set_aside(checker, check, altered)
                    copy.become(approved.snapshot, only=altered)
                elif run:
                    _keep(checker, check, run, in_a_copy=True)
    else:
        for check in wanted:
            remark = "the approved code cannot be rebuilt, so no failure counts as old"
            checker.project.record(standing.id, Baselined(command=check.command, remark=remark))
    checker.follow(reading.load(checker.project, standing.progress))
    return in_place


def hurried(checker: Checker, check: Check) -> Check:
    """Nobody waits for the whole of a slow check before the work has begun."""
    slow = seconds_from(checker.project, "ONPLAN_SLOW_SUITE", _SLOW_SECONDS)
    return check.replace(timeout=min(timeout_of(checker.project, check), slow))


def _take_in_place(checker: Checker, check: Check) -> CheckOutcome | None:
    before = checker.look()
    run = checker.run(hurried(checker, check), "baseline")
    if before and (altered := checker.look_again()) and (restored := _put_back(checker, check, before, altered)):
        _set_aside(checker, check, restored)
        return None
    return _keep(checker, check, run, in_a_copy=False) if run else None


def _put_back(checker: Checker, check: Check, before: State, altered: Sequence[str]) -> list[str]:
    """Undoes what the check did. Someone may have been editing, so a file must be just as a second run leaves it."""
    from onplan.evidence.scratch import scratch_copy

    with scratch_copy(checker.code.snapshots, before.snapshot) as copy:
        checker.run_in(copy.tree, hurried(checker, check))
        its_doing = [path for path in copy.altered() if path in altered]
        written = {path: private.read(os.path.join(copy.tree, path)) for path in its_doing}
        copy.become(before.snapshot, only=its_doing)
        for path in its_doing:
            original, here = private.read(os.path.join(copy.tree, path)), os.path.join(checker.project.tree, path)
            if original is not None and private.read(here) == written[path]:
                files.replace(here, original)
    checker.forget_look()
    return its_doing


def _set_aside(checker: Checker, check: Check, altered: Sequence[str]) -> None:
    remark = f"it is set aside, because it changes {some(altered, 3)}"
    checker.project.record(checker.standing.id, Baselined(command=check.command, is_set_aside=True, remark=remark))


def _keep(checker: Checker, check: Check, run: Run, *, in_a_copy: bool) -> CheckOutcome | None:
    old, remark = failures.excusable(run, in_a_copy=in_a_copy)
    with checker.project.ledger as ledger:
        stored = ledger.put_blob(old) if old else ""
        fact = Baselined(command=check.command, old=stored, is_slow=run.timed_out, remark=remark)
        checker.project.record(checker.standing.id, fact)
        if run.timed_out:
            return None
        outcome = failures.sort_failures(check, run, Known(old=old))
        remember_passing(checker, [outcome])
    return outcome


def look_back(checker: Checker, outcome: CheckOutcome, named: Collection[str]) -> CheckOutcome:
    """A slow suite has no whole baseline, so its failures are sorted by running their files on the approved code."""
    from onplan.evidence.runners import Selection
    from onplan.evidence.scratch import scratch_copy

    check, known, progress = outcome.check, outcome.known, checker.standing.progress
    owed = {debt.test for debt in progress.owed if debt.command == check.command}
    unknown = [each for each in outcome.new if each.id not in owed and not known.passed(each)]
    approved = checker.code.named(progress.approved_code)
    if not unknown or not approved or not outcome.run or outcome.run.timed_out:
        return outcome
    then_there = checker.code.snapshots.code(approved.snapshot).paths()
    places = {*then_there, *(path.rpartition("/")[0] or "." for path in then_there)}
    paths = sorted({each.path for each in unknown if each.path in places})
    needs_whole = not outcome.run.is_partial and any(not each.path for each in unknown)
    if not paths and not needs_whole:
        return outcome
    with scratch_copy(checker.code.snapshots, approved.snapshot) as copy:
        run = None if needs_whole else checker.run_in(copy.tree, check, Selection(paths=paths))
        run = run or checker.run_in(copy.tree, check)
    if not run or run.timed_out or run.cannot_start:
        return outcome
    known = failures.passing_after(CheckOutcome(check=check, run=run, known=known), checker.project.linked_tree)
    known.old = {**known.old, **failures.excusable(run, in_a_copy=True)[0]}
    stored = checker.project.ledger.put_blob(known.old)
    checker.project.record(progress.id, Baselined(command=check.command, old=stored, is_slow=True))
    again = failures.sort_failures(check, outcome.run, known, named)
    return again.replace(new=[each for each in again.new if each.id not in outcome.flaky], flaky=outcome.flaky)
