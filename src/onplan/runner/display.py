"""What a run shows: one line for each event, and at a terminal a live table beneath them."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from onplan.core.text import line, printable

_STYLES = {"heading": "bold", "good": "green", "bad": "bold red", "warning": "yellow", "quiet": "dim"}


class Row(NamedTuple):
    task: str
    title: str
    doing: str
    since: float


class Display:
    def __init__(self) -> None:
        self._state: tuple[int, int, float, Sequence[Row]] = (0, 0, 0, ())

    def say(self, style: str, text: str) -> None:
        with suppress(OSError):  # the work goes on when its reader has gone
            print(printable(text), flush=True)

    def update(self, done: int, total: int, spent: float, rows: Sequence[Row]) -> None:
        self._state = (done, total, spent, rows)


class LiveDisplay(Display):
    def __init__(self) -> None:
        super().__init__()
        self._spinner = Spinner("dots", style="cyan")
        self.live = Live(get_renderable=self._render, transient=True, refresh_per_second=8)

    def say(self, style: str, text: str) -> None:
        with suppress(OSError):  # the terminal was closed
            self.live.console.print(Text(printable(text), style=_STYLES.get(style, "")))

    def _render(self) -> RenderableType:
        done, total, spent, rows = self._state
        table = Table.grid(padding=(0, 2))
        for row in rows:
            minutes, seconds = divmod(int(time.time() - row.since), 60)
            table.add_row(
                self._spinner,
                Text(line(row.task, 20), style="bold"),
                Text(row.doing, style="cyan"),
                Text(f"{minutes}:{seconds:02}" if row.since else "", style="dim"),
                Text(line(row.title, 100), no_wrap=True, overflow="ellipsis"),
            )
        footer = Table.grid(padding=(0, 1))
        bar = ProgressBar(total or 1, done, width=30, complete_style="green", finished_style="green")
        footer.add_row(bar, f"{done}/{total}", f"${spent:.2f}" if spent else "")
        return Group(table, footer)


@contextmanager
def display_for(*, live: bool) -> Iterator[Display]:
    if not live:
        yield Display()
        return
    display = LiveDisplay()
    with display.live:
        yield display
