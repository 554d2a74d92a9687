"""The verdict: from what was gathered about tasks or a plan, what is refused, proved, fresh and owed.

Nothing else decides these. `grading.py` names the evidence that a proof amounts to.
"""

from __future__ import annotations

from onplan.core import witnesses
from onplan.core.failures import WHOLE, Outcome
from onplan.core.findings import ChangeReading, Finding
from onplan.core.proof import Debt, Proof, Witness
from onplan.core.record import Record
from onplan.core.text import line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping, Sequence

    from onplan.core.checks import Check
    from onplan.core.results import Result
    from onplan.core.standing import Standing

_MOST_OWED = 50  # listed; closing finds any others again
_MOST_FLAGS = 50
_BROKE_NAMED = 5


class Gathered(Record):
    """What was seen of the code as it is now."""

    claimed: Sequence[int] = ()  # the tasks that are said to be done; none when the whole plan is judged
    outcomes: Sequence[Outcome] = ()
    before: str = ""  # the snapshot that the change was read from
    changed: Sequence[str] = ()
    reading: ChangeReading = ChangeReading()
    flags: Mapping[int, Sequence[Finding]] = {}  # by task, what the change raises
    mended: Mapping[int, Collection[tuple[str, str, str]]] = {}  # by task, its earlier flags that are gone
    recorded: Collection[int] = ()  # the tasks whose change is all that lies between their start and now
    tried: Sequence[Witness] = ()  # what a trial showed
    trial_fault: str = ""
    is_scope_unknown: bool = False
    explanation: str = ""


class Verdict(Record):
    failed: Sequence[Outcome] = ()  # checks that refuse the tasks, or that keep the plan from closing
    unexplained: Sequence[Finding] = ()
    proofs: Mapping[int, Proof] = {}  # of the claimed tasks, and of finished ones whose grounds have changed
    fresh: Mapping[str, bool] = {}  # the checks that need not run again on this code, and whether each exited 0
    owed: Sequence[Debt] = ()
    reopened: Mapping[int, Outcome] = {}

    @property
    def is_refused(self) -> bool:
        return bool(self.failed or self.unexplained)


# What must run


def checks_for_tasks(standing: Standing, claimed: Sequence[int]) -> list[Check]:
    """The tasks' own first. A check of the plan that is owed runs until it is paid."""
    contract, owed = standing.contract, {debt.command for debt in standing.progress.owed}
    unwaived = [index for index in claimed if "checks" not in standing.task_progress(index).waived]
    own = [check for index in unwaived for check in contract.checks_of(standing.tasks[index])]
    shared = [check for check in contract.checks_by_difference if check.command in owed]
    return _distinct(standing, [*own, *contract.checks_of_project, *shared] if unwaived else [])


def checks_for_plan(standing: Standing) -> list[Check]:
    """Those of every finished task, the plan's own and the project's."""
    contract = standing.contract
    checks = [check for _, check in _own_checks(standing) if not _is_red_step(standing, check)]
    waived = _waived(standing)
    if not any("plan_checks" in data.get("waived", ()) for data in standing.progress.tasks.values()):
        checks += contract.checks_of(contract.plan)
    checks += contract.checks_of_project
    return _distinct(standing, [check for check in checks if [check.command, WHOLE] not in waived])


def is_fresh(standing: Standing, check: Check, fingerprint: str) -> bool:
    """A pass stands while the code is unchanged. A failure never does."""
    progress = standing.progress
    if not fingerprint or fingerprint != progress.code or check.command not in progress.fresh:
        return False
    return check.is_judged_by_difference or progress.fresh[check.command]


def fresh_among(outcomes: Sequence[Outcome]) -> dict[str, bool]:
    whole = ((each, each.run) for each in outcomes if each.run and not each.run.is_partial)
    return {each.check.command: run.passed for each, run in whole if each.proves_something and not each.fails}


