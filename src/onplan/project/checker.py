"""One command's round of checks: one at a time in a work tree, each run recorded, and a flake given a second chance."""

from __future__ import annotations

import os

from onplan.core.errors import InputError
from onplan.core.facts import Assessed, Checked, Rechecked
from onplan.core.hashing import digest
from onplan.core.text import line
from onplan.core.verdict import failures, witnesses
from onplan.core.verdict.failures import Known
from onplan.core.verdict.grading import evidence_of
from onplan.project import leases
from onplan.project.code import Code, is_of_format_1
from onplan.store import files
from onplan.system.lock import take_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence
    from contextlib import ExitStack
    from sqlite3 import Connection
    from typing import Self

    from onplan.core.checks import Check, Run
    from onplan.core.facts import Stage
    from onplan.core.standing import Standing
    from onplan.core.verdict.failures import CheckOutcome
    from onplan.core.verdict.judge import Verdict
    from onplan.evidence.runners import Selection
    from onplan.project.code import State
    from onplan.project.project import Project

    # Gets each check's command line as it starts, then its output as it comes.
    Show = Callable[[str], None] | None

_DEFAULT_TIMEOUT = 600.0
_LONGEST_WAIT = 7200
_INSIDE = "ONPLAN_CHECKING"  # a check that calls onplan must not wait for itself
_FLAKES_RECORDED = 20
_MOST_RERUN = 100


