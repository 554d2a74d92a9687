"""Starting git so that it answers about the folder we name and writes nothing."""

from __future__ import annotations

import os
import subprocess

from onplan.core.errors import InputError
from onplan.core.text import line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# Set inside git's own hooks; they would point our commands at another repository.
_MISDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def without_git_variables(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in _MISDIRECTING}


def begin(tree: str, *arguments: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        ["git", "--no-optional-locks", *arguments],
        cwd=tree,
        env=without_git_variables(os.environ),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def finish(process: subprocess.Popen[bytes], feed: bytes = b"") -> bytes:
    output, errors = process.communicate(feed)
    if process.returncode:
        raise InputError(f"git failed: {line(errors.decode(errors='replace'), 300)}")
    return output


def git(tree: str, *arguments: str, feed: bytes = b"") -> bytes:
    return finish(begin(tree, *arguments), feed)


def succeeds(tree: str, *arguments: str) -> bool:
    """For the questions that git answers with its exit status."""
    process = begin(tree, *arguments)
    process.communicate()
    return process.returncode == 0
