"""A task whose change takes an earlier task's work away. Unless that was meant, the earlier one is open again."""

from __future__ import annotations

from onplan.core import traces
from onplan.core.facts import Rechecked, Reopened, Superseded
from onplan.core.findings import Finding
from onplan.core.proof import Work
from onplan.core.standing import THROWN_AWAY
from onplan.core.text import some
from onplan.evidence.flags.paths import is_prose, language_name
from onplan.project import work
from onplan.system.git import Git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from onplan.core.findings import ChangedTest
    from onplan.evidence.change import Change
    from onplan.ops.gather import Span
    from onplan.project.checker import Checker
    from onplan.project.code import State

    Versions = dict[str, traces.Versions]
    Bits = dict[str, Sequence[str]]

_SHORTEST_FOLLOWED = 15  # a shorter bit turns up in another file by chance


def record_what_was_meant(
    checker: Checker, claimed: Sequence[int], span: Span, explanation: str = "", tests: Sequence[ChangedTest] = ()
) -> None:
    """Work that was moved, rewritten or asked to be removed stays done."""
    project, standing = checker.project, checker.standing
    if not (missing := _missing(checker, span)) or not (change := checker.code.change(span.before, span.after)):
        return
    starts = [checker.code.named(standing.task_progress(at).start_code) for at in claimed]
    ended = set[tuple[str, str]]()  # files, as they were before a task whose work was meant to go
    for index, done in missing.items():
        key, place = standing.keys[index], work.place_of(project, done)
        had_it = "present" in _presence_in(checker, [*starts, checker.code.of_commit("HEAD")], done)
        if place and not (had_it or _is_merged(checker, done)):
            continue
        was_lost = "undone" in _presence_in(checker, starts, done)
        versions = _versions(checker, done, change)
        bits = _bits(done, versions)
        is_undone = work.presence(project, done) == "undone" or traces.is_reverted(versions.values())
        is_undone = is_undone or _has_lost_witness(checker, index, tests, versions)
        is_reworked = not is_undone or _is_reworded(bits, versions) or _is_rewired(checker, done, change)
        is_rewritten = had_it and not was_lost and is_reworked
        goes_with_another = not ended.isdisjoint(done.before.items())
        if is_rewritten or goes_with_another or _is_meant(checker, claimed, index, change, bits, was_lost=was_lost):
            ended.update(done.before.items())
            project.record(standing.id, Superseded(), key)
        elif is_undone and (mended := _mended_by_undoing(checker, claimed, done, change)) and explanation:
            _excuse(checker, key, f"its change was undone to mend task {some(mended)}", explanation)
        elif (is_undone or was_lost) and not (place or _shows_by_itself(checker, key)):
            project.record(standing.id, Reopened(reason=THROWN_AWAY, is_work_gone=True), key)


def lost_after_closing(checker: Checker) -> list[int]:
    """The project lives on after its plan, so work that was moved or rewritten since is not lost."""
    standing, code = checker.standing, checker.code
    absent = work.absent(checker.project, standing.progress, standing.keys, every=True)
    here = {at: absent[key] for at, key in enumerate(standing.keys) if key in absent and key not in standing.elsewhere}
    if not here or not (change := code.change(code.at_previous_done(), checker.look())):
        return list(here)
    return [index for index, done in here.items() if not _lives_on(checker, done, change)]


def _lives_on(checker: Checker, done: Work, change: Change) -> bool:
    from onplan.core.reworking import rewords

    versions = _versions(checker, done, change)
    by_file = _bits(done, versions)
    bits = _together(by_file)
    if _has_moved(done, bits, change) or _is_reworded(by_file, versions) or _is_rewired(checker, done, change):
        return True
    created = [file.path for file in change.files if not file.before and not is_prose(file.path)]
    return any(rewords(bits, b"", b"", content) for content in change.after.read(created).values())


def _is_rewired(checker: Checker, done: Work, change: Change) -> bool:
    """Its new files stay, and other code has changed that may use them."""
    has_other_code = any(language_name(file.path) for file in change.files if file.path not in done.before)
    return has_other_code and work.has_new_files(checker.project, done)


