"""Claiming the tasks that are ready, and sending each out as an attempt."""

from __future__ import annotations

import os
import time
from collections import Counter
from pathlib import Path

from onplan.core.errors import PersistentBlockError, RefusedError
from onplan.core.mentions import named_files
from onplan.core.text import count
from onplan.evidence.reviewer import LEAST_DOLLARS
from onplan.ops.attempts import unlanded
from onplan.ops.start import start
from onplan.project import marking
from onplan.project.selection import slug
from onplan.runner import agents, mailbox, uncommitted
from onplan.runner.attempts import Attempt
from onplan.runner.brief import brief_for
from onplan.runner.context import Run
from onplan.runner.history import History, history_of
from onplan.runner.job import Files, Job, Report, first_line
from onplan.store.places import STATE
from onplan.system.git import GitError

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
        taken, required = {*(attempt.key for attempt in run.attempts), *refused}, set(run.required())
        return [
            index
            for index in sorted([*standing.unblocked(), *(i for i in guarded if not standing.unmet_dependencies(i))])
            if index in required
            and standing.keys[index] not in taken
            and standing.may_own(index, actor := run.actor_for(index))
            and not standing.rival(index, actor)
        ]

    def take_accepted(self) -> None:
        """What a person has accepted lands in place of a new attempt, so it needs no host and no money."""
        run, repository = self._run, self._run.performer.repository
        accepted = {event.task for event in run.project.ledger.events(run.standing.id, kinds=["accepted"])}
        for index in self.candidates() if accepted else ():
            key = run.standing.keys[index]
            work = unlanded(run.project, run.standing.id, key) if key in accepted else None
            if not (work and work.accepted and self._is_due(key)):
                continue
            commit = work.attempt.commit
            if not (base := repository.resolve(f"{commit}^")):
                run.block(key, f"the accepted commit {commit[:12]} is no longer in this repository", takes_back=True)
                run.reload()
            elif self._claim(index):
                attempt = self._attempt(index, work.attempt.child, work.attempt.attempt, "", base)
                message = f"A person accepted its changes. {work.accepted.reason}".strip()
                changed, outcome = repository.changed(base, commit), work.attempt.outcome
                attempt.report = Report(
                    "finished", message=message, commit=commit, changed=changed, accepted_as=outcome
                )
                run.attempts.add(attempt)

    def _is_due(self, key: str) -> bool:
        return key not in self._run.waits or self._run.waits[key].until <= time.monotonic()

    def dispatch(self) -> None:
        run, keys, held = self._run, self._run.standing.keys, self._run.holds.active(time.time())
        busy = Counter(attempt.queue for attempt in run.attempts)
        room = [queue for queue in (run.clerk.capacity - busy).elements() if queue not in held]
        if not room:
            return
        # Should one task be what upsets the host, the others still get their turn.
        due = sorted((at for at in self.candidates() if self._is_due(keys[at])), key=lambda at: run.troubles[keys[at]])
        for position, index in enumerate(due):
            if not room or any(attempt.alone for attempt in run.attempts) or run.interrupts.seen:
                return
            history = history_of(run.project, run.standing, index)
            if history.strikes >= run.options.strikes:
                self._give_up(index, history)
                continue
            has_conflicted = bool(history.last and history.last.outcome == "conflict")
            alone = has_conflicted and history.strikes + 1 == run.options.strikes  # its last try must not conflict
            budget = self._budget(min(len(room), len(due) - position))
            if (alone and run.attempts) or (run.options.max_cost and budget < LEAST_DOLLARS):
                return
            if not self._reaches(room[0]):
                return
            if self._claim(index):
                self._send(index, history, room.pop(0), budget, alone)

    def _budget(self, shares: int) -> float:
        """What attempts under way may still spend is set aside, so that together they keep to the limit."""
        purse = self._run.spending.purse
        reserved = sum(attempt.budget for attempt in self._run.attempts if not attempt.report)
        return (purse.dollars - reserved) / shares if purse else 0

    def _reaches(self, queue: str) -> bool:
        """Workers start from the branch on the git remote."""
        run, began = self._run, time.time()
        try:
            if queue != run.clerk.me.queue:
                with run.interrupts.immediate():
                    run.branch.share_for_workers(run.options.remote)
        except GitError as error:
            run.display.say("warning", f"{run.branch.name} could not be pushed for the workers: {error}")
            run.hold(queue, Report("host_outage"), began)
            return False
        return True

    def _give_up(self, index: int, history: History) -> None:
        run, standing = self._run, self._run.standing
        verdict = first_line(history.evidence)
        reason = f"BLOCKED:PERSISTENT after {count(history.strikes, 'strike')}: {verdict}"
        run.block(standing.keys[index], reason)
        run.standing = marking.write_marks(run.project, standing.progress, {standing.keys[index]: "pending"})
        run.say("bad", standing.tasks[index].id, reason)

    def _claim(self, index: int) -> bool:
        run, key, task = self._run, self._run.standing.keys[index], self._run.standing.tasks[index].id
        try:
            with run.acting_for(index):
                start(run.project, task, run_checks=False)
        except PersistentBlockError as block:
            if run.reload().progress.task(key).blocked_by == "merge":  # any other block leaves the candidates by itself
                self._refused[key] = run.standing.progress.pull_request
            run.waits.pop(key, None)
            run.say("bad", task, str(block))
        except RefusedError as block:
            if key not in run.waits or run.waits[key].reason != str(block):
                run.say("warning", task, str(block))
            run.back_off(key, str(block))
        else:
            return True
        return False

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
        copy, contract = self._copy_of_plan(), standing.contract
        preset, notes = agents.preset_of(options.agent), findings if findings in files else ""
        shared = [check.command for check in (*contract.checks_of(contract.plan), *contract.checks_of_project)]
        job = Job(
            token=token,
            plan=standing.id,
            task=task.id,
            title=task.title,
            attempt=number,
            base=attempt.base,
            brief=brief_for(run.project, standing, index, history, preset, next(iter(copy), ""), notes),
            checks=[*task.checks, *shared],
            constraint=history.constraint,
            agent=options.agent,
            setup=options.setup,
            timeout=options.timeout,
            budget=budget,
            log=attempt.log,
            laid=files | copy,
            planning_files=run.project.files_of_plan(standing.progress.path),
            findings=findings,
            folder=contract.folder,
            named=named_files(task.text),
        )
        is_remote = queue != run.clerk.me.queue
        run.attempts.launch(attempt, job)
        run.clerk.submit(job, queue)
        run.say("plain", task.id, f"attempt {number} started{' on a worker' if is_remote else ''}: {task.title}")
