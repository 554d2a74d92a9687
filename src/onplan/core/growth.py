"""How a task's wording has changed: whether it only gained remarks and steps, and whether it asks for more."""

from __future__ import annotations

import re
from collections import Counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    # A task's title and then each of its statements, with whether that is a step still to do.
    Wording = Sequence[tuple[str, bool]]

_FORMATTING = str.maketrans("", "", " \t\r\n*_`~\\|\"'")
# Where a remark may be appended to a statement: on a new line, in brackets, or after a dash, an arrow or a full stop.
_REMARK = re.compile(r"\n|\s(?=[-–—→←(\[✓✔✅⚠]|<!--|=>)|(?=[（【—→✅])|(?<=[.。;])\s|(?=: )")
_MOST_PLACES = 50
_WORD = re.compile(r"[\w./-]*[^\W_]")
_ORDER = re.compile(
    r"(?i)\W*(?:also|and|must|should|then|now|todo|add|build|change|create|delete|document|ensure|extend|fix|handle"
    r"|implement|make|move|remove|rename|replace|support|update|use|write)\b"
    r"|.*\b(?:must|should also|needs? to|has to)\b"
)
# Words that may come and go without changing what is to be done.
_NEUTRAL = frozenset(
    "a an the to of in on for with and its it this that is are be as at by from into new via "
    "add create implement write wrote build built make made define set up".split()
)


def only_adds(old: Wording, new: Wording) -> bool:
    """Whether every statement of `old` is still there, in order, though it may have a remark appended."""
    return _added(old, new) is not None


def asks_more(old: Wording, new: Wording) -> bool:
    """A result, a corrected path, a typo, a past tense and a deletion do not. In doubt it does."""
    if (added := _added(old, new)) is None:
        kept = {_plain(text) for text, _ in old}
        changed = [(text, is_open) for text, is_open in new if kept.isdisjoint(_openings(text))]
        known = _words(" ".join(text for text, _ in old))
        return any(not _is_known(word, known) for text, _ in changed for word in _words(text)) or (
            _denials(old) != _denials(new) and bool(changed)
        )
    return any(is_open or _ORDER.match(text) for text, is_open in added)


def _added(old: Wording, new: Wording) -> list[tuple[str, bool]] | None:
    """The statements and remarks that `new` has gained, or None if it has also lost or changed any."""
    added, waiting = [], [plain for text, _ in reversed(old) if (plain := _plain(text))]
    for position, (text, is_open) in enumerate(new):
        if waiting and (end := _openings(text).get(waiting[-1])) is not None:
            waiting.pop()
            added.append((text[end:], False))
        elif position or not _plain(old[0][0]):
            added.append((text, is_open))
        else:
            return None  # the title must stay the title
    return None if waiting else added


def _openings(text: str) -> dict[str, int]:
    """Each start of `text` after which the rest may be a remark, with where it ends."""
    ends = [found.start() for found, _ in zip(_REMARK.finditer(text), range(_MOST_PLACES), strict=False)]
    return {_plain(text[:end]): end for end in (*ends, len(text))}


def _plain(text: str) -> str:
    return text.translate(_FORMATTING).rstrip(".。:;")


def _words(text: str) -> set[str]:
    return set(_names(text)) - _NEUTRAL


def _names(text: str) -> Iterator[str]:
    """A path stands for its file's name, less the extension."""
    for word in _WORD.findall(text.casefold()):
        name = word.rpartition("/")[2]
        yield name.rpartition(".")[0] if re.fullmatch(r".*[a-z]\.[a-z]{1,5}", name) else name


def _is_known(word: str, known: set[str]) -> bool:
    from difflib import get_close_matches

    if word in known or not word.isalpha():
        return word in known
    stems = {word.removesuffix(ending) for ending in ("d", "ed", "s", "es", "ing")}
    return not stems.isdisjoint(known | _NEUTRAL) or bool(get_close_matches(word, known, 1, 0.8))


def _denials(wording: Wording) -> Counter[str]:
    return Counter(re.findall(r"\b(?:not|no|never|without|except)\b", " ".join(text for text, _ in wording).casefold()))
