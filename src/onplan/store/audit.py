"""Checking a ledger against its own hashes."""

from __future__ import annotations

from collections.abc import Iterator

from onplan.core.errors import LedgerError, OnplanError
from onplan.core.event import GENESIS, Event
from onplan.core.fold import fold
from onplan.core.progress import Progress, new_progress
from onplan.store.ledger import Ledger


def chained_events(ledger: Ledger) -> Iterator[Event]:
    """Every event in order, up to the first that breaks the chain, which raises."""
    seq, prev = 0, GENESIS
    for event, data in ledger.as_stored():
        if (event.seq, event.prev, event.hash) != (seq + 1, prev, event.expected_hash(data)):
            raise ledger.db.corrupt(f"the hash chain breaks at event {seq + 1}")
        seq, prev = event.seq, event.hash
        yield event


def fault(ledger: Ledger) -> str:
    """What is wrong with the ledger, or nothing."""
    folded: dict[str, Progress] = {}
    ledger.db.run("BEGIN")  # one view of events and progress, while others write
    try:
        for event in chained_events(ledger):
            if event.plan not in folded:
                folded[event.plan] = new_progress(event.plan)
            fold(folded[event.plan], event)
        for plan in {*folded, *(entry.id for entry in ledger.plans())}:
            if ledger.progress(plan) != folded.get(plan):
                return str(ledger.db.corrupt(f"the state of {plan} does not follow from its events"))
    except LedgerError as error:
        return str(error)
    except (OnplanError, AttributeError, TypeError) as error:
        return str(ledger.db.corrupt(f"an event breaks the rules: {error}"))
    finally:
        ledger.db.rollback()
    return ""
