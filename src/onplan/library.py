"""The public names, which `import onplan` offers."""

from onplan.core.actor import Actor
from onplan.core.continuity import Continuity, evaluate_continuity
from onplan.core.errors import (
    CheckFailedError,
    InputError,
    LedgerError,
    OnplanError,
    PersistentBlockError,
    RefusedError,
    ScopeError,
    TransientBlockError,
    WritebackRequiredError,
)
from onplan.ops.approval import Proposal, approve, propose
from onplan.ops.decisions import accept, archive, park, reopen, skip
from onplan.ops.done import done
from onplan.ops.history import LogEntry, log
from onplan.ops.memory import brief
from onplan.ops.merge_guard import link
from onplan.ops.notes import enforce_writeback, note, writeback_required
from onplan.ops.outcome import Assignment, Outcome
from onplan.ops.overview import Need, Status, TaskStatus, next_task, status
from onplan.ops.pausing import pause, resume
from onplan.ops.receipts import dispatch
from onplan.ops.scaffold import Scaffold, init
from onplan.ops.verify import Verification, verify
from onplan.project.claims import start
from onplan.project.project import Project
from onplan.publish.publishing import Publication, publish
from onplan.report.facts import Report, report

__all__ = [
    "Actor", "Assignment", "CheckFailedError", "Continuity", "InputError", "LedgerError", "LogEntry", "Need",
    "OnplanError", "Outcome", "PersistentBlockError", "Project", "Proposal", "Publication", "RefusedError", "Report",
    "Scaffold", "ScopeError", "Status", "TaskStatus", "TransientBlockError", "Verification", "WritebackRequiredError",
    "accept", "approve", "archive", "brief", "dispatch", "done", "enforce_writeback", "evaluate_continuity", "init",
    "link", "log", "next_task", "note", "park", "pause", "propose", "publish", "reopen", "report", "resume", "skip",
    "start", "status", "verify", "writeback_required",
]  # fmt: skip
