"""Installing into a host's files, and leaving them as they were."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from onplan.core.errors import InputError
from onplan.hosts import HOSTS
from onplan.hosts.guard import MARKER, write_guard
from onplan.hosts.texts import GENERATED
from onplan.store import files
from onplan.workflow.project import Project


@dataclass(frozen=True)
class Setup:
    """Paths are relative to the project, or to the home folder for a user-wide install."""

    merged: Mapping[str, dict[str, Any]] = field(default_factory=dict)  # JSON to add to the user's files
    owned: Mapping[str, str] = field(default_factory=dict)  # files that are ours alone


def install(project: Project, hosts: list[str], *, user: bool = False) -> list[str]:
    """Returns a line for each file changed."""
    changes: dict[Path, bytes | None] = {}
    for host in hosts or HOSTS:
        changes |= _changes(_base(project, user), _setup(host, user), remove=False)
    write_guard(project.env)
    return _apply(changes, _base(project, user))


def uninstall(project: Project, hosts: list[str], *, user: bool = False) -> list[str]:
    project.require_person("uninstall")
    changes: dict[Path, bytes | None] = {}
    for host in hosts or HOSTS:
        changes |= _changes(_base(project, user), _setup(host, user), remove=True)
    return _apply(changes, _base(project, user))


def _base(project: Project, user: bool) -> Path:
    return Path(project.env.get("HOME") or Path.home()) if user else Path(project.tree)


def _setup(host: str, user: bool) -> Setup:
    setup: Setup = import_module(f"onplan.hosts.installers.{host}").setup(user)
    return setup


def _changes(base: Path, setup: Setup, *, remove: bool) -> dict[Path, bytes | None]:
    """New contents, None for a file to delete. Nothing is written until every file has been read."""
    wanted: dict[Path, bytes | None] = {}
    for name, text in setup.owned.items():
        if not (base / name).exists() or GENERATED.encode() in (base / name).read_bytes():
            wanted[base / name] = None if remove else text.encode()
    for name, addition in setup.merged.items():
        wanted[base / name] = _merged_file(base / name, {} if remove else addition)
    return {
        path: new for path, new in wanted.items() if new != (path.read_bytes() if path.exists() else None)
    }


def _merged_file(path: Path, addition: dict[str, Any]) -> bytes | None:
    original = path.read_bytes() if path.exists() else None
    try:
        theirs = json.loads(original) if original and original.strip() else {}
        merged = _merge(_without_ours(theirs), addition)
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is not valid settings JSON ({error}); fix it, then try again") from None
    if merged == theirs:
        return original
    if not merged:
        return None
    text = (original or b"").decode(errors="replace")
    indent = match[1] if (match := re.search(r'\n([ \t]+)"', text)) else "  "
    rewritten = json.dumps(merged, indent=indent, ensure_ascii=False) + "\n"
    return rewritten.replace("\n", "\r\n" if "\r\n" in text else "\n").encode()


def _merge(theirs: Any, ours: Any) -> Any:
    if type(theirs) is not type(ours):
        raise TypeError(f"it has a {type(theirs).__name__} where a {type(ours).__name__} belongs")
    if isinstance(ours, dict):
        return {
            **theirs,
            **{key: _merge(theirs[key], each) if key in theirs else each for key, each in ours.items()},
        }
    return theirs + ours if isinstance(ours, list) else theirs


def _without_ours(value: Any) -> Any:
    """Drops our handlers, and the containers that held nothing else."""
    if isinstance(value, list):
        return [_without_ours(each) for each in value if not _is_ours(each)]
    if isinstance(value, dict):
        return {key: _without_ours(each) for key, each in value.items() if not _is_ours(each)}
    return value


def _is_ours(value: Any) -> bool:
    if isinstance(value, dict) and MARKER in str(value.get("command")):
        return True
    inner = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    containers = [each for each in inner if isinstance(each, dict | list)]
    return (
        bool(containers)
        and all(map(_is_ours, containers))
        and (len(containers) == len(inner) or "matcher" in value)
    )


def _apply(changes: Mapping[Path, bytes | None], base: Path) -> list[str]:
    done = []
    for path, content in changes.items():
        verb = "removed" if content is None else "updated" if path.exists() else "created"
        if content is None:
            _delete(path, base)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            files.replace(str(path.resolve()), content)  # settings are often links into a dotfiles folder
        done.append(f"{verb} {path.relative_to(base).as_posix()}")
    return done


def _delete(path: Path, base: Path) -> None:
    path.unlink()
    for folder in path.parents:
        if folder == base or any(folder.iterdir()):
            return
        folder.rmdir()
