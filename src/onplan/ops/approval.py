"""Approval in two steps, so that what the person saw is exactly what is frozen."""

from __future__ import annotations

from itertools import islice

from onplan.core import amendment, graph
from onplan.core.contract import Contract
from onplan.core.errors import InputError, TransientBlockError
from onplan.core.globs import matcher
from onplan.core.hashing import canonical, digest
from onplan.core.progress import FINISHED
from onplan.core.record import Record
from onplan.core.text import count, line
from onplan.evidence.protected import differences, hash_protected
from onplan.ops import closing, evidence
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, pwf, reading, reuse, selection
from onplan.project.watch import watch_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.amendment import Change
    from onplan.core.contract import Mode
    from onplan.core.plan import Mark, Plan
    from onplan.core.progress import Progress
    from onplan.ops.evidence import Show
    from onplan.project.project import Project

_GLOBS_WARNED = 50


class Command(Record):
    """A command that approval would allow."""

    number: int
    text: str
    tasks: list[str]  # none for the plan's own check
    inferred: bool


class Proposal(Record):
    progress: Progress
    contract: Contract
    file: bytes
    marks: Sequence[Mark]
    protected: dict[str, str]
    warnings: Sequence[str]
    previous: Contract | None  # for an amendment, the contract in force
    changes: Sequence[Change]
    protected_changes: Sequence[str]

    def commands(self) -> list[Command]:
        found: dict[str, Command] = {}
        plan = self.contract.plan
        sources = [
            (plan.checks, [], False),
            *((task.checks, [task.id], bool(task.inferred_checks)) for task in plan.tasks),
        ]
        for checks, tasks, inferred in sources:
            for text in checks:
                blank = Command(number=len(found) + 1, text=text, tasks=[], inferred=inferred)
                found.setdefault(text, blank).tasks += tasks
        return list(found.values())

    def unchecked(self) -> list[str]:
        tasks = zip(self.contract.plan.tasks, self.marks, strict=True)
        return [task.id for task, mark in tasks if mark not in FINISHED and not self.contract.allowed(task.checks)]

    def dropping(self, wanted: Sequence[str]) -> Proposal:
        """Without the commands that `wanted` names, by number or text. `none` restores them all."""
        known = {name: command.text for command in self.commands() for name in (command.text, str(command.number))}
        for name in wanted:
            if name not in known and name != "none":
                raise InputError(f"there is no command '{line(name)}' to drop; give its number from the list")
        earlier = () if "none" in wanted else self.contract.dropped
        dropped = sorted({*earlier, *(known[name] for name in wanted if name in known)})
        return self.replace(contract=self.contract.replace(dropped=dropped))


def propose(project: Project, plan: str | None = None, *, mode: Mode | None = None, choice: str = "") -> Proposal:
    """What approving the plan would mean. It changes nothing."""
    project.require_person("approve")
    progress = selection.current(project, plan, choice).progress
    if progress.state == "archived":
        progress = selection.draft_at(project, progress.path, progress.tree)
    progress = progress if progress.last_event else reuse.moved_here(project, progress, choice)
    progress = reuse.amended_here(project, progress) if plan and progress.contract else progress
    previous = reading.contract_of(project, progress)
    choice = choice or (previous.plan.choice if previous else "")
    data = reading.read_file(project, progress)
    document = reading.parse(data, progress, choice)
    new = document.plan
    graph.validate(new.tasks)
    if previous and _difference(previous, new):
        previous = previous.replace(plan=reading.as_read_today(project, progress, previous))
    commands = {command for rules in (new, *new.tasks) for command in rules.checks}
    marked = "autonomous" if pwf.marked_mode(project, progress) == "autonomous" else None
    contract = Contract(
        plan_id=progress.id,
        plan=new,
        keys=amendment.carry_keys(previous, new) if previous else [task.id for task in new.tasks],
        mode=mode or (previous.mode if previous else "autonomous" if marked else "gated"),
        dropped=[command for command in previous.dropped if command in commands] if previous else [],
        revision=previous.revision + 1 if previous else 1,
    )
    left_out = [*project.planning_files(), *project.files_of_plan(progress.path)]
    protected = hash_protected(project.tree, contract.protect_lists(), left_out)
    globs = dict.fromkeys(glob for each in contract.protect_lists() for glob in each if glob[0] != "!")
    idle = [glob for glob in islice(globs, _GLOBS_WARNED) if not any(map(matcher([glob]), protected))]
    return Proposal(
        progress=progress,
        contract=contract.replace(protected=digest(canonical(protected))),
        file=data,
        marks=document.marks,
        protected=protected,
        warnings=document.warnings
        + [f"Protect `{glob}` matches no file; adding one would count as a change" for glob in idle],
        previous=previous,
        changes=_difference(previous, new) if previous else [],
        protected_changes=differences(project.ledger.blob(previous.protected), protected) if previous else [],
    )


