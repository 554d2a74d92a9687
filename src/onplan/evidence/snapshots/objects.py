"""The contents of files. What git has is read from it; the rest is kept in an object folder of our own."""

from __future__ import annotations

import os
import stat
import time

from onplan.core.hashing import digest
from onplan.evidence import private
from onplan.evidence.snapshots.listings import SUBMODULE, blob_of, mode_of
from onplan.evidence.snapshots.names import is_secret
from onplan.system.branches import may_be_sparse, shared_folder
from onplan.system.git import Git, GitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from onplan.evidence.snapshots.listings import Listing

HUGE_BYTES = 4 << 20  # of a larger file only the id is kept
# A file that is written twice within one tick of the file system's clock keeps its times.
_FINE_TICK_NS, _COARSE_TICK_NS = 50_000_000, 2_000_000_000
_FOR_A_PRIVATE_INDEX = f"-c core.hooksPath={os.devnull} -c core.splitIndex=false -c core.sparseCheckout=false".split()
# What it costs to open a file, and to write down one remembered id, as the bytes that are hashed in that time.
_COST_OF_A_FILE, _COST_OF_AN_ID = 20_000, 100


def git(folder: str, *arguments: str, env: Mapping[str, str] | None = None) -> Git:
    """git, kept from running its file-watching hook and from fetching what a partial clone lacks."""
    settings = ("-c", "core.fsmonitor=", "-c", "core.safecrlf=false")
    return Git(folder, *settings, *arguments, env={"GIT_NO_LAZY_FETCH": "1", **(env or {})})


