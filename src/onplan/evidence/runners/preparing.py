"""Setting a run up for the runners that its command reaches, and joining what they report."""

from __future__ import annotations

import json
import os
import re
from collections import Counter

from onplan.core.results import Results
from onplan.core.text import printable
from onplan.evidence.runners import editing
from onplan.evidence.runners.expansion import Expansion, runner_of
from onplan.evidence.runners.output import plain, says_no_test_ran
from onplan.evidence.runners.prepared import Prepared
from onplan.evidence.runners.runner import Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from onplan.core.results import Result
    from onplan.evidence.runners.calls import Call
    from onplan.evidence.runners.prepared import Selection
    from onplan.evidence.runners.runner import Runner

_MESSAGE_CHARACTERS = 2000
_COVERAGE_FELL_SHORT = (
    r"Required test coverage of \S+ not reached|Coverage failure: total of|coverage threshold for .{0,80} not met"
    r"|Coverage for .{0,80} does not meet|coverage does not meet threshold"
)


def prepare(
    command: str, folder: str, tree: str, env: Mapping[str, str], scratch: str, only: Selection | None
) -> Prepared:
    folder = os.path.realpath(folder)
    expansion = Expansion(command, folder)
    reached: dict[Runner, list[Call]] = {}
    for call in expansion.calls:
        if runner := runner_of(call):
            reached.setdefault(runner, []).append(call)
    if not reached:
        return Prepared(command, env)
    reports = os.path.join(os.path.abspath(scratch), f"run-{os.urandom(6).hex()}")
    os.mkdir(reports, 0o700)
    if only and not (only.paths or only.tests or only.touched):
        only = None
    job = Job(tree=os.path.realpath(tree), reports=reports, env=env, only=only)
    setups = {runner: runner.set_up(calls, job) for runner, calls in reached.items()}
    prefixes: dict[str, str] = {}
    for setup in setups.values():  # where two runners share a probe, the prefix with more flags serves both
        prefixes |= {name: max(text, prefixes.get(name, ""), key=_flags) for name, text in setup.prefixes.items()}
    changes = {name: value for setup in setups.values() for name, value in setup.env.items()}
    if prefixes:
        changes |= {name: editing.led_by(prefix, name, env.get(name, "")) for name, prefix in prefixes.items()}
        changes["ONPLAN_PROBE"] = reports
        with open(os.path.join(reports, "settings.json"), "w", encoding="utf-8") as file:
            json.dump({runner.name: setup.settings for runner, setup in setups.items()}, file)
    edited = [call for runner, calls in reached.items() if runner.edits_calls for call in calls]
    edited += filter(editing.stops_at_one_package, expansion.managers)
    relayed: set[str] = set()
    may_displace_probe = any(name in text for name in prefixes for text in expansion.texts)
    if may_displace_probe or any(call.source != "command" for call in edited):
        from onplan.evidence.runners import relay

        variables, relayed = relay.install(expansion, job, prefixes)
        changes |= variables
    is_selected = any(
        setup.is_selected and (not runner.edits_calls or {c.source for c in reached[runner]} <= {"command", *relayed})
        for runner, setup in setups.items()
    )
    command = editing.edited(command, folder, job, prefixes)
    # Tests and findings do not mix in one set of results. A linter beside the tests is a step like any other.
    readers = {runner: calls for runner, calls in reached.items() if not runner.is_lint} or reached
    return _Run(command, {**env, **changes}, is_selected, job, expansion.calls, readers)


class _Run(Prepared):
    def __init__(
        self,
        command: str,
        env: Mapping[str, str],
        is_selected: bool,
        job: Job,
        calls: Sequence[Call],
        readers: Mapping[Runner, Sequence[Call]],
    ) -> None:
        super().__init__(command, env, is_selected)
        self.job, self.calls, self.readers = job, calls, readers

    def results(self, log_path: str, status: int) -> Results | None:
        log = _read_log(log_path)
        readings = {runner: runner.read(calls, self.job, log) for runner, calls in self.readers.items()}
        items = list(_tidied((item for each in readings.values() for item in each.items), self.job.tree))
        is_lint = next(iter(readings)).is_lint
        if not items and not any(each.runs for each in readings.values()) and not (is_lint and status == 0):
            return None
        is_whole = all(each.is_whole for each in readings.values())
        if status != 0:
            # A failing test accounts for the failure, as does finding no test, but only if the last steps are ones
            # that we read, and they did run.
            is_empty = not items and not is_lint and says_no_test_ran(log)
            last = {runner_of(call) for call in self.calls if call.is_final}
            is_whole = (
                is_whole
                and (any(item.outcome in ("failed", "unloadable") for item in items) if items else is_empty)
                and all(each in readings and readings[each].runs >= len(self.readers[each]) for each in last)
                and not re.search(_COVERAGE_FELL_SHORT, log)
            )
        tool = "+".join(runner.name for runner in readings)
        return Results(tool=tool, items=items, is_lint=is_lint, is_whole=is_whole)


def _flags(prefix: str) -> int:
    return prefix.count(" --")


def _read_log(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return plain(file.read()).replace("\0", "")
    except OSError:
        return ""


def _tidied(items: Iterable[Result], tree: str) -> Iterator[Result]:
    """Without the tree's own place, and with a number for each id that has come before."""
    seen: Counter[str] = Counter()
    place = re.compile(f"(?:file://)?{re.escape(tree)}(?:[/\\\\]|(?![\\w.-]))")
    for item in items:
        key = printable(place.sub("", item.id)).replace("\n", " ")
        while seen[key]:  # a test's own title may end in such a number too
            seen[key] += 1
            key = f"{key} #{seen[key]}"
        seen[key] = 1
        message = printable(place.sub("", plain(item.message))[:_MESSAGE_CHARACTERS]).strip()
        yield item.replace(id=key, path=printable(item.path), name=printable(item.name), message=message)
