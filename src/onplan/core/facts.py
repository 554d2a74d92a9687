"""The kinds of event, and what each records. A field's default is what older events mean by leaving it out."""

from __future__ import annotations

from onplan.core.findings import ChangedTest, Finding
from onplan.core.proof import Debt, Proof, Totals, Work
from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, ClassVar, Literal

    from onplan.core.proof import Evidence
    from onplan.core.questions import Kind

    Stage = Literal["baseline", "start", "done", "closing", "verify"]

KINDS: dict[str, type[Fact]] = {}


class Fact(Record):
    KIND: ClassVar[str] = ""

    def __init_subclass__(cls, kind: str = "") -> None:
        super().__init_subclass__()
        if kind:
            cls.KIND, KINDS[kind] = kind, cls

    def event_data(self) -> dict[str, Any]:
        """Every field, so that a reader of the log need know no default."""
        return {**self.as_dict(), **self.to_data()}


# The plan


class Opened(Fact, kind="opened"):
    path: str
    tree: str
    setup: Mapping[str, str] | None = None


class Imported(Fact, kind="imported"):
    entry: Mapping[str, Any]


class Approved(Fact, kind="approved"):
    contract: str
    path: str
    tree: str
    mode: str
    revision: int
    baseline: str  # the snapshot of the approved code
    worked_in: str = ""  # the linked worktree that it was taken in
    branch: str = ""
    changes: Sequence[Mapping[str, Any]] = ()
    protected_changes: Sequence[str] = ()
    dropped: Sequence[str] = ()
    reset: Sequence[str] = ()  # the keys of the tasks that lose their progress
    done: Sequence[str] = ()  # what the file already claimed at the first approval
    skipped: Sequence[str] = ()


class WentOn(Fact, kind="went_on"):
    """The person asked for more than the approval's `--until`."""


class Restored(Fact, kind="restored"):
    """The approved plan was written back."""

    path: str
    kept: str = ""  # where what the file held was put


class Completed(Fact, kind="completed"):
    commit: str = ""
    totals: Totals | None = None

    NESTED = {"totals": Totals}


class Parked(Fact, kind="parked"):
    reason: str = ""


class Unparked(Fact, kind="unparked"):
    pass


class Archived(Fact, kind="archived"):
    reason: str = ""


class Linked(Fact, kind="linked"):
    repo: str
    number: int
    summary: str
    site: str = ""  # the server, where an address or a remote named it
    base: str = ""  # the branch that it must be merged into; empty for the default one
    is_assumed: bool = False  # nobody named the repository

    def event_data(self) -> dict[str, Any]:
        return self.to_data()  # so that a link from before these fields folds to the same state


class Published(Fact, kind="published"):
    repo: str
    plan: str  # the random name of the plan in its issue
    since: int
    board: str = ""
    sub_issues: bool = False
    number: int = 0  # until the issue is open
    url: str = ""

    def event_data(self) -> dict[str, Any]:
        data = self.as_dict()
        return data if self.number else {name: data[name] for name in data if name not in ("number", "url")}


# A task


class Started(Fact, kind="started"):
    holder: str
    part: str = ""
    tree: str = ""
    branch: str = ""
    baseline: str = ""


class HandedOver(Fact, kind="handed_over"):
    holder: str = ""


class Noted(Fact, kind="noted"):
    type: str
    text: str
    origin: str = ""  # its name in the issue that it was restored from


class Violated(Fact, kind="violated"):
    files: Sequence[str]
    constraint: str


class Refused(Fact, kind="refused"):
    """A `done` that the evidence did not bear out."""

    reason: str
    failed_check: str = ""
    is_strike: bool = False
    before: str = ""  # the snapshots between which the refused change lies
    after: str = ""
    files: Sequence[str] = ()


class Blocked(Fact, kind="blocked"):
    blocked_by: Literal["scope", "merge", "runner"]
    reason: str


class Finished(Fact):
    evidence: Evidence = "unverified"  # at that moment
    verified: bool = False
    proof: Proof | None = None
    before: str = ""  # the snapshot that its change was read from
    baseline: str = ""  # the snapshot that the next task's change is read from
    tree: str = ""
    commit: str = ""
    files: Sequence[str] = ()
    tests: Sequence[ChangedTest] = ()
    notes: Sequence[Finding] = ()
    work: Work | None = None
    reply: str = ""  # to the reviewer's objection

    NESTED = {"proof": Proof, "tests": ChangedTest, "notes": Finding, "work": Work}

    @property
    def evidence_then(self) -> Evidence:
        """In ledger format 1, "verified" meant that a check passed."""
        return "checked" if self.verified and not self.proof else self.evidence


