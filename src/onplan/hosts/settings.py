"""Our entries in a settings file that the user also writes."""

from __future__ import annotations

import json
from collections.abc import Iterator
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
    if not has_ours(text, ours):
        return text
    for location, _ in reversed(list(_locate(jsontext.read(text), ours, ()))):
        text = jsontext.remove(text, location)
    frame = {key: value for key, value in ours.items() if not isinstance(value, dict)}  # such as a version
    return "" if frame and text and jsontext.read(text) == frame else text


def has_ours(text: str, ours: dict[str, Any]) -> bool:
    return "onplan" in text and bool(_our_entries(jsontext.read(text), ours))


def commands_in(value: Any) -> Iterator[str]:
    """Our hooks' commands, anywhere in a file's JSON."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from commands_in(each)
    elif is_hook_command(value):
        yield value


def _our_entries(document: Any, ours: dict[str, Any]) -> list[str]:
    found = _locate(document, ours, ())
    return sorted(json.dumps([location[:-1], value], sort_keys=True) for location, value in found)


def _locate(theirs: Any, ours: Any, location: Location) -> Iterator[tuple[Location, Any]]:
    """Our hook handlers, whichever release wrote them, what `ours` files under onplan's name, and its rules."""
    if isinstance(theirs, list):
        for index, each in enumerate(theirs):
            here = (*location, index)
            is_ours = _is_our_handler(each) or (isinstance(each, str) and isinstance(ours, list) and each in ours)
            yield from [(here, each)] if is_ours else _locate(each, None, here)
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
