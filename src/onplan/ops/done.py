"""`done`: gather the evidence, judge it, commit the verdict."""

from __future__ import annotations

from onplan.core.errors import ObjectionError, RefusedError, TransientBlockError
from onplan.core.facts import Done, Noted, Refused, Submitted
from onplan.core.last_word import scattered_text
from onplan.core.limits import MOST_RECORDED
from onplan.core.progress import HANDED_IN, require_record
from onplan.core.record import Record
from onplan.core.text import line
from onplan.core.verdict.grading import evidence_of
from onplan.core.verdict.judge import judge
from onplan.ops import closing, gather, scope, telling, undoing
from onplan.ops.note import checked_text
from onplan.ops.outcome import Outcome, within_limits
from onplan.project import baseline, binding, claims, journal, reading, selection, work
from onplan.project.checker import Checker
from onplan.project.marking import untick_lost, write_marks
from onplan.project.memos import Memo
from onplan.project.protection import require_protected
from onplan.project.unmerged import unmerged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.facts import Finished
    from onplan.core.plan import Mark
    from onplan.core.standing import Standing
    from onplan.core.verdict.judge import Gathered, Verdict
    from onplan.project.checker import Show
    from onplan.project.project import Project

# By plan and caller: the task and the message of a `done` that named no task, until it has answered.
_UNANSWERED: Memo[Sequence[str]] = Memo("unanswered:", list)


class Proved(Record):
    """A verdict that refuses nothing, with what it rests on."""

    gathered: Gathered
    verdict: Verdict
    span: gather.Span


def done(
    project: Project,
    task: str | Sequence[str] | None = None,
    message: str = "",
    *,
    explain: str = "",
    plan: str | None = None,
    show: Show = None,
) -> Outcome:
    """Finishes a task, several on one run of the checks, or the one under way. With none left, it closes the plan.

    `explain` is the reason for whatever the change is flagged for.
    """
    text, explanation = checked_text(message), checked_text(explain)
    standing = selection.current(project, plan or selection.just_completed(project))
    names = [task] if isinstance(task, str) else task or ()
    indexes = sorted({standing.find(name) for name in names if name})
    standing = binding.enter(project, standing)
    binding.bind(project, standing, tasks=claims.keys_meant(project, standing, indexes))
    if standing.away:
        raise RefusedError(f"{standing.away_warning}. To carry on here without that work, first run: onplan start TASK")
    index = standing.next(project.actor)
    has_optional_in_hand = index is not None and standing.states[index] == "in_progress"
    if indexes or not (standing.remaining or has_optional_in_hand):
        return _done(project, standing, indexes, text, explanation, show)
    # Should this process be killed, repeating the command must mean the same task, and not the one after.
    caller = f"{standing.id}:{project.actor.author}"
    key, earlier_text = _UNANSWERED.get(project, caller) or ("", "")
    is_repeat = key in standing.keys and earlier_text == text
    index = standing.keys.index(key) if is_repeat else claims.pick(project, standing)
    _UNANSWERED.set(project, [standing.keys[index], text], caller)
    try:
        result = _done(project, standing, [index], text, explanation, show)
    except RefusedError:
        _UNANSWERED.set(project, None, caller)
        raise
    _UNANSWERED.set(project, None, caller)
    return result


def _done(project: Project, standing: Standing, indexes: list[int], text: str, explanation: str, show: Show) -> Outcome:
    with Checker(project, standing, show) as checker:
        finished: Sequence[int] = ()
        remarks: Sequence[str] = ()
        if claimed := [index for index in indexes if standing.states[index] not in HANDED_IN]:
            try:
                finished, remarks = _finish(checker, claimed, text, explanation)
            except RefusedError:
                for index in claimed:
                    claims.release_if_only_trying(project, standing, index)
                raise
        ticks: dict[str, Mark] = {} if standing.progress.contract else {standing.keys[at]: "done" for at in indexes}
        checker.follow(write_marks(project, standing.progress, ticks))

        def told(now: Standing) -> str:
            lines = [telling.finished(now, index) if index in finished else _already(now, index) for index in indexes]
            return "\n".join([*lines, *remarks]) or unmerged(project, now) or "No task is left."

        standing = closing.close_if_finished(checker, told(checker.standing), explanation=explanation)
        said = told(standing)
        if standing.scattered and not standing.remaining:
            said += f"\nBut {scattered_text(standing)} onplan accept"
        return within_limits(project, standing, said)


def _already(standing: Standing, index: int) -> str:
    return f"Task {line(standing.tasks[index].id)} is already {standing.states[index]}."


def _finish(checker: Checker, claimed: Sequence[int], text: str, explanation: str) -> tuple[Sequence[int], list[str]]:
    """The tasks that this call finished, and what else the caller should know."""
    project = checker.project
    take_up(checker, claimed, text)
    if not checker.standing.approved:
        for index in claimed:
            record_finish(project, checker.standing, index, Done())
        return claimed, []
    if checker.take_turn_or_wait():  # whoever went first may have finished these very tasks
        checker.follow(claims.reload(project, checker.standing))
        if not (claimed := [index for index in claimed if checker.standing.states[index] not in HANDED_IN]):
            return [], []
    proved = prove(checker, claimed, explanation, gather.span_of(checker, claimed))
    with project.ledger:
        if finished := confirm(checker, claimed):
            if len(finished) < len(claimed):
                raise TransientBlockError("some of these tasks were finished meanwhile; run it again for the others")
            return [], []
        commit(checker, proved)
    standing = untick_lost(project, reading.load(project, checker.standing.progress))
    return claimed, list(telling.remarks(standing, checker.first, proved.gathered))


