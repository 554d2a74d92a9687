"""What the ledger keeps as the grounds of a verdict. `verdict/` says what they amount to."""

from __future__ import annotations

from onplan.core.findings import Finding
from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Literal

    Evidence = Literal["verified", "checked", "unverified"]


class Witness(Record):
    """A test, or a whole check, that failed without a task's change and passed with it."""

    command: str
    test: str = ""  # its id; empty for the check as a whole
    name: str = ""
    shown_by: Literal["run", "trial"] = "run"
    state: Literal["passes", "fails", "gone", "rewritten"] = "passes"  # when its check last ran; rewritten is for good


class Proof(Record):
    ran: bool = False  # a check that ran something passed on the task's work
    empty: Sequence[str] = ()  # the task's checks that ran no test even then
    failing: str = ""  # a check of the task that has failed since
    witnesses: Sequence[Witness] = ()
    flags: Sequence[Finding] = ()  # neither mended nor accepted
    accepted: Sequence[Finding] = ()

    NESTED = {"witnesses": Witness, "flags": Finding, "accepted": Finding}


class Debt(Record):
    """A failure that the plan must mend before it completes."""

    command: str
    test: str = ""  # its id; empty for the check as a whole
    path: str = ""
    name: str = ""
    task: str = ""  # the key of the task that left it, if one did
    tree: str = ""  # the linked worktree in which it was seen
    is_red_step: bool = False  # a task wrote the test, and it has never passed
    may_witness: Sequence[str] = ()  # the names of the tests whose passing would show that a task mended it

    @property
    def identity(self) -> tuple[str, str]:
        return self.command, self.test


class Work(Record):
    """Enough of a finished task's change to see whether a work tree still has it."""

    tree: str = ""
    branch: str = ""
    before: Mapping[str, str]  # a few of its files, each with the start of git's id of what it held; empty if new
    bits: Mapping[str, Sequence[str]] = {}  # by file, as are the next two; `traces` explains them
    seams: Mapping[str, Sequence[int]] = {}
    joins: Mapping[str, Sequence[int]] = {}
    needs_edits: bool = False  # its new files alone, which a reset or stash leaves behind, do not show it


class Review(Record):
    """What the reviewer last said of a task."""

    verdict: Literal["met", "not_met"]
    reason: str = ""
    objections: int = 0  # how often it has said no
    is_overruled: bool = False  # by a person


class Reviews(Record):
    """All that a plan's reviews have cost, and how the latest ended."""

    by: str = ""
    subject: str = ""  # a digest of the code and the explanations that it read
    fingerprint: str = ""  # of that code
    is_outdated: bool = False  # checks have since run on other code
    failure: str = ""  # why some or all of the work was not reviewed
    rounds: int = 0  # that ended with an objection
    seconds: float = 0
    dollars: float = 0
    tokens: int = 0


class Totals(Record):
    """All that changed between the approval and the end."""

    files: int = 0
    tests_added: int = 0
    tests_removed: int = 0
    tests_rewritten: int = 0
