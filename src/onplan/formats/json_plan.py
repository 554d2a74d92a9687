"""JSON plans: a planner's `steps`, Taskmaster's `tasks` and Ralph's `userStories`."""

from __future__ import annotations

import json

from onplan.core import limits
from onplan.core.errors import InputError
from onplan.core.plan import Plan
from onplan.formats.document import Document, check_punctuation, rival_warning, too_deep, unknown_list
from onplan.formats.matching import pattern
from onplan.formats.passages import infer_from_plan_keys
from onplan.formats.records import constraints_in, first_text, mark_of, read_rules, read_tasks, statements, status_key
from onplan.formats.status import MARKS, TICKS, word_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from onplan.core.growth import Wording
    from onplan.core.plan import Mark
    from onplan.formats.document import Edit

    Path = tuple[str, ...]
    Member = tuple[str, int, int, int]  # key, where it starts, and where its value starts and ends

# The key of a task list, and the dialect that it shows. Earlier ones take precedence.
_LISTS = {
    "userStories": "ralph", "user_stories": "ralph", "stories": "ralph", "tasks": "taskmaster",
    "steps": "planner", "phases": "planner", "todos": "planner", "features": "planner", "items": "planner",
    "plan": "planner",
}  # fmt: skip
_WORDS: dict[str, dict[Mark, str]] = {
    "taskmaster": {"pending": "pending", "in_progress": "in-progress", "done": "done", "skipped": "cancelled"}
}
# How the status words start that a plan may choose among, and that onplan then writes too.
_USUAL = ("done", "complete", "in_p", "in-p", "pending", "todo", "skipped", "cancel")
_DECODER = json.JSONDecoder()
_TOKEN = pattern(r"[^ \t\r\n\ufeff:,]")
_SURROGATE = pattern(r"\\u[dD][89a-fA-F]")


def read_json(text: str, choice: str) -> Document:
    root = _load(text)
    lists = _lists(root)
    if choice and choice not in lists:
        raise unknown_list(choice, list(lists))
    if not lists:
        raise InputError('no tasks found. A JSON plan lists them under "steps", "tasks" or "userStories".')
    name = choice or next(iter(lists))
    path, records = lists[name]
    warnings = [rival_warning(name, len(records), o, len(lists[o][1])) for o in list(lists)[:20] if o != name]
    top = root if isinstance(root, dict) else {}
    meta = {**top, **next((top[key] for key in ("meta", "metadata") if isinstance(top.get(key), dict)), {})}
    tasks = read_tasks(records, warnings)
    rules = read_rules(top, "the plan", warnings)
    infer_from_plan_keys(rules, meta)
    plan = Plan(
        tasks=tasks,
        title=first_text(meta, "title", "name", "project", "projectName"),
        goal=first_text(meta, "goal", "objective", "description"),
        constraints=constraints_in(meta),
        dialect=_LISTS[path[-1]] if path else "planner",
        **rules,
    )
    document = JsonDocument(text, plan, warnings, path, records)
    document.list_name = name
    return document


def _load(text: str) -> Any:
    check_punctuation(text)
    try:
        root = json.loads(text.lstrip("\ufeff"))
        if "\\u" in text and _SURROGATE.search(text):
            json.dumps(root, ensure_ascii=False).encode()
    except RecursionError:
        raise too_deep() from None
    except json.JSONDecodeError as error:
        raise InputError(f"broken JSON at line {error.lineno}, column {error.colno}: {error.msg}.") from None
    except ValueError:
        raise InputError("broken JSON: it holds half a character, or an absurdly long number.") from None
    return root


def _check_depth(root: Any) -> None:
    level = [root]
    for _ in range(limits.NESTING):
        inner = (node.values() if isinstance(node, dict) else node for node in level)
        level = [child for node in inner for child in node if isinstance(child, dict | list) and child]
        if not level:
            return
    raise too_deep()


