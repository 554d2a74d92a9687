"""Checking a ledger against its own hashes."""

from __future__ import annotations

from collections.abc import Iterator

from onplan.core.errors import LedgerError
from onplan.core.event import Event
from onplan.store import replay
from onplan.store.ledger import Ledger


def chained_events(ledger: Ledger) -> Iterator[Event]:
    """Every event in order, up to the first that breaks the chain, which raises."""
    return (ledger.event_in(row) for rows in replay.chained_rows(ledger.db) for row in rows)


def fault(ledger: Ledger) -> str:
    """What is wrong with the ledger, or nothing."""
    ledger.db.run("BEGIN")  # one view of events and progress, while others write
    try:
        folded = replay.folded(ledger.db, replay.chained_rows(ledger.db))
        for plan in {*folded, *(entry.id for entry in ledger.plans())}:
            if ledger.progress(plan) != folded.get(plan):
                raise ledger.db.corrupt(f"the state of {plan} does not follow from its events")
    except LedgerError as error:
        return str(error)
    finally:
        ledger.db.rollback()
    return ""