def _distinct(standing: Standing, checks: Sequence[Check]) -> list[Check]:
    baselines = {check.command: standing.progress.baseline_of(check.command) for check in checks}
    aside = {command for command, baseline in baselines.items() if baseline and baseline.is_set_aside}
    found: dict[tuple[str, bool], Check] = {}
    for check in sorted(checks, key=lambda check: check.is_judged_by_difference):
        if not (check.is_judged_by_difference and check.command in aside):
            found.setdefault((check.command, check.is_judged_by_difference), check)
    return list(found.values())


def _own_checks(standing: Standing) -> Iterator[tuple[int, Check]]:
    for index, (task, state) in enumerate(zip(standing.tasks, standing.states, strict=True)):
        if state == "done" and task.checks and "checks" not in standing.task_progress(index).waived:
            yield from ((index, check) for check in standing.contract.checks_of(task))


def _is_red_step(standing: Standing, check: Check) -> bool:
    """`! X` says that X fails for now, if X runs tests or is itself a check. `! grep ...` must hold for good."""
    if not check.command.lstrip().startswith("!"):
        return False
    from onplan.core.commands import purpose_of

    negated = check.command.lstrip("! \t")
    commands = (command for rules in (standing.contract.plan, *standing.tasks) for command in rules.checks)
    return purpose_of(negated) is not None or negated in commands


def _waived(standing: Standing) -> list[Sequence[str]]:
    return [identity for data in standing.progress.tasks.values() for identity in data.get("waived_debts", ())]


# What it shows


def judge(standing: Standing, gathered: Gathered) -> Verdict:
    waived = _waived(standing)
    outcomes = [
        outcome.replace(new=[each for each in outcome.new if [outcome.check.command, each.id] not in waived])
        for outcome in gathered.outcomes
    ]
    gathered = gathered.replace(outcomes=outcomes)
    verdict = _judge_tasks(standing, gathered) if gathered.claimed else _judge_plan(standing, gathered)
    return verdict.replace(fresh=fresh_among(outcomes))


def _judge_tasks(standing: Standing, gathered: Gathered) -> Verdict:
    tests, key = witnesses.ChangedTests(gathered.reading.tests), standing.keys[gathered.claimed[-1]]
    if failed := [each for each in gathered.outcomes if each.fails and not each.check.is_judged_by_difference]:
        return Verdict(failed=failed, proofs=_rechecked(standing, gathered, standing.progress.owed))
    owed = _owed(standing, gathered.outcomes, tests, key)
    broke = [flag for outcome in gathered.outcomes for flag in _broke(standing, outcome, tests)]
    proofs = {index: _prove(standing, gathered, index, broke, owed) for index in gathered.claimed}
    if unexplained := _unexplained(proofs):
        return Verdict(unexplained=unexplained, proofs=_rechecked(standing, gathered, standing.progress.owed))
    return Verdict(proofs={**_rechecked(standing, gathered, owed), **proofs}, owed=owed)


def _prove(standing: Standing, gathered: Gathered, index: int, broke: Sequence[Finding], owed: Sequence[Debt]) -> Proof:
    task, tests = standing.task_progress(index), witnesses.ChangedTests(gathered.reading.tests)
    own = {check.command for check in standing.contract.checks_of(standing.tasks[index])}
    project = {check.command for check in standing.contract.checks_by_difference}
    outcomes = [each for each in gathered.outcomes if each.check.command in own | project]
    found = list(gathered.tried)
    for outcome in gathered.outcomes:
        if index in gathered.recorded:
            found += witnesses.of_own_check(outcome, task.failed_before or {}, gathered.changed, tests)
        if gathered.changed:
            found += witnesses.of_debts(outcome, standing.progress.owed, tests)
    mended = {*gathered.mended.get(index, ())}
    if gathered.changed:
        mended |= {flag.identity for flag in task.proof.flags if flag.kind == "no_change"}
    earlier = _follow(task.proof, _sightings(gathered), mended, owed)
    found += [witness for witness in earlier.witnesses if witness.state == "passes"]
    if gathered.reading.unread:  # what could not be read may hide a weakened test
        found = []
    proof = earlier.replace(
        ran=_vouches(outcomes),
        empty=[each.check.command for each in outcomes if each.check.command in own and each.run and each.run.is_empty],
        failing="",
        witnesses=list({witness.test or witness.command: witness for witness in found}.values())[: witnesses.MOST],
    )
    return _with_flags(proof, [*gathered.flags.get(index, ()), *broke], gathered)


