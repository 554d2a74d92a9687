"""What an installer says about its host, and where that host's files are."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from onplan.core.errors import InputError
from onplan.hosts import jsontext, shells

# The variable that moves each of these folders.
_MOVED_BY = {
    "~/.claude": "CLAUDE_CONFIG_DIR",
    "~/.codex": "CODEX_HOME",
    "~/.config": "XDG_CONFIG_HOME",
    "~/.continue": "CONTINUE_GLOBAL_DIR",
    "~/.copilot": "COPILOT_HOME",
    "~/.openclaw": "OPENCLAW_STATE_DIR",
    "~/.pi/agent": "PI_CODING_AGENT_DIR",
}


@dataclass(frozen=True)
class Places:
    """Files are named from the root of the work tree, or from `~/`."""

    tree: Path
    env: Mapping[str, str]
    folder: Path  # where the person is, and so where they would start a host
    may_ask: bool = True  # a host's own program, which can be slow to answer
    top: Path | None = None  # the root of the work tree, if `tree` is a folder below it

    def around(self) -> Places:
        """For a host that takes the folder in which it starts for the project."""
        return replace(self, tree=self.folder, top=self.top or self.tree)

    @property
    def home(self) -> Path:
        return Path(self.env.get("HOME") or Path.home())

    def path(self, name: str) -> Path:
        for folder, variable in _MOVED_BY.items():
            if self.env.get(variable) and Path(name).is_relative_to(folder):
                return Path(self.env[variable], Path(name).relative_to(folder))
        return self.home / name[2:] if name.startswith("~/") else self.tree / name

    def shown(self, path: Path) -> str:
        for prefix, base in (("", self.top or self.tree), ("~/", self.home)):
            if path.is_relative_to(base):
                return prefix + path.relative_to(base).as_posix()
        return str(path)

    def data(self, name: str) -> bytes:
        return path.read_bytes() if (path := self.path(name)).exists() else b""

    def text(self, name: str) -> str:
        data = self.data(name)
        return data.decode(json.detect_encoding(data), errors="surrogateescape")

    def setting(self, name: str, *keys: str) -> Any:
        """A value in one of the host's JSON files, or None."""
        try:
            return dig(jsontext.read(self.text(name).strip() or "{}"), *keys)
        except ValueError as error:
            raise self.unreadable(name, error) from None

    def unreadable(self, name: str, error: Exception) -> InputError:
        return InputError(f"{self.shown(self.path(name))} is not valid ({error}); fix it, then try again")

    def program(self, name: str) -> str | None:
        return shutil.which(name, path=self.env.get("PATH", ""))

    def nearest(self, by_folder: Mapping[str, Any]) -> Any:
        """What a table of folders says of the work tree, or of the closest folder above it."""
        resolved = {Path(folder).resolve(): value for folder, value in by_folder.items() if value is not None}
        return next((resolved[each] for each in (self.tree, *self.tree.parents) if each in resolved), None)


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


@dataclass(frozen=True)
class Setup:
    """The files of one install. The first of them holds the hooks."""

    merged: Mapping[str, dict[str, Any]] = field(default_factory=dict)  # JSON to add to the user's files
    owned: Mapping[str, str] = field(default_factory=dict)  # files that are ours alone
    rules: Sequence[str] = ()  # for `permissions.allow`, in the file that holds the hooks

    @property
    def hooks_file(self) -> str:
        return next(iter({**self.merged, **self.owned}))


@dataclass(frozen=True)
class Host:
    title: str
    tier: Literal["hard block", "follow-up", "notify only"]
    program: str
    signs: tuple[str, ...]  # files that show it is in use: in the project, or on this machine under `~/`
    setup: Callable[[bool], Setup]  # for the user, or else for the project
    advice: str = ""  # what is left for the person to do after an install
    limit: str = ""  # what the tier does not say
    allows_comments: bool = False
    looks_upward: bool = False  # started in a subfolder, it still finds the project's hooks
    permission: Callable[[Places, bool], str] = lambda places, user: ""  # whether it asks about onplan's commands
    has_plugin: Callable[[Places], bool] = lambda places: False
    # What keeps its hooks from running, each with the remedy. The flag: only the project has them.
    obstacles: Callable[[Places, bool], Iterable[str]] = lambda places, project_only: ()
    # For the self-test: how it starts a hook, and a stop's payload for a session and a folder.
    shell: shells.Shell = shells.from_javascript
    stop_payload: Callable[[str, str], dict[str, Any]] | None = None

    def is_on_this_machine(self, places: Places) -> bool:
        in_home = (places.path(sign).exists() for sign in self.signs if sign.startswith("~/"))
        return bool(places.program(self.program)) or any(in_home)

    def is_in_use(self, places: Places) -> bool:
        return self.is_on_this_machine(places) or any(places.path(sign).exists() for sign in self.signs)


def load_host(name: str) -> Host:
    host: Host = import_module(f"onplan.hosts.installers.{name}").HOST
    return host
