"""What the issue's body and comments are made of: hidden markers, and fenced text that can be read back."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from onplan.core.inert import defused, fenced
from onplan.core.text import line

FENCED = r"^(?P<fence>`{3,})text\n(?P<text>(?s:.*?))\n(?P=fence)$"
_PIECE = 48_000
_INERT_JSON = {ord(char): f"\\u{ord(char):04x}" for char in "<>@#`"}


def title(text: str) -> str:
    return defused(line(text, 120))


def pieces(text: str) -> Iterator[str]:
    """`text` in parts that each fit a comment once fenced."""
    start = 0
    while start < len(text):
        size = _PIECE
        while len(fenced(text[start : start + size])) > _PIECE + 1000:
            size //= 2
        yield text[start : start + size]
        start += size


def marker(name: str, facts: Mapping[str, object]) -> str:
    """Facts for onplan, which GitHub does not show."""
    return f"<!-- onplan:{name} {json.dumps(facts, separators=(',', ':')).translate(_INERT_JSON)} -->"


def marker_pattern(name: str) -> str:
    return rf"<!-- onplan:{name} (?P<{name}>\{{[^<>\n]*\}}) -->"


def read_facts(text: str, template: Mapping[str, object]) -> dict[str, Any]:
    """A marker's facts. People can edit them, so only those of the type that `template` has are kept."""
    try:
        facts = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return {name: facts[name] for name, like in template.items() if type(facts.get(name)) is type(like)}


def tag_of(body: str | None, name: str) -> dict[str, Any]:
    """The plan and task that an issue's first marker of that name speaks of."""
    match = re.search(marker_pattern(name), body or "")
    return read_facts(match[name], {"plan": "", "task": ""}) if match else {}


def with_plain_line_ends(text: str | None) -> str:
    """A browser saves every line with a carriage return."""
    return re.sub(r"\r\n?", "\n", text or "")
