"""What a run of a check says of each test, or of each finding of a linter."""

from __future__ import annotations

from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    # "unloadable" is a file or package whose tests could not be imported or compiled.
    Outcome = Literal["passed", "failed", "skipped", "unloadable"]


class Result(Record):
    id: str  # the same in every run and every copy of the code: it holds no absolute path, line number or time
    outcome: Outcome
    path: str = ""  # its file, or its package's folder, from the root of the work tree
    name: str = ""  # the function's name, or the test's own title, without parameters
    line: int = 0
    message: str = ""  # why it failed
    lacked_a_name: bool = False  # it failed only because something to import or call did not exist
    is_stopped: bool = False  # it failed only because a host's sandbox refused it something


class Results(Record):
    tool: str  # such as "pytest" or "ruff"
    items: Sequence[Result]
    is_lint: bool = False  # the items are findings, so each has failed and nothing is listed as passed
    is_whole: bool = True  # false if the run ended early, so that tests which are not listed may fail too
