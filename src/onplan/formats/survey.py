"""Says what a Markdown plan holds besides the tasks that were read, so that no misreading is silent."""

from __future__ import annotations

from onplan.core.errors import InputError
from onplan.formats import vocabulary
from onplan.formats.dialects import find
from onplan.formats.document import quote, rival_warning
from onplan.formats.matching import Lexicon, pattern, phrases
from onplan.formats.titles import NOUNS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from onplan.formats.blocks import Block
    from onplan.formats.outline import Outline

_RIVALS = ("phases", "tasks", "steps", "ids", "numbered", "step-list", "table", "progress", "checklist")
_TASK_LINE = pattern(r"(?m)^[ \t]{0,40}(?:[-*+] \[[ xX]\] |#{1,6} ?(?:Phase|Task) \d)")
# What a dialect always has beside its tasks.
_PARTS_OF = {"ids": ("phases", "steps", "step-list"), "numbered": ("phases",), "progress": ("step-list",)}
_GUESSED = ("work", "outline")  # lists that nothing but their place marks as tasks
_DESCRIPTION = (
    "The headings that were read as tasks seem to describe something: they have no status, box or instruction. "
    "If this is a plan, write each task as `### Task 1: Title` or `- [ ] Title`."
)
_INSTRUCTIONS = Lexicon(phrases(vocabulary.INSTRUCTIONS))
_OPENING = pattern(r"[\W\d_]*")
_SHOWN = 20


def survey(outline: Outline, name: str, spans: list[tuple[int, int]], notes: list[tuple[Block, str]]) -> list[str]:
    """`spans` holds the first and last block of each task. `notes` are remarks on single lines."""
    inside = {index for first, last in spans for index in range(first, last + 1)}
    outside = [block for block in outline.blocks if block.index not in inside]
    warnings = list(_rivals(outline, name, spans, inside))
    if name in _GUESSED and _only_describes(outline, spans):
        warnings.append(_DESCRIPTION)
    if unread := [block for block in outside if _looks_like_task(outline, block, name)]:
        more = f", nor are {len(unread) - 1} more like it" if len(unread) > 1 else ""
        notes = [*notes, (unread[0], f"{quote(unread[0].text)} looks like a task but is not read as one{more}.")]
    notes = [*notes, *_lost_rules(outside, spans[0][0]), *_hidden(outline)]
    notes.sort(key=lambda note: note[0].index)
    warnings += [f"Line {outline.line(block)}: {message}" for block, message in notes[:_SHOWN]]
    if len(notes) > _SHOWN:
        warnings.append(f"And {len(notes) - _SHOWN} more warnings.")
    return warnings


def _rivals(outline: Outline, name: str, spans: list[tuple[int, int]], inside: set[int]) -> Iterator[str]:
    """Other lists that stand apart from the one read. Phases and the tasks in them compete as well."""
    if not any(block.level or block.box or block.cells or block.ordered for block in outline.blocks):
        return
    firsts = {first for first, _ in spans}
    seen = set(firsts)
    apart = any(block.index not in inside and not block.level and block.kind != "text" for block in outline.blocks)
    nested = any(block.title.number and block.index not in firsts for block in outline.headings)
    for other in _RIVALS if apart or nested else ():
        try:
            found = find(outline, other) if other != name else None
        except InputError:
            continue
        if not found or len(found.heads) < 2 or other in _PARTS_OF.get(name, ()):
            continue
        indexes = {head.block.index for head in found.heads}
        paired = {name, other} == {"phases", "tasks"} and found.heads[0].block.level
        if not indexes & seen and (paired or not indexes & inside):
            seen |= indexes
            yield rival_warning(name, len(spans), other, len(found.heads))


def _only_describes(outline: Outline, spans: list[tuple[int, int]]) -> bool:
    """Whether fewer than half of the tasks have a mark, or a line that tells someone to do something."""
    tasks = [outline.blocks[first : last + 1] for first, last in spans]
    return bool(tasks[0][0].level) and 2 * sum(any(map(_instructs, blocks)) for blocks in tasks) < len(tasks)


def _instructs(block: Block) -> bool:
    if block.box or block.key in ("status", "check", "run") or (block.level and block.title.statuses):
        return True
    opening = _OPENING.match(block.text, block.title.position)
    return block.kind != "code" and bool(opening and _INSTRUCTIONS.match(block.text, opening.end()))


def _looks_like_task(outline: Outline, block: Block, name: str) -> bool:
    if block.level:
        looks = NOUNS.get(block.title.noun) == name and block.title.separated and block is not outline.title
    else:
        looks = bool(block.box or (block.kind == "text" and _TASK_LINE.match(block.text)))
    expected = ("aside",) if name == "checklist" else ("aside", "closing", "notes")
    return looks and not outline.under(block, *expected)


def _lost_rules(outside: list[Block], first_task: int) -> Iterator[tuple[Block, str]]:
    for block in outside:
        is_rule = block.key in ("check", "protect", "forbid", "scope") and block.value.lstrip().startswith("`")
        if block.index > first_task and is_rule:
            yield (block, f"{block.name} belongs to no task, so it is no rule. Move it under one, or above the first.")


def _hidden(outline: Outline) -> Iterator[tuple[Block, str]]:
    """Tasks that an open fence or comment, or a slip of indentation, turned into code."""
    for block in outline.blocks:
        if block.kind == "code" and block.fenced:
            closed = outline.text[block.end - 8 : block.end].rstrip().endswith(("```", "~~~"))
            cause = "" if closed else "a code fence that is never closed"
        else:
            cause = {"code": "indented code", "unclosed": "a comment that is never closed"}.get(block.kind, "")
        if cause and _TASK_LINE.search(block.text):
            yield block, f"lines that look like tasks are inside {cause}, and are not read."
