"""Cursor plans, which keep their tasks as `todos` in YAML front matter."""

from __future__ import annotations

import yaml

from onplan.core import limits
from onplan.core.errors import InputError
from onplan.core.plan import Plan
from onplan.formats.document import Document, check_count, check_lines, check_punctuation, line_end, too_deep
from onplan.formats.matching import pattern
from onplan.formats.records import first_text, mark_of, read_rules, read_tasks, statements, status_key
from onplan.formats.status import MARKS, TICKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from onplan.core.growth import Wording
    from onplan.core.plan import Mark
    from onplan.formats.document import Edit

_LINE_START = pattern(r"(?<=[\n\x85\u2028\u2029])")  # as YAML counts lines
_UNQUOTED = pattern(r"[ -]{0,20}(?:content|overview|name|title): ([^\s\"'|>][^\r\n]*)")
_WORDS = {"pending": "pending", "in_progress": "in_progress", "done": "completed", "skipped": "cancelled"}


class _Mapping(dict[str, "Any"]):
    """A YAML mapping that remembers where its keys and plain values stand."""

    def __init__(self, flow: bool) -> None:
        super().__init__()
        self.flow = flow
        self.events: dict[str, tuple[Any, Any]] = {}
        self.key: Any = None


def read_cursor(source: str, front: str, offset: int) -> Document | None:
    check_lines(front.count("\n"))
    check_punctuation(front)
    try:
        root = _load_leniently(front)
    except yaml.reader.ReaderError:
        raise InputError("the front matter holds a colour code or another control character. Remove it.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {source.count(line_end(source), 0, offset) + mark.line + 1}" if mark else ""
        raise InputError(f"broken YAML in the front matter{where}. Check its indentation and quotes.") from None
    if not isinstance(root, dict) or not isinstance(records := root.get("todos"), list) or not records:
        return None
    warnings: list[str] = []
    plan = Plan(
        tasks=read_tasks(records, warnings),
        title=first_text(root, "name", "title"),
        goal=first_text(root, "overview", "goal"),
        dialect="cursor",
        **read_rules(root, "the plan", warnings),
    )
    return CursorDocument(source, plan, warnings, records, front, offset)


def _load_leniently(front: str) -> Any:
    """Agents edit these files by hand, and leave colons and backticks in unquoted titles."""
    try:
        return _load(front, {})
    except yaml.YAMLError:
        texts: dict[int, str] = {}
        lines = _LINE_START.split(front)
        for number, line in enumerate(lines):
            if found := _UNQUOTED.match(line):
                texts[number] = found[1]
                lines[number] = line[: found.start(1)] + "x" * len(found[1]) + line[found.end(1) :]
        return _load("".join(lines), texts)


def _load(front: str, texts: dict[int, str]) -> Any:
    """Built from events, which keeps positions, bounds the depth and expands no alias."""
    stack: list[Any] = [[]]
    for event in yaml.parse(front, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        parent = stack[-1]
        if isinstance(event, yaml.CollectionEndEvent):
            stack.pop()
        elif isinstance(event, yaml.NodeEvent):
            value: Any = getattr(event, "value", "")
            if isinstance(event, yaml.CollectionStartEvent):
                value = _Mapping(bool(event.flow_style)) if isinstance(event, yaml.MappingStartEvent) else []
                stack.append(value)
            if len(stack) > limits.NESTING:
                raise too_deep()
            if isinstance(parent, list):
                parent.append(value)
                check_count(len(parent))
            elif parent.key is None:
                parent.key = event
            else:
                name = getattr(parent.key, "value", "")
                if isinstance(value, str) and (text := texts.get(parent.key.start_mark.line)):
                    value = text + value[len(text) :]
                parent[name], parent.events[name], parent.key = value, (parent.key, event), None
    return stack[0][0] if stack[0] else None


class CursorDocument(Document):
    list_name = "todos"

    def __init__(
        self, text: str, plan: Plan, warnings: list[str], records: list[_Mapping], front: str, offset: int
    ) -> None:
        super().__init__(text, plan, [mark_of(record) for record in records], warnings)
        self._records = records
        self._lines = [offset]
        for line in _LINE_START.split(front):
            self._lines.append(self._lines[-1] + len(line))

    def _at(self, mark: Any) -> int:
        return int(self._lines[mark.line] + mark.column)

    def wording(self, index: int) -> Wording:
        return statements(self._records[index])

    def _sayable(self, index: int) -> Sequence[Mark]:
        return MARKS if status_key(self._records[index]) else TICKS

    def _edits(self, index: int, mark: Mark) -> list[Edit]:
        record, word = self._records[index], _WORDS[mark]
        if key := status_key(record):
            value = record.events[key][1]
            start, end = self._at(value.start_mark), self._at(value.end_mark)
            old = self.text[start:end]
            quote = old[0] if old.startswith(("'", '"')) else ""
            return [(start, end, ("" if old else " ") + quote + word + quote + old[len(old.rstrip()) :])]
        first = next(reversed(record.events.values()))[0].start_mark
        gap = ", " if record.flow else line_end(self.text) + " " * first.column
        return [(self._at(first), self._at(first), f"status: {word}{gap}")]
