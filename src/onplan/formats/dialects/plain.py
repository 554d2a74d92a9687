"""Lists whose tasks have no label: checklists, an ExecPlan's progress, and plan-mode steps."""

from __future__ import annotations

from onplan.formats.matching import pattern
from onplan.formats.outline import Head, TaskList, distinct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.formats.blocks import Block
    from onplan.formats.outline import Outline

_NUMBER = pattern(r"[*_]*(\d{1,4}(?:\.\d{1,3})*[a-z]?|[A-Z]\d{1,3}|[A-Z](?=\\?[.)]))(?:\\?[.):：、]|\s)[*_\s—–-]*")
_ITEM_NUMBER = pattern(r"\d{1,4}\\?[.)] ")
_FILE_TAG = pattern(
    r"(?i)[*_`\\]{0,4}\[(?:new|add|create|modify|edit|update|change|delete|remove|rename|move|新增|新建|修改|删除)"
    r"(?:[ /][\w/]{1,12})?\\?\](?!\()"
)
_NOT_WORK = ("notes", "aside", "closing", "goal")


def progress(outline: Outline) -> TaskList:
    boxes = [block for block in _boxes(outline) if outline.under(block, "progress")]
    # Under a phase, these are that phase's steps. Cursor, though, appends its to-dos wherever the plan ends.
    sections = {outline.under(block, "progress") for block in boxes}
    if any(s and s.section and s.section.title.number and "to-dos" not in s.text.lower() for s in sections):
        boxes = []
    found = work_list(outline) or numbered_outline(outline) if boxes and all(box.ordered for box in boxes) else None
    if found and {head.block for head in found.heads}.issuperset(boxes):
        return found  # the same list as before onplan added boxes to it
    return _items("execplan", boxes)


def checklist(outline: Outline) -> TaskList:
    boxes = [block for block in _boxes(outline) if _is_work(outline, block)]
    # Boxes in a numbered list may be ones that onplan added, and must not change which list is read.
    return _items("checklist", boxes if any(not block.ordered for block in boxes) else [])


def _is_work(outline: Outline, box: Block) -> bool:
    """Next steps are notes in a plan, but work in a checklist. So is all but criteria in a TODO file."""
    section = outline.under(box, *(("aside",) if outline.file_name.startswith("todo") else _NOT_WORK))
    return section is None or "next" in section.text.lower()


def any_boxes(outline: Outline) -> TaskList:
    return _items("checklist", [block for block in _boxes(outline) if not outline.under(block, "aside")])


def status_headings(outline: Outline) -> TaskList | None:
    """Headings of one level, most of which have a status line of their own."""
    marked = [b for b in outline.headings if b is not outline.title and outline.has_status_line(b)]
    marked = [block for block in marked if not outline.role(block) or outline.role(block) in ("work", "closing")]
    if len(marked) < 2:
        return None
    found = work_list(outline) or numbered_outline(outline)
    listed = {head.block for head in found.heads} if found else set()
    levels = {block.level for block in listed}
    if not listed.isdisjoint(marked) and sum(b.level in levels and b not in listed for b in marked) < 2:
        return found  # the same list as before onplan added statuses to it
    if found and sum(block.level == marked[0].level for block in marked) < 2:
        return None
    places = {(block.section, block.level) for block in marked if block.level == marked[0].level}
    siblings = [block for block in outline.headings if (block.section, block.level) in places]
    numbered = [block for block in siblings if _is_numbered(block)]
    if numbered:
        marked = sorted({*marked, *numbered}, key=lambda block: block.index)
    return _headings(outline, [block for block in marked if (block.section, block.level) in places])


def file_headings(outline: Outline) -> TaskList | None:
    """Headings such as `[NEW] cart.ts`, however they are grouped, unless the plan keeps its status elsewhere."""
    tagged = [b for b in outline.headings if _FILE_TAG.match(b.text, b.title.position) and outline.is_work(b)]
    if not tagged:
        return None
    own = set(tagged)
    if any(block.box and block.section not in own and outline.is_work(block) for block in outline.items):
        return None
    groups = (block for block in outline.headings if block not in own and block is not outline.title)
    if any(map(outline.has_status_line, groups)):
        return None
    return TaskList("steps", [Head(block) for block in tagged if block.section not in own])


