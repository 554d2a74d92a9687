"""Boxes that carry an id: spec-kit's `T001`, Kiro's `3.` and OpenSpec's `1.1`."""

from __future__ import annotations

from onplan.formats.matching import pattern
from onplan.formats.outline import Head, TaskList, distinct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.formats.blocks import Block
    from onplan.formats.outline import Outline

_END = r"(?![A-Za-z\d])[*_`\]\\]*[.:：)]?[*_]*\s*(?:[—–-] )?"
_ID = pattern(
    r"[*_`\[\\~]*([A-Z]{1,6}(?:-[A-Z]{1,6})?[-_]?\d{1,6}[A-Za-z]{0,2}(?:[.-]\d{1,4}[a-z]?){0,3})" + _END
)
_NUMBER = pattern(
    r"[*_~]*((?:\d{1,5}[A-Za-z]?|[A-Z](?=\.\d))(?:\.(?:\d{1,4}[a-z]?|[A-Za-z](?!\w))){0,4})" + _END
)
_TAG = pattern(r"[*_`]*\\?\[(P|US ?\d+[^\]]{0,20})\\?\][*_`]*\s*")


def ids(outline: Outline) -> TaskList:
    """Prose names T-numbers too, so an item needs a mark to count. A heading does not."""
    marked = [block for block in outline.items if block.box or block.title.statuses]
    heads = _identified(marked)
    headings = _identified([block for block in outline.headings if block is not outline.title])
    if len(headings) > max(len(heads), 1) and headings[0].number.startswith("T"):
        heads = headings
    elif not _is_most(outline, heads, 4 if heads and heads[0].number.startswith("T") else 2):
        heads = []
    heads = distinct(outline, heads)
    for before, head in zip(heads, heads[1:], strict=False):  # noqa: RUF007
        together = head.block.section is before.block.section and _is_parallel(before)
        head.parallel = together and _is_parallel(head)
    return TaskList("spec-kit", heads)


def _identified(blocks: list[Block]) -> list[Head]:
    heads: list[Head] = []
    for block in blocks:
        found = _ID.match(block.text, block.title.position) if not block.title.number else None
        if not found:
            continue
        if heads and block.depth > heads[-1].block.depth and found[1].startswith(heads[-1].number):
            continue
        position = found.end()
        while tag := _TAG.match(block.text, position):
            position = tag.end()
        heads.append(Head(block, found[1], position))
    t_numbers = [head for head in heads if head.number[0] == "T"]
    return t_numbers if 2 * len(t_numbers) > len(heads) else heads


def _is_parallel(head: Head) -> bool:
    return "[P]" in head.block.text[: head.position + 24].replace("\\", "")


def numbers(outline: Outline) -> TaskList:
    """Whole numbers are the tasks where there are any, and `3.1` is then a step of task 3."""
    heads = []
    for block in outline.items:
        found = block.box and not block.title.number and _NUMBER.match(block.text, block.title.position)
        if found and ("." in found[0] or ")" in found[0]):
            heads.append(Head(block, found[1], found.end()))
    if not _is_most(outline, heads, 2):
        return TaskList("kiro", [])
    top = min(head.block.depth for head in heads)
    tasks: list[Head] = []
    for head in heads:
        is_step = tasks and head.number.startswith(tasks[-1].number + ".")
        if head.block.depth == top and not is_step:
            tasks.append(head)
    whole = [head for head in tasks if "." not in head.number]
    is_kiro = 2 * len(whole) >= len(tasks)
    if is_kiro:
        parents = {head.number for head in whole}
        tasks = [head for head in tasks if "." not in head.number or head.number.split(".")[0] not in parents]
    found_list = TaskList("kiro" if is_kiro else "openspec", distinct(outline, tasks))
    found_list.progress_box = "-" if is_kiro else ""
    return found_list


def _is_most(outline: Outline, heads: list[Head], share: int) -> bool:
    """Whether at least one in `share` of the top-level boxes is among them."""
    boxes = [block for block in outline.items if block.box and not block.depth]
    boxes = [block for block in boxes if not outline.under(block, "notes", "aside", "closing")]
    return bool(heads) and share * len(heads) >= len(boxes)
