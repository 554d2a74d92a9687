"""The state of the code at one moment, taken without writing to the repository (a sandbox may forbid it)."""

from __future__ import annotations

import os
import stat
from bisect import bisect_left

from onplan.core.errors import InputError
from onplan.core.hashing import digest
from onplan.core.record import Record
from onplan.system.git import Git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_GONE = ""
_FIELDS_BEFORE_PATH = {b"1": 8, b"u": 10, b"?": 1}


def git(tree: str, *arguments: str, feed: bytes = b"") -> bytes:
    return Git(tree, *arguments).output(feed)


def succeeds(tree: str, *arguments: str) -> bool:
    return Git(tree, *arguments).succeeds()


class Snapshot(Record):
    head: str  # empty before the first commit
    dirty: dict[str, str]  # "mode blob" of each path that differs from `head`
    fingerprint: str = ""  # of the content alone, so a commit does not change it


def take(tree: str, left_out: Sequence[str], *, fingerprint: bool = True) -> Snapshot | None:
    """None without git. `left_out` holds the planning files, and folders that end in a slash."""
    if not _has_git(tree):
        return None
    status = Git(tree, "status", "--porcelain=v2", "-z", "--branch", "-uall", "--no-renames")
    index = git(tree, "ls-files", "--stage", "-z").split(b"\0")[:-1] if fingerprint else []
    head, paths = _read_status(status.output())
    snapshot = Snapshot(head=head, dirty=_identify(tree, _without(paths, left_out)))
    if fingerprint:
        snapshot.fingerprint = _fingerprint(index, snapshot.dirty, left_out)
    return snapshot


def changed_paths(tree: str, then: Snapshot, now: Snapshot, left_out: Sequence[str]) -> list[str] | None:
    """Committed or not, and both sides of a rename. None if the earlier commit no longer exists."""
    try:
        committed = _committed(tree, then.head, now.head)
    except InputError:
        return None
    changed = []
    for path in _without(sorted({*committed, *then.dirty, *now.dirty}), left_out):
        before, after = committed.get(path, (None, None))
        if then.dirty.get(path, before) != now.dirty.get(path, after):
            changed.append(path)
    return changed


def listed_files(tree: str, left_out: Sequence[str]) -> list[str]:
    """Every file that git does not ignore; without git, every file."""
    if _has_git(tree):
        listing = git(tree, "ls-files", "--cached", "--others", "--exclude-standard", "-z")
        paths = _without(os.fsdecode(listing).split("\0")[:-1], left_out)
        nested = [path.rstrip("/") for path in paths if path.endswith("/") and os.path.isdir(f"{tree}/{path}.git")]
        if os.path.exists(os.path.join(tree, ".gitmodules")):
            index = os.fsdecode(git(tree, "ls-files", "--stage", "-z")).split("\0")
            nested += [entry.partition("\t")[2] for entry in index if entry.startswith("160000")]
        return paths + [f"{folder}/{path}" for folder in nested for path in listed_files(f"{tree}/{folder}", ())]
    found = (os.path.join(folder, name) for folder, _, names in os.walk(tree) for name in names)
    return _without((os.path.relpath(path, tree).replace(os.sep, "/") for path in found), [*left_out, ".git/"])


def is_code(tree: str, path: str, left_out: Sequence[str]) -> bool:
    """Whether `path`, which need not exist, is neither a planning file nor ignored by git."""
    if not _without([path], left_out):
        return False
    return not (_has_git(tree) and succeeds(tree, "check-ignore", "--quiet", "--", path))


def unkept(tree: str, paths: Sequence[str], text: str) -> dict[str, str]:
    """The files that hold `text` where the last commit does not: "untracked", "ignored" or "modified"."""
    if not _has_git(tree):
        return {}

    def holding(*where: str) -> list[str]:
        return [path for path in paths if succeeds(tree, "grep", "--quiet", "-F", "-e", text, *where, "--", path)]

    committed, tracked = holding("HEAD"), holding()
    return {
        path: "modified" if path in tracked else "untracked" if is_code(tree, path, ()) else "ignored"
        for path in holding("--no-index")
        if path not in committed
    }


