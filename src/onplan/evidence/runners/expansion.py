"""All that a command calls, through package scripts, Makefiles and shell scripts."""

from __future__ import annotations

import os
import re

from onplan.evidence.runners.calls import call_of, calls_in
from onplan.evidence.runners.table import MAKES, PACKAGE_MANAGERS, SCRIPT_RUNNERS, SHELLS, TOOLS, load, shell_script

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.evidence.runners.calls import Call
    from onplan.evidence.runners.makefile import Makefile
    from onplan.evidence.runners.runner import Runner

_DEPTH = 6
_MOST_TEXTS = 2000


def runner_of(call: Call) -> Runner | None:
    return next((runner for runner in map(load, TOOLS.get(call.program, ())) if runner.reads(call)), None)


class Expansion:
    def __init__(self, command: str, folder: str) -> None:
        self.texts: list[str] = []  # of every script that was opened
        self.makefiles: list[Makefile] = []
        self.managers: list[Call] = []  # the calls that run package scripts
        self.calls = self._in_turn(calls_in(command, folder), is_final=True, depth=_DEPTH)

    def _in_turn(self, calls: Sequence[Call], is_final: bool, depth: int) -> list[Call]:
        found = []
        for position, call in enumerate(calls, 1):
            call = call.replace(is_final=is_final and position == len(calls))
            branches = self._opened(call) if depth and len(self.texts) < _MOST_TEXTS else []
            for branch in branches:
                inner = [each.replace(is_piped=each.is_piped or call.is_piped) for each in branch]
                found += self._in_turn(inner, call.is_final, depth - 1)
            if not branches:
                found.append(call)
        return found

    def _opened(self, call: Call) -> list[list[Call]]:
        """The calls behind this one: a list for each package of a workspace. Empty if it opens no script."""
        if call.program in PACKAGE_MANAGERS or call.program in SCRIPT_RUNNERS:
            return self._package_scripts(call)
        if call.program in MAKES:
            return self._recipes(call)
        script = call.path if "/" in call.path and call.program not in TOOLS else ""
        if call.program in SHELLS:
            script = next(iter(call.operands(("-o", "-eo", "-euo")).values()), "")
            if any(re.fullmatch(r"-\w*c\w*", word) for word in call.arguments):
                return [self._read(script, call.folder, "file")]
        text = shell_script(os.path.join(call.folder, script), call.program in SHELLS)
        return [self._read(text, call.folder, "file")] if text else []

    def _package_scripts(self, call: Call) -> list[list[Call]]:
        from onplan.evidence.runners.packages import request_of, scripts_of

        request = request_of(call)
        if not request:
            return []
        self.managers.append(call)
        passed = "".join(f" {word.raw}" for word in request.words[1:])
        branches = []
        for folder in request.folders:
            scripts = scripts_of(folder)
            texts = [
                text
                for name in request.names
                if name in scripts
                for text in (scripts.get(f"pre{name}"), scripts[name] + passed, scripts.get(f"post{name}"))
                if text
            ]
            if texts:
                branches.append([each for text in texts for each in self._read(text, folder, "package")])
            elif call.program != "npm" and (program := call_of(request.words, folder)) and program.program in TOOLS:
                branches.append([program.replace(source=call.source)])
        return branches

    def _recipes(self, call: Call) -> list[list[Call]]:
        from onplan.evidence.runners.makefile import makefile_of

        makefile, targets = makefile_of(call)
        seen: set[str] = set()
        lines = [line for target in targets for line in makefile.lines(target, seen)]
        if not lines:
            return []
        self.makefiles.append(makefile)
        self.texts.append(makefile.text)
        folder = os.path.normpath(makefile.folder)
        return [[each for line in lines for each in self._read(line, folder, "make")]]

    def _read(self, text: str, folder: str, source: str) -> list[Call]:
        self.texts.append(text)
        return [call.replace(source=source) for call in calls_in(text, folder)]
