"""Bringing a plan's file, contract and progress together, and writing marks back."""

from __future__ import annotations

import os
from functools import lru_cache

from onplan import __version__
from onplan.core import amendment
from onplan.core.amendment import Change
from onplan.core.contract import Contract
from onplan.core.errors import InputError
from onplan.core.hashing import digest
from onplan.core.plan import Plan
from onplan.core.progress import FINISHED
from onplan.core.standing import Standing
from onplan.core.text import line
from onplan.store import files
from onplan.workflow import leases

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from onplan.core.plan import Mark
    from onplan.core.progress import Progress
    from onplan.formats import Document
    from onplan.workflow.project import Project

MOVED = "it was approved for another folder or user; a person runs `onplan approve`, which keeps its progress"
LOST = "it was approved, but its ledger is gone; a person runs `onplan approve` to start a new one"


def load(project: Project, progress: Progress, choice: str = "") -> Standing:
    """Where the plan stands now. The file is parsed only if it has changed since it was last read."""
    if progress.last_event:
        progress = project.ledger.progress(progress.id) or progress
        if progress.last_event > project.ledger.head()[0]:
            raise project.ledger.db.corrupt("its last events are missing")
    contract = contract_of(project, progress)
    reading = _cached_reading(project, progress, contract, choice)
    approved = contract is not None and project.approvals.has(progress.contract)
    warnings = list(reading["warnings"])
    if contract is None:
        from onplan.workflow.pwf import draft_contract, draft_warnings

        contract = draft_contract(project, progress, Plan.load(reading["plan"]))
        warnings += draft_warnings(project, progress)
    if not approved and (problem := approval_problem(project, progress)):
        warnings.append(f"{line(progress.path)} is not enforced: {problem}")
    return Standing(
        contract,
        progress,
        reading["marks"],
        approved=approved,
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


def contract_of(project: Project, progress: Progress) -> Contract | None:
    if progress.contract and progress.contract not in project.contracts:
        project.contracts[progress.contract] = Contract.load(project.ledger.blob(progress.contract))
    return project.contracts.get(progress.contract)


def read_file(project: Project, progress: Progress) -> bytes:
    path = project.plan_file(progress)
    if os.path.realpath(path) != path:  # the path was real when the plan was first seen
        raise InputError(f"{line(progress.path)} has become a symbolic link; put the file back")
    return files.read_limited(path, progress.path)


def parse(data: bytes, progress: Progress, choice: str) -> Document:
    return _parse(data, progress.path, choice)


@lru_cache(maxsize=1)  # an operation often needs the same bytes parsed at several of its steps
def _parse(data: bytes, path: str, choice: str) -> Document:
    from onplan.formats import read_document

    return read_document(data, path, choice)


def _cached_reading(project: Project, progress: Progress, contract: Contract | None, choice: str) -> Any:
    try:
        data = read_file(project, progress)
        cached = project.memo(f"reading:{progress.id}") if progress.last_event and not choice else None
        if cached and cached["of"] == _cache_key(data, progress):
            return cached
        document = parse(data, progress, contract.plan.choice if contract else choice)
    except InputError as error:
        if contract is None or type(error) is not InputError:
            raise
        lost = Change(kind="unreadable", title=str(error)).to_data()
        return {"marks": ["pending"] * len(contract.keys), "amendment": [lost], "warnings": []}
    reading = _reading(document, document.marks, contract, _pairs(document, contract))
    if progress.last_event and not choice:
        project.ledger.cache(f"reading:{progress.id}", {**reading, "of": _cache_key(data, progress)})
    return reading


def _cache_key(data: bytes, progress: Progress) -> str:
    return f"{__version__} {progress.contract} {digest(data)}"


def _pairs(document: Document, contract: Contract | None) -> Sequence[int | None]:
    tasks = document.plan.tasks
    return amendment.pair(contract.plan.tasks, tasks) if contract else range(len(tasks))


def _reading(
    document: Document, marks: Sequence[Mark], contract: Contract | None, pairs: Sequence[int | None]
) -> dict[str, Any]:
    if contract is None:
        return {
            "marks": marks,
            "amendment": [],
            "warnings": document.warnings,
            "plan": document.plan.to_data(),
        }
    return {
        "marks": ["pending" if at is None else marks[at] for at in pairs],
        "amendment": [
            change.to_data() for change in amendment.difference(contract.plan, document.plan, pairs)
        ],
        "warnings": [],
    }


def write_marks(project: Project, progress: Progress, marks: Mapping[str, Mark]) -> Standing:
    """Writes `marks`, by task key, and restores those of finished tasks: the ledger wins.

    Call it once the ledger has committed. The ledger's lock keeps other writers out of the file.
    """
    with project.ledger:
        standing = load(project, progress)
        wanted: dict[int, Mark] = {}
        for index, (key, state) in enumerate(zip(standing.keys, standing.states, strict=True)):
            mark = state if standing.progress.contract and state in FINISHED else marks.get(key)
            if mark and mark != standing.marks[index] and (mark != "skipped" or key in marks):
                wanted[index] = mark  # type: ignore[assignment]
        if wanted and not standing.is_unreadable:
            _rewrite(project, standing, wanted)
            standing = load(project, progress)
    return standing


def _rewrite(project: Project, standing: Standing, wanted: Mapping[int, Mark]) -> None:
    progress = standing.progress
    contract = contract_of(project, progress)
    data = read_file(project, progress)
    document = parse(data, progress, standing.contract.plan.choice)
    pairs = _pairs(document, contract)
    changes = {at: wanted[index] for index, at in enumerate(pairs) if index in wanted and at is not None}
    rewritten = document.with_marks(changes)
    if rewritten == data:
        return
    if read_file(project, progress) != data:  # an editor, which takes no lock, saved meanwhile
        _rewrite(project, standing, wanted)
        return
    try:
        files.replace(project.plan_file(progress), rewritten, durable=True)
    except OSError as error:
        raise InputError(
            f"the ledger has it, but {line(progress.path)} could not be updated: {error.strerror}; "
            "fix that and repeat the command"
        ) from None
    reading = _reading(document, document.marks_after(changes), contract, pairs)
    project.ledger.set_memo(f"reading:{progress.id}", {**reading, "of": _cache_key(rewritten, progress)})
