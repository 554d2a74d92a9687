"""The two judgements that onplan makes about wording. Both match whole sentences, so doubt means no."""

from __future__ import annotations

import re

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

_UNIT = r"(?:task|phase|step|part|item|one)s?"
_NUMBER = r"\w?\d[\w.]*(?:(?: and | to | |-)\w?\d[\w.]*){0,5}"
_WORK = (
    rf"(?:the )?(?:(?:next|remaining|other|last) {_UNIT}|{_UNIT} {_NUMBER}|{_NUMBER}"
    r"|plan|rest(?: of the plan)?|work|it)"
)
_GO = r"(?:continue|proceed|go on|go ahead|carry on|keep going|move on|start|begin|resume|do|implement)"
_ONWARD = rf"{_GO}(?: and {_GO})?(?: working)?(?:(?: with| to| on| onto| on to)? {_WORK})?(?: now| next| as planned)?"
_ASKING = (
    r"(?:(?:shall|should|may|can) (?:i|we)|(?:do you |would you )?(?:want|like) me to"
    r"|(?:is it |are you |am i )?(?:ok|okay|good|fine|ready|alright)(?: for me)? (?:to|if i)"
    r"|(?:please )?(?:let me know|tell me|confirm) (?:if|whether|when|that) "
    r"(?:i should|i can|i may|you want me to|you'd like me to|you would like me to|to)"
    r"|(?:i am |i'm )?(?:waiting for|awaiting|need|i need|do i have|requesting) (?:your |user )?"
    r"(?:permission|confirmation|approval|go-ahead|the go-ahead|ok) to)"
)
_ASKS_LEAVE = rf"(?:{_ASKING} )?{_ONWARD}(?: or (?:stop|wait|pause)(?: here)?)?"
_REPORT = (
    rf"(?:{_WORK} (?:is |are )?(?:now )?)?(?:done|complete|completed|finished|next)"
    rf"|(?:i have |i've |i )?(?:finished|completed) {_WORK}"
)


def means_carry_on(prompt: str) -> bool:
    """Whether a prompt says "continue" and nothing else."""
    if len(prompt) > 80:
        return False
    words = "".join(char if char.isalpha() else " " for char in prompt.casefold()).split()
    phrase = " ".join(each for each in words if each not in _COURTESY)
    for ending in _THE_PLAN:
        phrase = phrase.removesuffix(ending)
    return phrase in _CARRY_ON


def only_asks_leave(reason: str) -> bool:
    """Whether a pause asks for nothing but leave to do what is already approved."""
    if len(reason) > 300:
        return False
    pieces = re.split(r"[?!,;:\n—]|\.(?!\w)| - ", reason.casefold().replace("’", "'"))
    sentences = [" ".join(piece.split()) for piece in pieces if piece.strip()]
    requests = [sentence for sentence in sentences if not re.fullmatch(_REPORT, sentence)]
    return bool(requests) and all(re.fullmatch(_ASKS_LEAVE, sentence) for sentence in requests)
