"""A task whose change takes an earlier task's work away. Unless that was meant, the earlier one is open again."""

from __future__ import annotations

from onplan.core import traces
from onplan.core.facts import Rechecked, Reopened, Superseded
from onplan.core.findings import Finding
from onplan.core.proof import Work
from onplan.core.standing import THROWN_AWAY
from onplan.core.text import some
from onplan.project import work
from onplan.system.git import Git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from onplan.core.verdict.judge import Gathered
    from onplan.evidence.change import Change
    from onplan.ops.gather import Span
    from onplan.project.checker import Checker
    from onplan.project.code import State

_SHORTEST_FOLLOWED = 15  # a shorter bit turns up in another file by chance


def record_what_was_meant(checker: Checker, gathered: Gathered, span: Span) -> None:
    """Work that was moved, rewritten or asked to be removed stays done."""
    project, standing = checker.project, checker.standing
    if not (missing := _missing(checker, gathered)) or not (change := checker.code.change(span.before, span.after)):
        return
    starts = [checker.code.named(standing.task_progress(at).start_code) for at in gathered.claimed]
    for index, done in missing.items():
        key, place = standing.keys[index], work.place_of(project, done)
        had_it = "present" in _presence_in(checker, [*starts, checker.code.of_commit("HEAD")], done)
        if place and not (had_it or _is_merged(checker, done)):
            continue
        if _is_meant(checker, gathered, index, done, change):
            project.record(standing.id, Superseded(), key)
        elif work.presence(project, done) == "undone":
            _excuse_if_undone_to_mend(checker, gathered, key, done, change)
        elif not place and "undone" in _presence_in(checker, starts, done):  # this change has covered the loss up
            project.record(standing.id, Reopened(reason=THROWN_AWAY, is_work_gone=True), key)
        elif had_it:
            project.record(standing.id, Superseded(), key)


def _missing(checker: Checker, gathered: Gathered) -> dict[int, Work]:
    """By index, the finished tasks whose work is undone here, or is rewritten in a file of this change."""
    project, standing, changed = checker.project, checker.standing, set(gathered.changed)
    missing = work.absent(project, standing.progress, standing.keys)
    for key, data in standing.progress.tasks.items():
        if "work" in data and not changed.isdisjoint(data["work"]["before"]):
            done = Work.from_data(data["work"])
            if work.presence(project, done) != "present":
                missing[key] = done
    finished = ((at, key) for at, key in enumerate(standing.keys) if standing.states[at] == "done")
    return {at: missing[key] for at, key in finished if key in missing}


def _is_meant(checker: Checker, gathered: Gathered, index: int, done: Work, change: Change) -> bool:
    from onplan.core.reworking import asks_to_take_away

    tasks = checker.standing.tasks
    created = change.before.read([path for path, before in done.before.items() if not before])
    bits = [bit for each in done.bits.values() for bit in each]
    bits += [bit for content in created.values() for bit in traces.bits(b"", content, is_secret=lambda _: False)]
    subject = " ".join([tasks[index].title, *done.before, *bits])
    return any(asks_to_take_away(tasks[at].text, subject) for at in gathered.claimed) or _has_moved(done, bits, change)


def _has_moved(done: Work, bits: list[str], change: Change) -> bool:
    removed = {file.before for file in change.files if file.path in done.before and not file.after}
    others = {file.path: file.after for file in change.files if file.after and file.path not in done.before}
    if not removed.isdisjoint(others.values()):
        return True
    old, new = (side.read(list(others)) for side in (change.before, change.after))
    return any(
        traces.has_any(content, [bit]) and not traces.has_any(old.get(path, b""), [bit])
        for path, content in new.items()
        for bit in bits
        if len(bit) >= _SHORTEST_FOLLOWED
    )


def _excuse_if_undone_to_mend(checker: Checker, gathered: Gathered, key: str, done: Work, change: Change) -> None:
    """It stays done, with a flag."""
    project, standing = checker.project, checker.standing
    tasks = ((standing.tasks[at].id, standing.task_progress(at)) for at in gathered.claimed)
    mended = [name for name, task in tasks if task.finished_before and task.failed_check and gathered.explanation]
    if mended and done.before.keys() <= {file.path for file in change.files}:
        text = f"its change was undone to mend task {some(mended)}"
        flag = Finding(kind="no_change", text=text, subject=key, explanation=gathered.explanation)
        proof = standing.progress.task(key).proof
        proof = proof.replace(witnesses=(), flags=[*proof.flags, flag])
        project.record(standing.id, Rechecked(proof=proof, evidence="unverified"), key)
        project.record(standing.id, Superseded(), key)


def _is_merged(checker: Checker, done: Work) -> bool:
    project = checker.project
    descends = Git(project.tree, "merge-base", "--is-ancestor", f"refs/heads/{done.branch}", "HEAD")
    return done.tree == project.linked_tree and descends.succeeds()


def _presence_in(checker: Checker, states: Iterable[State | None], done: Work) -> set[str]:
    snapshots, found = checker.code.snapshots, set[str]()
    for state in filter(None, states):
        contents = snapshots.code(state.snapshot).read(list(done.before))
        blobs = snapshots.identities(state.snapshot, done.before) or {}
        found.add(traces.presence(done, contents.get, {path for path in blobs if blobs[path]}.__contains__))
    return found
