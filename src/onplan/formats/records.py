"""Tasks given as records of keys and values, in JSON or in YAML front matter."""

from __future__ import annotations

import json

from onplan.core.errors import InputError
from onplan.core.plan import Task
from onplan.formats.document import check_count, limit_constraints, quote
from onplan.formats.fields import READERS, Field, RuleReader, is_long_check_name, is_shell
from onplan.formats.labels import key_of
from onplan.formats.optional import is_marked_optional
from onplan.formats.passages import infer_from_record
from onplan.formats.status import read_value
from onplan.formats.wording import digest, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from onplan.core.growth import Statement, Wording
    from onplan.core.plan import Mark

_TITLES = ("title", "summary", "name", "content", "subject", "task", "step", "description", "text")
_STATUSES = ("status", "state", "passes", "done", "completed", "complete")
# What agents and their tools fill in as they work.
_WORKING = {
    *_STATUSES, "id", "updatedat", "createdat", "startedat", "completedat", "lastupdated", "completionnotes",
    "attempts", "commit", "inprogress", "parentid", "parenttaskid", "priority", "complexity",
    "recommendedsubtasks", "expansionprompt",
}  # fmt: skip


def status_key(record: dict[str, Any]) -> str:
    """The key that holds the status, or "". A boolean outranks a word: it is what Ralph's loop reads."""
    keys = [key for key in record if key.lower() in _STATUSES]
    keys = [key for key in keys if record[key] is None or isinstance(record[key], str | int)]
    return min(keys, key=lambda key: (key.lower() != "passes", _STATUSES.index(key.lower())), default="")


def mark_of(record: dict[str, Any]) -> Mark:
    value = record.get(key) if (key := status_key(record)) else None
    if isinstance(value, str):
        status = read_value(value, 0)
        return status.mark if status else "pending"
    return "done" if value else "pending"


def first_text(record: dict[str, Any], *keys: str) -> str:
    texts = (record.get(key) or record.get(key.capitalize()) for key in keys)
    return one_line(next((text for text in texts if isinstance(text, str) and text.strip()), ""))


def read_tasks(records: list[Any], warnings: list[str]) -> list[Task]:
    check_count(len(records))
    tasks: dict[str, Task] = {}
    for position, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f'task {position} is not an object. Write it as {{"title": "..."}}.')
        own = record.get("id", record.get("ID"))
        task_id = (_name(own) if isinstance(own, str | int | float) else "") or str(position)
        if task_id in tasks:
            raise InputError(f"two tasks have the duplicate id {quote(task_id)}. Renumber one.")
        if isinstance(status := record.get(status_key(record)), str) and status and not read_value(status, 0):
            warnings.append(f"In task {quote(task_id)}: the unknown status {quote(status)} is read as not done.")
        wording = _wording(record)
        rules = read_rules(record, f"task {quote(task_id)}", warnings)
        infer_from_record(rules, wording)
        tasks[task_id] = Task(
            id=task_id,
            title=first_text(record, *_TITLES) or f"Task {task_id}",
            text=_describe(record),
            digest=digest([json.dumps(wording, sort_keys=True, ensure_ascii=False)]),
            optional=record.get("optional") in (True, "true") or is_marked_optional(first_text(record, *_TITLES)),
            **rules,
        )
    _resolve(list(tasks.values()), records, warnings)
    return list(tasks.values())


def _name(value: Any) -> str:
    return one_line(str(value)).removesuffix(".0" if isinstance(value, float) else "")


def read_rules(record: dict[str, Any], where: str, warnings: list[str]) -> dict[str, Any]:
    reader = RuleReader(lambda message: warnings.append(f"In {where}: {message}"), where == "the plan")
    for name, value in sorted(record.items()):
        if (key := key_of(name)) in READERS and value is not None and value != []:
            try:
                _read_rule(reader, key, name, value)
            except InputError as error:
                raise InputError(f"in {where}: {error}") from None
    return reader.rules


