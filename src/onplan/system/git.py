"""The one way to start git: it answers about the folder we name, and takes no lock that it can do without."""

from __future__ import annotations

import os
import subprocess

from onplan.core.errors import InputError
from onplan.core.text import line
from onplan.system.process import kill_group

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# Set inside git's own hooks; they would point our commands at another repository.
_MISDIRECTING = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
)


class GitError(InputError):
    """git refused or failed."""


def without_git_variables(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in _MISDIRECTING}


class Git:
    """One git command. It starts at once, so that several can run side by side."""

    def __init__(self, folder: str | os.PathLike[str], *arguments: str, env: Mapping[str, str] | None = None) -> None:
        # In a session of its own, so that no signal meant for us leaves a lock or half a ref behind.
        self._process = subprocess.Popen(
            ["git", "--no-optional-locks", *arguments],
            cwd=folder,
            env={**without_git_variables(os.environ), "GIT_TERMINAL_PROMPT": "0", **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    def output(self, feed: bytes = b"", timeout: float | None = None) -> bytes:
        try:
            output, errors = self._process.communicate(feed, timeout)
        except subprocess.TimeoutExpired:
            kill_group(self._process)
            self._process.wait()
            raise GitError(f"git did not end within {timeout} s") from None
        except KeyboardInterrupt:
            if timeout:  # it waits on the network, and nobody would be left to end it
                kill_group(self._process)
            raise
        if self._process.returncode:
            raise GitError(f"git failed: {line(errors.decode(errors='replace'), 400)}")
        return output

    def answer(self) -> str | None:
        """For a question that git may answer with no, which is None."""
        try:
            return os.fsdecode(self.output()).strip()
        except GitError:
            return None

    def succeeds(self) -> bool:
        return self.answer() is not None
