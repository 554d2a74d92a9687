"""Telling a command that runs a whole suite or linter from one that runs a part."""

from __future__ import annotations

import os

from onplan.evidence.runners.calls import calls_in
from onplan.evidence.runners.expansion import Expansion, runner_of
from onplan.evidence.runners.table import MAKES, PACKAGE_MANAGERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.evidence.runners.calls import Call

# The usual names of the scripts that check a whole project, best first.
SCRIPTS = {
    "test": ("test", "test:ci", "test:run", "test:unit"),
    "lint": ("lint", "lint:ci", "lint:check"),
    "types": ("typecheck", "type-check", "check-types", "check:types", "types:check", "test:types", "types", "tsc"),
}
_WHOLE = frozenset(name for names in SCRIPTS.values() for name in names) - {"test:unit"}


def key_of(command: str, folder: str) -> str:
    folder = os.path.realpath(folder)
    written = calls_in(command, folder)
    if len(written) != 1 or written[0].is_piped or "||" in command:
        return ""
    reached = Expansion(command, folder).calls
    # A script that only calls a runner is the same suite as that call.
    if len(reached) == 1 and (runner := runner_of(reached[0])) and (key := runner.suite(reached[0])):
        return _placed(key, reached[0].folder, folder)
    return _script_key(written[0], folder)


def _script_key(call: Call, folder: str) -> str:
    if call.program in MAKES:
        from onplan.evidence.runners.makefile import makefile_of

        makefile, targets = makefile_of(call)
        is_plain = len(targets) == 1 and not any("=" in word and word[0] != "-" for word in call.arguments)
        return _placed(f"make {targets[0]}", makefile.folder, folder) if is_plain and targets[0] in _WHOLE else ""
    if call.program in PACKAGE_MANAGERS:
        from onplan.evidence.runners.packages import request_of

        request = request_of(call)
        if not request or not request.folders or request.is_filtered or request.names[0] not in _WHOLE:
            return ""
        if any(word.text not in ("--run", "--ci", "--silent", "--watchAll=false") for word in request.words[1:]):
            return ""
        if len(request.folders) > 1:
            return f"script {request.names[0]} in every workspace"
        return _placed(f"script {request.names[0]}", request.folders[0], folder)
    return ""


def _placed(key: str, place: str, folder: str) -> str:
    place = os.path.realpath(place)
    if os.path.splitdrive(place)[0] != os.path.splitdrive(folder)[0]:
        return ""
    return key if place == folder else f"{key} in {os.path.relpath(place, folder).replace(os.sep, '/')}"
