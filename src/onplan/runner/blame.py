"""Whose fault it is that an agent ended as it did: the host's, or its own. Nothing here touches anything."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

from onplan.core.text import line, some
from onplan.runner import trouble
from onplan.runner.job import AttemptResult, Report, stopped
from onplan.system.headless import Answer
from onplan.system.process import Ended

_TRY_LATER, _CANNOT_RUN = 75, (126, 127)  # exit statuses, as sysexits.h and the shell have them
_AT_ONCE = 30  # seconds, within which a host that shows us no events is taken not to have reached its model
_CURT = 400  # characters


@dataclass(frozen=True)
class Exit:
    ended: Ended
    answer: Answer
    output: str  # the end of all that it printed
    text: str  # how it ended, in words
    is_preset: bool  # a known host, whose exit status the agent cannot set
    has_events: bool


def blame(end: Exit, now: datetime) -> Report:
    ended, answer = end.ended, end.answer
    if ended.how == "interrupted":
        return stopped(has_begun=True)
    if ended.how == "exited" and not ended.status and not answer.error:
        return Report("finished", f"the host's permissions refused {some(answer.denied)}" if answer.denied else "")
    if "max_budget" in answer.cause:
        return Report("interrupted", "it spent its share of --max-cost")
    text = f"the host failed: {line(answer.error, 1000)}" if answer.error else end.text
    if trouble.is_of_the_task(f"{answer.cause} {answer.error or end.output[-300:]}") and ended.how == "exited":
        return Report("failed", text)
    if found := _trouble_of(end, now):
        return found
    if ended.how == "timed_out":
        return Report("timed_out", text)
    if end.is_preset:  # one that fails before its model has spoken is badly started or broken
        has_started = answer.is_heard or (not end.has_events and ended.seconds > _AT_ONCE)
        return Report("failed" if has_started else "not_started", text)
    return Report("not_started" if ended.status in _CANNOT_RUN else "failed", text)


def _trouble_of(end: Exit, now: datetime) -> Report | None:
    answer, tail = end.answer, end.output[-1000:]
    if not end.is_preset and end.ended.status == _TRY_LATER:
        return _report("host_limit", tail.strip().rpartition("\n")[2] or end.text, now)
    if words := answer.error or answer.retrying:
        kind = trouble.trouble_in(f"{answer.cause}\n{words}")
        return _report(kind, words, now, resets_at=answer.resets_at) if kind else None
    if answer.is_heard or not (kind := trouble.trouble_in(words := trouble.complaint_in(end.output))):
        return None
    if trouble.is_of_a_model(words) or (end.is_preset and end.ended.how == "exited"):
        return _report(kind, words, now, context=tail)
    # The project's own server or database may say the same, so this is worth a short wait and no more.
    return Report("host_outage", line(words, 600), is_guess=True)


def in_hindsight(report: Report, now: datetime) -> Report:
    """Once it is known what the agent changed."""
    has_worked = report.changed or report.kept or report.findings or report.notes
    found = None
    if report.outcome == "not_started" and has_worked:
        found = Report("failed", report.evidence)
    is_curt = report.seconds < _AT_ONCE and len(report.message) < _CURT and not (report.cost or report.tokens)
    if report.outcome == "finished" and is_curt and not has_worked:  # a pipe may have hidden the host's exit status
        words = trouble.complaint_in(report.message)
        if (kind := trouble.trouble_in(words)) and trouble.is_of_a_model(words) and trouble.opens_as_error(words):
            found = _report(kind, words, now)
    if not found:
        return report
    return replace(report, outcome=found.outcome, evidence=found.evidence, resets_at=found.resets_at)


def trouble_of_review(failure: str, now: datetime) -> Report | None:
    kind = trouble.passing_trouble_in(failure)
    return _report(kind, failure, now) if kind else None


def _report(kind: AttemptResult, words: str, now: datetime, *, resets_at: float = 0, context: str = "") -> Report:
    if kind == "host_limit" and not resets_at:
        resets_at = trouble.reset_in(f"{words}\n{context}", now)
    return Report(kind, line(words, 600), resets_at=resets_at)
