"""Running one check."""

from __future__ import annotations

import re
import threading
import time

from onplan.checks.git import without_git_variables
from onplan.checks.process import kill_group, start_shell
from onplan.core.record import Record
from onplan.core.text import printable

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
    began = time.monotonic()
    process = start_shell(command, tree, without_git_variables(env))
    tail = bytearray()

    def drain() -> None:
        assert process.stdout
        with process.stdout as output:
            while chunk := output.read(1 << 16):
                tail[:] = (tail + chunk[-_TAIL_BYTES:])[-_TAIL_BYTES:]
                if show:
                    show(_readable(chunk[-_TAIL_BYTES:]))

    reader = threading.Thread(target=drain, daemon=True)
    timer = threading.Timer(min(timeout, threading.TIMEOUT_MAX), kill_group, [process])
    try:
        reader.start()
        timer.start()
        process.wait()
    finally:
        timer.cancel()
        kill_group(process)
        if process.stdin:
            process.stdin.close()
    seconds = time.monotonic() - began
    reader.join(1)  # a daemon that left the group may hold the pipe open
    return CheckRun(
        command=command,
        exit=process.returncode,
        seconds=round(seconds, 3),
        output=_readable(bytes(tail)),
        timed_out=seconds >= timeout,
    )


def _readable(output: bytes) -> str:
    text = output.decode(errors="replace")
    return printable(re.sub(r"\x1b\[[0-9;?]*[ -/]*[@-~]", "", text) if "\x1b" in text else text)
