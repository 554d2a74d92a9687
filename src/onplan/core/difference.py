"""The whole difference between an approved plan and a proposed one, as lines that any front end can style."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal

from onplan.core.amendment import Change
from onplan.core.plan import Plan, Rules, Task
from onplan.core.text import line, printable

Style = Literal["heading", "plain", "command", "added", "removed", "warning", "quiet"]
Line = tuple[Style, str]

_MARKS = re.compile(r"(?i)(?<=\[)[x~/-](?=\])|^\W{0,12}status\W{1,12}\w{1,12}(?: progress| started)?\W{0,12}$")
_LONG_LINE = 160
_CONTEXT = 60  # characters


def difference(old: Plan, new: Plan, changes: Sequence[Change]) -> Iterator[Line]:
    for change in changes:
        name = f"task {line(change.task)}: {line(change.title, 100)}" if change.task else "the plan"
        before = _lines_of(old.tasks[change.before]) if change.before is not None else []
        after = _lines_of(new.tasks[change.after]) if change.after is not None else []
        if change.kind in ("added", "removed"):
            yield change.kind, f"{'+' if change.kind == 'added' else '-'} {change.kind} {name}"
        else:
            yield "warning", f"~ {change.kind} {name}" + (f" ({', '.join(change.fields)})" if change.fields else "")
        if not change.task:
            before, after = _preamble(old), _preamble(new)
        if change.kind != "moved":
            yield from changed_lines(before, after)


def rules_text(rules: Rules) -> str:
    globs = {"protect": rules.protect, "scope": rules.scope, "forbid": rules.forbid}
    parts = [f"{name} {printable(', '.join(patterns))}" for name, patterns in globs.items() if patterns]
    others = {
        f"owner {line(rules.owner)}": rules.owner,
        f"timeout {rules.timeout:g} s": rules.timeout,
        "your review": rules.review,
        "needs the merge": rules.requires_merge,
    }
    return "; ".join([*parts, *(text for text, is_set in others.items() if is_set)])


def _lines_of(task: Task) -> list[str]:
    return [*task.text.splitlines(), "(optional)" if task.optional else ""]


def _preamble(plan: Plan) -> list[str]:
    checks = [each for check in plan.stated_checks for each in f"Check: {check}".splitlines()]
    return [plan.title, plan.goal, rules_text(plan), *checks, *plan.constraints]


def changed_lines(before: list[str], after: list[str]) -> Iterator[Line]:
    """A tick, or a status line, is no change."""
    before, after = ([each for each in lines if _MARKS.sub("", each).strip()] for lines in (before, after))
    old, new = ([_MARKS.sub(" ", each).rstrip() for each in lines] for lines in (before, after))
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        removed, added = before[start:end], after[new_start:new_end]
        if kind == "replace" and len(removed) == len(added):
            removed, added = map(list, zip(*map(_around_changes, removed, added), strict=True))
        if kind != "equal":
            yield from (("removed", f"    - {printable(text)}") for text in removed)
            yield from (("added", f"    + {printable(text)}") for text in added)


def _shared(one: str, other: str) -> int:
    """How many characters they start with alike."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (mine, theirs) in pairs if mine != theirs), min(len(one), len(other)))


def _around_changes(old: str, new: str) -> tuple[str, str]:
    """Two long lines, with what they share at either end cut down so that the change stands out."""
    if max(len(old), len(new)) < _LONG_LINE:
        return old, new
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    start, end = max(start - _CONTEXT, 0), max(end - _CONTEXT, 0)
    before, after = "[…]" if start else "", "[…]" if end else ""
    return f"{before}{old[start : len(old) - end]}{after}", f"{before}{new[start : len(new) - end]}{after}"
