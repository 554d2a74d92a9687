"""Code as a list of tokens, so that layout, comments and the style of quotes make no difference.

A string's token is a double quote followed by its content.
"""

from __future__ import annotations

import re
from functools import cache
from itertools import pairwise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator, Sequence

_QUOTED = r'"""[\s\S]*?"""|"(?:\\[\s\S]|[^"\\\n])*"'
_SINGLE = r"'''[\s\S]*?'''|'(?:\\.|[^'\\\n])*'"
_SLASHES = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
# For each family of languages, its comments and its strings.
_STYLES = {
    "hash": (r"(?<![$\w{])#.*", f"{_QUOTED}|{_SINGLE}"),
    "slash": (_SLASHES, rf"{_QUOTED}|{_SINGLE}|`(?:\\[\s\S]|[^`\\])*`"),
    "rust": (_SLASHES, r""""(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\])'"""),
}
_CONSTANTS = frozenset("True False None true false null nil undefined".split())
_LAYOUT = frozenset("(),;\\")
OPENERS, CLOSERS = frozenset("([{"), frozenset(")]}")


@cache
def _scanner(style: str) -> re.Pattern[str]:
    comment, string = _STYLES[style]
    return re.compile(rf"{comment}|({string})|(\d[\w.]*|\w+|[=!]==?|[<>]=|&&|\|\||[=-]>|::|\S)")


def tokens(text: str, style: str) -> list[str]:
    return [other or _string(string) for string, other in _scanner(style).findall(text) if string or other]


def _string(literal: str) -> str:
    quotes = 3 if literal.startswith(('"""', "'''")) else 1
    return '"' + literal[quotes:-quotes].replace('\\"', '"').replace("\\'", "'")


def without_comments(text: str, style: str) -> str:
    """Every line keeps its number."""
    return _scanner(style).sub(lambda found: found[0] if found.lastindex else "\n" * found[0].count("\n"), text)


def flat(items: Iterable[str]) -> str:
    """The same for any two layouts of the same code, even if one wraps it in brackets or splits a string."""
    return "".join("".join(item.lstrip('"').split()) or '""' for item in items if item not in _LAYOUT)


def is_literal(token: str) -> bool:
    return token[0] == '"' or token[0].isdigit() or token in _CONSTANTS


def is_value(items: Sequence[str]) -> bool:
    """Whether the expression is written out in full, with no name in it."""
    return bool(items) and all(is_literal(item) or not item.isidentifier() for item in items)


def outermost(items: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The tokens that no bracket encloses, the outermost brackets included, each with its position."""
    depth = 0
    for position, item in enumerate(items):
        if item in CLOSERS:
            depth = max(depth - 1, 0)
        if not depth:
            yield position, item
        if item in OPENERS:
            depth += 1


def split(items: Sequence[str], separators: Container[str]) -> list[Sequence[str]]:
    cuts = [-1, *(position for position, item in outermost(items) if item in separators), len(items)]
    return [items[start + 1 : end] for start, end in pairwise(cuts) if end > start + 1]


def unwrapped(items: Sequence[str]) -> Sequence[str]:
    while items and items[0] == "(" and [item for _, item in outermost(items)] == ["(", ")"]:
        items = items[1:-1]
    return items


def words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", text))


def name_parts(text: str) -> list[str]:
    """The plain words of a name or a title, in lower case: `skipIfCI` gives skip, if and ci."""
    return [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\x00-\x7f]+", text)]