class Checker:
    def __init__(self, project: Project, standing: Standing, show: Show = None) -> None:
        self.project, self.standing, self.show = project, standing, show
        self.first = standing  # as the command found it
        self.code = Code(project, standing.progress)
        self.now: State | None = None  # the code as it was last looked at
        self.is_unchanged = True  # the runs of this round left the code as they found it
        self._lock: Connection | None = None
        self._runs: dict[str, Run] = {}  # on the code as it is, by suite or command
        self._known: dict[str, Known] = {}
        self._is_looked_at = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._lock:
            self._lock.close()

    def take_turn(self, patience: float = 0) -> bool:
        """Two rounds in one work tree would trip over each other, and the second can often use the first's passes."""
        project = self.project
        if not self._lock and project.env.get(_INSIDE) != project.tree:
            path = os.path.join(project.state_folder, f"checks-{digest(project.tree)[:12]}.lock")
            self._lock = take_lock(path, patience)
            return bool(self._lock)
        return True

    def take_turn_or_wait(self) -> bool:
        """Whether it had to wait."""
        if self.take_turn():
            return False
        self._set_busy(_LONGEST_WAIT)
        self.take_turn(_LONGEST_WAIT)
        self._set_busy(0)
        self.forget_look()
        return True

    def follow(self, standing: Standing) -> None:
        self.standing, self.code = standing, Code(self.project, standing.progress)

    def look(self) -> State | None:
        """The code before the checks. It is taken once, unless a check has run since."""
        if not self._is_looked_at:
            self.now, self._is_looked_at = self.code.take(), True
        return self.now

    @property
    def fingerprint(self) -> str:
        """Of the code as it was last looked at; empty where there is no git."""
        return self.now.fingerprint if self.now else ""

    def forget_look(self) -> None:
        """The code has been replaced, and not by a check."""
        self._runs.clear()
        self._is_looked_at, self.is_unchanged = False, True

    def look_again(self, own: Collection[str] = (), *, only_by_products: bool = False) -> list[str]:
        """After checks, the code that they altered. What they wrote is neither a task's change nor progress."""
        if self._is_looked_at:
            return []
        before, after = self.now, self.look()
        if not before or not after or before.fingerprint == after.fingerprint:
            return []
        if altered := self.code.note_written(before, after, own, only_by_products=only_by_products):
            self._runs.clear()
            self.is_unchanged = False
        return altered

    def outcome(
        self,
        check: Check,
        known: Known,
        stage: Stage,
        key: str = "",
        *,
        only: Selection | None = None,
        named: Collection[str] = (),
    ) -> CheckOutcome | None:
        """Runs the check, and once more if it newly fails. None if its runner cannot keep to `only`."""
        self._known[check.command] = known
        if not (run := self.run(check, stage, key, only=only)):
            return None
        first = failures.sort_failures(check, run, known, named)
        if not failures.deserves_rerun(first, {debt.test for debt in self.standing.progress.owed}):
            return first
        if self._fail_by_themselves(first, stage, key) or not (again := self._run(check, stage, key, only)):
            return first
        self._runs[self._name(check, only)] = again
        return failures.after_rerun(first, failures.sort_failures(check, again, known, named))

    def _fail_by_themselves(self, outcome: CheckOutcome, stage: Stage, key: str) -> bool:
        """Spares a whole rerun. That they pass alone would settle nothing, since a test may fail only after another."""
        from onplan.evidence.runners import Selection

        new = outcome.new
        if stage == "start" or len(new) > _MOST_RERUN or not all(each.id and each.outcome == "failed" for each in new):
            return False
        again = self._run(outcome.check, stage, key, Selection(tests=new))
        return again is not None and {each.id for each in new} <= {each.id for each in again.failures}

    def run(self, check: Check, stage: Stage, key: str = "", *, only: Selection | None = None) -> Run | None:
        """A suite that has run in this round is not run again for a check that is judged by difference."""
        name = self._name(check, only)
        earlier = self._runs.get(self._name(check, None)) or self._runs.get(name)
        is_same = earlier and (earlier.command == check.command or check.is_judged_by_difference)
        if earlier and is_same and not (earlier.cannot_start and check.is_judged_by_difference):
            return earlier
        if run := self._run(check, stage, key, only):
            self._runs[name] = run
        return run

    @staticmethod
    def _name(check: Check, only: Selection | None) -> str:
        return f"{check.suite or check.command}{' in part' if only else ''}"

    def _run(self, check: Check, stage: Stage, key: str, only: Selection | None) -> Run | None:
        if not (run := self.run_in(self.project.tree, check, only)):
            return None
        if run.cannot_start and self.project.linked_tree in self._known.get(check.command, Known()).trees:
            run = run.replace(cannot_start="")  # it has run here before, so something has broken it
        self._is_looked_at, now = False, self.now
        is_before = now and not only and (stage == "start" or self._is_as_started(check, key, now))
        fact = Checked(
            command=run.command,
            passed=run.passed,
            exit=run.exit,
            seconds=run.seconds,
            output=run.output,
            timed_out=run.timed_out,
            stage=stage,
            fingerprint=now.fingerprint if now else "",
            commit=now.snapshot.head if now else "",
            uncommitted=bool(now and now.snapshot.is_uncommitted),
            is_partial=run.is_partial,
            is_empty=run.is_empty,
            has_only_old_failures=self._has_only_old_failures(check, run),
            log=run.log,
            failed_before=witnesses.shows_failure(run) if is_before else None,
        )
        self.project.record(self.standing.id, fact, key)
        return run

    def _is_as_started(self, check: Check, key: str, now: State) -> bool:
        """Whether a task's own check has run on the code that the task started from."""
        name = self.standing.progress.task(key).start_code
        if check.is_judged_by_difference or is_of_format_1(name):
            return False
        started = self.code.named(name)
        return started is not None and started.fingerprint == now.fingerprint

    def _has_only_old_failures(self, check: Check, run: Run) -> bool:
        known = self._known.get(check.command)
        is_old = known and check.is_judged_by_difference and not failures.sort_failures(check, run, known).new
        return bool(is_old) and not run.passed and not run.cannot_start

    def run_in(self, tree: str, check: Check, only: Selection | None = None) -> Run | None:
        """Meanwhile the caller keeps its claims, and may wait for us in peace."""
        from onplan.evidence.command import Site, run_check

        project, progress, timeout = self.project, self.standing.progress, timeout_of(self.project, check)
        is_copy = tree != project.tree
        site = Site(
            tree=tree,
            folder=self.standing.contract.folder,
            checkouts=list(dict.fromkeys((project.root, project.tree, tree))),
            approved_in=progress.first_tree,
            env={**project.env, _INSIDE: project.tree},
            store=self.code.store,
            logs=os.path.join(project.state_folder, "logs", self.standing.id),
        )
        if self.show:
            where = " (in a scratch copy)" if is_copy else " (some tests)" if only else ""
            self.show(f"$ {line(check.command, 2000)}{where}\n")
        self._set_busy(timeout, check.command)
        try:
            run = run_check(site, check, timeout, only, None if is_copy else self.show)
        finally:
            self._set_busy(0, "")
        return run.replace(log=files.relative(run.log, project.tree)) if run else None

    def busy(self, seconds: float, what: str) -> ExitStack:
        """For a `with` block in which something other than a check runs."""
        from contextlib import ExitStack

        if self.show:
            self.show(f"Running {what}...\n")
        self._set_busy(seconds, what)
        (stack := ExitStack()).callback(self._set_busy, 0, "")
        return stack

    def _set_busy(self, seconds: float, command: str | None = None) -> None:
        project = self.project
        with project.ledger:
            leases.renew(project, busy_for=seconds)
            if command is not None:
                leases.set_running(project, self.standing.id, command)

    def record(self, verdict: Verdict, outcomes: Sequence[CheckOutcome], *, with_debts: bool) -> None:
        """What the round showed of the code, and of the tasks that were finished before it."""
        standing, ran = self.standing, [(each, each.run) for each in outcomes if each.run]
        with self.project.ledger as ledger:
            progress = ledger.progress(standing.id) or standing.progress
            if progress.contract != standing.progress.contract:
                return
            owed = verdict.owed if with_debts and list(verdict.owed) != list(progress.owed) else None
            if ran or owed is not None:
                assessed = Assessed(
                    fingerprint=self.fingerprint if self.is_unchanged else "",
                    fresh=verdict.fresh,
                    old={
                        each.check.command: progress.old.get(each.check.command, 0) if run.is_partial else len(each.old)
                        for each, run in ran
                    },
                    unstarted={each.check.command: run.cannot_start if each.is_set_aside else "" for each, run in ran},
                    flaky=[name or each.check.command for each, _ in ran for name in each.flaky][:_FLAKES_RECORDED],
                    owed=owed,
                )
                self.project.record(standing.id, assessed)
            for index, proof in verdict.proofs.items():
                key = standing.keys[index]
                task = progress.task(key)
                if task.state in ("done", "pending_verification") and task.proof == standing.task_progress(index).proof:
                    evidence = evidence_of(task.replace(proof=proof), key, verdict.owed)
                    self.project.record(standing.id, Rechecked(proof=proof, evidence=evidence), key)


def timeout_of(project: Project, check: Check) -> float:
    return check.timeout or seconds_from(project, "ONPLAN_CHECK_TIMEOUT", _DEFAULT_TIMEOUT)


def seconds_from(project: Project, variable: str, default: float) -> float:
    setting = project.env.get(variable, "")
    if setting and not (setting.replace(".", "", 1).isdecimal() and float(setting)):
        raise InputError(f"{variable} must be a number of seconds, not '{line(setting)}'")
    return float(setting or default)
