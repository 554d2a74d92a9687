"""Matchers that cost nothing until used: a plan is parsed on every agent command."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    def pattern(source: str) -> re.Pattern[str]: ...

else:

    class pattern:  # noqa: N801
        """A regular expression that is compiled on first use."""

        def __init__(self, source: str) -> None:
            self._source = source

        def __getattr__(self, name: str) -> Any:
            method = getattr(re.compile(self._source), name)
            setattr(self, name, method)
            return method


# Full-width letters, and the capital whose lower case is two characters long.
_LOOK_ALIKES = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | str.maketrans("İ’", "i'")


def phrases(table: str) -> list[str]:
    """The entries of a vocabulary table. Spaces separate them; `_` is a space inside one."""
    return [word.replace("_", " ") for word in table.split()]


def unspaced(character: str) -> bool:
    """Whether it belongs to a script that needs no space after a word."""
    return character >= "\u2e80"


class Lexicon:
    """Finds the longest known phrase at a position, whatever its case or joining characters."""

    def __init__(self, known: Iterable[str]) -> None:
        self._by_initial: dict[str, list[str]] = {}
        for phrase in sorted(known, key=len, reverse=True):
            self._by_initial.setdefault(phrase[0], []).append(phrase)

    def match(self, text: str, position: int = 0) -> str:
        """The phrase as the table spells it, or "". It is as long as the text that it matched."""
        head = text[position : position + 32]
        head = (head if head.isascii() else head.translate(_LOOK_ALIKES)).lower()
        candidates = self._by_initial.get(head[:1])
        if candidates:
            head = head.replace("_", " ").replace("-", " ").replace("\n", " ")
            for phrase in candidates:
                if head.startswith(phrase):
                    following = head[len(phrase) : len(phrase) + 1]
                    if not following.isalpha() or unspaced(phrase[-1]) or unspaced(following):
                        return phrase
        return ""
