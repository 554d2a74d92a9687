"""The Python files that are related to others, read from their import statements."""

from __future__ import annotations

import os
import re

from onplan.evidence.runners.files import source_files, text_of
from onplan.evidence.runners.runner import is_prose

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from onplan.evidence.runners.prepared import Selection
    from onplan.evidence.runners.runner import Job

_IMPORT = r"(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|(?:\\\n|[^\n#;])+)"
_DOTTED_TEXT = r"""["'](\w+(?:\.\w+)+)[:"']"""  # as given to `mock.patch` or `import_module`


def python_selection(only: Selection, job: Job) -> dict[str, list[str] | None] | None:
    """The files and folders to run, each with the names of its tests or None for all. None if it is unknown."""
    whole = [*only.paths, *(test.path for test in only.tests if not test.name or test.outcome == "unloadable")]
    touched = [path for path in only.touched if not is_prose(path)]
    if not all(path.endswith(".py") for path in touched) or not all(test.path for test in only.tests):
        return None
    helpers = [path for path in whole if path.endswith(".py") and not _is_test(path)]
    paths = {*map(job.absolute, (*whole, *only.touched))}
    if touched or helpers:
        paths |= _related({*map(job.absolute, (*touched, *helpers))}, job.tree)
    # What a conftest.py imports reaches every test below it.
    paths |= {os.path.dirname(path) for path in paths if os.path.basename(path) == "conftest.py"}
    names: dict[str, list[str]] = {}
    for test in only.tests:
        names.setdefault(job.absolute(test.path), []).append(test.name)
    return {**names, **dict.fromkeys(paths)}


def reaching(changed: Iterable[str], users: Mapping[str, set[str]], names_of: Callable[[str], list[str]]) -> set[str]:
    """`changed`, and all that uses it through any number of steps. `users` holds those of each name."""
    found = set(changed)
    waiting = list(found)
    while waiting:
        for name in names_of(waiting.pop()):
            waiting += (new := users.get(name, set()) - found)
            found |= new
    return found


def _is_test(path: str) -> bool:
    name = os.path.basename(path)
    return name.startswith("test_") or name.endswith("_test.py")


def _related(changed: set[str], tree: str) -> set[str]:
    def names_of(path: str) -> list[str]:
        """Any folder above a module may be on the import path."""
        parts = os.path.relpath(path, tree).removesuffix(".py").removesuffix(f"{os.sep}__init__").split(os.sep)
        return [".".join(parts[start:]) for start in range(len(parts))]

    users: dict[str, set[str]] = {}
    namesakes = {names_of(path)[-1].strip("_") for path in changed}
    for path in source_files(tree, ".py"):
        package = os.path.relpath(path, tree).split(os.sep)[:-1]
        for module in {*_imported(text_of(path), package), ".".join(package)}:
            parts = module.split(".")
            for end in range(1, len(parts) + 1):  # importing a module runs the packages above it
                users.setdefault(".".join(parts[:end]), set()).add(path)
        stem = os.path.basename(path).removesuffix(".py")
        if _is_test(path) and any(f"_{name}_" in f"_{stem}_" for name in namesakes):
            changed = changed | {path}
    return reaching(changed, users, names_of)


def _imported(text: str, package: list[str]) -> Iterable[str]:
    yield from re.findall(_DOTTED_TEXT, text)
    for origin, names in re.findall(_IMPORT, text):
        dots = len(origin) - len(origin.lstrip("."))
        above = package[: len(package) - dots + 1] if dots else []
        for name in re.findall(r"[\w.*]+", names):
            yield ".".join(filter(None, (*above, origin.lstrip("."), name)))
