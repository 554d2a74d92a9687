"""What each form does: it calls the operation that the command of its name calls.

A form that decides something carries a seal: a digest of what was shown. If that has changed, nothing is done.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from onplan.core.acceptance import Meaning
from onplan.core.errors import InputError, RefusedError
from onplan.core.hashing import canonical, digest
from onplan.core.standing import Standing
from onplan.core.text import line
from onplan.hosts.guard import write_guard
from onplan.ops.accept import accept, offered
from onplan.ops.answer import answer
from onplan.ops.approve import approve
from onplan.ops.outcome import Outcome
from onplan.ops.proposal import Proposal, propose
from onplan.ops.reopen import reopen
from onplan.ops.restore import restore
from onplan.ops.resume import resume
from onplan.project.project import Project

Show = Callable[[str], None]
_TURNS = "started attempted refused blocked submitted done reviewed disputed accepted skipped reopened".split()


@dataclass(frozen=True)
class Form:
    fields: Mapping[str, Sequence[str]]

    def text(self, name: str) -> str:
        return "".join(self.fields.get(name, ())[:1]).replace("\r\n", "\n")


@dataclass(frozen=True)
class Decision:
    """What a person can do about a task as it stands."""

    seal: str
    meanings: Sequence[Meaning]  # of `accept`
    can_reopen: bool


def decision(project: Project, standing: Standing, index: int) -> Decision:
    key, state, task = standing.keys[index], standing.states[index], standing.task_progress(index)
    is_ours = standing.approved and not standing.away and standing.progress.state in ("open", "complete")
    choices = offered(project, standing, index)[0] if is_ours else []
    turns = project.ledger.events(standing.id, task=key, kinds=_TURNS, newest=1) if is_ours else ()
    shown = [event.seq for event in turns], task.proof.to_data(), [each.text for each in choices]
    return Decision(
        seal=_seal(key, standing.progress.contract, state, shown),
        meanings=choices,
        can_reopen=is_ours and (state != "pending" or bool(task.waived or task.waived_debts)),
    )


def seal_of_plan(standing: Standing) -> str:
    """Of what an `accept` with no task clears."""
    flags = [flag.to_data() for index in range(len(standing.tasks)) for flag in standing.flags(index)]
    objections = [standing.task_progress(index).objection for index in range(len(standing.tasks))]
    return _seal(flags, objections, [debt.identity for debt in standing.progress.owed])


def proposal_of(project: Project, standing: Standing) -> Proposal:
    return propose(project, project.plan_file(standing.progress))


def seal_of_proposal(proposal: Proposal) -> str:
    contract, progress = proposal.contract, proposal.progress
    place = [progress.path, progress.tree, progress.contract, proposal.replaces]
    return _seal(digest(proposal.file), contract.to_data(), contract.wording_data(), place, proposal.reopened)


def _seal(*shown: object) -> str:
    return digest(canonical(shown))[:32]


def _require_seen(form: Form, seal: str, subject: str) -> None:
    if form.text("seen") != seal:
        raise RefusedError(f"nothing was done: {subject} has changed since it was shown. Look at it again.")


def _task_of(project: Project, standing: Standing, form: Form) -> str:
    """A form names a task by its place, since an id may hold what no form can carry. The seal covers its key."""
    place = form.text("task")
    if not (place.isascii() and place.isdecimal() and len(place) < 10 and int(place) < len(standing.tasks)):
        raise InputError(f"nothing was done: plan {standing.id} has no such task")
    name = standing.tasks[int(place)].id
    _require_seen(form, decision(project, standing, int(place)).seal, f"task {line(name)}")
    return name


def _said(result: Outcome) -> str:
    ending = ["The plan is complete."] if result.state == "complete" else []
    return "\n".join([result.message, *ending])


def _answer(project: Project, standing: Standing, form: Form, show: Show) -> str:
    """The command would correct an earlier answer, which whoever sends this form has not seen."""
    if (question := form.text("question")) not in [each.id for each in standing.progress.questions]:
        raise RefusedError(f"nothing was done: '{line(question, 40)}' is no open question; it may have been answered")
    return _said(answer(project, question, form.text("text"), plan=standing.id))


def _accept(project: Project, standing: Standing, form: Form, show: Show) -> str:
    task = _task_of(project, standing, form)
    return _said(accept(project, task, form.text("text"), meaning=form.text("meaning"), plan=standing.id, show=show))


def _waive(project: Project, standing: Standing, form: Form, show: Show) -> str:
    _require_seen(form, seal_of_plan(standing), "what the plan owes or is flagged for")
    return _said(accept(project, None, form.text("text"), plan=standing.id, show=show))


def _reopen(project: Project, standing: Standing, form: Form, show: Show) -> str:
    return _said(reopen(project, _task_of(project, standing, form), form.text("text"), plan=standing.id))


def _approve(project: Project, standing: Standing, form: Form, show: Show) -> str:
    proposal = proposal_of(project, standing)
    _require_seen(form, seal_of_proposal(proposal), "the plan")
    result = approve(project, proposal.dropping(["none", *form.fields.get("drop", ())]), show=show)
    write_guard(project.env)  # a teammate's hooks may have come with the repository
    return _said(result)


def _restore(project: Project, standing: Standing, form: Form, show: Show) -> str:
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
