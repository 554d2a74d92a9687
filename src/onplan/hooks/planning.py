"""The hook of the planning loop. It reads the question cards; it approves nothing and never holds."""

from __future__ import annotations

from onplan.core import planning
from onplan.core.text import TAG, quoted, word
from onplan.hooks.model import HookEvent, Reply
from onplan.project import binding
from onplan.project.watch import SESSION_MOMENTS, set_watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from onplan.core.progress import Progress
    from onplan.project.project import Project


def open_loop(project: Project, progress: Progress, mode: str) -> str:
    """Returns the agent's first instruction. From a terminal, the next session to speak takes the loop."""
    loop = {"plan": progress.id, "path": progress.path, "mode": mode, "session": "", "card_shown": False}
    with project.ledger as ledger:
        ledger.set_memo("planning", loop)
        set_watch(project, "planning", SESSION_MOMENTS)
        if project.actor.session:
            _own_loop(project, project.actor.session)
    return _research_then_ask(loop)


def close_loop(project: Project) -> None:
    with project.ledger as ledger:
        ledger.set_memo("planning", None)
        set_watch(project, "planning", [])


def on_question(project: Project, event: HookEvent) -> Reply:
    loop = _own_loop(project, event.session)
    if not loop:
        return Reply()
    if planning.mixes_exit(event.questions):
        return Reply(
            deny=f"{TAG} Denied: this card mixes the exit with content, so one click would mean two things. "
            f"Ask the content first. Then offer the exit alone: {_exit_card(loop)}"
        )
    project.ledger.set_memo("planning", {**loop, "card_shown": True})
    return Reply()


def on_answer(project: Project, event: HookEvent) -> Reply:
    loop = _own_loop(project, event.session)
    if not loop:
        return Reply()
    project.ledger.set_memo("planning", {**loop, "card_shown": False})
    if "InputValidationError" in event.error:  # the model's own slip; the person saw no card
        return Reply()
    if not "".join(event.answers).strip():
        close_loop(project)
        return Reply()
    return _after_words(project, loop, list(event.answers))


def on_planning_prompt(project: Project, event: HookEvent) -> Reply:
    loop = _own_loop(project, event.session)
    if not loop:
        return Reply()
    if loop["card_shown"] and not planning.is_exit(event.prompt):  # it was dismissed, which fires no event
        close_loop(project)
        return Reply()
    return _after_words(project, loop, [event.prompt])


def _after_words(project: Project, loop: dict[str, Any], answers: list[str]) -> Reply:
    if any(map(planning.is_exit, answers)):
        close_loop(project)
        step = "File the plan now" if loop["mode"] == "dispatch" else "Produce the plan now"
        return Reply(
            context=f"{TAG} The questions are over. {step}: write its tasks and checks in {word(loop['path'])}. "
            "That approves nothing; ask the person to approve it, and do not start the work."
        )
    if any(map(planning.declines_questions, answers)):
        close_loop(project)
        return Reply()
    return Reply(context=_research_then_ask(loop))


def _own_loop(project: Project, session_id: str) -> dict[str, Any] | None:
    """The open loop, if it is this session's or may become so."""
    loop: dict[str, Any] | None = project.memo("planning")
    if not loop or loop["session"] not in ("", session_id):
        return None
    with project.ledger as ledger:
        session, progress = ledger.session(session_id), ledger.progress(loop["plan"])
        if not progress or progress.contract or progress.state != "open":
            close_loop(project)
            return None
        if not loop["session"]:
            if binding.owes_another_plan(project, session, loop["plan"]):
                return None
            loop["session"] = session_id
            ledger.set_memo("planning", loop)
            ledger.save_session(session.replace(planning=True))
    return loop


def _research_then_ask(loop: dict[str, Any]) -> str:
    return (
        f"{TAG} You are planning {quoted(loop['path'], 200)}. Research first, and let the research land; "
        f"then ask the next question card. When nothing is left to ask, offer the exit alone: {_exit_card(loop)}"
    )


def _exit_card(loop: dict[str, Any]) -> str:
    return f'one question, with the options "{planning.STAY_LABEL}" and "{planning.EXIT_LABELS[loop["mode"]]}".'
