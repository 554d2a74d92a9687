"""Fuzzes the readers of test runners' and linters' reports. Needs `pip install atheris`.

From the root of the checkout: python -m fuzz.results -max_total_time=600
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["onplan"]):
    from onplan.evidence.runners import preparing, table  # noqa: F401

    for tools in table.TOOLS.values():
        for tool in tools:
            table.load(tool)

from tests.runners.oddities import COMMANDS, PIECES, read_anything


def read(folder: str, data: bytes) -> None:
    """The first byte picks the command, and the second its exit status."""
    if len(data) >= 2:
        read_anything(folder, COMMANDS[data[0] % len(COMMANDS)], data[2:], data[1] % 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as project:
        Path(project, "go.mod").write_text("module a\n")
        for number in range(len(COMMANDS)):
            Path(corpus, str(number)).write_bytes(bytes([number, 1]) + "".join(PIECES).encode())
        atheris.Setup([*sys.argv, corpus], partial(read, project))
        atheris.Fuzz()
