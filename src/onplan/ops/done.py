"""`done`: a task is finished only on evidence."""

from __future__ import annotations

from onplan.core.brief import strike_advice
from onplan.core.errors import CheckFailedError, RefusedError
from onplan.core.progress import FINISHED, require_record
from onplan.core.text import line, word
from onplan.ops import closing, evidence, scope
from onplan.ops.notes import checked_text
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, claims, journal, reading, selection
from onplan.project.marking import write_marks
from onplan.project.unmerged import unmerged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.plan import Mark
    from onplan.core.standing import Standing
    from onplan.evidence.command import CheckRun
    from onplan.evidence.snapshot import Snapshot
    from onplan.ops.evidence import Show
    from onplan.project.project import Project


def done(
    project: Project, task: str | None = None, message: str = "", *, plan: str | None = None, show: Show = None
) -> Outcome:
    """Finishes `task`, or the one under way. With none left, it closes the plan."""
    text = checked_text(message)
    standing = selection.current(project, plan or selection.just_completed(project))
    index = standing.find(task) if task else None
    standing = binding.enter(project, standing)
    binding.bind(project, standing)
    if index is not None or not standing.remaining:
        return _done(project, standing, index, text, show)
    # Should this process be killed, repeating the command must mean the same task, and not the one after.
    memo = f"unanswered:{standing.id}:{project.actor.author}"
    key, earlier_text = project.memo(memo) or ("", "")
    index = (
        standing.keys.index(key) if key in standing.keys and earlier_text == text else claims.pick(project, standing)
    )
    project.ledger.set_memo(memo, [standing.keys[index], text])
    try:
        result = _done(project, standing, index, text, show)
    except RefusedError:
        project.ledger.set_memo(memo, None)
        raise
    project.ledger.set_memo(memo, None)
    return result


def _done(project: Project, standing: Standing, index: int | None, text: str, show: Show) -> Outcome:
    if index is None:
        said = unmerged(project, standing) or "No task is left."
    elif standing.states[index] in (*FINISHED, "pending_verification"):
        said = f"Task {line(standing.tasks[index].id)} is already {standing.states[index]}."
    else:
        try:
            said = _finish(project, standing, index, text, show)
        except RefusedError:
            claims.release_if_only_trying(project, standing, index)
            raise
    ticks: dict[str, Mark] = {} if index is None or standing.progress.contract else {standing.keys[index]: "done"}
    standing = write_marks(project, standing.progress, ticks)
    return outcome(closing.close_if_finished(project, standing, show, said), project.actor, said)


def _finish(project: Project, standing: Standing, index: int, text: str, show: Show) -> str:
    standing = _take_up(project, standing, index, text)
    key, name = standing.keys[index], line(standing.tasks[index].id)
    if not standing.approved:
        record_done(project, standing, index, verified=False)
        return f"Task {name} is done, unverified: the plan is not approved, so no check ran."
    rules, task = standing.rules(index), standing.task_progress(index)
    evidence.require_protected(project, standing, index)
    code = evidence.take(project)
    changed = evidence.changes_since(project, task.baseline, code)
    if changed and "scope" not in task.waived:
        scope.require_scope(project, standing, index, changed)
    commands = () if "checks" in task.waived else rules.checks
    runs = [_passing_run(project, standing, index, command, code, changed, show) for command in commands]
    has_scopes = any(each.scope or each.forbid for each in (standing.contract.plan, *standing.tasks))
    after = evidence.take(project, fingerprint=False) if runs and has_scopes else code
    verified = any(not run.ran_no_tests for run in runs)
    with project.ledger:
        standing = claims.reload(project, standing)
        if standing.states[index] in (*FINISHED, "pending_verification"):
            return f"Task {name} is already {standing.states[index]}."
        claims.admit(project, standing, index)
        facts = {
            "baseline": evidence.store(project, after),
            "tree": project.linked_tree,
            "commit": code.head if code else "",
            "files": (changed or [])[: scope.FILES_RECORDED],
        }
        if rules.review:
            project.record(standing.id, "submitted", key, verified=verified, **facts)
            return f"Task {name} awaits review; a person ends that with: onplan accept {word(name)}"
        record_done(project, standing, index, verified=verified, **facts)
    unchecked = " Its scope is unchecked: git cannot say what it changed." * bool(
        changed is None and (rules.scope or rules.forbid)
    )
    why = "its checks ran no test" if runs else "its checks are waived" if rules.checks else "it has no check"
    return f"Task {name} is done, {'verified' if verified else f'unverified: {why}'}.{unchecked}"


def _take_up(project: Project, standing: Standing, index: int, text: str) -> Standing:
    """Records the thought and starts the task, or changes nothing."""
    key = standing.keys[index]
    if not text:
        require_record(standing.task_progress(index), standing.tasks[index].id)
    claims.check_guards(project, standing, index)
    with project.ledger:
        standing = claims.reload(project, standing)
        claims.admit(project, standing, index)
        if text:
            project.record(standing.id, "noted", key, type="reflection", text=text)
        claims.claim(project, standing, index, evidence.latest_baseline(project, standing))
        return reading.load(project, standing.progress)


def record_done(project: Project, standing: Standing, index: int, *, verified: bool, **facts: object) -> None:
    with project.ledger:
        project.record(standing.id, "done", standing.keys[index], verified=verified, **facts)
        journal.add_line(project, standing, index, verified=verified)


def _passing_run(
    project: Project,
    standing: Standing,
    index: int,
    command: str,
    code: Snapshot | None,
    changed: list[str] | None,
    show: Show,
) -> CheckRun:
    rules, task, key = standing.rules(index), standing.task_progress(index), standing.keys[index]
    run = evidence.run(project, command, rules.timeout, show)
    if run.passed:
        evidence.record_run(project, standing.id, key, run, code)
        return run
    baseline = evidence.excuse_by_products(project, task.baseline, code, changed or ())
    evidence.record_run(project, standing.id, key, run, code, baseline=baseline)
    raise CheckFailedError(
        f"task {word(rules.id)} is not done: {evidence.failure(run)}\n{strike_advice(task.strikes + 1)}"
    )
