"""A coverage threshold that is lowered, or a limit on warnings that is raised, in a file of any format."""

from __future__ import annotations

import re

from onplan.evidence.flags.wording import named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from onplan.core.findings import Finding
    from onplan.evidence.flags.config.documents import Document
    from onplan.evidence.flags.source import Source

_FLOOR = (
    r"fail.under(?:.lines)?|min\w*?.?cov\w*|cov(?:erage)?.?(?:threshold|min\w*|floor|target)"
    r"|\w*coverage\w*\W{0,3} (?:-lt|<)"
)
_NUMBER = rf"(?i)\b(?:(?:cov-)?({_FLOOR})|(max.warnings))[\"']?[ \t]*[:?]?=?[ \t]*[\"']?(\d+(?:\.\d+)?)"


def _numbers(source: Source) -> dict[str, list[tuple[float, int]]]:
    """By name, each number with its line. Limits are negative, so that lower is always laxer."""
    found: dict[str, list[tuple[float, int]]] = {}
    for line, text in enumerate(source.lines, 1):
        if re.search("(?i)cov|under|warn", text):
            for floor, limit, number in re.findall(_NUMBER, text.partition("#")[0][:1000]):
                found.setdefault(floor or limit, []).append((float(number) if floor else -float(number), line))
    return found


def lowered(pairs: Sequence[tuple[Document, Document]]) -> Iterator[Finding]:
    numbers = [(after, _numbers(before.source), _numbers(after.source)) for before, after in pairs]
    is_any_left = any(new for *_, new in numbers)  # it may have moved to another file
    for document, before, after in numbers:
        for name, old in before.items():
            if not is_any_left and document.source.text and "under" in name:
                yield document.finding(name, f"{named(name)} is removed")
            new = after.get(name, [])
            for (was, _), (now, line) in zip(sorted(old), sorted(new), strict=True) if len(old) == len(new) else ():
                if now < was:
                    text = f"{named(name)} goes from {abs(was):g} to {abs(now):g}"
                    yield document.finding(name, text).replace(line=line)
