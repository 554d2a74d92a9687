"""Fuzzes the plan readers and the writing of marks. Needs `pip install atheris`.

From the root of the checkout: python -m fuzz.readers -max_total_time=600
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["onplan"]):
    from onplan.core.errors import InputError
    from onplan.formats import cursor, dependencies, inference, json_plan, markdown, read_document, survey  # noqa: F401
    from onplan.formats.dialects import labelled, numbered, plain, tables  # noqa: F401
    from onplan.formats.prepared import Prepared, prepare
    from onplan.formats.status import MARKS

from tests.formats.samples import SAMPLES, assert_round_trip, contract

NAMES = list(SAMPLES)


def read_and_write(data: bytes) -> None:
    """The first byte picks the file's name, and the second the change."""
    if len(data) < 2:
        return
    name = NAMES[data[0] % len(NAMES)]
    try:
        document = read_document(data[2:], name)
    except InputError as error:
        assert "\n" not in str(error)
        return
    tasks = document.plan.tasks
    assert len({task.id for task in tasks}) == len(tasks) == len(document.marks)
    assert not any("\n" in warning for warning in document.warnings)
    assert document.with_marks({}) == data[2:]
    changes = {data[1] // 4 % len(tasks): MARKS[data[1] % 4]}
    # onplan rereads a plan to which it would add a mark, and writes none that changes it (project/marking.py).
    if Prepared(prepare(document, changes)).only_swaps(changes) or keeps_the_plan(document, name, changes):
        assert_round_trip(document, name, changes)


def keeps_the_plan(document, name, changes):
    try:
        return contract(read_document(document.with_marks(changes), name)) == contract(document)
    except InputError:
        return False


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for number, text in enumerate(SAMPLES.values()):
            Path(corpus, str(number)).write_bytes(bytes([number, 10]) + text.encode())
        atheris.Setup([*sys.argv, corpus], read_and_write)
        atheris.Fuzz()
