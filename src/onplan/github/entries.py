"""The issue's comments: a log that is only ever added to, so two machines cannot overwrite each other.

Texts are read back from where people see them. Nothing that is restored was hidden from them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from onplan.core import inert
from onplan.github import markup

_ENTRY = re.compile(rf"^{markup.marker_pattern('entry')}\n[^\n]*(?:\n\n{markup.FENCED})?", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    kind: str = ""  # "note", "state", or "text" for a version of the plan
    name: str = ""  # what tells it from the others, so that it is sent and restored once
    task: str = ""
    value: str = ""  # a note's type, or a task's state
    part: int = 1
    parts: int = 1
    heading: str = ""
    text: str = ""


# The fields that go in an entry's hidden marker.
_DEFAULT_FACTS = {name: value for name, value in vars(Entry()).items() if name not in ("heading", "text")}


def split(entry: Entry) -> list[Entry]:
    """The entry in parts that each fit a comment."""
    texts = list(markup.pieces(entry.text))
    if len(texts) <= 1:
        return [entry]
    return [
        replace(entry, text=text, part=n, parts=len(texts), heading=f"{entry.heading} ({n} of {len(texts)})")
        for n, text in enumerate(texts, 1)
    ]


def join(entries: Iterable[Entry]) -> dict[str, Entry]:
    """By name and in order, the entries whose parts have all arrived."""
    parts: dict[str, dict[int, Entry]] = {}
    whole: dict[str, Entry] = {}
    for entry in entries:
        if entry.name and entry.name not in whole:
            found = parts.setdefault(entry.name, {})
            found.setdefault(entry.part, entry)
            if len(found) == entry.parts:
                whole[entry.name] = replace(entry, text="".join(found[n].text for n in sorted(found)))
    return whole


def write_comments(entries: Iterable[Entry]) -> Iterator[str]:
    """As few comments as will hold them."""
    comment = ""
    for block in map(_block, entries):
        if comment and len(comment) + len(block) > inert.MOST_CHARACTERS:
            yield comment.rstrip()
            comment = ""
        comment += block
    if comment:
        yield comment.rstrip()


def read_comment(source: str | None) -> Iterator[Entry]:
    source = markup.with_plain_line_ends(source)
    for found in _ENTRY.finditer(source):
        yield Entry(**markup.read_facts(found["entry"], _DEFAULT_FACTS), text=found["text"] or "")


def _block(entry: Entry) -> str:
    facts = {name: value for name, default in _DEFAULT_FACTS.items() if (value := getattr(entry, name)) != default}
    text = f"\n\n{inert.fenced(entry.text)}" if entry.text else ""
    return f"{markup.marker('entry', facts)}\n{entry.heading}{text}\n\n"
