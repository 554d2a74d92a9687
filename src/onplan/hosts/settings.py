"""Our entries in a settings file that the user also writes."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import getitem
from typing import Any

from onplan.hosts import jsontext
from onplan.hosts.jsontext import Location
from onplan.hosts.lines import is_hook_command


def with_ours(text: str, ours: dict[str, Any]) -> str:
    """Entries that are already right stay where they are: Codex trusts a hook by its position."""
    if text.strip() and _our_entries(jsontext.read(text), ours) == _our_entries(ours, ours):
        return text
    text = without_ours(text, ours)
    if not text.strip():
        return json.dumps(ours, indent=2) + "\n"
    for location, value in _missing(jsontext.read(text), ours, ()):
        text = jsontext.add(text, location, value)
    return text


def without_ours(text: str, ours: dict[str, Any]) -> str:
    """Empty if the file held nothing else."""
    if not _has_ours(text, ours):
        return text
    for location, _ in reversed(list(_locate(jsontext.read(text), ours, ()))):
        text = jsontext.remove(text, location)
    frame = {key: value for key, value in ours.items() if not isinstance(value, dict)}  # such as a version
    return "" if frame and text and jsontext.read(text) == frame else text


def _has_ours(text: str, ours: dict[str, Any]) -> bool:
    return "onplan" in text and bool(_our_entries(jsontext.read(text), ours))


def with_rules(text: str, rules: Sequence[str]) -> str:
    """Also those that the user has already, so that taking ours out leaves theirs."""
    wanted = {"permissions": {"allow": list(rules)}} if rules else {}
    for location, value in _missing(jsontext.read(text), wanted, ()):
        text = jsontext.add(text, location, value)
    return text


def without_rules(text: str, rules: Sequence[str]) -> str:
    permissions = jsontext.read(text).get("permissions") if rules else None
    allowed = permissions.get("allow") if isinstance(permissions, dict) else None
    last = {rule: index for index, rule in enumerate(allowed if isinstance(allowed, list) else ()) if rule in rules}
    for index in sorted(last.values(), reverse=True):
        text = jsontext.remove(text, ("permissions", "allow", index))
    return text


def commands_in(value: Any) -> Iterator[str]:
    """Our hooks' commands, anywhere in a file's JSON."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from commands_in(each)
    elif is_hook_command(value):
        yield value


def _our_entries(document: Any, ours: dict[str, Any]) -> list[str]:
    """A group that the user has added a handler to counts as it would without theirs."""
    entries = []
    for location, value in _locate(document, ours, ()):
        if len(location) > 2 and location[-2] == "hooks" and isinstance(location[-3], int):
            location, value = location[:-2], {**reduce(getitem, location[:-2], document), "hooks": [value]}
        entries.append(json.dumps([location[:-1], value], sort_keys=True))
    return sorted(entries)


def _locate(theirs: Any, ours: Any, location: Location) -> Iterator[tuple[Location, Any]]:
    """Our hook handlers, whichever release wrote them, and what `ours` files under onplan's name."""
    if isinstance(theirs, list):
        for index, each in enumerate(theirs):
            here = (*location, index)
            yield from [(here, each)] if _is_our_handler(each) else _locate(each, None, here)
    elif isinstance(theirs, dict):
        for key, each in theirs.items():
            here, counterpart = (*location, key), ours.get(key) if isinstance(ours, dict) else None
            yield from [(here, each)] if key == "onplan" and counterpart else _locate(each, counterpart, here)


def _is_our_handler(value: Any) -> bool:
    """A handler of ours, or a group of nothing else."""
    if not isinstance(value, dict):
        return False
    if isinstance(group := value.get("hooks"), list) and group:
        return all(map(_is_our_handler, group))
    return is_hook_command(value.get("command"))


def _missing(theirs: Any, ours: Any, location: Location) -> Iterator[tuple[Location, Any]]:
    if isinstance(ours, dict | list) and type(theirs) is not type(ours):
        kind = "an object" if isinstance(ours, dict) else "a list"
        raise ValueError(f"{'.'.join(map(str, location)) or 'it'} must be {kind}")
    if isinstance(ours, list):
        yield from (((*location, len(theirs)), each) for each in ours)
    elif isinstance(ours, dict):
        for key, each in ours.items():
            here = (*location, key)
            yield from _missing(theirs[key], each, here) if key in theirs else [(here, each)]