class Objects:
    """With `aside`, new objects are written there, and `store` is only read."""

    def __init__(self, store: str, aside: str = "") -> None:
        self._folder, self._for_new = os.path.join(store, "objects"), os.path.join(aside or store, "objects")
        self._seen = os.path.join(store, "seen")

    def keep(self, repository: str, files: Mapping[bytes, os.stat_result]) -> dict[bytes, bytes]:
        """The id of each file or link. One whose size and times are as they were last time is not read again."""
        if not files:
            return {}
        began = time.time_ns()
        memory = os.path.join(self._seen, digest(repository)[:32])
        fields = (private.read(memory) or b"").split(b"\0")[:-1] if os.path.isdir(self._folder) else []
        known = dict(zip(fields[::2], fields[1::2], strict=False))
        stamps = {path: stamp_of(path, status) for path, status in files.items()}
        unknown = {path: files[path] for path, stamp in stamps.items() if stamp not in known}
        hashed = self._hash(repository, unknown)
        learnt = {stamps[path]: blob for path, blob in hashed.items() if is_settled(files[path], began)}
        # A long memory is rewritten only once that costs less than hashing these again.
        hashing_cost = sum(status.st_size + _COST_OF_A_FILE for status in unknown.values())
        if learnt and hashing_cost > _COST_OF_AN_ID * len(known) and self._for_new == self._folder:
            kept = {stamp: known[stamp] for stamp in stamps.values() if stamp in known} | learnt
            private.write(memory, b"".join(b"%s\0%s\0" % pair for pair in kept.items()))
        # What cannot be read is known by its size and times alone.
        return {
            path: known.get(stamp) or hashed.get(path) or digest(stamp)[:40].encode() for path, stamp in stamps.items()
        }

    def read(self, tree: str, listing: Listing) -> dict[bytes, bytes]:
        """Each path's content as git holds it, except those that are huge or not kept."""
        contents = {}
        for repository, entries in _by_repository(tree, listing).items():
            sizes = self._sizes(repository, entries)
            wanted = [path for path, size in sizes.items() if size <= HUGE_BYTES]
            output, position = self._cat(repository, "--batch", (entries[path] for path in wanted)), 0
            for path in wanted:
                start = output.find(b"\n", position) + 1
                if output[position:start].split()[1:2] == [b"blob"]:
                    contents[path] = output[start : start + sizes[path]]
                    start += sizes[path] + 1
                position = start or len(output)
        return contents

    def check_out(self, tree: str, listing: Listing, target: str) -> None:
        """Writes the files that are kept into the folder `target`, with the line ends and filters of a checkout."""
        index = os.path.join(os.path.dirname(target), f"index-{os.urandom(6).hex()}")
        env = {**self._for_reading(), "GIT_INDEX_FILE": index}
        for repository, entries in _by_repository(tree, listing).items():
            folder = repository.removeprefix(tree)
            start = len(os.fsencode(folder))
            feed = b"".join(b"%s\t%s\0" % (entries[path], path[start:]) for path in self._sizes(repository, entries))
            options = (*_FOR_A_PRIVATE_INDEX, f"--work-tree={target}{folder}")
            try:
                git(repository, *options, "update-index", "-z", "--index-info", env=env).output(feed)
                git(repository, *options, "checkout-index", "--all", env=env).output()
            except GitError:  # a filter failed; the caller sees which files are absent
                continue
            finally:
                private.remove(index)

    def for_listing(self, repository: str) -> dict[str, str]:
        """The environment in which to read an index. To expand a sparse one git writes trees, so those come to us."""
        if not may_be_sparse(repository):
            return {}
        return self._for_writing() | _also_reading(os.path.join(shared_folder(repository), "objects"))

    def _sizes(self, repository: str, listing: Listing) -> dict[bytes, int]:
        """Of the contents that are still to be had."""
        answers = map(bytes.split, self._cat(repository, "--batch-check", listing.values()).splitlines())
        return {path: int(words[2]) for path, words in zip(listing, answers, strict=False) if words[1] == b"blob"}

    def _for_reading(self) -> dict[str, str]:
        """The environment in which git also finds our objects."""
        folders = list(filter(os.path.isdir, dict.fromkeys((self._folder, self._for_new))))
        return _also_reading(*folders) if folders else {}

    def _for_writing(self) -> dict[str, str]:
        return {"GIT_OBJECT_DIRECTORY": private.make_folder(self._for_new)}

    def _cat(self, repository: str, option: str, entries: Iterable[bytes]) -> bytes:
        feed = b"".join(blob_of(entry) + b"\n" for entry in entries)
        try:
            return (
                git(repository, "cat-file", option, "--buffer", env=self._for_reading()).output(feed) if feed else b""
            )
        except GitError:
            return b""

    def _hash(self, repository: str, files: Mapping[bytes, os.stat_result]) -> dict[bytes, bytes]:
        """Leaves out a file that cannot be read, or that has gone meanwhile."""
        root = os.fsencode(repository) + b"/"
        try:
            return self._hash_all(repository, files)
        except (GitError, FileNotFoundError):
            left = {
                path: status
                for path, status in files.items()
                if os.path.islink(root + path) or os.access(root + path, os.R_OK)
            }
            if len(left) == len(files):
                raise
            return self._hash(repository, left)

    def _hash_all(self, repository: str, files: Mapping[bytes, os.stat_result]) -> dict[bytes, bytes]:
        links, kept, named = [], [], []
        for path, status in files.items():
            if stat.S_ISLNK(status.st_mode):
                links.append(path)
            elif status.st_size > HUGE_BYTES or is_secret(os.fsdecode(path)):
                named.append(path)
            else:
                kept.append(path)
        return {
            **self._hash_paths(repository, kept, "-w"),
            **self._hash_paths(repository, named),
            **self._hash_links(repository, links),
        }

    def _hash_links(self, repository: str, links: Sequence[bytes]) -> dict[bytes, bytes]:
        """git would follow a link, so it is given a file that holds the link's target."""
        stem = os.path.join(self._seen, os.urandom(6).hex())
        drafts = {link: f"{stem}.{number}" for number, link in enumerate(links)}
        try:
            for link, draft in drafts.items():
                target = os.readlink(os.path.join(os.fsencode(repository), link))
                private.write(draft, target.replace(os.sep.encode(), b"/"))
            blobs = self._hash_paths(repository, list(map(os.fsencode, drafts.values())), "-w", "--no-filters")
        finally:
            for draft in drafts.values():
                private.remove(draft)
        return dict(zip(links, blobs.values(), strict=True))

    def _hash_paths(self, repository: str, paths: Sequence[bytes], *options: str) -> dict[bytes, bytes]:
        if not paths:
            return {}
        # With the repository's objects in sight, git would touch its copy of one instead of writing ours.
        env = self._for_writing()
        feed = b"".join(_quoted(path) + b"\n" for path in paths)
        blobs = git(repository, "hash-object", *options, "--stdin-paths", env=env).output(feed).split()
        return dict(zip(paths, blobs, strict=True))


def _by_repository(tree: str, listing: Listing) -> dict[str, Listing]:
    """Sorts files by the innermost repository that holds them, which is the one that has their contents."""
    owners = {b"": tree}

    def owner(folder: bytes) -> str:
        if folder not in owners:
            full = f"{tree}/{os.fsdecode(folder)}"
            is_repository = os.path.exists(os.path.join(full, ".git"))
            owners[folder] = full if is_repository else owner(folder.rpartition(b"/")[0])
        return owners[folder]

    groups: dict[str, Listing] = {}
    for path, entry in listing.items():
        if mode_of(entry) != SUBMODULE:
            groups.setdefault(owner(path.rpartition(b"/")[0]), {})[path] = entry
    return groups


def _also_reading(*folders: str) -> dict[str, str]:
    quoted = (os.fsdecode(_quoted(os.fsencode(folder))) for folder in folders)
    return {"GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(quoted)}


def stamp_of(path: bytes, status: os.stat_result) -> bytes:
    return b"%x %x %x %x %s" % (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino, path)


def is_settled(status: os.stat_result, now: int) -> bool:
    """Whether any later write must change the file's times."""
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    return now - changed > (_FINE_TICK_NS if status.st_mtime_ns % 1_000_000_000 else _COARSE_TICK_NS)


def _quoted(path: bytes) -> bytes:
    return b'"%s"' % path.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
