"""A command that an approval allows, and a run of it."""

from __future__ import annotations

from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from onplan.core.results import Result, Results

TRIALS = "trials"  # how an approval lists them, and how a person drops them


class Check(Record):
    command: str
    origin: Literal["stated", "inferred", "project"] = "stated"
    source: str = ""  # for a project check, the file that it was found in
    purpose: str = "test"
    suite: str = ""  # checks that run the same whole suite or linter share this
    timeout: float = 0

    @property
    def is_judged_by_difference(self) -> bool:
        """By what differs from the approval. Any other check is judged by its exit status."""
        return self.origin == "project" or (self.origin == "inferred" and bool(self.suite))


class Run(Record):
    command: str
    exit: int
    seconds: float
    output: str  # its end
    timed_out: bool = False
    results: Results | None = None
    is_empty: bool = False  # it ran no test, or skipped them all
    is_partial: bool = False  # only some of its tests were asked for
    cannot_start: str = ""  # why its program or runner is missing
    sandbox: str = ""  # the host whose sandbox made it fail
    log: str = ""  # the whole output, kept if it failed

    @property
    def passed(self) -> bool:
        return self.exit == 0 and not self.timed_out

    @property
    def failures(self) -> Sequence[Result]:
        items = self.results.items if self.results else ()
        return [item for item in items if item.outcome in ("failed", "unloadable")]

    @property
    def passes(self) -> Sequence[Result]:
        return [item for item in self.results.items if item.outcome == "passed"] if self.results else ()
