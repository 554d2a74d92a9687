"""Markdown as a flat list of blocks that know where they stand in the file."""

from __future__ import annotations

import pyromark

from onplan.core import limits
from onplan.core.errors import InputError
from onplan.formats.document import too_deep
from onplan.formats.labels import read_label
from onplan.formats.matching import pattern
from onplan.formats.skeleton import skeleton
from onplan.formats.status import EMOJI, read_box, read_status
from onplan.formats.titles import Title

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from onplan.formats.status import Status

_COMMENT = pattern(r"(?s)`[^`]{0,2000}`|<!--.*?(?:(-->)|\Z)")
_COLOURED_TASK = pattern(r"(?m)^\x1b\[[\d;]{0,20}m(?:#{1,6} |[-*] \[|\d+\. )")
_CONFLICT = pattern(r"(?m)^\ufeff?<{7} ")
_QUOTE_MARKS = pattern(r"(?m)^[ \t]*>[> \t]*")
_WRITTEN_MARKS = ("✅ ", "⬜ ")  # an item reads the same with one of these, or a box, and without
_BOLD_LABEL = pattern(r"(?<=\s)(?:\*\*|__)[^\s*:：][^*:：\n]{0,30}(?:\*\*|__)?[:：]")


class Block:
    """A heading, a list item's own text, a paragraph, a table row, or code."""

    level = 0  # of a heading
    role: str | None = None  # of a heading, once it is known
    group = 0  # where its list or table starts
    counts_from: int | None = None  # the first number of its list, if that is numbered
    box: Status | None = None  # `[x]` or `[done]`, opening an item
    is_starred = False  # `[ ]*`, Kiro's mark for what is optional
    key = ""  # what its `Name:` means
    name = ""
    bold = False
    value = ""
    value_at = 0
    cells: Sequence[Block] = ()
    fenced = True
    language = ""  # of a fence
    margin = 0  # of code: the width of the list or quote around it, which its later lines still have
    _title: Title | None = None

    def __init__(
        self, kind: str, start: int, text: str, index: int = 0, section: Block | None = None, depth: int = 0
    ) -> None:
        self.kind = kind
        self.start = start  # of `text`, which leaves out list markers and the box
        self.text = text
        self.end = start + len(text)
        self.index = index
        self.section = section  # the heading that it stands under
        self.depth = depth  # how many list items enclose it

    @property
    def title(self) -> Title:
        if self._title is None:
            self._title = Title(self.text, self.start)
        return self._title

    @property
    def ordered(self) -> bool:
        return self.counts_from is not None

    @property
    def is_field(self) -> bool:
        """`Completed: the parser` may be a task with its status, though it has a label."""
        return bool(self.key) and not (self.key == "note" and self.title.statuses)


