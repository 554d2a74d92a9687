"""What `prepare` takes and gives."""

from __future__ import annotations

from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from onplan.core.results import Result, Results


class Selection(Record):
    """The tests to run: all that any field names. Paths are from the root of the work tree."""

    paths: Sequence[str] = ()  # test files
    tests: Sequence[Result] = ()
    touched: Sequence[str] = ()  # changed files, for the tests that are related to them


class Prepared:
    """A command to run, with its whole environment."""

    def __init__(self, command: str, env: Mapping[str, str], is_selected: bool = False) -> None:
        self.command = command
        self.env = dict(env)
        self.is_selected = is_selected  # if not, it runs all that the user's command runs

    def results(self, log_path: str, status: int) -> Results | None:
        """`log_path` holds the output of this run alone. None means that only the exit status is known."""
        return None
