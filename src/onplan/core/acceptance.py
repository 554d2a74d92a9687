"""What a person's `accept` can mean for a task, as it stands."""

from __future__ import annotations

from onplan.core.last_word import debts_text
from onplan.core.record import Record
from onplan.core.text import count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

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
    has_failed, is_begun = bool(task.strikes or task.failed_check), state != "pending" or task.records
    if state == "blocked" or (task.violations and not has_failed):
        guards = {"merge": "go on without waiting for the merge", "runner": "lift the runner's block"}
        yield "unblock", guards.get(task.blocked_by, "allow changes outside its Scope") + "; it is still to be done"
        return
    if "scope" in task.waived and state == "in_progress" and not has_failed:
        yield "unblock", "leave its Scope lifted; it is still to be done"
    if is_begun or task.finished_before:
        checks = "waive the check that failed" if has_failed else "leave its checks for when the plan closes"
        yield "finished", f"finish it on your word, and {checks}"
    if standing.rules(index).checks or has_failed:
        yield "unchecked", "waive its checks; it is still to be done"


def _to_agree_to(standing: Standing, index: int) -> str:
    flags, key = standing.flags(index), standing.keys[index]
    owed = standing.progress.owed
    own = [debt for debt in owed if debt.task == key]
    objection = standing.task_progress(index).objection if standing.states[index] == "done" else ""
    debts = own if own or flags or objection else [debt for debt in owed if debt.task not in standing.keys]
    parts = {
        f"accept its {count(len(flags), 'flag')}": flags,
        "overrule the reviewer": objection,
        f"waive {debts_text(debts)}": debts,
    }
    return " and ".join(text for text, applies in parts.items() if applies)
