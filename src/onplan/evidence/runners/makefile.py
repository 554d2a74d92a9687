"""The recipes that a call of make runs, read from the text. (`make -n` would run `$(shell ...)`.)"""

from __future__ import annotations

import os
import re

from onplan.evidence.runners.files import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from onplan.evidence.runners.calls import Call

_NAMES = ("GNUmakefile", "makefile", "Makefile")
_VALUED = ("-C", "--directory", "-f", "--file")
_VARIABLE = r"(?:(?:export|override)\s+)*([\w.-]+)\s*([:?+!]*)=\s*(.*)"
_RULE = r"([^:=#\t][^:=#]*)::?(?!=)([^;#]*)(?:;(.*))?"


class Makefile:
    def __init__(self, folder: str, name: str = "") -> None:
        self.folder = folder
        self.name = name or next((each for each in _NAMES if each in _names_in(folder)), "")
        self.text = ""
        self.is_fully_read = True
        self.variables = {"MAKE": "make", "CURDIR": folder, "SHELL": "/bin/sh"}
        self.needs: dict[str, list[str]] = {}
        self.recipes: dict[str, list[str]] = {}
        self._read(self.name, depth=3)

    def expand(self, text: str, depth: int = 6) -> str:
        def value(match: re.Match[str]) -> str:
            if match[0] == "$$":
                return "$"
            known = self.variables.get(match[1], "")
            return self.expand(known, depth - 1) if depth and len(text) < 10_000 else ""

        return re.sub(r"\$\$|\$[({]([\w.-]+)[)}]", value, text)

    def lines(self, target: str, seen: set[str]) -> Iterator[str]:
        if target not in seen and len(seen) < 200:
            seen.add(target)
            for needed in self.needs.get(target, ()):
                yield from self.lines(needed, seen)
            for line in self.recipes.get(target, ()):
                yield self.expand(line).lstrip("@-+ \t")

    def _read(self, name: str, depth: int) -> None:
        text = text_of(self.folder, name)
        self.text += text
        targets: list[str] = []
        for line in text.replace("\\\n", " ").splitlines():
            if line.startswith("\t"):
                for target in targets:
                    self.recipes.setdefault(target, []).append(line)
            elif match := re.match(r"[-s]?include\s+(.*)", line):
                for included in self.expand(match[1]).split():
                    self.is_fully_read &= depth > 0 and "$" not in included and "*" not in included
                    if depth:
                        self._read(included, depth - 1)
            elif match := re.match(_VARIABLE, line.strip()):
                variable, operator, value = match[1], match[2], match[3].partition("#")[0].strip()
                if operator == "+":
                    value = f"{self.variables.get(variable, '')} {value}"
                if operator != "?" or variable not in self.variables:
                    self.variables[variable] = value
            elif match := re.match(_RULE, line):
                targets = self.expand(match[1]).split()
                for target in targets:
                    self.needs.setdefault(target, []).extend(self.expand(match[2]).split())
                    if match[3]:
                        self.recipes.setdefault(target, []).append(match[3])


def makefile_of(call: Call) -> tuple[Makefile, list[str]]:
    """With the targets that the call asks for."""
    folder = os.path.normpath(os.path.join(call.folder, *call.values("-C", "--directory")))
    makefile = Makefile(folder, next(iter(call.values("-f", "--file")), ""))
    operands = list(call.operands(_VALUED).values())
    makefile.variables.update(word.partition("=")[::2] for word in operands if "=" in word)
    first = makefile.variables.get(".DEFAULT_GOAL") or next((t for t in makefile.needs if t[0] not in ".%"), "")
    return makefile, [word for word in operands if "=" not in word and not word.isdigit()] or [first]


def _names_in(folder: str) -> list[str]:
    """As they are spelled, also where the file system ignores case."""
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []
