"""Turns a check into a script that means what the check would mean pasted into bash, and cannot pass falsely."""

from __future__ import annotations

import os
import sys

from onplan.system.process import find_bash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def in_tree(command: str, *, project_paths: Sequence[str], tree: str) -> str:
    """A path into one of `project_paths` leads into `tree`, the work tree being judged."""
    if all(path == tree for path in project_paths) or (sys.platform == "win32" and not _has_bash()):
        return command
    from onplan.evidence.relocation import relocated

    return relocated(command, project_paths, tree)


def as_script(command: str) -> str | list[str] | None:
    """The text for `bash -c`. On a Windows without bash it is a program that stands in, or None if that cannot."""
    if sys.platform == "win32" and not _has_bash():
        from onplan.evidence import without_bash

        stand_in = [sys.executable, "-I", "-S", "-X", "utf8", without_bash.__file__, command]
        return stand_in if without_bash.steps_of(command) else None
    is_compound = "|" in command.replace("||", "") or "\n" in command.strip()
    if not is_compound or not _has_bash():
        return command
    from onplan.evidence.strictness import strict

    return strict(command)


def _has_bash() -> bool:
    return bool(find_bash(os.environ))
