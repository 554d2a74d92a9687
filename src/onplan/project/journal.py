"""`progress.md`: one readable line for each finished task. The ledger is the record; this is a courtesy."""

from __future__ import annotations

import os
import time

from onplan.core.text import line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.project.project import Project

_UTF16 = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


def add_line(project: Project, standing: Standing, index: int, evidence: str) -> None:
    plan_file = project.plan_file(standing.progress)
    folder, name = os.path.split(plan_file)
    path = os.path.join(folder, "progress.md")
    if path == plan_file or os.path.islink(path) or not (name == "task_plan.md" or os.path.isfile(path)):
        return
    task = standing.tasks[index]
    thoughts = project.ledger.events(standing.id, task=standing.keys[index], kinds=["noted"], newest=1)
    entry = (
        f"- {time.strftime('%Y-%m-%d %H:%M')} done {line(task.id)}: {line(task.title)} "
        f"({evidence}). {line(''.join(each.data['text'] for each in thoughts), 400)}"
    )
    try:
        _append(path, entry)
    except OSError:
        return  # a finished task stays finished, whatever became of this file


def _append(path: str, entry: str) -> None:
    """In the file's own encoding and line ends."""
    with open(path, "a+b") as file:
        size = file.tell()
        file.seek(0)
        encoding = _UTF16.get(file.read(2), "utf-8")
        file.seek(max(0, size - 4096) // 2 * 2)
        ending = file.read().decode(encoding, errors="replace")
        newline = "\r\n" if "\r\n" in ending else "\n"
        opening = newline if ending and not ending.endswith("\n") else ""
        file.write(f"{opening}{entry}{newline}".encode(encoding))
