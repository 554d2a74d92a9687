"""A plan file as read: its model, its marks, and the splices that change a mark."""

from __future__ import annotations

from onplan.core import limits
from onplan.core.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from onplan.core.growth import Wording
    from onplan.core.plan import Mark, Plan

    Edit = tuple[int, int, str]  # replace text[start:end]

_MOST_CONSTRAINTS, _LONGEST_CONSTRAINT = 40, 400


class Document:
    """Each kind of file says how a mark is written, and what the result reads as."""

    codec = "utf-8"
    list_name = ""  # the task list that was read, as `--list` names it

    def __init__(self, text: str, plan: Plan, marks: list[Mark], warnings: list[str]) -> None:
        self.text = text
        self.plan = plan
        self.marks = marks
        self._warnings = warnings

    @property
    def warnings(self) -> list[str]:
        return self._warnings

    def wording(self, index: int) -> Wording:
        """What the task says, statement by statement."""
        raise NotImplementedError

    def surroundings(self) -> list[str]:
        """The lines of what the plan says outside its tasks and working notes."""
        return []

    def open_steps(self, index: int) -> list[str]:
        return [text for text, is_open in self.wording(index) if is_open]

    def goes_by_steps(self, index: int) -> bool:
        """Whether the task has no mark of its own, so that marking it ticks each of its steps."""
        return False

    def with_marks(self, changes: Mapping[int, Mark]) -> bytes:
        """The file with those tasks' marks changed, and every other byte as it was."""
        edits = [edit for index, mark in self._news(changes) for edit in self._edits(index, mark)]
        pieces, position = [], 0
        for start, end, replacement in sorted(edits):
            pieces += [self.text[position:start], replacement]
            position = end
        return "".join([*pieces, self.text[position:]]).encode(self.codec)

    def marks_after(self, changes: Mapping[int, Mark]) -> list[Mark]:
        """What reading `with_marks(changes)` would give. Not every dialect can say every mark."""
        marks = list(self.marks)
        for index, mark in self._news(changes):
            marks[index] = self._outcome(index, mark)
        return marks

    def _news(self, changes: Mapping[int, Mark]) -> list[tuple[int, Mark]]:
        return [
            (index, outcome)
            for index, mark in changes.items()
            if mark != self.marks[index] and (outcome := self._outcome(index, mark)) != self.marks[index]
        ]

    def _outcome(self, index: int, mark: Mark) -> Mark:
        """The nearest thing to `mark` that this task can say."""
        if mark in self._sayable(index):
            return mark
        return "pending" if self.marks[index] == "done" else self.marks[index]

    def _sayable(self, index: int) -> Sequence[Mark]:
        raise NotImplementedError

    def _edits(self, index: int, mark: Mark) -> list[Edit]:
        raise NotImplementedError


def check_count(tasks: int) -> None:
    if tasks > limits.TASKS:
        raise InputError(f"more than {limits.TASKS:,} tasks. Split the plan.")


def check_lines(lines: int) -> None:
    if lines > limits.LINES:
        raise InputError(f"more than {limits.LINES:,} lines. Split the plan.")


def check_punctuation(text: str) -> None:
    if sum(map(text.count, ",[{")) > limits.PUNCTUATION:
        raise InputError(f"more than {limits.PUNCTUATION:,} commas and brackets. Split the plan.")


def limit_constraints(texts: Sequence[str]) -> list[str]:
    return [text[:_LONGEST_CONSTRAINT] for text in texts[:_MOST_CONSTRAINTS]]


def too_deep() -> InputError:
    return InputError(f"nested more than {limits.NESTING} levels deep. Flatten the plan.")


def unknown_list(choice: str, names: Sequence[str]) -> InputError:
    return InputError(f"no task list is named {quote(choice)}. It has: {', '.join(names) or 'none'}.")


def rival_warning(taken: str, count: int, other: str, other_count: int) -> str:
    return (
        f"Read {count} tasks from the list {quote(taken)}. The list {quote(other)} has {other_count}: "
        f"`--list {quote(other)[1:-1]}` chooses it."
    )


def quote(text: str) -> str:
    """Someone's text, short and inert enough for a one-line message."""
    text = " ".join(text[:200].split())
    return repr(text if len(text) <= 60 else text[:59] + "…")


def line_end(text: str) -> str:
    """The line end that the text uses."""
    return "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"
