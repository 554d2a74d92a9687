"""Starting a reviewer: a person's command, or a host that can only read, in a folder with nothing in it."""

from __future__ import annotations

import json
import os
import re
import tempfile
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from onplan.core.text import line
from onplan.core.verdict.review import ANSWER_SCHEMA
from onplan.evidence.private import make_folder
from onplan.system import headless
from onplan.system.process import end_of, find_program

_CLAUDE = (
    "-p --safe-mode --setting-sources user --tools Read,Grep,Glob --permission-prompts none --no-session-persistence "
    "--output-format json"
)
# Without `--ignore-rules`, a rule of the user's could let a command write through the read-only sandbox.
_CODEX = (
    "exec --json -s read-only --ephemeral --disable hooks --ignore-rules --skip-git-repo-check "
    "-c approval_policy=never -c agents.enabled=false -c project_doc_max_bytes=0"
)
_MOST_ANCESTORS = 12
LEAST_DOLLARS = 0.0001  # the smallest budget that a host can be given


@dataclass
class Purse:
    """What is left of a limit that the review shares with other work."""

    dollars: float


@dataclass(frozen=True)
class Host:
    name: str
    model: str = ""
    pid: int = 0  # of a process of that host, or of one that it started
    purse: Purse | None = None


@dataclass(frozen=True)
class Setting:
    tree: str
    folder: str  # the plan's own
    private: str  # a folder that the working agent's sandbox cannot write
    env: Mapping[str, str]
    log: str


@dataclass(frozen=True)
class Said:
    text: str = ""
    failure: str = ""
    seconds: float = 0
    dollars: float = 0
    tokens: int = 0


def ask(reviewer: Host | str, brief: str, setting: Setting, seconds: float, dollars: float) -> Said:
    """A string is a shell command. Whatever goes wrong is the answer's `failure`."""
    if isinstance(reviewer, str) or not (purse := reviewer.purse):
        return _ask(reviewer, brief, setting, seconds, dollars)
    if purse.dollars < LEAST_DOLLARS:
        return Said(failure="the run's --max-cost is spent; run `onplan review` to have the work reviewed")
    said = _ask(reviewer, brief, setting, seconds, min(dollars, purse.dollars))
    purse.dollars -= said.dollars
    return said


def _ask(reviewer: Host | str, brief: str, setting: Setting, seconds: float, dollars: float) -> Said:
    env = {**headless.clean_environment(setting.env), "ONPLAN_DISABLED": "1", "ONPLAN_AGENT": "reviewer"}
    try:
        parent = None if isinstance(reviewer, str) else make_folder(setting.private)
        with tempfile.TemporaryDirectory(prefix="review-", dir=parent, ignore_cleanup_errors=True) as folder:
            (feed := Path(folder, "brief")).write_text(brief, encoding="utf-8", errors="replace")
            if isinstance(reviewer, str):
                return _said(reviewer, headless.read_plain, feed, setting.folder, env, setting.log, seconds)
            if not (program := _program(reviewer, setting)):
                return Said(failure=f"`{reviewer.name}` is not on PATH")
            where = make_folder(os.path.join(folder, "empty"))
            if reviewer.name == "claude":
                words, read = _claude(reviewer, setting, dollars), headless.read_claude
                env["CLAUDE_CODE_MAX_RETRIES"] = "2"  # or a lack of quota takes three minutes to show
            else:
                words, read = _codex(reviewer, env, Path(folder, "schema.json")), headless.read_codex
            return _said([program, *words], read, feed, where, env, setting.log, seconds)
    except OSError as error:
        return Said(failure=f"it could not be started ({error.strerror})")


def _said(
    command: str | list[str],
    read: Callable[[str], headless.Answer],
    feed: Path,
    folder: str,
    env: Mapping[str, str],
    log: str,
    seconds: float,
) -> Said:
    env, logged = {**env, "PWD": folder}, os.path.getsize(log) if os.path.exists(log) else 0
    ended, answer = headless.launch(command, read, brief=feed, folder=folder, env=env, log=log, timeout=seconds)
    failure = ""
    if ended.how != "exited":
        failure = "it ran out of time"
    elif ended.status or answer.error:
        last = line(end_of(log, min(2000, os.path.getsize(log) - logged)).strip().rpartition("\n")[2], 200)
        failure = line(answer.error, 300) or f"it exited {ended.status}{f' ({last})' if last else ''}"
    return Said(answer.message, failure, ended.seconds, answer.cost, answer.tokens)


def _claude(host: Host, setting: Setting, dollars: float) -> list[str]:
    limits = ["--max-budget-usd", f"{dollars:.4f}", *(["--model", host.model] if host.model else [])]
    return [*_CLAUDE.split(), *limits, "--add-dir", setting.tree, "--json-schema", json.dumps(ANSWER_SCHEMA)]


def _codex(host: Host, env: Mapping[str, str], schema: Path) -> list[str]:
    """Codex has no switch for all of the user's MCP servers, which could write."""
    schema.write_text(json.dumps(ANSWER_SCHEMA))
    home, servers = env.get("CODEX_HOME") or os.path.join(env.get("HOME") or Path.home(), ".codex"), {}
    with suppress(OSError, ValueError):
        servers = tomllib.loads(Path(home, "config.toml").read_text(encoding="utf-8")).get("mcp_servers", {})
    switches = [word for name in servers for word in ("-c", f"mcp_servers.{name}.enabled=false")]
    model = ["-m", host.model] if host.model else []
    return [*_CODEX.split(), *switches, *model, "--output-schema", str(schema), "-"]


def _program(host: Host, setting: Setting) -> str:
    """The very program that did the work, where the system says which. Else one on PATH, outside the project."""
    pid = host.pid
    with suppress(OSError, ValueError):
        for _ in range(_MOST_ANCESTORS if pid else 0):
            program = os.readlink(f"/proc/{pid}/exe")
            if re.search(rf"/{host.name}(?:\.exe)?$|/{host.name}/versions/[^/ ]+$", program):
                return program
            pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
    inside = os.path.join(setting.tree, "")
    path = [
        each
        for each in os.get_exec_path(setting.env)
        if os.path.isabs(each) and not f"{each}{os.sep}".startswith(inside)
    ]
    return find_program(host.name, {**setting.env, "PATH": os.pathsep.join(path)})