def take_up(checker: Checker, claimed: Sequence[int], text: str) -> None:
    """Records the thought and starts the tasks, or changes nothing."""
    project, standing = checker.project, checker.standing
    for index in claimed:
        if not text:
            require_record(standing.task_progress(index), standing.tasks[index].id)
        claims.check_guards(project, standing, index, together_with=claimed)
    start = checker.code.at_previous_done()
    with project.ledger:
        standing = claims.reload(project, standing)
        for index in claimed:
            claims.admit(project, standing, index, together_with=claimed)
            if text:
                project.record(standing.id, Noted(type="reflection", text=text), standing.keys[index])
            claims.claim(project, standing, index, start.name if start else "")
        checker.follow(reading.load(project, standing.progress))


def prove(checker: Checker, claimed: Sequence[int], explanation: str, span: gather.Span) -> Proved:
    """Gathers and judges. A refusal is recorded and raised; no explanation passes `Protect` or `Scope`."""
    try:
        _require_guards(checker, claimed, explanation, span)
    except RefusedError as guard:
        _record_refusal(checker, claimed, Refused(reason=str(guard)), span)
        raise
    gathered = gather.for_tasks(checker, claimed, explanation, span)
    verdict = judge(checker.standing, gathered)
    if verdict.is_refused:
        refusal, error = telling.refusal(checker.standing, gathered, verdict)
        with checker.project.ledger:
            checker.record(verdict, gathered.outcomes, with_debts=False)
            _record_refusal(checker, claimed, refusal, span)
        raise error
    if (tried := gather.by_trial(checker, gathered, verdict, span)) is not gathered:
        gathered, verdict = tried, judge(checker.standing, tried)
    return Proved(gathered=gathered, verdict=verdict, span=span)


def _require_guards(checker: Checker, claimed: Sequence[int], explanation: str, span: gather.Span) -> None:
    require_protected(checker.project, checker.standing, *claimed)
    is_unanswered = span.is_empty and not explanation and checker.standing.contract.reviewer
    if is_unanswered and (objected := [at for at in claimed if checker.standing.task_progress(at).objection]):
        raise ObjectionError(f"nothing has changed. {telling.objections(checker.standing, objected)}")
    scope.require_scope(checker.project, checker.standing, claimed, span.since_start or ())


def _record_refusal(checker: Checker, claimed: Sequence[int], refusal: Refused, span: gather.Span) -> None:
    """With the change that was refused, so that a person can see it after it has been put back."""
    before, after = (state.name if state else "" for state in (span.before, span.after))
    refusal = refusal.replace(before=before, after=after, files=(span.changed or ())[:MOST_RECORDED])
    with checker.project.ledger:
        for index in claimed:
            checker.project.record(checker.standing.id, refusal, checker.standing.keys[index])


def confirm(checker: Checker, claimed: Sequence[int]) -> list[int]:
    """Inside the transaction that commits: the claims must still stand. Returns any that were finished meanwhile."""
    standing = claims.reload(checker.project, checker.standing)
    if finished := [index for index in claimed if standing.states[index] in HANDED_IN]:
        checker.follow(standing)
        return finished
    for index in claimed:
        claims.admit(checker.project, standing, index, together_with=claimed)
        claims.claim(checker.project, standing, index, checker.standing.task_progress(index).start_code)
    return []


def commit(checker: Checker, proved: Proved) -> None:
    project, standing, gathered, verdict = checker.project, checker.standing, proved.gathered, proved.verdict
    now, change = checker.now, proved.span.change
    seen = now if checker.is_unchanged else proved.span.after  # what changed while the checks ran is still to be read
    checker.record(verdict, gathered.outcomes, with_debts=True)
    baseline.remember_passing(checker, gathered.outcomes)
    undoing.record_what_was_meant(checker, gathered.claimed, proved.span, gathered.explanation, gathered.reading.tests)
    for index in gathered.claimed:
        task = standing.task_progress(index).replace(proof=verdict.proofs[index])
        evidence = evidence_of(task, standing.keys[index], verdict.owed)
        has_worked = not any(flag.kind == "no_change" for flag in task.proof.flags)
        fact = (Submitted if standing.rules(index).review else Done)(
            evidence=evidence,
            verified=evidence == "verified",
            proof=task.proof,
            before=proved.span.before.name if proved.span.before else "",
            baseline=seen.name if seen else "",
            tree=project.linked_tree,
            commit=now.snapshot.head if now else "",
            files=gathered.changed[:MOST_RECORDED],
            tests=gathered.reading.tests[:MOST_RECORDED],
            notes=[each for each in gathered.reading.findings if each.level == "note"][:MOST_RECORDED],
            reply=gathered.explanation if task.objection else "",
            work=work.sample(project, change) if change and proved.span.stays_here and has_worked else None,
        )
        record_finish(project, standing, index, fact)


def record_finish(project: Project, standing: Standing, index: int, fact: Finished) -> None:
    with project.ledger:
        project.record(standing.id, fact, standing.keys[index])
        if isinstance(fact, Done):
            journal.add_line(project, standing, index, fact.evidence)
