"""The two judgements that onplan makes about wording. Both know a closed set of words, so doubt means no."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_CARRY_ON = frozenset(
    "continue|go on|carry on|keep going|go ahead|proceed|resume|keep at it|weiter|mach weiter|weitermachen"
    "|continua|continúa|continuar|continuez|sigue|продолжай|继续|請繼續|请继续|繼續|続けて|계속".split("|")
)
_COURTESY = frozenset(
    ["ok", "okay", "yes", "yeah", "please", "pls", "now", "thanks", "just", "then", "bitte"]
)
_THE_PLAN = (
    " where you left off",
    " from",
    " the next task",
    " the plan",
    " the work",
    " it",
    " with",
    " working",
)

# A pause that only asks leave has one of the first words, and nothing but the second.
_GOING = frozenset("continue proceed go going carry move keep finish start begin resume next ahead".split())
_IDLE = frozenset(
    "shall should may can could i we m d ll do you want would like me us to with on onto the a an my this that "
    "rest remaining other all last of task tasks phase phases part parts step steps item items plan planned as "
    "work working implement implementing implementation build building and is are am be been has have it ok okay "
    "good fine alright ready for permission please confirm confirmation wait waiting awaiting need your user "
    "approval done complete completed finished verified passed passes now then y n yes no let know if whether "
    "before just checking in stop pause here or one two three four five six seven eight nine ten".split()
)
_RISKS = r"delet|drop|remov|wip|purg|prod|deploy|publish|releas|push|migrat|pay|send"


def means_carry_on(prompt: str) -> bool:
    """Whether a prompt says "continue" and nothing else."""
    if len(prompt) > 80:
        return False
    words = "".join(char if char.isalpha() else " " for char in prompt.casefold()).split()
    phrase = " ".join(each for each in words if each not in _COURTESY)
    for ending in _THE_PLAN:
        phrase = phrase.removesuffix(ending)
    return phrase in _CARRY_ON


def only_asks_leave(reason: str, titles: Sequence[str] = ()) -> bool:
    """Whether a pause asks for nothing but leave to do what is approved. It may name a harmless task."""
    if len(reason) > 300:
        return False
    text = reason.casefold()
    for title in map(str.casefold, titles):
        if title and title in text and not re.search(_RISKS, title):
            text = text.replace(title, " ")
    words = set(re.findall(r"\b[^\W\d]+\b", text))
    offers_a_choice = "or" in words and not words & {"stop", "pause", "wait"}
    is_a_lack = "no" in words and "yes" not in words
    return bool(words & _GOING) and words <= _GOING | _IDLE and not offers_a_choice and not is_a_lack
