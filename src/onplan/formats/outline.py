"""What the dialects see of a Markdown plan, and what they hand back."""

from __future__ import annotations

from onplan.core.errors import InputError
from onplan.formats import vocabulary
from onplan.formats.blocks import Block, read_blocks
from onplan.formats.document import quote
from onplan.formats.labels import role_of
from onplan.formats.matching import Lexicon, phrases
from onplan.formats.titles import split_tail
from onplan.formats.wording import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.formats.status import Status


class Head:
    """The block that opens a task."""

    parallel = False
    cell: Status | None = None  # in a table: the status column
    details: Sequence[Block] = ()  # in a table: the other cells that describe the task
    echoes: Sequence[Status] = ()  # the same task's status in an overview

    def __init__(self, block: Block, number: str = "", position: int | None = None) -> None:
        self.block = block
        self.number = number  # the plan's own id, if any
        self.named = block  # the block or cell that holds the title
        self.position = block.title.position if position is None else position  # of the title, in its text

    @property
    def wording(self) -> str:
        return plain(self.split(boxed=False)[0]).lower().strip(" -—:")

    def split(self, boxed: bool) -> tuple[str, list[Status]]:
        """The title with no mark in it, and the statuses that trail it."""
        named, label, start = self.named, "", self.position
        if start < named.title.label_end:  # the label is part of the title, but the marks behind it are not
            label, start = named.text[start : named.title.label_end].rstrip() + " ", named.title.position
        wording, tail = split_tail(named.text[start:], named.start + start, boxed)
        return label + wording, tail


class TaskList:
    progress_box = ""  # how the dialect ticks a box for work in progress

    def __init__(self, dialect: str, heads: list[Head]) -> None:
        self.dialect = dialect
        self.heads = heads


class Outline:
    def __init__(self, text: str, start: int, path: str) -> None:
        self.text = text
        self.path = path.replace("\\", "/").lower()
        self.file_name = self.path.rpartition("/")[2]
        # The marks of spec-kit, Kiro and OpenSpec, whose tasks are boxes with ids.
        self.lists_ids = self.file_name.startswith("tasks") or "_Requirements:" in text or "] T0" in text
        self.blocks = read_blocks(text, start)
        self.headings = [block for block in self.blocks if block.level]
        self.items = [block for block in self.blocks if block.kind == "item"]
        first = self.headings[0] if self.headings else None
        alone = first and (first.level == 1 or len(self.headings) > 1)
        alone = first and alone and all(other.level > first.level for other in self.headings[1:])
        self.title = first if alone else None  # the heading of the whole document
        self.lists: dict[str, TaskList | None] = {}

    def line(self, block: Block) -> int:
        return self.text.count("\n", 0, block.start) + 1

    def role(self, heading: Block | None) -> str:
        if heading is None or (heading is self.title and heading.level == 1):
            return ""
        if heading.role is None:
            heading.role = "" if heading.title.number else role_of(heading.text)
        return heading.role

    def under(self, block: Block, *roles: str) -> Block | None:
        """The nearest heading above the block that has one of the roles."""
        section = block.section
        while section and self.role(section) not in roles:
            section = section.section
        return section

    def is_work(self, block: Block) -> bool:
        """Whether it stands outside the notes, criteria and closing checklists."""
        return not self.under(block, "notes", "aside", "closing")

    def own_blocks(self, block: Block) -> list[Block]:
        """What follows a heading before any other heading, or what an item holds."""
        end = block.index + 1
        while end < len(self.blocks) and not self.blocks[end].level:
            if not block.level and self.blocks[end].depth <= block.depth:
                break
            end += 1
        return self.blocks[block.index + 1 : end]

    def stretches_between(self, spans: Sequence[tuple[int, int]]) -> list[list[Block]]:
        """The blocks before, between and after the tasks. `spans` holds the first and last block of each task."""
        starts, ends = [0, *(last + 1 for _, last in spans)], [*(first for first, _ in spans), len(self.blocks)]
        return [self.blocks[start:end] for start, end in zip(starts, ends, strict=True)]

    def has_status_line(self, block: Block) -> bool:
        return any(own.key == "status" for own in self.own_blocks(block))

    def is_marked(self, head: Head) -> bool:
        block = head.block
        return bool(block.box or head.cell) or any(
            own.box or own.key in ("status", "check") for own in self.own_blocks(block)
        )


def distinct(outline: Outline, heads: list[Head]) -> list[Head]:
    """Drops second mentions of a task, and gives numbering that restarts its own ids (`s2.1`)."""
    if len({head.number for head in heads}) == len(heads):
        return heads
    mentions = Lexicon(phrases(vocabulary.MENTIONS))
    kept: dict[tuple[int, str], Head] = {}
    run, previous = 1, heads[0]
    for head in heads:
        first = kept.get((run, head.number or f"@{head.block.index}"))
        if first and _is_mention(outline, head, first, mentions):
            if _alike(head, first) and outline.is_marked(head) and not outline.is_marked(first):
                kept[run, head.number] = head
            continue
        beside = first and first.block.section is head.block.section
        if first and beside and not _new_section(outline, previous.block, head.block):
            raise InputError(
                f"lines {outline.line(first.block)} and {outline.line(head.block)} give two tasks the "
                f"duplicate id {quote(head.number)}. Renumber one."
            )
        run += bool(first)
        kept[run, head.number or f"@{head.block.index}"] = previous = head
    opening = heads[0].number
    used = set()
    for (run, number), head in kept.items():
        if head.number and (number in used or (run > 1 and (run, opening) in kept)):
            head.number = f"s{run}.{number}"
        used.add(number)
    return sorted(kept.values(), key=lambda head: head.block.index)


def _is_mention(outline: Outline, head: Head, first: Head, mentions: Lexicon) -> bool:
    wording, title = head.wording, head.block.title
    if title.number and (not title.separated or wording.startswith("(")) and first.block.title.separated:
        return True
    if not wording or wording == mentions.match(wording) or wording.endswith(("continued)", "cont.)")):
        return True
    elsewhere = head.block.section is not first.block.section
    if elsewhere and outline.under(head.block, "notes", "aside", "closing", "progress"):
        return True
    if not _alike(head, first):
        # Only boxes count for the first: onplan may have added its status line.
        has_steps = any(block.box for block in outline.own_blocks(first.block))
        return elsewhere and has_steps and not outline.is_marked(head)
    if not outline.is_marked(head) or not outline.is_marked(first):
        return True
    # A second plan from the same template repeats the form too. An overview and its details differ.
    same_form = _goes_by_boxes(outline, head) == _goes_by_boxes(outline, first)
    return elsewhere and not (head.block.level and same_form)


def _goes_by_boxes(outline: Outline, head: Head) -> bool:
    """Writing a mark never changes this: only a task with no boxes is given a status line."""
    return not outline.has_status_line(head.block) and any(block.box for block in outline.own_blocks(head.block))


def _alike(head: Head, first: Head) -> bool:
    return head.wording.startswith(first.wording) or first.wording.startswith(head.wording)


def _new_section(outline: Outline, previous: Block, block: Block) -> bool:
    if previous.section is not block.section:
        return True
    between = outline.blocks[previous.index + 1 : block.index]
    if block.level:
        return any(0 < other.level <= block.level for other in between)
    return previous.group != block.group and any(other.kind == "text" and not other.depth for other in between)
