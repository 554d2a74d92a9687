"""What a reviewer's answer counts for. One that cannot be understood approves nothing, and traps nobody."""

from __future__ import annotations

import json
import re

from onplan.core.facts import Reviewed
from onplan.core.hashing import canonical, digest
from onplan.core.text import line
from onplan.core.verdict.due import finished_here

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from onplan.core.standing import Standing

ANSWER_SCHEMA = {
    "type": "object",
    "properties": {
        "tasks": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {
                    "id": {"type": "string"},
                    "verdict": {"type": "string", "enum": ["met", "not_met"]},
                    "reason": {"type": "string"},
                },
                "required": ["id", "verdict", "reason"],
                "additionalProperties": False,
            },
        }
    },
    "required": ["tasks"],
    "additionalProperties": False,
}
_ROUNDS = 2
_REASON_BYTES = 1500
_A_PLACE = r"(?i)[^\s:]*[^\W\d][^\s:]*:\d|\w\.\w+\W{1,3}(?:at |on |in )?(?:lines? |L)\d|\blines? \d[\d -]* (?:of|in) \S"


def to_review(standing: Standing) -> list[int]:
    """Not what was skipped or ticked before the approval, nor what a person has already had the last word on."""
    tasks = ((index, standing.task_progress(index)) for index in finished_here(standing))
    return [index for index, task in tasks if task.records and not (task.review and task.review.is_overruled)]


def subject_of(standing: Standing, fingerprint: str) -> str:
    """The same code and explanations get one verdict. Without git, whatever is finished again counts as other code."""
    said = []
    for index in finished_here(standing):
        task = standing.task_progress(index)
        flags = sorted(flag.explanation for flag in (*task.proof.flags, *task.proof.accepted))
        said.append([standing.keys[index], task.reply, flags, 0 if fingerprint else task.records])
    return digest(canonical([fingerprint, said]))[:32]


def read_answer(text: str, asked: Collection[str]) -> dict[str, Reviewed]:
    """By task id. An objection that names no file and line is a matter of taste, and is left out."""
    fenced = re.fullmatch(r"(?s)\s*```(?:json)?\s*(.*?)\s*```\s*", text)
    try:
        answer = json.loads(fenced[1] if fenced else text)
    except (ValueError, RecursionError):
        return {}
    entries = answer.get("tasks") if isinstance(answer, dict) else None
    found = []
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and str(entry.get("id")) in asked:
            verdict, reason = entry.get("verdict"), line(str(entry.get("reason") or ""), _REASON_BYTES)
            if verdict == "met" or (verdict == "not_met" and re.search(_A_PLACE, reason)):
                found.append((str(entry["id"]), Reviewed(verdict=verdict, reason=reason)))
    return merged(found)


def merged(verdicts: Iterable[tuple[str, Reviewed]]) -> dict[str, Reviewed]:
    """An objection to any part of a task is one to the task."""
    found: dict[str, Reviewed] = {}
    for name, verdict in verdicts:
        if name not in found or found[name].verdict == "met":
            found[name] = verdict
    return found


def is_for_the_person(standing: Standing, index: int) -> bool:
    """Each objection gets one answer from the agent, and the plan no more rounds than that needs."""
    review = standing.task_progress(index).review
    return bool(review and review.objections >= _ROUNDS) or standing.progress.reviews.rounds > _ROUNDS
