"""The thread that talks to the engine for a run, so that a silent database holds up neither a landing nor Ctrl-C."""

from __future__ import annotations

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING

from onplan.runner.job import Job, Report
from onplan.runner.member import Member

if TYPE_CHECKING:
    from onplan.runner.engine import Engine
    from onplan.runner.roster import Roster

_POLL_SECONDS = 0.2
_LAST_ERRANDS_SECONDS = 1


class Clerk:
    def __init__(self, store: Path | Roster, me: Member, perform: Callable[[Job], Report]) -> None:
        self.me, self._store, self._perform = me, store, perform
        # Workers get tasks first, so a shared run waits to hear of them.
        self.capacity = Counter({me.queue: me.jobs} if isinstance(store, Path) else {})
        self._errands: deque[Callable[[Engine], None]] = deque()
        self._watched: set[str] = set()
        self._forgotten: set[str] = set()
        self._reports: dict[str, Report] = {}
        self._news, self._work = threading.Event(), threading.Event()
        self._answered = time.monotonic()
        self._failure: Exception | None = None
        threading.Thread(target=self._serve, daemon=True).start()

    @property
    def silent_for(self) -> float:
        return time.monotonic() - self._answered

    def watch(self, token: str) -> None:
        """An attempt that an earlier run sent."""
        self._watched.add(token)

    def submit(self, job: Job, queue: str) -> None:
        def errand(engine: Engine) -> None:
            engine.submit(job, queue)
            self._watched.add(job.token)

        self._ask(errand)

    def cancel(self, token: str) -> None:
        self._ask(lambda engine: engine.cancel(token))

    def forget(self, token: str) -> None:
        self._ask(lambda _: self._forgotten.add(token))

    def reports(self, tokens: Collection[str]) -> dict[str, Report]:
        """Of those attempts that are over."""
        if self._failure:
            raise self._failure
        return {token: report for token in tokens if (report := self._reports.get(token))}

    def wait(self) -> None:
        """Until there may be news."""
        self._news.wait(_POLL_SECONDS)
        self._news.clear()

    def close(self) -> None:
        """What is left undone is litter, or is seen to by the next run."""
        finished = threading.Event()
        if self.silent_for < _LAST_ERRANDS_SECONDS and not self._failure and (self._errands or self._forgotten):
            self._ask(self._tidy)
            self._ask(lambda _: finished.set())
            finished.wait(_LAST_ERRANDS_SECONDS)

    def _ask(self, errand: Callable[[Engine], None]) -> None:
        self._errands.append(errand)
        self._work.set()

    def _carry_out(self, job: Job) -> Report:
        report = self._reports[job.token] = self._perform(job)
        self._news.set()
        return report

    def _serve(self) -> None:
        try:
            from sqlalchemy.exc import DBAPIError

            from onplan.runner.engine import Engine  # half a second, which the run spends on its first look round

            engine = Engine(self._store, self.me, self._carry_out)
            while True:
                try:
                    self._round(engine)
                except DBAPIError:
                    time.sleep(1)  # the run sees the silence, and says so
                self._work.wait(_POLL_SECONDS)
                self._work.clear()
        except Exception as error:
            self._failure = error

    def _round(self, engine: Engine) -> None:
        while self._errands:
            self._errands[0](engine)
            self._errands.popleft()
        self._tidy(engine)
        reports, capacity = engine.reports(self._watched - set(self._reports)), engine.capacity()
        for token, report in reports.items():
            self._reports.setdefault(token, report)
        if reports or capacity != self.capacity:
            self.capacity = capacity
            self._news.set()
        self._answered = time.monotonic()

    def _tidy(self, engine: Engine) -> None:
        self._watched -= self._forgotten
        for token in engine.forget(self._forgotten):
            self._forgotten.discard(token)
            self._reports.pop(token, None)