def _read_rule(reader: RuleReader, key: str, name: str, value: Any) -> None:
    for entry in _as_list(value):
        text = entry.strip() if isinstance(entry, str) else json.dumps(entry)
        if not isinstance(entry, str) and key == "check":
            raise Field(key, name, text, True).refusal("Give the command as a string.")
        if isinstance(entry, dict | list):
            continue
        if key == "check" and text and not text.startswith("`") and (is_long_check_name(name) or is_shell(text)):
            reader.add("checks", [text])
        elif key in ("protect", "forbid", "scope") and _is_glob(key, text, isinstance(value, list)):
            reader.add(key, [text])
        else:
            reader.read(Field(key, name, text, True))


def _is_glob(key: str, text: str, listed: bool) -> bool:
    if not text or "`" in text or (" " in text and (key == "scope" or not listed)):
        return False
    return "/" in text or "*" in text or (listed and key != "scope")


def _resolve(tasks: list[Task], records: list[dict[str, Any]], warnings: list[str]) -> None:
    ids = {task.id for task in tasks}
    unresolved = []
    for index, (task, record) in enumerate(zip(tasks, records, strict=True)):
        for name, value in sorted(record.items()):
            if key_of(name) == "depends" and value is not None:
                entries = [_name(entry) for entry in _as_list(value)]
                known = (entry for entry in entries if entry in ids)
                task.depends_on = list(dict.fromkeys([*(task.depends_on or ()), *known]))
                strict = name.lower().replace("_", "") == "dependson"
                unresolved += [(index, entry, strict) for entry in entries if entry not in ids]
    if unresolved:
        from onplan.formats.dependencies import Resolver

        def warn(index: int, message: str) -> None:
            warnings.append(f"In task {quote(tasks[index].id)}: {message}")

        Resolver(tasks, warn).apply(unresolved)


def statements(record: dict[str, Any]) -> Wording:
    """The title, and then each line of the record's wording. A subtask with a status that is not done is open."""
    return [(first_text(record, *_TITLES), None), *_lines(record, None)]


def _lines(value: Any, is_open: bool | None) -> Iterator[Statement]:
    if isinstance(value, dict):
        for name in sorted(name for name in value if _is_wording(name, value[name])):
            yield from _lines(value[name], is_open)
    elif isinstance(value, list):
        for entry in value:
            is_step = isinstance(entry, dict) and bool(status_key(entry))
            yield from _lines(entry, mark_of(entry) not in ("done", "skipped") if is_step else is_open)
    else:
        yield from ((line, is_open) for line in str(value).splitlines())


def constraints_in(record: dict[str, Any]) -> list[str]:
    value = record.get("constraints")
    return limit_constraints([one_line(each) for each in _as_list(value) if isinstance(each, str)])


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _wording(value: Any) -> Any:
    if isinstance(value, list):
        return [_wording(entry) for entry in value]
    if isinstance(value, dict):
        return {name: _wording(entry) for name, entry in value.items() if _is_wording(name, entry)}
    return value


def _is_wording(name: str, value: Any) -> bool:
    if value in (None, "", [], {}) or name.lower().replace("_", "") in _WORKING:
        return False
    key = key_of(name)
    if key in READERS:  # unless it is prose, a field is compared as a rule
        return not _is_rule(key, name, value)
    return key not in ("note", "depends")


def _is_rule(key: str, name: str, value: Any) -> bool:
    reader = RuleReader(lambda _: None)
    try:
        _read_rule(reader, key, name, value)
    except InputError:
        return False
    return bool(reader.rules)


def _describe(record: dict[str, Any], indent: str = "") -> str:
    """The record as text for whoever does the work."""
    lines = []
    for name, value in record.items():
        if value in (None, "", [], {}) or name.lower() in _STATUSES:
            continue
        if isinstance(value, list | dict):
            lines.append(f"{indent}{name}:")
            for entry in _as_list(value):
                nested = _describe(entry, indent + "  ").lstrip() if isinstance(entry, dict) else entry
                lines.append(f"{indent}- {nested}")
        else:
            lines.append(f"{indent}{name}: {value}")
    return "\n".join(lines)
