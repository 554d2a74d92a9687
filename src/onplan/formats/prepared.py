"""The splices for a few tasks of a document, kept so that marking them needs no second parse."""

from __future__ import annotations

from onplan.formats.document import Document

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    from onplan.core.plan import Mark
    from onplan.formats.document import Edit


class Prepared(Document):
    """It writes marks as the document it came from would. It has no plan."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.text, self.codec, self.marks = data["text"], data["codec"], data["marks"]
        self._splices: dict[str, dict[Mark, list[Edit]]] = data["splices"]
        self.is_tried: bool = data.get("is_tried", False)  # with all of them marked done, it reads as the same plan

    def covers(self, indexes: Iterable[int]) -> bool:
        return all(str(index) in self._splices for index in indexes)

    def only_swaps(self, changes: Mapping[int, Mark]) -> bool:
        """Whether each change puts one mark in the place of another, and adds no line or field."""
        edits = (edit for index, mark in self._news(changes) for edit in self._edits(index, mark))
        return all(end > start and replacement and "\n" not in replacement for start, end, replacement in edits)

    def _sayable(self, index: int) -> Sequence[Mark]:
        return list(self._splices[str(index)])

    def _edits(self, index: int, mark: Mark) -> list[Edit]:
        return self._splices[str(index)][mark]


def prepare(document: Document, indexes: Iterable[int]) -> dict[str, Any]:
    """The data for a `Prepared`, which survives a trip through JSON."""
    splices = {
        str(index): {
            mark: [] if mark == document.marks[index] else document._edits(index, mark)
            for mark in ("pending", *document._sayable(index))
        }
        for index in indexes
    }
    return {"text": document.text, "codec": document.codec, "marks": document.marks, "splices": splices}
