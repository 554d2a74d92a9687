"""`start`: taking a task, atomically."""

from __future__ import annotations

import os

from onplan.core.errors import PersistentBlockError, RefusedError, TransientBlockError
from onplan.core.progress import FINISHED
from onplan.core.text import line, some, word
from onplan.ops import evidence
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, leases, reading, selection
from onplan.project.marking import write_marks
from onplan.store.places import STATE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def start(project: Project, task: str | None = None, *, plan: str | None = None) -> Outcome:
    """Claims `task`, or the next ready one."""
    standing = selection.current(project, plan)
    index = standing.find(task) if task else None
    standing = binding.enter(project, standing)
    binding.bind(project, standing)
    if index is not None and standing.states[index] in (*FINISHED, "pending_verification"):
        name, state = word(standing.tasks[index].id), standing.states[index]
        raise RefusedError(f"task {name} is already {state}; to redo it, run: onplan reopen {name}")
    code = evidence.take(project, fingerprint=False)
    while True:
        wanted = pick(project, standing) if index is None else index
        check_guards(project, standing, wanted)
        with project.ledger:
            standing = reload(project, standing)
            if index is None and standing.next(project.actor) != wanted:
                continue  # another agent was quicker; take the one after
            admit(project, standing, wanted)
            claim(project, standing, wanted, evidence.store(project, code))
        standing = write_marks(project, standing.progress, {standing.keys[wanted]: "in_progress"})
        return outcome(standing, project.actor, f"Started task {line(standing.tasks[wanted].id)}.", wanted)


def reload(project: Project, standing: Standing) -> Standing:
    """The same plan, as it stands inside a transaction."""
    now = binding.enter(project, reading.load(project, standing.progress))
    if now.progress.contract != standing.progress.contract or now.keys != standing.keys:
        raise TransientBlockError("the plan changed while this command ran; run it again")
    return now


def pick(project: Project, standing: Standing) -> int:
    index = standing.next(project.actor)
    if index is not None:
        return index
    if not standing.remaining:
        raise RefusedError(f"plan {standing.id} has no task left")
    if standing.state == "active":
        raise TransientBlockError("every ready task is claimed by or reserved for another agent; see `onplan status`")
    raise PersistentBlockError("what remains is blocked or awaits a person; see `onplan status`")


def check_guards(project: Project, standing: Standing, index: int) -> None:
    """The refusals that come before a claim. One needs the network, so no transaction may be open."""
    admit(project, standing, index)
    task = standing.task_progress(index)
    needs_merge = standing.approved and standing.rules(index).requires_merge and "merge" not in task.waived
    if needs_merge and task.state != "in_progress":
        from onplan.ops.merge_guard import require_merged

        try:
            require_merged(project, standing, index)
        except (PersistentBlockError, TransientBlockError) as block:
            if task.reason != str(block):
                project.record(standing.id, "blocked", standing.keys[index], blocked_by="merge", reason=str(block))
            raise


def admit(project: Project, standing: Standing, index: int) -> None:
    if project.linked_tree and os.path.isdir(os.path.join(project.tree, STATE, "mailbox")):
        raise RefusedError("`onplan run` checks and lands this task; do the work and end your turn")
    task, name = standing.task_progress(index), word(standing.tasks[index].id)
    if standing.progress.contract and task.state in (*FINISHED, "pending_verification"):
        raise RefusedError(f"task {name} has just become {task.state}; see `onplan next`")
    if task.state == "blocked" and task.blocked_by != "merge":
        reason = task.reason.removeprefix("BLOCKED:PERSISTENT ")
        raise PersistentBlockError(f"task {name} is blocked: {line(reason, 600)} (a person: onplan accept {name})")
    if standing.approved and (unmet := standing.unmet_dependencies(index)):
        raise TransientBlockError(f"task {name} depends on {some(unmet)}; finish that first")
    if rival := standing.rival(index, project.actor):
        way = (
            "If you are its successor: onplan resume" if project.actor.is_agent else f"To free it: onplan reopen {name}"
        )
        raise TransientBlockError(f"task {name} is claimed by {line(rival)}; take another or wait. {way}")
    if not standing.may_own(index, project.actor):
        owner = word(standing.rules(index).owner)
        raise RefusedError(f"task {name} has the Owner {owner}; only that agent (ONPLAN_AGENT={owner}) may claim it")


def claim(project: Project, standing: Standing, index: int, baseline: str) -> None:
    """Starting again never moves the baseline, or it would hide what was changed."""
    task, actor = standing.task_progress(index), project.actor
    same_tree = task.state == "in_progress" and task.tree == project.linked_tree
    if not (same_tree and task.holder == actor.holder and actor.part in ("", task.part)):
        project.record(
            standing.id,
            "started",
            standing.keys[index],
            holder=actor.holder,
            part=actor.part,
            tree=project.linked_tree,
            baseline=task.baseline if same_tree else baseline,
        )
    leases.renew(project)


def release_if_only_trying(project: Project, before: Standing, index: int) -> None:
    """A person's `done` that was refused must not keep the task from the agents."""
    if project.actor.is_agent or before.task_progress(index).holder == project.actor.holder:
        return
    with project.ledger:
        if reading.load(project, before.progress).task_progress(index).holder == project.actor.holder:
            project.record(before.id, "handed_over", before.keys[index])


def hand_over(project: Project, standing: Standing, indexes: list[int]) -> None:
    """Passes claims to the caller."""
    for index in indexes:
        project.record(standing.id, "handed_over", standing.keys[index], holder=project.actor.holder)
    if indexes:
        leases.renew(project)
