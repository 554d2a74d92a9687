"""What the lines around a command say about it. A `lead` is the words of a line that leads into it."""

from __future__ import annotations

from onplan.core.commands import purpose_of
from onplan.core.prose import sentences, words_of
from onplan.formats import cues
from onplan.formats.inline import take_out_commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.prose import Passage

_REACH = 12  # passages


def expected_output(passages: Sequence[Passage], place: int) -> str:
    """The output or the list under a bare `Expected:`. An entry that names a command speaks for itself."""
    parts: list[str] = []
    for passage in passages[place + 1 : place + _REACH]:
        is_step = passage.level or passage.text.startswith("**")
        if is_step or (parts and (passage.depth <= passages[place].depth or passage.language is not None)):
            break
        speaks = passage.language is None and any(map(purpose_of, take_out_commands(passage.text)[1]))
        parts.append("" if speaks else passage.text[:500])
        if passage.language is not None:
            break
    return ", ".join(parts)


def text_below(passages: Sequence[Passage], place: int) -> str:
    return passages[place + 1].text[:1000] if place + 1 < len(passages) else ""


def lead_sentence(passages: Sequence[Passage], place: int) -> str:
    """The words that lead into a fence."""
    if not place or passages[place - 1].language is not None:
        return " "
    text = " ".join(passages[place - 1].text[-400:].split())
    return words_of(next((part for part in reversed(sentences(text)) if part), "").replace("`", " "))


def lines_above(passages: Sequence[Passage], place: int) -> list[str]:
    """The words of the lines that a passage stands under, the nearest first, up to its heading."""
    leads = []
    depth = passages[place].depth
    for passage in reversed(passages[max(place - _REACH, 0) : place]):
        if passage.language is None and (passage.level or passage.depth < depth):
            if passage.level or len(passage.text) < 60 or passage.text.rstrip("*_ ").endswith((":", "：")):
                leads.append(words_of(passage.text[-120:]))
            if passage.level:
                break
            depth = passage.depth
    return leads


def is_verification(lead: str) -> bool:
    return cues.VERIFICATION.occur(lead) or cues.RUN.open(lead) or " command" in lead


def is_topic(lead: str) -> bool:
    """`Add these scripts:` leads into commands that are written, not run."""
    return lead.endswith(" , ") and cues.TOPIC.occur(lead) and not is_verification(lead)


def forbids(lead: str) -> bool:
    if not lead.endswith(" , "):
        return False
    return withholds(lead.removesuffix(" , ").rpartition(" , ")[2]) or lead.startswith((" if ", " optional"))


def withholds(words: str) -> bool:
    return cues.WITHHELD.occur(f" {' '.join(words.split()[:2])} ")


def is_content(lead: str) -> bool:
    """Whether it leads into a sample, or into text for a file."""
    if cues.EXPECTED.open(lead):
        return True
    if cues.RUN.last(lead) > cues.WRITE.last(lead) and not cues.OTHER_RUNNER.occur(lead):
        return False
    if cues.VERIFICATION.open(lead):
        return False
    is_label = len(lead.split()) < 5
    return (cues.HOLDERS.occur(lead) and (is_label or cues.WRITE.occur(lead))) or (is_label and cues.SAMPLE.occur(lead))
