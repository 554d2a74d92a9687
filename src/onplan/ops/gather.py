"""Gathering: the change, its flags, the checks and a trial. What they amount to is for `core/verdict/`."""

from __future__ import annotations

import os

from onplan.core.checks import Run
from onplan.core.record import Record
from onplan.core.text import line
from onplan.core.verdict import due, witnesses
from onplan.core.verdict.failures import CheckOutcome
from onplan.core.verdict.judge import Gathered
from onplan.evidence.flags.paths import is_test_path
from onplan.ops import flagging, plan_flags
from onplan.project import baseline
from onplan.project.credit import own_change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from onplan.core.checks import Check
    from onplan.core.facts import Stage
    from onplan.core.findings import ChangeReading
    from onplan.core.proof import Totals, Witness
    from onplan.core.verdict.judge import Verdict
    from onplan.evidence.change import Change
    from onplan.evidence.runners import Selection
    from onplan.project.checker import Checker
    from onplan.project.code import State

_QUICK_SECONDS = 5  # a suite that cannot be run in part is still tried, whole, if it is this quick
_ROUNDS = 2


class Span(Record):
    """The work that is being judged. A field is None where git cannot say."""

    before: State | None
    after: State | None
    change: Change | None
    shared: Sequence[Change] = ()  # what others did to its files
    changed: Sequence[str] | None  # the paths that the tasks answer for
    since_start: Sequence[str] | None  # and those since the tasks were started
    has_findings: bool = False  # the findings file has changed
    stays_here: bool = True  # the work tree is expected to keep it

    @property
    def is_empty(self) -> bool:
        """Nothing has changed, and git can vouch for that."""
        return self.changed is not None and not (self.changed or self.since_start or self.has_findings)


def span_of(checker: Checker, claimed: Sequence[int]) -> Span:
    """All that changed since the previous `done` in this work tree."""
    code, now = checker.code, checker.look()
    tasks = [checker.standing.task_progress(index) for index in claimed]
    before = code.at_previous_done(tasks[0] if tasks else None)
    own = own_change(code, checker.first, before, now, of_task=True)
    starts = list(map(code.named, {task.start_code for task in tasks}))
    owns = (
        own
        if start and before and start.name == before.name
        else own_change(code, checker.first, start, now, of_task=True)
        for start in starts
    )
    paths = [code.paths_of(each.change) if each else None for each in owns]
    return Span(
        before=before,
        after=now,
        change=own.change if own else None,
        shared=own.shared if own else (),
        changed=code.paths_of(own.change) if own else None,
        since_start=None if None in paths else sorted({path for each in paths for path in each or ()}),
        has_findings=any(each and now and each.findings != now.findings for each in (before, *starts)),
    )


def for_tasks(checker: Checker, claimed: Sequence[int], explanation: str, span: Span) -> Gathered:
    reading, flags = flagging.of_tasks(checker, claimed, span)
    _drop_stale_bytecode(checker, span)
    baseline.take(checker)
    named = _named_tests(checker, claimed)
    outcomes = _outcomes(checker, claimed, named, reading, span.changed)
    checker.look_again(own={*(span.changed or ()), *(span.since_start or ())})
    gathered = _seen(checker, span, reading, explanation)
    return gathered.replace(claimed=claimed, outcomes=outcomes, flags=flags, named=named)


def _seen(checker: Checker, span: Span, reading: ChangeReading, explanation: str) -> Gathered:
    return Gathered(
        tree=checker.project.linked_tree,
        before=span.before.name if span.before else "",
        changed=span.changed or (),
        changes_product=not all(map(is_test_path, span.changed or ())),
        since_start=span.since_start,
        reading=reading,
        mended=flagging.mended(checker, span.after),
        explanation=explanation,
    )


def _drop_stale_bytecode(checker: Checker, span: Span) -> None:
    if span.change and any(file.path.endswith(".py") for file in span.change.files):
        from onplan.evidence.bytecode import drop_stale_bytecode

        drop_stale_bytecode(checker.project.tree, [file.path for file in span.change.files])


def _outcomes(
    checker: Checker,
    claimed: Sequence[int],
    named: Collection[str],
    reading: ChangeReading,
    changed: Sequence[str] | None,
) -> list[CheckOutcome]:
    """It stops at a failing check of the task's own."""
    standing, outcomes = checker.standing, []
    for check in due.checks_for_tasks(standing, claimed):
        now = checker.now
        wants_results = reading.tests or standing.progress.owed or (named and check.command in standing.progress.old)
        if now and not wants_results and due.is_fresh(standing, check, now.fingerprint):
            outcomes.append(CheckOutcome(check=check))
            continue
        key = standing.keys[next((at for at in claimed if check.command in standing.tasks[at].checks), claimed[0])]
        selections = _selections(checker, check, changed, reading) if _is_slow(checker, check) else [None]
        tried = (_outcome(checker, check, "done", named, key, only) for only in selections)
        if outcome := next(filter(None, tried), None):
            outcomes.append(outcome)
            if outcome.fails and not check.is_judged_by_difference:
                break
    return outcomes


def _outcome(
    checker: Checker, check: Check, stage: Stage, named: Collection[str], key: str = "", only: Selection | None = None
) -> CheckOutcome | None:
    outcome = checker.outcome(check, baseline.known_of(checker, check), stage, key, only=only, named=named)
    return baseline.look_back(checker, outcome, named) if outcome and _is_slow(checker, check) else outcome


