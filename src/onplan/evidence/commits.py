"""Changes as git knows them: between two commits, or from a commit to the work tree. Nothing is written."""

from __future__ import annotations

import os
import stat

from onplan.core.errors import InputError
from onplan.core.text import quoted
from onplan.evidence.change import Change, ChangedFile
from onplan.system.git import Git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

_MOST_BYTES = 2_000_000
_FILE_MODES = (b"100644", b"100755")  # links and submodules have no content to read
_UNHASHED = "work tree"  # stands for the id of content that git has not stored


class Commit:
    """`blobs` holds the ids that are already known, by path."""

    def __init__(self, root: str, revision: str, blobs: Mapping[str, str]) -> None:
        self._root, self._revision, self._blobs = root, revision, blobs
        self._listing: dict[str, str] | None = None

    def _listed(self) -> dict[str, str]:
        if self._listing is None:
            entries = Git(self._root, "ls-tree", "-r", "-z", "--full-tree", self._revision).output().split(b"\0")
            rows = (entry.split(b"\t", 1) for entry in entries if entry.startswith(_FILE_MODES))
            self._listing = {os.fsdecode(path): facts.split()[2].decode() for facts, path in rows}
        return self._listing

    def paths(self) -> Sequence[str]:
        return list(self._listed())

    def read(self, paths: Sequence[str]) -> Mapping[str, bytes]:
        ids = {path: blob for path in paths if (blob := self._blobs.get(path) or self._listed().get(path))}
        sizes = (row.split() for row in self._ask("--batch-check", list(ids.values())).decode().splitlines())
        small = {row[0]: int(row[2]) for row in sizes if len(row) == 3 and int(row[2]) <= _MOST_BYTES}
        output, position, contents = self._ask("--batch", list(small)), 0, {}
        for blob, size in small.items():
            start = output.index(b"\n", position) + 1
            contents[blob], position = output[start : start + size], start + size + 1
        return {path: contents[blob] for path, blob in ids.items() if blob in contents}

    def _ask(self, option: str, blobs: Sequence[str]) -> bytes:
        return Git(self._root, "cat-file", option).output("\n".join(blobs).encode() + b"\n") if blobs else b""


class WorkTree:
    def __init__(self, root: str) -> None:
        self._root = root

    def paths(self) -> Sequence[str]:
        listing = Git(self._root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").output()
        return [path for path in os.fsdecode(listing).split("\0") if self.size(path) is not None]

    def size(self, path: str) -> int | None:
        """None for anything but a plain file."""
        try:
            facts = os.lstat(os.path.join(self._root, path))
        except OSError:
            return None
        return facts.st_size if stat.S_ISREG(facts.st_mode) else None

    def read(self, paths: Sequence[str]) -> Mapping[str, bytes]:
        contents = {}
        for path in paths:
            full, size = os.path.join(self._root, path), self.size(path)
            if size is not None and size <= _MOST_BYTES and os.access(full, os.R_OK):
                with open(full, "rb") as file:
                    contents[path] = file.read()
        return contents


def commit_id(folder: str, revision: str) -> str:
    found = Git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}").answer()
    if not found:
        raise InputError(f"git knows no commit {quoted(revision)} here; a shallow clone may have to fetch it first")
    return found


def between(folder: str, base: str, head: str) -> Change:
    """From one commit's id to another's."""
    files = list(_differences(folder, "diff-tree", "-r", base, head))
    before = Commit(folder, base, {file.path: file.before for file in files})
    return Change(files=files, before=before, after=Commit(folder, head, {file.path: file.after for file in files}))


def uncommitted(root: str, base: str | None) -> Change:
    """From a commit's id to the work tree, untracked files included. With no base, everything is new."""
    base = base or Git(root, "hash-object", "-t", "tree", "--stdin").output().decode().strip()
    tree = WorkTree(root)
    old = {file.path: file.before for file in _differences(root, "diff-index", base)}
    # `diff-index` also lists files that were only touched. `status` does not, and unlike `diff` it writes no index.
    status = os.fsdecode(Git(root, "status", "--porcelain", "-z", "-uall", "--no-renames").output()).split("\0")
    staged = [file.path for file in _differences(root, "diff-index", "--cached", base)]
    tracked = old.keys() & {*staged, *(entry[3:] for entry in status)}
    files = [
        ChangedFile(path=path, before=old.get(path, ""), after="" if tree.size(path) is None else _UNHASHED)
        for path in sorted(tracked.union(entry[3:] for entry in status if entry.startswith("??")))
    ]
    return Change(
        files=[file for file in files if file.before or file.after], before=Commit(root, base, old), after=tree
    )


def _differences(folder: str, command: str, *arguments: str) -> Iterator[ChangedFile]:
    fields = Git(folder, command, "-z", "--no-renames", "--ignore-submodules", *arguments).output().split(b"\0")
    for header, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, old, new, _ = header[1:].split()
        before, after = (
            blob.decode() if mode in _FILE_MODES else "" for mode, blob in ((old_mode, old), (new_mode, new))
        )
        if before != after:
            yield ChangedFile(path=os.fsdecode(path), before=before, after=after)
