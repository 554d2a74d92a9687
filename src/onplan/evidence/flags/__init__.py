"""Flags and notes, from the structure of a change. Parsers load only when the change holds a file that needs one."""

from __future__ import annotations

from onplan.core.findings import ChangeReading
from onplan.evidence.flags.paths import config_kind, is_test_path, language_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.evidence.change import Change

__all__ = ["is_test_path", "read_change", "with_new_tests"]


def read_change(change: Change) -> ChangeReading:
    """The change's flags and notes, what became of each test, and the files that could not be read."""
    if not any(language_name(file.path) or config_kind(file.path) for file in change.files):
        return ChangeReading()
    from onplan.evidence.flags.reading import read

    try:
        return read(change)
    except RecursionError:
        return ChangeReading(unread=["the whole change: a file in it is nested too deeply"])


def with_new_tests(path: str, before: bytes, after: bytes) -> bytes | None:
    """The old product code with the new tests, for a file that holds both. None for any other file."""
    if language_name(path) != "rust" or is_test_path(path):
        return None
    from onplan.evidence.flags.languages.rust import graft_tests

    return graft_tests(before, after)
