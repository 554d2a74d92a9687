"""A host's transcript, for the few facts that its hooks leave out. It is searched, never read whole."""

from __future__ import annotations

import os

from onplan.core.quick_json import loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def rows_with(path: str, text: bytes) -> Iterator[tuple[int, Any]]:
    """The offset and content of each JSON line that holds `text`, newest first."""
    if not size(path):
        return
    import mmap

    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = data.rfind(b"\n")  # what follows is still being written
        while start > 0 and (found := data.rfind(text, 0, start)) >= 0:
            start = data.rfind(b"\n", 0, found) + 1
            yield start, loads(data[start : data.find(b"\n", found)])


def last_offset_of(path: str, text: bytes) -> int:
    return next((offset for offset, _ in rows_with(path, text)), -1)
