"""Reports each test of a pytest run, and leaves out those that are not selected. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import re

import pytest

from . import PLUGIN, Report, is_wanted, leave_environment, remove_from, settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

remove_from("PYTEST_PLUGINS", PLUGIN, ",")
_FILES = settings("pytest")["files"]


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> Any:
    """A conftest.py that does not import ends the run before any other hook is called."""
    raised = (yield).excinfo
    error = raised[1] if raised else None
    if error is not None and type(error).__name__ == "ConftestImportFailure":
        cause = getattr(error, "cause", None) or error.excinfo[1]
        report = Report("pytest")
        report.add(file=str(error.path), outcome="unloadable", error=f"{type(cause).__name__}: {cause}")
        report.end(is_whole=False)


def pytest_configure(config: Any) -> None:
    config.option.continue_on_collection_errors = True
    config.option.maxfail = 0  # or one old failure would hide every test after it
    coverage = config.pluginmanager.getplugin("_cov")
    if coverage and _FILES is not None:  # a part of the suite cannot be held to the threshold
        coverage.options.cov_fail_under = 0
    if not hasattr(config, "workerinput"):  # xdist's workers send their reports to the first process
        config.pluginmanager.register(_Listener(str(getattr(config, "rootpath", None) or config.rootdir)))


def _ignores(path: str) -> bool | None:
    is_module = path.endswith(".py") and os.path.basename(path) != "__init__.py"
    return True if is_module and not is_wanted(_FILES, path) else None


if int(pytest.__version__.split(".")[0]) >= 7:  # before, the argument had another name

    def pytest_ignore_collect(collection_path: object) -> bool | None:
        return _ignores(str(collection_path))


def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    if _FILES is not None:
        paths = [str(getattr(item, "path", None) or item.fspath) for item in items]
        wanted = [is_wanted(_FILES, paths[index], _name(item.nodeid)) for index, item in enumerate(items)]
        config.hook.pytest_deselected(items=[item for index, item in enumerate(items) if not wanted[index]])
        items[:] = [item for index, item in enumerate(items) if wanted[index]]


def pytest_collection_finish() -> None:
    leave_environment()


def _name(nodeid: str) -> str:
    return nodeid.partition("::")[2].partition("[")[0].rpartition("::")[2]


def _failure(report: Any) -> dict[str, str]:
    text = report.longreprtext
    marked = re.findall(r"(?m)(?:^E .*\n?)+", text)
    crash = getattr(getattr(report.longrepr, "reprcrash", None), "message", "")
    if crash and "CollectError" not in crash:
        return {"error": crash, "detail": text.rstrip().rpartition("\n")[2]}
    lines = re.sub(r"(?m)^E +", "", marked[-1]) if marked else text
    return {"error": lines.strip()}


class _Listener:
    def __init__(self, root: str) -> None:
        self.root = root
        self.report = Report("pytest")
        self.running: dict[str, dict[str, Any]] = {}
        self.unloadable: set[str] = set()
        self.finished = 0

    def _place(self, nodeid: str) -> dict[str, Any]:
        file, _, title = nodeid.partition("::")
        return {"file": os.path.join(self.root, file), "title": title, "name": _name(nodeid)}

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed and report.nodeid not in self.unloadable:
            self.unloadable.add(report.nodeid)
            self.report.add(**self._place(report.nodeid), outcome="unloadable", **_failure(report))
        elif report.skipped:
            self.report.add(**self._place(report.nodeid), outcome="skipped")

    def pytest_runtest_logreport(self, report: Any) -> None:
        line = report.location[1]
        new = dict(self._place(report.nodeid), outcome="skipped", line=0 if line is None else line + 1)
        record = self.running.setdefault(report.nodeid, new)
        if record["outcome"] == "failed":  # in an earlier phase or subtest
            pass
        elif report.failed:
            record.update(_failure(report), outcome="failed")
        elif report.when == "call":
            record["outcome"] = "passed" if report.passed and not hasattr(report, "wasxfail") else "skipped"
        if report.when not in ("setup", "call"):
            self.finished += 1
            self.report.add(**self.running.pop(report.nodeid))

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        if exitstatus == 5 and _FILES is not None:  # the selected tests may belong to a later step of the script
            session.exitstatus = 0
        has_stopped = bool(session.shouldstop or session.shouldfail) and not self.finished
        self.report.end(exitstatus in (0, 1, 5) and self.finished >= session.testscollected and not has_stopped)
