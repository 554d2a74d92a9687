"""Tasks that are called `Phase 2` or `Task 2`: planning-with-files, superpowers and plan-mode plans."""

from __future__ import annotations

import re

from onplan.formats import vocabulary
from onplan.formats.matching import phrases
from onplan.formats.outline import Head, TaskList, distinct
from onplan.formats.titles import NOUN_LEXICON, NOUNS, split_tail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.formats.blocks import Block
    from onplan.formats.outline import Outline
    from onplan.formats.status import Status

_MENTIONS = set(phrases(vocabulary.MENTIONS))


def phases(outline: Outline) -> TaskList:
    return TaskList("phases", _find(outline, "phases"))


def tasks(outline: Outline) -> TaskList:
    return TaskList("tasks", _find(outline, "tasks"))


def steps(outline: Outline) -> TaskList:
    return TaskList("steps", _find(outline, "steps"))


def parts(outline: Outline) -> TaskList:
    heads = _find(outline, "parts")
    return TaskList("steps", heads if len(heads) > 1 else [])


def _find(outline: Outline, kind: str) -> list[Head]:
    """Headings are the tasks, unless an overview names more of them."""
    headings = _headings(outline, kind)
    overview = _overview(outline, kind, headings)
    if not headings:
        return distinct(outline, overview)
    by_number = {head.number.removeprefix("P"): head for head in reversed(overview)}
    if len(by_number) > len(headings) and (any(head.block.box or head.cell for head in overview) or len(headings) == 1):
        return distinct(outline, overview)
    by_name = {name: head for head in reversed(overview) if not head.number for name in _names(head)}
    taken = set[Head]()
    for head in headings if overview else ():
        found = [by_number.get(head.number.removeprefix("P"))] if head.number else map(by_name.get, _names(head))
        if mention := next((each for each in found if each and each not in taken), None):
            taken.add(mention)
            head.echoes = _statuses(mention)
    return headings + _appended(outline, headings) if kind == "phases" else headings


def _names(head: Head) -> list[tuple[str, ...]]:
    """`Final phase: Release` is also known as `Final phase`, and as `Release`."""
    wording = head.wording.replace("：", ":")
    label, title = (tuple(re.findall(r"\w+", part)) for part in (wording, wording.rpartition(":")[2]))
    return [label[:2], title] if not NOUNS.keys().isdisjoint(label[:2]) else [title]


def _appended(outline: Outline, headings: list[Head]) -> list[Head]:
    """Further phases, written as boxes below the last heading."""
    last = headings[-1].block
    known = {head.number for head in headings}
    heads = []
    for block in outline.blocks[last.index :]:
        if not block.box or block.depth or NOUNS.get(block.title.noun) != "phases":
            continue
        number = block.title.number
        is_new = number.isdecimal() or (number.isalpha() and block.section is not last)
        if is_new and number not in known and block.title.separated and outline.is_work(block):
            known.add(number)
            heads.append(Head(block, number))
    return heads


def _statuses(mention: Head) -> list[Status]:
    block = mention.block
    if own := mention.cell or block.box:
        return [own] if own.pieces[0][0] != "gap" else []
    return block.title.statuses + split_tail(block.text, block.start, boxed=True)[1]


def _headings(outline: Outline, kind: str) -> list[Head]:
    found = [block for block in outline.headings if NOUNS.get(block.title.noun) == kind]
    if found and found[0] is outline.title and (len(found) > 1 or found[0].level == 1):
        own = outline.own_blocks(found[0]) if len(outline.headings) == 1 else []
        lone = any(block.key in ("status", "check") for block in own)
        found = found[0 if lone else 1 :]
    found = [b for b in found if b.title.separated or b.text[b.title.position :].lower() not in _MENTIONS]
    if any(outline.role(section) in ("notes", "aside") for section in {block.section for block in found}):
        found = _without_asides(outline, found)
    if len(found) == 1 and _is_passing(outline, found[0]):
        return []
    outer = _outermost(found)
    if len(outer) == 1 and len(found) > 2:
        outer = _outermost(found[1:])
    heads = [Head(block, block.title.number) for block in outer]
    if heads and len(heads) < len(outline.headings):
        heads = sorted(heads + _unnumbered(outline, kind, outer), key=lambda head: head.block.index)
    return distinct(outline, heads)


def _is_passing(outline: Outline, heading: Block) -> bool:
    """One heading such as `Phase 3 ideas`, below a checklist, does not make a plan of phases."""
    if heading.title.separated or outline.has_status_line(heading):
        return False
    return any(block.box and outline.is_work(block) for block in outline.blocks[: heading.index])


