"""What a reviewer's answer counts for. One that cannot be understood approves nothing, and traps nobody."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from itertools import islice

from onplan.core.facts import Reviewed
from onplan.core.hashing import canonical, digest
from onplan.core.text import line
from onplan.core.verdict.due import finished_here

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator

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
_MOST_STARTS = 200
_A_PLACE = (
    r"(?i)(?<!localhost)(?<=[^\s:\d]):\d|\w\.[a-z]\w{0,9}(?::\s?|\W{1,3}L)\d"
    r"|(?:\w\.[a-z]\w{0,9}|file)\W{1,3}(?:at |on |in )?lines? \d|\blines? \d[\d -]{0,30} (?:of|in) \S"
)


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
    """By task id. The JSON may stand among prose, if it begins a line: quoted data never does."""
    found = []
    for entry in (entry for entries in _lists_of_tasks(text) for entry in entries if isinstance(entry, dict)):
        name, verdict = str(entry.get("id")), str(entry.get("verdict")).lower().replace(" ", "_")
        name = name if name in asked else re.sub(r"(?i)^task ", "", name)
        if name in asked and verdict in ("met", "not_met"):
            reason = line(str(entry.get("reason") or ""), _REASON_BYTES)
            found.append((name, Reviewed(verdict="met" if verdict == "met" else "not_met", reason=reason)))
    return merged(found)


def _lists_of_tasks(text: str) -> Iterator[list[object]]:
    for start in islice(re.finditer(r"(?m)^[ \t]*(?:```(?:json)? ?)?(?=\{)", text), _MOST_STARTS):
        with suppress(ValueError, RecursionError):
            if isinstance(entries := json.JSONDecoder().raw_decode(text, start.end())[0].get("tasks"), list):
                yield entries


def counts(verdict: Reviewed) -> bool:
    """An objection that names no file and line may be a matter of taste. It is no approval either."""
    return verdict.verdict == "met" or bool(re.search(_A_PLACE, verdict.reason))


def merged(verdicts: Iterable[tuple[str, Reviewed]]) -> dict[str, Reviewed]:
    """An objection to any part of a task is one to the task."""
    found: dict[str, Reviewed] = {}
    for name, verdict in verdicts:
        earlier = found.get(name)
        if not earlier or (verdict.verdict == "not_met" and (earlier.verdict == "met" or not counts(earlier))):
            found[name] = verdict
    return found


def is_for_the_person(standing: Standing, index: int) -> bool:
    """Each objection gets one answer from the agent, and the plan no more rounds than that needs."""
    review = standing.task_progress(index).review
    return bool(review and review.objections >= _ROUNDS) or standing.progress.reviews.rounds > _ROUNDS
