"""Reads loose text: its code and its lines, its sentences, and the terms that they hold."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

CODE = "\ue000"  # stands for a code span, whose words are not the sentence's
_SPAN = r"``(?!`)([^`](?:[^`]|`(?!`)){0,2000}?)``|`([^`]{1,2000})`"
_SENTENCE_END = r"[.!?](?<!e\.g\.)(?<!i\.e\.)(?<!\.\.)[*_]{0,3} (?![a-z(])|\n"
_ITEM = r"(?:[-*+]|\d{1,4}[.)]) +(?:\[.\]\*? +)?"
_BREAKS = str.maketrans({**dict.fromkeys('*_~"“”«»[]/-!?.#\\|>', " "), **dict.fromkeys(",;，；、。—–()（）:：", " , ")})
_BREAKS[ord("’")] = "'"
_BREAKS[ord(CODE)] = f" {CODE} "


class Passage:
    """A line of prose without its list marker, a heading, or a block of code."""

    def __init__(self, text: str, depth: int = 0, level: int = 0, language: str | None = None) -> None:
        self.text = text
        self.depth = depth  # the further in, the higher. A list is further in than the line that leads into it.
        self.level = level  # of a heading
        self.language = language  # of code; None for prose


class Terms:
    """Words and phrases. Spaces separate them, `_` is a space inside one, and a final `*` is any ending."""

    def __init__(self, table: str) -> None:
        self._table = table

    @cached_property
    def _all(self) -> tuple[str, ...]:
        return tuple(map(_spelled, self._table.split()))

    @cached_property
    def _ascii(self) -> tuple[str, ...]:
        return tuple(filter(str.isascii, self._all))

    def _fitting(self, words: str) -> tuple[str, ...]:
        return self._ascii if words.isascii() else self._all

    def occur(self, words: str) -> bool:
        """`words` is what `words_of` returns, here and below."""
        return self.last(words) >= 0

    def last(self, words: str) -> int:
        """Where the last of them starts, or -1."""
        return _last(self, words) if len(words) > 2 else -1

    def open(self, words: str) -> bool:
        terms = self._fitting(words)
        return words.startswith(terms) or words.startswith(terms, 1)


def _spelled(term: str) -> str:
    if term[0] < "\u2e80" or term[0] == CODE:  # the scripts from there on need no space around a word
        term = f" {term[:-1]}" if term.endswith("*") else f" {term} "
    return term.replace("_", " ")


@lru_cache(maxsize=4096)  # plans repeat their phrases from task to task
def _last(terms: Terms, words: str) -> int:
    return max(map(words.rfind, filter(words.__contains__, terms._fitting(words))), default=-1)


@lru_cache(maxsize=1024)
def words_of(text: str) -> str:
    """Lower-case words with a space on each side. A comma stands for every break inside a sentence."""
    return f" {' '.join(text.lower().translate(_BREAKS).split())} "


def without_spans(text: str) -> tuple[str, list[str]]:
    """One line with `CODE` for each code span, and the spans."""
    text = " ".join(text.replace(CODE, "").split())
    if "`" not in text:
        return text, []
    if "``" in text:
        pieces = re.split(_SPAN, text)
        spans = [double or single for double, single in zip(pieces[1::3], pieces[2::3], strict=True)]
        return CODE.join(pieces[::3]), [span.strip() for span in spans]
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = [" ".join(pieces[-2:])]
    return CODE.join(pieces[::2]), [span.strip() for span in pieces[1::2]]


def sentences(line: str) -> list[str]:
    if not line.isascii():
        line = line.replace("。", "\n").replace("！", "\n").replace("？", "\n")
    if not any(map(line.__contains__, (". ", ".*", "! ", "? ", "\n"))):
        return [line]
    return re.split(_SENTENCE_END, line)


def passages(text: str) -> Iterator[Passage]:
    """For text that is not a whole document, such as one task or one JSON string."""
    lines = iter(text.splitlines())
    for line in lines:
        content = line.strip()
        indent = len(line) - len(line.lstrip())
        fence = content[: len(content) - len(content.lstrip(content[:1]))]
        if fence.startswith(("```", "~~~")) and "`" not in content[len(fence) :]:
            yield Passage(_fenced(lines, fence), indent + 1, language=content[len(fence) :].strip().lower())
        elif fence.startswith("#") and content.startswith(" ", len(fence)):
            yield Passage(content[len(fence) + 1 :], level=len(fence))
        elif content and (item := re.match(_ITEM, content)):
            yield Passage(content[item.end() :], indent + 1)
        elif content:
            yield Passage(content, indent)


def _fenced(lines: Iterator[str], fence: str) -> str:
    code = []
    for line in lines:
        if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
            break
        code.append(line)
    return "\n".join(code)