def step_list(outline: Outline) -> TaskList | None:
    """What stands under a heading such as `Steps` or `Phases`."""
    return _section_list(outline, "steps")


def work_list(outline: Outline) -> TaskList | None:
    """What stands under a vaguer heading, such as `Plan` or `Changes`."""
    return _section_list(outline, "work") or _section_list(outline, "progress")


def numbered_outline(outline: Outline) -> TaskList | None:
    """Numbered headings, or else the one numbered list of the file."""
    headings = [b for b in outline.headings if _is_numbered(b) and not outline.under(b, *_NOT_WORK)]
    level = min((block.level for block in headings), default=0)
    if len(headings := [block for block in headings if block.level == level]) > 1:
        return _headings(outline, headings)
    items = [b for b in outline.items if b.ordered and not b.depth and not outline.under(b, *_NOT_WORK)]
    return _items("steps", items) if len({block.section for block in items}) == 1 else None


def _section_list(outline: Outline, role: str) -> TaskList | None:
    sections = {b for b in outline.headings if outline.role(b) == role and not outline.under(b, *_NOT_WORK)}
    children = [b for b in outline.headings if b.section in sections and outline.role(b) not in ("notes", "aside")]
    items = [b for b in outline.items if b.section in sections and not b.depth and (b.box or not b.is_field)]
    numbered = [block for block in children if _is_numbered(block)]
    if len(numbered) > 1:
        return _headings(outline, numbered)
    if len(children) > 1 and outline.has_status_line(children[0]) and not any(block.box for block in items):
        return _headings(outline, children)
    lines = [b for b in outline.blocks if b.kind == "text" and not b.depth and b.section in sections]
    if len(bold := [b for b in lines if "**" in b.text[:6] and _is_numbered(b)]) > 1:
        return _headings(outline, bold)
    if any(block.box and not block.ordered for block in items):
        return _items("checklist", [block for block in items if block.box])
    if ordered := [block for block in items if block.ordered]:
        return _items("steps", _continued(outline, ordered))
    if len(children) > 1:
        return _headings(outline, children)
    return _items("steps", items) if items and (role == "steps" or len(sections) == 1) else None


def _continued(outline: Outline, steps: list[Block]) -> list[Block]:
    """Adds the lists in later sections whose numbers carry on from these."""
    found = list(steps)
    for block in outline.blocks[steps[-1].index + 1 :]:
        carries_on = block.group == found[-1].group or block.counts_from == len(found) + 1
        if block.ordered and carries_on and not block.depth and not block.is_field and outline.is_work(block):
            found.append(block)
    return found


def _boxes(outline: Outline) -> list[Block]:
    """Boxes that are inside no other box."""
    found: list[Block] = []
    inside = None
    for block in outline.items:
        if inside is None or block.depth <= inside:
            inside = block.depth if block.box else None
            found += [block] if block.box and block.text else []
    return found


def _past_marks(block: Block) -> int:
    """A label here is part of the title, since several entries may share it."""
    title = block.title
    if title.number:
        return title.label_at
    found = _ITEM_NUMBER.match(block.text, title.position) if block.box else None
    return found.end() if found else title.position


def _items(dialect: str, blocks: list[Block]) -> TaskList:
    return TaskList(dialect, [Head(block, position=_past_marks(block)) for block in blocks])


def _is_numbered(block: Block) -> bool:
    return bool(block.title.number or _NUMBER.match(block.text, block.title.position))


def _headings(outline: Outline, blocks: list[Block]) -> TaskList:
    heads = []
    for block in blocks:
        found = None if block.title.number else _NUMBER.match(block.text, block.title.position)
        heads.append(Head(block, found[1], found.end()) if found else Head(block, block.title.number))
    return TaskList("steps", distinct(outline, heads))
