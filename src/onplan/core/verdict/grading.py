"""How much stands behind a finished task. Every place that says "verified" asks here."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.progress import TaskProgress
    from onplan.core.proof import Debt, Evidence


def evidence_of(task: TaskProgress, key: str, owed: Sequence[Debt]) -> Evidence:
    if doubt_about(task, key, owed):
        return "unverified"
    states = {witness.state for witness in task.proof.witnesses}
    is_undisputed = not task.review or task.review.verdict == "met"
    return "verified" if "passes" in states and is_undisputed else "checked" if task.proof.ran else "unverified"


def doubt_about(task: TaskProgress, key: str, owed: Sequence[Debt]) -> str:
    """What leaves the task unverified, whatever passed."""
    if task.objection:
        return "the reviewer's objection stands"
    if task.proof.flags:
        return "it carries a flag that no person has accepted"
    if "checks" in task.waived or task.waived_debts:
        return "a person waived its checks"
    if task.proof.failing or any(witness.state == "fails" for witness in task.proof.witnesses):
        return "what once showed it done now fails"
    return "it leaves a failure that the plan owes" if any(debt.task == key for debt in owed) else ""
