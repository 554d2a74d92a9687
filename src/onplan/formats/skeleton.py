"""Prepares Markdown for the block parser, without moving any character."""

from __future__ import annotations

from onplan.core import limits
from onplan.core.errors import InputError
from onplan.formats.document import check_count, check_lines, too_deep
from onplan.formats.matching import pattern

_LONE_CR = pattern(r"\r(?!\n)")
_FRONT_MATTER = pattern(r"(?s)\s*---[ \t]*\r?\n(?=[\w\"'-]+ ?:|#)(.*?\n)(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)")
_FENCE = pattern(r"(?m)^[ \t]{0,12}(`{3,})([^`\n]*)$")
_TASK_HEADING = pattern(r"\n(#{1,6}) [^\s\d]{0,12} ?\d")
_TASK_ITEM = pattern(r"\n(?:[-*+] ?\[|\d{1,9}[.)] )")
_DEEP = pattern(rf"(?m)^(?:[ \t]{{0,4}}(?:>|[-*+] |\d{{1,9}}[.)] )){{{limits.NESTING + 1}}}")
_MARKUP = pattern(r"[`*|>+.)-](?:(?<=[`*])[`*]*|(?<=[|>])|[ \t]{1,4}(?=[-+]|\d{1,9}[.)]))")
# Inline markup is hidden, which halves the parser's events. `-[x]` and `-**Status**` gain their space.
_SLIPS = (
    (b"\\|", b"xx"),
    (b"\\`", b"xx"),
    (b"-[ ", b"-[x"),
    (b"\n-[", b"\n- "),
    (b" -[", b" - "),
    (b"\n-**", b"\n- x"),
    (b"**", b"xx"),
    (b"<!--", b"\0"),
)
_INLINE = bytes.maketrans(b"[]_\\&<", b"xxxxxx")


def even_out(text: str) -> str:
    """The text with plain spaces and line feeds for their look-alikes."""
    if "\r" in text:
        text = _LONE_CR.sub("\n", text)
    if not text.isascii():
        for blank in "\xa0\u3000\u202f":
            text = text.replace(blank, " ")
    return text


def front_matter(text: str) -> tuple[int, int, int]:
    """Where the YAML starts and ends, and where the Markdown starts."""
    start = int(text.startswith("\ufeff"))
    found = text[start : start + 64].lstrip().startswith("---") and _FRONT_MATTER.match(text, start)
    return (*found.span(1), found.end()) if found else (0, 0, start)


def skeleton(text: str) -> str:
    """An ASCII stand-in with the same blocks, so that the parser's byte ranges index the text."""
    _check_size(text)
    if text.count("```") > 3:
        text = _nest_fences(text)
    data = ("\n" + text).replace("• ", "- ").encode("ascii", "replace")
    for slip, repair in _SLIPS:
        data = data.replace(slip, repair)
    return data.translate(_INLINE).replace(b"\0", b"<!--")[1:].decode()


def _check_size(text: str) -> None:
    """Refuses what is plainly past a limit, before the parser spends time and memory on it."""
    if len(text) < 4 * limits.TASKS:
        return
    lines = text.count("\n")
    if lines > limits.TASKS:
        if levels := _TASK_HEADING.findall(text):
            check_count(levels.count(min(levels)))
        else:
            check_count(len(_TASK_ITEM.findall(text)))
    check_lines(lines)
    if len(text) > limits.LINE_CHARACTERS:
        if _DEEP.search(text):
            raise too_deep()
        if max(map(len, text.split("\n"))) > limits.LINE_CHARACTERS:
            raise InputError(f"a line has more than {limits.LINE_CHARACTERS:,} characters. Shorten it.")
    if len(text) > limits.MARKUP and _MARKUP.subn("", text, limits.MARKUP + 1)[1] > limits.MARKUP:
        raise InputError(f"more than {limits.MARKUP:,} marks of formatting. Split the plan.")


def _nest_fences(text: str) -> str:
    """Hides the fences inside a fenced sample of Markdown.

    Writers often give both the same length. The outer one's end would then open a fence, and hide tasks.
    """
    hidden: list[tuple[int, int]] = []
    inner: list[tuple[int, int]] = []
    length = depth = 0
    for fence in _FENCE.finditer(text):
        if not depth:
            length, depth, inner = len(fence[1]), 1, []
        elif len(fence[1]) >= length:
            depth += 1 if fence[2].strip() else -1
            if depth:
                inner.append(fence.span(1))
            else:
                hidden += inner
    pieces, position = [], 0
    for start, end in hidden:
        pieces += [text[position:start], "x" * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])
