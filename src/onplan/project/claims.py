"""Claims: who may take a task, and taking it atomically."""

from __future__ import annotations

import os

from onplan.core.errors import PersistentBlockError, RefusedError, TransientBlockError
from onplan.core.facts import Blocked, HandedOver, Reopened, Started
from onplan.core.progress import FINISHED
from onplan.core.standing import THROWN_AWAY
from onplan.core.text import line, some, word
from onplan.project import binding, leases, reading, work
from onplan.store.places import STATE
from onplan.system.branches import branch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from onplan.core.standing import Standing
    from onplan.project.project import Project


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
    if standing.away:
        raise RefusedError(standing.away_warning)
    if not standing.remaining:
        raise RefusedError(f"plan {standing.id} has no task left")
    if standing.state == "active":
        raise TransientBlockError("every ready task is claimed by or reserved for another agent; see `onplan status`")
    raise PersistentBlockError("what remains is blocked or awaits a person; see `onplan status`")


def keys_meant(project: Project, standing: Standing, named: Sequence[int]) -> list[str]:
    """Of the tasks that a command names, else of the one that it will pick."""
    return [standing.keys[index] for index in named or standing.ready(project.actor)[:1]]


def check_guards(project: Project, standing: Standing, index: int, together_with: Collection[int] = ()) -> None:
    """The refusals that come before a claim. One needs the network, so no transaction may be open."""
    admit(project, standing, index, together_with)
    task = standing.task_progress(index)
    needs_merge = standing.approved and standing.rules(index).requires_merge and "merge" not in task.waived
    if needs_merge and task.state != "in_progress":
        from onplan.project.merge_guard import require_merged

        try:
            require_merged(project, standing, index)
        except (PersistentBlockError, TransientBlockError) as block:
            if task.reason != str(block):
                project.record(standing.id, Blocked(blocked_by="merge", reason=str(block)), standing.keys[index])
            raise


def admit(project: Project, standing: Standing, index: int, together_with: Collection[int] = ()) -> None:
    """A task may depend on one that is finished `together_with` it."""
    if project.linked_tree and os.path.isdir(os.path.join(project.tree, STATE, "mailbox")):
        raise RefusedError("`onplan run` checks and lands this task; do the work and end your turn")
    if standing.away and standing.amendment:
        raise RefusedError(standing.away_warning)
    task, name = standing.task_progress(index), word(standing.tasks[index].id)
    if standing.progress.contract and task.state in (*FINISHED, "pending_verification"):
        raise RefusedError(f"task {name} has just become {task.state}; see `onplan next`")
    if task.state == "blocked" and task.blocked_by != "merge":
        reason = task.reason.removeprefix("BLOCKED:PERSISTENT ")
        raise PersistentBlockError(f"task {name} is blocked: {line(reason, 600)} (a person: onplan accept {name})")
    if standing.approved and (unmet := standing.unmet_dependencies(index, together_with)):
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
    task, actor, tree = standing.task_progress(index), project.actor, project.linked_tree
    reopen_if_thrown_away(project, standing, index)
    if standing.progress.state == "complete":  # an optional task is taken up after all
        project.record(standing.id, Reopened(), standing.keys[index])
    same_tree = task.state == "in_progress" and task.tree == tree
    if standing.away or not (same_tree and task.holder == actor.holder and actor.part in ("", task.part)):
        baseline, branch = task.start_code if same_tree else baseline, branch_of(project.tree)
        started = Started(holder=actor.holder, part=actor.part, tree=tree, branch=branch, baseline=baseline)
        project.record(standing.id, started, standing.keys[index])
    leases.renew(project)


def reopen_if_thrown_away(project: Project, standing: Standing, index: int) -> None:
    """Until someone acts on such a task the ledger leaves it done, since a stash may bring its work back."""
    if standing.keys[index] not in standing.thrown_away:
        return
    now = project.ledger.progress(standing.id) or standing.progress  # one command may take up several
    for key in standing.thrown_away:
        done = now.task(key).work
        # A loss that shows only through this task's would be forgotten with it.
        if done and (key == standing.keys[index] or work.presence(project, done) != "undone"):
            project.record(standing.id, Reopened(reason=THROWN_AWAY, is_work_gone=True), key)


def release_if_only_trying(project: Project, before: Standing, index: int) -> None:
    """A person's `done` that was refused must not keep the task from the agents."""
    if project.actor.is_agent or before.task_progress(index).holder == project.actor.holder:
        return
    with project.ledger:
        if reading.load(project, before.progress).task_progress(index).holder == project.actor.holder:
            project.record(before.id, HandedOver(), before.keys[index])


def hand_over(project: Project, standing: Standing, indexes: list[int]) -> None:
    """Passes claims to the caller."""
    for index in indexes:
        project.record(standing.id, HandedOver(holder=project.actor.holder), standing.keys[index])
    if indexes:
        leases.renew(project)
