"""What the hooks must be woken for on a plan's behalf. It follows from the ledger, at every commit."""

from __future__ import annotations

import os

from onplan.core.errors import InputError, LedgerError
from onplan.project import reading
from onplan.project.memos import TOUCHES
from onplan.project.watch import SESSION_MOMENTS, in_tool_input, pattern, set_watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.progress import Progress
    from onplan.project.project import Project


def refresh_watch(project: Project, plan_id: str) -> None:
    if progress := project.ledger.progress(plan_id):
        set_watch(project, f"plan:{plan_id}", _lines(project, progress))


def _lines(project: Project, progress: Progress) -> list[str]:
    if progress.state == "complete":
        untold = (each for each in project.ledger.sessions(progress.id) if each.awaits_last_word(progress))
        return [f"stop {pattern(session.id)}" for session in untold]
    if progress.state != "open" or not (progress.contract or _has_work_left(project, progress)):
        return []
    name = in_tool_input(os.path.basename(progress.path))
    # The prompt that sets a session to work may limit it. A draft holds nobody, so it waits until it is in hand.
    is_taken_up = (
        progress.contract or project.ledger.sessions(progress.id, 1) or progress.id in (TOUCHES.get(project) or ())
    )
    lines = [*(SESSION_MOMENTS if is_taken_up else SESSION_MOMENTS[:-1]), f"shell {name}", f"edit {name}"]
    contract = reading.contract_of(project, progress, wording=False)
    if contract and (globs := {glob for each in contract.protect_lists() for glob in each if glob[0] != "!"}):
        from onplan.core.globs import landmark

        lines += sorted({f"edit {in_tool_input(landmark(glob))}" for glob in globs})
    return lines


def _has_work_left(project: Project, draft: Progress) -> bool:
    try:
        return reading.load(project, draft, wording=False).is_open
    except LedgerError:
        raise
    except InputError:
        return False  # its file does not read as a plan
