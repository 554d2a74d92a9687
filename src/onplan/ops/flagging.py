"""The flags of a change: what its structure shows, and what it lacks of what a task names."""

from __future__ import annotations

import os

from onplan.core import traces
from onplan.core.findings import ChangeReading, Finding
from onplan.core.text import line
from onplan.core.verdict.debts import OWED
from onplan.project import work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from onplan.evidence.change import Change
    from onplan.ops.gather import Span
    from onplan.project.checker import Checker
    from onplan.project.code import State


def read(change: Change | None, shared: Sequence[Change] = (), since: State | None = None) -> ChangeReading:
    """Without what reading the `shared` changes of others shows too."""
    reading, theirs = _read(change), list(map(_read, shared))
    findings = {each.identity for other in theirs for each in other.findings}
    tests = {(each.path, each.name) for other in theirs for each in other.tests}
    name = since.name if since else ""
    return reading.replace(
        findings=[each.replace(since=name) for each in reading.findings if each.identity not in findings],
        tests=[each for each in reading.tests if (each.path, each.name) not in tests],
    )


def _read(change: Change | None) -> ChangeReading:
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

    standing, reading = checker.standing, read(span.change, span.shared, span.before)
    named = {index: named_files(standing.tasks[index].text) for index in claimed}
    flags: dict[int, list[Finding]] = {index: [] for index in claimed}
    for flag in flags_in(reading):
        for index in [index for index in claimed if _is_among(flag.path, named[index])] or claimed:
            flags[index].append(flag)
    names_any = any(named.values())
    since_approval = checker.code.changed_paths(checker.code.at_approval(), span.after) if names_any else None
    notes = []
    for index in claimed:
        untouched = [name for name in named[index] if not any(_is_among(path, [name]) for path in since_approval or ())]
        missing = list(_missing_files(checker, index, span.after)) if named[index] else []
        is_idle = _did_nothing(checker, index, span) and len(untouched) == len(named[index])
        if is_idle or _is_still_undone(checker, index, span):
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
    if not span.is_empty:
        return False
    if (task := checker.standing.task_progress(index)).objection:
        return False  # an explanation answers the reviewer
    done = task.work or task.lost_work
    return not (done and work.stands(checker.project, done))  # it was reopened, and its work stands


def _is_still_undone(checker: Checker, index: int, span: Span) -> bool:
    """The loss of a task's work is a change too, but it is not that task done again."""
    done, change = checker.standing.task_progress(index).lost_work, span.change
    if not done or not change or work.stands(checker.project, done):
        return False
    if not (since_approval := checker.code.change(checker.code.at_approval(), span.after)):
        return False
    differing = {file.path for file in since_approval.files}
    paths = [file.path for file in change.files if file.path in differing]
    approved, old, new = (side.read(paths) for side in (since_approval.before, change.before, change.after))
    before_task = {**approved, **checker.code.snapshots.contents(done.before)}

    def goes_back(path: str) -> bool:
        firsts = (first.get(path, b"") for first in (approved, before_task))
        return path in new and any(traces.only_goes_back(first, old.get(path, b""), new[path]) for first in firsts)

    return all(map(goes_back, paths))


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


def raised_in(span: Span) -> list[Finding]:
    return flags_in(read(span.change, span.shared, span.before))


def flags_in(reading: ChangeReading) -> list[Finding]:
    return [finding for finding in reading.findings if finding.level == "flag"]


def mended(checker: Checker, now: State | None) -> dict[int, set[tuple[str, str, str]]]:
    """By task, the flags that reading from the same start no longer raises."""
    standing = checker.standing
    flags = {index: each for index in range(len(standing.keys)) if (each := standing.flags(index))}
    subjects = {
        since: _subjects(checker, since, now) for since in {flag.since for each in flags.values() for flag in each}
    }

    def is_mended(flag: Finding) -> bool:
        if flag.kind == "missing_file":
            return _exists(checker, flag.path, now)
        still = subjects[flag.since]
        return still is not None and (flag.subject or flag.path) not in still

    return {index: {flag.identity for flag in each if is_mended(flag)} for index, each in flags.items()}


def _subjects(checker: Checker, since: str, now: State | None) -> set[str] | None:
    """A flag that has merely moved with its file, or turned into another kind, is not mended. None if unknown."""
    change = checker.code.change(checker.code.named(since), now) if since else None
    if not change or (reading := _read(change)).unread:
        return None
    rewritten = {OWED + test.name for test in reading.tests if test.change in ("rewritten", "weakened", "removed")}
    return {flag.subject or flag.path for flag in flags_in(reading)} | rewritten
