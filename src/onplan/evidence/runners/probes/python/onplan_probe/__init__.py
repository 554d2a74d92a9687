"""Runs inside the project's own Python, from 3.8 on, and so imports nothing of onplan's."""

from __future__ import annotations

import importlib
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER: str = globals()["FOLDER"]  # the one on PYTHONPATH; sitecustomize sets it
REPORTS = os.environ.get("ONPLAN_PROBE", "")
PLUGIN = __name__ + ".pytest_plugin"


class _Watcher:
    """Notices that a test runner is being imported, and loads our modules the way that this one was loaded."""

    def find_spec(self, name: str, *_: object) -> Any:
        if name.startswith(__name__ + "."):
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self]  # the old list is being walked
            return importlib.import_module("importlib.machinery").ModuleSpec(name, self)
        if name == "_pytest.config" and settings("pytest") is not None:
            remove_from("PYTEST_PLUGINS", PLUGIN, ",")
            os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, (os.environ.get("PYTEST_PLUGINS"), PLUGIN)))
        elif name == "unittest.signals" and settings("unittest") is not None and "_pytest" not in sys.modules:
            importlib.import_module(__name__ + ".unittest_listener").listen()
        return None

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        with open(os.path.join(FOLDER, *module.__name__.split(".")) + ".py", "rb") as file:
            exec(compile(file.read(), "<onplan probe>", "exec"), vars(module))


def watch() -> None:
    if REPORTS:
        sys.meta_path.insert(0, _Watcher())


def settings(tool: str) -> Any:
    import json

    try:
        with open(os.path.join(REPORTS, "settings.json"), encoding="utf-8") as file:
            return json.load(file).get(tool)
    except OSError:
        return None


def leave_environment() -> None:
    """Programs that the tests start are not ours to report on, even if they run tests."""
    os.environ.pop("ONPLAN_PROBE", None)
    remove_from("PYTHONPATH", FOLDER, os.pathsep)


def remove_from(variable: str, entry: str, separator: str) -> None:
    entries = os.environ.get(variable, "").split(separator)
    if entry in entries:
        os.environ[variable] = separator.join(each for each in entries if each != entry)
        if not os.environ[variable]:
            del os.environ[variable]


def is_wanted(files: dict[str, list[str] | None] | None, path: str, name: str | None = None) -> bool:
    """With no `name`, whether any test of the file is."""
    if files is None:
        return True
    path = os.path.realpath(path)
    if path in files:
        names = files[path]
        if names is None or name is None or name in names:
            return True
    while os.path.dirname(path) != path:
        path = os.path.dirname(path)
        if path in files:
            return True
    return False


class Report:
    """It holds its file and its functions from the start, since tests replace `open` and `json.dumps`."""

    def __init__(self, tool: str) -> None:
        import json

        name = f"{time.time_ns()}-{os.getpid()}.{tool}.jsonl"
        self._file = open(os.path.join(REPORTS, name), "wb", buffering=0)  # noqa: SIM115
        self._encode = json.JSONEncoder().encode

    def add(self, **record: object) -> None:
        self._file.write(self._encode(record).encode() + b"\n")

    def end(self, is_whole: bool) -> None:
        self.add(is_whole=is_whole)
        self._file.close()
