"""A lock between processes that the system frees when its holder dies. SQLite makes it portable."""

from __future__ import annotations

import os
import sqlite3


def take_lock(path: str, patience: float) -> sqlite3.Connection | None:
    """Close the result to release it. None if another held it for `patience` seconds."""
    try:
        return _take(path, patience)
    except sqlite3.DatabaseError:  # a lock's file is empty, so whatever has got into it can go
        os.truncate(path, 0)
        return _take(path, patience)


def _take(path: str, patience: float) -> sqlite3.Connection | None:
    lock = sqlite3.connect(path, timeout=patience, isolation_level=None)
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError:
        lock.close()
        return None
    return lock
