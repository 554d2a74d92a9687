"""Code and names in the text of a finding: as written, on one line, and safe for a terminal."""

from __future__ import annotations

from onplan.core.text import TAG, line

_MOST_BYTES = 80
_LEAD = 25  # characters kept before the first difference


def named(name: str) -> str:
    return f'"{_one_line(name)}"'


def code(text: str) -> str:
    shown = _one_line(text)
    return f"`` {shown} ``" if "`" in shown else f"`{shown}`"


def contrasted(one: str, other: str) -> tuple[str, str]:
    """Two pieces of code, each cut so that the place where they part is in view."""
    one, other = " ".join(one.split()), " ".join(other.split())
    shared = next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
    if shared <= _LEAD or max(len(one.encode()), len(other.encode())) <= _MOST_BYTES:
        return code(one), code(other)
    return code(f"...{one[shared - _LEAD :]}"), code(f"...{other[shared - _LEAD :]}")


def _one_line(text: str) -> str:
    """An agent reads it too, so it must not pose as onplan."""
    return line(text, _MOST_BYTES).replace(TAG, "(onplan)")
