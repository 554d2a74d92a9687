"""Results for each test or lint finding, from a command that is run as the user wrote it.

Most checks name no runner, so everything that reads a command closely is imported on first use.
"""

from __future__ import annotations

from onplan.evidence.runners.prepared import Prepared, Selection
from onplan.evidence.runners.table import may_reach_a_runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

__all__ = ["Prepared", "Selection", "could_not_start", "prepare", "ran_no_test", "suite_of"]


def prepare(
    command: str, folder: str, tree: str, env: Mapping[str, str], scratch: str, only: Selection | None = None
) -> Prepared:
    """How to run `command` in `folder` so that its results can be read, with paths from `tree`.

    Reports are written below `scratch`, which must last until the results have been read. One `Prepared` serves
    one run.
    """
    if not may_reach_a_runner(command, folder):
        return Prepared(command, env)
    from onplan.evidence.runners import preparing

    return preparing.prepare(command, folder, tree, env, scratch, only)


def suite_of(command: str, folder: str) -> str:
    """A key that all commands share which run one whole suite or linter from `folder`. Else nothing."""
    if not may_reach_a_runner(command, folder):
        return ""
    from onplan.evidence.runners import suites

    return suites.key_of(command, folder)


def could_not_start(output: str, status: int) -> str:
    """Why, if the check's program or runner is missing here. Else nothing."""
    if status == 0:
        return ""
    from onplan.evidence.runners import output as reading

    return reading.what_is_missing(output, status)


def ran_no_test(output: str) -> bool:
    """For a command with no results for each test: its output says that the run was empty."""
    if not output:
        return False
    from onplan.evidence.runners import output as reading

    return reading.says_no_test_ran(output)
