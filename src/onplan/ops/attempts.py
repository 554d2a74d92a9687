"""The attempt of `onplan run` that a person's `accept` means. Only the runner moves its branch, so it lands it."""

from __future__ import annotations

import os

from onplan.core import facts
from onplan.core.record import Record
from onplan.project.unmerged import LANDED
from onplan.system.branches import has_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.standing import Standing
    from onplan.project.project import Project

LANDING_TREE = "landing"
_KINDS = ("attempted", "started", "done", "submitted", "accepted", "reopened")
# What `accept` waives, by how the attempt ended. It is judged as usual in all else.
_WAIVES = {"check_failed": ["checks"], "old_failures": ["checks"], "ignored": ["checks"], "scope": ["scope"]}
_REFUSED = (*_WAIVES, "flagged", "stranded", "failed", "timed_out")


class Unlanded(Record):
    attempt: facts.Attempted
    waives: Sequence[str] = ()  # for each way in which this work has been refused
    accepted: facts.Accepted | None = None

    @property
    def was_refused(self) -> bool:
        """And not cut short, paused or overtaken, after which another attempt is the natural step."""
        return self.attempt.outcome in _REFUSED


def is_landing_tree(tree: str, plan: str) -> bool:
    """Whether it is the work tree in which a run claims and judges the plan's tasks."""
    return tree.endswith(os.path.join("worktrees", plan, LANDING_TREE))


def unlanded(project: Project, plan: str, key: str) -> Unlanded | None:
    """The task's latest work that is on no branch, unless someone outside the run has taken the task up since."""
    found = None
    for event in project.ledger.events(plan, task=key, kinds=_KINDS):
        match fact := event.fact:
            case facts.Attempted() if fact.commit:
                found = _after(found, fact)
            case facts.Started() if not is_landing_tree(fact.tree, plan):
                found = None
            case facts.Finished():
                found = None
            case facts.Accepted() if found and fact.attempt == found.attempt.child:
                found.accepted = fact
            case facts.Reopened() if found and (event.author == "person" or fact.waived is not None):
                found.accepted = None
    return found


def discarded(project: Project, standing: Standing) -> str:
    """What to tell the person if work that a run landed is gone, or nothing."""
    if not LANDED.get(project, standing.id) or not has_git(project.tree):
        return ""
    from onplan.ops import landed  # most plans never meet the runner

    return landed.discarded(project, standing)


def _after(earlier: Unlanded | None, attempt: facts.Attempted) -> Unlanded | None:
    same = earlier if earlier and earlier.attempt.commit == attempt.commit else None
    if attempt.outcome == "landed":
        return None
    if earlier and earlier.accepted and (not same or attempt.outcome == "interrupted"):
        return earlier  # it is still to be tried
    if earlier and earlier.was_refused and not same and attempt.outcome not in (*_REFUSED, "conflict"):
        return earlier  # whole work means more than what was cut short after it
    return Unlanded(attempt=attempt, waives=sorted({*(same.waives if same else ()), *_WAIVES.get(attempt.outcome, ())}))
