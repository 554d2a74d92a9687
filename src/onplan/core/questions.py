"""What agents have asked the person, and what was answered. A question stays until it is answered."""

from __future__ import annotations

from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Kind = Literal["waiting_user", "blocked", "pending_verification"]


class Question(Record):
    id: str  # q1, q2... within its plan
    kind: Kind
    text: str
    asker: str  # the author of its event
    session: str  # where an answer may be typed
    task: str = ""  # a key of the contract
    at: int = 0  # milliseconds since the epoch
    wants_approval: bool = False
    is_waited_for: bool = True  # its asker has done no plan work since


class Answer(Record):
    question: str  # its id
    asked: str
    text: str
    session: str  # of the asker
    seq: int  # of its event


def id_of(name: str) -> str:
    """`q3`, `Q3` and `3` all name the third."""
    return "q" + name.strip().casefold().removeprefix("q")
