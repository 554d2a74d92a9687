"""The flags that show only when a plan's whole change is read, and the tasks that answer for them."""

from __future__ import annotations

from onplan.core.facts import Finished
from onplan.core.findings import ChangeReading
from onplan.core.proof import Totals
from onplan.core.verdict.due import finished_here, finished_last
from onplan.ops.flagging import flags_in, read
from onplan.project.credit import own_change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.findings import ChangedTest, Finding
    from onplan.core.standing import Standing
    from onplan.ops.gather import Span
    from onplan.project.checker import Checker


def of_plan(checker: Checker, span: Span) -> tuple[ChangeReading, dict[int, list[Finding]], Totals]:
    """The reading since the previous `done`, the flags that no task has yet, and the totals since the approval."""
    standing, approved = checker.standing, checker.code.at_approval()
    own = own_change(checker.code, standing, approved, span.after, of_task=False)
    latest = read(span.change, span.shared, span.before)
    whole = read(own.change, own.shared, approved) if own else ChangeReading()
    changes = [test.change for test in whole.tests]
    totals = Totals(
        files=len(own.change.files) if own else 0,
        tests_added=changes.count("added"),
        tests_removed=changes.count("removed"),
        tests_rewritten=changes.count("rewritten") + changes.count("weakened"),
    )
    if standing.remaining or not (flags_in(latest) or flags_in(whole)):
        return latest, {}, totals
    events = checker.project.ledger.events(standing.id, kinds=["done", "submitted"])
    finishes = [(event.task, fact) for event in events if isinstance(fact := event.fact, Finished)]
    steps = [*(test for _, fact in finishes for test in fact.tests), *latest.tests]
    overall = [flag for flag in flags_in(whole) if not _was_renamed(flag, whole.tests, steps)]
    return latest, _by_task(standing, flags_in(latest), overall, finishes), totals


def _was_renamed(flag: Finding, overall: Sequence[ChangedTest], steps: Sequence[ChangedTest]) -> bool:
    """A test that was renamed and then changed looks, from the approval, like one removed and another added."""
    seen = [test for test in steps if test.path == flag.path]
    was_removed = any(test.change == "removed" and flag.subject.endswith(test.name) for test in seen)
    if flag.kind != "test_removed" or was_removed:
        return False
    successors = {test.name for test in seen} - {test.name for test in seen if test.change == "added"}
    return any(test.path == flag.path and test.change == "added" and test.name in successors for test in overall)


def _by_task(
    standing: Standing, latest: Sequence[Finding], overall: Sequence[Finding], finishes: Sequence[tuple[str, Finished]]
) -> dict[int, list[Finding]]:
    """A flag goes to the task that explained it before, or that its test witnesses, or that was finished last."""
    if not (finished := finished_here(standing)):
        return {}
    proofs = [standing.task_progress(index).proof for index in range(len(standing.keys))]
    known = {flag.identity for index, proof in enumerate(proofs) for flag in (*standing.flags(index), *proof.accepted)}
    last = finished_last(standing, finished)
    witnessed = [(each.name, index) for index in finished for each in proofs[index].witnesses if each.name]
    flags: dict[int, list[Finding]] = {}
    indexes, fresh = {standing.keys[index]: index for index in finished}, {flag.identity for flag in latest}
    explained = {
        flag.identity: (indexes[key], flag.explanation)
        for key, fact in finishes
        for flag in (fact.proof.flags if fact.proof and key in indexes else ())
        if flag.identity not in fresh
    }
    for flag in {each.identity: each for each in (*latest, *overall) if each.identity not in known}.values():
        owner = next((at for name, at in witnessed if flag.subject.endswith(name)), last)
        owner, explanation = explained.get(flag.identity, (owner, ""))
        flags.setdefault(owner, []).append(flag.replace(explanation=explanation))
    return flags
