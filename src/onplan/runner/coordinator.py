"""The loop of a run. The ledger says what is ready, the engine carries it out, and results land one by one."""

from __future__ import annotations

import time
from pathlib import Path

from onplan.core.errors import CheckFailedError
from onplan.core.facts import Reopened
from onplan.core.text import line, some
from onplan.project import leases, marking
from onplan.runner import settling
from onplan.runner.attempts import Attempt
from onplan.runner.context import Run
from onplan.runner.dispatching import Dispatcher
from onplan.runner.display import Row
from onplan.runner.job import first_line
from onplan.runner.preflight import work_done_elsewhere

_RENEW_SECONDS = 30
_WIND_DOWN_SECONDS = 60


class Coordinator:
    def __init__(self, run: Run) -> None:
        self._run, self._dispatcher = run, Dispatcher(run)
        self._contract = run.standing.progress.contract
        self._events_read = run.standing.progress.last_event
        self._done_elsewhere: list[str] = []
        self._renewed = time.monotonic()

    def carry_out(self) -> str:
        """Returns why it stopped early, if it did."""
        run = self._run
        while not (reason := self._must_stop()):
            self._keep_lease()
            for attempt in run.attempts:
                if not attempt.report and settling.index_of(run, attempt) is None:
                    self._abort(attempt)
            settling.collect(run)
            if not (reason := self._must_drain()):
                self._dispatcher.dispatch()
            returned = next((attempt for attempt in run.attempts if attempt.report), None)
            run.reload()
            self._show(returned)
            if returned:
                settling.settle(run, returned)
            elif run.attempts or (not reason and self._dispatcher.candidates()):
                run.engine.wait()
            elif reason or run.standing.remaining or self._close():
                break
        return reason

    def _must_stop(self) -> str:
        standing = self._run.reload()
        if self._run.interrupts.seen:
            raise KeyboardInterrupt
        if standing.progress.state in ("parked", "archived"):
            return f"the plan was {standing.progress.state}"
        if standing.progress.contract != self._contract or not standing.approved:
            return "the plan was amended"
        return ""

    def _must_drain(self) -> str:
        """Why nothing new may start, though what is under way may land."""
        run = self._run
        self._done_elsewhere += work_done_elsewhere(run.project, run.standing, self._events_read)
        self._events_read = run.standing.progress.last_event
        if self._done_elsewhere:
            return f"task {some(self._done_elsewhere)} was done outside the run, so {run.branch.name} lacks that work"
        if self._dispatcher.is_out_of_money and run.standing.remaining:
            return f"it reached its limit of ${run.options.max_cost:g}"
        return ""

    def _keep_lease(self) -> None:
        if time.monotonic() - self._renewed > _RENEW_SECONDS:
            leases.renew(self._run.project)
            self._renewed = time.monotonic()

    def _close(self) -> bool:
        """False if the closing checks reopened a task."""
        run = self._run
        if run.standing.is_enforced and not run.standing.amendment:
            log = Path(run.project.state_folder, "logs", run.standing.id, "closing.log")
            try:
                with run.interrupts.immediate():
                    run.landing.close(run.standing, log)
            except CheckFailedError as failure:
                run.display.say("warning", first_line(str(failure)))
                return False
        return True

    def _abort(self, attempt: Attempt) -> None:
        if attempt.queue == self._run.engine.me.queue:
            self._run.performer.stop(attempt.token)
        else:
            self._run.engine.cancel(attempt.token)

    def _show(self, landing: Attempt | None) -> None:
        run, standing = self._run, self._run.standing
        titles = dict(zip(standing.keys, standing.tasks, strict=True))
        rows = [
            Row(
                attempt.task,
                titles[attempt.key].title if attempt.key in titles else "",
                "checking" if attempt is landing else "to land" if attempt.report else f"attempt {attempt.number}",
                attempt.sent,
            )
            for attempt in run.attempts
        ]
        under_way = {attempt.key for attempt in run.attempts}
        rows += [
            Row(titles[key].id, line(wait.reason), "waiting", 0)
            for key, wait in run.waits.items()
            if key not in under_way and key in titles
        ]
        run.display.update(len(standing.tasks) - standing.remaining, len(standing.tasks), run.spent, rows)

    def wind_down(self) -> None:
        """Ends the agents and keeps their work. Finished attempts stay listed, for the next run to land."""
        run, give_up = self._run, time.monotonic() + _WIND_DOWN_SECONDS
        run.project.close()  # an interrupt may have cut into a transaction; the ledger opens again by itself
        for attempt in run.attempts:
            if not attempt.report:
                self._abort(attempt)
        while any(not attempt.report for attempt in run.attempts) and time.monotonic() < give_up:
            settling.collect(run)
            time.sleep(0.02)
        run.reload()
        for attempt in run.attempts:
            if attempt.report and attempt.report.outcome != "finished":
                settling.settle(run, attempt)
        self._release_claims()

    def _release_claims(self) -> None:
        """Reopening forgets a scope violation, so such a task keeps its claim, which lapses with us."""
        run, waiting = self._run, {attempt.key for attempt in self._run.attempts}
        with run.project.ledger:
            standing = run.reload()
            idle = [
                key
                for index, key in enumerate(standing.keys)
                if run.holds(index) and key not in waiting and not standing.task_progress(index).violations
            ]
            for key in idle:
                run.project.record(standing.id, Reopened(reason="the run stopped"), key)
        run.standing = marking.write_marks(run.project, standing.progress, dict.fromkeys(idle, "pending"))
