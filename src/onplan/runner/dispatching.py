"""Claiming the tasks that are ready, and sending each out as an attempt."""

from __future__ import annotations

import os
import time
from collections import Counter
from pathlib import Path

from onplan.core.errors import PersistentBlockError, RefusedError
from onplan.core.text import count
from onplan.ops.start import start
from onplan.project import marking
from onplan.project.selection import slug
from onplan.runner import mailbox, uncommitted
from onplan.runner.attempts import Attempt
from onplan.runner.context import Run
from onplan.runner.history import History, brief_for, history_of
from onplan.runner.job import Files, Job, Report, first_line
from onplan.store.places import STATE

_LEAST_BUDGET = 0.0001
_PLAN_BYTES_COPIED = 300_000


class Dispatcher:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._refused: dict[str, object] = {}  # by task, the pull request that was linked at the time

    def candidates(self) -> list[int]:
        """The tasks that this run could start, now or after a wait."""
        run, standing = self._run, self._run.standing
        guarded = [
            index
            for index, state in enumerate(standing.states)
            if state == "blocked" and standing.task_progress(index).blocked_by == "merge"
        ]
        refused = (key for key, link in self._refused.items() if link == standing.progress.pull_request)
        taken = {*(attempt.key for attempt in run.attempts), *refused}
        return [
            index
            for index in sorted([*standing.unblocked(), *(i for i in guarded if not standing.unmet_dependencies(i))])
            if standing.keys[index] not in taken
            and standing.may_own(index, actor := run.actor_for(index))
            and not standing.rival(index, actor)
        ]

    @property
    def is_out_of_money(self) -> bool:
        limit = self._run.options.max_cost
        return bool(limit) and limit - self._run.spent < _LEAST_BUDGET

    def dispatch(self) -> None:
        run = self._run
        room = list((run.engine.capacity() - Counter(attempt.queue for attempt in run.attempts)).elements())
        if not room:
            return
        keys, now = run.standing.keys, time.monotonic()
        due = [i for i in self.candidates() if keys[i] not in run.waits or run.waits[keys[i]].until <= now]
        for position, index in enumerate(due):
            if not room or any(attempt.alone for attempt in run.attempts) or run.interrupts.seen:
                return
            history = history_of(run.project, run.standing, index)
            if history.strikes >= run.options.strikes:
                self._give_up(index, history)
                continue
            # Its last try must not lose the same race again.
            alone = (
                bool(history.last and history.last.outcome == "conflict") and history.strikes + 1 == run.options.strikes
            )
            budget = self._budget(min(len(room), len(due) - position))
            if (alone and run.attempts) or (run.options.max_cost and budget < _LEAST_BUDGET):
                return
            if self._claim(index) and not self._land_accepted(index, history):
                self._send(index, history, room.pop(0), budget, alone)

    def _budget(self, shares: int) -> float:
        """What attempts under way may still spend is set aside, so that together they keep to the limit."""
        run = self._run
        reserved = sum(attempt.budget for attempt in run.attempts if not attempt.report)
        return (run.options.max_cost - run.spent - reserved) / shares if run.options.max_cost else 0

    def _give_up(self, index: int, history: History) -> None:
        run, standing = self._run, self._run.standing
        verdict = first_line(history.evidence)
        reason = f"BLOCKED:PERSISTENT after {count(history.strikes, 'strike')}: {verdict}"
        run.block(standing.keys[index], reason)
        run.standing = marking.write_marks(run.project, standing.progress, {standing.keys[index]: "pending"})
        run.say("bad", standing.tasks[index].id, reason)

    def _claim(self, index: int) -> bool:
        run, key, task = self._run, self._run.standing.keys[index], self._run.standing.tasks[index].id
        run.project.actor = run.actor_for(index)
        try:
            with run.interrupts.immediate():
                start(run.project, task, run_checks=False)
        except PersistentBlockError as block:
            self._refused[key] = run.standing.progress.pull_request
            run.waits.pop(key, None)
            run.say("bad", task, str(block))
        except RefusedError as block:
            if key not in run.waits or run.waits[key].reason != str(block):
                run.say("warning", task, str(block))
            run.back_off(key, str(block))
        else:
            return True
        finally:
            run.project.actor = run.runner
        return False

    def _land_accepted(self, index: int, history: History) -> bool:
        """A person who clears a scope block has reviewed that commit, so it lands in place of a new attempt."""
        run, last = self._run, history.last
        repository = run.performer.repository
        if not last or last.outcome != "scope" or "scope" not in run.standing.task_progress(index).waived:
            return False
        if not (base := repository.resolve(f"{last.commit}^")):
            return False
        attempt = self._attempt(index, last.child, last.attempt, "", base)
        attempt.report = Report(
            "finished",
            message="A person accepted its changes.",
            commit=last.commit,
            changed=repository.changed(base, last.commit),
        )
        run.attempts.add(attempt)
        return True

    def _attempt(self, index: int, token: str, number: int, queue: str, base: str) -> Attempt:
        standing = self._run.standing
        task, log = standing.tasks[index], f"{STATE}/logs/{standing.id}/{token}.log"
        return Attempt(token, standing.keys[index], task.id, task.digest, number, queue, base, log, time.time())

    def _copy_of_plan(self) -> Files:
        """The text around a task often matters. A file with unapproved changes is not passed on."""
        standing = self._run.standing
        file = Path(self._run.project.plan_file(standing.progress))
        if standing.amendment or file.stat().st_size > _PLAN_BYTES_COPIED:
            return {}
        return {f"{mailbox.FOLDER}/plan{file.suffix}": uncommitted.read(file.parent, file.name)}

    def _send(self, index: int, history: History, queue: str, budget: float, alone: bool) -> None:
        run, standing, options = self._run, self._run.standing, self._run.options
        task, number = standing.rules(index), history.attempts + 1
        token = f"{slug(task.id, keep='._')[:40] or 'task'}-{number}-{os.urandom(4).hex()}"
        attempt = self._attempt(index, token, number, queue, run.branch.tip)
        attempt.budget, attempt.alone = budget, alone
        files, findings = run.landing.files(standing), run.landing.findings(standing)
        copy = self._copy_of_plan()
        job = Job(
            token=token,
            plan=standing.id,
            task=task.id,
            title=task.title,
            attempt=number,
            base=attempt.base,
            brief=brief_for(
                run.project, standing, index, history, "".join(copy), findings if findings in files else ""
            ),
            checks=list(task.checks),
            constraint=history.constraint,
            agent=options.agent,
            setup=options.setup,
            timeout=options.timeout,
            budget=budget,
            log=attempt.log,
            laid=files | copy,
            planning_files=[path for path in run.project.planning_files() if not os.path.isabs(path)],
            findings=findings,
        )
        is_remote = queue != run.engine.me.queue
        if is_remote:
            run.branch.share(options.remote)
        run.attempts.launch(attempt, job)
        run.engine.submit(job, queue)
        run.say("plain", task.id, f"attempt {number} started{' on a worker' if is_remote else ''}: {task.title}")
