"""Turns a check into a script that means what the check would mean pasted into bash, and cannot pass falsely."""

from __future__ import annotations

import os
import sys

from onplan.system.process import find_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def as_script(command: str, *, project_paths: Sequence[str], tree: str) -> str:
    """The text for `bash -c`. A path into one of `project_paths` leads into `tree`, the work tree being judged."""
    is_elsewhere = any(path != tree for path in project_paths)
    is_compound = "|" in command.replace("||", "") or "\n" in command.strip()
    if not (is_elsewhere or is_compound):
        return command
    has_bash = bool(find_program("bash", os.environ))
    if is_elsewhere and (has_bash or sys.platform != "win32"):
        from onplan.evidence.relocation import relocated

        command = relocated(command, project_paths, tree)
    if is_compound and has_bash:
        from onplan.evidence.strictness import strict

        command = strict(command)
    return command