class Submitted(Finished, kind="submitted"):
    pass


class Done(Finished, kind="done"):
    pass


class Accepted(Fact, kind="accepted"):
    waives: Sequence[str] = ()
    reason: str = ""
    flags: Sequence[str] = ()  # the texts of the task's flags, which this clears
    debts: Sequence[Sequence[str]] = ()  # the identities of the failures that the plan no longer owes
    objection: str = ""  # the reviewer's, which this overrules
    attempt: str = ""  # the runner's, which is to land as it is


class Skipped(Fact, kind="skipped"):
    reason: str = ""


class Reopened(Fact, kind="reopened"):
    reason: str = ""
    waived: Sequence[str] | None = None  # the waivers that stay; None for all
    failed_check: str = ""  # the check that failed at closing, if that is why
    is_work_gone: bool = False
    is_objection: bool = False  # the reviewer's


# Evidence


class Checked(Fact, kind="checked"):
    """One run of a check."""

    command: str
    passed: bool
    exit: int
    seconds: float
    output: str  # its end
    timed_out: bool = False
    stage: Stage = "done"
    fingerprint: str = ""
    commit: str = ""
    uncommitted: bool = False
    is_partial: bool = False  # only some of its tests ran
    is_empty: bool = False  # it ran no test
    has_only_old_failures: bool = False
    log: str = ""
    # On the code that the task started from: the ids of the tests that failed, or "" for the check as a whole.
    failed_before: Sequence[str] | None = None


class Baselined(Fact, kind="baselined"):
    """What a check that is judged by difference said of the approved code."""

    command: str
    old: str = ""  # the name under which its `Known.old` is stored
    is_slow: bool = False  # it was cut short, so its tests are tried on the approved code only when they fail
    is_set_aside: bool = False
    remark: str = ""  # for the person


class Assessed(Fact, kind="assessed"):
    """What a round of checks left known about the code."""

    fingerprint: str
    fresh: Mapping[str, bool]  # the checks that need not run again on it, and whether each exited 0
    old: Mapping[str, int]  # for each check that ran, how many old failures were ignored
    unstarted: Mapping[str, str]  # and why it could not start, or nothing
    flaky: Sequence[str] = ()
    owed: Sequence[Debt] | None = None  # None leaves what was owed

    NESTED = {"owed": Debt}


class Rechecked(Fact, kind="rechecked"):
    """Later facts changed the grounds of a finished task."""

    proof: Proof
    evidence: Evidence

    NESTED = {"proof": Proof}


class Superseded(Fact, kind="superseded"):
    """A later task took this one's change away on purpose."""


# The reviewer


class ReviewDue(Fact, kind="review_due"):
    """All else has passed on this code, and a host's stop hook is to start the review."""

    host: str
    fingerprint: str
    totals: Totals

    NESTED = {"totals": Totals}


class ReviewEnded(Fact, kind="review_ended"):
    by: str
    subject: str
    fingerprint: str = ""
    failure: str = ""
    is_round: bool = False  # it objected to a finished plan
    seconds: float = 0
    dollars: float = 0
    tokens: int = 0


class Reviewed(Fact, kind="reviewed"):
    verdict: Literal["met", "not_met"]
    reason: str


class Disputed(Fact, kind="disputed"):
    """An objection that the agent has not overcome waits for the person."""


# Sessions and the runner


class Paused(Fact, kind="paused"):
    state: Kind
    reason: str
    question: str = ""  # the id of the question that this puts to the person
    session: str = ""  # in which it may be answered
    wants_approval: bool = False  # so that `approve` answers it


class Answered(Fact, kind="answered"):
    question: str
    text: str = ""  # none for a bare "go on"


class Resumed(Fact, kind="resumed"):
    pass


class Held(Fact, kind="held"):
    pass


class Stalled(Fact, kind="stalled"):
    pass


class Dispatched(Fact, kind="dispatched"):
    child: str
    deadline: int
    attempt: int = 0  # the runner's count; 0 for a host's sub-agent


class Attempted(Fact, kind="attempted"):
    child: str
    attempt: int
    outcome: str
    summary: str
    evidence: str
    commit: str
    seconds: float
    cost: float
    log: str
