"""How a task's wording has changed: whether it only gained remarks and steps, and whether it asks for more."""

from __future__ import annotations

import re
from collections import Counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    Statement = tuple[str, bool | None]  # with whether it is still to do, if it is a step
    Wording = Sequence[Statement]  # a task's title, and then what it says

_FORMATTING = str.maketrans("", "", " \t\r\n*_`~\\|\"'")
# Where a remark may be appended to a statement: on a new line, in brackets, or after a dash, an arrow or a full stop.
_REMARK = re.compile(r"\n|\s(?=[-–—→←(\[✓✔✅⚠]|<!--|=>)|(?=[（【—→✅])|(?<=[.。;])\s|(?=: )")
_MOST_PLACES = 50
_WORD = re.compile(r"[\w./-]+")
_PATH = re.compile(r".*[^./]\.[a-z]{1,5}|.+/.*")
# How a remark on what happened opens, or what it holds. Any other addition may be a new requirement.
_RESULT = re.compile(
    r"(?i)\W*(?:(?:it|this|we|i) )?(?:\w{2,}ed|done|made|built|wrote|ran|took|found|see|kept|left"
    r"|commit|result|note|pr)\b"
    r"|.*(?:\b\d+ (?:\w+ )?(?:tests?|pass\w*)\b|\b(?=\w*\d)[0-9a-f]{7,40}\b|\d{4}-\d\d-\d\d|[✓✔✅]|完成|已)"
)
# Words that may come and go without changing what is to be done.
_NEUTRAL = frozenset(
    "a an the to of in on for with and its it this that is are be as at by from into new via "
    "add create implement write wrote build built make made define set up".split()
)


def only_adds(old: Wording, new: Wording) -> bool:
    """Whether every statement of `old` is still there, in order, though it may have a remark appended."""
    return _added(old, new) is not None


def asks_more(old: Wording, new: Wording, is_made: Callable[[str], bool]) -> bool:
    """A result, the path of a file that is there, a typo, a past tense and a deletion do not. In doubt it does."""
    if (added := _added(old, new)) is not None:
        return any(is_open or (is_open is None and _plain(text) and not _RESULT.match(text)) for text, is_open in added)
    waiting = iter(_words(old, lambda path: True))
    # Each word must be found among those that follow the one before it.
    is_within = all(any(_is_same(word, known) for known in waiting) for word in _words(new, is_made, old))
    return not is_within or _denials(old) != _denials(new)


def _added(old: Wording, new: Wording) -> list[Statement] | None:
    """The statements and remarks that `new` has gained, or None if it has also lost or changed any."""
    added, waiting = list["Statement"](), [plain for text, _ in reversed(old) if (plain := _plain(text))]
    for position, (text, is_open) in enumerate(new):
        if waiting and (end := _openings(text).get(waiting[-1])) is not None:
            waiting.pop()
            added.append((text[end:], False if is_open is False else None))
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


def _words(wording: Wording, is_made: Callable[[str], bool], old: Wording = ()) -> Iterator[str]:
    """Without the paths that are made or were in `old`, and the remarks that are new since it."""
    known = {_plain(text) for text, _ in old}
    paths = {word for text, _ in old for word in _WORD.findall(text)}
    for position, (text, is_open) in enumerate(wording):
        if (
            old
            and position
            and _plain(text) not in known
            and (is_open is False or (not is_open and _RESULT.match(text)))
        ):
            continue
        for written in _WORD.findall(text):
            word = written.strip(".-")
            is_path = _PATH.fullmatch(word) and (written in paths or is_made(word))
            if word and not is_path and not any(each in _NEUTRAL for each in _stems(word.casefold())):
                yield word.casefold()


def _stems(word: str) -> set[str]:
    return {word.removesuffix(ending) for ending in ("", "d", "ed", "s", "es", "ing")}


def _is_same(word: str, known: str) -> bool:
    """But for its ending, or one slip of the keys after its first letter."""
    if not _stems(word).isdisjoint(_stems(known)):
        return True
    if len(word) < 5 or word[0] != known[0] or not (word + known).isalpha() or abs(len(word) - len(known)) > 1:
        return False
    surplus = (Counter(word) - Counter(known)) + (Counter(known) - Counter(word))
    return surplus.total() <= 1


def _denials(wording: Wording) -> Counter[str]:
    return Counter(re.findall(r"\b(?:not|no|never|without|except)\b", " ".join(text for text, _ in wording).casefold()))
