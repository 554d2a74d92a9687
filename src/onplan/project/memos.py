"""Working memory, kept beside the events. It proves nothing, and each kind of memo has one shape."""

from __future__ import annotations

from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Generic, TypeVar

    from onplan.project.project import Project

    T = TypeVar("T")
    R = TypeVar("R", bound=Record)
else:
    T, Generic = "T", {"T": object}  # importing `typing` would slow every hook


class Memo(Generic[T]):
    """`name` is the start of its keys in the ledger. What follows says which plan or holder is meant."""

    def __init__(
        self, name: str, decode: Callable[[Any], T], encode: Callable[[T], object] = lambda value: value
    ) -> None:
        self._name, self._decode, self._encode = name, decode, encode

    def get(self, project: Project, which: str = "") -> T | None:
        data = project.ledger.memo(self._name + which) if project.has_ledger else None
        return None if data is None else self._decode(data)

    def set(self, project: Project, value: T | None, which: str = "") -> None:
        """None forgets."""
        project.ledger.set_memo(self._name + which, None if value is None else self._encode(value))

    def cache(self, project: Project, value: T, which: str = "") -> None:
        """For a value that only saves time."""
        project.ledger.cache(self._name + which, self._encode(value))


def record_memo(name: str, kind: type[R]) -> Memo[R]:
    return Memo(name, kind.from_data, kind.to_data)


def records_memo(name: str, kind: type[R]) -> Memo[dict[str, R]]:
    """Several records, each under a name."""
    return Memo(
        name,
        lambda data: {key: kind.from_data(each) for key, each in data.items()},
        lambda records: {key: each.to_data() for key, each in records.items()} or None,
    )


# Those that every hook looks at are here, so that asking costs no import. The others are beside their users.


class Touch(Record):
    """A session is about to run a tool that names the plan file, which then held these ticks."""

    session: str
    subagent: str
    tree: str
    claims: Sequence[str]  # the tasks' marks that onplan did not write
    ticked: int  # boxes of any kind
    open: int
    moves: int


TOUCHES = records_memo("touches", Touch)  # by plan


class Loop(Record):
    """A planning session."""

    plan: str
    path: str
    mode: str
    session: str = ""
    card_shown: bool = False


LOOP = record_memo("planning", Loop)


class Heartbeat(Record):
    stamp: int  # milliseconds since the epoch


HEARTBEATS = record_memo("published:", Heartbeat)  # by plan, once it is published
# The host whose hook last saw `done` in a session that no plan knows, and when.
FINISHING: Memo[tuple[str, float]] = Memo("finishing", tuple)
CHOSEN = Memo("chosen", str)  # the plan that commands mean: by linked worktree, and for the project


class Proposed(Record):
    """A session has put a plan to the person in its host's plan mode."""

    session: str
    at: float
    cleared: bool = False


PROPOSED = record_memo("proposal", Proposed)
CLEARED: Memo[dict[str, tuple[str, float]]] = Memo("cleared", dict)  # by host process: the session, and when
