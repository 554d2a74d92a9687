"""From what was gathered about tasks or a plan: what is refused, proved, fresh and owed."""

from __future__ import annotations

from onplan.core.findings import ChangeReading, Finding
from onplan.core.proof import Debt, Proof, Witness
from onplan.core.record import Record
from onplan.core.verdict import debts, due, witnesses
from onplan.core.verdict.witnesses import ChangedTests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence

    from onplan.core.standing import Standing
    from onplan.core.verdict.failures import CheckOutcome

_MOST_FLAGS = 50


class Gathered(Record):
    """What was seen of the code as it is now."""

    claimed: Sequence[int] = ()  # the tasks that are said to be done; none when the whole plan is judged
    tree: str = ""  # the linked worktree
    outcomes: Sequence[CheckOutcome] = ()
    before: str = ""  # the snapshot at the previous `done`
    changed: Sequence[str] = ()  # the paths that have changed since
    changes_product: bool = False  # one of them is no test
    since_start: Sequence[str] | None = None  # and those since the tasks were started, if git can say
    reading: ChangeReading = ChangeReading()  # of that change
    flags: Mapping[int, Sequence[Finding]] = {}  # by task, what reading raises
    mended: Mapping[int, Collection[tuple[str, str, str]]] = {}  # and its earlier flags that reading no longer does
    named: Collection[str] = ()  # the tests that the tasks name
    tried: Sequence[Witness] = ()  # what a trial showed
    trial_fault: str = ""
    explanation: str = ""


class Verdict(Record):
    failed: Sequence[CheckOutcome] = ()  # checks that refuse the tasks, or that keep the plan from closing
    unexplained: Sequence[Finding] = ()
    proofs: Mapping[int, Proof] = {}  # of the claimed tasks, and of finished ones whose grounds have changed
    fresh: Mapping[str, bool] = {}  # the checks that need not run again on this code, and whether each exited 0
    owed: Sequence[Debt] = ()
    reopened: Mapping[int, CheckOutcome] = {}

    @property
    def is_refused(self) -> bool:
        return bool(self.failed or self.unexplained)


def judge(standing: Standing, gathered: Gathered) -> Verdict:
    waived = due.waived_debts(standing)
    outcomes = [
        outcome.replace(new=[each for each in outcome.new if (outcome.check.command, each.id) not in waived])
        for outcome in gathered.outcomes
    ]
    unwaived = gathered.replace(outcomes=outcomes)
    verdict = _judge_tasks(standing, unwaived) if gathered.claimed else _judge_plan(standing, unwaived)
    return verdict.replace(fresh=due.fresh_among(outcomes))


def objectionable(flag: Finding) -> bool:
    """A flag on tests or checks fails `verify` until a person accepts it."""
    return flag.kind.startswith(("test_", "check_"))


def _judge_tasks(standing: Standing, gathered: Gathered) -> Verdict:
    tests, earlier = ChangedTests(gathered.reading.tests), standing.progress.owed
    if failed := [each for each in gathered.outcomes if each.fails and not each.check.is_judged_by_difference]:
        return Verdict(failed=failed, proofs=_Follower(standing, gathered, earlier).changed_proofs(), owed=earlier)
    owed = debts.owed_after(earlier, gathered.outcomes, tests, standing.keys[gathered.claimed[-1]], gathered.tree)
    shared = [*debts.broke(gathered.outcomes, earlier, tests), *_flags_of_runs(standing, gathered, tests)]
    follower = _Follower(standing, gathered, owed, is_final=True)
    proofs = {index: _prove(standing, gathered, index, follower, shared) for index in gathered.claimed}
    if unexplained := _unexplained(proofs):
        followed = _Follower(standing, gathered, earlier).changed_proofs()
        return Verdict(unexplained=unexplained, proofs=followed, owed=earlier)
    return Verdict(proofs={**follower.changed_proofs(), **proofs}, owed=owed)


def _flags_of_runs(standing: Standing, gathered: Gathered, tests: ChangedTests) -> list[Finding]:
    eased = debts.eased(standing.progress.owed, tests, gathered.before)
    return [*eased, *debts.silenced(gathered.outcomes, gathered.reading)]


