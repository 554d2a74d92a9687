"""`approve`: freezing a proposal as the contract."""

from __future__ import annotations

from onplan.core.checks import TRIALS
from onplan.core.errors import TransientBlockError
from onplan.core.facts import Approved, Parked, Unparked
from onplan.core.text import count, line
from onplan.ops.answer import settle
from onplan.ops.closing import conclude
from onplan.ops.outcome import Outcome
from onplan.ops.proposal import BY_PERSON, CHOICES, Choices, Proposal
from onplan.project import binding, host_variables, reading, selection, work
from onplan.project.code import Code
from onplan.project.comparing import Reading
from onplan.system.branches import branch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.progress import Progress
    from onplan.core.standing import Standing
    from onplan.project.checker import Show
    from onplan.project.project import Project


def approve(project: Project, proposal: Proposal, *, show: Show = None, run_checks: bool = True) -> Outcome:
    project.require_person("approve")
    progress = proposal.progress
    with project.ledger:
        registered = selection.register(project, progress)
        if registered.contract != progress.contract or (registered.path != progress.path and not progress.contract):
            raise TransientBlockError("the plan was approved elsewhere meanwhile; run `onplan approve` again")
        if _changes_nothing(proposal) and registered.path == progress.path and not work.other_branch(project, progress):
            project.approvals.grant(progress.contract, progress.path)
            if progress.state == "parked":
                project.record(progress.id, Unparked())
        else:
            _freeze(project, proposal, registered)
        if proposal.replaces:
            project.record(proposal.replaces, Parked(reason=f"{progress.id} took its file"))
        _remember_choices(project, proposal)
        selection.choose(project, progress.id)
        standing = reading.load(project, registered)
        _tell_sessions(project, proposal, standing)
        if project.actor.session:
            binding.bind(project, standing)
    for path in {progress.path, registered.path}:
        project.approvals.revoke_others(path, keep={plan.contract for plan in project.plans()})
    project.set_anchor()
    said = f"Approved {line(progress.path)}: {count(len(standing.tasks), 'task')}, {standing.contract.mode}."
    said += "".join(f" Note: {warning}" for warning in standing.dropped_in_file())
    if proposal.replaces:
        said += f" Plan {proposal.replaces}, whose file this was, is parked with its progress."
    return conclude(project, standing, said, show, run_checks=run_checks and proposal.previous is not None)


def _tell_sessions(project: Project, proposal: Proposal, standing: Standing) -> None:
    """A first approval outdates "do not start yet". An amendment leaves limits be, and answers a request for it."""
    if not proposal.previous:
        for session in (*project.ledger.sessions(standing.id), *project.ledger.sessions("")):
            if session.limit:
                project.ledger.save_session(session.replace(limit=""))
    for question in standing.progress.questions if proposal.changes or proposal.protected_changes else ():
        if question.is_waited_for and question.wants_approval:
            settle(project, standing, question, "")


def _remember_choices(project: Project, proposal: Proposal) -> None:
    contract = proposal.contract
    known = CHOICES.get(project, contract.folder) or Choices()
    added = [check.command for check in contract.project_checks if check.source == BY_PERSON]
    found = [check.command for check in contract.project_checks if check.source != BY_PERSON]
    found += [TRIALS] if contract.has_trials else []
    still_dropped = {*known.dropped} - {*found, *added}  # this approval did not offer them
    choices = Choices(
        added=contract.allowed(list(dict.fromkeys([*known.added, *added]))),
        dropped=sorted(still_dropped | ({*found} & {*contract.dropped})),
    )
    if choices != known:
        CHOICES.set(project, choices, contract.folder)


def _changes_nothing(proposal: Proposal) -> bool:
    old, new = proposal.previous, proposal.contract
    if old is None or proposal.differs:
        return False
    old_ids, new_ids = ([task.id for task in each.plan.tasks] for each in (old, new))
    if old_ids != new_ids or list(old.dropped) != list(new.dropped):
        return False
    return all(getattr(old, name) == getattr(new, name) for name in ("mode", "until", "protected", "reviewer"))


def _freeze(project: Project, proposal: Proposal, progress: Progress) -> None:
    source = project.ledger.put_blob(proposal.file.decode("latin-1"))  # which keeps every byte
    wording = project.ledger.put_blob(proposal.contract.wording_data())
    contract, place = proposal.contract.replace(source=source, wording=wording), proposal.progress
    project.ledger.put_blob(proposal.protected)
    name = project.ledger.put_blob(contract.to_data())
    # Granted before the ledger commits: a crash in between leaves a spare grant, never a missing one.
    project.approvals.grant(name, place.path)
    first = proposal.previous is None
    marked = list(zip(contract.keys, proposal.marks, strict=True)) if first else []
    done, skipped = ([key for key, mark in marked if mark == state] for state in ("done", "skipped"))
    kept = {*done, *skipped} if first else set(contract.keys)
    code = Code(project, progress.replace(path=place.path, tree=place.tree)).take()
    approved = Approved(
        contract=name,
        path=place.path,
        tree=place.tree,
        mode=contract.mode,
        revision=contract.revision,
        baseline=code.name if code else "",
        worked_in=project.linked_tree,
        branch=branch_of(project.tree),
        changes=[change.to_data() for change in proposal.changes],
        protected_changes=proposal.protected_changes,
        dropped=contract.dropped,
        reset=[key for key in progress.tasks if key not in kept],
        done=done,
        skipped=skipped,
    )
    project.record(progress.id, approved)
    # The file is the contract, so it need not be parsed again to be compared with it.
    reading.remember(project, progress.replace(contract=name), proposal.file, Reading(marks=proposal.marks))
    if contract.reviewer:
        host_variables.pin(project, progress.id)
