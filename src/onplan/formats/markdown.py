"""Reads a Markdown plan: chooses its task list, then reads each task."""

from __future__ import annotations

from functools import cached_property

from onplan.core.errors import InputError
from onplan.core.plan import Plan, Task
from onplan.formats.body import Body
from onplan.formats.constraints import constraints_of
from onplan.formats.dialects import choose
from onplan.formats.document import Document, check_count
from onplan.formats.fields import READERS
from onplan.formats.marking import Marking, Writer, read_marking
from onplan.formats.matching import pattern
from onplan.formats.optional import is_optional
from onplan.formats.outline import Outline
from onplan.formats.passages import infer_from_blocks, infer_from_verification
from onplan.formats.skeleton import even_out, front_matter
from onplan.formats.titles import split_tail, without_range
from onplan.formats.wording import digest, normal, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from onplan.core.growth import Wording
    from onplan.core.plan import Mark
    from onplan.formats.blocks import Block
    from onplan.formats.document import Edit
    from onplan.formats.outline import Head, TaskList

_WORKING = ("note", "status")
_ORNAMENT = " -—–:：|"
_INLINE_DEPENDENCY = pattern(
    r"(?i)[(_*,]\s*(?:depends on:?|dependencies:|blocked by:?)\s+([^():]{1,300}?)(?:, \w+:|[)_*]|$)"
)


def read_markdown(source: str, name: str, choice: str) -> Document:
    text = even_out(source)
    start, end, rest = front_matter(text)
    if "\ntodos:" in text[max(start - 1, 0) : end] and choice in ("", "todos"):
        from onplan.formats.cursor import read_cursor

        if document := read_cursor(source, text[start:end], start):
            _add_verification(document, text, rest, name)
            return document
    outline = Outline(text, rest, name)
    chosen = choose(outline, choice)
    if not chosen:
        raise InputError(f"no tasks found{_why_none(outline)}. Write `### Phase 1: Title` or `- [ ] Title`.")
    check_count(len(chosen[1].heads))
    return MarkdownDocument(source, outline, *chosen)


def _add_verification(document: Document, text: str, start: int, name: str) -> None:
    """The tasks of a Cursor plan are in its front matter, and its verification is in the text below."""
    rules = {"checks": document.plan.checks} if document.plan.checks else {}
    try:
        infer_from_verification(rules, Outline(text, start, name), [])
    except InputError:
        return  # the tasks do not depend on that text
    document.plan = document.plan.replace(**rules)


def _why_none(outline: Outline) -> str:
    if any(block.kind == "unclosed" for block in outline.blocks):
        return " (a comment is never closed)"
    hidden = "```" in outline.text or "<!--" in outline.text
    return " outside code fences and comments" if hidden else ""


