"""Bringing a plan's file, contract and progress together."""

from __future__ import annotations

import os
from functools import lru_cache

from onplan import __version__
from onplan.core.amendment import Change
from onplan.core.contract import Contract
from onplan.core.errors import InputError, LedgerError
from onplan.core.hashing import digest
from onplan.core.plan import Plan
from onplan.core.progress import FINISHED
from onplan.core.standing import Standing
from onplan.core.text import line, word
from onplan.project import leases, work
from onplan.project.comparing import Reading, compared
from onplan.project.memos import record_memo
from onplan.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from onplan.core.progress import Progress
    from onplan.core.proof import Work
    from onplan.formats import Document
    from onplan.project.project import Project

MOVED = "it was approved for another folder or user; a person runs `onplan approve`, which keeps its progress"
LOST = "it was approved, but its ledger is gone; a person runs `onplan approve` to start a new one"


_READINGS = record_memo("reading:", Reading)  # by plan


def load(
    project: Project, progress: Progress, choice: str = "", *, wording: bool = True, thorough: bool = False
) -> Standing:
    """Where the plan stands now. The file is parsed only if it has changed since it was last read.

    Without `wording`, the tasks' texts and checks may be empty. `thorough` looks for the work of every task.
    """
    if progress.last_event:
        progress = project.ledger.progress(progress.id) or progress
        if progress.last_event > project.ledger.head()[0]:
            raise project.ledger.db.corrupt("its last events are missing")
    contract = contract_of(project, progress, wording=wording)
    reading = _reading(project, progress, contract, choice)
    approved = contract is not None and project.approvals.has(progress.contract)
    warnings = list(reading.warnings)
    if contract is None:
        from onplan.project.pwf import draft_contract, draft_warnings

        contract = draft_contract(project, progress, Plan.from_data(reading.plan or {}))
        warnings += draft_warnings(project, progress)
    problem = "" if approved else approval_problem(project, progress)
    if problem:
        warnings.append(f"{line(progress.path)} is not enforced: {problem}")
    is_live = approved and progress.state == "open"
    is_looked_for = is_live or (approved and thorough)
    is_at_end = thorough or (is_live and _has_finished_all(progress, contract))  # all must see what closing sees
    absent = work.absent(project, progress, contract.keys, every=is_at_end) if is_looked_for else {}
    elsewhere = {key: place for key, each in absent.items() if (place := work.place_of(project, each))}
    away = _away(project, progress, reading, absent) if is_live else ""
    lost = {key: absent[key] for key in absent if key not in elsewhere} if is_live and not away else {}
    thrown_away = _thrown_away(project, progress, contract, reading, lost) if lost else []
    if away:
        warnings.append(
            f"this plan lives on the branch {line(away)}, and nobody is held to it here: git switch {word(away)}"
        )
    is_put_away = not away and _is_put_away(project, progress, contract, reading)
    return Standing(
        contract.renumbered(reading.ids) if reading.ids else contract,
        progress,
        reading.marks,
        approved=approved,
        lost=problem == LOST,
        amendment=() if is_put_away else reading.amendment,
        added_to=reading.added_to,
        has_open_steps=reading.has_open_steps,
        is_put_away=is_put_away,
        warnings=warnings,
        is_live=lambda holder: leases.is_live(project, holder),
        away=away,
        elsewhere=elsewhere,
        thrown_away=thrown_away,
    )


def _is_put_away(project: Project, progress: Progress, contract: Contract, reading: Reading) -> bool:
    """A plan's last task often archives its file."""
    if not reading.amendment or os.path.lexists(project.plan_file(progress)):
        return False
    if (last := _READINGS.get(project, progress.id)) and last.amendment and progress.contract in last.of:
        return False  # what was proposed in it must not vanish with it
    return _has_finished_all(progress, contract)


def _has_finished_all(progress: Progress, contract: Contract) -> bool:
    required = (contract.keys[at] for at in reversed(range(len(contract.keys))) if at not in contract.optional)
    return all(progress.task(key).state in FINISHED for key in required)


def _away(project: Project, progress: Progress, reading: Reading, absent: Mapping[str, Work]) -> str:
    """The branch that the plan lives on, if this one lacks its work or its file."""
    lacks_work = any(each.tree == project.linked_tree for each in absent.values())
    lacks_plan = any(not change.task and change.kind != "added" for change in reading.amendment)
    return work.other_branch(project, progress) if lacks_work or lacks_plan else ""


