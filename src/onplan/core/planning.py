"""The planning loop: research, ask, and again, until the person takes the exit."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

MODES = ("interactive", "dispatch")
STAY_LABEL = "Research more"
EXIT_LABELS = {"interactive": "Produce now", "dispatch": "File it, move to step 3"}

_EXIT = r"(?<!the )(?<!config )(?<!a )\bfil(?:e|ing)\b.*\bstep\s*(?:3|three)\b|\bproduce (?:\w+ ){0,2}now\b"
_EXIT += r"|\bstep\s*(?:3|three)\b.*\bfile (?:it|this|the plan)\b"
_HESITATION = r"n['’]t\b|\?|\b(?:not|no|never|dont|before|until|later|after|once|unless|when|wait)\b"
_STAYS = (
    r"\b(?:research|ask|questions?|another round|not (?:yet|ready)|refine|revise|dig|deeper|explore|stay|discuss"
    r"|keep (?:going|planning|talking|looking)|continue(?: planning| the loop|$)|more (?:detail|planning))"
)


def is_exit(answer: str) -> bool:
    """A click and a typed sentence share this test. Praise is no exit, nor is one put off or denied."""
    text = answer.casefold()
    found = re.search(_EXIT, text)
    if not found:
        return False
    clause = re.split(r"[,;.!]", text[: found.start()])[-1] + text[found.start() :]
    return not re.search(_HESITATION, re.sub(r"no (?:more |further )?questions", "", clause))


def declines_questions(text: str) -> bool:
    return bool(re.search(r"\b(?:no (?:more |further )?questions|stop asking)\b", text.casefold()))


def mixes_exit(questions: Sequence[Sequence[str]]) -> bool:
    """An exit lives only on a card of one question, whose other options stay in the loop."""
    labels = [label for options in questions for label in options]
    others = [label for label in labels if not is_exit(label)]
    if len(others) == len(labels):
        return False
    return len(questions) > 1 or not all(re.search(_STAYS, label.casefold()) for label in others)