class _Reader:
    """Folds the parser's events into blocks."""

    def __init__(self, text: str, offset: int) -> None:
        self.text = text
        self.offset = offset
        self.blocks: list[Block] = []
        self.lists: list[tuple[int, int | None]] = []
        self.section: Block | None = None
        self.kind = "text"  # of the next run of inline events
        self.level = self.heading_end = self.quotes = self.table = 0
        self.code = (True, "", 0)  # whether it is fenced, its language and its end
        self.cells: list[Block] = []

    def read(self) -> list[Block]:
        start = end = -1
        offset = self.offset
        events: Any = pyromark.events_with_range(
            skeleton(self.text[self.offset :]), options=pyromark.Options.ENABLE_TABLES
        )
        for event, span in events:
            if type(event) is str:
                continue
            tag = event.get("Start") or event.get("End")
            if tag is None or tag == "Emphasis" or tag == "Strong":
                if start < 0:
                    start = span["start"]
                end = span["end"]
                continue
            if start >= 0:
                self._inline(start + offset, end + offset)
                start = -1
            if tag == "Item":
                self.kind = "item" if "Start" in event else "text"
            elif tag != "Paragraph":
                self._boundary(tag, "Start" in event, span["start"] + offset, span["end"] + offset)
        return self.blocks

    def _boundary(self, tag: Any, opens: bool, start: int, end: int) -> None:
        name = tag if type(tag) is str else next(iter(tag))
        self.kind = "text"
        if name == "List":
            if opens:
                self.lists.append((start, tag[name]))
            else:
                self.lists.pop()
        elif name == "Heading":
            if opens:
                self.kind, self.level, self.heading_end = "heading", int(tag[name]["level"][1]), end
        elif name == "BlockQuote":
            self.quotes += 1 if opens else -1
        elif name == "CodeBlock" and opens:
            fenced = tag[name] != "Indented"
            self.kind, self.code = "code", (fenced, tag[name]["Fenced"] if fenced else "", end)
        elif name == "HtmlBlock" and opens:
            self.kind = "comment"
        elif name.startswith("Table"):
            self._table(name, opens, start, end)
        if len(self.lists) + self.quotes > limits.NESTING:
            raise too_deep()

    def _table(self, name: str, opens: bool, start: int, end: int) -> None:
        if name == "Table":
            self.table = start
        elif name == "TableCell" and opens:
            self.kind = "cell"
            text = self.text[start:end]
            padding = len(text) - len(text.lstrip()) if text.strip() else min(len(text), 1)
            self.cells.append(Block("cell", start + padding, text.strip()))
        elif name != "TableCell" and not opens:
            row = self._add("header" if name == "TableHead" else "row", start, self.text[start:end].rstrip())
            row.cells, row.group, self.cells = self.cells, self.table, []

    def _inline(self, start: int, end: int) -> None:
        kind, self.kind = self.kind, "text"
        if kind == "cell":
            return
        if kind == "item" and self.text[start - 1] in "[*":
            start -= 1  # the skeleton made a space of it
        text = self.text[start:end]
        if kind == "code":
            block = self._add(kind, start, text)
            block.fenced, block.language, block.end = self.code
            block.margin = start - max(self.text.rfind(each, max(0, start - 400), start) for each in "\r\n") - 1
            return
        if kind == "comment" and "-->" not in text:
            self._add("unclosed", start, text)
            return
        if "\x1b" in text and (coloured := _COLOURED_TASK.search(text)):
            line = self.text.count("\n", 0, start + coloured.start()) + 1
            raise InputError(f"line {line}: a terminal colour code hides a heading or box. Remove it.")
        if "<!--" in text:
            text = _without_comments(text, whole=kind == "comment")
            start += len(text) - len(text.lstrip())
            text = text.strip()
        if self.quotes and "\n" in text:
            text = _QUOTE_MARKS.sub(lambda found: " " * len(found[0]), text)
        if kind == "heading" and not self._is_underlined_field(start, text):
            self._heading(start, text)
        elif text.strip("*_ -"):
            read = self._leaf if "\n" in text or text.count("**") > 3 else self._statement
            read("item" if kind == "item" else "text", start, text)

    def _is_underlined_field(self, start: int, text: str) -> bool:
        """`---` right below a paragraph is meant as a rule, though it makes a heading."""
        underlined = self.text.find("\n", start, self.heading_end - 1) >= 0
        return underlined and ("\n" in text or bool(read_label(text)))

    def _heading(self, start: int, text: str) -> None:
        while self.section and self.section.level >= self.level:
            self.section = self.section.section
        self.section = block = self._add("heading", start, text)
        block.level = self.level
        block.end = start + len(self.text[start : self.heading_end].rstrip("\r\n"))

    def _leaf(self, kind: str, start: int, text: str) -> None:
        cuts = _cuts(text)
        for begin, end in zip((0, *cuts), (*cuts, len(text)), strict=True):
            self._statement("text" if begin else kind, start + begin, text[begin:end].rstrip())

    def _statement(self, kind: str, start: int, text: str) -> None:
        box = _read_item_box(text, start, kind == "item") if text[:1] in "[\\" else None
        if box:
            rest = text[box.end :].removeprefix("* ").removeprefix("\\* ").lstrip(" \t\r\n")
            block = self._add("item", start + len(text) - len(rest), rest)
            block.box, block.is_starred = box, text.startswith(("* ", "\\* "), box.end)
        else:
            block = self._add(kind, start, text)
        # Behind a box, only a bold status, or a bold check with its command, is a field.
        label = read_label(block.text)
        if label and (not box or _is_boxed_field(block.text, *label)):
            block.key, block.name, block.bold, block.value_at = label
            block.value = block.text[block.value_at :]
        if kind == "item":
            block.depth -= 1
            block.group, block.counts_from = self.lists[-1]

    def _add(self, kind: str, start: int, text: str) -> Block:
        block = Block(kind, start, text, len(self.blocks), self.section, len(self.lists))
        self.blocks.append(block)
        return block


