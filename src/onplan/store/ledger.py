"""The append-only record, the progress folded from it, and the working memory kept beside it."""

from __future__ import annotations

import time

from onplan.core import quick_json
from onplan.core.errors import LedgerError
from onplan.core.event import GENESIS, Event
from onplan.core.hashing import canonical, digest
from onplan.core.progress import Progress, new_progress
from onplan.core.record import Record
from onplan.core.session import Session
from onplan.store.database import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence
    from typing import Any, Protocol, Self

    from onplan.core.facts import Fact

    class Subscriber(Protocol):
        def before_commit(self, plans: Collection[str]) -> None:
            """Inside the transaction, with the plans whose state, contract, sessions or file it changed."""

        def after_commit(self, advanced: Sequence[Progress]) -> None:
            """With the plans that gained events."""


_COLUMNS = ("seq", "at", "plan", "task", "kind", "author", "data", "prev", "hash")


class PlanEntry(Record):
    id: str
    path: str
    state: str
    contract: str


class Ledger:
    """`with ledger:` is a write transaction. It nests, and an exception undoes all of it."""

    def __init__(self, path: str, patience: float, subscriber: Subscriber | None = None) -> None:
        self.db = Database(path, patience)
        self._subscriber = subscriber
        self._depth = 0
        self._advanced: dict[str, Progress] = {}
        self._changed: set[str] = set()
        self._tasks_read: dict[str, tuple[str, Any]] = {}  # by plan: as stored, and decoded

    def migrate(self) -> None:
        self.db.migrate(self._refold)

    def _refold(self) -> None:
        from onplan.store import replay

        for progress in replay.folded(self.db, replay.every_row(self.db)).values():
            self._save_progress(progress)

    def __enter__(self) -> Self:
        if not self._depth:
            self.db.begin()
        self._depth += 1
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._depth > 1:
            self._depth -= 1
            return
        try:
            if kind is None:
                if self._subscriber and self._changed:
                    self._subscriber.before_commit(sorted(self._changed))
                for progress in self._advanced.values():
                    self._save_progress(progress)
                self.db.run("COMMIT")
        finally:
            advanced, self._advanced, self._changed, self._depth = list(self._advanced.values()), {}, set(), 0
            self.db.rollback()
        if kind is None and advanced and self._subscriber:
            self._subscriber.after_commit(advanced)

    def append(self, plan: str, task: str, author: str, fact: Fact) -> Event:
        from onplan.core.transitions import require_legal

        with self:
            require_legal(self.progress(plan) or new_progress(plan), task, fact.KIND)
            seq, prev = self.head()
            at, data = time.time_ns() // 1_000_000, quick_json.loads(canonical(fact.event_data()))
            event = Event(seq=seq + 1, at=at, plan=plan, task=task, kind=fact.KIND, author=author, data=data, prev=prev)
            event.hash = event.expected_hash()
            self.insert(event)
        return event

    def note_change(self, plan: str) -> None:
        """Tells the subscriber of a change that is no event."""
        self._changed.add(plan)

    def insert(self, event: Event) -> None:
        """Adds an event that is already chained, and folds it into its plan's progress."""
        from onplan.core.fold import fold

        progress = self.progress(event.plan) or new_progress(event.plan)
        is_new, before = not progress.last_event, (progress.state, progress.contract)
        fold(progress, event)
        self._advanced[event.plan] = progress
        if is_new or before != (progress.state, progress.contract):
            self.note_change(event.plan)
        row = {**vars(event), "data": canonical(event.data)}
        self.db.run("INSERT INTO events VALUES (?,?,?,?,?,?,?,?,?)", [row[name] for name in _COLUMNS])

    def head(self) -> tuple[int, str]:
        rows = self.db.run("SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1")
        return rows[0] if rows else (0, GENESIS)

    def hash_at(self, seq: int) -> str:
        return next((row[0] for row in self.db.run("SELECT hash FROM events WHERE seq = ?", [seq])), "")

    def events(
        self,
        plan: str | None = None,
        *,
        task: str | None = None,
        kinds: Sequence[str] = (),
        after: int = 0,
        newest: int | None = None,
        backwards: bool = False,
    ) -> Iterator[Event]:
        """Matching events in order, each read when it is asked for; with `newest`, only that many from the end."""
        tests: dict[str, object] = {"seq > ?": after, "plan = ?": plan, "task = ?": task}
        given = {test: value for test, value in tests.items() if value is not None}
        where = [*given, f"kind IN ({','.join('?' * len(kinds))})"] if kinds else list(given)
        # Left to itself SQLite avoids a sort, and walks a plan's whole history for a few events.
        index = "task" if task is not None else "kind" if kinds else "plan"
        source = "events" if plan is None else f"events INDEXED BY events_by_{index}"
        query = f"SELECT * FROM {source} WHERE {' AND '.join(where)}"
        from_the_end = f"{query} ORDER BY seq DESC LIMIT {-1 if newest is None else min(newest, 1 << 62):d}"
        in_order = f"{query if newest is None else f'SELECT * FROM ({from_the_end})'} ORDER BY seq"
        return map(self.event_in, self.db.stream(from_the_end if backwards else in_order, [*given.values(), *kinds]))

    def kinds_after(self, seq: int) -> set[str]:
        return {row[0] for row in self.db.run("SELECT DISTINCT kind FROM events NOT INDEXED WHERE seq > ?", [seq])}

    def latest_runs(self, plan: str, after: int = 0) -> list[Event]:
        """For each check, its last whole run that speaks for finished work: a pass, or one of the whole plan."""
        query = (
            "SELECT * FROM events WHERE seq IN (SELECT max(seq) FROM events INDEXED BY events_by_kind "
            "WHERE plan = ? AND kind = 'checked' AND seq > ? AND json_valid(data) "
            "AND (json_extract(data, '$.passed') OR json_extract(data, '$.stage') IN ('closing', 'verify') "
            "OR json_extract(data, '$.has_only_old_failures')) "
            "AND NOT coalesce(json_extract(data, '$.is_partial'), 0) "
            "AND json_extract(data, '$.stage') IS NOT 'baseline' "
            "GROUP BY json_extract(data, '$.command'))"
        )
        return list(map(self.event_in, self.db.run(query, [plan, after])))

    def event_in(self, row: Sequence[Any]) -> Event:
        fields = dict(zip(_COLUMNS, row, strict=True))
        fields["data"] = self._decode(row[6])
        return Event.from_data(fields)

    def plans(self) -> list[PlanEntry]:
        """Every plan, oldest first."""
        rows = self.db.run("SELECT id, path, state, contract FROM plans ORDER BY rowid")
        entries = {row[0]: PlanEntry(id=row[0], path=row[1], state=row[2], contract=row[3]) for row in rows}
        for plan in self._advanced.values():
            entries[plan.id] = PlanEntry(id=plan.id, path=plan.path, state=plan.state, contract=plan.contract)
        return list(entries.values())

    def progress(self, plan: str) -> Progress | None:
        if plan in self._advanced:
            return self._advanced[plan]
        rows = self.db.run("SELECT progress, tasks FROM plans WHERE id = ?", [plan])
        if not rows:
            return None
        data, text = self._decode(rows[0][0]), rows[0][1]
        if self._tasks_read.get(plan, ("",))[0] != text:
            self._tasks_read[plan] = text, self._decode(text)
        tasks = self._tasks_read[plan][1]
        if not (isinstance(data, dict) and isinstance(tasks, dict) and {"id", "done_code"} <= data.keys()):
            raise self.db.corrupt("a plan's stored state is damaged")
        return Progress.from_data({**data, "tasks": dict(tasks)})  # a copy, since folding changes it

    def _save_progress(self, plan: Progress) -> None:
        data = plan.to_data()
        tasks, (text, as_read) = data.pop("tasks"), self._tasks_read.get(plan.id, ("", None))
        text = text if tasks == as_read else quick_json.dumps(tasks)
        self.db.run(
            "INSERT INTO plans VALUES (?,?,?,?,?,?) ON CONFLICT (id) DO UPDATE SET "
            "path = excluded.path, state = excluded.state, contract = excluded.contract, "
            "progress = excluded.progress, tasks = excluded.tasks",
            [plan.id, plan.path, plan.state, plan.contract, quick_json.dumps(data), text],
        )

    def put_blob(self, value: object) -> str:
        body = canonical(value).encode()
        name = digest(body)
        with self:
            self.db.run("INSERT OR IGNORE INTO blobs VALUES (?,?)", [name, body])
        return name

    def blob(self, name: str) -> Any:
        rows = self.db.run("SELECT body FROM blobs WHERE hash = ?", [name])
        if not rows or digest(rows[0][0]) != name:
            raise self.db.corrupt("a stored contract or snapshot does not match its hash")
        return self._decode(rows[0][0])

    def session(self, session_id: str) -> Session:
        data = self._one("SELECT session FROM sessions WHERE id = ?", session_id)
        return Session.from_data(data or {"id": session_id})

    def sessions(self, plan: str, most: int = 50) -> list[Session]:
        """The sessions bound to `plan`, latest first."""
        rows = self.db.run("SELECT session FROM sessions WHERE plan = ? ORDER BY seen DESC LIMIT ?", [plan, most])
        return [Session.from_data(self._decode(row[0])) for row in rows]

    def save_session(self, session: Session) -> None:
        with self:
            values = [session.id, session.plan, time.time(), canonical(session.to_data())]
            before = self.session(session.id)
            self.db.run("INSERT OR REPLACE INTO sessions VALUES (?,?,?,?)", values)
            if (before.plan, before.told_end) != (session.plan, session.told_end):
                self._changed |= {before.plan, session.plan}

    def memo(self, key: str) -> Any:
        return self._one("SELECT value FROM memos WHERE key = ?", key)

    def set_memo(self, key: str, value: object) -> None:
        """Remembers `value`; None forgets."""
        with self:
            if value is None:
                self.db.run("DELETE FROM memos WHERE key = ?", [key])
            else:
                self.db.run("INSERT OR REPLACE INTO memos VALUES (?,?)", [key, canonical(value)])

    def cache(self, key: str, value: object) -> None:
        """A memo that only saves time, so it is worth neither a wait nor a failure."""
        if self._depth:
            self.set_memo(key, value)
            return
        try:
            self.db.begin(wait=False)
            self.db.run("INSERT OR REPLACE INTO memos VALUES (?,?)", [key, canonical(value)])
            self.db.run("COMMIT")
        except LedgerError:
            self.db.rollback()

    def _one(self, sql: str, key: str) -> Any:
        rows = self.db.run(sql, [key])
        return self._decode(rows[0][0]) if rows else None

    def _decode(self, text: str | bytes) -> Any:
        try:
            return quick_json.loads(text)
        except (TypeError, ValueError):
            raise self.db.corrupt("a row is not valid JSON") from None
