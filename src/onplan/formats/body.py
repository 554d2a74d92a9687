"""Reads what stands under one task of a Markdown plan: status, steps, fields and wording."""

from __future__ import annotations

from onplan.core import limits
from onplan.core.errors import InputError
from onplan.formats.document import quote
from onplan.formats.fields import READERS, Field, RuleReader, is_long_check_name, script_of
from onplan.formats.labels import key_of
from onplan.formats.matching import pattern
from onplan.formats.status import read_box, read_status, read_value, unknown_value
from onplan.formats.titles import Title, split_tail
from onplan.formats.wording import code_wording

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from onplan.formats.blocks import Block
    from onplan.formats.outline import Outline
    from onplan.formats.status import Status

_STEP_NUMBER = pattern(r"[*_]*\d{1,5}(?:\.\d{1,4})+")
_LONG_VALUE = 30  # the line after a shorter value is a new sentence, not a wrapped one


class Body:
    def __init__(self, outline: Outline, warn: Callable[[Block, str], None], whole_plan: bool = False) -> None:
        self._outline = outline
        self._warn = warn
        self._block: Block  # the one being read
        self.reader = RuleReader(lambda message: warn(self._block, message), whole_plan)
        self.status_lines: list[tuple[Block, Status]] = []
        self.boxes: list[Status] = []
        self.dependencies: list[tuple[str, bool]] = []  # the value, and whether it is onplan's own field
        self.wording: list[str] = []
        self.prose: list[tuple[Block, str]] = []  # the same text by block, less marks and working notes
        self._in_subtask = False  # whose own dependencies name other subtasks

    def read(self, blocks: Sequence[Block]) -> None:
        notes: Block | None = None  # the heading or label of the working notes being passed
        taken = -1
        for position, block in enumerate(blocks):
            if block.box:
                self.boxes.append(block.box)
            elif block.level:
                self._in_subtask = bool(block.title.number)
            if notes and not _inside(block, notes):
                notes = None
            if position <= taken:
                continue
            if block.key in READERS or block.key == "depends":
                following = blocks[position + 1 : position + 200] if len(block.value) < 3 else ()
                if block.key == "timeout" and not self.reader.has_checks:
                    self.reader.has_checks = any(other.key == "check" for other in blocks[:500])
                taken = position + self._field(block, following, not notes)
            elif (block.key == "status" and self._status(block)) or notes:
                continue
            elif block.kind == "text" and _may_be_status(block, position) and (status := _bare_status(block)):
                self.status_lines.append((block, status))
            elif block.key == "note" or (block.level and self._outline.role(block) == "notes"):
                notes = block
            else:
                self._prose(block)

    def _prose(self, block: Block) -> None:
        text = block.text
        if block.kind == "code":
            text = code_wording(text)
        elif block.box or block.level:
            start = 0 if text[:1].isalpha() and not block.level else block.title.position
            if text[start : start + 3].lstrip("*_")[:1].isdigit() and (n := _STEP_NUMBER.match(text, start)):
                start = n.end()
            text = split_tail(text[start:], 0, boxed=True)[0]
        elif block.cells:
            text = "".join(cell.text for cell in block.cells if not _is_status(cell.text))
        elif block.kind == "item" and not block.key:
            text = split_tail(text[block.title.position :], 0, boxed=True)[0]
        self.prose.append((block, text))
        self.wording.append(text)

    def _status(self, block: Block) -> bool:
        value = block.value
        offset = block.start + block.value_at + len(value) - len(value.lstrip(" \t"))
        value = value.lstrip(" \t")
        line = value.partition("\n")[0]
        status = read_value(value if line.strip() else "", offset)
        if status is None:
            if not block.bold or block.name.lower() == "state":
                return False
            if line.strip():
                self._warn(block, f"the status {quote(line)} is not a known one, and is read as not done.")
            status = unknown_value(line.strip(), offset)
        self.status_lines.append((block, status))
        remark, _, rest = value[status.end :].partition("\n")
        remark = remark.strip("*_` \r-")
        if rest and not (remark and (len(remark) > _LONG_VALUE or remark.count("(") > remark.count(")"))):
            self.wording.append(rest)
        return True

    def _field(self, block: Block, following: Sequence[Block], worded: bool) -> int:
        """Reads one field, and returns how many of the following blocks were its value."""
        self._block = block
        if len(block.value) > limits.NOTE_CHARACTERS:
            raise InputError(f"line {self._outline.line(block)}: {block.name} is too long. Shorten it.")
        value, used = block.value.strip(), 0
        if not value.strip("*_"):
            below = following[0] if block.key == "check" and following else None
            if below and (script := script_of(below)):
                if block.bold or is_long_check_name(block.name):
                    self.reader.add("checks", [script])
                    return 1
            elif entries := _entries(block, following):
                value, used = ", ".join(entry.text for entry in entries), len(entries)
            elif below and not below.level and not (below.key and below.kind == block.kind):
                value, used = below.text, 1
        try:
            field = Field(block.key, block.name, value, block.bold)
            rest = self._depends(field) if block.key == "depends" else self.reader.read(field)
        except InputError as error:
            raise InputError(f"line {self._outline.line(block)}: {error}") from None
        if rest is None and block.key == "requires" and Title(value, 0).number:
            self.dependencies.append((value, False))
        if worded and rest is None:
            self.prose.append((block, block.text))
        if worded:
            self.wording.append(block.text if rest is None else rest and split_tail(rest, 0, boxed=True)[0])
        return 0 if rest is None else used

    def _depends(self, field: Field) -> str | None:
        """Only onplan's own field is strict. A dialect's free text stays part of the wording."""
        line, _, rest = field.value.partition("\n")
        if line.rstrip().endswith(",") or len(line) > _LONG_VALUE:
            line, rest = field.value, ""
        name = field.name.lower().replace("\\", "")
        strict = name in ("dependson", "depends_on", "depends-on")
        if name == "depends on" and field.sure:
            title = Title(line.strip(), 0)
            strict = bool(title.number) and title.position >= len(line.strip())
        if strict or not self._in_subtask:
            self.dependencies.append((line, strict))
        return rest if strict else None


def _entries(field: Block, following: Sequence[Block]) -> list[Block]:
    """The list that gives a field its value."""
    entries = []
    depth = field.depth + (field.kind == "item")
    for block in following:
        if block.kind != "item" or block.depth != depth or block.box or block.key:
            break
        entries.append(block)
    return entries


def _inside(block: Block, notes: Block) -> bool:
    if notes.level:
        return not 0 < block.level <= notes.level
    if block.box or block.level:
        return False
    is_list_below = notes.kind == "text" and block.kind == "item" and not notes.value.strip("*_ ")
    return block.depth > notes.depth or (is_list_below and block.depth == notes.depth and not block.key)


def _may_be_status(block: Block, position: int) -> bool:
    section = block.section
    below_label = section and section.index == block.index - 1 and key_of(section.text) == "status"
    return position == 0 or bool(below_label)


def _bare_status(block: Block) -> Status | None:
    """A line such as `**Done**` or `[complete]`, right below the heading or a `Status` sub-heading."""
    status = read_status(block.text, int(block.text[0] == "["), block.start) if len(block.text) < 40 else None
    return status if status and not block.text[status.end :].strip("*_`].✅ ") else None


def _is_status(cell: str) -> bool:
    status = (read_status(cell, 0, 0) or read_box(cell, 0, 0)) if len(cell) < 60 else None
    return status is not None and not cell[status.end :].strip("*_` ")[:1].isalpha()
