"""The loop of a run. The ledger says what is ready, the engine carries it out, and results land one by one."""

from __future__ import annotations

import time
from contextlib import suppress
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
from onplan.runner.holds import LANDING
from onplan.runner.job import first_line
from onplan.runner.landing import StalledError
from onplan.runner.preflight import work_done_elsewhere

_RENEW_SECONDS = 30
_SAVING_SECONDS = 60  # for the agents' work here to be committed
_WORKERS_SECONDS = 2  # for a cancellation to reach the workers, and their reports to come back
_SILENCE_SECONDS = 5
_SILENCE = "The database does not answer. No attempt starts until it does, and the run keeps asking."


class Coordinator:
    def __init__(self, run: Run) -> None:
        self._run, self._dispatcher = run, Dispatcher(run)
        self._contract = run.standing.progress.contract
        self._events_read = run.standing.progress.last_event
        self._done_elsewhere: list[str] = []
        self._renewed, self._is_database_silent = time.monotonic(), False
        self._aborted: set[str] = set()
        for attempt in run.attempts:
            if not attempt.report:
                run.clerk.watch(attempt.token)

    def carry_out(self) -> str:
        """Returns why it stopped early, if it did."""
        run = self._run
        while not (reason := self._must_stop()):
            self._keep_house()
            settling.collect(run)
            self._dispatcher.take_accepted()
            if not (reason := self._must_drain()) and not self._is_database_silent:
                self._dispatcher.dispatch()
            can_land = not run.holds.is_held(LANDING, time.time())
            returned = next((attempt for attempt in run.attempts if attempt.report and can_land), None)
            run.reload()
            self._show(returned)
            if returned:
                settling.settle(run, returned)
            elif any(not attempt.report for attempt in run.attempts):
                run.clerk.wait()
            elif reason:
                break
            elif run.attempts or self._dispatcher.candidates() or not can_land:
                run.clerk.wait()
            elif run.standing.remaining or self._close():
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
        if run.spending.is_at_limit and run.required():
            return f"it reached its limit of ${run.options.max_cost:g}"
        return run.holds.hopeless

    def _keep_house(self) -> None:
        run = self._run
        if time.monotonic() - self._renewed > _RENEW_SECONDS:
            leases.renew(run.project)
            self._renewed = time.monotonic()
        for attempt in run.attempts:
            if not attempt.report and settling.index_of(run, attempt) is None:
                self._abort(attempt)
        is_silent = run.clerk.silent_for > _SILENCE_SECONDS and bool(run.options.database_url)
        if is_silent != self._is_database_silent:
            self._is_database_silent = is_silent
            run.display.say("warning", _SILENCE if is_silent else "The database answers again.")

    def _close(self) -> bool:
        """False if the closing checks reopened a task, or they or the review must be tried again."""
        run = self._run
        if run.standing.is_enforced and not run.standing.amendment:
            log = Path(run.project.state_folder, "logs", run.standing.id, "closing.log")
            try:
                with run.interrupts.immediate():
                    run.landing.close(run.standing, log)
            except CheckFailedError as failure:
                run.display.say("warning", first_line(str(failure)))
                return False
            except StalledError as error:
                settling.stall(run, error)
                return False
            return not settling.waits_for_reviewer(run)
        return True

    def _abort(self, attempt: Attempt) -> None:
        if attempt.token in self._aborted:
            return
        self._aborted.add(attempt.token)
        if attempt.queue == self._run.clerk.me.queue:
            self._run.performer.stop(attempt.token)
        else:
            self._run.clerk.cancel(attempt.token)

    def _show(self, landing: Attempt | None) -> None:
        run, standing = self._run, self._run.standing
        tasks = dict(zip(standing.keys, standing.tasks, strict=True))
        rows = [
            Row(
                attempt.task,
                tasks[attempt.key].title if attempt.key in tasks else "",
                "checking" if attempt is landing else "to land" if attempt.report else f"attempt {attempt.number}",
                attempt.sent,
            )
            for attempt in run.attempts
        ]
        under_way = {attempt.key for attempt in run.attempts}
        rows += [
            Row(tasks[key].id, line(wait.reason), "waiting", 0)
            for key, wait in run.waits.items()
            if key not in under_way and key in tasks
        ]
        rows += [Row("", hold.text, "waiting", 0) for hold in run.holds.active(time.time()).values()]
        run.display.update(standing.finished, len(standing.tasks), run.spending.dollars, rows)

    def wind_down(self) -> None:
        """Ends the agents and keeps their work. Finished attempts stay listed, for the next run to land."""
        run, began = self._run, time.monotonic()
        run.project.close()  # an interrupt may have cut into a transaction; the ledger opens again by itself
        for attempt in run.attempts:
            if not attempt.report:
                self._abort(attempt)
        while run.performer.under_way and time.monotonic() < began + _SAVING_SECONDS:
            time.sleep(0.02)
        settling.collect_own(run)
        with suppress(Exception):  # whatever failed the run may fail this too, and the next run takes these up
            while any(not each.report for each in run.attempts) and time.monotonic() < began + _WORKERS_SECONDS:
                settling.collect(run, may_fetch=False)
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
                if run.has_claim(index) and key not in waiting and not standing.task_progress(index).violations
            ]
            for key in idle:
                run.project.record(standing.id, Reopened(reason="the run stopped"), key)
        run.standing = marking.write_marks(run.project, standing.progress, dict.fromkeys(idle, "pending"))
