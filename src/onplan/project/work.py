"""Whether this work tree still has the work of the finished tasks. Hooks ask, so git is started only at the end."""

from __future__ import annotations

import os

from onplan.core.proof import Work
from onplan.system.branches import branch_exists, branch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from onplan.core.progress import Progress
    from onplan.core.traces import Presence
    from onplan.evidence.change import Change
    from onplan.project.project import Project

_FILES_SAMPLED = 6
_ID_LENGTH = 12
_LONG_TOKEN = r"[A-Za-z0-9+/]{20,}"  # unless it is all letters, it may be one line of a key
_VALUE = r"[\"'=]\s?([^\s\"'(),]{8,})"  # with both letters and digits, it may be a password
_EDITS_OF_A_RESET = 2  # one file of code goes back in honest work too, as when a debug line is taken out
_LARGEST_READ = 10_000_000  # once the smaller files of a change no longer show it
_PRESENT_IN_A_ROW = 20  # work is lost from the end, so a look goes no further back than this


def sample(project: Project, change: Change) -> Work | None:
    """New files come first, since their presence is the cheapest to see."""
    changed = sorted((file for file in change.files if file.before != file.after), key=lambda file: bool(file.before))
    if not (files := changed[:_FILES_SAMPLED]):
        return None
    from onplan.core import traces
    from onplan.evidence.flags.paths import language_name

    edited = [file.path for file in files if file.before and file.after]
    old, new = (side.read(edited) if edited else {} for side in (change.before, change.after))
    in_both = (path for path in edited if path in old and path in new)
    kept = [path for path in in_both if max(len(old[path]), len(new[path])) <= traces.LARGEST_TRACED]
    is_whole_with_new_files = files == changed and not files[0].before
    is_secret = _secret_test(project) if kept else bool
    bits = {path: found for path in kept if (found := traces.bits(old[path], new[path], is_secret))}
    return Work(
        tree=project.linked_tree,
        branch=branch_of(project.tree),
        before={file.path: file.before[:_ID_LENGTH] for file in files},
        bits=bits,
        seams={path: traces.seams(old[path], new[path]) for path in kept},
        joins={path: traces.seams(new[path], old[path]) for path in kept if path not in bits},
        needs_edits=is_whole_with_new_files and sum(bool(language_name(path)) for path in edited) >= _EDITS_OF_A_RESET,
    )


def _secret_test(project: Project) -> Callable[[str], bool]:
    """Nothing can be taken out of the ledger again, and a bit of a secret is no longer known for one."""
    import re

    from onplan.core.redaction import Redaction
    from onplan.project.recorded_secrets import secrets_at_hand

    hide = Redaction(secrets_at_hand(project))

    def is_secret(line: str) -> bool:
        is_mixed = any(re.search(r"\d", each) and re.search("[A-Za-z]", each) for each in re.findall(_VALUE, line))
        return is_mixed or hide(line) != line or not all(map(str.isalpha, re.findall(_LONG_TOKEN, line)))

    return is_secret


def absent(project: Project, progress: Progress, keys: Sequence[str], *, every: bool = False) -> dict[str, Work]:
    """By key, the finished tasks whose change this work tree lacks."""
    found, others, present = {}, {}, 0
    for key in reversed(keys):
        data = progress.tasks.get(key, {})
        if "work" not in data or data.get("state") != "done":
            continue
        here = presence(project, work := Work.from_data(data["work"]))
        if here == "undone" or (here == "rewritten" and every and _is_only_elsewhere(project, work)):
            found[key], present = work, 0
            continue
        others[key] = work
        if (present := present + 1) >= _PRESENT_IN_A_ROW and not every:
            break
    return found | _lost_with(project, found, others) if found else {}


def _lost_with(project: Project, lost: Mapping[str, Work], others: Mapping[str, Work]) -> dict[str, Work]:
    """A file that is as it was before one task lacks what later tasks wrote in it too. `lost` has the latest first."""
    earliest = {path: before for work in lost.values() for path, before in work.before.items()}
    rebased = {
        key: work.replace(before={**work.before, **{path: earliest[path] for path in shared}})
        for key, work in others.items()
        if (shared := earliest.keys() & work.bits.keys())
    }
    return {key: work for key, work in rebased.items() if is_exactly_undone(project, work)}


def presence(project: Project, work: Work) -> Presence:
    from onplan.core import traces

    limit = _LARGEST_READ if any(traces.is_traced(work, path) for path in work.before) else traces.LARGEST_TRACED
    return traces.presence(work, lambda path: _content(project.tree, path, limit), lambda path: _exists(project, path))


def stands(project: Project, work: Work) -> bool:
    """It is present, and not merely for want of a file to look in."""
    has_files = all(_exists(project, path) for path in work.bits)
    return has_files and presence(project, work) == "present"


def has_new_files(project: Project, work: Work) -> bool:
    return any(_exists(project, path) for path, before in work.before.items() if not before)


def is_exactly_undone(project: Project, work: Work) -> bool:
    return presence(project, work.replace(seams={})) == "undone"


def _is_only_elsewhere(project: Project, work: Work) -> bool:
    """Its lines are where it was done, and were never in this branch's history."""
    if not place_of(project, work):
        return False
    from onplan.system.git import Git

    bits = [(path, bit) for path, some in work.bits.items() for bit in some]
    trees = [tree for tree in [work.tree or project.root] if tree != project.tree and os.path.isdir(tree)]
    searches = [(tree, list[str]()) for tree in trees] + [(project.tree, [f"refs/heads/{work.branch}"])]
    is_there = any(
        Git(where, "--literal-pathspecs", "grep", "-qFe", bit, *given, "--", path).succeeds()
        for where, given in searches
        for path, bit in bits
    )
    logs = (Git(project.tree, "--literal-pathspecs", "log", "-1", f"-S{bit}", "HEAD", "--", path) for path, bit in bits)
    return is_there and not any(log.answer() for log in logs)


def place_of(project: Project, work: Work) -> str:
    """Where work that is absent here may still be: its branch, or its own work tree. Else nothing."""
    if work.branch != branch_of(project.tree) and branch_exists(project.tree, work.branch):
        return work.branch
    tree = work.tree or project.root
    return tree if tree != project.tree and os.path.isdir(tree) else ""


def other_branch(project: Project, progress: Progress) -> str:
    """The branch on which the plan was last worked on here, if the work tree has left it and it still exists."""
    home = progress.branches.get(project.linked_tree, "")
    return home if home and home != branch_of(project.tree) and branch_exists(project.tree, home) else ""


def _exists(project: Project, path: str) -> bool:
    return os.path.lexists(os.path.join(project.tree, path))


def _content(tree: str, path: str, limit: int) -> bytes | None:
    full = os.path.join(tree, path)
    try:
        if not os.path.isfile(full) or os.path.getsize(full) > limit:
            return None
        with open(full, "rb") as file:
            return file.read()
    except OSError:
        return None
