"""Landing an attempt: its commit is put on the branch's tip in a worktree, and judged there as `done` would."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from onplan.core.errors import (
    CheckFailedError,
    FlagError,
    PersistentBlockError,
    RefusedError,
    ScopeError,
    TransientBlockError,
)
from onplan.core.facts import Accepted, Checked, Refused, Reopened
from onplan.core.last_word import debts_text, flag_text
from onplan.core.standing import Standing
from onplan.core.text import beginning, printable, some, word
from onplan.core.verdict.due import checks_for_tasks
from onplan.core.verdict.failures import Known
from onplan.evidence.reviewer import Purse
from onplan.ops import closing, done
from onplan.ops.gather import Span
from onplan.project import reading
from onplan.project.baseline import hurried
from onplan.project.checker import Checker
from onplan.project.marking import write_marks
from onplan.project.project import Project
from onplan.project.unmerged import LANDED
from onplan.runner import uncommitted
from onplan.runner.agents import as_reviewer
from onplan.runner.attempts import Attempt
from onplan.runner.branch import Branch
from onplan.runner.fitness import Fitness, ignored_lacks
from onplan.runner.history import history_of
from onplan.runner.job import AttemptResult, Files, Options, Report, attempt_ref
from onplan.runner.permissions import parts_of
from onplan.runner.repository import Worktree
from onplan.runner.shift import exit_text
from onplan.runner.trouble import passing_trouble_in
from onplan.system.git import GitError
from onplan.system.process import supervise


class ConflictError(RefusedError):
    """The attempt's changes do not apply to the branch."""


class SetupError(RefusedError):
    """`--setup` failed."""


class StalledError(Exception):
    """Nothing can be judged just now, through no fault of the attempt."""


_OUTCOMES: dict[type[RefusedError], AttemptResult] = {
    CheckFailedError: "check_failed",
    FlagError: "flagged",
    ConflictError: "conflict",
    ScopeError: "scope",
    PersistentBlockError: "scope",
    TransientBlockError: "interrupted",
}
_UNEXPLAINED = "The agent that `onplan run` started gave no reason."


def _explanation(project: Project, standing: Standing, attempt: Attempt, report: Report) -> str:
    """What the agent gave with `--explain`; or its last message, if its brief told of flags or an objection."""
    if report.accepted_as:
        return "(nothing; a person accepted the attempt)"
    last = history_of(project, standing, standing.keys.index(attempt.key)).last
    was_told = (last and last.outcome == "flagged") or standing.progress.task(attempt.key).objection
    return report.explanation or (report.message if was_told else "")


