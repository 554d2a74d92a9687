"""`review`: a review now, or the verdict that stands."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from onplan.core.contract import Reviewer
from onplan.core.errors import ObjectionError, RefusedError
from onplan.core.last_word import review_lines
from onplan.core.record import Record
from onplan.core.session import REVIEWING_HOSTS
from onplan.core.verdict.review import to_review
from onplan.evidence.reviewer import Host
from onplan.ops import closing, reviewing
from onplan.project import binding, reading, selection
from onplan.project.checker import Checker
from onplan.project.hosts_seen import plans_host
from onplan.project.project import Project
from onplan.project.unmerged import unmerged

if TYPE_CHECKING:
    from onplan.project.checker import Show


class TaskReview(Record):
    id: str
    verdict: str
    reason: str


class ReviewResult(Record):
    plan: str
    ok: bool  # all was reviewed as it is now, and no objection stands
    tasks: Sequence[TaskReview]
    summary: Sequence[str]


def review(project: Project, plan: str | None = None, *, host: str | None = None, show: Show = None) -> ReviewResult:
    """It spends the person's quota, so an agent only sees what stands. `host` goes before the approved reviewer."""
    standing = binding.enter(project, selection.current(project, plan))
    if not standing.approved:
        raise RefusedError("the plan is not approved, so there is nothing to review it against")
    with Checker(project, standing, show) as checker, suppress(ObjectionError):
        if not project.actor.is_agent:
            _review_now(checker, host)
    checker.look()
    standing = reading.load(project, standing.progress)
    tasks = [(task.id, standing.task_progress(index)) for index, task in enumerate(standing.tasks)]
    reviews = standing.progress.reviews
    waits = "The review starts when you end your turn." if standing.awaits_review else "There has been no review yet."
    is_reviewed = bool(reviews.by) and not reviews.failure and checker.fingerprint == reviews.fingerprint
    return ReviewResult(
        plan=standing.id,
        ok=is_reviewed and not any(task.objection for _, task in tasks),
        tasks=[
            TaskReview(id=name, verdict=each.review.verdict, reason=each.review.reason)
            for name, each in tasks
            if each.review
        ],
        summary=review_lines(standing, checker.fingerprint) or [waits],
    )


def _review_now(checker: Checker, host: str | None) -> None:
    project = checker.project
    checker.take_turn_or_wait()
    checker.follow(standing := reading.load(project, checker.standing.progress, thorough=True))
    if hint := unmerged(project, standing) or standing.away_warning:
        raise RefusedError(hint)
    reviews, reviewer = standing.progress.reviews, standing.contract.reviewer or Reviewer()
    stands = reviews.subject == reviewing.subject_now(checker) and not reviews.failure
    objections = (standing.task_progress(at).objection for at in range(len(standing.keys)))
    is_sent_back = reviews.by and standing.remaining and any(objections)
    if stands or is_sent_back:
        return
    if not to_review(standing):
        raise RefusedError("no task has been finished since the approval, so there is nothing to review")
    hooked = plans_host(project, standing.id) or (reviews.by if reviews.by in REVIEWING_HOSTS else "")
    name = host or reviewer.host or (hooked if standing.contract.reviewer else "")
    if not name and not reviewer.command:
        raise RefusedError(
            "no reviewer was approved, and no host has been seen; name one: onplan review --reviewer claude"
        )
    reviewing.hold_review(checker, Host(name) if host or not reviewer.command else reviewer.command, reviewer)
    closing.close_if_finished(checker)
