"""The SQLite file: opening, migrating, transactions, and its failures in plain words."""

from __future__ import annotations

import _sqlite3 as sqlite3  # the package around it only adds adapters for dates, at a twentieth of a hook's time
import os
import time
from itertools import islice

from onplan.core.errors import LedgerError
from onplan.store.files import keep_to_owner
from onplan.store.schema import MIGRATIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any

REPAIR = "a person can run `onplan repair`, which sets it aside and keeps what still verifies"
_BATCH = 200
_LOCKED = "is locked by another process; wait for it or end it, then try again"
_CANNOT_OPEN = "cannot be opened; make its folder writable and try again"
_CANNOT_LOCK = "cannot be locked, as happens on a network drive; try again, or move the project to a local disk"
_CAUSES = {
    "SQLITE_BUSY": _LOCKED,
    "SQLITE_LOCKED": _LOCKED,
    "SQLITE_FULL": "cannot be written because the disk is full; free some space and try again",
    "SQLITE_IOERR": "cannot be read or written (is the disk full?); free some space and try again",
    "SQLITE_READONLY": "is read-only; make its folder writable and try again",
    "SQLITE_CANTOPEN": _CANNOT_OPEN,
    "SQLITE_PERM": _CANNOT_OPEN,
    "SQLITE_NOMEM": "cannot be read for lack of memory; free some and try again",
    "SQLITE_PROTOCOL": _CANNOT_LOCK,
    **dict.fromkeys((f"SQLITE_IOERR_{each}" for each in ("LOCK", "RDLOCK", "SHMLOCK", "SHMMAP")), _CANNOT_LOCK),
}


class Database:
    def __init__(self, path: str, patience: float) -> None:
        """`patience` is how many seconds to wait for another writer."""
        self.path, self._patience = path, patience
        self.was_upgraded = False
        try:
            self._connection = sqlite3.connect(path, timeout=patience, isolation_level=None)
        except sqlite3.Error as error:
            raise self._explained(error) from error
        keep_to_owner(path)  # SQLite gives its journals the same rights
        self.run("PRAGMA synchronous = NORMAL")
        self.run("PRAGMA cache_size = -512")  # kilobytes; the large rows are read once

    def run(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def stream(self, sql: str, values: Sequence[object] = ()) -> Iterator[Any]:
        try:
            yield from self._connection.execute(sql, values)
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def batches(self, sql: str) -> Iterator[list[Any]]:
        """Where the file is damaged, the rows before the damage still come."""
        rows: list[Any] = []
        try:
            cursor = self._connection.execute(sql)
            while True:
                rows += islice(cursor, _BATCH)
                if not rows:
                    return
                yield rows
                rows = []
        except sqlite3.Error as error:
            yield rows
            raise self._explained(error) from error

    def flush(self) -> bool:
        """Waits until all that is committed is on the disk, which a commit does not. False if that fails."""
        try:
            # SQLite holds no lock on its log, which closing it here would release.
            with open(f"{self.path}-wal", "r+b", buffering=0) as log:
                os.fsync(log.fileno())
        except OSError as error:
            return isinstance(error, FileNotFoundError)  # without a log, each commit does wait
        return True

    def begin(self, *, wait: bool = True) -> None:
        """Takes the write lock. SQLite's own wait backs off to 100 ms, which starves a writer in a crowd."""
        deadline = time.monotonic() + (self._patience if wait else 0)
        self.run("PRAGMA busy_timeout = 25")
        try:
            self._retry("BEGIN IMMEDIATE", deadline)
        finally:
            self.run(f"PRAGMA busy_timeout = {int(self._patience * 1000)}")

    def rollback(self) -> None:
        self._connection.rollback()

    def close(self) -> None:
        self._connection.close()

    def corrupt(self, detail: str) -> LedgerError:
        return LedgerError(f"the ledger {self.path} is corrupt ({detail}); {REPAIR}")

    def _retry(self, sql: str, deadline: float) -> None:
        while True:
            try:
                self._connection.execute(sql)
            except sqlite3.Error as error:
                if _family(error) != "SQLITE_BUSY" or time.monotonic() > deadline:
                    raise self._explained(error) from error
                time.sleep(0.002)
            else:
                return

    def _version(self) -> int:
        return int(self.run("PRAGMA user_version")[0][0])

    def migrate(self, refold: Callable[[], None]) -> None:
        """Brings the file to today's format in one transaction, of which `refold` is the last step."""
        if self._version() == len(MIGRATIONS):
            return
        if self._version() > len(MIGRATIONS):
            raise LedgerError(f"the ledger {self.path} was written by a newer onplan; upgrade onplan")
        self.was_upgraded = self._version() > 0
        from onplan.store.drives import is_on_network

        # A write-ahead log lives in shared memory, which machines that share a drive do not have.
        journal = "DELETE" if is_on_network(self.path) else "WAL"
        self._retry(f"PRAGMA journal_mode = {journal}", time.monotonic() + self._patience)
        self.begin()
        try:
            for statements in MIGRATIONS[self._version() :]:
                for statement in statements:
                    self.run(statement)
            refold()
            self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")
            self.run("COMMIT")
        finally:
            self.rollback()

    def _explained(self, error: sqlite3.Error) -> LedgerError:
        cause = _CAUSES.get(getattr(error, "sqlite_errorname", "")) or _CAUSES.get(_family(error))
        return LedgerError(f"the ledger {self.path} {cause}") if cause else self.corrupt(str(error))


def _family(error: sqlite3.Error) -> str:
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
