"""Runners that report through a probe: a little of our code, which Python or Node.js loads from a variable.

A probe that is not loaded changes nothing, so the command still works. Each run writes one file of JSON lines:
a line for each test or finding, and a last line with `is_whole`.
"""

from __future__ import annotations

import json
import os
import re

from onplan.core.results import Result
from onplan.evidence.runners.output import says_no_test_ran
from onplan.evidence.runners.runner import Reading, Runner, Setup, is_prose

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from onplan.evidence.runners.calls import Call
    from onplan.evidence.runners.runner import Job

PROBES = os.path.join(os.path.dirname(__file__), "probes")
NODE_PROBE = os.path.join(PROBES, "node")


def preloading(folder: str = NODE_PROBE) -> str:
    """The part of NODE_OPTIONS that loads the probe."""
    return "--require " + json.dumps(os.path.join(folder, "preload.cjs"), ensure_ascii=False)


class Probed(Runner):
    lacks_a_name = r"(?!)"  # matches the error of a test that failed only for want of a name

    def read(self, calls: Sequence[Call], job: Job, log: str) -> Reading:
        reports = sorted(name for name in os.listdir(job.reports) if name.endswith(f".{self.name.split(':')[0]}.jsonl"))
        items, is_whole = [], True
        for report in reports:
            records = list(_records(os.path.join(job.reports, report)))
            items += [item for record in records if (item := self.result(record, job))]
            is_whole = is_whole and bool(records) and records[-1].get("is_whole") is True
        return Reading(items=items, runs=len(reports), is_whole=is_whole)

    def result(self, record: dict[str, Any], job: Job) -> Result | None:
        outcome = record.get("outcome")
        if outcome not in ("passed", "failed", "skipped", "unloadable"):
            return None
        file, title, name, error, detail = (
            value if isinstance(value := record.get(key), str) else ""
            for key in ("file", "title", "name", "error", "detail")
        )
        path = job.relative(file) if file else ""
        has_failed = outcome in ("failed", "unloadable")
        return Result(
            id="::".join(filter(None, (path, title))) or self.name,
            outcome=outcome,
            path=path,
            name=name,
            line=line if isinstance(line := record.get("line"), int) else 0,
            message=f"{error}\n{detail}" if has_failed else "",
            lacked_a_name=has_failed and bool(re.match(self.lacks_a_name, error[:1000])),
        )


class PythonRunner(Probed):
    lacks_a_name = (
        r"ModuleNotFoundError|NameError|ImportError: cannot import name|fixture '\w+' not found"
        r"|AttributeError: (?!'NoneType').*(?:has no attribute|does not have the attribute)"
    )

    def set_up(self, calls: Sequence[Call], job: Job) -> Setup:
        files = None
        if job.only:
            from onplan.evidence.runners.importers import python_selection

            files = python_selection(job.only, job)
        prefixes = {"PYTHONPATH": os.path.join(PROBES, "python")}
        return Setup(prefixes=prefixes, settings={"files": files}, is_selected=files is not None)


class NodeRunner(Probed):
    finds_related = False  # whether it can tell which tests a source file is related to
    lacks_a_name = (
        r"(?:\w*Error(?: \[\w+\])?: )?(?:Cannot find (?:module|package)|Failed to (?:load url|resolve import)"
        r"|The requested module .* does not provide an export|Named export .* not found)"
        r"|TypeError: .* is not a (?:function|constructor)|ReferenceError: \S+ is not defined"
        r"|(?s:(?!.*error TS(?!2304|2305|2307|2339|2551|2614|2724)).*error TS)"
    )

    def read(self, calls: Sequence[Call], job: Job, log: str) -> Reading:
        reading = super().read(calls, job, log)
        # With no test files, jest and mocha end before they report.
        return reading if reading.items or not says_no_test_ran(log) else reading.replace(is_whole=True)

    def set_up(self, calls: Sequence[Call], job: Job) -> Setup:
        settings = self._selection(calls, job) if not self.is_lint else {}
        return Setup(prefixes={"NODE_OPTIONS": preloading()}, settings=settings, is_selected=bool(settings))

    def _selection(self, calls: Sequence[Call], job: Job) -> dict[str, object]:
        """Whole files are run, so that two tests with one title keep their numbers."""
        if not job.only or not all(test.path for test in job.only.tests):
            return {}
        files = sorted({job.absolute(path) for path in (*job.only.paths, *(test.path for test in job.only.tests))})
        touched = [job.absolute(path) for path in job.only.touched if not is_prose(path)]
        if not touched:
            return {"files": files}
        # A runner follows imports only within its package, and only to files that still exist.
        home = os.path.join(calls[0].folder, "")
        is_followed = all(
            path.startswith(home)
            and os.path.isfile(path)
            and re.search(r"\.(?:[cm]?[jt]sx?|vue|svelte)$", path)
            and not re.search(r"(?i)config|setup|^\.", os.path.basename(path))
            for path in touched
        )
        if self.finds_related and is_followed and len({call.folder for call in calls}) == 1:
            return {"files": [*files, *touched], "related": True}
        return {}


def _records(path: str) -> Iterator[dict[str, Any]]:
    with open(path, encoding="utf-8", errors="replace") as file:
        for line in file:
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):  # the run was killed while it wrote
                continue
            if isinstance(record, dict):
                yield record
