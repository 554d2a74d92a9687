"""Reports each test that unittest runs, and leaves out those that are not selected."""

from __future__ import annotations

import os
import re
import sys
import traceback

from . import Report, is_wanted, leave_environment, settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_OUTCOMES = {
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addUnexpectedSuccess": "failed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
}


def listen() -> None:
    """Called while `unittest` is being imported, when its suites are defined already."""
    suites = sys.modules["unittest.suite"].TestSuite
    original = suites.run

    def run(suite: Any, result: Any, *rest: Any, **options: Any) -> Any:
        suites.run = original  # inner suites, and those that tests make, are not runs of their own
        listener = _Listener(suite, result)
        result.failfast = False  # or one old failure would hide every test after it
        leave_environment()
        returned = original(suite, result, *rest, **options)
        listener.end()
        return returned

    suites.run = run


def _tests_of(suite: Any, files: Any) -> Iterator[Any]:
    """It also takes out of the suite what is not selected."""
    kept = []
    for test in suite:
        if hasattr(test, "_tests"):
            yield from _tests_of(test, files)
        else:
            place = _place(test)
            if place["file"] and not is_wanted(files, place["file"], place.get("name")):
                continue
            yield test
        kept.append(test)
    suite._tests[:] = kept


def _place(test: Any) -> dict[str, Any]:
    kind, method = type(test), getattr(test, "_testMethodName", "")
    if kind.__module__ == "unittest.loader":  # it stands for a module that failed or was skipped on import
        relative = method.replace(".", os.sep)
        paths = [os.path.join(root, relative + end) for root in sys.path for end in (".py", os.sep + "__init__.py")]
        file = next((os.path.abspath(path) for path in paths if os.path.isfile(path)), "")
        return {"file": file} if file else {"file": "", "title": method}
    function: Any = getattr(kind, method, None)
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    if kind.__module__ in ("doctest", "unittest.case"):
        source = getattr(getattr(test, "_dt_test", None), "filename", None) or ""  # of a doctest
        file = os.path.abspath(source) if os.path.isfile(source) else ""
        return {"file": file, "title": test.id(), "name": test.id().rpartition(".")[2]}
    file = getattr(sys.modules.get(kind.__module__), "__file__", "")
    place = {"file": os.path.abspath(file) if file else "", "title": f"{kind.__qualname__}::{method}", "name": method}
    return {**place, "line": code.co_firstlineno if code else 0}


def _failure(raised: Any) -> dict[str, str]:
    error = "".join(traceback.format_exception_only(raised[0], raised[1])).strip()
    if "Failed to import test module" in error:  # the cause is the last unindented part of its text
        causes = re.findall(r"(?m)^[\w.]+(?:Error|Exception)\b.*", error)
        return {"error": causes[-1] if causes else error.rpartition("\n")[2], "detail": error}
    frames = [frame for frame in traceback.extract_tb(raised[2]) if f"{os.sep}unittest{os.sep}" not in frame.filename]
    return {"error": error, "detail": "".join(traceback.format_list(frames[-3:]))}


class _Listener:
    def __init__(self, suite: Any, result: Any) -> None:
        self.report = Report("unittest")
        tests = list(_tests_of(suite, settings("unittest")["files"]))
        self.places = {id(test): _place(test) for test in tests}
        self.waiting = {id(test): test for test in tests}
        self.records: dict[int, dict[str, Any]] = {}
        for method in (*_OUTCOMES, "stopTest"):
            self._listen_to(result, method)

    def _listen_to(self, result: Any, method: str) -> None:
        original = getattr(result, method, None)

        def told(test: Any, *details: Any) -> Any:
            if method == "stopTest":
                self._finish(test)
            elif method == "addSubTest" and not details[-1]:
                self._note(test, "passed", None)  # if another subtest is skipped, nothing else will say so
            elif method != "addSkip" or type(test).__name__ != "_SubTest":
                self._note(test, _OUTCOMES[method], details[-1] if details else None)
            return original(test, *details) if original else None

        setattr(result, method, told)

    def _note(self, test: Any, outcome: str, raised: Any) -> None:
        record = {"outcome": outcome}
        if outcome == "failed":
            record.update(_failure(raised) if raised else {"error": "It was expected to fail, and passed."})
            if type(test).__module__ == "unittest.loader":
                record["outcome"] = "unloadable"
        fixture = re.fullmatch(r"(setUp|tearDown)(?:Class|Module) \((.*)\)", test.id())
        if not fixture:
            key = id(test.test_case if type(test).__name__ == "_SubTest" else test)  # it stands for its test
            if self.records.get(key, {}).get("outcome") != "failed":
                self.records[key] = record
        elif fixture[1] == "tearDown":
            self.report.add(title=test.id(), **record)
        else:  # none of the tests of that class or module will run
            for each in [each for each in self.waiting.values() if each.id().startswith(fixture[2] + ".")]:
                self.records[id(each)] = record
                self._finish(each)

    def _finish(self, test: Any) -> None:
        self.waiting.pop(id(test), None)
        place = self.places.pop(id(test), None) or _place(test)
        self.report.add(**place, **self.records.pop(id(test), {"outcome": "skipped"}))

    def end(self) -> None:
        self.report.end(is_whole=not self.waiting)