class MarkdownDocument(Document):
    def __init__(self, source: str, outline: Outline, list_name: str, found: TaskList) -> None:
        self._outline = outline
        self.list_name = list_name
        self._found = found
        self._notes: list[tuple[Block, str]] = []
        self._markings: list[Marking] = []
        self._bodies: list[Body] = []
        self._spans: list[tuple[int, int]] = []
        self._dependencies: list[tuple[int, str, bool]] = []
        self._surveyed = False
        heads = found.heads
        ends = [head.block.index for head in heads[1:]] + [len(outline.blocks)]
        tasks = [self._task(head, limit) for head, limit in zip(heads, ends, strict=True)]
        _number(tasks)
        self._resolve(tasks)
        plan = Plan(tasks=tasks, dialect=found.dialect, **self._preamble())
        super().__init__(source, plan, [marking.mark for marking in self._markings], [])

    @property
    def warnings(self) -> list[str]:
        """Worked out on demand, since it means looking for every other list."""
        if not self._surveyed:
            from onplan.formats.survey import survey

            self._warnings = survey(self._outline, self.list_name, self._spans, self._notes)
            self._surveyed = True
        return self._warnings

    def wording(self, index: int) -> Wording:
        body = self._bodies[index]
        steps = {text: block.box.mark not in ("done", "skipped") for block, text in body.prose if block.box}
        return [(normal(text), steps.get(text)) for text in body.wording]

    def surroundings(self) -> list[str]:
        inside = {index for first, last in self._spans for index in range(first, last + 1)}
        outside = (block for block in self._outline.blocks if block.index not in inside and block.key not in _WORKING)
        said = (block for block in outside if not self._outline.under(block, "notes", "progress"))
        return [" ".join(block.text.split()) for block in said if not block.level]

    def goes_by_steps(self, index: int) -> bool:
        return not self._markings[index].statuses and bool(self._markings[index].boxes)

    def _warn(self, block: Block, message: str) -> None:
        self._notes.append((block, message))

    def _task(self, head: Head, limit: int) -> Task:
        block, named, outline = head.block, head.named, self._outline
        blocks = outline.blocks[block.index + 1 : _end(outline.blocks, block, limit)]
        title, tail = head.split(bool(block.box))
        body = Body(outline, self._warn)
        body.wording.append(title.strip(_ORNAMENT + "*_"))
        body.read(head.details or ([block, *blocks] if block.key == "check" else blocks))
        for value, strict in body.dependencies or (() if block.level else _named_in_passing(block, blocks)):
            self._dependencies.append((len(self._markings), value, strict))
        self._markings.append(read_marking(head, tail, body, blocks))
        self._bodies.append(body)
        self._spans.append((block.index, block.index + len(blocks)))
        fields = body.reader.rules
        fields["id"] = head.number
        fields["title"] = (
            plain(without_range(named.text[named.title.label_at : head.position], title)).strip(_ORNAMENT)
            or named.title.noun.capitalize()
            or "Task"
        )
        fields["text"] = _source(outline.text, block, blocks[-1] if blocks else block)
        fields["digest"] = digest(body.wording)
        if head.parallel:
            fields["parallel"] = True
        if is_optional(outline, head):
            fields["optional"] = True
        infer_from_blocks(fields, [(block, title), *body.prose] if block.key != "check" else body.prose)
        return Task.from_data(fields)

    def _resolve(self, tasks: list[Task]) -> None:
        if self._dependencies:
            from onplan.formats.dependencies import Resolver

            resolver = Resolver(tasks, lambda index, text: self._warn(self._found.heads[index].block, text))
            resolver.apply(self._dependencies)

    def _preamble(self) -> dict[str, Any]:
        outline = self._outline
        before = outline.blocks[: self._spans[0][0]]
        body = Body(outline, self._warn, whole_plan=True)
        if any(block.key in READERS for block in before):
            body.read([block for block in before if block.key != "status"])
        fields = body.reader.rules
        first = next((block for block in before if block.level == 1 or block is outline.title), None)
        if first:
            title = plain(split_tail(first.text.removeprefix("Task Plan:"), 0, boxed=False)[0])
            fields["title"] = title.strip(_ORNAMENT)
        fields["goal"] = _goal(outline, before)
        if constraints := constraints_of(outline, self._spans):
            fields["constraints"] = constraints
        infer_from_verification(fields, outline, self._spans)
        return fields

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self.text, self._markings, self._found.progress_box)

    def _sayable(self, index: int) -> Sequence[Mark]:
        return self._writer.sayable(self._markings[index])

    def _edits(self, index: int, mark: Mark) -> list[Edit]:
        return self._writer.edits(self._markings[index], mark)


def _end(blocks: list[Block], head: Block, limit: int) -> int:
    """Where a task's blocks end. Fields and steps are often not indented under their item."""
    if head.cells:
        return head.index + 1
    for index in range(head.index + 1, limit):
        block = blocks[index]
        if head.level:
            if 0 < block.level <= head.level:
                return index
        elif block.level or block.depth < head.depth or (block.depth == head.depth and _is_apart(block, head)):
            return index
    return limit


def _is_apart(block: Block, head: Block) -> bool:
    return head.kind == "item" and block.kind in ("text", "header") and block.key in ("", "note", "goal")


def _source(text: str, first: Block, last: Block) -> str:
    start = text.rfind("\n", 0, first.start) + 1
    return text[start : last.end].replace("\r\n", "\n").lstrip("\ufeff").rstrip()


def _named_in_passing(head: Block, blocks: list[Block]) -> list[tuple[str, bool]]:
    """Dependencies inside a sentence: spec-kit's `(depends on T012)`, Kiro's `Dependencies: ...`."""
    texts = [head.text, *(block.text for block in blocks if block.depth == head.depth + 1 and not block.box)]
    texts = [text for text in texts if "epend" in text or "locked" in text]
    matches = (_INLINE_DEPENDENCY.search(" ".join(text.split())) for text in texts)
    return [(found[1], False) for found in matches if found]


def _number(tasks: list[Task]) -> None:
    """A task with no id of its own goes by its position."""
    taken = {task.id for task in tasks}
    for position, task in enumerate(tasks, 1):
        if not task.id:
            task.id = str(position)
            while task.id in taken:
                task.id += "b"
            taken.add(task.id)


def _goal(outline: Outline, before: list[Block]) -> str:
    for block in before:
        if block.level and block.title.number and block is not outline.title:
            break  # what follows is the goal of a group of tasks
        if block.key == "goal" and block.value.strip("*_ "):
            return plain(block.value)
        if block.level and outline.role(block) == "goal":
            own = [own for own in outline.own_blocks(block) if own.index < len(before) and not own.cells]
            parts = [own.text for own in own if own.key in ("", "goal") and own.kind != "code"]
            if parts:
                return plain(" ".join(parts))
    return ""
