"""Hashes of the files that must stay as they were at approval."""

from __future__ import annotations

import os
from hashlib import sha256

from onplan.evidence.snapshots import is_by_product, listed_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping, Sequence


def hash_protected(
    tree: str, matchers: Sequence[Callable[[str], bool]], left_out: Sequence[str], known: Collection[str] = ()
) -> dict[str, str]:
    """`known` files count even if git has since been told to ignore them."""
    if not matchers:
        return {}
    hashes = {}
    for path in {*listed_files(tree, left_out), *known}:
        wanted = any(matches(path) for matches in matchers) and (path in known or not is_by_product(path))
        if wanted and (content := _hash_file(f"{tree}/{path}")):
            hashes[path] = content
    return hashes


def differences(approved: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """Such as `tests/a.py (changed)`. An added file counts: a new conftest.py can skip every test."""
    return [
        f"{path} ({'added' if path not in approved else 'deleted' if path not in now else 'changed'})"
        for path in sorted({*approved, *now})
        if approved.get(path) != now.get(path)
    ]


def _hash_file(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    content = sha256()
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(1 << 16):
            content.update(chunk.replace(b"\r", b""))  # git may change line ends at any checkout
    return content.hexdigest()[:32]
