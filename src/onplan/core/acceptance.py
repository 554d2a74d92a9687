"""What a person's `accept` can mean for a task, as it stands."""

from __future__ import annotations

from onplan.core.last_word import debts_text
from onplan.core.record import Record
from onplan.core.text import count, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from onplan.core.findings import Finding
    from onplan.core.proof import Debt
    from onplan.core.questions import Question
    from onplan.core.standing import Standing

MEANINGS = ("agreed", "reviewed", "unblock", "finished", "unchecked")


class Meaning(Record):
    name: str  # one of `MEANINGS`
    text: str  # what it does, to follow "This will"


def meanings(standing: Standing, index: int) -> list[Meaning]:
    """The likeliest first."""
    return [Meaning(name=name, text=text) for name, text in _meanings(standing, index)]


def _meanings(standing: Standing, index: int) -> Iterator[tuple[str, str]]:
    task, state = standing.task_progress(index), standing.states[index]
    if state in ("done", "skipped"):
        if agreed := _to_agree_to(standing, index):
            yield "agreed", agreed
        return
    if state == "pending_verification":
        yield "reviewed", "overrule the reviewer and finish it" if task.objection else "finish it, as reviewed by you"
        return
    has_failed = task.has_failed
    if state == "blocked" or (task.violations and not has_failed):
        guards = {"merge": "go on without waiting for the merge", "runner": "lift the runner's block"}
        yield "unblock", guards.get(task.blocked_by, "allow changes outside its Scope") + "; it is still to be done"
        return
    asked = blockers(standing, index)[-1:]
    closing = [("unblock", f"close {each.id}, {quoted(each.text)}; the task is still to be done") for each in asked]
    if asked and not has_failed:
        yield from closing
    elif "scope" in task.waived and state == "in_progress" and not has_failed:
        yield "unblock", "leave its Scope lifted; it is still to be done"
    if state != "pending" or task.records or task.finished_before:
        checks = "waive the check that failed" if has_failed else "leave its checks for when the plan closes"
        yield "finished", f"finish it on your word, and {checks}"
    if has_failed:
        yield from closing
    if standing.rules(index).checks or has_failed:
        yield "unchecked", "waive its checks; it is still to be done"


def blockers(standing: Standing, index: int) -> list[Question]:
    """What agents have paused for on the task, other than a question."""
    questions = standing.progress.questions
    return [each for each in questions if each.task == standing.keys[index] and each.kind != "waiting_user"]


def objections_to(standing: Standing, index: int) -> tuple[Sequence[Finding], str, list[Debt]]:
    """What stands against a task: its flags, the reviewer's objection, and the failures that it left."""
    objection = standing.task_progress(index).objection if standing.states[index] == "done" else ""
    return (
        standing.flags(index),
        objection,
        [debt for debt in standing.progress.owed if debt.task == standing.keys[index]],
    )


def is_awaited_here(standing: Standing, index: int) -> bool:
    return not standing.remaining and index in standing.scattered


def owed_by_no_task(standing: Standing) -> list[Debt]:
    return [debt for debt in standing.progress.owed if debt.task not in standing.keys]


def _to_agree_to(standing: Standing, index: int) -> str:
    flags, objection, debts = objections_to(standing, index)
    is_awaited = is_awaited_here(standing, index)
    if not (debts or flags or objection or is_awaited):
        debts = owed_by_no_task(standing)
    parts = {
        f"accept its {count(len(flags), 'flag')}": flags,
        "overrule the reviewer": objection,
        "let the plan complete though its work is not here": is_awaited,
        f"waive {debts_text(debts)}": debts,
    }
    return " and ".join(text for text, applies in parts.items() if applies)
