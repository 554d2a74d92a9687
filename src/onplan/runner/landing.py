"""Landing an attempt: its commit is put on the branch's tip in a worktree, and `done` judges the result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from onplan.core.errors import CheckFailedError, PersistentBlockError, RefusedError, ScopeError, TransientBlockError
from onplan.core.event import Event
from onplan.core.standing import Standing
from onplan.core.text import printable, some
from onplan.evidence.snapshot import Snapshot
from onplan.ops import evidence
from onplan.ops.done import done
from onplan.project import claims
from onplan.project.project import Project
from onplan.runner import carried
from onplan.runner.branch import Branch
from onplan.runner.flights import Flight
from onplan.runner.job import Files, Options, Outcome, Report, attempt_ref
from onplan.runner.repository import Worktree
from onplan.system.git import GitError
from onplan.system.process import end_of, supervise


class ConflictError(RefusedError):
    """The attempt's changes do not apply to the branch."""


_OUTCOMES: dict[type[RefusedError], Outcome] = {
    CheckFailedError: "check_failed",
    ConflictError: "conflict",
    ScopeError: "scope",
    PersistentBlockError: "scope",
    TransientBlockError: "interrupted",
}


class LandingProject(Project):
    """Moves the branch once all the evidence is in, just before the ledger calls the task done.

    A crash between the two leaves a checked commit whose task is open, which the next run recognises.
    """

    on_proof: Callable[[], None] | None = None

    def record(self, plan: str, kind: str, task: str = "", /, **data: object) -> Event:
        if kind in ("done", "submitted") and self.on_proof:
            self.on_proof()
            self.on_proof = None
            self.ledger.set_memo(f"landed:{plan}", data["commit"])
        return super().record(plan, kind, task, **data)


class Landing:
    def __init__(
        self, project: LandingProject, worktree: Worktree, branch: Branch, options: Options, checkout: Path
    ) -> None:
        self._project, self._worktree, self._branch, self._options = project, worktree, branch, options
        self._checkout = checkout
        self.carried: Files = {}

    def findings(self, standing: Standing) -> str:
        """The path of the plan's notes in any work tree, or nothing."""
        beside = Path(standing.progress.path).with_name("findings.md")
        return "" if beside.is_absolute() or beside.as_posix() == standing.progress.path else beside.as_posix()

    def files(self, standing: Standing) -> Files:
        """What lies uncommitted in a fresh worktree."""
        path = self.findings(standing)
        notes = carried.read(self._checkout, path)
        return {**self.carried, path: notes} if notes else self.carried

    def land(self, standing: Standing, flight: Flight, report: Report) -> Report:
        """A landed report's evidence is what stopped the plan from closing, if anything."""
        project, log = self._project, Path(self._project.root, flight.log)
        tip, candidate = self._branch.tip, ""
        try:
            candidate = self._merge(flight, report, tip)
            self._prepare(standing, report.changed, log)
            self._measure_from(tip, standing, flight, report)
        except RefusedError as refusal:
            return replace(report, outcome=_OUTCOMES.get(type(refusal), "failed"), evidence=str(refusal))
        ref, said = attempt_ref(standing.id, flight.token), ""
        project.on_proof = lambda: self._branch.move(tip, candidate, dropping=ref)
        try:
            self._done(flight.task, report.message, log)
        except RefusedError as refusal:
            said = str(refusal)
            if project.on_proof is not None:
                return replace(report, outcome=_OUTCOMES.get(type(refusal), "failed"), evidence=said)
        finally:
            moved, project.on_proof = project.on_proof is None, None
        if not moved:
            return replace(report, outcome="interrupted", evidence="its task was finished or skipped meanwhile")
        self.carried = {path: content for path, content in self.carried.items() if path not in report.changed}
        return replace(report, outcome="landed", commit=candidate, evidence=said)

    def close(self, standing: Standing, log: Path) -> None:
        """For a plan whose last task ended some other way than by landing."""
        self._worktree.reset(self._branch.tip)
        self._prepare(standing, [], log)
        self._done(None, "", log)

    def _done(self, task: str | None, message: str, log: Path) -> None:
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8", buffering=1) as file:
            done(self._project, task, message, show=lambda text: print(text, end="", file=file))

    def _merge(self, flight: Flight, report: Report, tip: str) -> str:
        worktree = self._worktree
        if tip == flight.base:
            worktree.reset(report.commit)
            return report.commit
        worktree.reset(tip)
        if self._branch.landing_of(flight.token, flight.base):
            return tip
        try:
            worktree.git(
                "cherry-pick", "--keep-redundant-commits", "--no-gpg-sign", "--cleanup=verbatim", report.commit
            )
        except GitError:
            if not (paths := worktree.git("diff", "-z", "--name-only", "--diff-filter=U").split("\0")[:-1]):
                raise
            clash = worktree.git("diff", "--no-color", "--no-ext-diff", "--diff-filter=U")[:1500]
            raise ConflictError(
                f"its changes conflict with work that landed meanwhile, in {some(paths, 10)}\n{printable(clash)}"
            ) from None
        return worktree.git("rev-parse", "HEAD")

    def _prepare(self, standing: Standing, changed: list[str], log: Path) -> None:
        tree, setup = self._worktree.path, self._options.setup
        carried.lay(tree, {path: each for path, each in self.files(standing).items() if path not in changed})
        if setup:
            log.parent.mkdir(parents=True, exist_ok=True)
            ended = supervise(
                setup, folder=tree, env=self._project.env, log=log, timeout=self._options.timeout, is_agent=True
            )
            if ended.status:
                raise RefusedError(f"--setup failed on the merged code\n{printable(end_of(log, 1500))}")

    def _measure_from(self, tip: str, standing: Standing, flight: Flight, report: Report) -> None:
        """Moves the task's baseline up to the tip, so that other tasks' work is not held against its scope."""
        project, index = self._project, standing.keys.index(flight.key)
        now = evidence.take(project, fingerprint=False) if self.carried or self._options.setup else None
        laid = {path: each for path, each in now.dirty.items() if path not in report.changed} if now else {}
        with project.ledger:
            standing = claims.reload(project, standing)
            claims.admit(project, standing, index)
            baseline = evidence.store(project, Snapshot(head=tip, dirty=laid))
            if baseline != standing.task_progress(index).baseline:
                project.record(
                    standing.id,
                    "started",
                    flight.key,
                    holder=project.actor.holder,
                    tree=project.linked_tree,
                    baseline=baseline,
                )
