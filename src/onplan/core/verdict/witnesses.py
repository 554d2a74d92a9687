"""Which tests and checks may witness a task's work, and whether a witness still holds. Doubt means no."""

from __future__ import annotations

import re

from onplan.core.proof import Witness
from onplan.core.record import Record
from onplan.core.verdict.failures import WHOLE, is_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping, Sequence
    from typing import Literal

    from onplan.core.checks import Run
    from onplan.core.findings import ChangedTest
    from onplan.core.proof import Debt
    from onplan.core.results import Result
    from onplan.core.verdict.failures import CheckOutcome

_MOST = 3  # kept for a task
_INTERPRETERS = r"(?:ba|z|da)?sh|python[\d.]*|node|ruby|perl|php|tsx|bats|deno run|bun|source|\."
_PROGRAM = r"(?:^|[;&|(\n!])\s*(?:\w+=\S*\s+)*([^\s;&|()]+)"
_SCRIPT = rf"(?<![\w.-])(?:{_INTERPRETERS})\s+(?:-\S+\s+)*([^\s;&|()]+)"
_READ_BY = {"make": "Makefile", "just": "justfile", **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "package.json")}


class Candidate(Record):
    """A test that passes now. A trial must show that it fails without the change."""

    result: Result
    may_lack_a_name: bool = False  # failing only to import or compile is enough, since it is new and compares


class ChangedTests:
    def __init__(self, tests: Sequence[ChangedTest]) -> None:
        self.all = tests
        self._by_name: dict[str, list[ChangedTest]] = {}
        for test in tests:
            self._by_name.setdefault(test.name, []).append(test)

    def of(self, result: Result) -> ChangedTest | None:
        """What the change did to the test of that result."""
        fitting = [test for test in self._by_name.get(result.name, ()) if lies_in(test.path, result.path)]
        by_fit = sorted(fitting, key=lambda test: (test.change == "removed", -sum(map(result.id.count, test.groups))))
        return next(iter(by_fit), None)

    def written_in(self, place: str) -> list[ChangedTest]:
        return [test for test in self.all if test.change in ("added", "extended") and lies_in(test.path, place)]

    def rewritten(self, place: str, names: Collection[str]) -> list[ChangedTest]:
        fitting = (test for name in names for test in self._by_name.get(name, ()) if lies_in(test.path, place))
        return [test for test in fitting if test.change == "rewritten"]

    def has_moved(self, name: str) -> bool:
        return any(test.change == "moved" for test in self._by_name.get(name, ()))


def best(found: Sequence[Witness], task_text: str) -> list[Witness]:
    """A few, those that the task itself mentions first."""
    distinct = {witness.test or witness.command: witness for witness in found}.values()

    def is_mentioned(witness: Witness) -> bool:
        return any(part and part in task_text for part in (witness.name, witness.test.partition("::")[0]))

    return sorted(distinct, key=lambda each: bool(each.test) and not is_mentioned(each))[:_MOST]


def lies_in(path: str, place: str) -> bool:
    """`place` is a result's file, or its package's folder."""
    return place in ("", ".", path) or path.startswith(f"{place}/")


def shows_failure(run: Run) -> list[str]:
    """What a run on the starting code records. Failing to start, to finish or to find a name shows nothing."""
    if run.passed or run.timed_out or run.cannot_start or run.is_empty or run.sandbox:
        return []
    if not run.results or run.results.is_lint:
        return [WHOLE]
    return [each.id for each in run.failures if each.outcome == "failed" and not each.lacked_a_name][: _MOST * 4]


def of_own_check(
    outcome: CheckOutcome, failed_before: Mapping[str, Sequence[str]], changed: Collection[str], tests: ChangedTests
) -> Iterator[Witness]:
    """A check of the task's own that failed on the code it started from."""
    command, failed = outcome.check.command, failed_before.get(outcome.check.command, ())
    if not failed or outcome.fails or outcome.flaky or not outcome.proves_something:
        return
    # Where there are results for each test, a failure with none says only that the tests were not there yet.
    if WHOLE in failed and not (outcome.run and outcome.run.results and not outcome.is_lint):
        is_eased = any(test.change in ("rewritten", "weakened", "removed") for test in tests.all)
        if not is_eased and not _runs_any_of(command, changed):
            yield Witness(command=command)
    for result in outcome.run.passes if outcome.run else ():
        if result.id in failed and not tests.of(result):
            yield Witness(command=command, test=result.id, name=result.name)


