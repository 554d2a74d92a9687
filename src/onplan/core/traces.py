"""The traces by which a task's change is known, even after others have edited its files too.

A *bit* is part of a line that it wrote. A *seam* is a checksum of two neighbouring lines that it parted or replaced.
An edit with no line of its own has *joins* in place of bits: the neighbours that it brought together.
Bits that are gone may have been rewritten. Only where the seams have closed again is the change undone.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator
    from typing import Literal

    from onplan.core.proof import Work

    Presence = Literal["present", "rewritten", "undone"]
    Versions = tuple[bytes, bytes, bytes]  # of one file: before a task, then before and after a later change

_LINES_TRIED, _BITS, _SEAMS = 50, 3, 4
_BIT_LENGTH = 40
LARGEST_TRACED = 1_000_000
_IMPORTS = ("import ", "from ", "use ", "using ", "require", "#include")  # any other task may add the same
_LAYOUT = b" \t\r'\"(),;\\"  # what a formatter changes


def bits(old: bytes, new: bytes, is_secret: Callable[[str], bool]) -> list[str]:
    """Of the longest lines that `old` lacks in any layout."""
    from itertools import islice

    known, squeezed = _lines_of(old), _squeezed(old)
    written = (each.decode(errors="replace") for each in sorted(_lines_of(new) - known))
    fit = sorted((each for each in written if _is_telling(each)), key=len, reverse=True)
    tried = ([each for each in fit if not each.startswith(_IMPORTS)] or fit)[:_LINES_TRIED]
    own = (each for each in tried if _squeezed(_bit(each).encode()) not in squeezed and not is_secret(each))
    return list(map(_bit, islice(own, _BITS)))


def seams(old: bytes, new: bytes) -> list[int]:
    """Given the other way round, the joins."""
    from binascii import crc32

    parted = sorted(set(_neighbours(old)).difference(_neighbours(new)), key=lambda pair: (-len(pair), pair))
    return [crc32(pair) for pair in parted[:_SEAMS]]


def presence(work: Work, read: Callable[[str], bytes | None], exists: Callable[[str], bool]) -> Presence:
    """In the code whose files `read` gives. Whatever cannot be told counts as present."""
    if work.needs_edits:
        edited = {path: before for path, before in work.before.items() if before}
        if presence(work.replace(before=edited, seams={}, needs_edits=False), read, exists) == "undone":
            return "undone"
    found = set[str]()
    for path in sorted(work.before, key=lambda path: not is_traced(work, path)):
        if not work.before[path]:
            here = "present" if exists(path) else "undone"
        else:
            here = "present" if (content := read(path)) is None else _presence_in(content, work, path)
        if here == "present":
            return "present"
        found.add(here)
    return "rewritten" if "rewritten" in found else "undone"


def is_traced(work: Work, path: str) -> bool:
    """Any other file, such as a large one, is known only by its id."""
    return not work.before[path] or path in work.bits or path in work.joins


def has_any(content: bytes, some_bits: list[str]) -> bool:
    if any(bit.encode() in content for bit in some_bits):
        return True
    squeezed = _squeezed(content) if some_bits else b""
    return any(_squeezed(bit.encode()) in squeezed for bit in some_bits)


def only_goes_back(first: bytes, old: bytes, new: bytes) -> bool:
    """From `old` to `new`, no line comes that `first` lacks, and none goes that it has."""
    from collections import Counter

    at_first, before, after = (Counter(map(bytes.strip, each.splitlines())) for each in (first, old, new))
    return all(min(before[at], at_first[at]) <= after[at] <= max(before[at], at_first[at]) for at in before | after)


def is_reverted(files: Collection[Versions]) -> bool:
    """Old lines come back, and nothing else happens. No seam shows that where the neighbours were edited too."""
    has_line_back = any(_lines_of(new) - _lines_of(old) for _, old, new in files)
    return has_line_back and all(only_goes_back(*versions) for versions in files)


def _presence_in(content: bytes, work: Work, path: str) -> Presence:
    if len(content) > LARGEST_TRACED:
        return "undone" if _has_id(content, work.before[path]) else "present"
    written, parted = list(work.bits.get(path, ())), work.seams.get(path, ())
    if has_any(content, written):
        return "present"
    if _has_id(content, work.before[path]):
        return "undone"
    if parted:
        from binascii import crc32

        pairs = set(map(crc32, _neighbours(content)))
        if pairs.isdisjoint(work.joins.get(path, ())) and 2 * len(pairs.intersection(parted)) > len(parted):
            return "undone"
    return "rewritten" if written else "present"


def _has_id(content: bytes, start: str) -> bool:
    from hashlib import sha1

    blobs = (b"blob %d\0%s" % (len(each), each) for each in {content, content.replace(b"\r\n", b"\n")})
    return any(sha1(blob, usedforsecurity=False).hexdigest().startswith(start) for blob in blobs)


def _neighbours(content: bytes) -> Iterator[bytes]:
    """The file's start and end count as lines. Lone brackets do not, since they meet again by chance."""
    lines = content.translate(None, _LAYOUT + b"{}[]").split()
    return map(b"\n".join, zip([b"", *lines], [*lines, b""], strict=True))


def _is_telling(line: str) -> bool:
    bit = _bit(line)
    return bit.isprintable() and "\ufffd" not in bit and any(map(str.isalnum, bit))


def _bit(line: str) -> str:
    """The middle, which varies most."""
    return line[max(len(line) - _BIT_LENGTH, 0) // 2 :][:_BIT_LENGTH]


def _squeezed(content: bytes) -> bytes:
    return content.translate(None, _LAYOUT + b"\n")


def _lines_of(content: bytes) -> set[bytes]:
    return set(map(bytes.strip, content.splitlines()))
