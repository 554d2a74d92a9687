"""What each form does: it calls the operation that the command of its name calls."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from onplan.board.decisions import Decisions, proposal_of, seal_of_proposal
from onplan.core.errors import InputError, RefusedError
from onplan.core.standing import Standing
from onplan.core.text import line
from onplan.hosts.doctor import ready_hooks
from onplan.ops.accept import accept
from onplan.ops.answer import answer
from onplan.ops.approve import approve
from onplan.ops.outcome import Outcome
from onplan.ops.reopen import reopen
from onplan.ops.restore import restore
from onplan.ops.resume import resume
from onplan.project.project import Project

Show = Callable[[str], None]


@dataclass(frozen=True)
class Form:
    fields: Mapping[str, Sequence[str]]

    def text(self, name: str) -> str:
        return "".join(self.fields.get(name, ())[:1]).replace("\r\n", "\n")


def _require_seen(form: Form, seal: str, subject: str) -> None:
    if not seal or form.text("seen") != seal:
        raise RefusedError(f"Nothing was done: {subject} has changed since it was shown. Look at it again.")


def _task_of(standing: Standing, form: Form) -> tuple[int, str]:
    """A form names a task by its place, since an id may hold what no form can carry. The seal covers its key."""
    place = form.text("task")
    if not (place.isascii() and place.isdecimal() and len(place) < 10 and int(place) < len(standing.tasks)):
        raise InputError(f"Nothing was done: plan {standing.id} has no such task.")
    return int(place), standing.tasks[int(place)].id


def _said(result: Outcome) -> str:
    ending = ["The plan is complete."] if result.state == "complete" else []
    return "\n".join([result.message, *ending])


def _answer(project: Project, standing: Standing, form: Form, show: Show) -> str:
    """The command would correct an earlier answer, which whoever sends this form has not seen."""
    if (question := form.text("question")) not in [each.id for each in standing.progress.questions]:
        raise RefusedError(f"Nothing was done: '{line(question, 40)}' is no open question; it may have been answered")
    if not form.text("text").strip():
        raise InputError("Nothing was done: an answer cannot be empty.")
    return _said(answer(project, question, form.text("text"), plan=standing.id))


def _accept(project: Project, standing: Standing, form: Form, show: Show) -> str:
    index, task = _task_of(standing, form)
    _require_seen(form, Decisions(project, standing).of(index).seal_with_work, f"task {line(task)}")
    return _said(accept(project, task, form.text("text"), meaning=form.text("meaning"), plan=standing.id, show=show))


def _waive(project: Project, standing: Standing, form: Form, show: Show) -> str:
    _require_seen(form, Decisions(project, standing).waiver().seal, "what the plan owes or is flagged for")
    return _said(accept(project, None, form.text("text"), plan=standing.id, show=show))


def _reopen(project: Project, standing: Standing, form: Form, show: Show) -> str:
    index, task = _task_of(standing, form)
    _require_seen(form, Decisions(project, standing).of(index).seal, f"task {line(task)}")
    return _said(reopen(project, task, form.text("text"), plan=standing.id))


def _approve(project: Project, standing: Standing, form: Form, show: Show) -> str:
    proposal = proposal_of(project, standing)
    _require_seen(form, seal_of_proposal(proposal), "the plan")
    dropped = ["none", *form.fields.get("drop", ())]  # "none" undoes earlier drops, so that the form's ticks are all
    result = approve(project, proposal.dropping(dropped), show=show)
    return "\n".join([_said(result), *ready_hooks(project, has_work=bool(result.next))])


def _restore(project: Project, standing: Standing, form: Form, show: Show) -> str:
    _require_seen(form, Decisions(project, standing).seal_of_file(), "the plan file")
    return _said(restore(project, standing.id, show=show))


def _resume(project: Project, standing: Standing, form: Form, show: Show) -> str:
    resume(project, standing.id)  # whose message is a brief for an agent
    return 'The plan is taken up again. An agent that has stopped goes on when you tell it "continue".'


ACTIONS: dict[str, Callable[[Project, Standing, Form, Show], str]] = {
    "answer": _answer,
    "accept": _accept,
    "waive": _waive,
    "reopen": _reopen,
    "approve": _approve,
    "restore": _restore,
    "resume": _resume,
}