class Landing:
    def __init__(
        self,
        project: Project,
        worktree: Worktree,
        branch: Branch,
        options: Options,
        checkout: Path,
        purse: Purse | None,
    ) -> None:
        self._project, self._worktree, self._branch, self._options = project, worktree, branch, options
        self._checkout, self._reviewer = checkout, as_reviewer(options.agent, purse)
        self.uncommitted: Files = {}

    def findings(self, standing: Standing) -> str:
        """The path of the plan's notes in any work tree, or nothing."""
        beside = Path(standing.progress.path).with_name("findings.md")
        return "" if beside.is_absolute() or beside.as_posix() == standing.progress.path else beside.as_posix()

    def files(self, standing: Standing) -> Files:
        """What lies uncommitted in a fresh worktree."""
        path = self.findings(standing)
        notes = uncommitted.read(self._checkout, path)
        return {**self.uncommitted, path: notes} if notes else self.uncommitted

    def try_out(self, standing: Standing, required: list[int]) -> list[str]:
        """Before any agent is paid: refuses unless the checks can run here. Returns remarks for the person."""
        log = Path(self._project.state_folder, "logs", standing.id, "setup.log")
        log.unlink(missing_ok=True)
        try:
            self._prepare(standing, [], log)
        except SetupError as error:
            raise RefusedError(f"no agent was started, because in a fresh worktree {error}") from None
        with self._checker(standing, log) as checker:
            return Fitness(checker, self._worktree, required, self._options.setup).require()

    def land(self, standing: Standing, attempt: Attempt, report: Report) -> Report:
        """A landed report's evidence is what stopped the plan from closing, if anything.

        The branch moves between the verdict and its commit. A crash between the two leaves a judged commit whose
        task is open, which the next run recognises.
        """
        project, log = self._project, Path(self._project.root, attempt.log)
        tip, claimed = self._branch.tip, [standing.keys.index(attempt.key)]
        with self._checker(standing, log) as checker:
            try:
                self._run_checks_before(checker, claimed[0], log)
                candidate = self._merge(attempt, report, tip)
                self._prepare(standing, report.changed, log)
                done.take_up(checker, claimed, report.message)
                span = self._span(checker, attempt.base if candidate == tip else tip, report)
                proved = done.prove(checker, claimed, _explanation(project, standing, attempt, report), span)
                with project.ledger:
                    if done.confirm(checker, claimed):
                        raise TransientBlockError("its task was finished or skipped meanwhile")
                    self._branch.move(candidate, dropping=attempt_ref(standing.id, attempt.token))
                    LANDED.set(project, candidate, standing.id)
                    done.commit(checker, proved)
                    if report.accepted_as == "flagged" or (report.accepted_as == "ignored" and not report.changed):
                        self._accept_flags(standing.id, attempt.key)
            except RefusedError as refusal:
                if isinstance(refusal, SetupError):
                    self._set_up_tip(standing, log)
                return self._refused(standing, attempt, report, refusal)
            self.uncommitted = {path: each for path, each in self.uncommitted.items() if path not in report.changed}
            try:
                self._close(checker)
            except RefusedError as refusal:
                return replace(report, outcome="landed", commit=candidate, evidence=str(refusal))
        return replace(report, outcome="landed", commit=candidate, evidence="")

    def _refused(self, standing: Standing, attempt: Attempt, report: Report, refusal: RefusedError) -> Report:
        report = replace(report, outcome=_OUTCOMES.get(type(refusal), "failed"), evidence=str(refusal))
        if report.outcome != "check_failed":
            return report
        events = self._project.ledger.events(standing.id, task=attempt.key, kinds=["refused", "checked"])
        facts = [event.fact for event in events]
        runs = {each.command: each for each in facts if isinstance(each, Checked)}
        match [each for each in facts if isinstance(each, Refused)]:
            case [*_, last] if not last.is_strike:
                return replace(report, outcome="old_failures")
            case [*_, last] if last.failed_check in runs:
                return self._with_lacks(standing, attempt, report, runs[last.failed_check])
        return report

    def _with_lacks(self, standing: Standing, attempt: Attempt, report: Report, failed: Checked) -> Report:
        """No agent can pass a check that asks for an ignored file, unless a step before that may build it."""
        if not (lacks := ignored_lacks(self._worktree, standing.contract.folder, failed)):
            return report
        verdict, _, output = report.evidence.partition("\n")
        cause = f"git ignores {some(lacks)}, so it is there only if --setup or the check makes it"
        named = uncommitted.as_paths(uncommitted.words_in([failed.command]), standing.contract.folder)
        if self._options.setup or parts_of(failed.command)[1:] or set(lacks).isdisjoint(named):
            return replace(report, evidence=f"{verdict}; {cause}\n{output}")
        ways = f"Reopen the task and give such a --setup, or waive the check: onplan accept {word(attempt.task)}"
        return replace(report, outcome="ignored", evidence=f"{verdict}; {cause}. {ways}")

    def _accept_flags(self, plan: str, key: str) -> None:
        """They were recorded only as the work landed, and the person had seen them before."""
        progress = self._project.ledger.progress(plan)
        if progress and (flags := progress.task(key).proof.flags):
            fact = Accepted(reason="A person accepted the attempt.", flags=list(map(flag_text, flags)))
            self._project.record(plan, fact, key)

    def _set_up_tip(self, standing: Standing, log: Path) -> None:
        """Sets up the branch's tip. That has worked before, so a failure is nobody's: a registry may be down."""
        self._worktree.reset(self._branch.tip)
        try:
            self._prepare(standing, [], log)
        except SetupError as error:
            raise StalledError(str(error)) from None

    def close(self, standing: Standing, log: Path) -> None:
        """For a plan whose last task ended some other way than by landing."""
        self._set_up_tip(standing, log)
        with self._checker(standing, log) as checker:
            self._close(checker)

    def _close(self, checker: Checker) -> None:
        checker.follow(write_marks(self._project, checker.standing.progress, {}))
        if self._options.setup and not checker.standing.remaining:  # what it made is no part of the plan's change
            code = checker.code
            code.note_written(code.of_commit(self._branch.tip), code.take(), only_by_products=True)
        try:
            closing.close_if_finished(
                checker, explanation=_UNEXPLAINED, host=self._reviewer, will_retry=passing_trouble_in
            )
        except CheckFailedError:
            self._assign_debt(checker.standing)
            raise

    def _assign_debt(self, standing: Standing) -> None:
        """Only a task can be given to an agent, so what the plan owes reopens the one that it most concerns."""
        with self._project.ledger:
            standing = reading.load(self._project, standing.progress)
            finished = [key for key, state in zip(standing.keys, standing.states, strict=True) if state == "done"]
            if standing.remaining or not standing.progress.owed or not finished:
                return
            debt, last = standing.progress.owed[0], standing.progress.last_done
            holders = [
                key for key, task in zip(standing.keys, standing.tasks, strict=True) if debt.command in task.checks
            ]
            key = next(key for key in (debt.task, *reversed(holders), last, finished[-1]) if key in finished)
            reason = f"at closing, the plan owes {debts_text(standing.progress.owed)}"
            self._project.record(standing.id, Reopened(reason=reason, failed_check=debt.command), key)
        write_marks(self._project, standing.progress, {key: "pending"})

    @contextmanager
    def _checker(self, standing: Standing, log: Path) -> Iterator[Checker]:
        log.parent.mkdir(parents=True, exist_ok=True)
        with (
            log.open("a", encoding="utf-8", buffering=1) as file,
            Checker(self._project, standing, lambda text: print(text, end="", file=file)) as checker,
        ):
            yield checker

    def _run_checks_before(self, checker: Checker, index: int, log: Path) -> None:
        """A check of the task's own that fails on the tip, and passes once its commit is added, witnesses the work."""
        standing = checker.standing
        if own := [each for each in checks_for_tasks(standing, [index]) if not each.is_judged_by_difference]:
            self._set_up_tip(standing, log)
            checker.look()
            for check in own:
                checker.outcome(hurried(checker, check), Known(), "start", standing.keys[index])
            checker.forget_look()

    def _span(self, checker: Checker, base: str, report: Report) -> Span:
        """The attempt's own files alone: not other tasks' work, nor what was laid or set up in the worktree."""
        before, after = checker.code.of_commit(base), checker.look()
        change = checker.code.change(before, after)
        if change:
            own = set(report.changed)
            change = change.replace(files=[file for file in change.files if file.path in own])
        paths = report.changed  # a snapshot leaves out all that is named like a planning file
        return Span(
            before=before,
            after=after,
            change=change,
            changed=paths,
            since_start=paths,
            stays_here=False,
            has_findings=report.has_findings,
        )

    def _merge(self, attempt: Attempt, report: Report, tip: str) -> str:
        worktree = self._worktree
        if tip == attempt.base:
            worktree.reset(report.commit)
            return report.commit
        worktree.reset(tip)
        if self._branch.landing_of(attempt.token, attempt.base):
            return tip
        try:
            worktree.git(
                "cherry-pick", "--keep-redundant-commits", "--no-gpg-sign", "--cleanup=verbatim", report.commit
            )
        except GitError:
            if not (paths := worktree.git("diff", "-z", "--name-only", "--diff-filter=U").split("\0")[:-1]):
                raise
            clash = beginning(worktree.git("diff", "--no-color", "--no-ext-diff", "--diff-filter=U"), 1500)
            raise ConflictError(
                f"its changes conflict with work that landed meanwhile, in {some(paths, 10)}\n{printable(clash)}"
            ) from None
        return worktree.git("rev-parse", "HEAD")

    def _prepare(self, standing: Standing, changed: list[str], log: Path) -> None:
        tree, setup = self._worktree.path, self._options.setup
        uncommitted.lay(tree, {path: each for path, each in self.files(standing).items() if path not in changed})
        if setup:
            log.parent.mkdir(parents=True, exist_ok=True)
            ended = supervise(
                setup, folder=tree, env=self._project.env, log=log, timeout=self._options.timeout, is_agent=True
            )
            if ended.status:
                raise SetupError(exit_text("--setup", ended, log, self._options.timeout))
