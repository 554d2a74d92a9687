"""A copy of the code, outside the project, in which checks can run on any snapshot or on a mix of two."""

from __future__ import annotations

import os
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

from onplan.evidence import private
from onplan.evidence.borrowing import Borrower, copy_link
from onplan.evidence.snapshots.listings import LINK, PROGRAM, SUBMODULE, NotKeptError, mode_of
from onplan.evidence.temporary import remove, temporary_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator

    from onplan.evidence.snapshots import Snapshot, Snapshots
    from onplan.evidence.snapshots.listings import Listing

_SECOND_NS = 1_000_000_000
_WRITTEN = b"written"  # in place of a snapshot's entry


@contextmanager
def scratch_copy(snapshots: Snapshots, snapshot: Snapshot) -> Iterator[ScratchCopy]:
    """Raises `NotKeptError` if the store has lost the snapshot."""
    with ExitStack() as held:
        folder = held.enter_context(temporary_folder(outside=snapshots.tree))
        # Some tools name a project after its folder.
        tree = os.path.join(folder, os.path.basename(snapshots.tree) or "project")
        os.mkdir(tree)
        copy = ScratchCopy(snapshots, tree, Borrower(snapshots, tree, held))
        copy.become(snapshot)
        yield copy


class ScratchCopy:
    """Nothing is written through a link: whatever stands in a file's way is removed first."""

    def __init__(self, snapshots: Snapshots, tree: str, borrower: Borrower) -> None:
        self.tree = tree
        self._snapshots, self._borrower = snapshots, borrower
        self._looked_at = time.time_ns()
        now = snapshots.take()
        self._work_tree = (snapshots.listing(now) if now else None) or {}
        self._work_folders = _folders_of(self._work_tree)
        self._entries: Listing = {}
        self._times: dict[bytes, int] = {}  # of each file as we left it; none if its content was not kept
        self._folders: set[bytes] = set()

    @property
    def missing(self) -> list[str]:
        """The files that the copy lacks, because their content was not kept."""
        return sorted(map(os.fsdecode, self._entries.keys() - self._times.keys()))

    def write(self, path: str, content: bytes) -> None:
        name = _inner(path)
        is_program = mode_of(self._entries.get(name, b"")) == PROGRAM
        with self._replacing([name], {name: PROGRAM if is_program else _WRITTEN}):
            _create(self._full(name), [content], is_program)

    def become(self, snapshot: Snapshot, only: Collection[str] | None = None) -> None:
        """Brings those files, or all, to that snapshot's state, even if a check has changed them since."""
        names = None if only is None else [_inner(path) for path in only]
        listing = self._snapshots.listing(snapshot, names)
        if listing is None:
            raise NotKeptError(snapshot.fingerprint)
        paths = listing | self._entries if names is None else set(names)
        stale = [path for path in paths if not self._holds(path, listing.get(path))]
        wanted = {path: listing[path] for path in stale if path in listing}
        with self._replacing(stale, wanted):
            rest = {path: entry for path, entry in wanted.items() if not self._copy(path, entry)}
            self._snapshots.objects.check_out(self._snapshots.tree, rest, self.tree)
            for path, entry in wanted.items():
                if mode_of(entry) == LINK and os.path.islink(full := self._full(path)):
                    copy_link(os.readlink(full), os.fsdecode(path), self._snapshots.tree, self.tree)

    def altered(self) -> list[str]:
        """The snapshot's files whose content a check has changed, or that it has removed."""
        touched = {
            path: self._entries[path] for path, time in self._times.items() if time != _time_of(self._full(path))
        }
        plain = {path: entry for path, entry in touched.items() if entry != _WRITTEN and mode_of(entry) != LINK}
        kept = self._snapshots.objects.read(self._snapshots.tree, plain)
        differing = (path for path in kept if _unix_lines(private.read(self._full(path))) != _unix_lines(kept[path]))
        return sorted(map(os.fsdecode, differing))

    def _holds(self, path: bytes, entry: bytes | None) -> bool:
        return self._entries.get(path) == entry and self._times.get(path) == _time_of(self._full(path))

    @contextmanager
    def _replacing(self, stale: Iterable[bytes], wanted: Listing) -> Iterator[None]:
        """Clears the way for the files that the block writes, and afterwards dates them and borrows for them."""
        earlier = {}
        for path in stale:
            self._entries.pop(path, None)
            earlier[path] = self._times.pop(path, 0)
        self._entries |= wanted
        self._drop_what_collides(wanted)
        known = self._make_folders(_folders_of(self._entries))
        for path in earlier:
            if path.rpartition(b"/")[0] in known and path not in self._folders:
                remove(self._full(path))
        yield
        now = time.time_ns()
        for path in wanted:
            # Python's bytecode and some versions of make tell times apart only by the second.
            if earlier[path] and not os.path.islink(self._full(path)):
                later = max(now, (earlier[path] // _SECOND_NS + 1) * _SECOND_NS)
                with suppress(FileNotFoundError):
                    os.utime(self._full(path), ns=(later, later))
            if (written := _time_of(self._full(path))) is not None:
                self._times[path] = written
        for folder in sorted(self._folders - known):
            self._borrower.furnish(os.fsdecode(folder), self._is_code)

    def _drop_what_collides(self, wanted: Listing) -> None:
        """In a mix of two snapshots, one may have a file where the other has a folder."""
        inside = tuple(path + b"/" for path in self._folders.intersection(wanted))
        buried = [path for path in self._entries if path.startswith(inside)] if inside else []
        for path in (*buried, *_folders_of(wanted)):
            self._entries.pop(path, None)
            self._times.pop(path, None)

    def _make_folders(self, needed: set[bytes]) -> set[bytes]:
        """Leaves real folders at `needed`, and returns those that were there already.

        An emptied folder goes, since Python would import it as a package.
        """
        known = set()
        for folder in sorted(self._folders | needed):  # parents first
            full, parent = self._full(folder), folder.rpartition(b"/")[0]
            if folder not in needed:
                if parent in known:
                    remove(full)
            elif folder in self._folders and os.path.isdir(full) and not os.path.islink(full):
                known.add(folder)
            elif folder:
                remove(full)
                os.mkdir(full)
        self._folders = needed
        return known

    def _copy(self, path: bytes, entry: bytes) -> bool:
        """From the work tree, if it has that very content."""
        if mode_of(entry) == SUBMODULE:
            os.makedirs(self._full(path), exist_ok=True)
            return True
        if self._work_tree.get(path) != entry or mode_of(entry) == LINK:
            return False
        source = os.path.join(self._snapshots.tree, os.fsdecode(path))
        with suppress(OSError), open(source, "rb", buffering=0, opener=_without_waiting) as file:
            if os.path.isfile(file.fileno()):
                _create(self._full(path), iter(lambda: file.read(1 << 16), b""), mode_of(entry) == PROGRAM)
                status = os.fstat(file.fileno())
                if (status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns) < self._looked_at:
                    return True
        remove(self._full(path))
        return False

    def _is_code(self, path: str) -> bool:
        name = os.fsencode(path)
        return any(name in each for each in (self._work_tree, self._work_folders, self._entries, self._folders))

    def _full(self, path: bytes) -> str:
        return f"{self.tree}/{os.fsdecode(path)}"


def _unix_lines(content: bytes | None) -> bytes | None:
    return content and content.replace(b"\r\n", b"\n")


def _inner(path: str) -> bytes:
    if os.path.splitdrive(path)[0] or not {"", ".", ".."}.isdisjoint(path.replace(os.sep, "/").split("/")):
        raise ValueError(f"{path!r} is not a plain path inside the copy")
    return os.fsencode(path)


def _folders_of(paths: Iterable[bytes]) -> set[bytes]:
    folders = {b""}
    for folder in {path.rpartition(b"/")[0] for path in paths}:
        while folder not in folders:
            folders.add(folder)
            folder = folder.rpartition(b"/")[0]
    return folders


def _create(path: str, pieces: Iterable[bytes], is_program: bool) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o777 if is_program else 0o666)) as file:
        file.writelines(pieces)


def _without_waiting(path: str, flags: int) -> int:
    """A named pipe in a file's place would block."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def _time_of(path: str) -> int | None:
    try:
        return os.lstat(path).st_mtime_ns
    except OSError:
        return None
