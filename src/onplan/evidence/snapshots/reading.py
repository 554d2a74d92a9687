"""Reads the listing of a work tree or of a commit. A repository inside another is listed as its files."""

from __future__ import annotations

import os
import stat

from onplan.core.record import Record
from onplan.evidence.snapshots.listings import FILE, LINK, PROGRAM, SUBMODULE, mode_of
from onplan.evidence.snapshots.names import CACHES, is_by_product, without
from onplan.evidence.snapshots.objects import git
from onplan.system.branches import has_git, is_linked_worktree
from onplan.system.git import GitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

    from onplan.evidence.snapshots.listings import Listing
    from onplan.evidence.snapshots.objects import Objects
    from onplan.system.git import Git

_STATUS = "status --porcelain=v2 -z --branch --no-ahead-behind -uall --no-renames --ignore-submodules=all".split()
_MARKS_OF_TOOLS = ("/pyvenv.cfg", "/CACHEDIR.TAG")  # of a virtual environment, and of a cache such as Cargo's


class Status(Record):
    head: str
    changed: Sequence[str]
    deleted: Sequence[bytes]
    untracked: Sequence[str]


def ask_status(tree: str, objects: Objects) -> Git:
    """It takes the longest, so it is started first and read last."""
    return git(tree, *_STATUS, env=objects.for_listing(tree))


def read_index(tree: str, objects: Objects) -> tuple[Listing, list[bytes]]:
    """Its listing, and the lines of the entries that `git status` may be silent on, such as submodules."""
    listing, unwatched = {}, []
    for line in git(tree, "ls-files", "--stage", "-v", "-z", env=objects.for_listing(tree)).output().split(b"\0")[:-1]:
        header, _, path = line.partition(b"\t")  # H 100644 e69de29... 0
        listing[path] = header[2:-2]
        if not header.startswith((b"H 100", b"H 120")):
            unwatched.append(line)
    return listing, unwatched


def read_work_tree(tree: str, left_out: Sequence[str], objects: Objects) -> Listing:
    asked = ask_status(tree, objects)
    try:
        index, unwatched = read_index(tree, objects)
    finally:
        status = read_status(asked.output())
    _, changes = read_changes(tree, left_out, objects, status, unwatched, lambda _: index)
    return {path: entry for path, entry in pruned(index | changes, left_out).items() if entry}


def read_changes(
    tree: str,
    left_out: Sequence[str],
    objects: Objects,
    status: Status,
    unwatched: Sequence[bytes],
    indexed: Callable[[Iterable[bytes] | None], Listing],
) -> tuple[bool, Listing]:
    """Whether anything is uncommitted, and the work tree's own entries where they may differ from the index's.

    An empty one stands for a file that is gone. `indexed` gives at least those entries of the index, or all.
    """
    untracked = list(_worth_listing(status.untracked, indexed))
    paths = without(dict.fromkeys([*_present(tree, unwatched), *status.changed, *untracked]), left_out)
    names = [os.fsencode(name.rstrip("/")) for name in paths]
    known = indexed(names)
    listing = {path: known[path] for path in names if path in known}
    for path in status.deleted:
        listing.pop(path, None)
    gone = dict.fromkeys([*status.deleted, *listing], b"")
    files, folders = {}, []
    for name, path in zip(paths, names, strict=True):
        found = _status_of(f"{tree}/{name}")
        if found is None:
            listing.pop(path, None)
        elif stat.S_ISDIR(found.st_mode):
            folders.append(name.rstrip("/"))
        elif stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode):  # a device only hides what the index has
            files[path] = found
    modes = modes_for_git(tree, {path: _mode_on_disk(found) for path, found in files.items()}, listing)
    listing |= {path: b"%s %s" % (modes[path], blob) for path, blob in objects.keep(tree, files).items()}
    for folder in folders:
        add_folder(listing, tree, folder, left_out, objects)
    uncommitted = without([*status.changed, *map(os.fsdecode, status.deleted), *untracked], left_out)
    return bool(uncommitted), gone | pruned(listing, left_out)


def add_folder(listing: Listing, tree: str, folder: str, left_out: Sequence[str], objects: Objects) -> None:
    """Lists the files of the repository at `folder`. A submodule that is not checked out stays as its commit."""
    full, path = os.path.join(tree, folder), os.fsencode(folder)
    entry = listing.pop(path, b"")
    if is_linked_worktree(full):
        return
    inside = [name.removeprefix(f"{folder}/") for name in left_out if name.startswith(f"{folder}/")]
    try:
        inner = read_work_tree(full, inside, objects) if has_git(full) else None
    except GitError:  # damaged, or another user's
        inner = None
    if inner is not None:
        listing |= _under(path, inner)
    elif mode_of(entry) == SUBMODULE:
        listing[path] = entry


