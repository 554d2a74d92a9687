"""The hook of the planning loop. It reads the question cards; it approves nothing and never holds."""

from __future__ import annotations

from onplan.core import planning
from onplan.core.text import TAG, word
from onplan.hooks.model import HookEvent, Reply
from onplan.project.memos import LOOP, Loop
from onplan.project.planning_loop import close_loop, exit_card, own_loop, research_then_ask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project


def on_question(project: Project, event: HookEvent) -> Reply:
    loop = own_loop(project, event.session)
    if not loop:
        return Reply()
    if planning.mixes_exit(event.questions):
        return Reply(
            deny=f"{TAG} Denied: this card mixes the exit with content, so one click would mean two things. "
            f"Ask the content first. Then offer the exit alone: {exit_card(loop)}"
        )
    LOOP.set(project, loop.replace(card_shown=True))
    return Reply()


def on_answer(project: Project, event: HookEvent) -> Reply:
    loop = own_loop(project, event.session)
    if not loop:
        return Reply()
    LOOP.set(project, loop.replace(card_shown=False))
    if "InputValidationError" in event.error:  # the model's own slip; the person saw no card
        return Reply()
    if not "".join(event.answers).strip():
        close_loop(project)
        return Reply()
    return _after_words(project, loop, list(event.answers))


def on_planning_prompt(project: Project, event: HookEvent) -> Reply:
    loop = own_loop(project, event.session)
    if not loop:
        return Reply()
    if loop.card_shown and not planning.is_exit(event.prompt):  # it was dismissed, which fires no event
        close_loop(project)
        return Reply()
    return _after_words(project, loop, [event.prompt])


def _after_words(project: Project, loop: Loop, answers: list[str]) -> Reply:
    if any(map(planning.is_exit, answers)):
        close_loop(project)
        step = "File the plan now" if loop.mode == "dispatch" else "Produce the plan now"
        return Reply(
            context=f"{TAG} The questions are over. {step}: write its tasks and checks in {word(loop.path)}. "
            "That approves nothing; ask the person to approve it, and do not start the work."
        )
    if any(map(planning.declines_questions, answers)):
        close_loop(project)
        return Reply()
    return Reply(context=research_then_ask(loop))
