"""What a scratch copy needs and no snapshot has: installed environments, generated files, and a build cache."""

from __future__ import annotations

import os
import re
import shutil
import sys
from contextlib import suppress
from functools import cached_property

from onplan.core.hashing import digest
from onplan.evidence import private
from onplan.evidence.relocation import inside
from onplan.evidence.snapshots.names import without
from onplan.evidence.temporary import remove
from onplan.system.lock import take_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from contextlib import ExitStack

    from onplan.evidence.snapshots import Snapshots

# Only names that a build is known to write: any other ignored file may hold a secret.
_GENERATED = re.compile(r"(?:_*version_*\.pyi?|.*_pb2(?:_grpc)?\.pyi?|.*\.(?:so|pyd|pb\.go)|.*-env\.d\.ts)")
_LARGEST_GENERATED_BYTES = 64 << 20
_PACKAGE_STORES = (".pnpm", ".store", ".bun", ".deno")  # every other hidden folder in node_modules is a cache
_MOST_CARGO_CACHES = 4


class Borrower:
    def __init__(self, snapshots: Snapshots, tree: str, held: ExitStack) -> None:
        self._project, self._left_out, self._store = snapshots.tree, snapshots.left_out, snapshots.store
        self._tree, self._held = tree, held

    def furnish(self, folder: str, is_code: Callable[[str], bool]) -> None:
        """Adds to a new folder of the copy. What cannot be borrowed is done without: the check then fails."""
        with suppress(OSError):
            self._lend_cargo_cache(folder)
        with suppress(OSError), os.scandir(os.path.join(self._project, folder)) as entries:
            for entry in entries:
                path = f"{folder}/{entry.name}".removeprefix("/")
                if not is_code(path) and without([path], self._left_out):
                    with suppress(OSError):
                        self._borrow(entry, path)

    def _borrow(self, entry: os.DirEntry[str], path: str) -> None:
        target = os.path.join(self._tree, path)
        if not entry.is_dir():
            if (
                _GENERATED.fullmatch(entry.name)
                and entry.is_file()
                and entry.stat().st_size <= _LARGEST_GENERATED_BYTES
            ):
                shutil.copy2(entry.path, target)  # with its old time, so that a build makes it anew
        elif entry.name == "node_modules":
            self._rebuild_packages(path)
        elif entry.name.endswith(".egg-info"):
            shutil.copytree(entry.path, target)
        elif entry.name in (".venv", "venv") or os.path.isfile(os.path.join(entry.path, "pyvenv.cfg")):
            _link(entry.path, target)

    def _rebuild_packages(self, folder: str) -> None:
        """A real folder of links, so that caches are written in the copy and a workspace's links stay inside it."""
        os.mkdir(os.path.join(self._tree, folder))
        for name in os.listdir(os.path.join(self._project, folder)):
            path = f"{folder}/{name}"
            source, target = os.path.join(self._project, path), os.path.join(self._tree, path)
            if name.startswith(".") and name not in (".bin", *_PACKAGE_STORES) and os.path.isdir(source):
                continue
            if text := _link_text(source):
                copy_link(text, path, self._project, self._tree)
            elif os.path.isfile(source):
                shutil.copy2(source, target)
            elif name.startswith("@") or name == ".bin":
                self._rebuild_packages(path)
            else:
                _link(source, target)

    def _lend_cargo_cache(self, folder: str) -> None:
        """Cargo goes by the times of files, so a target folder serves one copy at a time."""
        target = os.path.join(self._tree, folder, "target")
        if not os.path.isfile(os.path.join(self._tree, folder, "Cargo.toml")) or os.path.lexists(target):
            return
        if cache := self._cargo_cache:
            _link(private.make_folder(os.path.join(cache, digest(folder)[:12])), target)

    @cached_property
    def _cargo_cache(self) -> str:
        """Empty if all are in use. The copy then builds from nothing."""
        for number in range(_MOST_CARGO_CACHES):
            cache = private.make_folder(os.path.join(self._store, "cargo", str(number)))
            if lock := take_lock(os.path.join(cache, "lock"), 0):
                self._held.callback(lock.close)
                return cache
        return ""


def copy_link(text: str, path: str, project: str, tree: str) -> None:
    """Makes the link that reads `text` at `path` in `project` anew in `tree`. It never leads into `project`."""
    aim = os.path.normpath(os.path.join(project, os.path.dirname(path), text))
    inner = inside(aim, project)
    if inner is None:
        inner = inside(os.path.realpath(aim), project)
    elif not os.path.isabs(text):
        _link(text, os.path.join(tree, path))
        return
    _link(aim if inner is None else os.path.join(tree, inner), os.path.join(tree, path))


def _link_text(path: str) -> str:
    try:
        return os.readlink(path).removeprefix("\\\\?\\")  # as Windows gives a junction's
    except (OSError, ValueError):
        return ""


def _link(aim: str, path: str) -> None:
    remove(path)
    if sys.platform == "win32" and os.path.isdir(folder := os.path.join(os.path.dirname(path), aim)):
        import _winapi

        _winapi.CreateJunction(folder, path)  # a link would need a privilege
    else:
        os.symlink(aim, path)