def read_commit(tree: str, commit: str) -> Listing | None:
    try:
        output = git(tree, "ls-tree", "-r", "-z", "--full-tree", commit).output()
    except GitError:
        return None
    listing: Listing = {}
    for line in output.split(b"\0")[:-1]:
        header, _, path = line.partition(b"\t")
        mode, _, blob = header.split()
        inner = None
        if mode == SUBMODULE and has_git(folder := os.path.join(tree, os.fsdecode(path))):
            inner = {} if is_linked_worktree(folder) else read_commit(folder, blob.decode())
        listing |= {path: b"%s %s" % (mode, blob)} if inner is None else _under(path, inner)
    return listing


def pruned(listing: Listing, left_out: Sequence[str]) -> Listing:
    """Without planning files and caches. One search of all the names usually shows that there are none."""
    for name in left_out:
        listing.pop(os.fsencode(name), None)
    folders = tuple(os.fsencode(name) for name in left_out if name.endswith("/"))
    names = b"\0".join(listing)
    if any(folder in names for folder in folders):
        listing = {path: entry for path, entry in listing.items() if not path.startswith(folders)}
    if caches := {cache for cache in map(str.encode, CACHES) if cache in names}:
        listing = {path: entry for path, entry in listing.items() if caches.isdisjoint(path.split(b"/"))}
    return listing


def modes_for_git(tree: str, on_disk: Mapping[bytes, bytes], listing: Listing) -> dict[bytes, bytes]:
    """The modes that `git add` would record. Where it distrusts the file system, a file keeps the mode it had."""
    modes = dict(on_disk)
    listed = {path: mode_of(listing.get(path, FILE)) for path, mode in modes.items() if mode != LINK}
    if differing := {path: mode for path, mode in listed.items() if mode != modes[path]}:
        settings = git(tree, "config", "--bool", "--get-regexp", r"^core\.(filemode|symlinks)$").answer() or ""
        trusted = dict(line.split() for line in settings.splitlines())  # the last value of each counts
        for path, mode in differing.items():
            if mode == LINK and trusted.get("core.symlinks") == "false":
                modes[path] = LINK
            elif trusted.get("core.filemode") == "false":
                modes[path] = PROGRAM if mode == PROGRAM else FILE
    return modes


def _present(tree: str, unwatched: Sequence[bytes]) -> Iterator[str]:
    """Their paths, without those that a sparse checkout leaves out."""
    for line in unwatched:
        name = os.fsdecode(line.partition(b"\t")[2])
        if not line.startswith((b"S", b"s")) or os.path.lexists(f"{tree}/{name}"):
            yield name


def read_status(output: bytes) -> Status:
    """Unmerged paths are known from the index."""
    head, changed, deleted, untracked = "", [], [], []
    for line in os.fsdecode(output).split("\0"):
        if line.startswith("? "):
            untracked.append(line[2:])
        elif line.startswith("1 ") and line[3] == "D":
            deleted.append(os.fsencode(line.split(" ", 8)[8]))
        elif line.startswith("1 ") and line[3] != ".":
            changed.append(line.split(" ", 8)[8])
        elif line.startswith("# branch.oid ") and "(" not in line:
            head = line.rpartition(" ")[2]
    return Status(head=head, changed=changed, deleted=deleted, untracked=untracked)


def _worth_listing(untracked: Sequence[str], indexed: Callable[[None], Listing]) -> Iterable[str]:
    marked = [path.rpartition("/")[0] + "/" for path in untracked if path.endswith(_MARKS_OF_TOOLS)]
    tracked = b"\0" + b"\0".join(indexed(None)) if marked else b""
    of_tools = [folder for folder in marked if b"\0" + os.fsencode(folder) not in tracked]
    return (path for path in without(untracked, of_tools) if not is_by_product(path))


def _status_of(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def _mode_on_disk(status: os.stat_result) -> bytes:
    if stat.S_ISLNK(status.st_mode):
        return LINK
    return PROGRAM if status.st_mode & stat.S_IXUSR else FILE


def _under(folder: bytes, listing: Listing) -> Listing:
    return {b"%s/%s" % (folder, path): entry for path, entry in listing.items()}
