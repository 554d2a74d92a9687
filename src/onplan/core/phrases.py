"""Judgements about short messages. Each knows a closed set of words, so doubt means no."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

_CARRY_ON = frozenset(
    "continue|go on|carry on|keep going|go ahead|proceed|resume|keep at it|keep working|finish the plan"
    "|weiter|mach weiter|weitermachen"
    "|continua|continúa|continuar|continuez|sigue|продолжай|继续|請繼續|请继续|繼續|続けて|계속".split("|")
)
_COURTESY = frozenset("ok okay yes yeah please pls now thanks just then bitte".split())
_WHAT_WITH = "where you left off|from|the next task|the remaining tasks|the rest|the plan|the work|it|with|working"

# A pause that only asks leave is a request, about going on, in these words and no others.
_REQUEST = r"\?|^(?:shall|should|may|want)\b|permission|approval(?! of)|confirm|go-ahead|let me know|ready to"
_GOING = (
    r"\b(?:continue|proceed|resume|next|go(?:ing)?[ -](?:on|ahead)|carry on|move on|keep (?:going|working)"
    r"|(?:i|we|me to|ready to|ok to) (?:start|begin|finish|do|implement))\b"
)
_IDLE = frozenset(
    "continue proceed go going carry move keep finish start begin resume next ahead "
    "shall should may can could i we m d ll do you want would like me us to with on onto the a an my this that "
    "rest remaining other all last of task tasks phase phases part parts step steps item items plan planned as "
    "work working implement implementing implementation and is are am be been has have it ok okay "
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
    for ending in _WHAT_WITH.split("|"):
        phrase = phrase if phrase in _CARRY_ON else phrase.removesuffix(f" {ending}")
    return phrase in _CARRY_ON


def asks_for_approval(reason: str, is_proposed: Callable[[], bool]) -> bool:
    """Unless a change to the plan `is_proposed` already, "do you approve?" is about something else."""
    text = reason.casefold()
    return bool(re.search("amend|onplan[ :]approve", text)) or ("approv" in text and is_proposed())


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
    if not words <= _IDLE or offers_a_choice or is_a_lack:
        return False
    return bool(re.search(_REQUEST, text) and re.search(_GOING, text))
