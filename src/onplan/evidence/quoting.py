"""Where a shell script's quotes and here-documents lie. It needs no parser, and can stop in the middle of a script."""

from __future__ import annotations

import re

_HERE_DOCUMENT = r"""(?<!<)<<-?[ \t]*(["'\\]?)((?<=["'])[^"'\n]+|[A-Za-z_][\w.-]*)["']?"""


def quoted(path: str, quote: str) -> str:
    """`path` as it is written where `quote`, from `quote_at_end`, is open."""
    if quote == "'":
        return path.replace("'", "'\\''")
    if quote == '"':
        return re.sub(r'([$`"\\])', r"\\\1", path)
    if quote.startswith("<<"):
        return re.sub(r"([$`\\])", r"\\\1", path) if quote == "<<" else path
    return path if re.fullmatch(r"[\w/.:@%+,=-]+", path) else "'" + quoted(path, "'") + "'"


def quote_at_end(text: str) -> str:
    """The quotation mark that is open where `text` ends, or nothing. In a here-document, `<<` and its quote."""
    return _scan(text)[0]


def without_here_documents(script: str) -> str:
    """Of the same length: each one is blanked out, and the operator that opens it reads a file instead."""
    for start, end, filling in _scan(script)[1] if "<<" in script else ():
        script = script[:start] + filling.ljust(end - start) + script[end:]
    return script


def _scan(text: str) -> tuple[str, list[tuple[int, int, str]]]:
    """The quote that is left open, and each span of a here-document with what may stand for it."""
    quotes, position = [""], 0  # each `$(` starts afresh
    opened: list[re.Match[str]] = []
    spans: list[tuple[int, int, str]] = []
    while position < len(text):
        letter, quote = text[position], quotes[-1]
        position += 1
        if quote == "'":
            quotes[-1] = "" if letter == "'" else quote
        elif letter == "\\":
            position += 1
        elif letter == "(" and text.startswith("(", position) and (sums := re.match(r"\([^()]*\)\)", text[position:])):
            position += sums.end()  # `<<` is a shift there
        elif letter == "(" and (not quote or text[position - 2] == "$"):
            quotes.append("")
        elif quote:
            quotes[-1] = "" if letter == '"' else quote
        elif letter in "\"'":
            quotes[-1] = letter
        elif letter == ")" and len(quotes) > 1:
            quotes.pop()
        elif letter == "#" and (position == 1 or text[position - 2].isspace()):
            position = (text + "\n").index("\n", position)
        elif letter == "<" and (start := re.compile(_HERE_DOCUMENT).match(text, position - 1)):
            opened.append(start)
            position = start.end()
        elif letter == "\n" and opened:
            start = opened.pop(0)
            end = re.compile(rf"(?m)^\t*{re.escape(start[2])}$").search(text, position)
            if not end:
                return "<<" + start[1], spans
            spans += [(*start.span(), "<".ljust(len(start[0]), "x")), (position, end.end(), "")]
            position = end.end()
    return quotes[-1], spans
