"""What new failures leave owed, and the flags that only the results of a run can raise."""

from __future__ import annotations

from onplan.core.findings import Finding
from onplan.core.proof import Debt
from onplan.core.text import line
from onplan.core.verdict.failures import WHOLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from onplan.core.findings import ChangeReading
    from onplan.core.results import Result
    from onplan.core.verdict.failures import CheckOutcome
    from onplan.core.verdict.witnesses import ChangedTests

OWED = "owed "  # opens the subject of a flag on a test that was owed
_MOST_OWED = 2000  # for one check; closing finds any others again
_MOST_NAMED = 5


def owed_after(
    earlier: Sequence[Debt], outcomes: Sequence[CheckOutcome], tests: ChangedTests, key: str, tree: str
) -> list[Debt]:
    """A check that has run owes what it now fails. What it failed in another work tree is not paid by that."""
    known = {debt.identity: debt for debt in earlier}
    judged = {outcome.check.command for outcome in outcomes}
    owed = {name: debt for name, debt in known.items() if debt.command not in judged or debt.tree != tree}
    for outcome in outcomes:
        command = outcome.check.command
        for failure in outcome.new[:_MOST_OWED] if outcome.check.is_judged_by_difference else ():
            owed[command, failure.id] = known.get((command, failure.id)) or Debt(
                command=command,
                test=failure.id,
                path=failure.path,
                name=failure.name,
                task=key,
                tree=tree,
                is_red_step=_is_red_step(failure, tests),
                may_witness=_may_witness(failure, tests),
            )
    return list(owed.values())


def _is_red_step(failure: Result, tests: ChangedTests) -> bool:
    """The change itself wrote or altered what fails, as in test-first work."""
    is_whole_place = failure.outcome == "unloadable" or failure.id == WHOLE
    return bool(tests.written_in(failure.path) if is_whole_place else tests.of(failure))


def _may_witness(failure: Result, tests: ChangedTests) -> list[str]:
    if failure.outcome == "unloadable":
        return [test.name for test in tests.written_in(failure.path) if test.change == "added" and test.compares]
    test = tests.of(failure)
    is_telling = not failure.lacked_a_name or (test and test.change == "added" and test.compares)
    return [failure.name] if failure.name and is_telling else []


def broke(outcomes: Sequence[CheckOutcome], owed: Sequence[Debt], tests: ChangedTests) -> Iterator[Finding]:
    known = {debt.identity for debt in owed}
    has_red_step = any(_is_red_step(each, tests) for outcome in outcomes if not outcome.is_lint for each in outcome.new)

    def is_broken(outcome: CheckOutcome, failure: Result) -> bool:
        if outcome.is_lint:  # a test that calls what does not exist yet upsets a type checker too
            return not (has_red_step and failure.path and tests.written_in(failure.path))
        return outcome.known.passed(failure) and not _is_red_step(failure, tests)

    for outcome in outcomes:
        command = f"`{line(outcome.check.command, 100)}`"
        new = (each for each in outcome.new if (outcome.check.command, each.id) not in known)
        flags = [
            Finding(
                kind="broke", path=each.path, line=each.line, text=_what_broke(command, outcome, each), subject=each.id
            )
            for each in new
            if is_broken(outcome, each)
        ]
        yield from _first_few(flags)


def _what_broke(command: str, outcome: CheckOutcome, failure: Result) -> str:
    if failure.id == WHOLE:
        return f"{command} now fails"
    if outcome.is_lint:
        return f"{command} now reports {line(failure.message)}"
    return f"{line(failure.name or failure.id, 150)} passed, and now fails"


def silenced(outcomes: Sequence[CheckOutcome], reading: ChangeReading) -> Iterator[Finding]:
    """A skip for a platform or a version, or a move, is no flag unless it stops a test that ran on this machine."""
    flagged = {(each.kind, each.path) for each in reading.findings if each.level == "flag"}
    has_guards = any(
        each.level == "note" and each.kind in ("test_skipped", "check_narrowed") for each in reading.findings
    )
    runs = [(each.known, each.run.results) for each in outcomes if each.run and each.run.results and not each.is_lint]
    stopped = [
        (item.path, item.line, item.name)
        for known, results in (runs if has_guards else ())
        for item in results.items
        if item.outcome == "skipped" and item.id in known.passing and ("test_skipped", item.path) not in flagged
    ]
    are_whole = all(not each.new and each.run and not each.run.is_partial for each in outcomes if not each.is_lint)
    if (moved := [test for test in reading.tests if test.change == "moved"]) and are_whole:
        running = {item.name for _, results in runs for item in results.items}
        passed = "\n".join(test for known, _ in runs for test in known.passing)
        stopped += [
            (test.path, test.line, test.name) for test in moved if test.name not in running and test.name in passed
        ]
    text = "passed on this machine, and no longer runs here"
    yield from _first_few(
        [
            Finding(kind="test_skipped", path=path, line=at, text=f"{line(name, 150)} {text}", subject=name)
            for path, at, name in stopped
        ]
    )


def eased(owed: Sequence[Debt], tests: ChangedTests, since: str) -> Iterator[Finding]:
    """A test that was written to fail is paid by the code, and not by a new expectation."""
    for debt in (each for each in owed if each.is_red_step):
        for test in tests.rewritten(debt.path, [debt.name] if debt.name else debt.may_witness):
            text = f"{line(test.name, 150)} was failing, and has been rewritten"
            yield Finding(
                kind="test_weakened", path=test.path, line=test.line, text=text, subject=OWED + test.name, since=since
            )


def _first_few(flags: Sequence[Finding]) -> list[Finding]:
    distinct = list({(flag.path, flag.line, flag.text): flag for flag in flags}.values())
    shown = distinct[:_MOST_NAMED]
    if len(distinct) > len(shown):
        shown[-1] = shown[-1].replace(text=f"{shown[-1].text} (and {len(distinct) - len(shown)} more like it)")
    return shown
