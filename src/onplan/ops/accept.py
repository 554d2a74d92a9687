"""`accept`: a person ends a review, clears a block or a flag, or waives what fails."""

from __future__ import annotations

from onplan.core.acceptance import Meaning, blockers, is_awaited_here, meanings, objections_to, owed_by_no_task
from onplan.core.errors import InputError, RefusedError
from onplan.core.facts import Accepted, Done, Noted
from onplan.core.last_word import debts_text, flag_text, losses
from onplan.core.limits import MOST_RECORDED
from onplan.core.progress import FINISHED, HANDED_IN
from onplan.core.text import count, line, word
from onplan.core.verdict.grading import evidence_of
from onplan.ops import flagging, gather, undoing
from onplan.ops.answer import settle
from onplan.ops.attempts import Unlanded, unlanded
from onplan.ops.closing import close_if_finished
from onplan.ops.done import record_finish
from onplan.ops.note import checked_text
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, claims, reading, selection
from onplan.project.checker import Checker
from onplan.project.marking import untick_lost, write_marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.project.checker import Show
    from onplan.project.project import Project


def choices(project: Project, task: str, plan: str | None = None) -> list[Meaning]:
    """What accepting `task` could mean now, the default first."""
    project.require_person("accept")
    standing = selection.current(project, plan)
    index = standing.find(task)
    return offered(project, standing, index)[0] if standing.approved else []


def offered(project: Project, standing: Standing, index: int) -> tuple[list[Meaning], Unlanded | None]:
    """While the task's work is in an attempt of `onplan run`, to finish it is to land that."""
    possible = meanings(standing, index)
    is_open = standing.states[index] not in HANDED_IN
    if not is_open or not (work := unlanded(project, standing.id, standing.keys[index])):
        return possible, None
    waiver = f", waiving its {' and '.join(work.waives)}" if work.waives else ""
    text = f"have `onplan run` land attempt {work.attempt.attempt} ({work.attempt.commit[:12]}){waiver}"
    landing, others = Meaning(name="finished", text=text), [each for each in possible if each.name != "finished"]
    is_default = work.was_refused or any(each.name == "finished" for each in possible[:1])
    return [landing, *others] if is_default else [*others, landing], work


def accept(
    project: Project,
    task: str | None = None,
    reason: str = "",
    *,
    meaning: str = "",
    plan: str | None = None,
    show: Show = None,
    run_checks: bool = True,
) -> Outcome:
    """Without a task: every flag that stands, and all that the plan owes.

    `meaning` names one of the task's `meanings`. By default it is the first.
    """
    project.require_person("accept")
    standing, text = selection.current(project, plan), checked_text(reason)
    index = standing.find(task) if task else None
    if meaning and index is None:
        raise InputError(f"name the task to accept as '{line(meaning, 40)}'")
    standing = binding.enter(project, standing)
    if not standing.approved:
        raise RefusedError("the plan is not approved, so there is nothing to accept; use `onplan done`")
    with Checker(project, standing, show) as checker:
        checker.look()
        with project.ledger:
            checker.follow(claims.reload(project, standing))
            if not checker.standing.remaining:
                checker.follow(reading.load(project, standing.progress, thorough=True))
            said = _accept_all(checker, text) if index is None else _accept(checker, index, text, meaning)
        checker.follow(untick_lost(project, write_marks(project, standing.progress, {})))
        said = "\n".join([said, *losses(checker.standing)])
        return outcome(close_if_finished(checker, said, run_checks=run_checks), project.actor, said)


def _accept_all(checker: Checker, reason: str) -> str:
    said = [_clear(checker, index, reason) for index in range(len(checker.standing.keys))]
    if not (told := "\n".join(filter(None, [*said, _waive_plan_debts(checker, reason)]))):
        raise RefusedError("no flag stands and nothing is owed; to accept a task, name it: onplan accept TASK")
    return told


def _accept(checker: Checker, index: int, reason: str, wanted: str) -> str:
    project, standing = checker.project, checker.standing
    task, key, name = standing.task_progress(index), standing.keys[index], word(standing.tasks[index].id)
    open_to, work = offered(project, standing, index)
    possible = [each.name for each in open_to]
    if not possible and standing.states[index] in FINISHED:
        return f"Task {name} is already {standing.states[index]}."
    if not possible:
        raise RefusedError(f"task {name} has not been worked on and has no check; to drop it: onplan skip {name}")
    if wanted and wanted not in possible:
        raise RefusedError(
            f"task {name} cannot be accepted as '{line(wanted, 40)}' now, only as {' or '.join(possible)}"
        )
    match wanted or possible[0]:
        case "agreed":
            return _clear(checker, index, reason) or _waive_plan_debts(checker, reason)
        case "unblock" if task.state != "blocked" and not task.violations:
            for question in (asked := blockers(standing, index)):
                settle(project, standing, question, reason)
            return f"Cleared the way for task {name}." if asked else f"The way is already clear for task {name}."
        case "unblock":
            waives = [] if task.blocked_by == "runner" else [task.blocked_by or "scope"]
            project.record(standing.id, Accepted(waives=waives, reason=reason), key)
            return f"Cleared the way for task {name}; work on it can go on."
        case "unchecked":
            project.record(standing.id, Accepted(waives=["checks"], reason=reason), key)
            return f"Waived the checks of task {name}, which is still to be done."
        case "finished" if work:
            if not work.accepted:
                project.record(
                    standing.id, Accepted(waives=work.waives, reason=reason, attempt=work.attempt.child), key
                )
            return f"Accepted attempt {work.attempt.attempt} of task {name}. `onplan run` lands it, with no new agent."
    return _finish_by_word(checker, index, reason)