def _prove(standing: Standing, gathered: Gathered, index: int, follower: _Follower, shared: Sequence[Finding]) -> Proof:
    own = {check.command for check in standing.contract.checks_of(standing.tasks[index])}
    project = {check.command for check in standing.contract.checks_of_project}
    outcomes = [each for each in gathered.outcomes if each.check.command in own | project]
    earlier = follower.proof(index)
    found = [*_witnesses(standing, gathered, index), *(each for each in earlier.witnesses if each.state == "passes")]
    proof = earlier.replace(
        ran=_vouches(outcomes),
        empty=[each.check.command for each in outcomes if each.check.command in own and each.run and each.run.is_empty],
        failing="",
        # What could not be read may hide a weakened test.
        witnesses=[] if gathered.reading.unread else witnesses.best(found, standing.tasks[index].text),
        flags=[flag for flag in earlier.flags if flag.kind != "no_change" or not gathered.changed],
    )
    return _with_flags(proof, [*gathered.flags.get(index, ()), *shared], gathered.explanation)


def _witnesses(standing: Standing, gathered: Gathered, index: int) -> list[Witness]:
    failed_before, tests = standing.task_progress(index).failed_before or {}, ChangedTests(gathered.reading.tests)
    owed = [debt for debt in standing.progress.owed if debt.tree == gathered.tree]
    # A file that was changed before the start, and changed back since, could fake a failure there.
    is_recorded = bool(gathered.since_start) and set(gathered.changed) >= set(gathered.since_start or ())
    found: list[Witness] = []
    for outcome in gathered.outcomes if gathered.changes_product else ():
        found += witnesses.of_own_check(outcome, failed_before, gathered.changed, tests) if is_recorded else ()
        found += witnesses.of_debts(outcome, owed, tests)
    return [*found, *gathered.tried]


def _vouches(outcomes: Sequence[CheckOutcome]) -> bool:
    return any(each.proves_something for each in outcomes) and not any(each.is_blind for each in outcomes)


def _with_flags(proof: Proof, raised: Sequence[Finding], explanation: str) -> Proof:
    known = {flag.identity for flag in (*proof.flags, *proof.accepted)}
    flags = [*proof.flags, *(flag for flag in raised if flag.identity not in known)][:_MOST_FLAGS]
    return proof.replace(flags=[flag.replace(explanation=flag.explanation or explanation) for flag in flags])


def _unexplained(proofs: Mapping[int, Proof]) -> list[Finding]:
    flags = (flag for proof in proofs.values() for flag in proof.flags if not flag.explanation)
    return list({(*flag.identity, flag.line): flag for flag in flags}.values())


def _judge_plan(standing: Standing, gathered: Gathered) -> Verdict:
    """A check that one task alone has reopens that task. Any other failure is the plan's to mend."""
    holders: dict[str, list[int]] = {}
    for index, check in due.checks_of_finished(standing):
        holders.setdefault(check.command, []).append(index)
    failed = [each for each in gathered.outcomes if each.fails or _has_emptied(standing, each, holders)]
    ran = {outcome.check.command for outcome in gathered.outcomes}
    earlier = [debt.replace(tree=gathered.tree) for debt in standing.progress.owed if debt.command in ran]
    owed, reopened = debts.owed_after(earlier, gathered.outcomes, ChangedTests(()), "", gathered.tree), {}
    for outcome in (each for each in failed if not each.check.is_judged_by_difference):
        command = outcome.check.command
        if len(holders.get(command, ())) == 1 and command not in standing.contract.plan.checks:
            reopened[holders[command][0]] = outcome
        else:
            owed.append(Debt(command=command, tree=gathered.tree))
    proofs = _proofs_at_the_end(standing, gathered, failed, holders, _Follower(standing, gathered, owed))
    changed = {index: proof for index, proof in proofs.items() if proof != standing.task_progress(index).proof}
    return Verdict(failed=failed, unexplained=_unexplained(proofs), proofs=changed, owed=owed, reopened=reopened)


