"""Bringing a plan's file, contract and progress together."""

from __future__ import annotations

import os
from functools import lru_cache

from onplan import __version__
from onplan.core import amendment
from onplan.core.amendment import Change
from onplan.core.contract import Contract
from onplan.core.errors import InputError, LedgerError
from onplan.core.hashing import digest
from onplan.core.plan import Plan
from onplan.core.standing import Standing
from onplan.core.text import line
from onplan.project import leases
from onplan.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from onplan.core.progress import Progress
    from onplan.formats import Document
    from onplan.project.project import Project

MOVED = "it was approved for another folder or user; a person runs `onplan approve`, which keeps its progress"
LOST = "it was approved, but its ledger is gone; a person runs `onplan approve` to start a new one"


def load(project: Project, progress: Progress, choice: str = "", *, wording: bool = True) -> Standing:
    """Where the plan stands now. The file is parsed only if it has changed since it was last read.

    Without `wording`, the tasks' texts and checks may be empty.
    """
    if progress.last_event:
        progress = project.ledger.progress(progress.id) or progress
        if progress.last_event > project.ledger.head()[0]:
            raise project.ledger.db.corrupt("its last events are missing")
    contract = contract_of(project, progress, wording=wording)
    reading = _reading(project, progress, contract, choice)
    approved = contract is not None and project.approvals.has(progress.contract)
    warnings = list(reading["warnings"])
    if contract is None:
        from onplan.project.pwf import draft_contract, draft_warnings

        contract = draft_contract(project, progress, Plan.from_data(reading["plan"]))
        warnings += draft_warnings(project, progress)
    if problem := "" if approved else approval_problem(project, progress):
        warnings.append(f"{line(progress.path)} is not enforced: {problem}")
    return Standing(
        contract,
        progress,
        reading["marks"],
        approved=approved,
        lost=problem == LOST,
        amendment=[Change.from_data(change) for change in reading["amendment"]],
        warnings=warnings,
        is_live=lambda holder: leases.is_live(project, holder),
    )


def approval_problem(project: Project, progress: Progress) -> str:
    """Why a plan that once was approved no longer counts as such, or nothing."""
    if progress.contract:
        return "" if project.approvals.has(progress.contract) else MOVED
    known = {plan.contract for plan in project.plans()}
    return LOST if set(project.approvals.granted_for(progress.path)) - known else ""


def contract_of(project: Project, progress: Progress, *, wording: bool = True) -> Contract | None:
    if not progress.contract:
        return None
    contract, is_worded = project.contracts.get(progress.contract) or (None, False)
    contract = contract or Contract.from_data(project.ledger.blob(progress.contract))
    if wording and not is_worded:
        contract.take_wording(project.ledger.blob(contract.wording))
    project.contracts[progress.contract] = contract, is_worded or wording
    return contract


def read_file(project: Project, progress: Progress) -> bytes:
    path = project.plan_file(progress)
    if os.path.realpath(path) != path:  # the path was real when the plan was first seen
        raise InputError(f"{line(progress.path)} has become a symbolic link; put the file back")
    return files.read_limited(path, progress.path)


def parse(data: bytes, progress: Progress, choice: str) -> Document:
    return _parse(data, progress.path, choice)


@lru_cache(maxsize=2)  # an operation often needs the same bytes parsed at several of its steps
def _parse(data: bytes, path: str, choice: str) -> Document:
    from onplan.formats import read_document

    return read_document(data, path, choice)


def _reading(project: Project, progress: Progress, contract: Contract | None, choice: str) -> Any:
    try:
        return reading_of(project, progress, read_file(project, progress), choice)
    except InputError as error:
        if contract is None or isinstance(error, LedgerError):
            raise
        lost = Change(kind="unreadable", title=str(error)).to_data()
        return {"marks": ["pending"] * len(contract.keys), "amendment": [lost], "warnings": []}


def reading_of(project: Project, progress: Progress, data: bytes, choice: str = "") -> dict[str, Any]:
    """What the plan file says, in the contract's order. It is cached by content."""
    is_cached = progress.last_event and not choice
    known: dict[str, Any] | None = project.memo(f"reading:{progress.id}") if is_cached else None
    if known and known["of"] == _cache_key(data, progress):
        return known
    contract = contract_of(project, progress)
    document = parse(data, progress, contract.plan.choice if contract else choice)
    if contract:
        known = _compared(document, contract.plan)
        if known["amendment"]:
            known = _compared(document, as_read_today(project, progress, contract))
    else:
        known = {"marks": document.marks, "positions": None, "amendment": [], "warnings": document.warnings}
        known["plan"] = document.plan.to_data()
    if is_cached:
        remember(project, progress, data, known)
    return known


def remember(project: Project, progress: Progress, data: bytes, reading: dict[str, Any]) -> None:
    project.ledger.cache(f"reading:{progress.id}", {**reading, "of": _cache_key(data, progress)})


def _cache_key(data: bytes, progress: Progress) -> str:
    return f"{__version__} {progress.contract} {digest(data)}"


def as_read_today(project: Project, progress: Progress, contract: Contract) -> Plan:
    """The approved plan, for comparing with the file. A change to onplan's readers is no amendment."""
    approved_file = project.ledger.blob(contract.source).encode("latin-1")
    try:
        reread = parse(approved_file, progress, contract.plan.choice).plan
    except InputError:
        return contract.plan
    return reread if len(reread.tasks) == len(contract.keys) else contract.plan


def _compared(document: Document, approved: Plan) -> dict[str, Any]:
    pairs = amendment.pair(approved.tasks, document.plan.tasks)
    changes = amendment.difference(approved, document.plan, pairs)
    return {
        "marks": ["pending" if at is None else document.marks[at] for at in pairs],
        "positions": pairs if changes else None,  # of each task in the file
        "amendment": [change.to_data() for change in changes],
        "warnings": [],
    }
