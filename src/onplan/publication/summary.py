"""What people read at the top of the issue."""

from __future__ import annotations

import time
from collections.abc import Mapping

from onplan.core.inert import code
from onplan.github.body import Head
from onplan.publication.local import RANKS, rank
from onplan.publication.versions import Version

LISTED = 100
WORDS = {
    "open": "open again",
    "pending": "pending",
    "in_progress": "**in progress**",
    "blocked": "**blocked**",
    "pending_verification": "**awaiting review**",
    "ticked": "ticked, with no evidence",
    "skipped": "skipped",
    "done": "done",
    "verified": "done, verified",
}
_ENDINGS = {"parked": "Parked", "archived": "Archived"}


def timestamp(milliseconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(milliseconds // 1000))


def summary(head: Head, version: Version, states: Mapping[str, str], listed: int) -> list[str]:
    plan = version.plan
    rows = [(task, states.get(name, "pending")) for task, name in zip(plan.tasks, version.names, strict=True)]
    left = [index for index, (_, state) in enumerate(rows) if rank(state) < RANKS["skipped"]]
    lines = [f"**Goal:** {code(plan.goal or plan.title or head.path, 1000)}", ""]
    if head.state in _ENDINGS:
        lines += [f"**{_ENDINGS[head.state]}:** {code(head.reason or 'no reason was given', 2000)}", ""]
    facts = {
        "project": head.project,
        "mode": head.mode,
        "recipe": head.recipe,
        "file": head.path,
        "pull request": head.pull,
        "last active": timestamp(head.active) if 0 < head.active < 10**13 else "",
    }
    lines += [" · ".join(f"{name}: {code(value)}" for name, value in facts.items() if value), ""]
    lines += [f"**{len(rows) - len(left)} of {len(rows)} tasks finished**", ""]
    first = max(0, min(left[0] if left else len(rows), len(rows) - listed))  # keep the work in view
    shown = rows[first : first + listed]
    lines += [f"- {code(task.id, 40)} {code(task.title, 100)}: {WORDS[state]}" for task, state in shown]
    if len(shown) < len(rows):
        lines.append(f"- and {len(rows) - len(shown)} more")
    where = "The plan's text and the thought records are" if head.stored else "The thought records are"
    return [*lines, "", f"{where} in the comments. To take it up: `onplan resume NUMBER --repo OWNER/NAME`"]
