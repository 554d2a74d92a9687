"""Telling the old failures of a run from the new."""

from __future__ import annotations

from onplan.core.record import Record
from onplan.core.results import Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from onplan.core.checks import Check, Run

WHOLE = ""  # the id of a failure that no single test accounts for


class Known(Record):
    """What was known of a check before this run."""

    old: Collection[str] = ()  # it failed at approval
    passing: Collection[str] = ()  # it passed at approval or at a `done` since, and has not been owed since
    paths: Collection[str] = ()  # the files and packages of the passing tests

    def excuses(self, failure: Result) -> bool:
        return failure.id in self.old and failure.id not in self.passing

    def passed(self, failure: Result) -> bool:
        return failure.id in self.passing or (failure.outcome == "unloadable" and failure.path in self.paths)


class Outcome(Record):
    """A check's run, with its failures sorted. Without a run, an earlier pass on the same code stands."""

    check: Check
    run: Run | None = None
    known: Known = Known()
    old: Sequence[Result] = ()
    new: Sequence[Result] = ()
    flaky: Sequence[str] = ()  # the ids of what failed once and then passed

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


def failures_of(run: Run) -> list[Result]:
    """With one for the check as a whole, if its tests do not account for how it ended."""
    failures = list(run.failures)
    is_accounted = run.passed or (run.results and run.results.is_whole and (failures or run.is_empty))
    return failures if is_accounted else [*failures, Result(id=WHOLE, outcome="failed")]


def sort_failures(check: Check, run: Run, known: Known, named: Collection[str] = ()) -> Outcome:
    """A test that the task `named` is never old."""
    failures = [] if run.cannot_start else failures_of(run)
    old = [each for each in failures if known.excuses(each) and not is_named(each, named)]
    excused = {each.id for each in old}
    new = [each for each in failures if each.id not in excused]
    return Outcome(check=check, run=run, known=known, old=old, new=[each for each in new if each.id != WHOLE] or new)


def is_named(result: Result, named: Collection[str]) -> bool:
    return bool(result.name) and any(result.name == name.rpartition("::")[2].partition("[")[0] for name in named)


def excusable(run: Run) -> tuple[list[str], str]:
    """The ids that a run on the approved code excuses, and what the person should know of it."""
    failures = [] if run.cannot_start or run.timed_out else failures_of(run)
    tests = run.results and not run.results.is_lint
    if tests and failures and not run.passes:
        return [], "no test passed on the approved code, so no failure counts as old"
    if tests and len(run.failures) > len(run.passes):
        return [], "most tests failed on the approved code, so no failure counts as old"
    return [failure.id for failure in failures], ""


def passing_after(outcome: Outcome) -> Known:
    """What is known once the run is accepted."""
    run, known = outcome.run, outcome.known
    if not run or run.cannot_start:
        return known
    failing = failures_of(run)
    passing = {*known.passing, WHOLE, *(result.id for result in run.passes)} - {each.id for each in failing}
    paths = {*known.paths, *(result.path for result in run.passes)}
    unloadable = {each.path for each in failing if each.outcome == "unloadable"}
    return known.replace(passing=passing, paths=paths - unloadable)
