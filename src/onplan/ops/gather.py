"""Gathering: the change, its flags, the checks and a trial. It decides nothing; `core/verdict.py` does."""

from __future__ import annotations

from onplan.core import verdict, witnesses
from onplan.core.failures import Outcome
from onplan.core.record import Record
from onplan.core.text import line
from onplan.core.verdict import Gathered
from onplan.ops import flagging, scope
from onplan.project import baseline
from onplan.project.protection import require_protected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from onplan.core.checks import Check, Run
    from onplan.core.facts import Stage
    from onplan.core.findings import ChangeReading
    from onplan.core.proof import Witness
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
    since_start: Sequence[str] | None  # the paths that changed since the tasks were started
    stays_here: bool = True  # the work tree is expected to keep it
    has_findings: bool = False  # the findings file has changed


def span_of(checker: Checker, claimed: Sequence[int]) -> Span:
    """All that changed since the previous `done` in this work tree."""
    code, now = checker.code, checker.look()
    tasks = [checker.standing.task_progress(index) for index in claimed]
    before = code.at_previous_done(tasks[0])
    change = code.change(before, now)
    since_start: dict[str, None] | None = {}
    starts = list(map(code.named, {task.baseline for task in tasks}))
    for start in starts:
        own = change if start and before and start.fingerprint == before.fingerprint else code.change(start, now)
        since_start = (
            {**since_start, **{file.path: None for file in own.files}} if own and since_start is not None else None
        )
    has_findings = any(each and now and each.findings != now.findings for each in (before, *starts))
    paths = None if since_start is None else list(since_start)
    return Span(before=before, after=now, change=change, since_start=paths, has_findings=has_findings)


def for_tasks(checker: Checker, claimed: Sequence[int], explanation: str, span: Span) -> Gathered:
    """Raises at once for `Protect` and `Scope`, which no explanation passes."""
    require_protected(checker.project, checker.standing, *claimed)
    scope.require_scope(checker.project, checker.standing, claimed, span.since_start or ())
    changed = [file.path for file in span.change.files] if span.change else []
    reading, flags = flagging.of_tasks(checker, claimed, span)
    if any(path.endswith(".py") for path in changed):
        from onplan.evidence.bytecode import drop_stale_bytecode

        drop_stale_bytecode(checker.project.tree, changed)
    outcomes = _outcomes(checker, claimed, reading, changed if span.change else None)
    checker.look_again(own={*changed, *(span.since_start or ())})
    # A file that was changed before the start, and changed back since, could fake a failure there.
    is_plain = span.since_start and set(changed) >= set(span.since_start)
    return Gathered(
        claimed=claimed,
        outcomes=outcomes,
        before=span.before.name if span.before else "",
        changed=changed,
        reading=reading,
        flags=flags,
        mended=flagging.mended(checker, span.after),
        recorded=claimed if is_plain else (),
        is_scope_unknown=span.since_start is None,
        explanation=explanation,
    )


def _outcomes(
    checker: Checker, claimed: Sequence[int], reading: ChangeReading, changed: Sequence[str] | None
) -> list[Outcome]:
    """It stops at a failing check of the task's own."""
    baseline.take(checker)
    standing, tests = checker.standing, witnesses.ChangedTests(reading.tests)
    named, outcomes = _named_tests(checker, claimed), []

    def is_red_step(outcome: Outcome) -> bool:
        owed = {debt.test for debt in standing.progress.owed}
        is_new = (each.id in owed or (each.id and tests.of(each)) for each in outcome.new)
        return outcome.check.is_judged_by_difference and all(is_new)

    for check in verdict.checks_for_tasks(standing, claimed):
        now = checker.now
        wants_results = reading.tests or standing.progress.owed or (named and check.command in standing.progress.old)
        if now and not wants_results and verdict.is_fresh(standing, check, now.fingerprint):
            outcomes.append(Outcome(check=check))
            continue
        index = next((at for at in claimed if check.command in standing.tasks[at].checks), claimed[0])
        is_slow, known = _is_slow(checker, check), baseline.known_of(checker, check)
        for only in _selections(checker, check, changed, reading) if is_slow else [None]:
            key = standing.keys[index]
            if outcome := checker.outcome(check, known, "done", key, only=only, named=named, is_expected=is_red_step):
                outcomes.append(baseline.look_back(checker, outcome) if is_slow else outcome)
                break
        if outcomes and outcomes[-1].fails and not outcomes[-1].check.is_judged_by_difference:
            break
    return outcomes


def _named_tests(checker: Checker, claimed: Sequence[int]) -> Collection[str]:
    if not checker.standing.contract.checks_by_difference:
        return ()
    from onplan.core.mentions import named_tests

    return {name for index in claimed for name in named_tests(checker.standing.tasks[index].text)}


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


def by_trial(checker: Checker, gathered: Gathered, first: verdict.Verdict, span: Span) -> Gathered:
    """With what a trial shows, where the tasks have no witness yet. A fault in a trial only costs the witness."""
    has_witnesses = all(first.proofs[index].witnesses for index in gathered.claimed)
    if has_witnesses or not checker.standing.contract.allows_trials or not gathered.changed:
        return gathered
    tests, named = witnesses.ChangedTests(gathered.reading.tests), _named_tests(checker, gathered.claimed)
    for outcome in sorted(gathered.outcomes, key=lambda each: not each.check.is_judged_by_difference):
        if candidates := witnesses.candidates(outcome, tests, named):
            try:
                if tried := _try_out(checker, outcome, candidates, span):
                    return gathered.replace(tried=tried)
            except Exception as error:
                return gathered.replace(trial_fault=line(f"{type(error).__name__}: {error}", 300))
    return gathered


def _try_out(
    checker: Checker, outcome: Outcome, candidates: Sequence[witnesses.Candidate], span: Span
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
    checks = verdict.checks_for_plan(standing)
    return [check for check in checks if not (now and verdict.is_fresh(standing, check, now.fingerprint))]


def for_plan(checker: Checker, stage: Stage, explanation: str = "") -> Gathered:
    """All since the approval. `verify` reuses no pass. If the checks alter the code, they judge what they left."""
    now = checker.look()
    before = checker.code.at_approval()
    change = checker.code.change(before, now)
    reading, flags = flagging.of_plan(checker, change)
    changed = [file.path for file in change.files] if change else []
    if stage == "verify" or stale_checks(checker):
        baseline.take(checker)
    for _ in range(_ROUNDS):
        checker.is_unchanged, checks = True, verdict.checks_for_plan(checker.standing)
        stale = checks if stage == "verify" else stale_checks(checker)
        outcomes = [
            _whole_outcome(checker, check, stage) if check in stale else Outcome(check=check) for check in checks
        ]
        if not checker.look_again() or any(outcome.fails for outcome in outcomes):
            break
    return Gathered(
        outcomes=outcomes,
        before=before.name if before else "",
        changed=changed,
        reading=reading,
        flags=flags,
        mended=flagging.mended(checker, now),
        explanation=explanation,
    )


def _whole_outcome(checker: Checker, check: Check, stage: Stage) -> Outcome:
    known = baseline.known_of(checker, check)
    # An old failure that a task had to mend stays owed.
    named = [debt.name for debt in checker.standing.progress.owed if debt.test in known.old and debt.name]
    outcome = checker.outcome(check, known, stage, named=named)
    assert outcome  # only a selection can be turned down
    return baseline.look_back(checker, outcome) if _is_slow(checker, check) else outcome
