"""Where listings are kept. A listing maps each path to its mode and its content's id, as in `100644 e69de29...`.

It is cut, in order, after each path whose checksum says so. So the cuts do not move when other paths come or go,
and two listings share every chunk in which they agree. A chunk is named by its hash, and so is the list of a
listing's chunks: that name is the fingerprint.
"""

from __future__ import annotations

import os
import zlib
from bisect import bisect_right
from contextlib import suppress

from onplan.core.hashing import digest
from onplan.evidence import private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

Listing = dict[bytes, bytes]

FILE, PROGRAM, LINK, SUBMODULE = b"100644", b"100755", b"120000", b"160000"
_PATHS_IN_A_CHUNK = 64  # on average
_NAME_LENGTH = 32


def mode_of(entry: bytes) -> bytes:
    return entry[:6]


def blob_of(entry: bytes) -> bytes:
    return entry[7:]


class NotKeptError(Exception):
    """The store has lost a listing, or never had it."""


class Listings:
    """With `aside`, new chunks are written there, and `folder` is only read."""

    def __init__(self, folder: str, aside: str = "") -> None:
        self._folder, self._for_new = folder, aside or folder
        self._chunks: dict[str, Listing] = {}

    def drop_damaged(self) -> None:
        """A power cut can empty many at once. Those that are still needed are then written again."""
        for name in os.listdir(self._folder) if os.path.isdir(self._folder) else ():
            with suppress(NotKeptError):
                self._read(name)

    def keep(self, listing: Listing) -> str:
        """Returns the fingerprint."""
        return self._keep_names(self._cut(listing))

    def amend(self, fingerprint: str, changes: Listing) -> str:
        """What `keep` gives for that listing with `changes`, where an empty entry removes its path."""
        names, by_chunk = self._names(fingerprint), dict[int, Listing]()
        if not all(os.path.exists(self._path(name)) for name in names):
            raise NotKeptError(fingerprint)
        for path, entry in changes.items():
            by_chunk.setdefault(max(self._position(names, path), 0), {})[path] = entry
        amended: list[str] = []
        to_cut: Listing = {} if names else changes
        for position, name in enumerate(names):
            # A chunk that loses its last path, or gains a later one, runs into the next.
            if position in by_chunk or position - 1 in by_chunk:
                to_cut |= self._chunk(name) | by_chunk.get(position, {})
            else:
                amended += [*self._cut(to_cut), name]
                to_cut = {}
        return self._keep_names([*amended, *self._cut(to_cut)])

    def whole(self, fingerprint: str) -> Listing:
        return self._joined(self._names(fingerprint))

    def entries(self, fingerprint: str, paths: Iterable[bytes]) -> Listing:
        """Those of `paths` that the listing has. Only the chunks on the way to them are read."""
        names, found = self._names(fingerprint), {}
        for path in paths:
            position = self._position(names, path)
            if position >= 0 and (entry := self._chunk(names[position]).get(path)):
                found[path] = entry
        return found

    def differences(self, before: str, after: str) -> dict[bytes, tuple[bytes, bytes]]:
        """Each path's entry on both sides, empty where it is absent. Shared chunks are not read."""
        old_names, new_names = set(self._names(before)), set(self._names(after))
        old, new = self._joined(old_names - new_names), self._joined(new_names - old_names)
        paths = sorted({path for path, _ in old.items() ^ new.items()})
        return {path: (old.get(path, b""), new.get(path, b"")) for path in paths}

    def _cut(self, listing: Listing) -> list[str]:
        """Writes its chunks, and returns their names."""
        names: list[str] = []
        fields: list[bytes] = []
        for path in sorted(filter(listing.get, listing)):
            fields += (path, listing[path])
            if not zlib.crc32(path) % _PATHS_IN_A_CHUNK:
                names.append(self._write(b"\0".join(fields)))
                fields = []
        return [*names, self._write(b"\0".join(fields))] if fields else names

    def _keep_names(self, names: Iterable[str]) -> str:
        return self._write("".join(names).encode())

    def _position(self, names: Sequence[str], path: bytes) -> int:
        """Of the last chunk that starts at or before `path`; -1 if there is none."""
        return bisect_right(names, path, key=lambda name: next(iter(self._chunk(name)))) - 1

    def _names(self, fingerprint: str) -> list[str]:
        text = self._read(fingerprint).decode()
        return [text[start : start + _NAME_LENGTH] for start in range(0, len(text), _NAME_LENGTH)]

    def _joined(self, names: Iterable[str]) -> Listing:
        listing: Listing = {}
        for name in names:
            listing |= self._chunk(name)
        return listing

    def _chunk(self, name: str) -> Listing:
        if name not in self._chunks:
            fields = self._read(name).split(b"\0")
            self._chunks[name] = dict(zip(fields[::2], fields[1::2], strict=True))
        return self._chunks[name]

    def _write(self, content: bytes) -> str:
        name = _name_of(content)
        if not os.path.exists(path := self._path(name)):
            private.write(path, zlib.compress(content, 1))
        return name

    def _path(self, name: str) -> str:
        path = os.path.join(self._folder, name)
        return path if self._for_new == self._folder or os.path.exists(path) else os.path.join(self._for_new, name)

    def _read(self, name: str) -> bytes:
        path = self._path(name)
        packed = private.read(path) if name.isalnum() else None  # a ledger may come from elsewhere
        if packed is None:
            raise NotKeptError(name)
        try:
            return zlib.decompress(packed)
        except zlib.error:
            private.remove(path)  # damaged, as by a power cut; the next snapshot that needs it writes it again
            raise NotKeptError(name) from None


def _name_of(content: bytes) -> str:
    return digest(content)[:_NAME_LENGTH]
