"""The ledger's terms in a person's words."""

from __future__ import annotations

import re

PAUSES = {"waiting_user": "asked", "blocked": "said it is blocked", "pending_verification": "asked for verification"}


def plain(reason: str) -> str:
    """Without the marker by which a program tells whether waiting can clear a block."""
    return re.sub(r"\bBLOCKED:(?:PERSISTENT|TRANSIENT) ", "", reason)


def spaced(term: str) -> str:
    return term.replace("_", " ")
