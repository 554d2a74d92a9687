"""What comes back from an attempt: it lands, or the ledger learns why not."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from onplan.project import marking
from onplan.runner import uncommitted
from onplan.runner.attempts import Attempt
from onplan.runner.context import Run
from onplan.runner.job import STRIKES, Report, attempt_ref, first_line
from onplan.system.git import GitError

_SILENT = "WritebackRequiredError: the agent ended with no message, and a task needs one as its thought record"


def collect(run: Run) -> None:
    """Takes in the reports of the attempts that are over."""
    waiting = {attempt.token: attempt for attempt in run.attempts if not attempt.report}
    for token, report in run.engine.reports(waiting).items():
        attempt, repository = waiting[token], run.performer.repository
        ref = attempt_ref(run.standing.id, token)
        on_remote = report.pushed and repository.has_remote(run.options.remote)
        if on_remote:  # should this fail, the run ends and the report waits in the engine for the next
            repository.fetch(run.options.remote, f"+{ref}:{ref}")
        elif report.outcome == "lost":
            report.commit = repository.resolve(ref)
        if report.log:
            log = Path(run.project.root, attempt.log)
            log.parent.mkdir(parents=True, exist_ok=True)
            log.write_text(report.log, encoding="utf-8")
        if report.findings:
            file = Path(run.project.plan_file(run.standing.progress)).with_name("findings.md")
            uncommitted.merge_findings(repository, file, *report.findings)
        run.spent += report.cost
        run.attempts.receive(attempt, replace(report, log="", findings=[], has_findings=bool(report.findings)))
        run.engine.forget(token)
        if on_remote:
            with suppress(GitError):  # only litter is left behind
                repository.push(run.options.remote, f":{ref}")


def index_of(run: Run, attempt: Attempt) -> int | None:
    """The position of the attempt's task, unless a person has changed, skipped or taken it since."""
    standing = run.standing
    index = standing.keys.index(attempt.key) if attempt.key in standing.keys else None
    unchanged = index is not None and standing.tasks[index].digest == attempt.digest
    return index if index is not None and unchanged and run.holds(index) else None


def settle(run: Run, attempt: Attempt) -> None:
    report, index = attempt.report, index_of(run, attempt)
    assert report
    if report.outcome == "finished":
        contract = run.standing.progress.contract
        report = _land(run, attempt, report, index)
        if report.outcome == "interrupted" and run.reload().progress.contract != contract:
            return  # the plan was amended under us; the report keeps
        if report.outcome == "failed" and run.reload().progress.state in ("parked", "archived"):
            return
    with run.project.ledger:
        run.attempts.end(attempt, report)
        if is_question := report.outcome == "paused" and index is not None:
            run.block(attempt.key, f"the agent paused: {report.evidence}")
    if is_question or report.outcome == "scope":
        marking.write_marks(run.project, run.standing.progress, {attempt.key: "pending"})
    if report.outcome == "failed" and run.options.agent and run.options.agent["host"]:
        run.back_off(attempt.key, "the host failed")  # a rate limit or an outage may pass
    else:
        run.waits.pop(attempt.key, None)
    _announce(run, attempt, report)


def _land(run: Run, attempt: Attempt, report: Report, index: int | None) -> Report:
    if index is None:
        if commit := run.branch.landing_of(attempt.token, attempt.base):
            return replace(report, outcome="landed", commit=commit, evidence="")
        return replace(report, outcome="interrupted", evidence="its task was changed, skipped or taken over")
    if not report.message and all(note["verb"] == "pause" for note in report.notes):
        return replace(report, outcome="failed", evidence=_SILENT)
    denials, task = report.evidence, run.standing.rules(index)
    if denials and not report.changed and not task.checks:
        return replace(report, outcome="failed", evidence=f"it changed nothing, and {denials}")
    run.project.actor, attempt.task = run.actor_for(index), task.id
    try:
        with run.interrupts.immediate():
            result = run.landing.land(run.standing, attempt, report)
    finally:
        run.project.actor = run.runner
    if denials and result.outcome in STRIKES:
        result.evidence = f"{denials}, and {result.evidence}"
    return result


def _announce(run: Run, attempt: Attempt, report: Report) -> None:
    if report.outcome != "landed":
        what = f"attempt {attempt.number} {report.outcome.replace('_', ' ')}"
        run.say("warning", attempt.task, f"{what}: {first_line(report.evidence)}")
        if report.outcome in STRIKES:
            run.display.say("quiet", f"  log: {attempt.log}")
        elif report.commit:
            run.display.say("quiet", f"  its work is kept: git show {report.commit[:12]}")
        return
    run.say("good", attempt.task, f"landed as {report.commit[:7]} after {report.seconds:.0f} s")
    if report.evidence:
        run.display.say("warning", first_line(report.evidence))
