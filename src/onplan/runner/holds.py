"""Waiting out trouble that is no agent's fault. It holds a whole queue, since the next task would meet it too."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from onplan.runner.job import Report, first_line

LANDING = "landing"  # it can be held like a queue
_FIRST_WAIT, _GROWTH, _LONGEST_WAIT = 2, 3, 600
_RECHECK = 3600  # a reset may be misread, and a limit lifted early
# How often in a row a cause that we cannot name is tried. Where nothing has worked yet, it is likely a mistake.
_TRIES_AT_FIRST, _TRIES_LATER = 2, 8
_CAUSES = {
    "host_limit": "the host's usage limit",
    "host_outage": "an outage",
    "host_signed_out": "the host's sign-in",
    "not_started": "another try",
}


@dataclass(frozen=True)
class Hold:
    cause: str
    since: float
    until: float  # by the wall clock, which goes on while a laptop sleeps
    tries: int

    @property
    def text(self) -> str:
        begun, end = datetime.fromtimestamp(self.since), datetime.fromtimestamp(self.until)
        return f"until {end:{'%H:%M:%S' if end.date() == begun.date() else '%a %d %b %H:%M'}}, for {self.cause}"


class Holds:
    def __init__(self) -> None:
        self._holds: dict[str, Hold] = {}
        self._proven = {LANDING}  # its set-up was tried before the run began
        self._given_up: set[str] = set()
        self.hopeless = ""  # why the run should stop

    def active(self, now: float) -> dict[str, Hold]:
        return {queue: hold for queue, hold in self._holds.items() if min(hold.until, hold.since + _RECHECK) > now}

    def is_held(self, queue: str, now: float) -> bool:
        return queue in self._given_up or queue in self.active(now)

    def lift(self, queue: str, sent: float) -> None:
        """An attempt came back with no trouble. One that was sent before the trouble began says nothing of it."""
        self._proven.add(queue)
        if queue in self._holds and sent > self._holds[queue].since:
            del self._holds[queue]

    def place(self, queue: str, report: Report, sent: float, now: float, *, is_ours: bool) -> Hold | None:
        """The hold, if it is news. Only trouble on this machine can stop the run: other workers may join."""
        earlier = self._holds.get(queue)
        is_same_blow = earlier is not None and sent <= earlier.since
        tries = (earlier.tries if earlier else 0) + (not is_same_blow)
        patience = _TRIES_LATER if queue in self._proven else _TRIES_AT_FIRST
        if is_ours and report.outcome == "host_signed_out":
            self.give_up(queue, f"the host needs you to sign in, or to add credit ({first_line(report.evidence)})")
        elif is_ours and report.outcome == "not_started" and tries >= patience:
            self.give_up(queue, f"the same step failed {tries} times in a row ({first_line(report.evidence)})")
        if queue in self._given_up or (earlier and is_same_blow and report.resets_at <= earlier.until + _FIRST_WAIT):
            return None
        until = max(report.resets_at, now + min(_FIRST_WAIT * _GROWTH ** (tries - 1), _LONGEST_WAIT))
        self._holds[queue] = Hold(_CAUSES[report.outcome], now, until, tries)
        return self._holds[queue]

    def give_up(self, queue: str, why: str) -> None:
        self._given_up.add(queue)
        self.hopeless = self.hopeless or why