def _has_lost_witness(checker: Checker, index: int, tests: Sequence[ChangedTest], versions: Versions) -> bool:
    """Its test goes and nothing comes. That shows a loss even where a formatter has rewritten the lines around it."""
    from onplan.core.reworking import has_new_words

    names = {each.name for each in checker.standing.task_progress(index).proof.witnesses}
    if not any(test.change == "removed" and test.name in names for test in tests):
        return False
    has_new_tests = any(test.change in ("added", "extended") for test in tests)
    return not (has_new_tests or any(has_new_words(*each) for each in versions.values()))


def _shows_by_itself(checker: Checker, key: str) -> bool:
    """An exact loss needs no record, and ends by itself when a stash comes back."""
    done = checker.standing.progress.task(key).work
    return bool(done and work.is_exactly_undone(checker.project, done))


def _missing(checker: Checker, span: Span) -> dict[int, Work]:
    """By index, the finished tasks whose work is undone here, or is rewritten in a file of this change."""
    project, standing, changed = checker.project, checker.standing, set(span.changed or ())
    missing = work.absent(project, standing.progress, standing.keys)
    for key, data in standing.progress.tasks.items():
        if "work" in data and not changed.isdisjoint(data["work"]["before"]):
            done = Work.from_data(data["work"])
            if work.presence(project, done) != "present":
                missing.setdefault(key, done)
    finished = ((at, key) for at, key in enumerate(standing.keys) if standing.states[at] == "done")
    return {at: missing[key] for at, key in finished if key in missing}


def _versions(checker: Checker, done: Work, change: Change) -> Versions:
    first = checker.code.snapshots.contents(done.before)
    old, new = (side.read(list(done.before)) for side in (change.before, change.after))
    return {path: (first.get(path, b""), old.get(path, b""), new.get(path, b"")) for path in done.before}


def _is_reworded(by_file: Bits, versions: Versions) -> bool:
    from onplan.core.reworking import rewords

    return any(rewords(bits, *versions[path]) for path, bits in by_file.items())


def _is_meant(
    checker: Checker, claimed: Sequence[int], index: int, change: Change, by_file: Bits, *, was_lost: bool
) -> bool:
    from onplan.core.reworking import asks_to_take_away

    tasks, done = checker.standing.tasks, checker.standing.task_progress(index).work
    assert done
    bits = _together(by_file)
    subject = " ".join([tasks[index].title, *done.before, *bits])
    is_asked = any(asks_to_take_away(tasks[at].text, subject, was_lost_before=was_lost) for at in claimed)
    return is_asked or _has_moved(done, bits, change)


def _bits(done: Work, versions: Versions) -> Bits:
    """By file. The ledger has none for a file that the task created, nor of lines that might hold a secret."""
    return {
        path: done.bits.get(path) or traces.bits(first, old, is_secret=lambda _: False)
        for path, (first, old, _) in versions.items()
    }


def _together(by_file: Bits) -> list[str]:
    return [bit for each in by_file.values() for bit in each]


def _has_moved(done: Work, bits: list[str], change: Change) -> bool:
    """Lines of code that turn up in prose are only quoted there."""
    removed = {file.before for file in change.files if file.path in done.before and not file.after}
    others = {file.path: file.after for file in change.files if file.after and file.path not in done.before}
    if not removed.isdisjoint(others.values()):
        return True
    kinds = set(map(is_prose, done.before))
    alike = [path for path in others if is_prose(path) in kinds]
    old, new = (side.read(alike) for side in (change.before, change.after))
    return any(
        traces.has_any(content, [bit]) and not traces.has_any(old.get(path, b""), [bit])
        for path, content in new.items()
        for bit in bits
        if len(bit) >= _SHORTEST_FOLLOWED
    )


def _mended_by_undoing(checker: Checker, claimed: Sequence[int], done: Work, change: Change) -> list[str]:
    standing = checker.standing
    if not done.before.keys() <= {file.path for file in change.files}:
        return []
    tasks = ((standing.tasks[at].id, standing.task_progress(at)) for at in claimed)
    return [name for name, task in tasks if task.finished_before and task.failed_check]


def _excuse(checker: Checker, key: str, text: str, explanation: str) -> None:
    """It stays done, with a flag."""
    project, standing = checker.project, checker.standing
    flag = Finding(kind="no_change", text=text, subject=key, explanation=explanation)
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
