"""The ledger's tables. A released migration never changes; a new format appends one."""

from __future__ import annotations

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE events (
            seq INTEGER PRIMARY KEY, at INTEGER NOT NULL, plan TEXT NOT NULL, task TEXT NOT NULL,
            kind TEXT NOT NULL, author TEXT NOT NULL, data TEXT NOT NULL,
            prev TEXT NOT NULL, hash TEXT NOT NULL)""",
        "CREATE INDEX events_by_plan ON events (plan)",
        "CREATE INDEX events_by_task ON events (plan, task)",
        "CREATE INDEX events_by_kind ON events (plan, kind)",
        "CREATE TRIGGER no_update BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END",
        "CREATE TRIGGER no_delete BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END",
        # Contracts and snapshots, which events name by hash.
        "CREATE TABLE blobs (hash TEXT PRIMARY KEY, body BLOB NOT NULL)",
        # The fold of each plan's events.
        "CREATE TABLE plans (id TEXT PRIMARY KEY, path TEXT, state TEXT, contract TEXT, progress TEXT, tasks TEXT)",
        # Working memory, which proves nothing.
        "CREATE TABLE sessions (id TEXT PRIMARY KEY, plan TEXT, seen REAL, session TEXT)",
        "CREATE INDEX sessions_by_plan ON sessions (plan, seen)",
        "CREATE TABLE memos (key TEXT PRIMARY KEY, value TEXT)",
    ),
    # Format 2 keeps every event and folds them into another state. What was cached came from other readers.
    ("DELETE FROM memos WHERE key GLOB 'reading:*' OR key GLOB 'splices:*'",),
)
