"""One entry of the ledger, and the hash that chains it to the one before."""

from __future__ import annotations

from onplan.core.hashing import canonical, digest
from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from onplan.core.facts import Fact

GENESIS = "0" * 64
THOUGHT_TYPES = ("plan", "analysis", "decision", "reflection")


class Event(Record):
    seq: int
    at: int  # milliseconds since the epoch
    plan: str
    task: str  # a key of the contract, or empty
    kind: str
    author: str
    data: dict[str, Any]
    prev: str
    hash: str = ""

    @property
    def fact(self) -> Fact:
        from onplan.core.facts import KINDS, Fact

        return KINDS.get(self.kind, Fact).from_data(self.data)

    def expected_hash(self) -> str:
        fields = [self.seq, self.at, self.plan, self.task, self.kind, self.author, self.data, self.prev]
        return digest(canonical(fields))
