"""Going through every event of a ledger. There may be 100,000, so they come in batches, and stay rows."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from onplan.core.errors import OnplanError
from onplan.core.event import GENESIS, Event
from onplan.core.fold import fold
from onplan.core.hashing import canonical
from onplan.core.progress import Progress, new_progress
from onplan.store.database import Database

Rows = list[tuple[Any, ...]]
_DATA = 6  # the column


def every_row(db: Database) -> Iterator[Rows]:
    return db.batches("SELECT * FROM events ORDER BY seq")


def chained_rows(db: Database) -> Iterator[Rows]:
    """Up to the first that breaks the chain, which raises."""
    from hashlib import sha256

    names = cache(lambda *parts: canonical(list(map(str, parts)))[1:-1])
    count, last = 0, GENESIS
    for rows in every_row(db):
        for seq, at, plan, task, kind, author, data, prev, own in rows:
            # What `Event.expected_hash` hashes, but with the data as it is stored.
            text = f'[{seq},{at},{names(plan, task, kind, author)},{data},"{prev}"]'
            if seq != count + 1 or prev != last or own != sha256(text.encode()).hexdigest():
                yield [row for row in rows if row[0] < seq]
                raise db.corrupt(f"the hash chain breaks at event {count + 1}")
            count, last = seq, own
        yield rows


def folded(db: Database, batches: Iterable[Rows]) -> dict[str, Progress]:
    """By plan, the progress that follows from those events."""
    plans: dict[str, Progress] = {}
    event = Event.from_data({})  # the fold keeps no event, so one will do for all
    for rows in batches:
        try:
            decoded = json.loads(f"[{','.join([row[_DATA] for row in rows])}]")
            for row, event.data in zip(rows, decoded, strict=True):
                event.seq, event.at, plan, event.task, event.kind, event.author, _, _, _ = row
                if plan not in plans:
                    plans[plan] = new_progress(plan)
                fold(plans[plan], event)
        except (OnplanError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise db.corrupt(f"an event breaks the rules: {error}") from None
    return plans
