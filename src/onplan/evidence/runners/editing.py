"""Adding our flags to the calls in a shell text, and leaving every other character as it is."""

from __future__ import annotations

import os
import re

from onplan.evidence.runners.calls import calls_in, quote, words_in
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
    for word in words_in(text):
        name, equals, value = word.raw.partition("=")
        if "cd " not in text and (program := _in_shared_environment(word.text, folder, job.env)):
            changes.append((word, quote(program)))
        elif equals and name in prefixes and not re.search(rf"\$\{{?{name}\b", value):  # it would push our probe out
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


def _in_shared_environment(path: str, folder: str, env: Mapping[str, str]) -> str:
    """A linked work tree has no `.venv`. A variable may say where the project's is."""
    match = re.fullmatch(r"((?:\.\.?/)*(\.?v?env))/((?:bin|Scripts)/[\w.]+)", path)
    if not match or os.path.exists(os.path.join(folder, match[1])):
        return ""
    homes = (env.get(name, "") for name in ("UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV"))
    programs = (os.path.join(home, match[3]) for home in homes if os.path.basename(home) == match[2])
    return next(filter(os.path.isfile, programs), "")


def _separator(variable: str) -> str:
    return os.pathsep if variable.endswith("PATH") else " "
