"""A task whose change takes an earlier task's work away. Unless that was meant, the earlier one is open again."""

from __future__ import annotations

from onplan.core.facts import Rechecked, Superseded
from onplan.core.findings import Finding
from onplan.core.text import some
from onplan.project import work
from onplan.system.git import Git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.proof import Work
    from onplan.core.verdict.judge import Gathered
    from onplan.ops.gather import Span
    from onplan.project.checker import Checker


def record_what_was_meant(checker: Checker, gathered: Gathered, span: Span) -> None:
    """Work that was moved or asked to be removed stays done. So does, with a flag, what was undone to mend a task."""
    project, standing = checker.project, checker.standing
    progress, changed = standing.progress, set(gathered.changed)
    samples = {key: data["work"]["before"] for key, data in progress.tasks.items() if "work" in data}
    touched = [key for key, files in samples.items() if not changed.isdisjoint(files)]
    if not (
        gone := work.absent(project, progress, standing.keys) | work.absent(project, progress, touched, every=True)
    ):
        return
    whole = checker.code.change(span.before, span.after)
    files = whole.files if whole else ()
    has_moved = not {file.before for file in files if not file.after}.isdisjoint(file.after for file in files)
    is_asked = has_moved or any(work.may_take_files_away(standing.tasks[at].text) for at in gathered.claimed)
    tasks = ((standing.tasks[at].id, standing.task_progress(at)) for at in gathered.claimed)
    mended = [name for name, task in tasks if task.finished_before and task.failed_check and gathered.explanation]
    for key, state in zip(standing.keys, standing.states, strict=True):
        if key not in gone or state != "done":
            continue
        if key in standing.elsewhere and not _was_here(checker, gathered, gone[key]):
            continue
        is_rewritten = not work.is_exactly_undone(project, gone[key]) and _had_it(checker, gathered, gone[key])
        if is_asked or is_rewritten:
            project.record(standing.id, Superseded(), key)
        elif mended and gone[key].before.keys() <= {file.path for file in files}:
            text = f"its change was undone to mend task {some(mended)}"
            flag = Finding(kind="no_change", text=text, subject=key, explanation=gathered.explanation)
            proof = standing.progress.task(key).proof
            proof = proof.replace(witnesses=(), flags=[*proof.flags, flag])
            project.record(standing.id, Rechecked(proof=proof, evidence="unverified"), key)
            project.record(standing.id, Superseded(), key)


def _was_here(checker: Checker, gathered: Gathered, done: Work) -> bool:
    """Work that is on another branch too has been taken away here, if this branch had it or descends from that."""
    project = checker.project
    is_merged = Git(project.tree, "merge-base", "--is-ancestor", f"refs/heads/{done.branch}", "HEAD").succeeds()
    return (is_merged and done.tree == project.linked_tree) or _had_it(checker, gathered, done)


def _had_it(checker: Checker, gathered: Gathered, done: Work) -> bool:
    """When the tasks were started, or in the last commit."""
    code, snapshots = checker.code, checker.code.snapshots
    starts = (checker.standing.task_progress(at).start_code for at in gathered.claimed)
    states = (state.snapshot for state in (*map(code.named, starts), code.of_commit("HEAD")) if state)
    return any(
        work.is_in(done, snapshots.identities(each, done.before) or {}, snapshots.code(each).read(list(done.before)))
        for each in states
    )