def _lists(root: Any) -> dict[str, tuple[Path, list[Any]]]:
    """Every task list by name: its key at the top, else the tag that it stands under."""
    if not isinstance(root, dict | list) or not root:
        return {}
    found: dict[str, tuple[Path, list[Any]]] = {}
    if isinstance(root, list):
        found["tasks"] = ((), root)
    else:
        tags = sorted((tag for tag in root if isinstance(root[tag], dict)), key=lambda tag: tag != "master")
        for path, node in [((), root), *(((tag,), root[tag]) for tag in tags)]:
            for key in _LISTS:
                if isinstance(records := node.get(key), list) and records and isinstance(records[0], dict):
                    found.setdefault(path[0] if path else key, ((*path, key), records))
    if all(len(records) <= limits.TASKS for _, records in found.values()):
        _check_depth(root)
    return found


class JsonDocument(Document):
    def __init__(self, text: str, plan: Plan, warnings: list[str], path: Path, records: list[Any]) -> None:
        super().__init__(text, plan, [mark_of(record) for record in records], warnings)
        self._path = path
        self._records = records
        self._starts: list[int] = []

    def _slot(self, index: int) -> tuple[str, bool]:
        """The task's status key, else the one its siblings use, and whether that holds a boolean."""
        for record in (self._records[index], *self._records[:50]):
            if key := status_key(record):
                return key, isinstance(record[key], int) or key.lower() not in ("status", "state")
        return ("passes", True) if self.plan.dialect == "ralph" else ("status", False)

    def wording(self, index: int) -> Wording:
        return statements(self._records[index])

    def _sayable(self, index: int) -> Sequence[Mark]:
        return MARKS if status_key(self._records[index]) and not self._slot(index)[1] else TICKS

    def _edits(self, index: int, mark: Mark) -> list[Edit]:
        key, is_flag = self._slot(index)
        value = json.dumps(mark == "done" if is_flag else self._word(mark))
        start = self._start(index)
        members = _members(self.text, start)
        for name, _, begin, end in reversed(members):
            if name == key:
                return [(begin, end, value)]
        if not members:
            return [(start + 1, start + 1, f'"{key}": {value}')]
        _, key_start, begin, end = members[-1]
        indent = self.text[start + 1 : members[0][1]] if len(members) == 1 else self._gap(members)
        colon = self.text[self.text.rindex('"', key_start, begin) + 1 : begin]
        # Added before the last member, so that no existing line gains a comma.
        return [(key_start, key_start, f'"{key}"{colon}{value},{indent}')]

    def _gap(self, members: list[Member]) -> str:
        return self.text[members[-2][3] : members[-1][1]].partition(",")[2]

    def _word(self, mark: Mark) -> str:
        for record, other in zip(self._records[:200], self.marks, strict=False):
            word = record.get(status_key(record))
            if other == mark and isinstance(word, str) and word.lower().startswith(_USUAL):
                return word
        default = "done" if mark == "done" else word_for(mark, "en")
        return _WORDS.get(self.plan.dialect, {}).get(mark, default)

    def _start(self, index: int) -> int:
        if not self._starts:
            position = _next_token(self.text, 0)
            for key in self._path:
                position = {name: begin for name, _, begin, _ in _members(self.text, position)}[key]
            position += 1
            for _ in self._records:
                self._starts.append(_next_token(self.text, position))
                position = _DECODER.raw_decode(self.text, self._starts[-1])[1]
        return self._starts[index]


def _next_token(text: str, position: int) -> int:
    found = _TOKEN.search(text, position)
    return found.start() if found else len(text)


def _members(text: str, start: int) -> list[Member]:
    """The members of the object that opens at `start`, in text that is known to be JSON."""
    members = []
    position = _next_token(text, start + 1)
    while text[position] == '"':
        key, end = _DECODER.raw_decode(text, position)
        begin = _next_token(text, end)
        end = _DECODER.raw_decode(text, begin)[1]
        members.append((key, position, begin, end))
        position = _next_token(text, end)
    return members
