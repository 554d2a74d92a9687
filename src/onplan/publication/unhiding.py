"""A text from the issue has `[redacted]` where the file here has the real thing. It does no I/O."""

from __future__ import annotations

import re
from collections import Counter
from difflib import SequenceMatcher

_BOX = re.compile(r"\[[ xX/~-]\]")


def with_own_lines(incoming: str, shared: str, own: str) -> str:
    """`incoming`, with the line of `own` wherever it has that line as it was `shared`.

    A line that someone has edited gets no secret back, since the edit may send it somewhere else.
    """
    if shared == own:
        return incoming
    lines, shared_lines, own_lines = (text.split("\n") for text in (incoming, shared, own))
    before, after = ([_BOX.sub("", each, count=1) for each in side] for side in (shared_lines, lines))
    places = [
        (block.a + step, block.b + step)
        for block in SequenceMatcher(None, before, after).get_matching_blocks()
        for step in range(block.size)
    ]
    counts, matched = Counter(before), {new for _, new in places}
    unique = {each: at for at, each in enumerate(before) if counts[each] == 1 and each.strip()}
    moved = [(unique[each], at) for at, each in enumerate(after) if at not in matched and each in unique]
    for old, new in [*places, *moved]:
        box = _BOX.search(lines[new])
        lines[new] = _BOX.sub(box[0], own_lines[old], count=1) if box else own_lines[old]
    return "\n".join(lines)
