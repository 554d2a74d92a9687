"""Who is asking."""

from __future__ import annotations

from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from onplan.core.progress import TaskProgress

ANONYMOUS = "anonymous"
SESSION_VARIABLES = (
    "ONPLAN_SESSION",
    "CODEX_SESSION_ID",
    "COPILOT_AGENT_SESSION_ID",
    "PI_SESSION_ID",
    "CLAUDE_CODE_SESSION_ID",
)
AGENT_VARIABLES = (
    *SESSION_VARIABLES,
    "ONPLAN_AGENT",
    "ONPLAN_TASK",
    "AI_AGENT",
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCLAW_SHELL",
    "OPENCODE",
    "PI_CODING_AGENT",
)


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


def actor_from(env: Mapping[str, str]) -> Actor:
    session = next(filter(None, map(env.get, SESSION_VARIABLES)), "")
    thread, pid = env.get("CODEX_THREAD_ID", ""), env.get("CLAUDE_PID", "")
    in_codex = session == env.get("CODEX_SESSION_ID")
    return Actor(
        is_agent=any(map(env.get, AGENT_VARIABLES)),
        session=session,
        subagent=env.get("ONPLAN_SUBAGENT", thread if in_codex and thread != session else ""),
        name=env.get("ONPLAN_AGENT", ""),
        pid=int(pid) if pid.isdecimal() and session == env.get("CLAUDE_CODE_SESSION_ID") else 0,
    )
