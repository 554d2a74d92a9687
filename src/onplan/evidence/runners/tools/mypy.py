"""mypy, read from its output."""

from __future__ import annotations

from onplan.evidence.runners.findings import PLACE, Linter

_SAYING = r"error: (?P<message>.*?)(?:  \[(?P<rule>[\w-]+)\])?$"


class Mypy(Linter):
    name = "mypy"
    valued = "--config-file --python-version --cache-dir --platform".split()
    cosmetic = "--pretty --no-pretty --show-error-codes --no-color-output --cache-dir --no-incremental".split()
    narrowing = "-m --module -p --package -c --exclude".split()
    everything = (".", "src")
    patterns = (rf"(?m)^{PLACE % 'pyi?'}: {_SAYING}", rf"(?m)^(?P<file>[^\n:]+\.pyi?): {_SAYING}")
    stopped = r"errors prevented further checking|INTERNAL ERROR"


RUNNER = Mypy()
