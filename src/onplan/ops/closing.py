"""Closing a plan: a pass goes stale when the code changes, so the whole is judged once more."""

from __future__ import annotations

from onplan.core.errors import CheckFailedError, FlagError, ObjectionError, RefusedError
from onplan.core.facts import Completed, Reopened, ReviewDue
from onplan.core.record import Record
from onplan.core.text import some, word
from onplan.core.verdict.judge import judge
from onplan.ops import gather, telling
from onplan.ops.outcome import Outcome, outcome
from onplan.project import baseline, claims, reading
from onplan.project.checker import Checker
from onplan.project.hosts_seen import callers_host, plans_host
from onplan.project.marking import write_marks
from onplan.project.protection import require_protected
from onplan.project.unmerged import LANDED, unmerged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from onplan.core.contract import Reviewer
    from onplan.core.proof import Totals
    from onplan.core.standing import Standing
    from onplan.core.verdict.judge import Verdict
    from onplan.evidence.reviewer import Host
    from onplan.project.checker import Show
    from onplan.project.project import Project


class _Reader(Record):
    by: Host | str  # or a command
    limits: Reviewer
    hooked_host: str = ""  # its name, if a stop hook could start it in the caller's place


def conclude(project: Project, standing: Standing, said: str, show: Show, *, run_checks: bool) -> Outcome:
    """The end of a person's command that may have left nothing to do."""
    with Checker(project, standing, show) as checker:
        return outcome(close_if_finished(checker, said, run_checks=run_checks), project.actor, said)


def close_if_finished(
    checker: Checker,
    said: str = "",
    *,
    explanation: str = "",
    run_checks: bool = True,
    host: Host | None = None,
    will_retry: Callable[[str], object] | None = None,
) -> Standing:
    """`said` opens the message of a refusal. Hooks never run checks; they leave that to the next `done`.

    `host` is the one that did the work, if the caller may start it as the reviewer. The plan stays open after a
    review's failure that the caller `will_retry`.
    """
    project, standing = checker.project, checker.standing
    if standing.remaining or not standing.is_enforced:
        return standing
    if run_checks:
        checker.take_turn_or_wait()
    checker.follow(standing := reading.load(project, standing.progress, thorough=True))
    if standing.remaining or standing.scattered or not standing.is_enforced:
        return standing
    if (unmerged(project, standing) or not run_checks) and gather.stale_checks(checker):
        return standing
    if LANDED.get(project, standing.id) and not _has_what_was_landed(checker, said, may_reopen=run_checks):
        return standing
    try:
        require_protected(project, standing)
    except RefusedError as refusal:
        raise RefusedError(f"{said} The plan cannot close: {refusal}".strip()) from None
    gathered, totals = gather.for_plan(checker, "closing", explanation)
    verdict = judge(checker.standing, gathered)
    with project.ledger:
        claims.reload(project, standing)
        checker.record(verdict, gathered.outcomes, with_debts=True)
        baseline.remember_passing(checker, gathered.outcomes)
        for index, failed in verdict.reopened.items():
            reopened = Reopened(reason=f"at closing, {telling.headline(failed)}", failed_check=failed.check.command)
            project.record(standing.id, reopened, standing.keys[index])
    if not verdict.is_refused:
        return review_and_complete(
            checker, standing, totals, said, host=host, may_wait=run_checks, may_check=run_checks, will_retry=will_retry
        )
    write_marks(project, standing.progress, {standing.keys[index]: "pending" for index in verdict.reopened})
    raise _refusal(standing, verdict, f"{said}\nThe plan cannot close".strip())


def _has_what_was_landed(checker: Checker, said: str, *, may_reopen: bool) -> bool:
    """If a run's branch was deleted or reset, the tasks that it had landed there are not done after all."""
    from onplan.ops import attempts, landed

    if not attempts.discarded(checker.project, checker.standing):
        return True
    if may_reopen and (gone := landed.reopen_what_is_gone(checker.project, checker.standing, "HEAD")):
        raise RefusedError(
            f"{said}\nThe plan cannot close, and task {some(list(gone))} is open again: `onplan run` had landed it "
            f"in {list(gone.values())[-1][:12]}, which is neither on that branch nor merged here.".strip()
        )
    return False


