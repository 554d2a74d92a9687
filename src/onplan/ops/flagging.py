"""The flags of a change: what its structure shows, and what it lacks of what a task names."""

from __future__ import annotations

import os

from onplan.core.findings import ChangeReading, Finding
from onplan.core.text import line
from onplan.project import work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from onplan.evidence.change import Change
    from onplan.ops.gather import Span
    from onplan.project.checker import Checker
    from onplan.project.code import State

_NOT_FROM_STRUCTURE = ("no_change", "missing_file", "broke")


def read(change: Change | None) -> ChangeReading:
    """A fault in reading costs the witness, and traps nobody."""
    if not change or not change.files:
        return ChangeReading()
    from onplan.evidence.flags import read_change

    try:
        return read_change(change)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the parser is no `Exception`
        return ChangeReading(unread=[f"the change: a bug in onplan ({line(repr(error), 200)})"])


def of_tasks(checker: Checker, claimed: Sequence[int], span: Span) -> tuple[ChangeReading, dict[int, list[Finding]]]:
    """A flag belongs to the tasks that name its file, or else to all of them."""
    from onplan.core.mentions import named_files

    standing, reading = checker.standing, read(span.change)
    named = {index: named_files(standing.tasks[index].text) for index in claimed}
    flags: dict[int, list[Finding]] = {index: [] for index in claimed}
    for flag in _flags(reading):
        for index in [index for index in claimed if _is_among(flag.path, named[index])] or claimed:
            flags[index].append(flag)
    names_any = any(named.values())
    since_approval = checker.code.changed_paths(checker.code.at_approval(), span.after) if names_any else None
    notes = []
    for index in claimed:
        untouched = [name for name in named[index] if not any(_is_among(path, [name]) for path in since_approval or ())]
        missing = list(_missing_files(checker, index, span.after)) if named[index] else []
        if _did_nothing(checker, index, span) and len(untouched) == len(named[index]):
            text = f"nothing has changed for task {line(standing.tasks[index].id)}"
            flags[index].append(Finding(kind="no_change", text=text, subject=standing.keys[index]))
        flags[index] += missing
        run = " ".join((*standing.tasks[index].checks, *standing.tasks[index].not_run))
        notes += [
            Finding(kind="file_untouched", level="note", path=name, text="the task names it, and it has not changed")
            for name in untouched
            if since_approval is not None and name not in run and os.path.isfile(os.path.join(_folder(checker), name))
        ]
    return reading.replace(findings=[*reading.findings, *notes]), flags


def _did_nothing(checker: Checker, index: int, span: Span) -> bool:
    if not span.change or span.change.files or span.since_start or span.has_findings:
        return False
    task = checker.standing.task_progress(index)
    return not (task.work and not work.is_undone(checker.project, task.work))  # it was reopened, and its work stands


def _missing_files(checker: Checker, index: int, now: State | None) -> Iterator[Finding]:
    from onplan.core.mentions import files_to_create

    for name in files_to_create(checker.standing.tasks[index].text):
        if not _exists(checker, name, now):
            yield Finding(kind="missing_file", path=name, text="the task says to create it, and it does not exist")


def _exists(checker: Checker, name: str, now: State | None) -> bool:
    """A plan may name a file from the root, from its package, or by the end of its path."""
    if any(os.path.lexists(os.path.join(base, name)) for base in (checker.project.tree, _folder(checker))):
        return True
    return bool(now) and any(_is_among(path, [name]) for path in _paths(checker, now))


def _paths(checker: Checker, now: State | None) -> Sequence[str]:
    return checker.code.snapshots.code(now.snapshot).paths() if now else ()


def _folder(checker: Checker) -> str:
    return os.path.join(checker.project.tree, checker.standing.contract.folder)


def _is_among(path: str, names: Iterable[str]) -> bool:
    return any(f"/{name.removeprefix('./').rstrip('/')}/" in f"/{path}/" for name in names)


def raised_by(change: Change | None) -> list[Finding]:
    return _flags(read(change))


def _flags(reading: ChangeReading) -> list[Finding]:
    return [finding for finding in reading.findings if finding.level == "flag"]


def of_plan(checker: Checker, change: Change | None) -> tuple[ChangeReading, dict[int, list[Finding]]]:
    """What only the whole change shows goes to the task that was finished last."""
    standing, reading = checker.standing, read(change)
    finished = [index for index, state in enumerate(standing.states) if state == "done"]
    if not finished or not (raised := _flags(reading)):
        return reading, {}
    proofs = [standing.task_progress(index).proof for index in range(len(standing.keys))]
    known = {flag.identity for proof in proofs for flag in (*proof.flags, *proof.accepted)}
    last = next((index for index in finished if standing.keys[index] == standing.progress.last_done), finished[-1])
    return reading, {last: [flag for flag in raised if flag.identity not in known]}


def mended(checker: Checker, now: State | None) -> dict[int, set[tuple[str, str, str]]]:
    """By task, the flags that reading from the same start no longer raises."""
    standing, found = checker.standing, {}
    readings: dict[str, ChangeReading | None] = {}
    for index, key in enumerate(standing.keys):
        if "flags" not in standing.progress.tasks.get(key, {}).get("proof", ()):
            continue
        proof = standing.task_progress(index).proof
        gone = {
            flag.identity for flag in proof.flags if flag.kind == "missing_file" and _exists(checker, flag.path, now)
        }
        if structural := [flag for flag in proof.flags if flag.kind not in _NOT_FROM_STRUCTURE]:
            if proof.before not in readings:
                change = checker.code.change(checker.code.named(proof.before), now)
                readings[proof.before] = read(change) if change else None
            if (reading := readings[proof.before]) and not reading.unread:
                # A flag that has merely moved with its file, or turned into another kind, is not mended.
                standing_subjects = {flag.subject or flag.path for flag in _flags(reading)}
                gone |= {flag.identity for flag in structural if (flag.subject or flag.path) not in standing_subjects}
        found[index] = gone
    return found
