"""Who is asking."""

from __future__ import annotations

from onplan.core.progress import TaskProgress
from onplan.core.record import Record

ANONYMOUS = "anonymous"


class Actor(Record):
    is_agent: bool = False
    session: str = ""
    subagent: str = ""
    name: str = ""
    whole_session: bool = False  # it stands for the session and all that work inside it
    pid: int = 0  # a process that lives as long as this actor does

    @property
    def holder(self) -> str:
        """Whom its claims belong to. Callers with no session and no name share one holder."""
        return self.session or self.name or ANONYMOUS

    @property
    def part(self) -> str:
        return self.subagent or (self.name if self.session else "")

    @property
    def author(self) -> str:
        if not self.is_agent:
            return "person"
        return "/".join(filter(None, (f"agent:{self.holder}", self.part)))

    def shares_claim(self, task: TaskProgress) -> bool:
        """A session and its sub-agent may finish each other's tasks; two sub-agents may not."""
        return task.holder == self.holder and (self.whole_session or not task.part or self.part in ("", task.part))
