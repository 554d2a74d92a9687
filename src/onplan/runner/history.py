"""What the ledger says about a task's earlier attempts."""

from __future__ import annotations

from dataclasses import dataclass, field

from onplan.core import facts
from onplan.core.brief import constraints
from onplan.core.standing import Standing
from onplan.project.project import Project
from onplan.runner.job import REFUSALS, STRIKES

_KINDS = ("dispatched", "attempted", "blocked", "reopened", "accepted", "answered")


@dataclass
class History:
    attempts: int = 0
    strikes: int = 0  # since a person last gave the task a new start
    last: facts.Attempted | None = None  # that was judged
    evidence: str = ""
    saved: str = ""  # the latest commit that did not land
    constraint: str = ""
    is_disputed: bool = False
    answers: list[str] = field(default_factory=list)


def history_of(project: Project, standing: Standing, index: int) -> History:
    history = History()
    for event in project.ledger.events(standing.id, task=standing.keys[index], kinds=_KINDS):
        match fact := event.fact:
            case facts.Dispatched():
                history.attempts = fact.attempt or history.attempts
            case facts.Attempted():
                _add_attempt(history, fact)
            case facts.Answered():
                history.answers += filter(None, [fact.text])
            case facts.Blocked():
                history.strikes = 0
            case facts.Reopened() if fact.is_work_gone:
                history.strikes = 0
            case facts.Reopened() if fact.is_objection:
                history.evidence = f"it landed, but {fact.reason}"
                history.is_disputed = True
            case facts.Reopened() if fact.failed_check:
                history.strikes += 1
                history.evidence = (
                    f"it landed, but {fact.reason}\n{_closing_output(project, standing, fact.failed_check)}"
                )
            case facts.Reopened() | facts.Accepted() if event.author == "person":
                history.strikes = 0
                history.answers += filter(None, [fact.reason])
    if standing.task_progress(index).violations:
        history.constraint = constraints(standing, index)
    return history


def _add_attempt(history: History, fact: facts.Attempted) -> None:
    outcome = fact.outcome
    history.strikes += outcome in STRIKES
    history.saved = "" if outcome == "landed" else fact.commit or history.saved
    if outcome in (*REFUSALS, "landed"):
        history.last = fact
    if outcome == "paused":
        history.evidence = f"it paused, saying: {fact.evidence}"
    elif outcome in REFUSALS:
        history.evidence = fact.evidence
    elif outcome != "landed" and fact.commit and not history.evidence:
        history.evidence = f"it was cut short, through no fault of its own: {fact.summary}"


def _closing_output(project: Project, standing: Standing, command: str) -> str:
    runs = (event.fact for event in project.ledger.latest_runs(standing.id))
    failed = (run for run in runs if isinstance(run, facts.Checked) and run.command == command and not run.passed)
    return "".join(run.output for run in failed)[-1500:]
