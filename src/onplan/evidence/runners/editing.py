"""Adding our flags to the calls in a shell text, and leaving every other character as it is."""

from __future__ import annotations

import os
import re

from onplan.evidence.runners.calls import assignments_in, calls_in, quote
from onplan.evidence.runners.expansion import Expansion, runner_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from onplan.evidence.runners.calls import Call
    from onplan.evidence.runners.runner import Job


def led_by(prefix: str, variable: str, value: str) -> str:
    return f"{prefix}{_separator(variable)}{value}" if value else prefix


def edited(text: str, folder: str, job: Job, prefixes: Mapping[str, str]) -> str:
    changes = []
    for call in calls_in(text, folder):
        if runner := runner_of(call):
            changes += [(call.words[position], new) for position, new in runner.edit(call, job).items()]
        elif stops_at_one_package(call) and _runs_only_runners(call):
            changes.append((call.words[0], f"--no-bail {call.words[0].raw}"))
    for word in assignments_in(text):
        name, _, value = word.raw.partition("=")
        if name in prefixes and not re.search(rf"\$\{{?{name}\b", value):  # it would push our probe out
            lead = prefixes[name] + _separator(name) if word.text != f"{name}=" else prefixes[name]
            changes.append((word, f"{name}={quote(lead)}{value}"))
    for word, new in sorted(changes, key=lambda change: -change[0].start):
        text = text[: word.start] + new + text[word.start + len(word.raw) :]
    return text


def stops_at_one_package(call: Call) -> bool:
    return call.program == "pnpm" and call.has("-r", "--recursive") and not call.has("--bail", "--no-bail")


def _runs_only_runners(call: Call) -> bool:
    """A `pnpm run` inside a script would inherit `--no-bail`, and then exit 0 when it fails."""
    behind = Expansion(" ".join(["pnpm", *(word.raw for word in call.words)]), call.folder)
    return len(behind.managers) == 1 and all(map(runner_of, behind.calls))


def _separator(variable: str) -> str:
    return os.pathsep if variable.endswith("PATH") else " "
