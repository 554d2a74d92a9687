"""What approving a plan would mean. It is built first, so that what the person saw is exactly what is frozen."""

from __future__ import annotations

import os
from itertools import islice

from onplan.core import graph
from onplan.core.checks import TRIALS, Check
from onplan.core.commands import purpose_of
from onplan.core.contract import Contract, Reviewer
from onplan.core.errors import InputError
from onplan.core.globs import matcher
from onplan.core.hashing import canonical, digest
from onplan.core.progress import FINISHED
from onplan.core.record import Record
from onplan.core.session import REVIEWING_HOSTS
from onplan.core.text import line
from onplan.evidence.discovery import project_checks
from onplan.evidence.protected import differences, hash_protected
from onplan.evidence.runners import suite_of
from onplan.ops.amending import amend, until_key
from onplan.project import pwf, reading, reuse, selection
from onplan.project.memos import record_memo
from onplan.store.places import package_of
from onplan.system.branches import has_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from onplan.core.amendment import Change
    from onplan.core.contract import Mode
    from onplan.core.difference import Line
    from onplan.core.plan import Mark, Plan
    from onplan.core.progress import Progress
    from onplan.formats import Document
    from onplan.project.project import Project

BY_PERSON = "--check"  # as the source of a project check
_MOST_WARNED = 50


class Choices(Record):
    """What a person has said about a package's project checks."""

    added: Sequence[str] = ()
    dropped: Sequence[str] = ()


CHOICES = record_memo("choices:", Choices)  # by package


class ReviewerChoice(Record):
    """What a person says of the reviewer at an approval. What is left out stays as it was."""

    host: str = ""  # or "on" or "off"
    command: str = ""
    minutes: float = 0
    dollars: float = 0


class Command(Record):
    """A command that approval would allow."""

    number: int
    text: str
    tasks: list[str]  # none for a check of the plan or the project
    origin: str  # "stated", "inferred", "project" or "trials"
    source: str = ""  # for a project check, where it was found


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
    has_other_commands: bool = False  # than the contract in force
    surroundings: Sequence[Line] = ()  # how the text outside the tasks differs
    is_read_anew: bool = False  # it has other constraints or optional tasks
    replaces: str = ""  # the id of the open plan whose file this one has taken
    reopened: Sequence[str] = ()  # the ids of finished tasks that must now do more

    @property
    def differs(self) -> bool:
        """Whether it would put anything in force that the person has not been shown before."""
        said = self.changes or self.protected_changes or self.surroundings
        return bool(said or self.has_other_commands or self.is_read_anew)

    def commands(self) -> list[Command]:
        found: dict[str, Command] = {}

        def add(text: str, origin: str, source: str = "") -> Command:
            return found.setdefault(
                text, Command(number=len(found) + 1, text=text, tasks=[], origin=origin, source=source)
            )

        plan = self.contract.plan
        for rules, tasks in ((plan, []), *((task, [task.id]) for task in plan.tasks)):
            for text in rules.checks:
                add(text, "inferred" if text in rules.inferred_checks else "stated").tasks += tasks
        for check in self.contract.project_checks:
            add(check.command, "project").source = check.source
        if self.contract.has_trials:
            add(TRIALS, "trials")
        return list(found.values())

    def unchecked(self) -> list[str]:
        """The open tasks that no check will speak for."""
        contract = self.contract
        if contract.checks_of_project or contract.allowed(contract.plan.checks):
            return []
        tasks = zip(contract.plan.tasks, self.marks, strict=True)
        return [task.id for task, mark in tasks if mark not in FINISHED and not contract.allowed(task.checks)]

    def dropping(self, wanted: Sequence[str]) -> Proposal:
        """Without the commands that `wanted` names, by number or text. `none` restores them all."""
        known = {name: command.text for command in self.commands() for name in (command.text, str(command.number))}
        for name in wanted:
            if name not in known and name != "none":
                raise InputError(f"there is no command '{line(name)}' to drop; give its number from the list")
        earlier = () if "none" in wanted else self.contract.dropped
        dropped = sorted({*earlier, *(known[name] for name in wanted if name in known)})
        # Not `replace`, which would carry over the checks that the contract has cached.
        return self.replace(contract=Contract(**{**self.contract.as_dict(), "dropped": dropped}))