def read_blocks(text: str, offset: int) -> list[Block]:
    blocks = _Reader(text, offset).read()
    if "<<<<<<< " in text and ">>>>>>> " in text:
        _refuse_conflict(text, blocks)
    return blocks


def _refuse_conflict(text: str, blocks: list[Block]) -> None:
    """Both sides would read as tasks. In code, git's markers are an example."""
    code = [block for block in blocks if block.kind == "code"]
    for start, end in zip([0, *(each.end for each in code)], [*(each.start for each in code), len(text)], strict=True):
        if found := _CONFLICT.search(text, start, end):
            line = text.count("\n", 0, found.start()) + 1
            raise InputError(f"line {line}: git has left a merge conflict here. Resolve it.")


def _without_comments(text: str, whole: bool) -> str:
    if whole:
        end = text.index("-->") + 3
        text = " " * end + text[end:]
    if "-->" not in text:
        return text
    return _COMMENT.sub(lambda found: " " * len(found[0]) if found[1] else found[0], text)


def _is_boxed_field(text: str, key: str, _name: str, bold: bool, value_at: int) -> bool:
    return bold and (key == "status" or (key == "check" and text.startswith("`", value_at)))


def _read_item_box(text: str, offset: int, worded: bool) -> Status | None:
    if box := read_box(text, 0, offset):
        return box
    status = read_status(text, text.find("[") + 1, offset) if worded else None
    if status and text.startswith(("]", "\\]"), status.end) and not text.startswith("](", status.end):
        status.end = text.index("]", status.end) + 1
        return status
    return None


def _cuts(text: str) -> list[int]:
    """Where a paragraph holds a further statement: fields are often written on adjacent lines."""
    cuts = set()
    position = ticks = 0
    for line in text.split("\n"):
        content = line.lstrip()
        if position and not ticks % 2 and _opens_statement(content):
            cuts.add(position + len(line) - len(content))
        position += len(line) + 1
        ticks += line.count("`")
    box = read_box(text, 0, 0)
    lead = box.end + 1 if box else 2 if text.startswith(_WRITTEN_MARKS) else 0
    if text.startswith(("**", "__"), lead) and ":" in text[lead : lead + 40].replace("：", ":"):
        position = ticks = 0  # a formatter may have joined such lines
        for found in _BOLD_LABEL.finditer(text, lead + 1):
            ticks += text.count("`", position, found.start())
            position = found.start()
            is_marked = text[position - 2 : position - 1] in EMOJI
            if not ticks % 2 and not is_marked:
                cuts.add(position)
            elif not ticks % 2 and position > lead + 2 and _opens_statement(text[position - 2 : position + 60]):
                cuts.add(position - 2)
    return sorted(cuts)


def _opens_statement(line: str) -> bool:
    if line[2:4] == "] " and read_box(line, 0, 0):  # with any mark that may be written in it
        return True
    if label := read_label(line):
        key, _, bold, _ = label
        return bold or (key != "note" and not line[0].islower()) or key == "status"
    marked = line[:1] in EMOJI and line[1:].lstrip("\ufe0f ").startswith("**")
    return (marked or line.startswith("**")) and bool(Title(line[:40], 0).number)
