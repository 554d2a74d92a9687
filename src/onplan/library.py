"""The public names, which `import onplan` offers."""

from onplan.core.actor import Actor
from onplan.core.continuity import Continuity, evaluate_continuity
from onplan.core.errors import (
    CheckFailedError,
    FlagError,
    InputError,
    LedgerError,
    ObjectionError,
    OnplanError,
    PersistentBlockError,
    RefusedError,
    ScopeError,
    TransientBlockError,
    WritebackRequiredError,
)
from onplan.ops.accept import accept
from onplan.ops.answer import answer
from onplan.ops.approve import approve
from onplan.ops.archive import archive
from onplan.ops.brief import brief
from onplan.ops.dispatch import dispatch
from onplan.ops.done import done
from onplan.ops.init import Scaffold, init
from onplan.ops.link import link
from onplan.ops.log import LogEntry, log
from onplan.ops.needs import Need
from onplan.ops.next import next_task
from onplan.ops.note import enforce_writeback, note, writeback_required
from onplan.ops.outcome import Assignment, Outcome
from onplan.ops.park import park
from onplan.ops.pause import pause
from onplan.ops.proposal import Proposal, ReviewerChoice, propose
from onplan.ops.reopen import reopen
from onplan.ops.restore import restore
from onplan.ops.resume import resume
from onplan.ops.review import ReviewResult, review
from onplan.ops.skip import skip
from onplan.ops.start import start
from onplan.ops.status import Status, TaskStatus, status
from onplan.ops.verify import Verification, verify
from onplan.publication.publishing import Publication, publish
from onplan.reporting.report import Report, report
from onplan.wiring import WiredProject as Project

__all__ = [
    "Actor",
    "Assignment",
    "CheckFailedError",
    "Continuity",
    "FlagError",
    "InputError",
    "LedgerError",
    "LogEntry",
    "Need",
    "ObjectionError",
    "OnplanError",
    "Outcome",
    "PersistentBlockError",
    "Project",
    "Proposal",
    "Publication",
    "RefusedError",
    "Report",
    "ReviewResult",
    "ReviewerChoice",
    "Scaffold",
    "ScopeError",
    "Status",
    "TaskStatus",
    "TransientBlockError",
    "Verification",
    "WritebackRequiredError",
    "accept",
    "answer",
    "approve",
    "archive",
    "brief",
    "dispatch",
    "done",
    "enforce_writeback",
    "evaluate_continuity",
    "init",
    "link",
    "log",
    "next_task",
    "note",
    "park",
    "pause",
    "propose",
    "publish",
    "reopen",
    "report",
    "restore",
    "resume",
    "review",
    "skip",
    "start",
    "status",
    "verify",
    "writeback_required",
]