def _finish_by_word(checker: Checker, index: int, reason: str) -> str:
    """Only a check that has failed is waived. Any other still runs when the plan closes."""
    project, standing, now = checker.project, checker.standing, checker.now
    task, key = standing.task_progress(index), standing.keys[index]
    is_review = task.state == "pending_verification"
    is_plan_check = (
        task.failed_check in standing.contract.plan.checks and task.failed_check not in standing.tasks[index].checks
    )
    waives = ["plan_checks"] if is_plan_check else ["checks"] if task.has_failed else []
    span = None if is_review else gather.span_of(checker, [index])
    if span and task.objection and not (task.has_failed or span.changed or span.since_start):
        is_review = True  # it was sent back on the reviewer's word alone, and its evidence stands
    seen = flagging.raised_in(span) if span and not is_review else []
    flags = [*task.proof.flags, *seen]
    claims.reopen_if_thrown_away(project, standing, index)
    if span and not is_review:
        undoing.record_what_was_meant(checker, [index], span)
    accepted = Accepted(waives=waives, reason=reason, flags=list(map(flag_text, flags)), objection=task.objection)
    project.record(standing.id, accepted, key)
    task = (project.ledger.progress(standing.id) or standing.progress).task(key)
    if not task.records:
        project.record(standing.id, Noted(type="reflection", text=reason or "Accepted by a person."), key)
    proof = task.proof.replace(flags=(), accepted=[*task.proof.accepted, *seen])
    proof = proof if is_review else proof.replace(ran=False, witnesses=(), failing="")
    evidence = evidence_of(task.replace(proof=proof), key, standing.progress.owed) if is_review else "unverified"
    baseline = now.name if now and not is_review else ""
    fact = Done(
        evidence=evidence, verified=evidence == "verified", proof=proof, baseline=baseline, tree=project.linked_tree
    )
    if span and span.before and not is_review:
        fact = fact.replace(before=span.before.name, files=(span.changed or ())[:MOST_RECORDED])
    record_finish(project, standing, index, fact)
    how = f"{evidence}, with its checks waived" if waives else evidence
    told = "".join(f"\nAccepted with it: {flag_text(flag)}" for flag in flags)
    return f"Accepted task {word(standing.tasks[index].id)}: it is done, {how}.{told}"


def _clear(checker: Checker, index: int, reason: str) -> str:
    """The task's flags, the failures that it left, and the absence of its work."""
    standing, key, name = checker.standing, checker.standing.keys[index], word(checker.standing.tasks[index].id)
    flags, objection, debts = objections_to(standing, index)
    waives = ["presence"] if is_awaited_here(standing, index) else []
    if not (flags or debts or objection or waives):
        return ""
    texts, identities = list(map(flag_text, flags)), [debt.identity for debt in debts]
    fact = Accepted(waives=waives, reason=reason, flags=texts, debts=identities, objection=objection)
    checker.project.record(standing.id, fact, key)
    lines = [f"Accepted {count(len(flags), 'flag')} of task {name}:"] if flags else []
    lines += [f"- {text}" for text in fact.flags]
    if objection:
        lines.append(f"Overruled the reviewer on task {name}.")
    if waives:
        lines.append(f"The plan may complete without the work of task {name} being here.")
    return "\n".join([*lines, f"Waived {debts_text(debts)}."] if debts else lines)


def _waive_plan_debts(checker: Checker, reason: str) -> str:
    """What no one task left. The tasks that have a waived check as their own are unverified by it."""
    project, standing = checker.project, checker.standing
    if not (debts := owed_by_no_task(standing)):
        return ""
    project.record(standing.id, Accepted(reason=reason, debts=[debt.identity for debt in debts]))
    for key, task in zip(standing.keys, standing.tasks, strict=True):
        if own := [debt.identity for debt in debts if not debt.test and debt.command in task.checks]:
            project.record(standing.id, Accepted(reason=reason, debts=own), key)
    return f"Waived what the plan owed: {debts_text(debts)}."
