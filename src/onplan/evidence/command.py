"""Running one check."""

from __future__ import annotations

import re

from onplan.core.record import Record
from onplan.core.text import printable
from onplan.system.git import without_git_variables
from onplan.system.process import supervise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

DEFAULT_TIMEOUT = 600.0
_TAIL_BYTES = 4000
_NO_TESTS = (
    r"(?i)\b(?:no tests? (?:ran|found|to run|were found|files)|(?:ran|running) 0 tests|0 passing|tests:? 0\b"
    r"|collected 0 items|[1-9]\d* (?:skipped|deselected) in \d)"
)
_SOME_TESTS = r"(?im)\b(?:[1-9]\d* (?:passed|passing)|(?:ran|running) [1-9]\d* test|^ok\s+\S+\s+[\d(]\S*$)"


class CheckRun(Record):
    command: str
    exit: int
    seconds: float
    output: str  # its end
    timed_out: bool = False

    @property
    def passed(self) -> bool:
        return self.exit == 0 and not self.timed_out

    @property
    def ran_no_tests(self) -> bool:
        """Such a run exits 0 and proves nothing."""
        return bool(self.output and re.search(_NO_TESTS, self.output) and not re.search(_SOME_TESTS, self.output))


def run_check(
    command: str, tree: str, env: Mapping[str, str], timeout: float, show: Callable[[str], None] | None
) -> CheckRun:
    """`show` gets the output as it comes. Nothing that the command started is left running."""
    ended = supervise(
        command,
        folder=tree,
        env=without_git_variables(env),
        timeout=timeout,
        keep=_TAIL_BYTES,
        show=(lambda chunk: show(_readable(chunk[-_TAIL_BYTES:].decode(errors="replace")))) if show else None,
    )
    return CheckRun(
        command=command,
        exit=ended.status,
        seconds=ended.seconds,
        output=_readable(ended.output),
        timed_out=ended.how == "timed_out",
    )


def _readable(text: str) -> str:
    return printable(re.sub(r"\x1b\[[0-9;?]*[ -/]*[@-~]", "", text) if "\x1b" in text else text)
