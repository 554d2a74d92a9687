"""What a task changed: each time it was handed in or refused, and so far. The snapshots keep the contents."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from onplan.core import facts
from onplan.core.event import Event
from onplan.core.limits import MOST_RECORDED
from onplan.evidence.change import Change
from onplan.evidence.diffs import FileDiff, file_diffs
from onplan.ops.attempts import is_landing_tree
from onplan.project.code import Code
from onplan.project.credit import own_change
from onplan.project.project import Project
from onplan.report.accounts import Accounts

NOW = "now"  # in place of an event's number
_HANDED_IN = ("submitted", "done")
_KINDS = ("started", "refused", "attempted", *_HANDED_IN)
_CONTEXT = 3
_FILES_ON_PAGE, _LINES_ON_PAGE, _CHARACTERS_ON_PAGE = 100, 3000, 300_000


@dataclass(frozen=True)
class Round:
    """One change of a task."""

    event: Event | None  # None for the work tree as it is
    files: Sequence[str]
    change: Change | None  # None where git cannot say, or the snapshots are lost

    @property
    def id(self) -> str:
        return str(self.event.seq) if self.event else NOW

    def diffs(self, paths: Collection[str]) -> Mapping[str, FileDiff]:
        if not self.change:
            return {}
        files = [file for file in self.change.files if file.path in paths]
        contents = tuple((file.path, file.before, file.after) for file in files)
        return _diffs(_Compared(contents, self.change.replace(files=files)))


@dataclass(frozen=True)
class _Compared:
    contents: tuple[tuple[str, str, str], ...]
    change: Change = field(compare=False)


@lru_cache(maxsize=8)  # a large diff takes seconds, and an open page is drawn again and again
def _diffs(compared: _Compared) -> Mapping[str, FileDiff]:
    return {diff.path: diff for diff in file_diffs(compared.change, _CONTEXT)}


@dataclass(frozen=True)
class ShownFile:
    path: str
    diff: FileDiff | None = None
    is_too_long: bool = False  # for this page, so it has one of its own

    def count(self, sign: str) -> int:
        return sum(line[0] == sign for hunk in self.diff.hunks for line in hunk) if self.diff else 0


class TaskChanges:
    def __init__(self, project: Project, accounts: Accounts, index: int) -> None:
        self._project, self._standing, self._index = project, accounts.standing, index
        self._code = Code(project, self._standing.progress)
        self._events = [event for key in accounts.keys_of(index) for event in accounts.events(*_KINDS, key=key)]

    @property
    def refusals(self) -> list[Event]:
        return [event for event in reversed(self._events) if event.kind == "refused"]

    def rounds(self) -> list[Round]:
        """Latest first: all that was handed in, and since then the work tree, or else the last try."""
        ends = list(filter(_has_a_change, reversed(self._events)))
        handed_in = [self._recorded(event) for event in ends if event.kind in _HANDED_IN]
        latest = self._so_far()
        if not (latest and latest.files) and ends and ends[0].kind not in _HANDED_IN:
            latest = self._recorded(ends[0])
        return [each for each in (latest, *handed_in) if each and each.files]

    def round(self, name: str) -> Round | None:
        ends = (event for event in self._events if str(event.seq) == name and _has_a_change(event))
        return self._so_far() if name == NOW else next(map(self._recorded, ends), None)

    def _recorded(self, event: Event) -> Round:
        if isinstance(fact := event.fact, facts.Attempted):
            change = self._code.change(self._code.of_commit(f"{fact.commit}^"), self._code.of_commit(fact.commit))
            return Round(event, [file.path for file in change.files] if change else (), change)
        assert isinstance(fact, facts.Finished | facts.Refused)
        after = fact.after if isinstance(fact, facts.Refused) else fact.baseline
        change = self._code.change(self._code.named(fact.before or self._start_of(event)), self._code.named(after))
        # Between the two snapshots may lie the work of others. But an event names only so many files, and an
        # older `accept` none.
        is_listed = len(fact.files) < MOST_RECORDED and bool(fact.files or fact.before)
        return Round(event, fact.files if is_listed or not change else [file.path for file in change.files], change)

    def _start_of(self, event: Event) -> str:
        starts = (each for each in reversed(self._events) if each.kind == "started" and each.seq < event.seq)
        return next((str(each.data.get("baseline", "")) for each in starts), "")

    def _so_far(self) -> Round | None:
        """What a `done` would judge now. The runner's agents work in trees of their own."""
        standing, task = self._standing, self._standing.task_progress(self._index)
        tree = task.tree or self._project.root
        is_under_way = task.start_code or standing.states[self._index] in ("in_progress", "ticked")
        if not is_under_way or not standing.is_enforced or not os.path.isdir(tree):
            return None
        if is_landing_tree(tree, standing.id):
            return None
        with Project(tree, env=self._project.env) as there:
            code = Code(there, standing.progress)
            before = code.at_previous_done(task)
            own = own_change(code, standing, before, code.take(), of_task=True)
            return Round(None, code.paths_of(own.change) or (), own.change) if own else None


def _has_a_change(event: Event) -> bool:
    """An attempt of the runner's that landed is the task's `done`."""
    if isinstance(fact := event.fact, facts.Attempted):
        return bool(fact.commit) and fact.outcome != "landed"
    return event.kind != "started"


def fitted(rounds: Sequence[Round]) -> list[tuple[Round, list[ShownFile]]]:
    """Every file is named, and as many are shown as one page has room for."""
    files, lines, characters, result = _FILES_ON_PAGE, _LINES_ON_PAGE, _CHARACTERS_ON_PAGE, []
    for each in rounds:
        read = set(each.files[:files])
        diffs, shown = each.diffs(read), []
        files -= len(read)
        for path in each.files:
            texts = [line[3] for hunk in diffs[path].hunks for line in hunk] if path in diffs else []
            if fits := len(texts) <= lines and (size := sum(map(len, texts))) <= characters:
                lines, characters = lines - len(texts), characters - size
            shown.append(ShownFile(path, diffs.get(path), bool(each.change) and not (fits and path in read)))
        result.append((each, shown))
    return result