def _proofs_at_the_end(
    standing: Standing,
    gathered: Gathered,
    failed: Sequence[CheckOutcome],
    holders: Mapping[str, Sequence[int]],
    follower: _Follower,
) -> dict[int, Proof]:
    own = holders.keys() - standing.contract.plan.checks
    shared = [each for each in gathered.outcomes if each.check.command not in own or each.check.origin == "project"]
    by_command = {outcome.check.command: outcome for outcome in gathered.outcomes}
    failing = {outcome.check.command for outcome in failed if not outcome.check.is_judged_by_difference}
    finished, proofs = due.finished_here(standing), {}
    last = due.finished_last(standing, finished)
    of_runs = [] if standing.remaining else _flags_of_runs(standing, gathered, ChangedTests(gathered.reading.tests))
    for index in finished:
        commands = [each.command for each in standing.contract.checks_of(standing.tasks[index])]
        mine = [by_command[command] for command in commands if command in by_command]
        # What the file alone claimed was never set beside the code, so only its own checks speak for it.
        vouching = [*mine, *shared] if standing.task_progress(index).records else mine
        proof = follower.proof(index)
        proof = proof.replace(
            ran=proof.ran or (_vouches(vouching) and not any(each.fails for each in vouching)),
            failing=next((each.check.command for each in mine if each.check.command in failing), ""),
        )
        raised = [*gathered.flags.get(index, ()), *(of_runs if index == last else ())]
        proofs[index] = _with_flags(proof, raised, gathered.explanation)
    return proofs


def _has_emptied(standing: Standing, outcome: CheckOutcome, holders: Mapping[str, Sequence[int]]) -> bool:
    """A check that ran tests for a task, and now runs none."""
    if not (outcome.run and outcome.run.is_empty) or outcome.check.is_judged_by_difference or outcome.is_set_aside:
        return False
    proofs = (standing.task_progress(index).proof for index in holders.get(outcome.check.command, ()))
    return any(proof.ran and outcome.check.command not in proof.empty for proof in proofs)


class _Follower:
    """A verdict follows the facts: what these runs and this change make of the proofs that tasks already have."""

    def __init__(self, standing: Standing, gathered: Gathered, owed: Sequence[Debt], *, is_final: bool = False) -> None:
        """The change `is_final` if it is being committed, so that no later reading will show it again."""
        self._standing, self._gathered = standing, gathered
        self._owed = {debt.test for debt in owed}
        self._indexes = [index for index, key in enumerate(standing.keys) if _has_grounds(standing, key)]
        proofs = (standing.task_progress(index).proof for index in self._indexes)
        weakened = [
            flag.subject
            for index, proof in zip(self._indexes, proofs, strict=True)
            for flag in proof.flags
            if flag.kind == "test_weakened" and flag.identity not in gathered.mended.get(index, ())
        ]
        tests, runs = ChangedTests(gathered.reading.tests), [(each, each.run) for each in gathered.outcomes if each.run]
        self._sightings = {
            each.check.command: witnesses.Sighting(each, run, tests, weakened, is_final) for each, run in runs
        }
        self._running = {result.name for _, run in runs for result in run.passes}

    def proof(self, index: int) -> Proof:
        proof, sightings = self._standing.task_progress(index).proof, self._sightings
        seen = [sightings[each.command].of(each) if each.command in sightings else each for each in proof.witnesses]
        return proof.replace(witnesses=seen, flags=[flag for flag in proof.flags if self._stands(index, flag)])

    def changed_proofs(self) -> dict[int, Proof]:
        standing = self._standing
        finished = (at for at in self._indexes if standing.states[at] in ("done", "pending_verification"))
        proofs = {at: self.proof(at) for at in finished if standing.keys[at] not in standing.elsewhere}
        return {index: proof for index, proof in proofs.items() if proof != standing.task_progress(index).proof}

    def _stands(self, index: int, flag: Finding) -> bool:
        if flag.kind == "broke":
            return flag.subject in self._owed
        if flag.kind == "test_skipped" and not flag.since:
            return flag.subject not in self._running
        return flag.identity not in self._gathered.mended.get(index, ())


def _has_grounds(standing: Standing, key: str) -> bool:
    stored = standing.progress.tasks.get(key, {}).get("proof", ())
    return "witnesses" in stored or "flags" in stored