def _has_git(tree: str) -> bool:
    is_repository = any(os.path.isfile(os.path.join(tree, name)) for name in (".git", ".git/HEAD"))
    programs = (os.path.join(folder, name) for folder in os.get_exec_path() for name in ("git", "git.exe"))
    return is_repository and any(map(os.path.exists, programs))


def _without(paths: Iterable[str], left_out: Sequence[str]) -> list[str]:
    names, folders = set(left_out), tuple(name for name in left_out if name.endswith("/"))
    return [path for path in paths if path not in names and not path.startswith(folders)]


def _read_status(output: bytes) -> tuple[str, list[str]]:
    head, paths = "", []
    for entry in output.split(b"\0"):
        if entry.startswith(b"# branch.oid ") and b"(" not in entry:
            head = entry.rpartition(b" ")[2].decode()
        elif entry[:1] in _FIELDS_BEFORE_PATH:
            paths.append(os.fsdecode(entry.split(b" ", _FIELDS_BEFORE_PATH[entry[:1]])[-1]))
    return head, paths


def _identify(tree: str, paths: Sequence[str]) -> dict[str, str]:
    identities, modes = {}, {}
    for path in paths:
        full = os.path.join(tree, path)
        mode = os.lstat(full).st_mode if os.path.lexists(full) else 0
        if stat.S_ISREG(mode):
            modes[path] = "100755" if mode & stat.S_IXUSR and os.name != "nt" else "100644"
        elif stat.S_ISLNK(mode):
            blob = git(tree, "hash-object", "--stdin", feed=os.fsencode(os.readlink(full)))
            identities[path] = f"120000 {blob.decode().strip()}"
        elif path.endswith("/") and os.path.isfile(f"{full}.git"):
            continue  # a linked worktree inside this one
        elif inner := take(full, ()):
            identities[path.rstrip("/")] = f"160000 {inner.fingerprint}"
        else:
            identities[path.rstrip("/")] = _GONE
    if modes:
        feed = b"".join(_c_quoted(os.fsencode(path)) for path in modes)
        blobs = git(tree, "hash-object", "--stdin-paths", feed=feed).decode().split()
        identities |= {path: f"{mode} {blob}" for (path, mode), blob in zip(modes.items(), blobs, strict=True)}
    return identities


def _c_quoted(path: bytes) -> bytes:
    return b'"%s"\n' % path.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")


def _fingerprint(index: list[bytes], dirty: dict[str, str], left_out: Sequence[str]) -> str:
    """Hashes git's sorted index, with the work tree's versions spliced in."""

    def position(path: bytes) -> int:
        return bisect_left(index, path, key=lambda entry: entry.partition(b"\t")[2])

    replacements = {**dict.fromkeys(left_out, _GONE), **dirty}
    entries, copied = [], 0
    for path, identity in sorted((os.fsencode(path), identity) for path, identity in replacements.items()):
        entries += index[copied : position(path)]
        copied = max(copied, position(path + (b"\xff" if path.endswith(b"/") else b"\0")))
        if identity != _GONE:
            entries.append(b"%s 0\t%s" % (identity.encode(), path))
    return digest(b"\0".join(entries + index[copied:]))[:32]


def _committed(tree: str, then: str, now: str) -> dict[str, tuple[str, str]]:
    """The identity before and after of each path that differs between two commits."""
    if then == now:
        return {}
    empty = "" if then and now else git(tree, "hash-object", "-t", "tree", "--stdin").decode().strip()
    fields = git(tree, "diff-tree", "-r", "-z", "--no-renames", then or empty, now or empty).split(b"\0")
    committed = {}
    for header, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, old_blob, new_blob, _ = header[1:].decode().split()
        sides = [
            f"{mode} {blob}" if int(mode) else _GONE for mode, blob in ((old_mode, old_blob), (new_mode, new_blob))
        ]
        committed[os.fsdecode(path)] = (sides[0], sides[1])
    return committed
