"""Before any token is spent: what the checkout has that the branch lacks, and what to do about it."""

from __future__ import annotations

from onplan.core.errors import RefusedError
from onplan.core.progress import FINISHED
from onplan.core.standing import Standing
from onplan.core.text import some, word
from onplan.project.code import Code
from onplan.project.project import Project
from onplan.project.protection import protected_changes
from onplan.runner import uncommitted
from onplan.runner.branch import Branch
from onplan.runner.job import Files, Options
from onplan.runner.repository import Worktree


def work_done_elsewhere(landing: Project, standing: Standing, after: int = 0) -> dict[str, list[str]]:
    """The files changed by each finished task that no run has landed."""
    names = dict(zip(standing.keys, (task.id for task in standing.tasks), strict=True))
    events = landing.ledger.events(standing.id, kinds=["done", "submitted"], after=after)
    return {
        names[event.task]: event.data["files"]
        for event in events
        if event.data.get("files")
        and event.data.get("tree") != landing.linked_tree
        and event.task in names
        and standing.progress.task(event.task).state in ("done", "pending_verification")
    }


def survey(
    checkout: Project, landing: Project, worktree: Worktree, branch: Branch, standing: Standing, options: Options
) -> tuple[Files, list[str]]:
    """The files to carry into each worktree, and what to tell the person."""
    repository, snapshots = worktree.repository, Code(checkout, standing.progress).snapshots
    code = snapshots.take()
    assert code
    committed = snapshots.of_commit(code.head)
    change = snapshots.change(committed, code) if committed else None
    dirty = {file.path for file in change.files} if change else set(snapshots.code(code).paths())
    fork = repository.ask("merge-base", "HEAD", branch.ref)
    ahead = set(repository.changed(fork, code.head)) - set(checkout.planning_files()) if fork else set()
    landed = set(repository.changed(fork, branch.ref)) if fork else set()
    _require_earlier_work(landing, standing, branch, dirty, ahead)
    absent = [path for path in {*dirty, *ahead} if not (worktree.path / path).exists()]
    needed = {*_protected_changes(landing, standing), *uncommitted.named_by(_commands(standing, options), absent)}
    files = uncommitted.gather(repository.tree, needed - landed)
    uncommitted.lay(worktree.path, files)
    if changed := _protected_changes(landing, standing):
        raise RefusedError(
            f"protected files differ from the approval: {some(changed, 10)}. Put them back, or approve them as "
            f"they are: onplan approve {word(standing.progress.path)}"
        )
    return files, _remarks(branch, sorted(files), sorted(dirty - set(files)), ahead - set(files))


def _require_earlier_work(
    landing: Project, standing: Standing, branch: Branch, dirty: set[str], ahead: set[str]
) -> None:
    for task, paths in work_done_elsewhere(landing, standing).items():
        if missing := sorted(dirty.intersection(paths)):
            raise RefusedError(
                f"task {word(task)} is done, but its work is not committed ({some(missing)}), "
                "so the other tasks would not see it; commit it and run again"
            )
        if ahead.intersection(paths):
            raise RefusedError(
                f"task {word(task)} was done here, and {branch.name} lacks its work; first run: git merge {branch.name}"
            )


def _protected_changes(landing: Project, standing: Standing) -> list[str]:
    open_tasks = (index for index, state in enumerate(standing.states) if state not in FINISHED)
    lists = {tuple(standing.contract.plan.protect), *(tuple(standing.rules(i).protect) for i in open_tasks)}
    return [change.rpartition(" (")[0] for change in protected_changes(landing, standing, lists)]


def _commands(standing: Standing, options: Options) -> list[str]:
    checks = [check for rules in (standing.contract.plan, *standing.tasks) for check in rules.checks]
    return [*standing.contract.allowed(checks), options.setup, options.agent["command"] if options.agent else ""]


def _remarks(branch: Branch, taken: list[str], left: list[str], ahead: set[str]) -> list[str]:
    remarks = [
        (taken, f"Copied into each worktree, and left out of the commits: {some(taken)}"),
        (left, f"Uncommitted, so the agents will not see it: {some(left)}"),
        (ahead, f"You have commits that {branch.name} lacks. To build on them, stop and run: git merge {branch.name}"),
    ]
    return [text for subject, text in remarks if subject]