def review_and_complete(
    checker: Checker,
    judged: Standing,
    totals: Totals,
    said: str = "",
    *,
    host: Host | None = None,
    may_wait: bool = True,
    may_check: bool = True,
    will_retry: Callable[[str], object] | None = None,
) -> Standing:
    """For a plan whose checks have passed. Unless the caller `may_wait` for a reviewer, none is started.

    Code that changes under the reviewer is judged again, once: a project that never holds still must still end.
    """
    checker.follow(standing := reading.load(checker.project, judged.progress))
    if not _is_as_judged(standing, judged):
        return standing
    reader, earlier = _reader(checker.project, standing, host), standing.progress.reviews
    if not reader and not earlier.by:
        return _complete(checker, judged, totals)
    from onplan.core.verdict.review import to_review
    from onplan.ops import reviewing

    if earlier.subject == reviewing.subject_now(checker) and not (will_retry and will_retry(earlier.failure)):
        return _complete_unless_objected(checker, reviewing.dispute_unanswered(checker), judged, totals, said)
    if not to_review(standing):
        return _complete(checker, judged, totals)
    if not reader:
        reviewing.record_outdated(checker)
        return _complete(checker, judged, totals)
    if reader.hooked_host and (callers_host(checker.project) or not may_wait):
        return _await_review(checker, judged, reader.hooked_host, totals)  # the agent's shell is its own to spoil
    if not may_wait:
        return standing
    standing = reviewing.hold_review(checker, reader.by, reader.limits)
    failure = standing.progress.reviews.failure
    if not standing.remaining and failure == reviewing.MOVED != earlier.failure:
        return close_if_finished(checker, said, run_checks=may_check, host=host, will_retry=will_retry)
    if not standing.remaining and will_retry and will_retry(failure):
        return standing
    return _complete_unless_objected(checker, standing, judged, totals, said)


def _reader(project: Project, standing: Standing, host: Host | None) -> _Reader | None:
    """The approved command or host, else the host that did the work."""
    if not (reviewer := standing.contract.reviewer):
        return None
    if reviewer.command:
        return _Reader(by=reviewer.command, limits=reviewer)
    if host and reviewer.host in ("", host.name):
        return _Reader(by=host, limits=reviewer)
    seen = callers_host(project) or plans_host(project, standing.id)
    if not (name := reviewer.host or seen):
        return None
    from onplan.evidence.reviewer import Host

    return _Reader(by=Host(name), limits=reviewer, hooked_host=name if seen and not host else "")


def _complete_unless_objected(checker: Checker, now: Standing, judged: Standing, totals: Totals, said: str) -> Standing:
    sent_back = (index for index, state in enumerate(now.states) if state == "pending")
    if objected := [index for index in sent_back if judged.states[index] == "done"]:
        raise ObjectionError(f"{said}\n{telling.objections(now, objected)}".strip())
    return now if now.remaining else _complete(checker, judged, totals)


def _await_review(checker: Checker, judged: Standing, host: str, totals: Totals) -> Standing:
    due = ReviewDue(host=host, fingerprint=checker.fingerprint, totals=totals)
    if due.to_data() != judged.progress.review_due:
        checker.project.record(judged.id, due)
    return reading.load(checker.project, judged.progress)


def review_if_due(checker: Checker, host: Host) -> Standing:
    """It runs no check: they have passed, unless the code has changed since."""
    if checker.take_turn_or_wait():
        checker.follow(reading.load(checker.project, checker.standing.progress))
    if not (standing := checker.standing).awaits_review:
        return standing
    checker.look()
    due = ReviewDue.from_data(dict(standing.progress.review_due or {}))
    if due.fingerprint != checker.fingerprint:
        return standing
    return review_and_complete(checker, standing, due.totals, host=host, may_check=False)


def _is_as_judged(now: Standing, judged: Standing) -> bool:
    has_moved = (now.progress.moves, now.progress.contract) != (judged.progress.moves, judged.progress.contract)
    return now.is_enforced and not (has_moved or now.amendment)


def _complete(checker: Checker, judged: Standing, totals: Totals) -> Standing:
    project = checker.project
    with project.ledger:
        if not _is_as_judged(now := reading.load(project, judged.progress), judged):
            return now
        project.record(now.id, Completed(commit=checker.now.snapshot.head if checker.now else "", totals=totals))
        return reading.load(project, judged.progress)


def _refusal(standing: Standing, verdict: Verdict, opening: str) -> RefusedError:
    if verdict.reopened:
        names = [standing.tasks[index].id for index in sorted(verdict.reopened)]
        tasks = f"tasks {some(names)} are" if names[1:] else f"task {some(names)} is"
        failure = telling.failure(verdict.reopened[min(verdict.reopened)])
        return CheckFailedError(
            f"{opening}, and {tasks} open again: {failure}\n"
            f'Once that is mended: onplan done {word(names[0])} -m "what you fixed"\n'
            f"If the check itself is out of date, a person amends it, or waives it: onplan accept {word(names[0])}"
        )
    if verdict.failed:
        return CheckFailedError(
            f"{opening}: {telling.failure(verdict.failed[0])}\n"
            "Once that is mended: onplan done\nOnly a person can waive it, with: onplan accept"
        )
    return FlagError(f"{opening}: {telling.flags(verdict.unexplained, 'onplan done --explain WHY')}")
