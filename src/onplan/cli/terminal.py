"""Colour, tables and the progress bar. Users' text goes in as `Text`, never as markup."""

from __future__ import annotations

from collections.abc import Iterable

from rich.console import Console
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from onplan.core.text import line, printable
from onplan.ops.status import Status, TaskStatus

console = Console(highlight=False)

_STYLES = {
    "heading": "bold",
    "good": "green",
    "command": "cyan",
    "added": "green",
    "removed": "red",
    "bad": "bold red",
    "warning": "yellow",
    "quiet": "dim",
}
_STATES = {
    "pending": ("·", "dim"),
    "in_progress": ("▶", "bold cyan"),
    "ticked": ("?", "yellow"),
    "pending_verification": ("◆", "magenta"),
    "blocked": ("✗", "red"),
    "done": ("✓", "green"),
    "skipped": ("–", "dim"),
}


def print_lines(lines: Iterable[tuple[str, str]]) -> None:
    for style, text in lines:
        console.print(Text(printable(text), style=_STYLES.get(style, "")), soft_wrap=True)


def show_check(text: str) -> None:
    console.print(Text(text, style="dim"), end="", soft_wrap=True)


def print_progress(done: int, total: int) -> None:
    row = Table.grid(padding=(0, 1))
    row.add_row(ProgressBar(total, done, width=30, complete_style="green", finished_style="green"), f"{done}/{total}")
    console.print(row)


def print_tasks(status: Status, labels: Iterable[str]) -> None:
    width = max(len(line(task.id)) for task in status.tasks)
    rows = (_row(task, label, width, task.id == status.next) for task, label in zip(status.tasks, labels, strict=True))
    console.print(Text("\n").join(rows), soft_wrap=True)


def _row(task: TaskStatus, label: str, width: int, is_next: bool) -> Text:
    symbol, style = _STATES[task.state]
    if task.evidence == "unverified":
        style = "yellow"
    title = (f"{line(task.id):<{width}}  {line(task.title, 120)}", "bold" if is_next else "")
    return Text.assemble((f" {symbol} ", style), title, (f"  {label}" if label != "pending" else "", style))
