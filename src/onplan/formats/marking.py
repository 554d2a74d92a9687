"""Where a Markdown task keeps its status, and how that is changed."""

from __future__ import annotations

from onplan.formats import vocabulary
from onplan.formats.document import line_end
from onplan.formats.matching import phrases
from onplan.formats.status import MARKS, TICKS, Style, read_status
from onplan.formats.titles import AFTER_A_MARK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.plan import Mark
    from onplan.formats.blocks import Block
    from onplan.formats.body import Body
    from onplan.formats.document import Edit
    from onplan.formats.outline import Head
    from onplan.formats.status import Status


class Marking:
    """A task's own statuses, strongest first. Only without any do the boxes of its steps decide."""

    __slots__ = ("boxes", "head", "line", "statuses")

    def __init__(self, head: Head, statuses: list[Status], boxes: list[Status], line: Block | None) -> None:
        self.head = head
        self.statuses = statuses
        self.boxes = boxes
        self.line = line  # its status line

    @property
    def mark(self) -> Mark:
        if not self.statuses:
            return "done" if self.boxes and all(box.mark == "done" for box in self.boxes) else "pending"
        first = self.statuses[0]
        if first.mark == "pending" and first.is_box:
            # An empty box cannot say why it is empty.
            return next((s.mark for s in self.statuses if s.mark not in TICKS), "pending")
        return first.mark


def read_marking(head: Head, tail: list[Status], body: Body, blocks: list[Block]) -> Marking:
    block = head.block
    lines = _own_lines(block, body.status_lines, blocks) if body.status_lines else []
    titled = head.named.title.statuses + tail
    if len(titled) > 1:
        titled.sort(key=lambda status: not (status.word or status.is_box))  # a bare emoji says least
    if block.box:
        titled = [status for status in titled if status.mark != "pending"]
    statuses = [status for _, status in lines] + titled
    if lines and titled and statuses[0].pieces[0][0] == "gap":
        statuses.reverse()
    if own := block.box or head.cell:
        statuses.insert(0, own)
    return Marking(head, [*statuses, *head.echoes], body.boxes, lines[0][0] if lines else None)


def _own_lines(head: Block, lines: list[tuple[Block, Status]], blocks: list[Block]) -> list[tuple[Block, Status]]:
    """Leaves out the status of a step or sub-section. A lone line at the very end is the task's."""
    if not head.level:
        return [line for line in lines if line[0].depth == head.depth + 1 or not head.box][:1]
    own = [
        (block, status)
        for block, status in lines
        if block.section is head and block.depth <= (1 if block.kind == "text" else 0)
    ]
    if not own and len(lines) == 1 and lines[0][0].section is blocks[-1].section:
        return lines
    return own[:1]


class Writer:
    def __init__(self, text: str, markings: list[Marking], progress_box: str) -> None:
        self._text = text
        self._style = Style((status for marking in markings for status in marking.statuses), progress_box)
        self._model = next((marking.line for marking in markings if marking.line and marking.line.key), None)
        self._line_end = line_end(text)

    def sayable(self, marking: Marking) -> Sequence[Mark]:
        if any(not status.is_box for status in marking.statuses):
            return MARKS
        return (*TICKS, "in_progress") if marking.statuses and self._style.progress_box else TICKS

    def edits(self, marking: Marking, mark: Mark) -> list[Edit]:
        if not marking.statuses and not marking.boxes:
            return [self._new_mark(marking.head)]
        statuses = [status for status in marking.statuses or marking.boxes if status.mark != mark]
        return [edit for status in statuses for edit in self._style.edits(status, mark)]

    def _new_mark(self, head: Head) -> Edit:
        block = head.block
        if not block.level:
            first_line = head.named.text.partition("\n")[0].rstrip()
            if first_line.startswith(tuple(AFTER_A_MARK)) and not first_line.count("`") % 2:
                end = head.named.start + len(first_line)  # behind a mark, its opening would be passed over
                return end, end, " (done)"
            from onplan.formats.dialects.numbered import opens_with_an_id

            # A box on one bullet would turn its siblings into remarks.
            tick = "(done) " if read_status(head.named.text, 0, 0) else "✅ "
            start = head.named.start
            gap = " " if self._text.endswith(("-", "+"), 0, start) else ""  # `-[` is an item only with its bracket
            return start, start, gap + ("[x] " if block.ordered and not opens_with_an_id(block) else tick)
        following = self._text[block.end : block.end + 40].replace("\r\n", "\n").replace("\r", "\n")[1:]
        apart = following.startswith(("\n", "- ", "* ", "# ", "## ", "### ")) or not following
        bullet = self._model and self._model.kind == "item" and not following.lstrip("\n").startswith((" ", "\t"))
        line = ("- " if bullet else "") + self._status_line(block.title.noun)
        return block.end, block.end, self._line_end + line + ("" if apart else self._line_end)

    def _status_line(self, noun: str) -> str:
        languages = (name for name, nouns in vocabulary.NOUN_LANGUAGES.items() if noun in phrases(nouns))
        language = next(languages, "en")
        if self._model:
            label = self._model.text[: self._model.value_at].rstrip()
            if label.count("**") != 1:
                return f"{label} {self._style.word('done', 'en' if self._model.value.isascii() else language)}"
        return f"**{vocabulary.STATUS_LABELS[language]}** {self._style.word('done', language)}"