def _vouches(outcomes: Sequence[Outcome]) -> bool:
    return any(each.proves_something for each in outcomes) and not any(each.is_blind for each in outcomes)


def _with_flags(proof: Proof, raised: Sequence[Finding], gathered: Gathered) -> Proof:
    known = {flag.identity for flag in (*proof.flags, *proof.accepted)}
    new = [flag.replace(explanation=gathered.explanation) for flag in raised if flag.identity not in known]
    flags = [*proof.flags, *new][:_MOST_FLAGS]
    return proof.replace(flags=flags, before=(proof.before or gathered.before) if flags else "")


def objectionable(flag: Finding) -> bool:
    """A flag on tests or checks fails `verify` until a person accepts it."""
    return flag.kind.startswith(("test_", "check_"))


def _unexplained(proofs: Mapping[int, Proof]) -> list[Finding]:
    flags = (flag for proof in proofs.values() for flag in proof.flags if not flag.explanation)
    return list({(*flag.identity, flag.line): flag for flag in flags}.values())


def _owed(standing: Standing, outcomes: Sequence[Outcome], tests: witnesses.ChangedTests, key: str) -> list[Debt]:
    """A check that has run owes what it now fails, and nothing else."""
    earlier = {(debt.command, debt.test): debt for debt in standing.progress.owed}
    judged = {outcome.check.command for outcome in outcomes}
    owed = [debt for debt in earlier.values() if debt.command not in judged]
    for outcome in outcomes:
        command = outcome.check.command
        for failure in outcome.new[:_MOST_OWED] if outcome.check.is_judged_by_difference else ():
            debt = Debt(command=command, test=failure.id, path=failure.path, name=failure.name, task=key)
            owed.append(earlier.get((command, failure.id)) or debt.replace(may_witness=_may_witness(failure, tests)))
    return owed


def _may_witness(failure: Result, tests: witnesses.ChangedTests) -> list[str]:
    if failure.outcome == "unloadable":
        return [test.name for test in tests.written_in(failure.path) if test.change == "added" and test.compares]
    test = tests.of(failure)
    is_telling = not failure.lacked_a_name or (test and test.change == "added" and test.compares)
    return [failure.name] if failure.name and is_telling else []


def _broke(standing: Standing, outcome: Outcome, tests: witnesses.ChangedTests) -> list[Finding]:
    """A test that the change itself wrote or altered is the red step of test-first work, and no flag."""
    command, run = outcome.check.command, outcome.run
    owed = {debt.test for debt in standing.progress.owed if debt.command == command}
    is_lint = bool(run and run.results and run.results.is_lint)
    writes_tests = bool(tests.written_in(""))

    def is_broken(failure: Result) -> bool:
        if is_lint or (failure.id == WHOLE and outcome.check.purpose != "test"):
            return not writes_tests or not (failure.lacked_a_name and tests.written_in(failure.path))
        is_whole_place = failure.outcome == "unloadable" or failure.id == WHOLE
        is_red_step = tests.written_in(failure.path) if is_whole_place else tests.of(failure)
        return outcome.known.passed(failure) and not is_red_step

    broken = [failure for failure in outcome.new if failure.id not in owed and is_broken(failure)]
    flags = []
    for failure in broken[:_BROKE_NAMED]:
        what = f"`{line(command, 100)}`" if failure.id == WHOLE else line(failure.name or failure.id, 150)
        text = (
            f"`{line(command, 100)}` now reports {line(failure.message)}"
            if is_lint
            else f"{what} passed, and now fails"
        )
        flags.append(Finding(kind="broke", path=failure.path, line=failure.line, text=text, subject=failure.id))
    if len(broken) > len(flags):
        flags[-1].text += f" (and so do {len(broken) - len(flags)} more)"
    return flags


