"""What a task changed: each time it was handed in or refused, and so far. The snapshots keep the contents."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from onplan.core import facts
from onplan.core.event import Event
from onplan.core.limits import MOST_RECORDED
from onplan.core.standing import Standing
from onplan.evidence.change import Change
from onplan.evidence.diffs import FileDiff, file_diffs
from onplan.evidence.temporary import temporary_folder
from onplan.ops import gather
from onplan.ops.attempts import is_landing_tree
from onplan.project.checker import Checker
from onplan.project.code import Code
from onplan.project.project import Project
from onplan.reporting.accounts import Accounts

NOW = "now"  # in place of an event's number
HANDED_IN = ("submitted", "done")
_KINDS = ("started", "refused", "attempted", *HANDED_IN)
_TURNS = ("started", "reopened", "skipped", *HANDED_IN)
_EVENTS_BEFORE = 5000  # in which to look for tasks that were already under way
_CONTEXT = 3
_MISFITS = 3  # files that are compared in vain, before the rest are only named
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

    def only(self, paths: Collection[str]) -> Change | None:
        return self.change and self.change.replace(files=[file for file in self.change.files if file.path in paths])


@dataclass(frozen=True)
class ShownFile:
    path: str
    diff: FileDiff | None  # None where the page has no room for it, or its contents are lost

    def count(self, sign: str) -> int:
        return sum(line[0] == sign for hunk in self.diff.hunks for line in hunk) if self.diff else 0


class TaskChanges(ExitStack):
    """For a `with` block, after which the work tree's round can no longer be read."""

    def __init__(self, project: Project, accounts: Accounts, index: int) -> None:
        super().__init__()
        self._project, self._standing, self._index = project, accounts.standing, index
        self._code = Code(project, self._standing.progress)
        self._events = [event for key in accounts.keys_of(index) for event in accounts.events(*_KINDS, key=key)]

    @property
    def refusals(self) -> list[Event]:
        return [event for event in reversed(self._events) if event.kind == "refused"]

    def rounds(self) -> list[Round]:
        """Latest first: all that was handed in, and since then the work tree, or else the last try."""
        ends = list(filter(_has_a_change, reversed(self._events)))
        handed_in = [self._recorded(event) for event in ends if event.kind in HANDED_IN]
        latest = self._so_far()
        if not (latest and latest.files) and ends and ends[0].kind not in HANDED_IN:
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
        """The runner's agents work in trees of their own."""
        standing, task = self._standing, self._standing.task_progress(self._index)
        tree = task.tree or self._project.root
        is_under_way = task.start_code or standing.states[self._index] in ("in_progress", "ticked")
        if (
            not is_under_way
            or not standing.is_enforced
            or not os.path.isdir(tree)
            or is_landing_tree(tree, standing.id)
        ):
            return None
        there = self.enter_context(Project(tree, env=self._project.env))
        span = self.enter_context(glance(there, standing, self._index))
        return Round(None, span.changed or (), span.change)

    def alongside(self) -> list[int]:
        """The tasks that were under way in the same work tree, whose changes no snapshot can tell from this one's."""
        standing, key = self._standing, self._standing.keys[self._index]
        own = [event.seq for event in self._events if event.task == key]
        if not own:
            return []
        trees: dict[str, str] = {}  # of the tasks under way
        found: set[str] = set()
        for event in self._project.ledger.events(standing.id, kinds=_TURNS, after=own[0] - _EVENTS_BEFORE):
            if not isinstance(fact := event.fact, facts.Started):
                trees.pop(event.task, None)
            elif not is_landing_tree(fact.tree, standing.id):
                trees[event.task] = fact.tree
            if key in trees:
                found.update(other for other, tree in trees.items() if tree == trees[key] and other != key)
            elif event.seq >= own[-1]:
                break
        return [index for index, other in enumerate(standing.keys) if other in found]


@contextmanager
def glance(project: Project, standing: Standing, index: int) -> Iterator[gather.Span]:
    """What a `done` or an `accept` of the task would take from the work tree now. Nothing of the look is kept."""
    with temporary_folder(outside=project.tree) as folder, Checker(project, standing) as checker:
        checker.code.snapshots.set_aside_in(folder)
        yield gather.span_of(checker, [index])


def _has_a_change(event: Event) -> bool:
    """An attempt of the runner's that landed is the task's `done`."""
    if isinstance(fact := event.fact, facts.Attempted):
        return bool(fact.commit) and fact.outcome != "landed"
    return event.kind != "started"


def fitted(rounds: Sequence[Round]) -> list[tuple[Round, list[ShownFile]]]:
    """Every file is named, and as many are shown as one page has room and time for."""
    files, lines, characters, misfits, result = _FILES_ON_PAGE, _LINES_ON_PAGE, _CHARACTERS_ON_PAGE, 0, []
    for each in rounds:
        change, shown = each.only(set(each.files[:files])), {}
        for diff in file_diffs(change, _CONTEXT, most=2 * _LINES_ON_PAGE) if change and misfits < _MISFITS else ():
            texts = [line[3] for hunk in diff.hunks for line in hunk]
            if len(texts) <= lines and (size := sum(map(len, texts))) <= characters:
                shown[diff.path], files, lines, characters = diff, files - 1, lines - len(texts), characters - size
            elif (misfits := misfits + 1) == _MISFITS:
                break
        result.append((each, [ShownFile(path, shown.get(path)) for path in each.files]))
    return result


def alone(found: Round, path: str) -> ShownFile:
    change = found.only([path])
    contents = [(file.path, file.before, file.after) for file in change.files] if change else []
    return ShownFile(path, _whole(_Compared(contents[0], change)) if change and contents else None)


@dataclass(frozen=True)
class _Compared:
    """The cache's key: a file's path and its ids before and after, whichever change they come from."""

    contents: tuple[str, str, str]
    change: Change = field(compare=False)


@lru_cache(maxsize=2)  # it may take seconds, and an open page is drawn again and again
def _whole(compared: _Compared) -> FileDiff:
    return next(file_diffs(compared.change, _CONTEXT))
