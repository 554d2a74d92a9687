"""mypy, read from its output."""

from __future__ import annotations

from onplan.evidence.runners.findings import PLACE, Linter
from onplan.evidence.runners.runner import Setup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.evidence.runners.calls import Call
    from onplan.evidence.runners.runner import Job

_SAYING = r"error: (?P<message>.*?)(?:  \[(?P<rule>[\w-]+)\])?$"


class Mypy(Linter):
    name = "mypy"
    valued = "--config-file --python-version --cache-dir --platform".split()
    cosmetic = "--pretty --no-pretty --show-error-codes --no-color-output --cache-dir --no-incremental".split()
    narrowing = "-m --module -p --package -c --exclude".split()
    everything = (".", "src")
    patterns = (rf"(?m)^{PLACE % 'pyi?'}: {_SAYING}", rf"(?m)^(?P<file>[^\n:]+\.pyi?): {_SAYING}")
    lacks_a_name = r"^(?:name-defined|attr-defined|import-not-found):"
    stopped = r"errors prevented further checking|INTERNAL ERROR"

    def set_up(self, calls: Sequence[Call], job: Job) -> Setup:
        # Under `pretty`, where a message wraps depends on the digits of its line.
        return Setup(env={"MYPY_FORCE_TERMINAL_WIDTH": "2000"})


RUNNER = Mypy()