def _named_tests(checker: Checker, claimed: Sequence[int]) -> Collection[str]:
    """By those tasks; and by the finished ones, where some failure could otherwise be taken for old."""
    standing = checker.standing
    if not standing.contract.checks_by_difference:
        return ()
    from onplan.core.mentions import named_tests

    has_old = any(data.get("old") or data.get("is_slow") for data in standing.progress.at_approval.values())
    worked = (at for at in due.finished_here(standing) if standing.task_progress(at).records) if has_old else ()
    return {name for index in (*claimed, *worked) for name in named_tests(standing.tasks[index].text)}


def _is_slow(checker: Checker, check: Check) -> bool:
    taken = checker.standing.progress.baseline_of(check.command)
    return check.is_judged_by_difference and bool(taken and taken.is_slow)


def _selections(
    checker: Checker, check: Check, changed: Sequence[str] | None, reading: ChangeReading
) -> Iterator[Selection]:
    """The tests that the change touches; failing that, those that it wrote. Both with the files of what is owed."""
    from onplan.evidence.runners import Selection

    owed = {debt.path for debt in checker.standing.progress.owed if debt.command == check.command and debt.path}
    if changed:
        yield Selection(touched=changed, paths=sorted(owed))
    if paths := {*owed, *(test.path for test in reading.tests if test.change != "removed")}:
        yield Selection(paths=sorted(paths))


def by_trial(checker: Checker, gathered: Gathered, first: Verdict, span: Span) -> Gathered:
    """With what a trial shows, where the tasks have no witness yet. A fault in a trial only costs the witness."""
    has_witnesses = all(first.proofs[index].witnesses for index in gathered.claimed)
    if has_witnesses or not checker.standing.contract.allows_trials or not gathered.changes_product:
        return gathered
    tests = witnesses.ChangedTests(gathered.reading.tests)
    has_test_files = any(map(is_test_path, gathered.changed)) and not span.shared
    for outcome in sorted(gathered.outcomes, key=lambda each: not each.check.is_judged_by_difference):
        if candidates := witnesses.candidates(outcome, tests, gathered.named, has_test_files):
            try:
                if tried := _try_out(checker, outcome, candidates, span):
                    return gathered.replace(tried=tried)
            except Exception as error:
                return gathered.replace(trial_fault=line(f"{type(error).__name__}: {error}", 300))
    return gathered


def _try_out(
    checker: Checker, outcome: CheckOutcome, candidates: Sequence[witnesses.Candidate], span: Span
) -> Sequence[Witness]:
    from onplan.evidence.trial import try_out

    if not (span.before and span.after and span.change):
        return ()
    is_quick = bool(outcome.run and not outcome.run.is_partial and outcome.run.seconds < _QUICK_SECONDS)

    def run_in(tree: str, only: Selection) -> Run | None:
        return checker.run_in(tree, outcome.check, only) or (checker.run_in(tree, outcome.check) if is_quick else None)

    return try_out(checker.code.snapshots, span.before.snapshot, span.after.snapshot, span.change, candidates, run_in)


def stale_checks(checker: Checker) -> list[Check]:
    """Those of the whole plan that have not passed on the code as it is."""
    standing, now = checker.standing, checker.look()
    checks = due.checks_for_plan(standing)
    return [check for check in checks if not (now and due.is_fresh(standing, check, now.fingerprint))]


def for_plan(checker: Checker, stage: Stage, explanation: str = "") -> tuple[Gathered, Totals]:
    """`verify` reuses no pass. If the checks alter the code, they judge what they left."""
    if stage == "verify" or stale_checks(checker):
        baseline.take(checker)
    _drop_stale_bytecode(checker, span := span_of(checker, ()))
    named = _named_tests(checker, ())
    for _ in range(_ROUNDS):
        checker.is_unchanged, now, standing = True, checker.look(), checker.standing
        outcomes = [
            CheckOutcome(check=check)
            if now and stage != "verify" and due.is_fresh(standing, check, now.fingerprint)
            else _whole_outcome(checker, check, stage, named)
            for check in due.checks_for_plan(standing)
        ]
        if not (altered := checker.look_again()) or any(outcome.fails for outcome in outcomes):
            break
    span = span_of(checker, ()) if altered or span.after is not now else span
    reading, flags, totals = plan_flags.of_plan(checker, span)
    return _seen(checker, span, reading, explanation).replace(outcomes=outcomes, flags=flags), totals


def _whole_outcome(checker: Checker, check: Check, stage: Stage, named: Collection[str]) -> CheckOutcome:
    if check.origin == "inferred" and not check.suite and (gone := _moved_file(checker, check)):
        why = f"{gone} has been moved or removed"
        return CheckOutcome(
            check=check, run=Run(command=check.command, exit=127, seconds=0, output="", cannot_start=why)
        )
    outcome = _outcome(checker, check, stage, named)
    assert outcome  # only a selection can be turned down
    return outcome


def _moved_file(checker: Checker, check: Check) -> str:
    """A test file that the command names, that a task once had, and that a later task has taken away."""
    folder = os.path.join(checker.project.tree, checker.standing.contract.folder)
    names = (word.strip("'\"").partition("::")[0] for word in check.command.split())
    absent = [name for name in names if is_test_path(name) and not os.path.lexists(os.path.join(folder, name))]
    finishes = checker.project.ledger.events(checker.standing.id, kinds=["done", "submitted"]) if absent else ()
    touched = [path for event in finishes for path in event.data.get("files", ())]
    return next((name for name in absent if any(f"/{path}".endswith(f"/{name}") for path in touched)), "")
