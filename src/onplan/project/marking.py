"""Writing marks back into the plan file."""

from __future__ import annotations

from itertools import islice

from onplan.core.errors import InputError
from onplan.core.progress import FINISHED
from onplan.core.text import line
from onplan.formats.prepared import Prepared, prepare
from onplan.project import reading
from onplan.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from onplan.core.plan import Mark
    from onplan.core.progress import Progress
    from onplan.core.standing import Standing
    from onplan.project.project import Project

_TASKS_PREPARED = 100


def write_marks(project: Project, progress: Progress, marks: Mapping[str, Mark]) -> Standing:
    """Writes `marks`, by task key, and restores those of finished tasks: the ledger wins.

    Call it once the ledger has committed. The ledger's lock keeps other writers out of the file.
    """
    with project.ledger:
        while True:
            standing = reading.load(project, progress)
            wanted = _wanted(standing, marks)
            if not wanted or standing.is_unreadable:
                return standing
            if _rewrite(project, standing, wanted):
                return reading.load(project, progress)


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
    positions = known["positions"] or range(len(standing.keys))
    if known["marks"] != standing.marks:
        return False
    changes = {positions[index]: mark for index, mark in wanted.items() if positions[index] is not None}
    document, written = _writer(project, standing, data, known, changes)
    changes = {**written, **changes}
    rewritten, marks = document.with_marks(changes), document.marks_after(changes)
    if reading.read_file(project, progress) != data:
        return False
    try:
        if rewritten != data:
            files.replace(project.plan_file(progress), rewritten, durable=True)
    except OSError as error:
        raise InputError(
            f"the ledger has it, but {line(progress.path)} could not be updated: {error.strerror}; "
            "fix that and repeat the command"
        ) from None
    now = {"marks": ["pending" if at is None else marks[at] for at in positions], "written": list(changes.items())}
    reading.remember(project, progress, rewritten, {**known, **now})
    return True


def _writer(
    project: Project, standing: Standing, data: bytes, known: dict[str, Any], changes: Mapping[int, Mark]
) -> tuple[Prepared, dict[int, Mark]]:
    """What can write `changes`, and the marks written since it was prepared. Parsing is most of a `done`."""
    memo = f"splices:{standing.id}"
    if "written" in known and (document := Prepared(project.memo(memo))).covers(changes):
        return document, dict(known["written"])
    parsed = reading.parse(data, standing.progress, standing.contract.plan.choice)
    coming = (at for at, mark in enumerate(parsed.marks) if mark not in FINISHED)
    project.ledger.set_memo(memo, prepared := prepare(parsed, {*changes, *islice(coming, _TASKS_PREPARED)}))
    return Prepared(prepared), {}
