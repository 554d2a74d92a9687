"""Who is on a plan, and what each is doing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from onplan.core.standing import Standing
from onplan.ops.needs import Need
from onplan.project import leases
from onplan.project.project import Project
from onplan.reporting.accounts import Accounts

_EVENTS_READ = 40
_AT_WORK = "works on"


@dataclass
class Agent:
    name: str
    seen: int = 0
    last_event: int = 0
    tasks: list[int] = field(default_factory=list)
    doing: str = ""  # with its tasks

    @property
    def is_at_work(self) -> bool:
        return self.doing == _AT_WORK


def agents_of(project: Project, accounts: Accounts, needs: Sequence[Need]) -> list[Agent]:
    """Those who hold a task, then those who wrote the latest events."""
    standing, found = accounts.standing, dict[str, Agent]()
    for event in accounts.events(newest=_EVENTS_READ):
        if event.author.startswith("agent:"):
            name = event.author.removeprefix("agent:")
            found[name] = Agent(name, event.at, event.seq)
    for index, grade in enumerate(accounts.grades):
        if grade in ("in_progress", "ticked") and (task := standing.task_progress(index)).holder:
            name = "/".join(filter(None, (task.holder, task.part)))
            agent = found.setdefault(name, Agent(name))
            agent.doing = agent.doing or _doing(project, standing, agent, task.holder, needs)
            agent.tasks.append(index)
    return sorted(found.values(), key=lambda agent: (not agent.tasks, -agent.seen))


def _doing(project: Project, standing: Standing, agent: Agent, holder: str, needs: Sequence[Need]) -> str:
    """A claim outlasts the work on it."""
    if standing.progress.state != "open" or standing.away:
        return "was on"
    sessions = [project.ledger.session(key) for key in (holder, f"name:{holder}")]
    if any(session.pause for session in sessions):
        return "waits for you on"
    if any(need.kind == "stall" and need.agent == session.actor.author for need in needs for session in sessions):
        return "has stalled on"
    told = {session.id: max(session.answers_told, agent.last_event) for session in sessions}
    if any(answer.seq > told.get(answer.session, answer.seq) for answer in standing.progress.answers):
        return 'gets your answer once you tell it "continue", on'
    if not leases.is_live(project, holder):
        return "has gone quiet on"
    return "was interrupted on" if any(session.interrupted for session in sessions) else _AT_WORK
