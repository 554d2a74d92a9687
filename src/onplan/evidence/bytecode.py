"""Python trusts bytecode whose source has the same size and was written in the same second, even if it differs."""

from __future__ import annotations

import os

from onplan.evidence import private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def drop_stale_bytecode(tree: str, paths: Iterable[str]) -> None:
    """Removes the bytecode of `paths`, pytest's included, that is no newer than its source. Python makes it again."""
    modules: dict[str, set[str]] = {}
    for path in paths:
        if path.endswith(".py"):
            folder, _, name = path.rpartition("/")
            modules.setdefault(os.path.join(tree, folder), set()).add(name.removesuffix(".py"))
    for folder, names in modules.items():
        cache = os.path.join(folder, "__pycache__")
        for file in _files_in(cache):
            name, compiled = file.partition(".")[0], os.path.join(cache, file)
            if name in names and _changed_at(compiled) <= _changed_at(os.path.join(folder, f"{name}.py")):
                private.remove(compiled)


def _files_in(folder: str) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if name.endswith(".pyc")]
    except OSError:
        return []


def _changed_at(path: str) -> int:
    try:
        status = os.stat(path)
    except OSError:
        return 0
    return max(status.st_mtime_ns, status.st_ctime_ns)
