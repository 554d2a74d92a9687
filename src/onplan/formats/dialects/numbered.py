"""Boxes that carry an id: spec-kit's `T001`, Kiro's `3.` and OpenSpec's `1.1`."""

from __future__ import annotations

from itertools import pairwise

from onplan.formats.matching import pattern
from onplan.formats.outline import Head, TaskList, distinct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.formats.blocks import Block
    from onplan.formats.outline import Outline

_END = r"(?![A-Za-z\d])[*_`\]\\]*[.:：)]?[*_]*\s*(?:[—–-] )?"
_ID = pattern(
    r"[*_`\[\\~]*([A-Z]{1,6}(?:-[A-Z]{1,6})?[-_]?\d{1,6}(?:[A-Za-z]{1,2}\d{0,2})?"
    r"(?:[.-]\d{1,4}[a-z]?|[_-](?:[a-z]{1,12}|[A-Z]{1,12})\d{0,2}(?![^\W_])){0,3})" + _END
)
_NUMBER = pattern(r"[*_~]*((?:\d{1,5}[A-Za-z]?|[A-Z](?=\.\d))(?:\.(?:\d{1,4}[a-z]?|[A-Za-z](?!\w))){0,4})" + _END)
_TAG = pattern(r"[*_`]*\\?\[(P|US ?\d+[^\]]{0,20})\\?\][*_`]*\s*")


def ids(outline: Outline) -> TaskList:
    """Prose names T-numbers too, so an item needs a mark to count. A heading does not."""
    marked = [block for block in outline.items if block.box or (outline.lists_ids and block.title.statuses)]
    heads = _identified(marked)
    headings = _identified([block for block in outline.headings if block is not outline.title])
    if len(headings) > max(len(heads), 1) and headings[0].number.startswith("T"):
        heads = headings
    elif heads and heads[0].number.startswith("T"):
        heads = heads if _is_most(outline, heads, 4) else []
    elif len({head.number for head in heads}) < len(heads) or not _is_most(outline, heads, 2):
        heads = []  # `P1` on several boxes is a priority
    heads = distinct(outline, heads)
    for before, head in pairwise(heads):
        together = head.block.section is before.block.section and _is_parallel(before)
        head.parallel = together and _is_parallel(head)
    return TaskList("spec-kit", heads)


def opens_with_an_id(block: Block) -> bool:
    """With a box, such an item would make a task list of its own."""
    return bool(block.title.number or _identified([block]) or _NUMBER.match(block.text, block.title.position))


def _identified(blocks: list[Block]) -> list[Head]:
    heads: list[Head] = []
    for block in blocks:
        found = None if block.title.number else _ID.match(block.text, _past_tags(block, block.title.position))
        if not found:
            continue
        if heads and block.depth > heads[-1].block.depth and found[1].startswith(heads[-1].number):
            continue
        heads.append(Head(block, found[1], _past_tags(block, found.end())))
    t_numbers = [head for head in heads if head.number[0] == "T"]
    return t_numbers if 2 * len(t_numbers) > len(heads) else heads


def _past_tags(block: Block, position: int) -> int:
    while tag := _TAG.match(block.text, position):
        position = tag.end()
    return position


def _is_parallel(head: Head) -> bool:
    return "[P]" in head.block.text[: head.position + 24].replace("\\", "")


def numbers(outline: Outline) -> TaskList:
    """Whole numbers are the tasks where there are any, and `3.1` is then a step of task 3."""
    heads = []
    for block in outline.items:
        found = block.box and not block.title.number and _NUMBER.match(block.text, block.title.position)
        if found:
            heads.append(Head(block, found[1], found.end()))
    parents = {head.number.partition(".")[0] for head in heads if "." in head.number}
    # A number with no stop and no steps is a quantity: "3 retries".
    heads = [h for h in heads if h.number in parents or {".", ")"} & set(h.block.text[: h.position])]
    if not _is_most(outline, heads, 2):
        return TaskList("kiro", [])
    top = min(head.block.depth for head in heads)
    tasks: list[Head] = []
    for head in heads:
        is_step = tasks and head.number.startswith(tasks[-1].number + ".")
        if head.block.depth == top and not is_step:
            tasks.append(head)
    whole = {head.number for head in tasks if "." not in head.number}
    is_kiro = 2 * sum(head.number in whole for head in tasks) >= len(tasks)
    if is_kiro:
        tasks = [head for head in tasks if "." not in head.number or head.number.split(".")[0] not in whole]
    found_list = TaskList("kiro" if is_kiro else "openspec", distinct(outline, tasks))
    found_list.progress_box = "-" if is_kiro else ""
    return found_list


def _is_most(outline: Outline, heads: list[Head], share: int) -> bool:
    """Whether at least one in `share` of the top-level boxes is among them. In a plain checklist, all."""
    boxes = [block for block in outline.items if block.box and not block.depth and outline.is_work(block)]
    return bool(heads) and (share if outline.lists_ids else 1) * len(heads) >= len(boxes)
