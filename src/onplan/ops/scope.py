"""`Scope` and `Forbid`: a first violation is refused with the constraint, and a second waits for a person."""

from __future__ import annotations

import os

from onplan.core.brief import constraints
from onplan.core.errors import PersistentBlockError, ScopeError
from onplan.core.facts import Blocked, Violated
from onplan.core.globs import matcher
from onplan.core.limits import MOST_RECORDED
from onplan.core.text import some, word
from onplan.store.files import read_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from onplan.core.plan import Task
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def require_scope(project: Project, standing: Standing, claimed: Sequence[int], changed: Sequence[str]) -> None:
    """Call it once the protected files are known to be as approved: a change to those was a person's.

    Of tasks that are finished together, one must allow each file.
    """
    rules_of = [standing.rules(index) for index in claimed]
    is_free = (not (rules.scope or rules.forbid) for rules in rules_of)
    if any(is_free) or any("scope" in standing.task_progress(index).waived for index in claimed):
        return
    tests = [_allows(rules, standing.contract.folder) for rules in rules_of]
    strays = [
        path for path in changed if not any(allows(path) for allows in tests) and not _is_host_setup(project, path)
    ]
    if not strays:
        return
    index, rules = claimed[0], rules_of[0]
    key, name, constraint = standing.keys[index], word(rules.id), constraints(standing, index)
    fault = f"task {name} changed {some(strays, 10)}, against its constraint: {constraint}."
    again = standing.task_progress(index).violations > 0
    with project.ledger:
        project.record(standing.id, Violated(files=strays[:MOST_RECORDED], constraint=constraint), key)
        if again:
            project.record(standing.id, Blocked(blocked_by="scope", reason=fault), key)
    if again:
        raise PersistentBlockError(f"{fault} This is the second time, so a person reviews it: onplan accept {name}")
    raise ScopeError(
        f"{fault} Undo those changes and run `done` again; a second violation blocks it. "
        "If they came with another branch, pause and ask instead.",
        constraint,
    )


def _allows(rules: Task, folder: str) -> Callable[[str], bool]:
    allowed, forbidden, protected = (matcher(globs, folder) for globs in (rules.scope, rules.forbid, rules.protect))
    return lambda path: protected(path) or (not forbidden(path) and (not rules.scope or allowed(path)))


def _is_host_setup(project: Project, path: str) -> bool:
    """What `onplan install` or the host itself writes, which the agent may not undo. Its content says so."""
    if not path.startswith(".") or path.startswith(".github/workflows/"):
        return False
    full = os.path.join(project.tree, path)
    content = read_own(full) if os.path.isfile(full) else ""
    is_ours = "Written by `onplan install`" in content or (path.endswith(".json") and "onplan hook" in content)
    return is_ours or path.endswith("/settings.local.json")
