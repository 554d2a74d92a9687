"""How each host is started headless to do a task.

A preset lets the host edit its worktree and check its work, and switches off neither its permissions nor its sandbox.
"""

from __future__ import annotations

import json
import shlex
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from onplan.core.errors import InputError
from onplan.core.session import REVIEWING_HOSTS
from onplan.core.text import line, word
from onplan.evidence.reviewer import Host, Purse
from onplan.runner import mailbox
from onplan.runner.job import Agent, Job
from onplan.runner.permissions import FILTERS, allowed_commands, parts_of
from onplan.system.headless import Answer, read_claude, read_codex, read_plain


@dataclass(frozen=True)
class Launch:
    job: Job
    tree: Path
    private: Path  # a folder that the agent may not write
    env: Mapping[str, str]

    def allowed(self) -> list[str]:
        return allowed_commands(self.tree, self.job.folder, self.job.checks, self.env)

    def file(self, name: str, text: str) -> str:
        """On Windows an argument passes through cmd.exe, which cuts it at `&&`."""
        (path := self.private / name).write_text(text, encoding="utf-8", errors="replace")
        return str(path)


def _claude(launch: Launch) -> list[str]:
    rules = [f"Bash({command}{rest})" for command in launch.allowed() for rest in ("", " *")]
    exact = (each for check in launch.job.checks for each in (check, *parts_of(check)))
    rules += [f"Bash({command})" for command in exact if "*" not in command]
    budget = ["--max-budget-usd", f"{launch.job.budget:.4f}"] if launch.job.budget else []
    return ["--settings", launch.file("settings.json", json.dumps({"permissions": {"allow": rules}})), *budget]


def _gemini(launch: Launch) -> list[str]:
    """`--policy` takes the place of the person's own policies, so those are named too, and they rank higher."""
    text = "".join(
        '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 0\n'
        f"commandPrefix = {json.dumps(commands, ensure_ascii=False)}\nallowRedirection = {may_redirect}\n"
        for commands, may_redirect in ((launch.allowed(), "true"), (FILTERS, "false"))
    )
    own = Path(launch.env.get("GEMINI_CLI_HOME") or launch.env.get("HOME") or Path.home(), ".gemini", "policies")
    return ["--policy", launch.file("policy.toml", text), *(["--policy", str(own)] if own.is_dir() else [])]


def _copilot(launch: Launch) -> list[str]:
    """Its rules name a program, and a sub-command only of those that it knows, such as git, npm, go and cargo."""
    commands = (words for words in map(str.split, [*launch.allowed(), *FILTERS]) if len(words) <= 2)
    plain = (" ".join(words) for words in commands if set("".join(words)).isdisjoint("&|<>^%()\"',"))
    return ["--allow-tool", "shell(onplan:*)", "shell(ruff:*)", *(f"shell({command}:*)" for command in plain)]


def _pointer(_: Launch) -> list[str]:
    """For a host that wants its prompt as an argument, where the brief may be too long."""
    return [f"Read the file {mailbox.FOLDER}/brief and do the task that it describes."]


@dataclass(frozen=True)
class Preset:
    command: str
    read: Callable[[str], Answer] = read_plain
    for_job: Callable[[Launch], list[str]] = lambda _: []
    reports_cost: bool = False
    has_shell: bool = True
    caches: tuple[str, ...] = ()  # variables for folders that its sandbox would not let tools write
    shortfall: str = ""  # what its agents cannot do, for them and for the person
    remedy: str = ""  # arguments for the host

    @property
    def program(self) -> str:
        return self.command.split()[0]


PRESETS = {
    "claude": Preset(
        "claude -p --output-format stream-json --verbose --permission-mode acceptEdits",
        read_claude,
        _claude,
        reports_cost=True,
    ),
    "codex": Preset(
        "codex exec --json --sandbox workspace-write",
        read_codex,
        caches=("GOCACHE", "UV_CACHE_DIR"),
        shortfall="Codex's sandbox has no network by default, so installs and tests that open a socket fail in it. "
        "The checks that decide run outside it.",
        remedy="-c sandbox_workspace_write.network_access=true",
    ),
    "gemini": Preset("gemini --approval-mode auto_edit --skip-trust", for_job=_gemini),
    "copilot": Preset(
        "copilot --silent --allow-tool write",
        for_job=_copilot,
        shortfall="Copilot allows most programs whole or not at all, so it runs `pytest`, `npm test` and `go test`, "
        "but nothing that starts with `python`, `node`, `sh` or `make`.",
        remedy="--allow-all-tools",
    ),
    "opencode": Preset("opencode run"),
    "pi": Preset("pi -p"),
    "continue": Preset("cn -p --allow Write --allow Edit --allow MultiEdit", for_job=_pointer),
    "cursor": Preset(
        "cursor-agent -p --trust --output-format text",
        for_job=_pointer,
        has_shell=False,
        shortfall="Cursor runs only the commands that its own settings allow, so tests may be refused.",
        remedy="--force",
    ),
    "kiro": Preset(
        "kiro-cli chat --no-interactive --trust-tools=fs_read,fs_write",
        for_job=_pointer,
        has_shell=False,
        shortfall="Kiro allows every command or none, so no test can be run before the checks that decide.",
        remedy="--trust-all-tools",
    ),
}
_ANY_COMMAND = Preset("")


def preset_of(agent: Agent | None) -> Preset:
    preset = PRESETS[agent["host"]] if agent and agent["host"] else _ANY_COMMAND
    is_mended = agent and preset.remedy and preset.remedy.split()[-1] in agent["arguments"]
    return replace(preset, shortfall="", has_shell=True) if is_mended else preset


def shortfall_of(agent: Agent | None) -> str:
    """What the person should know before the run starts."""
    preset = preset_of(agent)
    return f"{preset.shortfall} To allow more: --agent-args={word(preset.remedy)}" if preset.shortfall else ""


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


def command_line(agent: Agent, launch: Launch) -> str | list[str]:
    if not agent["host"]:
        return agent["command"]
    preset = PRESETS[agent["host"]]
    return [*preset.command.split(), *preset.for_job(launch), *agent["arguments"]]


def as_reviewer(agent: Agent | None, purse: Purse | None) -> Host | None:
    """The same host and model read the work."""
    if not agent or agent["host"] not in REVIEWING_HOSTS:
        return None
    named = (value for option, value in pairwise(agent["arguments"]) if option in ("-m", "--model"))
    return Host(name=agent["host"], model=next(named, ""), purse=purse)
