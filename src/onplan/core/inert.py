"""Users' text for GitHub's Markdown: it stays text, mentions nobody, links nowhere and closes no issue."""

from __future__ import annotations

import re

from onplan.core.text import line, printable

MOST_CHARACTERS = 60_000  # GitHub refuses a body or comment of more than 65,536
# A backslash does not stop a mention or a reference. A zero-width space does.
_BREAK = "\u200b"
_ACTIVE = re.compile(r"@|#(?=\d)|\bGH-(?=\d)|:(?=//)|\bwww(?=\.)", re.IGNORECASE)
# Code is inert on a page, but a squash merge copies a description into a commit message, where it is not.
_CLOSING = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=:?\s+(?:[\w./-]{0,200}#\d|GH-\d|https?://))", re.IGNORECASE
)
_ESCAPES = {ord(char): f"\\{char}" for char in "\\`*[]|~$"} | {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}


def defused(text: str) -> str:
    """For a place that is not Markdown, such as an issue's title."""
    return _ACTIVE.sub(rf"\g<0>{_BREAK}", text)


def prose(text: str, most_bytes: int = 200) -> str:
    """One line, for a paragraph, a heading, a list item or a table cell."""
    flat = defused(line(text, most_bytes)).translate(_ESCAPES)
    # An underscore inside a word is plain; a mark that opens the line or ends a heading is not.
    flat = re.sub(r"(?<![^\W_])_|_(?![^\W_])|^[-+=#]|#$", r"\\\g<0>", flat)
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", flat)


def code(text: str, most_bytes: int = 200, *, in_table: bool = False) -> str:
    """One line as a code span."""
    flat = _closing_nothing(line(text, most_bytes)) or " "
    ticks = _fence(flat, 1)
    padding = " " if "`" in flat else ""
    span = f"{ticks}{padding}{flat}{padding}{ticks}"
    return span.replace("|", "\\|") if in_table else span


def block(text: str) -> str:
    """Several lines as code, for a pull request."""
    return fenced(_closing_nothing(printable(text).strip("\n")))


def fenced(text: str, language: str = "text") -> str:
    """`text` exactly, in a fence that it cannot close."""
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _closing_nothing(text: str) -> str:
    return _CLOSING.sub(rf"\g<0>{_BREAK}", text)


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