def _runs_any_of(command: str, paths: Collection[str]) -> bool:
    """Whether one of those files is the very script that decides the check."""
    programs = {
        name.strip("'\"").rpartition("/")[2] for each in (_PROGRAM, _SCRIPT) for name in re.findall(each, command)
    }
    deciding = programs | {_READ_BY[name] for name in programs if name in _READ_BY}
    return any(path.rpartition("/")[2] in deciding for path in paths)


def of_debts(outcome: CheckOutcome, owed: Sequence[Debt], tests: ChangedTests) -> Iterator[Witness]:
    """A test that was owed, and that passes unchanged."""
    debts = [debt for debt in owed if debt.command == outcome.check.command and debt.may_witness]
    for result in _steady_passes(outcome) if debts else ():
        is_owed = any(result.name in debt.may_witness and result.path == debt.path for debt in debts)
        if is_owed and result.id not in outcome.known.passing and not tests.of(result):
            yield Witness(command=outcome.check.command, test=result.id, name=result.name)


def candidates(
    outcome: CheckOutcome, tests: ChangedTests, named: Collection[str], has_test_files: bool
) -> list[Candidate]:
    """The new and extended tests, and those that the change has turned green."""
    found = []
    for result in _steady_passes(outcome):
        test = tests.of(result)
        # A case that comes from a data file or a loop is new, though no source says so.
        is_unseen = has_test_files and bool(outcome.known.passing)
        is_turned = result.id in outcome.known.old or is_named(result, named) or is_unseen
        if test and test.change in ("added", "extended"):
            found.append(Candidate(result=result, may_lack_a_name=test.change == "added" and test.compares))
        elif not test and is_turned and result.id not in outcome.known.passing:
            found.append(Candidate(result=result))
    return found


def failing_without(trial: Run, tried: Sequence[Candidate]) -> list[Candidate]:
    """Those that the run without the change shows to depend on it."""
    failures = {failure.id: failure for failure in trial.failures}
    unloadable = [failure.path for failure in trial.failures if failure.outcome == "unloadable"]

    def fails(candidate: Candidate) -> bool:
        if failure := failures.get(candidate.result.id):
            return candidate.may_lack_a_name or not failure.lacked_a_name
        return candidate.may_lack_a_name and any(lies_in(candidate.result.path, place) for place in unloadable)

    passed = {result.id for result in trial.passes}
    return [each for each in tried if each.result.id not in passed and fails(each)]


def _steady_passes(outcome: CheckOutcome) -> list[Result]:
    return [result for result in outcome.run.passes if result.id not in outcome.flaky] if outcome.run else []


class Sighting:
    """What one run, and the change before it, say of the witnesses that rest on its check."""

    def __init__(
        self, outcome: CheckOutcome, run: Run, tests: ChangedTests, weakened: Sequence[str], is_final: bool
    ) -> None:
        self._outcome, self._run, self._tests, self._weakened, self._is_final = outcome, run, tests, weakened, is_final
        self._items = {item.id: item for item in run.results.items} if run.results else {}
        self._passing_by_name = {result.name: result for result in run.passes}
        self._unloadable = [each.path for each in run.failures if each.outcome == "unloadable"]

    def of(self, witness: Witness) -> Witness:
        if witness.state == "rewritten":
            return witness
        if witness.test in self._outcome.flaky:
            return witness.replace(state="gone")
        if witness.test == WHOLE:
            is_gone = self._run.is_empty or self._outcome.is_set_aside
            return witness.replace(state="gone" if is_gone else "passes" if self._run.passed else "fails")
        result = self._items.get(witness.test)
        if not result and self._tests.has_moved(witness.name) and (result := self._passing_by_name.get(witness.name)):
            witness = witness.replace(test=result.id) if self._is_final else witness
        if result:
            return witness.replace(state=self._state_of(result))
        if any(witness.test.startswith(place) for place in self._unloadable):
            return witness.replace(state="fails")
        return witness if self._run.is_partial else witness.replace(state="gone")

    def _state_of(self, result: Result) -> Literal["passes", "fails", "gone", "rewritten"]:
        if result.outcome != "passed":
            return "gone" if result.outcome == "skipped" else "fails"
        test = self._tests.of(result)
        if test and test.change == "rewritten":
            return "rewritten" if self._is_final else "gone"
        is_weakened = (test and test.change == "weakened") or any(each.endswith(result.name) for each in self._weakened)
        return "gone" if is_weakened else "passes"
