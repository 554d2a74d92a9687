"""The issue's body: one section that onplan rewrites, amid whatever people have written."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from onplan.core import inert
from onplan.core.hashing import digest
from onplan.github import markup

_BEGIN = re.compile(markup.marker_pattern("begin"))
_FENCE_OR_END = re.compile(f"{markup.FENCED}|{markup.marker_pattern('end')}", re.MULTILINE)
_OPEN, _CLOSE = "<details><summary>The plan</summary>", "</details>"


@dataclass(frozen=True)
class Head:
    """What another machine needs, besides the plan's text and the comments."""

    plan: str = ""  # a random name, by which the issue is recognised
    path: str = ""
    codec: str = "utf-8"
    newline: str = "\n"
    choice: str = ""
    project: str = ""
    mode: str = ""
    recipe: str = ""
    state: str = "open"
    reason: str = ""
    pull: str = ""
    pull_base: str = ""
    pull_is_assumed: bool = False  # nobody named its repository
    board: str = ""
    sub_issues: bool = False
    active: int = 0  # milliseconds since the epoch
    revision: int = 0  # of the plan's text
    stored: str = ""  # the name of the entries that hold the text, when the body cannot
    working: dict[str, str] = field(default_factory=dict)  # states that pass, and so earn no comment


@dataclass(frozen=True)
class Body:
    head: Head | None = None
    text: str | None = None
    before: str = ""
    after: str = ""


def read_body(source: str | None) -> Body:
    """A line that a person added to the section's summary, or changed there, moves to `after`."""
    source = markup.with_plain_line_ends(source)
    begin = _BEGIN.search(source)
    if not begin:
        return Body(after=f"\n\n{source}" if source.strip() else "")
    head = Head(**markup.read_facts(begin["begin"], vars(Head())))
    text, outside, position = None, "", begin.end()
    for found in _FENCE_OR_END.finditer(source, position):
        if found["end"]:
            ours = markup.read_facts(found["end"], {"lines": ""}).get("lines", "").split()
            edited = _lines_not_in(outside + source[position : found.start()], set(ours))
            return Body(head, text, source[: begin.start()], edited + source[found.end() :])
        if text is None and not head.stored and source.endswith(f"{_OPEN}\n\n", 0, found.start()):
            text, outside, position = found["text"], source[position : found.start()], found.end()
    # With its end gone, nobody can say what is ours, so all of it is kept.
    return Body(head, text, source[: begin.start()], f"\n{source[begin.end() :]}")


def write_body(around: Body, head: Head, summary: Sequence[str], text: str | None) -> str:
    lines = " ".join(dict.fromkeys(_fingerprint(each) for each in (*summary, _OPEN, _CLOSE) if each))
    plan = [] if text is None else ["", _OPEN, "", inert.fenced(text), "", _CLOSE]
    defaults = vars(Head())
    facts = {name: value for name, value in vars(head).items() if value != defaults[name]}
    section = [markup.marker("begin", facts), *summary, *plan, "", markup.marker("end", {"lines": lines})]
    return around.before + "\n".join(section) + around.after


def _lines_not_in(text: str, known: set[str]) -> str:
    theirs = [each for each in text.split("\n") if each.strip() and _fingerprint(each) not in known]
    return "\n\n" + "\n".join(theirs) if theirs else ""


def _fingerprint(text: str) -> str:
    return digest(text.strip())[:6]
