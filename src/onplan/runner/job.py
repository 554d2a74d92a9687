"""What the person asked for, what goes to an executor, and what comes back. The last two travel as JSON."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from onplan.core.text import line, some, word
from onplan.store.places import STATE

AttemptResult = Literal[
    "finished",  # the agent ended well, and its work waits to land
    "landed",
    "scope",
    # Only a person can help.
    "paused",
    "old_failures",
    "stranded",  # part of its work is in a submodule, or mixed with the set-up's
    "ignored",  # git ignores all that it made, or a file that its check asks for
    # The strikes.
    "check_failed",
    "flagged",
    "unchanged",
    "conflict",
    "failed",
    "timed_out",
    # No fault of the agent's.
    "interrupted",
    "lost",
    "host_limit",
    "host_outage",
    "host_signed_out",
    "not_started",  # for any other cause
]
STRIKES: tuple[AttemptResult, ...] = ("check_failed", "flagged", "unchanged", "conflict", "failed", "timed_out")
BLOCKS: tuple[AttemptResult, ...] = ("paused", "old_failures", "stranded", "ignored")
REFUSALS: tuple[AttemptResult, ...] = (*STRIKES, *BLOCKS, "scope")
TROUBLES: tuple[AttemptResult, ...] = ("host_limit", "host_outage", "host_signed_out", "not_started")
# Of what runs and workers send each other. Change it when `Job` or `Report` changes.
PROTOCOL = "attempt-2"


class Agent(TypedDict):
    """A host with more arguments for it, or a shell command."""

    host: str
    arguments: list[str]
    command: str


class File(TypedDict):
    base64: str
    executable: bool


Files = dict[str, File | None]  # by path in the work tree; None is a file that must not be there


@dataclass(frozen=True)
class Options:
    agent: Agent | None
    jobs: int
    setup: str = ""
    timeout: float = 3600
    strikes: int = 3
    max_cost: float = 0
    database_url: str = ""
    remote: str = "origin"
    until: str | None = None
    again: str = "onplan run"  # the command that carries on


@dataclass(frozen=True)
class Job:
    token: str  # names this attempt alone: its workflow, worktree, ref and receipt
    plan: str
    task: str
    title: str
    attempt: int
    base: str
    brief: str
    checks: list[str]  # its task's and the project's
    constraint: str
    agent: Agent | None
    setup: str
    timeout: float
    budget: float
    log: str  # from the project's root
    laid: Files  # what lies uncommitted in its worktree
    planning_files: list[str]  # the plan's own, which no commit holds
    findings: str  # the path of the notes that attempts share, if the plan is inside the project
    folder: str = ""  # the plan's package
    named: list[str] = field(default_factory=list)  # the paths that its task mentions

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Job:
        laid = data.pop("carried", None)  # its name in a job that was sent under ledger format 1
        return cls(**{"laid": laid, **data})


@dataclass
class Report:
    outcome: AttemptResult
    evidence: str = ""  # what went wrong, or the question
    message: str = ""  # the agent's last
    commit: str = ""  # all its changes, as one child of the job's base
    pushed: bool = False  # the commit waits on the git remote
    changed: list[str] = field(default_factory=list)
    notes: list[dict[str, Any]] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)  # before and after, in base64, if it added any
    has_findings: bool = False  # it did, and they have been taken in
    progress: list[str] = field(default_factory=list)  # as `findings`, for the progress.md beside it
    kept: list[str] = field(default_factory=list)  # what it made that no commit can hold
    kept_in: str = ""
    seconds: float = 0
    cost: float = 0
    tokens: int = 0  # where the host counts no money
    resets_at: float = 0  # when the host's limit ends, if it said
    is_guess: bool = False  # the trouble may as well be the project's own
    accepted_as: str = ""  # the outcome that a person has accepted
    log: str = ""  # the end of it, from a worker

    @property
    def explanation(self) -> str:
        """What the agent gave with `onplan done --explain`."""
        return next((note["explain"] for note in reversed(self.notes) if note.get("explain")), "")


def stopped(*, has_begun: bool) -> Report:
    return Report("interrupted", f"it was stopped before it {'had finished' if has_begun else 'began'}")


def first_line(evidence: str) -> str:
    """Evidence opens with its verdict; the output that follows is for the log and the next brief."""
    return line(evidence.partition("\n")[0], 600)


def attempt_ref(plan: str, token: str) -> str:
    """Keeps work that has not landed. It is no branch, so it stays out of the person's way."""
    return f"refs/onplan/{plan}/{token}"


def base_ref(plan: str) -> str:
    """Where workers find the run's tip, if the remote will not take its branch."""
    return attempt_ref(plan, "base")


def kept_folder(plan: str, token: str) -> str:
    return f"{STATE}/kept/{plan}/{token}"


def push_command(copy: str, token: str) -> str:
    """Publishes a kept submodule."""
    return f"git --git-dir={word(copy)} push origin HEAD:refs/heads/onplan/{token}"


def kept_text(report: Report) -> str:
    return f"no commit holds {some(report.kept)}; that is kept in {report.kept_in}" if report.kept else ""
