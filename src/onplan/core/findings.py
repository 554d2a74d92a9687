"""What reading a change finds: flags, notes, and what became of each test."""

from __future__ import annotations

from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal


class Finding(Record):
    """A flag is something that the person would want to have been told. A note is in nobody's way."""

    kind: str
    level: Literal["flag", "note"] = "flag"
    path: str = ""
    line: int = 0
    text: str
    subject: str = ""  # the test, function or setting; with `kind` and `path`, it outlasts a shift of lines
    explanation: str = ""  # the agent's
    since: str = ""  # the snapshot from which reading the change raises it; empty if a run did

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.kind, self.path, self.subject


class ChangedTest(Record):
    path: str
    line: int
    name: str  # the function's name, or the test's own title
    groups: Sequence[str] = ()  # the classes, modules or `describe` titles around it, outermost first
    # "extended" keeps every old expectation and adds one; "rewritten" has a new expectation in place of an old.
    change: Literal["added", "extended", "rewritten", "weakened", "removed", "moved"]
    compares: bool = False  # it compares a result with a value, and does not merely import or call


class ChangeReading(Record):
    findings: Sequence[Finding] = ()
    tests: Sequence[ChangedTest] = ()
    unread: Sequence[str] = ()  # for each file that could not be read, its path and the reason
