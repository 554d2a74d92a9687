"""The ways a Markdown plan lists its tasks, and which one is read when a file has several."""

from __future__ import annotations

from onplan.formats.document import unknown_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from onplan.formats.outline import Outline, TaskList

# The list's name for `--list`: its module here, and the function that finds it. The order is the default
# precedence.
FINDERS = {
    "phases": ("labelled", "phases"),
    "tasks": ("labelled", "tasks"),
    "steps": ("labelled", "steps"),
    "ids": ("numbered", "ids"),
    "numbered": ("numbered", "numbers"),
    "step-list": ("plain", "step_list"),
    "parts": ("labelled", "parts"),
    "files": ("plain", "file_headings"),
    "sections": ("plain", "status_headings"),
    "table": ("tables", "status_table"),
    "checklist": ("plain", "checklist"),
    "progress": ("plain", "progress"),
    "work": ("plain", "work_list"),
    "outline": ("plain", "numbered_outline"),
    "boxes": ("plain", "any_boxes"),
}


def find(outline: Outline, name: str) -> TaskList | None:
    if name not in outline.lists:
        module, function = FINDERS[name]
        found = getattr(__import__(f"{__name__}.{module}", fromlist=[function]), function)(outline)
        outline.lists[name] = found if found and found.heads else None
    return outline.lists[name]


def choose(outline: Outline, choice: str) -> tuple[str, TaskList] | None:
    if choice and (choice not in FINDERS or not find(outline, choice)):
        raise unknown_list(choice, [name for name in FINDERS if find(outline, name)])
    for name in [choice] if choice else _precedence(outline):
        if found := find(outline, name):
            return name, found
    return None


def _precedence(outline: Outline) -> Iterator[str]:
    """A file's name and the habits of the tool that wrote it say which list is meant."""
    text = outline.text
    if "task_plan" in outline.file_name.replace("-", "_"):
        yield "phases"
        if any(outline.role(heading) == "steps" for heading in outline.headings):
            yield "step-list"
    elif _has_checks(outline):
        yield from (name for name in ("tasks", "phases", "steps") if _holds_the_checks(outline, name))
    else:
        if outline.lists_ids:
            yield from ("ids", "numbered")
        if "## Decision Log" in text or "## Surprises" in text or outline.file_name.endswith(".plan.md"):
            yield "progress"
        if _has_status_lines(outline, "phases"):
            yield "phases"
        is_superpowers = "superpowers" in outline.path or "superpowers:" in text
        if not is_superpowers and not outline.file_name.startswith("todo"):
            yield "progress"
        if _is_task_plan(outline, is_superpowers):
            yield "tasks"
    yield from FINDERS


def _has_checks(outline: Outline) -> bool:
    if outline.file_name.startswith("tasks"):
        return False
    return any(block.key == "check" and block.bold and not block.depth for block in outline.blocks)


def _holds_the_checks(outline: Outline, name: str) -> bool:
    found = find(outline, name)
    blocks = (own for head in (found.heads if found else ()) for own in outline.own_blocks(head.block))
    return any(block.key == "check" for block in blocks)


def _has_status_lines(outline: Outline, name: str) -> bool:
    found = find(outline, name)
    return bool(found and any(outline.has_status_line(head.block) for head in found.heads))


def _is_task_plan(outline: Outline, is_superpowers: bool) -> bool:
    """`Task 1` headings are the unit even under phases. `Task 1.1` is a part of its phase."""
    tasks = find(outline, "tasks")
    if not tasks or not tasks.heads[0].block.level:
        return False
    return is_superpowers or "." not in tasks.heads[0].number or not find(outline, "phases")
