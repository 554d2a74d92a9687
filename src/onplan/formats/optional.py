"""Whether a plan marks a task as one that may be left."""

from __future__ import annotations

from onplan.formats.matching import pattern, phrases
from onplan.formats.titles import split_tail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.formats.outline import Head, Outline

# A text that holds none of these needs no pattern compiled.
_CUES = phrases("optional opcional optionnel facultati stretch nice_to_have nice-to-have 可 任意 선택 опционал")
_WORD = (
    r"(?:optional|opcional|optionnel(?:le)?|facultati(?:f|ve)|stretch(?: goals?)?|nice[ -]to[ -]haves?"
    r"|可选|可選|任意|선택(?: ?사항)?|опционально)"
)
# "Optional parameters" is no such mark: the word stands apart, in brackets or before a colon or dash.
_MARKED = pattern(
    rf"(?i)^[\s*_]*(?:\\?[(\[（【]{_WORD}\\?[)\]）】]|{_WORD}[*_]*(?:[:：]|\s[-–—]\s))"
    rf"|(?:[(\[（【]{_WORD}(?:[,:;/]? [^()\[\]]{{0,40}})?\\?[)\]）】]|\s[-–—]\s{_WORD})[\s*_.]*$"
)
_SECTION = pattern(
    rf"(?i)^[\W\d]*{_WORD}(?: (?:tasks|steps|work|extras|items|improvements|enhancements|follow-?ups?))?\W*$"
    rf"|[(\[（【]{_WORD}[)\]）】][\s*_]*$"
)


def is_marked_optional(title: str) -> bool:
    return _has_cue(title) and bool(_MARKED.search(title))


def is_optional(outline: Outline, head: Head) -> bool:
    if head.block.is_starred or is_marked_optional(_title(head)):
        return True
    section = head.block.section
    while section and section is not outline.title:
        if _has_cue(section.text) and _SECTION.search(section.text):
            return True
        section = section.section
    return False


def _title(head: Head) -> str:
    text = head.named.text
    if not _has_cue(text):
        return ""
    lead = text[: head.position].rstrip(":：. ")
    return lead if is_marked_optional(lead) else split_tail(text[head.position :].partition("\n")[0], 0, True)[0]


def _has_cue(text: str) -> bool:
    lower = text.lower()
    return any(cue in lower for cue in _CUES)
