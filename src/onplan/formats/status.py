"""Recognises a status where it is written (a box, an emoji, a word), and spells another in its place."""

from __future__ import annotations

from onplan.formats import vocabulary
from onplan.formats.matching import Lexicon, phrases

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from onplan.core.plan import Mark
    from onplan.formats.document import Edit

    Piece = tuple[str, int, str]  # kind (box, emoji, word or gap), offset in the file, text as written

MARKS: tuple[Mark, ...] = ("pending", "in_progress", "done", "skipped")
TICKS: tuple[Mark, ...] = ("pending", "done")


def _by_mark(row: Iterable[Iterable[str]]) -> dict[str, Mark]:
    return {entry: mark for mark, entries in zip(MARKS, row, strict=True) for entry in entries}


_FIELD_WORDS = _by_mark(map(phrases, vocabulary.FIELD_STATUS_WORDS))
WORDS = dict(_FIELD_WORDS)
_LANGUAGES: dict[str, str] = {}
for _language, _row in reversed(vocabulary.STATUS_WORDS.items()):
    _words = _by_mark(map(phrases, _row))
    WORDS |= _words
    _LANGUAGES |= dict.fromkeys(_words, _language)
_LEXICON = Lexicon(WORDS)
EMOJI = _by_mark(vocabulary.STATUS_EMOJI)
_ANY_EMOJI = _by_mark(vocabulary.FIELD_STATUS_EMOJI) | EMOJI
_BOXES = _by_mark(vocabulary.BOXES)
_PLAIN_BOXES = {f"[{inside}] ": mark for inside, mark in _BOXES.items()}
# English words that are interchangeable with the default, so a plan's own choice among them is kept.
_COMMON = {"complete", "completed", "done", "in progress", "in-progress", "pending", "not started"}
_PADDING = " \t\r\n*_`~\ufe0f\\"


class Status:
    """One statement of a task's status, such as `[x]` or `✅ Done`."""

    __slots__ = ("end", "mark", "pieces")

    def __init__(self, mark: Mark, pieces: list[Piece], end: int) -> None:
        self.mark = mark
        self.pieces = pieces
        self.end = end  # in the text that it was read from

    @property
    def is_box(self) -> bool:
        return len(self.pieces) == 1 and self.pieces[0][0] == "box"

    @property
    def word(self) -> str:
        kind, _, text = self.pieces[-1]
        return text if kind == "word" else ""


def read_box(text: str, position: int, offset: int) -> Status | None:
    """`[x]`, also as `[]`, `[ x]` or a formatter's `\\[x\\]`. `offset` is where `text` starts in the file."""
    if mark := _PLAIN_BOXES.get(text[position : position + 4]):
        return Status(mark, [("box", offset + position + 1, text[position + 1])], position + 3)
    start = position + 1 + text.startswith("\\", position)
    if text[start - 1 : start] != "[" or (close := text.find("]", start, start + 5)) < 0:
        return None
    inside = text[start:close].removesuffix("\\")
    mark = _BOXES.get(inside.strip(" \ufe0f\\") or " ")
    if mark is None or (mark != "pending" and text.startswith("(http", close + 1)):
        return None
    return Status(mark, [("box", offset + start, inside)], close + 1)


def read_status(text: str, position: int, offset: int, in_field: bool = False) -> Status | None:
    """A box, an emoji and a word, in that order and each optional. The last one decides."""
    status = read_box(text, position, offset) if in_field else None
    pieces = status.pieces if status else []
    position = skip(text, status.end if status else position, _PADDING + "[(【" if in_field else _PADDING)
    if (emoji := text[position : position + 1]) in _ANY_EMOJI:
        end = skip(text, position + 1, "\ufe0f")
        pieces = [*pieces, ("emoji", offset + position, text[position:end])]
        if in_field or emoji in EMOJI:
            status = Status(_ANY_EMOJI[emoji], pieces, end)
        position = skip(text, end, _PADDING)
    word = _LEXICON.match(text, position)
    if word and (in_field or word in _LANGUAGES):
        end = position + len(word)
        return Status(WORDS[word], [*pieces, ("word", offset + position, text[position:end])], end)
    return status


def read_value(text: str, offset: int) -> Status | None:
    """The value of a status field or cell."""
    if mark := WORDS.get(text.replace("_", " ")):
        return Status(mark, [("word", offset, text)], len(text))
    replaced = text.find("~~", 2) + 2 if text.startswith("~~") else 0  # `~~pending~~ complete`
    status = read_status(text, replaced, offset, in_field=True)
    if status is None and text[:1] > "\u2000" and not text[0].isalnum():
        return read_status(text, 1, offset, in_field=True)  # after an emoji that says nothing
    return status


def unknown_value(text: str, offset: int) -> Status:
    """A value that is no known status is not done. It stays, as a remark, when a status is written."""
    return Status("pending", [("gap", offset, text)], 0)


def skip(text: str, position: int, characters: str) -> int:
    """Passes those characters, but never far: callers try many places in one line."""
    ahead = text[position : position + 128]
    return position + len(ahead) - len(ahead.lstrip(characters))


def word_for(mark: Mark, language: str) -> str:
    word = vocabulary.STATUS_WORDS[language][MARKS.index(mark)].split()[0]
    return word if language == "en" else word.replace("_", " ")


class Style:
    """How one plan spells its statuses, learned from those it already has."""

    def __init__(self, statuses: Iterable[Status], progress_box: str) -> None:
        self.progress_box = progress_box
        self._words: dict[tuple[str, Mark], str] = {}
        for status in statuses:
            kind, _, text = status.pieces[-1]
            if kind == "box" and status.mark == "in_progress":
                self.progress_box = text
            elif kind == "word" and text.lower() in _COMMON:
                self._words.setdefault(("en", status.mark), text.lower())

    def edits(self, status: Status, mark: Mark) -> list[Edit]:
        return [
            (start, start + (0 if kind == "gap" else len(old)), self._spell(kind, old, mark))
            for kind, start, old in status.pieces
        ]

    def _spell(self, kind: str, old: str, mark: Mark) -> str:
        if kind == "box":
            return "x" if mark == "done" else (mark == "in_progress" and self.progress_box) or " "
        if kind == "emoji":
            return vocabulary.STATUS_EMOJI[MARKS.index(mark)][0]
        if kind == "gap":
            # After a space, such a remark would be read as a field.
            is_like_a_field = old.startswith(("**", "__")) and ":" in old.replace("：", ":")
            return self.word(mark, "en") + (" -" if is_like_a_field else " - " if old else "")
        word = self.word(mark, _LANGUAGES.get(_LEXICON.match(old), "en" if old.isascii() else "zh"))
        if old.isupper():
            return word.upper()
        return word.capitalize().replace("_", " ") if old[0].isupper() else word

    def word(self, mark: Mark, language: str) -> str:
        return self._words.get((language, mark)) or word_for(mark, language)
