"""The planning loop that `init --ask` opens. Its hook is `hooks/planning.py`."""

from __future__ import annotations

from onplan.core import planning
from onplan.core.text import TAG, quoted
from onplan.project import binding
from onplan.project.memos import LOOP, Loop
from onplan.project.watch import SESSION_MOMENTS, set_watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.progress import Progress
    from onplan.project.project import Project


def open_loop(project: Project, progress: Progress, mode: str) -> str:
    """Returns the agent's first instruction. From a terminal, the next session to speak takes the loop."""
    loop = Loop(plan=progress.id, path=progress.path, mode=mode)
    with project.ledger:
        LOOP.set(project, loop)
        set_watch(project, "planning", SESSION_MOMENTS)
        if project.actor.session:
            own_loop(project, project.actor.session)
    return research_then_ask(loop)


def close_loop(project: Project) -> None:
    with project.ledger:
        LOOP.set(project, None)
        set_watch(project, "planning", [])


def own_loop(project: Project, session_id: str) -> Loop | None:
    """The open loop, if it is this session's or may become so."""
    loop = LOOP.get(project)
    if not loop or loop.session not in ("", session_id):
        return None
    with project.ledger as ledger:
        session, progress = ledger.session(session_id), ledger.progress(loop.plan)
        if not progress or progress.contract or progress.state != "open":
            close_loop(project)
            return None
        if not loop.session:
            if binding.owes_another_plan(project, session, loop.plan):
                return None
            LOOP.set(project, loop := loop.replace(session=session_id))
            ledger.save_session(session.replace(planning=True))
    return loop


def research_then_ask(loop: Loop) -> str:
    return (
        f"{TAG} You are planning {quoted(loop.path, 200)}. Research first, and let the research land; "
        f"then ask the next question card. When nothing is left to ask, offer the exit alone: {exit_card(loop)}"
    )


def exit_card(loop: Loop) -> str:
    return f'one question, with the options "{planning.STAY_LABEL}" and "{planning.EXIT_LABELS[loop.mode]}".'
