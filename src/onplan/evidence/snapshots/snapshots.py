"""Taking snapshots of one work tree, and comparing and reading those of any work tree of its repository."""

from __future__ import annotations

import os
import time

from onplan.core.hashing import digest
from onplan.core.record import Record
from onplan.evidence import private
from onplan.evidence.change import Change, ChangedFile
from onplan.evidence.snapshots.listings import SUBMODULE, Listings, NotKeptError, blob_of, mode_of
from onplan.evidence.snapshots.names import is_by_product, without
from onplan.evidence.snapshots.objects import Objects, git, is_settled, stamp_of
from onplan.evidence.snapshots.reading import (
    add_folder,
    ask_status,
    modes_for_git,
    pruned,
    read_changes,
    read_commit,
    read_index,
    read_status,
)
from onplan.system.branches import has_git, index_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    from onplan.evidence.change import Code
    from onplan.evidence.snapshots.listings import Listing


class Snapshot(Record):
    head: str  # empty before the first commit
    fingerprint: str  # of the content alone, so neither a commit nor another worktree changes it
    is_uncommitted: bool = False  # known only as it is taken

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and (self.head, self.fingerprint) == (other.head, other.fingerprint)


class Snapshots:
    """`store` is a private folder that worktrees and processes share. `left_out` is what is not code."""

    def __init__(self, tree: str, store: str, left_out: Sequence[str]) -> None:
        self.tree, self.store = os.path.abspath(tree), os.path.abspath(store)
        self.left_out = list(left_out)
        if self.store.startswith(inside := os.path.join(self.tree, "")):
            self.left_out.append(self.store.removeprefix(inside).replace(os.sep, "/") + "/")
        self.objects = Objects(self.store)
        self._listings = Listings(os.path.join(self.store, "listings"))
        self._is_set_aside = False

    def set_aside_in(self, folder: str) -> None:
        """From now on, what is new goes to `folder`, and the store is only read: for a look that proves nothing."""
        self.objects, self._listings = Objects(self.store, folder), Listings(f"{self.store}/listings", folder)
        self._is_set_aside = True

    def take(self) -> Snapshot | None:
        """None without git."""
        if not has_git(self.tree):
            return None
        try:
            return self._take()
        except NotKeptError:  # the store has lost a part of the index's listing
            self._listings.drop_damaged()
            private.remove(self._index_memory)
            return self._take(anew=True)

    def _take(self, *, anew: bool = False) -> Snapshot:
        """It amends the listing of git's index, so its cost grows with what is uncommitted and not with the project."""
        stamp, asked = _index_stamp(self.tree), ask_status(self.tree, self.objects)
        try:
            index, unwatched = (None if anew else self._recall_index(stamp)) or self._read_index(stamp)
        finally:
            status = read_status(asked.output())
        if not anew and stamp and stamp != _index_stamp(self.tree):  # git wrote it meanwhile
            return self._take(anew=True)

        def indexed(paths: Iterable[bytes] | None) -> Listing:
            return self._listings.whole(index) if paths is None else self._listings.entries(index, paths)

        is_uncommitted, changes = read_changes(self.tree, self.left_out, self.objects, status, unwatched, indexed)
        fingerprint = self._listings.amend(index, changes)
        return Snapshot(head=status.head, fingerprint=fingerprint, is_uncommitted=is_uncommitted)

    @property
    def _index_memory(self) -> str:
        return os.path.join(self.store, "seen", digest("\0".join(["index", self.tree, *self.left_out]))[:32])

    def _recall_index(self, stamp: bytes) -> tuple[str, list[bytes]] | None:
        known, *rest = (private.read(self._index_memory) or b"").split(b"\0")
        return (os.fsdecode(rest[0]), rest[1:]) if rest and known == stamp else None

    def _read_index(self, stamp: bytes) -> tuple[str, list[bytes]]:
        """The fingerprint of its listing, and its unwatched entries."""
        listing, unwatched = read_index(self.tree, self.objects)
        fingerprint = self._listings.keep(pruned(listing, self.left_out))
        if stamp and stamp == _index_stamp(self.tree) and not self._is_set_aside:
            private.write(self._index_memory, b"\0".join([stamp, fingerprint.encode(), *unwatched]))
        return fingerprint, unwatched

    def of_commit(self, revision: str) -> Snapshot | None:
        """What `take` gives on a clean checkout of it. None if there is no such commit."""
        if not has_git(self.tree) or revision.startswith("-"):
            return None
        head = git(self.tree, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").answer()
        if not head or (listing := read_commit(self.tree, head)) is None:
            return None
        return self._keep(head, pruned(listing, self.left_out))

    def from_format_1(self, data: Mapping[str, Any]) -> Snapshot | None:
        """A ledger of format 1 holds a commit and the files that differed from it. None if that commit has gone."""
        head = data.get("head", "")
        if not has_git(self.tree) or (head and not head.isalnum()):
            return None
        listing = read_commit(self.tree, head) if head else {}
        if listing is None:
            return None
        files = {}
        for name, identity in data.get("dirty", {}).items():
            path, entry = os.fsencode(name), identity.encode()
            if not entry:
                listing = _without_entry(listing, name)
            elif mode_of(entry) == SUBMODULE:  # its files were not listed, so they count as unchanged since
                listing = _without_entry(listing, name)
                add_folder(listing, self.tree, name, self.left_out, self.objects)
            elif path in listing or not is_by_product(name):
                files[path] = entry
        modes = modes_for_git(self.tree, {path: mode_of(entry) for path, entry in files.items()}, listing)
        listing |= {path: b"%s %s" % (modes[path], blob_of(entry)) for path, entry in files.items()}
        return self._keep(head, pruned(listing, self.left_out))

    def change(self, before: Snapshot, after: Snapshot) -> Change | None:
        """None if the store has lost either. A file whose mode alone changed has the same id on both sides."""
        try:
            differences = self._listings.differences(before.fingerprint, after.fingerprint)
        except NotKeptError:
            return None
        sides = {os.fsdecode(path): entries for path, entries in differences.items()}
        files = [
            ChangedFile(path=path, before=blob_of(sides[path][0]).decode(), after=blob_of(sides[path][1]).decode())
            for path in without(sides, self.left_out)
        ]
        return Change(files=files, before=self.code(before), after=self.code(after))

    def identities(self, snapshot: Snapshot, paths: Iterable[str]) -> dict[str, str] | None:
        """git's id of each file's content, or empty if it is absent. None if the store has lost the snapshot."""
        names = {name: os.fsencode(name) for name in paths}
        found = self.listing(snapshot, names.values())
        if found is None:
            return None
        return {name: blob_of(found.get(path, b"")).decode() for name, path in names.items()}

    def contents(self, identities: Mapping[str, str]) -> dict[str, bytes]:
        """By path, what has that id in git. The start of an id will do."""
        listing = {os.fsencode(path): b"100644 %s" % each.encode() for path, each in identities.items() if each}
        return {os.fsdecode(path): content for path, content in self.objects.read(self.tree, listing).items()}

    def code(self, snapshot: Snapshot) -> Code:
        """It has no files if the store has lost the snapshot."""
        return _KeptCode(self, snapshot)

    def listing(self, snapshot: Snapshot, only: Iterable[bytes] | None = None) -> Listing | None:
        try:
            if only is None:
                return self._listings.whole(snapshot.fingerprint)
            return self._listings.entries(snapshot.fingerprint, only)
        except NotKeptError:
            return None

    def _keep(self, head: str, listing: Listing) -> Snapshot:
        return Snapshot(head=head, fingerprint=self._listings.keep(listing))


class _KeptCode:
    def __init__(self, snapshots: Snapshots, snapshot: Snapshot) -> None:
        self._snapshots, self._snapshot = snapshots, snapshot

    def paths(self) -> Sequence[str]:
        listing = self._snapshots.listing(self._snapshot) or {}
        return [os.fsdecode(path) for path, entry in listing.items() if mode_of(entry) != SUBMODULE]

    def read(self, paths: Sequence[str]) -> Mapping[str, bytes]:
        listing = self._snapshots.listing(self._snapshot, map(os.fsencode, paths)) or {}
        contents = self._snapshots.objects.read(self._snapshots.tree, listing)
        return {os.fsdecode(path): content for path, content in contents.items()}


def _index_stamp(tree: str) -> bytes:
    """Empty if there is none, or if it was written so lately that it could change unnoticed."""
    try:
        status = os.stat(index_file(tree))
    except OSError:
        return b""
    return stamp_of(b"", status) if is_settled(status, time.time_ns()) else b""


def _without_entry(listing: Listing, name: str) -> Listing:
    """A name that is not a file's may be a submodule's, which is listed as its files."""
    return listing if listing.pop(os.fsencode(name), None) else pruned(listing, [f"{name}/"])
