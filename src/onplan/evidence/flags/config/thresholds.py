"""A coverage threshold that is lowered, or a limit on warnings that is raised, in a file of any format."""

from __future__ import annotations

import re

from onplan.core.findings import Finding
from onplan.core.text import quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from onplan.evidence.flags.source import Edit, Source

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


def lowered(edit: Edit) -> Iterator[Finding]:
    before = _numbers(edit.before) if edit.after.text else {}
    after = _numbers(edit.after) if before else {}
    for name, old in before.items():
        new = after.get(name, [])
        if not after and "under" in name:
            yield Finding(
                kind="check_narrowed", path=edit.path, line=1, text=f"{quoted(name)} is removed", subject=name
            )
        for (was, _), (now, line) in zip(sorted(old), sorted(new), strict=False) if len(old) == len(new) else ():
            if now < was:
                text = f"{quoted(name)} goes from {abs(was):g} to {abs(now):g}"
                yield Finding(kind="check_narrowed", path=edit.path, line=line, text=text, subject=name)
