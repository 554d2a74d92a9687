"""Writing marks back into the plan file."""

from __future__ import annotations

from itertools import islice

from onplan.core import amendment
from onplan.core.errors import InputError, LedgerError
from onplan.core.progress import FINISHED
from onplan.core.text import line
from onplan.formats.prepared import Prepared, prepare
from onplan.project import reading
from onplan.project.memos import Memo
from onplan.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from onplan.core.plan import Mark
    from onplan.core.progress import Progress
    from onplan.core.standing import Standing
    from onplan.project.comparing import Reading
    from onplan.project.project import Project

_TASKS_PREPARED = 100
_SPLICES: Memo[dict[str, Any]] = Memo("splices:", dict)  # by plan


def write_marks(project: Project, progress: Progress, marks: Mapping[str, Mark]) -> Standing:
    """Writes `marks`, by task key, and restores those of finished tasks: the ledger wins.

    Call it once the ledger has committed. The ledger's lock keeps other writers out of the file.
    """
    with project.ledger as ledger:
        ledger.note_change(progress.id)
        while True:
            standing = reading.load(project, progress)
            wanted = _wanted(standing, marks)
            if not wanted or standing.is_unreadable or standing.away:
                return standing
            if _rewrite(project, standing, wanted):
                return reading.load(project, progress)


def untick_lost(project: Project, standing: Standing) -> Standing:
    if "ticked" in standing.states and (lost := standing.open_for_loss):
        return write_marks(project, standing.progress, {standing.keys[at]: "pending" for at in lost})
    return standing


def _wanted(standing: Standing, marks: Mapping[str, Mark]) -> dict[int, Mark]:
    wanted: dict[int, Mark] = {}
    retitled = {change.before for change in standing.amendment if "title" in change.fields}  # maybe another task
    for index, (key, state, written) in enumerate(zip(standing.keys, standing.states, standing.marks, strict=True)):
        is_proved = state == "done" and standing.progress.contract
        mark = "done" if is_proved else marks.get(key, written)
        if mark != written and index not in retitled:
            wanted[index] = mark
    return wanted


def _rewrite(project: Project, standing: Standing, wanted: Mapping[int, Mark]) -> bool:
    """False if an editor, which takes no lock, saved the file meanwhile."""
    progress = standing.progress
    data = reading.read_file(project, progress)
    known = reading.reading_of(project, progress, data)
    positions = known.positions or range(len(standing.keys))
    if known.marks != standing.marks:
        return False
    # A step that nobody approved, and that no agent was shown, is not ticked with its task.
    markable = {index: mark for index, mark in wanted.items() if mark != "done" or index not in known.unmarkable}
    if not (changes := {at: mark for index, mark in markable.items() if (at := positions[index]) is not None}):
        return True
    document, written = _writer(project, standing, data, known, changes)
    changes = {**written, **_harmless(standing, document, written, changes)}
    rewritten, marks = document.with_marks(changes), document.marks_after(changes)
    path = project.plan_file(progress)
    try:
        if rewritten != data and not files.replace(path, rewritten, durable=True, unless_changed_from=data):
            return False
    except OSError as error:
        if progress.contract and files.is_held_open(path, error):
            return True  # the ledger has it, and the next command writes the mark
        raise InputError(
            f"the ledger has it, but {line(progress.path)} could not be updated: {error.strerror}; "
            "fix that and repeat the command"
        ) from None
    now: list[Mark] = ["pending" if at is None else marks[at] for at in positions]
    reading.remember(project, progress, rewritten, known.replace(marks=now, written=list(changes.items())))
    return True


def _writer(
    project: Project, standing: Standing, data: bytes, known: Reading, changes: Mapping[int, Mark]
) -> tuple[Prepared, dict[int, Mark]]:
    """What can write `changes`, and the marks written since it was prepared. Parsing is most of a `done`."""
    splices = None if known.written is None else _SPLICES.get(project, standing.id)
    if splices and (document := Prepared(splices)).covers(changes):
        return document, dict(known.written or ())
    parsed = reading.parse(data, standing.progress, reading.pinned(project, standing.progress, standing.contract))
    coming = (at for at, mark in enumerate(parsed.marks) if mark not in FINISHED)
    splices = prepare(parsed, {*changes, *islice(coming, _TASKS_PREPARED)})
    every: dict[int, Mark] = dict.fromkeys(map(int, splices["splices"]), "done")
    splices["is_tried"] = _keeps_the_plan(standing, Prepared(splices), every)
    _SPLICES.set(project, splices, standing.id)
    return Prepared(splices), {}


def _harmless(
    standing: Standing, document: Prepared, written: Mapping[int, Mark], changes: Mapping[int, Mark]
) -> dict[int, Mark]:
    """Those of `changes` after which the file still reads as the same plan. The others stay in the ledger alone."""
    is_known_safe = document.is_tried and document.only_swaps(changes)
    if is_known_safe or _keeps_the_plan(standing, document, {**written, **changes}):
        return dict(changes)
    kept: dict[int, Mark] = {}
    for at, mark in islice(changes.items(), _TASKS_PREPARED if len(changes) > 1 else 0):
        if _keeps_the_plan(standing, document, {**written, **kept, at: mark}):
            kept[at] = mark
    return kept


def _keeps_the_plan(standing: Standing, document: Prepared, changes: Mapping[int, Mark]) -> bool:
    try:
        before = reading.parse(document.with_marks({}), standing.progress, standing.contract).plan
        after = reading.parse(document.with_marks(changes), standing.progress, standing.contract).plan
    except LedgerError:
        raise
    except InputError:
        return False
    return not amendment.difference(before, after, amendment.pair(before.tasks, after.tasks))
