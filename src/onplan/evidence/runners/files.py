"""Reading a project's files, any of which may be missing or malformed."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_MOST_BYTES = 2 << 20
_FOREIGN = frozenset(("node_modules", "__pycache__", "site-packages", "vendor", "target"))


def text_of(*parts: str) -> str:
    path = os.path.join(*parts)
    try:
        if not os.path.isfile(path):  # opening a named pipe would wait for ever
            return ""
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MOST_BYTES)
    except OSError:
        return ""


def json_of(*parts: str) -> dict[str, Any]:
    import json

    try:
        data = json.loads(text_of(*parts))
    except (ValueError, RecursionError):
        return {}
    return table(data)


def toml_of(*parts: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text_of(*parts))
    except (ValueError, RecursionError):
        return {}


def table(data: object, *keys: str) -> dict[str, Any]:
    """The table that these keys lead to, or an empty one."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def strings(data: object) -> list[str]:
    return [each for each in data if isinstance(each, str)] if isinstance(data, list) else []


def upward(folder: str) -> Iterator[str]:
    """`folder` and those above it, as far as the root of its repository."""
    while True:
        yield folder
        parent = os.path.dirname(folder)
        if parent == folder or os.path.exists(os.path.join(folder, ".git")):
            return
        folder = parent


def nearest(folder: str, name: str) -> str:
    """The closest folder that has a file of this name, or nothing."""
    return next((each for each in upward(folder) if os.path.isfile(os.path.join(each, name))), "")


def source_files(root: str, ending: str) -> Iterator[str]:
    """The project's own files, without hidden folders, environments and installed packages."""
    for folder, folders, names in os.walk(root):
        if "pyvenv.cfg" in names or "conda-meta" in folders:
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _FOREIGN)
        yield from (os.path.join(folder, name) for name in sorted(names) if name.endswith(ending))


def folders_matching(root: str, patterns: list[str], holding: str) -> list[str]:
    """The members of a workspace. A pattern that starts with `!` takes some out again."""
    import glob

    found: dict[str, None] = {}
    for pattern in patterns:
        if "**" in pattern:  # a recursive glob would search every installed package
            base = os.path.join(root, pattern.lstrip("!").partition("**")[0])
            tail = pattern.rpartition("**/")[2].strip("*/")
            files = [path for path in source_files(base, holding) if tail in os.path.relpath(path, root)]
        else:
            files = sorted(glob.glob(os.path.join(glob.escape(root), pattern.lstrip("!"), holding)))
        for folder in (os.path.normpath(os.path.dirname(path)) for path in files):
            if pattern.startswith("!"):
                found.pop(folder, None)
            else:
                found[folder] = None
    return list(found)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))
