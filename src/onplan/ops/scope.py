"""`Scope` and `Forbid`: a first violation is refused with the constraint, and a second waits for a person."""

from __future__ import annotations

import os

from onplan.core.brief import constraints
from onplan.core.errors import PersistentBlockError, ScopeError
from onplan.core.globs import matcher
from onplan.core.text import some, word
from onplan.evidence.protected import is_by_product
from onplan.store.files import read_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.standing import Standing
    from onplan.project.project import Project

FILES_RECORDED = 200


def require_scope(project: Project, standing: Standing, index: int, changed: Sequence[str]) -> None:
    """Call it once the protected files are known to be as approved: a change to those was a person's."""
    rules = standing.rules(index)
    allowed, forbidden, protected = matcher(rules.scope), matcher(rules.forbid), matcher(rules.protect)
    outside = (path for path in changed if forbidden(path) or (rules.scope and not allowed(path)))
    strays = [path for path in outside if not (protected(path) or is_by_product(path) or _is_host_setup(project, path))]
    if not strays:
        return
    key, name, constraint = standing.keys[index], word(rules.id), constraints(standing, index)
    fault = f"task {name} changed {some(strays, 10)}, against its constraint: {constraint}."
    again = standing.task_progress(index).violations > 0
    with project.ledger:
        project.record(standing.id, "violated", key, files=strays[:FILES_RECORDED], constraint=constraint)
        if again:
            project.record(standing.id, "blocked", key, blocked_by="scope", reason=fault)
    if again:
        raise PersistentBlockError(f"{fault} This is the second time, so a person reviews it: onplan accept {name}")
    raise ScopeError(
        f"{fault} Undo those changes and run `done` again; a second violation blocks it. "
        "If they came from a merge or a rebase, pause and ask instead.",
        constraint,
    )


def _is_host_setup(project: Project, path: str) -> bool:
    """What `onplan install` or the host itself writes, which the agent may not undo."""
    if not path.startswith("."):
        return False
    if "onplan" in path or path.endswith("/settings.local.json"):
        return True
    full = os.path.join(project.tree, path)
    return path.endswith(".json") and os.path.isfile(full) and "onplan hook" in read_own(full)
