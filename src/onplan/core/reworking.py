"""Whether a task meant to take earlier work away, by what it says and by what it writes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from onplan.core.mentions import asks_to_remove

_REWORKS = (
    r"(?i)\b(?:renam|mov|merg|replac|split|consolidat|relocat|reorgani[sz]|restructur|inlin|convert|migrat"
    r"|extract|refactor|rewrit|restor|clean|disabl|turn|switch|unpin|unskip|instead of)(?:e|es|ing|up)?\b"
)
_OF_IT = _REWORKS + r" (?:it|them|both|all|everything)\b"
# Scripts without spaces or case are compared by pairs of letters.
_WORDS = r"[A-Z][a-z]{3,}|[a-z]{4,}|[A-Z]{4,}|[^\x00-\x7f\W]{2}"
_DECLARED = r"\b(?:def|class|function|func|fn|const|interface|struct|enum) (\w+)"
_STEM_LENGTH = 5
_COMMON = frozenset(
    "with this that from into then when each only make task phase step file code test tests "
    "retur impor const funct func self none null true false else".split()
)


def may_take_work_away(task_text: str) -> bool:
    return bool(re.search(_REWORKS, task_text)) or asks_to_remove(task_text)


def asks_to_take_away(task_text: str, work: str, *, was_lost_before: bool) -> bool:
    """A title that orders a removal is enough. A vaguer verb must speak of `work`: its title, files and lines."""
    title, *rest = task_text.strip().split("\n")
    if asks_to_remove(title) and not was_lost_before:
        return True
    has_verb = asks_to_remove if was_lost_before else may_take_work_away
    if not has_verb(task_text):
        return False
    said = task_text if has_verb(title) else "\n".join([title, *filter(has_verb, rest)])
    return bool(re.search(_OF_IT, said)) or not _stems(said).isdisjoint(_stems(work))


def rewords(bits: Sequence[str], first: bytes, old: bytes, new: bytes) -> bool:
    """Lines come that it lacked at `first`. They declare its names anew, or have most of those bits' own words."""
    at_first, before, after = (set(each.decode(errors="replace").splitlines()) for each in (first, old, new))
    names, fresh = _declared(before) - _declared(at_first), after - before - at_first
    if names & _declared(fresh) and names <= _declared(after):
        return True
    written, kept, come, had = (_stems("\n".join(lines)) for lines in (bits, before & after, fresh, at_first - after))
    own = written - kept - (had & come)  # a formatter brings the old words anew
    return 2 * len(own & come) > len(own)


def has_new_words(first: bytes, old: bytes, new: bytes) -> bool:
    """Neither a revert nor a formatter brings any."""
    return not set(re.findall(rb"\w+", new)).issubset(re.findall(rb"\w+", first + b"\n" + old))


def _declared(lines: Iterable[str]) -> set[str]:
    return set(re.findall(_DECLARED, "\n".join(lines)))


def _stems(text: str) -> set[str]:
    return {word.lower()[:_STEM_LENGTH] for word in re.findall(_WORDS, text)} - _COMMON
