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
from onplan.workflow.approval import Proposal, approve, propose
from onplan.workflow.claims import start
from onplan.workflow.decisions import accept, archive, park, reopen, skip
from onplan.workflow.finishing import done
from onplan.workflow.history import LogEntry, log
from onplan.workflow.memory import brief
from onplan.workflow.merge_guard import link
from onplan.workflow.notes import enforce_writeback, note, writeback_required
from onplan.workflow.overview import Need, Status, TaskStatus, next_task, status
from onplan.workflow.pausing import pause, resume
from onplan.workflow.project import Project
from onplan.workflow.receipts import dispatch
from onplan.workflow.reports.facts import Report, report
from onplan.workflow.results import Assignment, Outcome
from onplan.workflow.scaffold import Scaffold, init
from onplan.workflow.sharing.publishing import Publication, publish
from onplan.workflow.verification import Verification, verify

__all__ = [
    "Actor", "Assignment", "CheckFailedError", "Continuity", "InputError", "LedgerError", "LogEntry", "Need",
    "OnplanError", "Outcome", "PersistentBlockError", "Project", "Proposal", "Publication", "RefusedError", "Report",
    "Scaffold", "ScopeError", "Status", "TaskStatus", "TransientBlockError", "Verification", "WritebackRequiredError",
    "accept", "approve", "archive", "brief", "dispatch", "done", "enforce_writeback", "evaluate_continuity", "init",
    "link", "log", "next_task", "note", "park", "pause", "propose", "publish", "reopen", "report", "resume", "skip",
    "start", "status", "verify", "writeback_required",
]  # fmt: skip
