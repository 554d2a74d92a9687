"""Temporary folders that go even if we are killed: whoever makes the next one removes those that nobody holds."""

from __future__ import annotations

import os
import shutil
import sqlite3
import stat
import tempfile
import time
from contextlib import contextmanager, suppress

from onplan.system.lock import take_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_PREFIX = "onplan-scratch-"
_LOCK = ".onplan-lock"
_SECONDS_TO_TAKE_THE_LOCK = 60


@contextmanager
def temporary_folder(*, outside: str) -> Iterator[str]:
    """The owner's alone. Tools look for their settings in the folders above, so it is never inside `outside`."""
    project = os.path.join(os.path.realpath(outside), "")
    places = [
        os.path.realpath(place) for place in (tempfile.gettempdir(), "/tmp", "/var/tmp", os.path.dirname(outside))
    ]
    usable = (place for place in places if os.access(place, os.W_OK) and not (place + os.sep).startswith(project))
    parent = next(usable, places[0])
    _sweep(parent)
    folder = tempfile.mkdtemp(prefix=_PREFIX, dir=parent)
    lock = take_lock(os.path.join(folder, _LOCK), 0)
    try:
        yield folder
    finally:
        if lock:
            lock.close()
        with suppress(OSError):  # a later sweep tries again
            remove(folder)


def remove(path: str) -> None:
    """A file, a link or a whole folder, even a read-only one. No link is followed."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return
    if not _is_real_folder(status):
        os.unlink(path)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        _make_writable(path)
        shutil.rmtree(path)


def _is_real_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0)  # nor a Windows junction


def _make_writable(folder: str) -> None:
    os.chmod(folder, stat.S_IRWXU)
    for name in os.listdir(folder):
        status = os.lstat(path := os.path.join(folder, name))
        if _is_real_folder(status):
            _make_writable(path)
        elif os.name == "nt" and stat.S_ISREG(status.st_mode):
            os.chmod(path, stat.S_IWRITE)


def _sweep(parent: str) -> None:
    for name in os.listdir(parent):
        if name.startswith(_PREFIX):
            with suppress(OSError, sqlite3.Error):
                _remove_if_abandoned(os.path.join(parent, name))


def _remove_if_abandoned(folder: str) -> None:
    status = os.lstat(folder)
    is_ours = _is_real_folder(status) and status.st_uid == getattr(os, "getuid", lambda: 0)()
    is_old = time.time() - status.st_mtime > _SECONDS_TO_TAKE_THE_LOCK
    if is_ours and is_old and (lock := take_lock(os.path.join(folder, _LOCK), 0)):
        lock.close()
        remove(folder)
