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
    is_heard: bool = False  # the model answered at least once
    cause: str = ""  # the host's own name for its error, and the HTTP status
    retrying: str = ""  # the error that it was waiting out when its output ended
    resets_at: float = 0  # when its usage limit ends, if it gave that as a number


def _events(output: str) -> Iterator[dict[str, Any]]:
    for text in output.split("\n"):
        try:
            parsed = json.loads(text)
        except ValueError:
            continue  # a warning, or the cut at the start of a long output
        # Where its user has chosen the verbose view, Claude Code prints a list of all events in place of the last.
        events = parsed if isinstance(parsed, list) else [parsed]
        yield from (event for event in events if isinstance(event, dict))


def read_plain(output: str) -> Answer:
    return Answer(output)


def read_claude(output: str) -> Answer:
    events = list(_events(output))
    result, said, quota = (_last(events, kind) for kind in ("result", "assistant", "rate_limit_event"))
    structured, limit = result.get("structured_output"), quota.get("rate_limit_info") or {}
    text = json.dumps(structured) if structured else result.get("result") or ""
    denials, last = result.get("permission_denials") or (), events[-1] if events else {}
    status = result.get("api_error_status")
    causes = (result.get("subtype"), said.get("error"), status and f"status {status}")
    return Answer(
        message=text,
        error=(text or result.get("subtype", "an error")) if result.get("is_error") else "",
        cost=result.get("total_cost_usd") or 0,
        denied=tuple(each["tool_input"].get("command") or each["tool_name"] for each in denials),
        is_heard=bool(result.get("total_cost_usd"))
        or (result.get("num_turns") or 0) > 1
        or any(each.get("type") == "assistant" and not each.get("error") for each in events),
        cause=" ".join(str(each) for each in causes if each),
        retrying=f"{last.get('error_status')} {last.get('error')}" if last.get("subtype") == "api_retry" else "",
        resets_at=(limit.get("resetsAt") or 0) if limit.get("status") == "rejected" else 0,
    )


def _last(events: Sequence[dict[str, Any]], kind: str) -> dict[str, Any]:
    return next((event for event in reversed(events) if event.get("type") == kind), {})


def read_codex(output: str) -> Answer:
    events = list(_events(output))
    items = [event["item"] for event in events if event.get("type") == "item.completed"]
    usages = [event.get("usage") or {} for event in events if event.get("type") == "turn.completed"]
    return Answer(
        message=next((item["text"] for item in reversed(items) if item["type"] == "agent_message"), ""),
        error=_last(events, "turn.failed").get("error", {}).get("message", ""),
        tokens=sum(usage.get(name, 0) for usage in usages for name in ("input_tokens", "output_tokens")),
        is_heard=any(item["type"] != "error" for item in items),
        retrying=_last(events[-1:], "error").get("message", ""),
    )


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