def propose(
    project: Project,
    plan: str | None = None,
    *,
    mode: Mode | None = None,
    choice: str = "",
    checks: Sequence[str] = (),
    reviewer: ReviewerChoice | None = None,
    until: str = "",
) -> Proposal:
    """It changes nothing. `checks` are commands to add to the project's own; `until` is a task, or "end"."""
    project.require_person("approve")
    progress, replaces = _plan_meant(project, plan, choice)
    in_force = reading.contract_of(project, progress)
    data = reading.read_file(project, progress)
    list_name = choice or (reading.pinned(project, progress, in_force) if in_force else "")
    document = reading.parse(data, progress, list_name)
    new = document.plan.replace(choice=choice or (in_force.plan.choice if in_force else ""))
    graph.validate(new.tasks)
    amended = amend(project, progress, in_force, document, new) if in_force else None
    previous, new = (amended.previous, amended.plan) if amended else (None, new)
    marked: Mode = "autonomous" if pwf.marked_mode(project, progress) == "autonomous" else "gated"
    contract = Contract(
        plan_id=progress.id,
        plan=new,
        keys=amended.keys if amended else [task.id for task in new.tasks],
        mode=mode or (previous.mode if previous else marked),
        list_name=document.list_name,
        folder=previous.folder if previous else package_of(project.plan_file(progress), project.folder, project.tree),
        revision=previous.revision + 1 if previous else 1,
    )
    states = [progress.task(key).state for key in contract.keys] if previous else document.marks
    contract.until = until_key(contract, until, amended)
    is_finished = all(state in FINISHED for state in states)
    contract = _with_checks(project, contract, in_force, checks, is_finished)
    contract.reviewer = _reviewer(project, reviewer or ReviewerChoice(), in_force)
    contract.is_review_off = contract.reviewer is None
    left_out = [*project.planning_files(), *project.files_of_plan(progress.path)]
    protected = hash_protected(
        project.tree, [matcher(each, contract.folder) for each in contract.protect_lists()], left_out
    )
    hidden_steps = () if previous else _open_steps_of_done_tasks(document)  # only at first does a mark count as done
    return Proposal(
        progress=progress,
        contract=contract.replace(protected=digest(canonical(protected))),
        file=data,
        marks=document.marks,
        protected=protected,
        warnings=[*document.warnings, *islice(hidden_steps, _MOST_WARNED), *_idle_globs(contract, protected)],
        previous=previous,
        changes=amended.changes if amended else [],
        protected_changes=differences(project.ledger.blob(previous.protected), protected) if previous else [],
        has_other_commands=in_force is not None and contract.commands != in_force.commands,
        replaces=replaces,
        reopened=amended.reopened if amended else [],
        surroundings=amended.surroundings if amended else [],
        is_read_anew=in_force is not None and _guidance_of(new) != _guidance_of(in_force.plan),
    )


def _open_steps_of_done_tasks(document: Document) -> Iterator[str]:
    for at, (task, mark) in enumerate(zip(document.plan.tasks, document.marks, strict=True)):
        if mark == "done" and document.open_steps(at):
            yield f"Task {line(task.id)} is marked done, but has steps that are still open."


def _idle_globs(contract: Contract, protected: Collection[str]) -> Iterator[str]:
    globs = dict.fromkeys(glob for each in contract.protect_lists() for glob in each if glob[0] != "!")
    for glob in islice(globs, _MOST_WARNED):
        if not any(map(matcher([glob], contract.folder), protected)):
            yield f"Protect `{glob}` matches no file; adding one would count as a change"


