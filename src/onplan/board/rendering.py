"""The templates, and the small helpers they share. Every value is escaped unless a template made it."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from rich.cells import cell_len, chop_cells

from onplan.board import layout, timeline
from onplan.board.jobs import Job
from onplan.board.visit import Visit
from onplan.core.hashing import digest
from onplan.core.text import count, line, printable, some, word
from onplan.reporting.accounts import GRADES, most_telling
from onplan.reporting.words import plain, spaced

_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def render(template: str, visit: Visit, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(visit=visit, root=visit.root, job=visit.job, **values)


def render_problem(heading: str, problem: str, root: str = "", job: Job | None = None) -> str:
    """It names no project, and without a `root` it links to none."""
    template = _TEMPLATES.get_template("problem.html")
    return template.render(visit=None, root=root, job=job, heading=heading, problem=problem)


def compile_templates() -> None:
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


def ago(at: int) -> str:
    seconds = time.time() - at / 1000
    return next((f"{count(int(seconds // size), unit)} ago" for unit, size in _UNITS if seconds >= size), "just now")


def moment(at: int) -> datetime:
    return datetime.fromtimestamp(at // 1000, UTC).astimezone()


def clock(at: int) -> str:
    then = moment(at)
    return then.strftime("%H:%M:%S" if then.date() == datetime.now().date() else "%b %d %H:%M")


def who(author: str) -> str:
    """An agent's name, with a host's session id cut short."""
    return line(re.sub(r"(?<=[0-9a-f]{8})(-[0-9a-f]{4,12}){4}", "", author.removeprefix("agent:")), 40)


def two_lines(title: str, letters: int) -> list[str]:
    """SVG does not wrap text."""
    text = line(title, 300)
    if cell_len(text) <= letters:
        return [text]
    head = chop_cells(text, letters + 1)[0]
    first = head.rpartition(" ")[0] if " " in head[letters // 3 :] else chop_cells(text, letters)[0]
    rest = text[len(first) :].strip()
    return [first, rest if cell_len(rest) <= letters else f"{chop_cells(rest, letters - 1)[0]}…"]


def segments(counts: Mapping[str, int]) -> Iterator[tuple[str, float, float]]:
    """Each grade's start and width in a bar, in percent. One task in thousands still shows."""
    weights = {grade: max(number, sum(counts.values()) / 70) for grade, number in counts.items()}
    start = 0.0
    for grade, weight in weights.items():
        width = 100 * weight / sum(weights.values())
        yield grade, round(start, 2), round(width, 2)
        start += width


def key(*parts: object) -> str:
    """Names an element by what it stands for, so that an update of the page finds it again."""
    return digest(ascii(parts))[:12]


def with_code(message: str) -> Markup:
    """onplan's own messages set commands in backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", escape(printable(message))))


def revealed(code: str) -> str:
    """In a diff, a character that does not show may be the very change."""
    if code.isprintable():
        return code
    return "".join(char if char.isprintable() or char == "\t" else ascii(char)[1:-1] for char in code)


def _visible(value: object) -> object:
    return printable(value) if type(value) is str else value


_TEMPLATES = Environment(
    loader=PackageLoader("onplan.board"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_visible,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(
    {each.__name__: each for each in (ago, clock, line, moment, plain, revealed, spaced, who, with_code, word)},
    mark=timeline.mark_of,
    ending=timeline.ending_of,
    told=timeline.told,
)
_TEMPLATES.globals.update(
    GRADES=GRADES,
    BOX_HEIGHT=layout.HEIGHT,
    count=count,
    key=key,
    most_telling=most_telling,
    segments=segments,
    some=some,
    two_lines=two_lines,
)