def _difference(previous: Contract, new: Plan) -> list[Change]:
    return amendment.difference(previous.plan, new, amendment.pair(previous.plan.tasks, new.tasks))


def approve(project: Project, proposal: Proposal, *, show: Show = None, run_checks: bool = True) -> Outcome:
    project.require_person("approve")
    progress = proposal.progress
    with project.ledger:
        registered = selection.register(project, progress)
        if registered.contract != progress.contract or (registered.path != progress.path and not progress.contract):
            raise TransientBlockError("the plan was approved elsewhere meanwhile; run `onplan approve` again")
        if _changes_nothing(proposal) and registered.path == progress.path:
            project.approvals.grant(progress.contract, progress.path)
            if progress.state == "parked":
                project.record(progress.id, "unparked")
        else:
            _freeze(project, proposal, registered)
        selection.choose(project, progress.id)
        standing = reading.load(project, registered)
        watch_plan(project, standing)
        if project.actor.session:
            binding.bind(project, standing)
    for path in {progress.path, registered.path}:
        project.approvals.revoke_others(path, keep={plan.contract for plan in project.plans()})
    project.set_anchor()
    said = f"Approved {line(progress.path)}: {count(len(standing.tasks), 'task')}, {standing.contract.mode}."
    amended = proposal.previous is not None
    standing = closing.close_if_finished(project, standing, show, said, run_checks=run_checks and amended)
    return outcome(standing, project.actor, said)


def _changes_nothing(proposal: Proposal) -> bool:
    old, new = proposal.previous, proposal.contract
    if old is None or proposal.changes:
        return False
    return (old.mode, list(old.dropped), old.protected) == (new.mode, list(new.dropped), new.protected)


def _freeze(project: Project, proposal: Proposal, progress: Progress) -> None:
    source = project.ledger.put_blob(proposal.file.decode("latin-1"))  # which keeps every byte
    wording = project.ledger.put_blob(proposal.contract.wording_data())
    contract, place = proposal.contract.replace(source=source, wording=wording), proposal.progress
    project.ledger.put_blob(proposal.protected)
    name = project.ledger.put_blob(contract.to_data())
    # Granted before the ledger commits: a crash in between leaves a spare grant, never a missing one.
    project.approvals.grant(name, place.path)
    first = proposal.previous is None
    claimed = {
        state: [key for key, mark in zip(contract.keys, proposal.marks, strict=True) if first and mark == state]
        for state in FINISHED
    }
    kept = {key for keys in claimed.values() for key in keys} if first else set(contract.keys)
    project.record(
        progress.id,
        "approved",
        contract=name,
        path=place.path,
        tree=place.tree,
        mode=contract.mode,
        revision=contract.revision,
        baseline=evidence.store(project, evidence.take(project, fingerprint=False)),
        changes=[change.to_data() for change in proposal.changes],
        protected_changes=proposal.protected_changes,
        dropped=contract.dropped,
        reset=[key for key in progress.tasks if key not in kept],
        **claimed,
    )
