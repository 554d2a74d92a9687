"""Whether a file lies on a drive that other machines may share."""

from __future__ import annotations

import os
import re
import sys

from onplan.store.files import is_inside, read_own

_SHARED = frozenset(
    "nfs nfs4 cifs smb3 smbfs afpfs webdav afs ceph lustre gpfs 9p vboxsf fuse.sshfs fuse.glusterfs".split()
)
_DRIVE_REMOTE = 4


def is_on_network(path: str) -> bool:
    path = os.path.realpath(path)
    if sys.platform == "win32":
        import ctypes

        return bool(ctypes.windll.kernel32.GetDriveTypeW(os.path.splitdrive(path)[0] + "\\") == _DRIVE_REMOTE)
    return kind_at(path, _mounts()) in _SHARED


def kind_at(path: str, mounts: str) -> str:
    """The kind of file system, from a table as Linux or macOS prints it. A later mount covers an earlier one."""
    rows = re.findall(r"(?m)^.*? on (/.*) \((\w+)", mounts) or re.findall(r"(?m)^\S+ (\S+) (\S+)", mounts)
    places = {re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place): kind for place, kind in rows}
    return str(places.get(max((place for place in places if is_inside(path, place)), key=len, default=""), ""))


def _mounts() -> str:
    if sys.platform == "darwin":
        from onplan.system.process import ask

        answer = ask(["/sbin/mount"], env={}, timeout=5)
        return answer.output if answer else ""
    try:
        return read_own("/proc/self/mounts")
    except OSError:
        return ""