def _judge_plan(standing: Standing, gathered: Gathered) -> Verdict:
    """A check that one task alone has reopens that task. Any other failure is the plan's to mend."""
    holders: dict[str, list[int]] = {}
    for index, check in _own_checks(standing):
        holders.setdefault(check.command, []).append(index)
    failed = [each for each in gathered.outcomes if each.fails or _has_emptied(standing, each, holders)]
    owed = _owed(standing, gathered.outcomes, witnesses.ChangedTests(()), "")
    owed = [debt for debt in owed if any(debt.command == each.check.command for each in gathered.outcomes)]
    reopened = {}
    for outcome in (each for each in failed if not each.check.is_judged_by_difference):
        command = outcome.check.command
        if len(holders.get(command, ())) == 1 and command not in standing.contract.plan.checks:
            reopened[holders[command][0]] = outcome
        else:
            owed.append(Debt(command=command))
    proofs = _rechecked(standing, gathered, owed)
    own = {command for command in holders if command not in standing.contract.plan.checks}
    shared = [each for each in gathered.outcomes if each.check.command not in own or each.check.origin == "project"]
    by_command = {outcome.check.command: outcome for outcome in gathered.outcomes}
    failing = {outcome.check.command for outcome in failed if not outcome.check.is_judged_by_difference}
    for index in (index for index, state in enumerate(standing.states) if state == "done"):
        task = standing.task_progress(index)
        commands = [each.command for each in standing.contract.checks_of(standing.tasks[index])]
        mine = [by_command[command] for command in commands if command in by_command]
        # What the file alone claimed was never set beside the code, so only its own checks speak for it.
        vouching = [*mine, *shared] if task.records else mine
        proof = proofs.get(index, task.proof)
        proof = proof.replace(
            ran=proof.ran or (_vouches(vouching) and not any(each.fails for each in vouching)),
            failing=next((each.check.command for each in mine if each.check.command in failing), ""),
        )
        proofs[index] = _with_flags(proof, gathered.flags.get(index, ()), gathered)
    if unexplained := _unexplained(proofs):
        proofs = {
            at: each.replace(flags=[flag for flag in each.flags if flag.explanation]) for at, each in proofs.items()
        }
    changed = {index: proof for index, proof in proofs.items() if proof != standing.task_progress(index).proof}
    return Verdict(failed=failed, unexplained=unexplained, proofs=changed, owed=owed, reopened=reopened)


def _has_emptied(standing: Standing, outcome: Outcome, holders: Mapping[str, Sequence[int]]) -> bool:
    """A check that ran tests for a task, and now runs none."""
    if not (outcome.run and outcome.run.is_empty) or outcome.check.is_judged_by_difference:
        return False
    proofs = (standing.task_progress(index).proof for index in holders.get(outcome.check.command, ()))
    return any(proof.ran and outcome.check.command not in proof.empty for proof in proofs)


def _rechecked(standing: Standing, gathered: Gathered, owed: Sequence[Debt]) -> dict[int, Proof]:
    """A verdict follows the facts: the proofs of finished tasks that these runs have changed."""
    sightings, changed = _sightings(gathered), {}
    for index, key in enumerate(standing.keys):
        stored = standing.progress.tasks.get(key, {}).get("proof", ())
        if ("witnesses" in stored or "flags" in stored) and standing.states[index] in ("done", "pending_verification"):
            proof = standing.task_progress(index).proof
            if (now := _follow(proof, sightings, gathered.mended.get(index, ()), owed)) != proof:
                changed[index] = now
    return changed


def _sightings(gathered: Gathered) -> dict[str, witnesses.Sighting]:
    return {each.check.command: witnesses.Sighting(each, each.run) for each in gathered.outcomes if each.run}


def _follow(
    proof: Proof,
    sightings: Mapping[str, witnesses.Sighting],
    mended: Collection[tuple[str, str, str]],
    owed: Sequence[Debt],
) -> Proof:
    def stands(flag: Finding) -> bool:
        return any(debt.test == flag.subject for debt in owed) if flag.kind == "broke" else flag.identity not in mended

    flags = list(filter(stands, proof.flags))
    seen = [sightings[each.command].of(each) if each.command in sightings else each for each in proof.witnesses]
    return proof.replace(witnesses=seen, flags=flags, before=proof.before if flags else "")
