"""Whether a task's text asks for earlier work to be taken away."""

from __future__ import annotations

import re

from onplan.core.mentions import asks_to_remove

_REWORKS = (
    r"(?i)\b(?:renam|mov|merg|replac|split|consolidat|relocat|reorgani[sz]|restructur|inlin|convert|migrat"
    r"|extract|refactor|rewrit|restor|clean|disabl|turn)(?:e|es|ing|up)?\b"
)
_OF_IT = _REWORKS + r" (?:it|them|both|all|everything)\b"
# Scripts without spaces or case are compared by pairs of letters.
_WORDS = r"[A-Z][a-z]{3,}|[a-z]{4,}|[A-Z]{4,}|[^\x00-\x7f\W]{2}"
_STEM_LENGTH = 5
_COMMON = frozenset("with this that from into then when each only make task phase step file code test tests".split())


def may_take_work_away(task_text: str) -> bool:
    return bool(re.search(_REWORKS, task_text)) or asks_to_remove(task_text)


def asks_to_take_away(task_text: str, work: str) -> bool:
    """It has such a verb, and speaks there of `work`: an earlier task's title, files and lines."""
    if not may_take_work_away(task_text):
        return False
    title, *rest = task_text.strip().split("\n")
    said = task_text if may_take_work_away(title) else "\n".join([title, *filter(may_take_work_away, rest)])
    return bool(re.search(_OF_IT, said)) or not _stems(said).isdisjoint(_stems(work))


def _stems(text: str) -> set[str]:
    return {word.lower()[:_STEM_LENGTH] for word in re.findall(_WORDS, text)} - _COMMON
