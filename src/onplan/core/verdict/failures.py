"""Telling the old failures of a run from the new."""

from __future__ import annotations

import re

from onplan.core.record import Record
from onplan.core.results import Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence

    from onplan.core.checks import Check, Run

WHOLE = ""  # the id of a failure that no single test accounts for
_STOPPED = "stopped by a sandbox"  # as a kind of error
_ERROR = r"\b(?!Assertion)[A-Z]\w*(?:Error|Exception)\b|ENOENT|(?i:no such file|cannot find module)"


class Known(Record):
    """What was known of a check before this run."""

    old: Mapping[str, str | None] = {}  # it failed at approval, with the kind of error that it must still be, if any
    passing: Collection[str] = ()  # it passed at approval or at a `done` since, and has not been owed since
    paths: Collection[str] = ()  # the files and packages of the passing tests
    trees: Collection[str] = ()  # the work trees in which the check has been able to start

    def excuses(self, failure: Result) -> bool:
        """What failed only for its surroundings, in a copy or a sandbox, must still fail in the same way."""
        kinds = (None, _kind_of(failure), _STOPPED if failure.is_stopped else None)
        is_old = failure.id in self.old and self.old[failure.id] in kinds
        return is_old and failure.id not in self.passing

    def passed(self, failure: Result) -> bool:
        return failure.id in self.passing or (failure.outcome == "unloadable" and failure.path in self.paths)


class CheckOutcome(Record):
    """A check's run, with its failures sorted. Without a run, an earlier pass on the same code stands."""

    check: Check
    run: Run | None = None
    known: Known = Known()
    old: Sequence[Result] = ()
    new: Sequence[Result] = ()
    flaky: Sequence[str] = ()  # the ids of what failed once and then passed

    @property
    def is_lint(self) -> bool:
        return self.check.purpose in ("lint", "types") or bool(
            self.run and self.run.results and self.run.results.is_lint
        )

    @property
    def is_set_aside(self) -> bool:
        """Only a check that a person wrote must be able to start."""
        return bool(self.run and self.run.cannot_start and self.check.origin != "stated")

    @property
    def fails(self) -> bool:
        if not self.run or self.is_set_aside:
            return False
        return bool(self.new) if self.check.is_judged_by_difference else not self.run.passed

    @property
    def is_blind(self) -> bool:
        """A suite that fails as a whole, as it did at approval, says nothing of the tests in it."""
        return self.check.purpose == "test" and any(failure.id == WHOLE for failure in self.old)

    @property
    def proves_something(self) -> bool:
        """A skipped or empty run is never a pass."""
        if not self.run:
            return True
        ran = self.run.passed or bool(self.run.results and self.run.results.is_whole)
        return ran and not (self.run.is_empty or self.run.cannot_start or self.is_blind)


def _kind_of(failure: Result) -> str:
    return found[0] if (found := re.search(_ERROR, failure.message)) else ""


def failures_of(run: Run) -> list[Result]:
    """With one for the check as a whole, if its tests do not account for how it ended."""
    failures = list(run.failures)
    is_accounted = run.passed or (run.results and run.results.is_whole and (failures or run.is_empty))
    return failures if is_accounted else [*failures, Result(id=WHOLE, outcome="failed", is_stopped=bool(run.sandbox))]


def sort_failures(check: Check, run: Run, known: Known, named: Collection[str] = ()) -> CheckOutcome:
    """A test that a task has `named` is never old."""
    failures = [] if run.cannot_start else failures_of(run)
    old = [each for each in failures if known.excuses(each) and not is_named(each, named)]
    excused = {each.id for each in old}
    new = [each for each in failures if each.id not in excused]
    return CheckOutcome(
        check=check, run=run, known=known, old=old, new=[each for each in new if each.id != WHOLE] or new
    )


def deserves_rerun(outcome: CheckOutcome, owed: Collection[str]) -> bool:
    """Whether one of its failures could be chance. What is owed, or lacks a name, is not."""
    if not outcome.run or not outcome.fails or outcome.run.timed_out or (outcome.run.results and outcome.is_lint):
        return False
    if outcome.run.cannot_start or outcome.run.is_empty:
        return False
    is_settled = (each.lacked_a_name or (each.id and each.id in owed) for each in outcome.new)
    return bool(outcome.new) and not (outcome.check.is_judged_by_difference and all(is_settled))


def after_rerun(first: CheckOutcome, second: CheckOutcome) -> CheckOutcome:
    """Of two runs of the same tests, what failed in only one is flaky."""
    before, now = ({each.id for each in outcome.new} for outcome in (first, second))
    if first.check.is_judged_by_difference and WHOLE not in before:
        second = second.replace(new=[each for each in second.new if each.id in before])
    return second.replace(flaky=sorted(before ^ now))


def is_named(result: Result, named: Collection[str]) -> bool:
    return bool(result.name) and any(result.name == name.rpartition("::")[2].partition("[")[0] for name in named)


def excusable(run: Run, *, in_a_copy: bool) -> tuple[dict[str, str | None], str]:
    """The failures that a run on the approved code excuses, and what the person should know of it."""
    failures = [] if run.cannot_start or run.timed_out else failures_of(run)
    is_whole_suite = run.results and not run.results.is_lint and not run.is_partial
    if is_whole_suite and failures and not run.passes:
        return {}, "no test passed on the approved code, so no failure counts as old"
    if is_whole_suite and len(run.failures) > len(run.passes):
        return {}, "most tests failed on the approved code, so no failure counts as old"
    named = (each for each in failures if each.id or not run.is_partial)
    return {each.id: _STOPPED if each.is_stopped else _kind_of(each) if in_a_copy else None for each in named}, ""


def passing_after(outcome: CheckOutcome, tree: str) -> Known:
    """What is known once the run is accepted."""
    run, known = outcome.run, outcome.known
    if not run or run.cannot_start:
        return known
    failing = failures_of(run)
    skipped = [each for each in run.results.items if each.outcome == "skipped"] if run.results else []
    passing = {*known.passing, WHOLE, *(result.id for result in run.passes)} - {
        each.id for each in (*failing, *skipped)
    }
    paths = {*known.paths, *(result.path for result in run.passes)}
    unloadable = {each.path for each in failing if each.outcome == "unloadable"}
    return known.replace(passing=passing, paths=paths - unloadable, trees={*known.trees, tree})
