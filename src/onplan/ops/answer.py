"""`answer`: a person answers an agent's question from outside its session."""

from __future__ import annotations

from onplan.core.errors import InputError
from onplan.core.facts import Answered, Reopened
from onplan.core.hearing import answer_rearms, limited
from onplan.core.questions import Question, id_of
from onplan.core.text import line, some
from onplan.core.wishes import read_wish
from onplan.ops.note import checked_text
from onplan.ops.outcome import Outcome, outcome
from onplan.project import reading, selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def answer(project: Project, question: str | None, message: str, *, plan: str | None = None) -> Outcome:
    """`question` may be left out where only one is open. Answering it again corrects the answer."""
    project.require_person("answer")
    standing = selection.current(project, plan)
    question_meant(standing, question)
    if not (text := checked_text(message)):
        raise InputError('an answer cannot be empty; give it with -m "text"')
    with project.ledger:
        standing = reading.load(project, standing.progress)
        asked = question_meant(standing, question)
        settle(project, standing, asked, text)
        said = 'An agent that has stopped gets the answer when you tell it "continue".'
        if standing.progress.task(asked.task).blocked_by == "runner":
            project.record(standing.id, Reopened(), asked.task)  # a run takes it up again, at once if it is live
            said = "`onplan run` gives the answer to the task's next agent."
    return outcome(reading.load(project, standing.progress), project.actor, f"Answered {asked.id}. {said}")


def settle(project: Project, standing: Standing, asked: Question, text: str) -> None:
    """Records the answer, and ends the pause that waits for it."""
    project.record(standing.id, Answered(question=asked.id, text=text), asked.task)
    session, wish = project.ledger.session(asked.session), read_wish(text)
    if session.plan == standing.id:
        if session.question == asked.id:
            session.end_pause()
            session.interrupted = session.only_paused or not answer_rearms(wish)
        project.ledger.save_session(limited(session, wish))


def question_meant(standing: Standing, name: str | None) -> Question:
    questions = standing.progress.questions
    if not name and len(questions) == 1:
        return questions[0]
    answered = (
        Question(id=each.question, kind="waiting_user", text=each.asked, asker="", session=each.session)
        for each in standing.progress.answers
    )
    if found := next((each for each in (*questions, *answered) if name and each.id == id_of(name)), None):
        return found
    if not questions:
        raise InputError(f"plan {standing.id} has no open question")
    fault = f"no open question is named '{line(name, 40)}'" if name else "name the question"
    raise InputError(f"{fault}; `onplan status` shows {some([each.id for each in questions])}")
