"""The few lines by which a task's edit of a file is known, after others have edited that file too."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.proof import Work

_LINES_TRIED, _LINES_SAMPLED = 50, 3
_LINE_LENGTH, _BIT_LENGTH = 160, 40


def added(old: bytes, new: bytes) -> list[str]:
    return list(map(_bit, _own_lines(new, old)))


def removed(old: bytes, new: bytes) -> list[str]:
    return _own_lines(old, new)[:1]


def lacks(work: Work, path: str, content: bytes) -> bool:
    bits, lines = work.added.get(path, ()), work.removed.get(path, ())
    if not (bits or lines) or any(bit.encode() in content for bit in bits):
        return False
    if any(_squeezed(bit.encode()) in _squeezed(content) for bit in bits):
        return False
    return all(line.encode() in content and line.encode() in _lines_of(content) for line in lines)


def _own_lines(content: bytes, other: bytes) -> list[str]:
    """A few lines, from all over `content`, that `other` lacks in any layout."""
    known, squeezed = _lines_of(other), _squeezed(other)
    new = (each.decode() for each in map(bytes.strip, content.splitlines()) if each.isascii() and each not in known)
    fit = [each for each in new if len(each) <= _LINE_LENGTH and each.isprintable() and any(map(str.isalnum, each))]
    telling = [each for each in fit[:: len(fit) // _LINES_TRIED + 1] if _squeezed(_bit(each).encode()) not in squeezed]
    return telling[:: len(telling) // _LINES_SAMPLED or 1][:_LINES_SAMPLED]


def _bit(line: str) -> str:
    """The middle, which varies most."""
    return line[max(len(line) - _BIT_LENGTH, 0) // 2 :][:_BIT_LENGTH]


def _squeezed(content: bytes) -> bytes:
    """Without what a formatter changes."""
    return content.translate(None, b" \t\r\n'\"(),;\\")


def _lines_of(content: bytes) -> set[bytes]:
    return set(map(bytes.strip, content.splitlines()))
