"""What comes back from an attempt: it lands, or the ledger learns why not."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from onplan.project import marking
from onplan.runner import carried
from onplan.runner.context import Run
from onplan.runner.flights import Flight
from onplan.runner.job import STRIKES, Report, attempt_ref, first_line
from onplan.system.git import GitError

_SILENT = "WritebackRequiredError: the agent ended with no message, and a task needs one as its thought record"


def collect(run: Run) -> None:
    """Takes in the reports of the attempts that are over."""
    waiting = {flight.token: flight for flight in run.flights if not flight.report}
    for token, report in run.engine.reports(waiting).items():
        flight, repository = waiting[token], run.workshop.repository
        ref = attempt_ref(run.standing.id, token)
        on_remote = report.pushed and repository.has_remote(run.options.remote)
        if on_remote:  # should this fail, the run ends and the report waits in the engine for the next
            repository.fetch(run.options.remote, f"+{ref}:{ref}")
        elif report.outcome == "lost":
            report.commit = repository.resolve(ref)
        if report.log:
            log = Path(run.project.root, flight.log)
            log.parent.mkdir(parents=True, exist_ok=True)
            log.write_text(report.log, encoding="utf-8")
        if report.findings:
            file = Path(run.project.plan_file(run.standing.progress)).with_name("findings.md")
            carried.merge_findings(repository, file, *report.findings)
        run.spent += report.cost
        run.flights.receive(flight, replace(report, log="", findings=[]))
        run.engine.forget(token)
        if on_remote:
            with suppress(GitError):  # only litter is left behind
                repository.push(run.options.remote, f":{ref}")


def index_of(run: Run, flight: Flight) -> int | None:
    """The position of the flight's task, unless a person has changed, skipped or taken it since."""
    standing = run.standing
    index = standing.keys.index(flight.key) if flight.key in standing.keys else None
    unchanged = index is not None and standing.tasks[index].digest == flight.digest
    return index if index is not None and unchanged and run.holds(index) else None


def settle(run: Run, flight: Flight) -> None:
    report, index = flight.report, index_of(run, flight)
    assert report
    if report.outcome == "finished":
        contract = run.standing.progress.contract
        report = _land(run, flight, report, index)
        if report.outcome == "interrupted" and run.reload().progress.contract != contract:
            return  # the plan was amended under us; the report keeps
        if report.outcome == "failed" and run.reload().progress.state in ("parked", "archived"):
            return
    with run.project.ledger:
        run.flights.end(flight, report)
        if is_question := report.outcome == "paused" and index is not None:
            run.block(flight.key, f"the agent paused: {report.evidence}")
    if is_question or report.outcome == "scope":
        marking.write_marks(run.project, run.standing.progress, {flight.key: "pending"})
    if report.outcome == "failed" and run.options.agent and run.options.agent["host"]:
        run.back_off(flight.key, "the host failed")  # a rate limit or an outage may pass
    else:
        run.waits.pop(flight.key, None)
    _announce(run, flight, report)


def _land(run: Run, flight: Flight, report: Report, index: int | None) -> Report:
    if index is None:
        if commit := run.branch.landing_of(flight.token, flight.base):
            return replace(report, outcome="landed", commit=commit, evidence="")
        return replace(report, outcome="interrupted", evidence="its task was changed, skipped or taken over")
    if not report.message and all(note["verb"] == "pause" for note in report.notes):
        return replace(report, outcome="failed", evidence=_SILENT)
    denials, task = report.evidence, run.standing.rules(index)
    if denials and not report.changed and not task.checks:
        return replace(report, outcome="failed", evidence=f"it changed nothing, and {denials}")
    run.project.actor, flight.task = run.actor_for(index), task.id
    try:
        with run.interrupts.immediate():
            result = run.landing.land(run.standing, flight, report)
    finally:
        run.project.actor = run.runner
    if denials and result.outcome in STRIKES:
        result.evidence = f"{denials}, and {result.evidence}"
    return result


def _announce(run: Run, flight: Flight, report: Report) -> None:
    if report.outcome != "landed":
        what = f"attempt {flight.attempt} {report.outcome.replace('_', ' ')}"
        run.say("warning", flight.task, f"{what}: {first_line(report.evidence)}")
        if report.outcome in STRIKES:
            run.display.say("quiet", f"  log: {flight.log}")
        elif report.commit:
            run.display.say("quiet", f"  its work is kept: git show {report.commit[:12]}")
        return
    run.say("good", flight.task, f"landed as {report.commit[:7]} after {report.seconds:.0f} s")
    if report.evidence:
        run.display.say("warning", first_line(report.evidence))
