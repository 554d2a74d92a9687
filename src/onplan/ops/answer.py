"""`answer`: a person answers an agent's question from outside its session."""

from __future__ import annotations

from onplan.core.errors import InputError
from onplan.core.facts import Answered, Reopened
from onplan.core.questions import find
from onplan.core.text import line, some
from onplan.core.wishes import read_wish
from onplan.ops.note import checked_text
from onplan.ops.outcome import Outcome, outcome
from onplan.project import reading, selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.questions import Question
    from onplan.core.standing import Standing
    from onplan.project.project import Project

_FOR_A_RUN = "Answered {}. `onplan run` gives the answer to the task's next agent."


def answer(project: Project, question: str | None, message: str, *, plan: str | None = None) -> Outcome:
    """`question` may be left out where only one is open."""
    project.require_person("answer")
    standing = selection.current(project, plan)
    open_question(standing, question)
    if not (text := checked_text(message)):
        raise InputError('an answer cannot be empty; give it with -m "text"')
    with project.ledger as ledger:
        asked = open_question(reading.load(project, standing.progress), question)
        project.record(standing.id, Answered(question=asked.id, text=text), asked.task)
        if reading.load(project, standing.progress).progress.task(asked.task).blocked_by == "runner":
            project.record(standing.id, Reopened(), asked.task)  # a run takes it up again, at once if it is live
            return outcome(reading.load(project, standing.progress), project.actor, _FOR_A_RUN.format(asked.id))
        session, wish = ledger.session(asked.session), read_wish(text)
        if session.plan == standing.id:
            session.limit = wish.limit or session.limit
            if session.question == asked.id:
                session.end_pause()
                session.interrupted = wish.asks or session.only_paused
            ledger.save_session(session)
    said = f'Answered {asked.id}. An agent that has stopped gets the answer when you tell it "continue".'
    return outcome(reading.load(project, standing.progress), project.actor, said)


def open_question(standing: Standing, name: str | None) -> Question:
    questions = standing.progress.questions
    if found := find(questions, name) if name else questions[0] if len(questions) == 1 else None:
        return found
    if not questions:
        raise InputError(f"plan {standing.id} has no open question")
    fault = f"no open question is named '{line(name, 40)}'" if name else "name the question"
    raise InputError(f"{fault}; `onplan status` shows {some([each.id for each in questions])}")
