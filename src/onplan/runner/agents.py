"""How each host is started headless to do a task.

A preset lets the host edit its worktree, and switches off neither its permissions nor its sandbox.
"""

from __future__ import annotations

import json
import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from onplan.core.errors import InputError
from onplan.core.session import REVIEWING_HOSTS
from onplan.core.text import line
from onplan.evidence.reviewer import Host
from onplan.runner.job import Agent, Job
from onplan.store.places import STATE
from onplan.system.headless import Answer, read_claude, read_codex, read_plain


def _claude_limits(job: Job) -> list[str]:
    """The person approved the checks, so the agent may run them. A star in a rule would allow more."""
    commands = [check for check in job.checks if "*" not in check]
    commands += [f"onplan {verb}:*" for verb in ("pause", "note", "done")]
    settings = {"permissions": {"allow": [f"Bash({command})" for command in commands]}}
    return ["--settings", json.dumps(settings), *(["--max-budget-usd", f"{job.budget:.4f}"] if job.budget else [])]


def _pointer(job: Job) -> list[str]:
    """For a host that wants its prompt as an argument, where the brief may be too long."""
    return [f"Read the file {STATE}/mailbox/brief and do the task that it describes."]


@dataclass(frozen=True)
class Preset:
    command: str
    read: Callable[[str], Answer] = read_plain
    for_job: Callable[[Job], list[str]] = lambda _: []
    reports_cost: bool = False

    @property
    def program(self) -> str:
        return self.command.split()[0]


PRESETS = {
    "claude": Preset(
        "claude -p --output-format stream-json --verbose --permission-mode acceptEdits",
        read_claude,
        _claude_limits,
        reports_cost=True,
    ),
    "codex": Preset("codex exec --json --sandbox workspace-write", read_codex),
    "gemini": Preset("gemini --approval-mode auto_edit"),
    "copilot": Preset("copilot --silent --allow-tool write"),
    "opencode": Preset("opencode run"),
    "pi": Preset("pi -p"),
    "continue": Preset("cn -p --allow Write --allow Edit --allow MultiEdit", for_job=_pointer),
    "cursor": Preset("cursor-agent -p --output-format text", for_job=_pointer),
    "kiro": Preset("kiro-cli chat --no-interactive --trust-tools=fs_read,fs_write", for_job=_pointer),
}


def named_agent(host: str | None, command: str | None, arguments: str) -> Agent | None:
    if arguments and not host:
        raise InputError("--agent-args goes with --agent HOST; name the host")
    if command is not None and not command.strip():
        raise InputError("--agent-cmd is empty; give a shell command")
    try:
        more = shlex.split(arguments)
    except ValueError as error:
        raise InputError(f"--agent-args cannot be read ({error}): {line(arguments)}") from None
    return Agent(host=host or "", arguments=more, command=command or "") if host or command else None


def installed_agent() -> Agent | None:
    host = next((host for host, preset in PRESETS.items() if shutil.which(preset.program)), None)
    return named_agent(host, None, "")


def require_installed(agent: Agent) -> None:
    if agent["host"] and not shutil.which(program := PRESETS[agent["host"]].program):
        raise InputError(f"`{program}` is not on PATH; install it, or choose another with --agent")


def command_line(agent: Agent, job: Job) -> str | list[str]:
    if not agent["host"]:
        return agent["command"]
    preset = PRESETS[agent["host"]]
    return [*preset.command.split(), *preset.for_job(job), *agent["arguments"]]


def reader_for(agent: Agent) -> Callable[[str], Answer]:
    return PRESETS[agent["host"]].read if agent["host"] else read_plain


def as_reviewer(agent: Agent | None) -> Host | None:
    """The same host and model read the work."""
    if not agent or agent["host"] not in REVIEWING_HOSTS:
        return None
    named = (value for option, value in pairwise(agent["arguments"]) if option in ("-m", "--model"))
    return Host(name=agent["host"], model=next(named, ""))
