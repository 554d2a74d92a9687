"""What an adapter tells onplan, and what it gets back."""

from __future__ import annotations

from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Literal

    Kind = Literal[
        "start",  # a session starts, resumes, or goes on after a clear or a compaction
        "cleared",  # this session's conversation was cleared; a successor will start
        "compacting",  # on a host that fires nothing afterwards: the next reply that can carry it has the brief
        "brief",  # the host asks for the brief, to put in every request
        "prompt",
        "stop",
        "continuity",  # a turn begins on a host that cannot hold: how did the last one end?
        "shell",  # before a command runs
        "edit",  # before an edit tool runs
        "mcp",  # before one of onplan's MCP tools runs
        "schedule",  # before the agent schedules a prompt for itself
        "after_tool",  # only a chance to speak
        "failure",  # a command failed
        "lookup",  # the agent read something on the web
        "subagent_start",
        "subagent_stop",
        "dispatched",  # a background sub-agent was launched
        "plan_proposed",  # the agent is about to show a plan-mode plan
        "plan_accepted",
        "question",  # before a question card is shown
        "answer",  # after it, whatever became of it
    ]


class HookEvent(Record):
    kind: Kind
    session: str
    folder: str  # somewhere in the project
    host: str = ""
    subagent: str = ""
    pid: int = 0  # the host's process, if the adapter is sure of it
    plan_mode: bool = False
    can_inform: bool = True  # context in the reply will reach the model
    cwd: str = ""  # what relative paths start from, if not `folder`

    after_clear: bool = False  # start
    prompt: str = ""  # prompt, schedule
    from_person: bool = True  # prompt: false for the host's own notifications

    command: str = ""  # shell, failure; for mcp, the tool and its task, as in "done 3"
    paths: Sequence[str] = ()  # edit
    shell_knows_session: bool = True
    is_allowed: bool = False  # shell: it is the agent's own command, and only the hook's answer can tell the host so
    hook_files: Sequence[str] = ()  # where this host's hooks are set, relative to the project or home
    error: str = ""  # failure

    child: str = ""  # dispatched
    model: str = ""  # stop
    stamp: str = ""  # stop: the same for every hook that one stop fires, such as a plugin's and a project's
    tentative: bool = False  # stop: the host cannot tell yet whether it is one, so nothing is recorded
    running: Sequence[str] = ()  # stop: the sub-agents that will wake this session when they end
    background_jobs: Mapping[str, str] = {}  # stop: the commands that will, by id
    scheduled: Sequence[str] = ()  # stop: the prompts that the agent has scheduled

    plan: str = ""  # plan_accepted; or prompt, if sending it is how a person accepts that plan
    # For a host that reports an accepted plan only in the transcript of the session after a clear.
    read_accepted_plan: Callable[[], str] | None = None

    questions: Sequence[Sequence[str]] = ()  # question: the labels of each question's options
    answers: Sequence[str] = ()  # answer: only what the person chose or typed


class Reply(Record):
    context: str = ""  # for the model
    deny: str = ""  # the reason why the tool may not run
    hold: str = ""  # the reason why the agent may not stop
    notice: str = ""  # for the person
    withhold: str = ""  # for the person, in place of all the rest, on a host that can keep a prompt from the model

    def __add__(self, other: Reply) -> Reply:
        fields = {**vars(self), **vars(other)}
        return Reply(**{name: f"{getattr(self, name)}\n{getattr(other, name)}".strip() for name in fields})