def _thrown_away(
    project: Project, progress: Progress, contract: Contract, reading: Reading, lost: Mapping[str, Work]
) -> list[str]:
    """A later task may move or remove an earlier one's files, whose tick then stands. Its `done` settles that."""
    ticked = {key for key, mark in zip(contract.keys, reading.marks, strict=True) if mark == "done"}
    if ticked.isdisjoint(lost):
        return list(lost)
    from onplan.core.reworking import may_take_work_away

    states = [progress.task(key).state for key in contract.keys]
    tasks = (contract_of(project, progress) or contract).plan.tasks
    coming = next((task for task, state in zip(tasks, states, strict=True) if state == "pending"), None)
    if "in_progress" in states or (coming and may_take_work_away(coming.text)):
        return [key for key in lost if key not in ticked]
    # Where its files have been edited too, the coming task may be under way with no `start`.
    return [key for key in lost if key not in ticked or not coming or work.is_exactly_undone(project, lost[key])]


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


def approved_file(project: Project, contract: Contract) -> bytes:
    text: str = project.ledger.blob(contract.source)
    return text.encode("latin-1")


def parse(data: bytes, progress: Progress, choice: str | Contract) -> Document:
    """With a contract, the task list is the one that was approved, for as long as the file has it."""
    if isinstance(choice, str):
        return _parse(data, progress.path, choice)
    name = choice.plan.choice or choice.list_name
    try:
        return _parse(data, progress.path, name)
    except InputError:
        if name == choice.plan.choice:
            raise
        return _parse(data, progress.path, "")


@lru_cache(maxsize=2)  # an operation often needs the same bytes parsed at several of its steps
def _parse(data: bytes, path: str, choice: str) -> Document:
    from onplan.formats import read_document

    return read_document(data, path, choice)


def _reading(project: Project, progress: Progress, contract: Contract | None, choice: str) -> Reading:
    try:
        return reading_of(project, progress, read_file(project, progress), choice)
    except InputError as error:
        if contract is None or isinstance(error, LedgerError):
            raise
        return Reading(marks=["pending"] * len(contract.keys), amendment=[Change(kind="unreadable", title=str(error))])


def reading_of(project: Project, progress: Progress, data: bytes, choice: str = "") -> Reading:
    """What `data` says of the plan. The ledger caches it by content."""
    is_cached = progress.last_event and not choice
    known = _READINGS.get(project, progress.id) if is_cached else None
    if known and known.of == _cache_key(data, progress):
        return known
    contract = contract_of(project, progress)
    document = parse(data, progress, pinned(project, progress, contract) if contract else choice)
    if contract:
        known = compared(document, contract.plan)
        if known.amendment and (approved := approved_document(project, progress, contract)):
            known = compared(document, approved.plan, approved)
    else:
        known = Reading(marks=document.marks, warnings=document.warnings, plan=document.plan.to_data())
    if is_cached:
        remember(project, progress, data, known)
    return known


def remember(project: Project, progress: Progress, data: bytes, reading: Reading) -> None:
    _READINGS.cache(project, reading.replace(of=_cache_key(data, progress)), progress.id)


def _cache_key(data: bytes, progress: Progress) -> str:
    return f"{__version__} {progress.contract} {digest(data)}"


def pinned(project: Project, progress: Progress, contract: Contract) -> Contract:
    """Ledger format 1 did not record which task list was read. It is the one that has the approved titles."""
    if contract.list_name or contract.plan.choice or not contract.source:
        return contract
    from onplan.formats.dialects import FINDERS

    approved_bytes = approved_file(project, contract)
    for name in ("", *FINDERS):
        try:
            document = parse(approved_bytes, progress, name)
        except InputError:
            continue
        tasks, approved = document.plan.tasks, contract.plan.tasks
        if len(tasks) == len(approved) and (not name or tasks[0].title == approved[0].title):
            contract.list_name = document.list_name
            break
    return contract


def approved_document(project: Project, progress: Progress, contract: Contract) -> Document | None:
    """The approved file as it reads today, so that a change to onplan's readers is no amendment."""
    try:
        document = parse(approved_file(project, contract), progress, contract)
    except InputError:
        return None
    return document if len(document.plan.tasks) == len(contract.keys) else None
