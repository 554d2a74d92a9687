"""Starting a host with nobody at it, to do a task or to review one, and reading what it answers."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from onplan.core.actor import AGENT_VARIABLES
from onplan.system.git import without_git_variables
from onplan.system.process import Ended, supervise

_INHERITED = {
    *AGENT_VARIABLES,
    *"CLAUDE_PID CLAUDE_PROJECT_DIR CLAUDE_CODE_ENTRYPOINT PWF_PLAN_ROOT PLAN_ID".split(),
    *"ONPLAN_SUBAGENT ONPLAN_CONSTRAINT ONPLAN_DATABASE_URL ONPLAN_HOST_PID".split(),
}


@dataclass(frozen=True)
class Answer:
    message: str = ""
    error: str = ""
    cost: float = 0
    tokens: int = 0  # where the host counts no money
    denied: tuple[str, ...] = ()  # what the host's permissions refused


def _events(output: str) -> Iterator[dict[str, Any]]:
    for text in output.split("\n"):
        try:
            event = json.loads(text)
        except ValueError:
            continue  # a warning, or the cut at the start of a long output
        if isinstance(event, dict):
            yield event


def read_plain(output: str) -> Answer:
    return Answer(output)


def read_claude(output: str) -> Answer:
    result = [{}, *(event for event in _events(output) if event.get("type") == "result")][-1]
    structured = result.get("structured_output")
    text = json.dumps(structured) if structured else result.get("result") or ""
    denials = result.get("permission_denials") or ()
    return Answer(
        message=text,
        error=(text or result.get("subtype", "an error")) if result.get("is_error") else "",
        cost=result.get("total_cost_usd") or 0,
        denied=tuple(each["tool_input"].get("command") or each["tool_name"] for each in denials),
    )


def read_codex(output: str) -> Answer:
    message, error, tokens = "", "", 0
    for event in _events(output):
        if event.get("type") == "item.completed" and event["item"]["type"] == "agent_message":
            message = event["item"]["text"]
        elif event.get("type") == "turn.failed":
            error = event["error"]["message"]
        elif event.get("type") == "turn.completed":
            tokens += sum((event.get("usage") or {}).get(name, 0) for name in ("input_tokens", "output_tokens"))
    return Answer(message, error, tokens=tokens)


def clean_environment(env: Mapping[str, str]) -> dict[str, str]:
    """Without what would tie a child to the session that started us, or to the person's checkout."""
    return {name: value for name, value in without_git_variables(env).items() if name not in _INHERITED}


def launch(
    command: str | Sequence[str],
    read: Callable[[str], Answer],
    *,
    brief: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    env: Mapping[str, str],
    log: str | os.PathLike[str],
    timeout: float,
    stop: threading.Event | None = None,
) -> tuple[Ended, Answer]:
    """The file `brief` is its standard input. Nothing that it starts outlives it, or us."""
    feed = os.fspath(brief)
    ended = supervise(command, folder=folder, env=env, feed=feed, log=log, timeout=timeout, stop=stop, is_agent=True)
    return ended, read(ended.output)
