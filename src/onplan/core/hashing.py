"""Canonical JSON, and the one hash that names contracts, snapshots and ledger events."""

from __future__ import annotations

import json
from hashlib import sha256


def canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def digest(content: str | bytes) -> str:
    return sha256(content.encode(errors="surrogatepass") if isinstance(content, str) else content).hexdigest()