def _without_asides(outline: Outline, headings: list[Block]) -> list[Block]:
    """Drops mentions among the notes. A new phase is often appended there, and that one stays."""
    aside = {block for block in headings if outline.role(block.section) in ("notes", "aside")}
    known = {block.title.number for block in headings if block not in aside}
    return [
        block
        for block in headings
        if block not in aside or not known or (block.title.number not in known and outline.is_marked(Head(block)))
    ]


def _outermost(headings: list[Block]) -> list[Block]:
    """Leaves out a phase's own sub-phases. The next whole number is no sub-phase, whatever its level."""
    members = set(headings)
    outer = []
    for block in headings:
        parent = block.section
        while parent and parent not in members:
            parent = parent.section
        if parent is None or _follows(block, parent):
            outer.append(block)
    return outer


def _follows(block: Block, parent: Block) -> bool:
    number, above = block.title.number, parent.title.number
    alike = block.title.noun == parent.title.noun and number.isdecimal() and above.isdecimal()
    return alike and int(number) > int(above)


def _unnumbered(outline: Outline, kind: str, numbered: list[Block]) -> list[Head]:
    """Siblings such as `Final phase: Release`, or a heading among the phases with its own status."""
    places = {(block.section, block.level) for block in numbered}
    heads = []
    for block in outline.headings:
        if (block.section, block.level) not in places or block.title.number or outline.role(block):
            continue
        name, colon, _ = block.text.replace("：", ":").partition(":")
        words = name.lower().split()
        named = colon and 0 < len(words) < 3 and kind in (NOUNS.get(words[0]), NOUNS.get(words[-1]))
        listed = outline.role(block.section) == "steps" and outline.has_status_line(block)
        if (named and words[0] not in ("current", "next", "active") and words[-1] not in _MENTIONS) or listed:
            heads.append(Head(block))
    return heads


def _overview(outline: Outline, kind: str, headings: list[Head]) -> list[Head]:
    """Labelled list items, bold lines or table rows: whichever there are, outside the headings' sections."""
    blocks = outline.blocks
    if headings:
        first, last = headings[0].block.index, headings[-1].block.index
        blocks = blocks[:first] + [b for b in blocks[last:] if outline.role(b.section) == "progress"]
    blocks = [block for block in blocks if not block.depth and not block.level and not block.is_field]
    forms: dict[str, list[Head]] = {"box": [], "row": [], "item": [], "text": []}
    for block in blocks:
        if block.kind in ("item", "text") and NOUNS.get(block.title.noun) == kind and _is_entry(outline, block):
            forms["box" if block.box else block.kind].append(Head(block, block.title.number))
    if any(block.kind == "row" for block in blocks):
        from onplan.formats.dialects.tables import labelled_rows

        forms["row"] = labelled_rows(outline, blocks, kind)
    groups = {head.block.group for head in forms["box"]}
    if groups:
        forms["box"] += [head for head in forms["item"] if head.block.group in groups]
        forms["box"] = _with_siblings(outline, forms["box"], groups)
    for form, heads in forms.items():
        if heads and (form == "box" or (len(heads) > 1 and not _outranked(outline, heads))):
            return heads
    return []


def _is_entry(outline: Outline, block: Block) -> bool:
    if not outline.is_work(block):
        return False
    if block.kind == "text":
        return block.text.startswith(("**", "__")) or bool(block.title.statuses)
    return block.title.separated or bool(block.box and NOUN_LEXICON.match(block.text.lstrip("*_")))


def _with_siblings(outline: Outline, heads: list[Head], groups: set[int]) -> list[Head]:
    """A box in the same list is a task too, though it has no label. A few labels make no such list."""
    labelled = {head.block for head in heads}
    boxes = [block for block in outline.items if block.box and not block.depth]
    others = [Head(block) for block in boxes if block.group in groups and block not in labelled]
    if len(others) > len(heads) or (len(heads) == 1 and len(boxes) > 1):
        return []
    return sorted(heads + others, key=lambda head: head.block.index)


def _outranked(outline: Outline, heads: list[Head]) -> bool:
    """Bare mentions of phases, in a summary, do not displace boxes that stand elsewhere."""
    if heads[0].cell:
        return False
    sections = {head.block.section for head in heads}
    if any(outline.role(section) == "steps" for section in sections):
        return False
    return any(block.box and block.section not in sections and outline.is_work(block) for block in outline.items)
