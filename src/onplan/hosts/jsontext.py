"""Editing a settings file in place: every byte that is not ours stays, comments included.

It reads JSON, and the comments, trailing commas, bare keys and single quotes that some hosts allow.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from onplan.core.limits import NESTING

Location = Sequence[str | int]

_BLANK = r"(?>\s|//[^\n]*|/\*.*?\*/)*+"
_TOKEN = re.compile(rf"""{_BLANK}("(?>[^"\\]|\\.)*+"|'(?>[^'\\]|\\.)*+'|[\w$+.-]+|.|\Z)""", re.DOTALL)
_CLOSERS = {"{": "}", "[": "]"}


@dataclass
class _Node:
    value: Any
    opens: int
    end: int
    start: int  # where its key starts, if it has one
    members: dict[str | int, _Node] = field(default_factory=dict)


def read(text: str) -> Any:
    """Raises ValueError for a text that no host could read."""
    return _find(text, ()).value


def add(text: str, location: Location, value: Any) -> str:
    """Adds a last member to a container. In a list, the location's last step is only a placeholder."""
    parent = _find(text, location[:-1])
    unit = found[1] if (found := re.search(r"\n([ \t]+)[\"'\w]", text)) else "  "
    newline = ("\r\n" if "\r\n" in text else "\n") + unit * len(location)
    key = f"{json.dumps(location[-1])}: " if isinstance(parent.value, dict) else ""
    member = key + json.dumps(value, indent=unit).replace("\n", newline)
    if not parent.members:  # written tight against the bracket, which tells `remove` whose container it is
        return text[: parent.opens + 1] + member + text[parent.opens + 1 :]
    end = max(each.end for each in parent.members.values())
    return f"{text[:end]},{newline}{member}{text[end:]}"


def remove(text: str, location: Location) -> str:
    """Undoes `add`, and takes along the containers that were made for the member."""
    if not location:
        return ""
    parent = _find(text, location[:-1])
    node = parent.members[location[-1]]
    before = [each.end for each in parent.members.values() if each.end <= node.start]
    if before:
        comma = next(_tokens(text, max(before))).start(1)
        gap = text[comma + 1 : node.start]
        return text[:comma] + (gap if gap.strip() else "") + text[node.end :]
    lead, rest = text[parent.opens + 1 : node.start], text[node.end : parent.end - 1]
    if lead.isspace() and not rest.strip(", \t\r\n"):
        return remove(text, location[:-1])
    following = next(_tokens(text, node.end))
    if following[1] == ",":
        return text[: node.start] + text[node.end : following.start(1)] + text[following.end() :].lstrip()
    return text[: node.start] + text[node.end :]


def _tokens(text: str, start: int) -> Iterator[re.Match[str]]:
    return _TOKEN.finditer(text, start)


def _find(text: str, location: Location) -> _Node:
    tokens = _tokens(text, 0)
    node = _parse(next(tokens), tokens, 0)
    _expect(next(tokens), "")
    for step in location:
        node = node.members[step]
    return node


def _parse(first: re.Match[str], tokens: Iterator[re.Match[str]], depth: int) -> _Node:
    if first[1] not in _CLOSERS or depth > NESTING:
        return _Node(_scalar(first), first.start(1), first.end(), first.start(1))
    members: dict[str | int, _Node] = {}
    is_object, closer = first[1] == "{", _CLOSERS[first[1]]
    while (token := next(tokens))[1] != closer:
        start, key = token.start(1), str(_scalar(token)) if is_object else len(members)
        if is_object:
            _expect(next(tokens), ":")
            token = next(tokens)
        members[key] = _parse(token, tokens, depth + 1)
        members[key].start = start
        if (token := next(tokens))[1] == closer:
            break
        _expect(token, ",")
    values = {key: member.value for key, member in members.items()}
    value = values if is_object else list(values.values())
    return _Node(value, first.start(1), token.end(), first.start(1), members)


def _scalar(token: re.Match[str]) -> Any:
    if not re.match(r"""[\w$+.-]|["'].""", token[1], re.DOTALL):
        raise _unexpected(token)
    try:
        return json.loads(token[1])
    except ValueError:
        return token[1].strip("'\"")


def _expect(token: re.Match[str], wanted: str) -> None:
    if token[1] != wanted:
        raise _unexpected(token)


def _unexpected(token: re.Match[str]) -> ValueError:
    number = token.string.count("\n", 0, token.start(1)) + 1
    return ValueError(f"unexpected {token[1][:20]!r} on line {number}" if token[1] else "it ends too soon")
