"""The `ledger-*.jsonl` files of planning-with-files: imported once, and exported in the same shape."""

from __future__ import annotations

import json
import os
import time

from onplan.core.facts import Imported
from onplan.core.text import line
from onplan.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from onplan.core.event import Event
    from onplan.core.progress import Progress
    from onplan.project.project import Project

_THEIR_EVENTS = {
    "approved": "attest",
    "started": "progress",
    "noted": "note",
    "done": "phase_complete",
    "held": "gate_block",
    "blocked": "error",
    "violated": "error",
    "stalled": "error",
}


def import_ledgers(project: Project, progress: Progress) -> None:
    """Their lines become history. They prove nothing, so they change no task."""
    folder, name = os.path.split(project.plan_file(progress))
    if name != "task_plan.md" or sum(plan.path == progress.path for plan in project.plans()) > 1:
        return
    paths = [f"{folder}/{each}" for each in sorted(os.listdir(folder)) if each.startswith("ledger-")]
    entries = [
        entry for path in paths if path.endswith(".jsonl") and not os.path.islink(path) for entry in _entries(path)
    ]
    for entry in sorted(entries, key=lambda each: (str(each.get("ts", "")), str(each.get("tick", "")).zfill(12))):
        project.record(progress.id, Imported(entry=entry))


def _entries(path: str) -> Iterator[dict[str, Any]]:
    data = files.read_limited(path, os.path.basename(path))
    for text in data.decode(json.detect_encoding(data), errors="replace").split("\n"):
        try:
            entry = json.loads(text.strip("\ufeff"))
        except (ValueError, RecursionError):
            entry = None
        if text.strip():  # a torn line is kept as a note
            yield entry if isinstance(entry, dict) else {"event": "note", "summary": text.strip()}


def export(described: Iterable[tuple[Event, str, str]]) -> Iterator[dict[str, Any]]:
    """From each event with its task id and summary."""
    for tick, (event, task_id, summary) in enumerate(described, 1):
        failed = event.kind == "checked" and not event.data["passed"]
        agent = event.author.removeprefix("agent:")
        ours = {
            "tick": tick,
            "ts": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(event.at / 1000)),
            "agent": "".join(char if (char.isascii() and char.isalnum()) or char == "_" else "-" for char in agent),
            "phase": task_id,
            "event": "error" if failed else _THEIR_EVENTS.get(event.kind, "progress"),
            "summary": line(summary, 200),
            "files": event.data.get("files", []),
        }
        theirs = event.data["entry"] if event.kind == "imported" else {}
        yield {name: tick if name == "tick" else theirs.get(name, value) for name, value in ours.items()}
