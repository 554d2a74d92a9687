"""The difference between two states of the code, whoever keeps them."""

from __future__ import annotations

from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Protocol

    class Code(Protocol):
        """One state of the code: a commit, or a snapshot of a work tree. Paths are from its root, with slashes."""

        def paths(self) -> Sequence[str]:
            """Every file. In a large project this costs, so ask only when a rule needs it."""

        def read(self, paths: Sequence[str]) -> Mapping[str, bytes]:
            """The files' contents, at one go. A file that is absent, huge or not kept is left out."""


class ChangedFile(Record):
    """A rename is one file removed and another added."""

    path: str
    before: str  # git's id of its content, or empty if it did not exist
    after: str


class Change(Record):
    files: Sequence[ChangedFile]
    before: Code
    after: Code