def _plan_meant(project: Project, plan: str | None, choice: str) -> tuple[Progress, str]:
    """Another plan at the same path inherits nothing. If it took the file on the same branch, it replaces that one."""
    standing = selection.current(project, plan, choice)
    progress = standing.progress
    if progress.state == "archived" or reuse.was_replaced(project, standing):
        is_replaced = progress.state == "open" and not standing.away
        return selection.draft_at(project, progress.path, progress.tree), progress.id if is_replaced else ""
    progress = progress if progress.last_event else reuse.moved_here(project, progress, choice)
    return reuse.amended_here(project, progress) if plan and progress.contract else progress, ""


def _with_checks(
    project: Project, contract: Contract, previous: Contract | None, added: Sequence[str], is_finished: bool
) -> Contract:
    """A plan that is already finished gains no check that is judged by difference: nothing could differ."""
    if not all(command.strip() for command in added):
        raise InputError("--check needs a command")
    folder, plan = os.path.normpath(os.path.join(project.tree, contract.folder)), contract.plan
    choices = CHOICES.get(project, contract.folder) or Choices()
    checks = {check.command: check for check in previous.project_checks} if previous else {}
    if previous:  # a person who dropped their own check has taken it back
        checks = {
            name: each for name, each in checks.items() if each.source != BY_PERSON or name not in previous.dropped
        }
    if not is_finished:
        for each in project_checks(folder, project.env):
            found = Check(command=each.command, origin="project", source=each.source, purpose=each.purpose)
            checks.setdefault(each.command, found)
    for command in (*(() if is_finished else choices.added), *added):
        check = Check(command=command, source=BY_PERSON, purpose=purpose_of(command) or "test")
        checks.setdefault(command, check if is_finished and not previous else check.replace(origin="project"))
    commands = {command for rules in (plan, *plan.tasks) for command in rules.checks}
    suites = {command: suite for command in commands if (suite := suite_of(command, folder))}
    if is_finished:
        suites = {command: suite for command, suite in suites.items() if previous and command in previous.suites}
    dropped = {*(previous.dropped if previous else ()), *(each for each in choices.dropped if each not in commands)}
    has_tests = any(check.purpose == "test" for check in checks.values()) or "test" in map(purpose_of, commands)
    has_trials = bool(previous and previous.has_trials) if is_finished else has_tests and has_git(project.tree)
    return contract.replace(
        project_checks=[check.replace(suite=suite_of(check.command, folder)) for check in checks.values()],
        suites=suites,
        has_trials=has_trials,
        dropped=sorted(dropped.intersection({*commands, *checks, TRIALS}).difference(added)),
    )


def _reviewer(project: Project, choice: ReviewerChoice, previous: Contract | None) -> Reviewer | None:
    """It is on by default. The variable counts unless the command line says otherwise."""
    setting = project.env.get("ONPLAN_REVIEWER", "").strip().lower()
    host = choice.host or ("" if choice.command else setting)
    if host not in ("", "off", "on", *REVIEWING_HOSTS):
        raise InputError(f"'{line(host)}' cannot review; use on, off, {' or '.join(REVIEWING_HOSTS)}")
    if choice.host and choice.command:
        raise InputError("give --reviewer or --reviewer-cmd, not both")
    if not all(0 <= limit < float("inf") for limit in (choice.minutes, choice.dollars)):
        raise InputError("a limit on the review must be a number above 0")
    if host == "off" or (previous and previous.is_review_off and not (host or choice.command)):
        return None
    reviewer = (previous.reviewer if previous else None) or Reviewer()
    if host or choice.command:
        reviewer = reviewer.replace(host="" if host == "on" else host, command=choice.command)
    return reviewer.replace(minutes=choice.minutes or reviewer.minutes, dollars=choice.dollars or reviewer.dollars)


def _guidance_of(plan: Plan) -> tuple[list[str], list[bool]]:
    return list(plan.constraints), [task.optional for task in plan.tasks]
