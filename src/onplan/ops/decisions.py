"""What a person decides: skip, accept, reopen, park and archive."""

from __future__ import annotations

from onplan.core.errors import RefusedError
from onplan.core.progress import FINISHED
from onplan.core.text import line, word
from onplan.ops import closing, evidence
from onplan.ops.done import record_done
from onplan.ops.notes import checked_text
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, claims, reading, selection
from onplan.project.marking import write_marks
from onplan.project.watch import watch_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.ops.evidence import Show
    from onplan.project.project import Project


def skip(
    project: Project,
    task: str,
    reason: str = "",
    *,
    plan: str | None = None,
    show: Show = None,
    run_checks: bool = True,
) -> Outcome:
    project.require_person("skip")
    standing, index = _task(project, task, plan)
    key, name = standing.keys[index], word(standing.tasks[index].id)
    with project.ledger:
        state = claims.reload(project, standing).states[index]
        if state == "done":
            raise RefusedError(f"task {name} is done; to skip it instead, first run: onplan reopen {name}")
        if state != "skipped":
            project.record(standing.id, "skipped", key, reason=checked_text(reason))
    standing = write_marks(project, standing.progress, {key: "skipped"})
    return _conclude(project, standing, f"Skipped task {name}.", show, run_checks)


def accept(
    project: Project,
    task: str,
    reason: str = "",
    *,
    plan: str | None = None,
    show: Show = None,
    run_checks: bool = True,
) -> Outcome:
    """Ends a review, clears a block, or waives the task's checks."""
    project.require_person("accept")
    standing, index = _task(project, task, plan)
    if not standing.approved:
        raise RefusedError("the plan is not approved, so there is nothing to accept; use `onplan done`")
    with project.ledger:
        said = _accept(project, claims.reload(project, standing), index, checked_text(reason))
    return _conclude(project, write_marks(project, standing.progress, {}), said, show, run_checks)


def _conclude(project: Project, standing: Standing, said: str, show: Show, run_checks: bool) -> Outcome:
    return outcome(closing.close_if_finished(project, standing, show, said, run_checks=run_checks), project.actor, said)


def _accept(project: Project, standing: Standing, index: int, reason: str) -> str:
    task, state = standing.task_progress(index), standing.states[index]
    key, name = standing.keys[index], word(standing.tasks[index].id)
    if state in FINISHED:
        return f"Task {name} is already {state}."
    if state == "blocked" or (task.violations and not task.strikes):
        waives = [guard for guard in [task.blocked_by or "scope"] if guard != "runner"]
        project.record(standing.id, "accepted", key, waives=waives, reason=reason)
        return f"Cleared the way for task {name}; work on it can go on."
    if "scope" in task.waived and state == "in_progress" and not task.strikes:
        return f"The way is already clear for task {name}."
    if state == "pending" and not task.records and not task.finished_before:
        if not standing.rules(index).checks:
            raise RefusedError(f"task {name} has not been worked on and has no check; to drop it: onplan skip {name}")
        project.record(standing.id, "accepted", key, waives=["checks"], reason=reason)
        return f"Waived the checks of task {name}, which is still to be done."
    return _finish_by_word(project, standing, index, reason)


def _finish_by_word(project: Project, standing: Standing, index: int, reason: str) -> str:
    """Only a check that has failed is waived. Any other still runs when the plan closes."""
    task, key = standing.task_progress(index), standing.keys[index]
    reviewed = task.state == "pending_verification"
    plan_failed = any(f"`{line(command, 300)}`" in task.reason for command in standing.contract.plan.checks)
    waives = ["plan_checks"] if plan_failed else ["checks"] * bool(task.strikes or task.reason.startswith("at closing"))
    project.record(standing.id, "accepted", key, waives=waives, reason=reason)
    if not task.records:
        project.record(standing.id, "noted", key, type="reflection", text=reason or "Accepted by a person.")
    baseline = "" if reviewed else evidence.store(project, evidence.take(project, fingerprint=False))
    verified = reviewed and task.verified
    record_done(project, standing, index, verified=verified, baseline=baseline, tree=project.linked_tree)
    how = "" if reviewed else ", unverified, with its checks waived" if waives else ", unverified"
    return f"Accepted task {word(standing.tasks[index].id)}: it is done{how}."


def reopen(project: Project, task: str, reason: str = "", *, plan: str | None = None) -> Outcome:
    """An agent may reopen a task to redo it, but may not undo a person's decision or a guard's block."""
    standing, index = _task(project, task, plan)
    key, name = standing.keys[index], word(standing.tasks[index].id)
    with project.ledger:
        now = claims.reload(project, standing)
        state, progress = now.states[index], now.task_progress(index)
        if state in ("skipped", "blocked") or progress.baseline or now.progress.state == "complete":
            project.require_person("reopen")
        waived = progress.waived if project.actor.is_agent else []  # this is how a person takes a waiver back
        if state != "pending" or list(waived) != list(progress.waived):
            project.record(standing.id, "reopened", key, reason=checked_text(reason), waived=waived)
    standing = write_marks(project, standing.progress, {key: "pending"})
    watch_plan(project, standing)
    return outcome(standing, project.actor, f"Task {name} is open.")


def park(project: Project, condition: str = "", *, plan: str | None = None) -> Outcome:
    """Sets the plan aside until a person resumes it."""
    return _end(project, plan, "park", "parked", condition)


def archive(project: Project, reason: str = "", *, plan: str | None = None) -> Outcome:
    """Gives the plan up for good."""
    return _end(project, plan, "archive", "archived", reason)


def _end(project: Project, plan: str | None, verb: str, state: str, reason: str) -> Outcome:
    project.require_person(verb)
    standing, text = selection.current(project, plan), checked_text(reason)
    with project.ledger:
        progress = selection.register(project, standing.progress)
        if verb == "park" and progress.state in ("complete", "archived"):
            raise RefusedError(f"plan {standing.id} is {progress.state}, so there is nothing to park")
        if (progress.state, progress.reason) != (state, text):
            project.record(standing.id, state, reason=text)
        standing = reading.load(project, progress)
        watch_plan(project, standing)
    again = f" `onplan resume {standing.id}` takes it up again." * (verb == "park")
    return outcome(standing, project.actor, f"Plan {standing.id} is {state}; nothing is enforced.{again}")


def _task(project: Project, task: str, plan: str | None) -> tuple[Standing, int]:
    standing = selection.current(project, plan)
    index = standing.find(task)
    return binding.enter(project, standing), index
