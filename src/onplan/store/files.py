"""Reading a plan file within its limit, and replacing a file so that it is not torn."""

from __future__ import annotations

import os
import stat
import sys
import time

from onplan.core.errors import InputError
from onplan.core.limits import PLAN_BYTES
from onplan.core.text import line

TEMPORARY_SUFFIX = ".onplan-tmp"


def read_limited(path: str, name: str) -> bytes:
    """The bytes of the input file at `path`, which messages call `name`."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{line(name)} is not a file; name the plan file itself")
        if status.st_size > PLAN_BYTES:
            raise InputError(f"{line(name)} is too large: the limit is {PLAN_BYTES // 1_000_000} MB")
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        raise InputError(f"{line(name)} does not exist; check the path") from None
    except OSError as error:
        raise InputError(f"{line(name)} cannot be read: {error.strerror}") from None


def read_own(path: str) -> str:
    """A small file that onplan wrote, or nothing if it is absent."""
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return ""


def replace(path: str, content: bytes, *, durable: bool = False, unless_changed_from: bytes | None = None) -> bool:
    """Puts `content` at `path` in one step, keeping the file's owner and permissions.

    False, with nothing written, if the file no longer holds `unless_changed_from`.
    """
    # A durable file is written under the ledger's lock, so one name will do, and a crash leaves no litter.
    temporary = f"{path}{'' if durable else f'.{os.getpid()}.{id(content)}'}{TEMPORARY_SUFFIX}"
    _discard(temporary)
    try:
        with open(temporary, "xb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if os.path.exists(path):
            _copy_ownership(os.stat(path), temporary)
        # Looked at last of all, since an editor takes no lock.
        if unless_changed_from is not None and read_limited(path, path) != unless_changed_from:
            return False
        _move(temporary, path, content)
        return True
    finally:
        _discard(temporary)


def _move(temporary: str, path: str, content: bytes) -> None:
    """Windows replaces no file that anyone has open. A hook soon closes it. An editor may not, but lets us write."""
    for pause in (0.01, 0.03, 0.1, 0):
        try:
            return os.replace(temporary, path)
        except PermissionError:
            if sys.platform != "win32":
                raise
            time.sleep(pause)
    with open(path, "r+b") as file:
        file.write(content)
        file.truncate()
    return None


def is_held_open(path: str, error: OSError) -> bool:
    """Whether writing failed only because another program, on Windows, shares the file with nobody."""
    return sys.platform == "win32" and isinstance(error, PermissionError) and os.access(path, os.W_OK)


def _copy_ownership(status: os.stat_result, path: str) -> None:
    os.chmod(path, stat.S_IMODE(status.st_mode))
    if sys.platform != "win32":
        try:
            os.chown(path, status.st_uid, status.st_gid)
        except OSError:
            return  # only root may give a file away, and only root could have taken it


def keep_to_owner(path: str) -> bool:
    """Takes away every right but the owner's. False if there was none to take, or we may not."""
    try:
        mode = stat.S_IMODE(os.stat(path).st_mode)
        if sys.platform == "win32" or not mode & 0o077:  # on Windows, a folder's rights come from its parent
            return False
        os.chmod(path, mode & ~0o077)
    except OSError:
        return False
    return True


def make_own_folder(path: str) -> None:
    """Nobody else may enter it. If they could until now, they also lose the files that lie directly in it."""
    if not os.path.isdir(path):
        os.makedirs(path, 0o777 if sys.platform == "win32" else 0o700, exist_ok=True)
    if keep_to_owner(path):
        with os.scandir(path) as entries:
            for entry in entries:
                if not entry.is_symlink():
                    keep_to_owner(entry.path)


def _discard(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)


def is_inside(path: str, folder: str) -> bool:
    """Both must be real paths."""
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))


def relative(path: str, folder: str) -> str:
    """`path` from `folder` with forward slashes, or unchanged if it lies outside."""
    return os.path.relpath(path, folder).replace(os.sep, "/") if is_inside(path, folder) else path
