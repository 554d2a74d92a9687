"""The project's code: its snapshots, how the ledger names them, and what changed between two."""

from __future__ import annotations

import os

from onplan.core.hashing import digest
from onplan.core.record import Record
from onplan.evidence.snapshots import Snapshot, Snapshots
from onplan.project.memos import Memo
from onplan.project.project import NOTES_FILES
from onplan.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from onplan.core.progress import Progress, TaskProgress
    from onplan.evidence.change import Change
    from onplan.project.project import Project

# By plan: the files that changed while checks ran, each with its id afterwards and whether it is a by-product.
_WRITTEN: Memo[dict[str, Sequence[object]]] = Memo("written:", dict)


class State(Record):
    """The code at one moment."""

    snapshot: Snapshot
    findings: str = ""  # a digest of the plan's findings file, which is no code but may be a task's whole work

    @property
    def name(self) -> str:
        """As the ledger holds it."""
        return f"{self.snapshot.head}:{self.snapshot.fingerprint}:{self.findings}"

    @property
    def fingerprint(self) -> str:
        return self.snapshot.fingerprint


def is_of_format_1(name: str) -> bool:
    """Ledger format 1 named the code by the hash of a blob, and not as `State.name` does."""
    return ":" not in name


class Code:
    """None, from any method, means that it cannot be known: there is no git, or a snapshot is lost."""

    def __init__(self, project: Project, progress: Progress) -> None:
        self._project, self._progress = project, progress
        self.linked_tree = project.linked_tree
        self.store = os.path.join(project.state_folder, "snapshots")
        self.snapshots = Snapshots(
            project.tree, self.store, [*project.planning_files(), *project.files_of_plan(progress.path)]
        )

    def take(self) -> State | None:
        snapshot = self.snapshots.take()
        return State(snapshot=snapshot, findings=self._findings()) if snapshot else None

    def named(self, name: str) -> State | None:
        if not name:
            return None
        if is_of_format_1(name):
            snapshot = self.snapshots.from_format_1(self._project.ledger.blob(name))
            return State(snapshot=snapshot) if snapshot else None
        head, fingerprint, findings = name.split(":")
        return State(snapshot=Snapshot(head=head, fingerprint=fingerprint), findings=findings)

    def of_commit(self, commit: str) -> State | None:
        snapshot = self.snapshots.of_commit(commit) if commit else None
        return State(snapshot=snapshot, findings=self._findings()) if snapshot else None

    def at_approval(self) -> State | None:
        """Another work tree never had what was uncommitted at the approval."""
        state = self.named(self._progress.first_code)
        is_here = self._progress.first_tree == self._project.linked_tree
        return state if is_here or not state else self.of_commit(state.snapshot.head)

    def at_previous_done(self, task: TaskProgress | None = None) -> State | None:
        """In this work tree. Before the first, it is the approved code; in another tree, where `task` started."""
        tree = self._project.linked_tree
        if name := self._progress.done_code.get(tree):
            return self.named(name)
        if task and task.start_code and task.tree == tree != self._progress.first_tree:
            return self.named(task.start_code)
        return self.at_approval()

    def change(self, before: State | None, after: State | None) -> Change | None:
        """Without the by-products of checks, as long as they are as the checks left them."""
        change = self.snapshots.change(before.snapshot, after.snapshot) if before and after else None
        if not change or not change.files or not (written := _WRITTEN.get(self._project, self._progress.id)):
            return change
        return change.replace(files=[each for each in change.files if [each.after, True] != written.get(each.path)])

    def paths_of(self, change: Change | None) -> list[str] | None:
        """Without code that changed while a check ran, too. It is read for flags, but no task answers for it."""
        if not change:
            return None
        written = (_WRITTEN.get(self._project, self._progress.id) if change.files else None) or {}
        return [each.path for each in change.files if [each.after, False] != written.get(each.path)]

    def changed_paths(self, before: State | None, after: State | None) -> list[str] | None:
        return self.paths_of(self.change(before, after))

    def note_written(
        self, before: State | None, after: State | None, own: Collection[str] = (), *, only_by_products: bool = False
    ) -> list[str]:
        """Remembers what changed while checks ran, except in the agent's `own` files. Returns the code among it."""
        change = self.snapshots.change(before.snapshot, after.snapshot) if before and after else None
        if not change or not change.files:
            return []
        from onplan.evidence.flags.paths import config_kind, language_name

        with self._project.ledger:
            known = _WRITTEN.get(self._project, self._progress.id) or {}
            new = (each.path for each in change.files if not each.before or known.get(each.path, ["", False])[1])
            by_products = {path for path in new if not language_name(path) and not config_kind(path)}
            written = {
                each.path: [each.after, each.path in by_products]
                for each in change.files
                if each.path not in own and (each.path in by_products or not only_by_products)
            }
            _WRITTEN.set(self._project, known | written, self._progress.id)
        return [each.path for each in change.files if each.path not in by_products]

    def _findings(self) -> str:
        folders = {os.path.dirname(self._project.plan_file(self._progress)), self._project.tree}
        paths = [path for folder in sorted(folders) if os.path.isfile(path := os.path.join(folder, NOTES_FILES[0]))]
        return digest("".join(map(files.read_own, paths)))[:12] if paths else ""
