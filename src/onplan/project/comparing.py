"""What a plan's file says, set beside its contract."""

from __future__ import annotations

from onplan.core import amendment
from onplan.core.amendment import Change
from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from onplan.core.plan import Mark, Plan
    from onplan.formats import Document


class Reading(Record):
    """What the plan file says, in the contract's order."""

    marks: Sequence[Mark]
    positions: Sequence[int | None] | None = None  # of each task in the file, if it is amended
    amendment: Sequence[Change] = ()
    added_to: Sequence[int] = ()  # the tasks that have gained remarks or steps, which are no amendment
    has_open_steps: Sequence[int] = ()  # those of them with an added step that is not ticked
    unmarkable: Sequence[int] = ()  # and of those, the ones whose mark would tick that step
    ids: Sequence[str] | None = None  # if the file numbers the same tasks otherwise
    warnings: Sequence[str] = ()
    plan: dict[str, Any] | None = None  # of a draft
    written: Sequence[tuple[int, Mark]] | None = None  # the marks that onplan has written since it parsed the file
    of: str = ""  # the content and contract that this is true of

    NESTED = {"amendment": Change}


def compared(document: Document, plan: Plan, approved: Document | None = None) -> Reading:
    """With the `approved` document, what was only added to `plan` is told from an amendment."""
    pairs, proposed, added_to = amendment.pair(plan.tasks, document.plan.tasks), document.plan, list[int]()
    if approved:
        proposed, added_to = amendment.without_additions(
            plan, proposed, pairs, lambda index, at: (approved.wording(index), document.wording(at))
        )
    changes = amendment.difference(plan, proposed, pairs)
    marks: list[Mark] = ["pending" if at is None else document.marks[at] for at in pairs]
    ids = _ids_in_file(plan, proposed, pairs)
    if ids is None and not changes:
        changes = [Change(kind="changed", fields=["ids"])]  # words are not approved unseen
    for change in changes:
        if ids and change.before is not None:
            change.task = ids[change.before]
    grown = {index: at for index in added_to if (at := pairs[index]) is not None} if approved else {}
    has_open_steps = [
        index
        for index, at in grown.items()
        if approved and set(document.open_steps(at)) - {text for text, _ in approved.wording(index)}
    ]
    return Reading(
        marks=marks,
        positions=pairs if changes else None,
        amendment=changes,
        added_to=added_to,
        has_open_steps=has_open_steps,
        unmarkable=[index for index in has_open_steps if document.goes_by_steps(grown[index])],
        ids=ids or None,
    )


def _ids_in_file(plan: Plan, proposed: Plan, pairs: Sequence[int | None]) -> list[str] | None:
    """What each approved task is called now: nothing if that is unchanged, and None if a name is no plain id."""
    taken = {task.id for task in proposed.tasks}
    ids = [
        proposed.tasks[at].id if at is not None else f"{task.id}.old" if task.id in taken else task.id
        for task, at in zip(plan.tasks, pairs, strict=True)
    ]
    new = [name for name, task in zip(ids, plan.tasks, strict=True) if name != task.id]
    is_plain = all(len(name) < 16 and name.replace(".", "").replace("-", "").isalnum() for name in new)
    return (ids if new else []) if is_plain and len(set(ids)) == len(ids) else None
