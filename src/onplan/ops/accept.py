"""`accept`: a person ends a review, clears a block or a flag, or waives what fails."""

from __future__ import annotations

from onplan.core.errors import RefusedError
from onplan.core.facts import Accepted, Done, Noted, Rechecked
from onplan.core.grading import evidence_of
from onplan.core.last_word import debts_text, flag_text
from onplan.core.progress import FINISHED
from onplan.core.text import count, word
from onplan.ops import flagging
from onplan.ops.closing import close_if_finished
from onplan.ops.done import record_finish
from onplan.ops.note import checked_text
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, claims, reading, selection
from onplan.project.checker import Checker
from onplan.project.marking import write_marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.findings import Finding
    from onplan.core.proof import Debt
    from onplan.core.standing import Standing
    from onplan.project.checker import Show
    from onplan.project.project import Project


def accept(
    project: Project,
    task: str | None = None,
    reason: str = "",
    *,
    plan: str | None = None,
    show: Show = None,
    run_checks: bool = True,
) -> Outcome:
    """Without a task: every flag that stands, and all that the plan owes."""
    project.require_person("accept")
    standing, text = selection.current(project, plan), checked_text(reason)
    index = standing.find(task) if task else None
    standing = binding.enter(project, standing)
    if not standing.approved:
        raise RefusedError("the plan is not approved, so there is nothing to accept; use `onplan done`")
    with Checker(project, standing, show) as checker:
        checker.look()
        with project.ledger:
            checker.follow(claims.reload(project, standing))
            said = _accept_all(checker, text) if index is None else _accept(checker, index, text)
        checker.follow(write_marks(project, standing.progress, {}))
        return outcome(close_if_finished(checker, said, run_checks=run_checks), project.actor, said)


def _accept_all(checker: Checker, reason: str) -> str:
    standing = checker.standing
    _raise_flags_of_the_whole(checker)
    concerned = [
        index for index in range(len(standing.keys)) if checker.standing.flags(index) or _debts(standing, index)
    ]
    if not concerned:
        raise RefusedError("no flag stands and nothing is owed; to accept a task, name it: onplan accept TASK")
    return "\n".join(_clear(checker, index, reason) for index in concerned)


def _accept(checker: Checker, index: int, reason: str) -> str:
    project, standing = checker.project, checker.standing
    task, state = standing.task_progress(index), standing.states[index]
    key, name = standing.keys[index], word(standing.tasks[index].id)
    if state in FINISHED:
        if not standing.flags(index) and not _debts(standing, index, or_shared=True):
            _raise_flags_of_the_whole(checker)
        return _clear(checker, index, reason, or_shared=True) or f"Task {name} is already {state}."
    has_failed = bool(task.strikes or task.failed_check)
    if state == "blocked" or (task.violations and not has_failed):
        waives = [guard for guard in [task.blocked_by or "scope"] if guard != "runner"]
        project.record(standing.id, Accepted(waives=waives, reason=reason), key)
        return f"Cleared the way for task {name}; work on it can go on."
    if "scope" in task.waived and state == "in_progress" and not has_failed:
        return f"The way is already clear for task {name}."
    if state == "pending" and not task.records and not task.finished_before:
        if not standing.rules(index).checks:
            raise RefusedError(f"task {name} has not been worked on and has no check; to drop it: onplan skip {name}")
        project.record(standing.id, Accepted(waives=["checks"], reason=reason), key)
        return f"Waived the checks of task {name}, which is still to be done."
    return _finish_by_word(checker, index, reason, has_failed)


def _finish_by_word(checker: Checker, index: int, reason: str, has_failed: bool) -> str:
    """Only a check that has failed is waived. Any other still runs when the plan closes."""
    project, standing, now = checker.project, checker.standing, checker.now
    task, key = standing.task_progress(index), standing.keys[index]
    is_review = task.state == "pending_verification"
    is_plans = (
        task.failed_check in standing.contract.plan.checks and task.failed_check not in standing.tasks[index].checks
    )
    waives = ["plan_checks"] if is_plans else ["checks"] if has_failed else []
    seen = [] if is_review else flagging.raised_by(checker.code.change(checker.code.at_previous_done(task), now))
    flags = [*task.proof.flags, *seen]
    claims.reopen_if_thrown_away(project, standing, index)
    project.record(standing.id, Accepted(waives=waives, reason=reason, flags=list(map(flag_text, flags))), key)
    if not task.records:
        project.record(standing.id, Noted(type="reflection", text=reason or "Accepted by a person."), key)
    proof = task.proof.replace(flags=(), before="", accepted=[*task.proof.accepted, *flags])
    proof = proof if is_review else proof.replace(ran=False, witnesses=(), failing="")
    evidence = evidence_of(task.replace(proof=proof), key, standing.progress.owed) if is_review else "unverified"
    baseline = now.name if now and not is_review else ""
    fact = Done(
        evidence=evidence, verified=evidence == "verified", proof=proof, baseline=baseline, tree=project.linked_tree
    )
    record_finish(project, standing, index, fact)
    how = f"{evidence}, with its checks waived" if waives else evidence
    told = "".join(f"\nAccepted with it: {flag_text(flag)}" for flag in flags)
    return f"Accepted task {word(standing.tasks[index].id)}: it is done, {how}.{told}"


def _raise_flags_of_the_whole(checker: Checker) -> None:
    """What only the whole change shows has no task yet, if no agent has explained it."""
    project, standing = checker.project, checker.standing
    if standing.remaining:
        return
    _, raised = flagging.of_plan(checker, checker.code.change(checker.code.at_approval(), checker.now))
    for index, flags in raised.items():
        if flags:
            proof = standing.task_progress(index).proof
            fact = Rechecked(proof=proof.replace(flags=[*proof.flags, *flags]), evidence="unverified")
            project.record(standing.id, fact, standing.keys[index])
    checker.follow(reading.load(project, standing.progress))


def _debts(standing: Standing, index: int, *, or_shared: bool = False) -> list[Debt]:
    """Those that the task left. The plan's own go with the last task, `or_shared` with any that has their check."""
    key, last = standing.keys[index], standing.progress.last_done
    is_last = key == (last if last in standing.keys else standing.keys[-1])
    commands = standing.tasks[index].checks if or_shared else ()
    its_own = (debt for debt in standing.progress.owed if debt.task == key)
    unowned = (debt for debt in standing.progress.owed if debt.task not in standing.keys)
    return [*its_own, *(debt for debt in unowned if is_last or debt.command in commands)]


def _clear(checker: Checker, index: int, reason: str, *, or_shared: bool = False) -> str:
    standing = checker.standing
    flags: Sequence[Finding] = standing.flags(index)
    debts = _debts(standing, index, or_shared=or_shared)
    if not flags and not debts:
        return ""
    fact = Accepted(reason=reason, flags=list(map(flag_text, flags)), debts=[debt.identity for debt in debts])
    checker.project.record(standing.id, fact, standing.keys[index])
    lines = [f"Accepted {count(len(flags), 'flag')} of task {word(standing.tasks[index].id)}:"] if flags else []
    lines += [f"- {text}" for text in fact.flags]
    return "\n".join([*lines, f"Waived what the plan owed: {debts_text(debts)}."] if debts else lines)
