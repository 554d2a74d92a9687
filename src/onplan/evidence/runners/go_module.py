"""Where a Go module keeps its packages and their tests."""

from __future__ import annotations

import os
import re

from onplan.evidence.runners.files import nearest, source_files, text_of
from onplan.evidence.runners.importers import reaching

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class Module:
    def __init__(self, folder: str) -> None:
        self.root = nearest(folder, "go.mod") or folder
        named = re.search(r'(?m)^module\s+"?([^\s"]+)', text_of(self.root, "go.mod"))
        self.name = named[1] if named else ""

    def folder_of(self, package: str) -> str:
        if self.name and f"{package}/".startswith(f"{self.name}/"):
            return os.path.normpath(os.path.join(self.root, package[len(self.name) + 1 :]))
        return ""

    def package_in(self, folder: str) -> str:
        return f"{self.name}/{os.path.relpath(folder, self.root)}".replace(os.sep, "/").removesuffix("/.")

    def importers(self, folders: Iterable[str]) -> set[str]:
        """`folders`, and those of the packages that import them through any number of steps."""
        users: dict[str, set[str]] = {}
        for path in source_files(self.root, ".go"):
            for package in re.findall(f'"({re.escape(self.name)}[^"\n]*)"', text_of(path)):
                users.setdefault(package, set()).add(os.path.dirname(path))
        return reaching(folders, users, lambda folder: [self.package_in(folder)])


def test_files(folder: str) -> list[str]:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in sorted(names) if name.endswith("_test.go")]


def test_places(folder: str) -> dict[str, tuple[str, int]]:
    """The file and line of each function in a package's test files."""
    return {
        match[1]: (path, number)
        for path in test_files(folder)
        for number, line in enumerate(text_of(path).split("\n"), 1)
        if (match := re.match(r"func (\w+)\(", line))
    }
