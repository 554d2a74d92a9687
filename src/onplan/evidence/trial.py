"""A trial: tests run in a scratch copy without the task's change, and then with it."""

from __future__ import annotations

from onplan.core.proof import Witness
from onplan.core.verdict import witnesses
from onplan.evidence.flags import is_test_path, with_new_tests
from onplan.evidence.runners import Selection
from onplan.evidence.scratch import scratch_copy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from onplan.core.checks import Run
    from onplan.evidence.change import Change
    from onplan.evidence.snapshots import Snapshot, Snapshots

_MOST_TRIED = 30
_MOST_KEPT = 10


def try_out(
    snapshots: Snapshots,
    before: Snapshot,
    after: Snapshot,
    change: Change,
    candidates: Sequence[witnesses.Candidate],
    run_in: Callable[[str, Selection], Run | None],
) -> list[Witness]:
    """The run without the change comes first, so that state which one run leaves outside cannot fake a failure."""
    product = [file.path for file in change.files if not is_test_path(file.path)]
    if not product:
        return []
    tried = sorted(candidates, key=lambda each: not each.may_lack_a_name)[:_MOST_TRIED]
    with scratch_copy(snapshots, after) as copy:
        copy.become(before, only=product)
        if not set(product).isdisjoint(copy.missing):  # a file that was not kept could fake a failure
            return []
        holding_tests = [path for path in product if any(witnesses.lies_in(path, each.result.path) for each in tried)]
        old, new = change.before.read(holding_tests), change.after.read(holding_tests)
        for path, content in new.items():
            if (mixed := with_new_tests(path, old.get(path, b""), content)) is not None:
                copy.write(path, mixed)
        if not (without := run_in(copy.tree, _selection(tried))):
            return []
        failing = witnesses.failing_without(without, tried)[:_MOST_KEPT]
        may_be_chance = any(each.outcome == "failed" and not each.lacked_a_name for each in without.failures)
        if failing and may_be_chance:
            again = run_in(copy.tree, _selection(failing))
            failing = witnesses.failing_without(again, failing) if again else []
        if not failing:
            return []
        copy.become(after, only=product)
        control = run_in(copy.tree, _selection(failing))
    if not control:
        return []
    passed = {result.id for result in control.passes}
    return [
        Witness(command=control.command, test=each.result.id, name=each.result.name, shown_by="trial")
        for each in failing
        if each.result.id in passed
    ]


def _selection(candidates: Sequence[witnesses.Candidate]) -> Selection:
    return Selection(tests=[each.result for each in candidates])
