"""What a person must see before approving, as lines that any front end can style."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from onplan.core.contract import Reviewer
from onplan.core.difference import Line, difference, rules_text
from onplan.core.plan import Plan
from onplan.core.text import count, line, some
from onplan.ops.approval_options import MODES
from onplan.ops.proposal import Command, Proposal


def screen(proposal: Proposal, most: int = 40) -> Iterator[Line]:
    """`most` bounds the lists that inform. Every command, and every change, is shown whole."""
    contract, plan = proposal.contract, proposal.contract.plan
    yield "heading", f"{line(plan.title) or proposal.progress.id} ({line(proposal.progress.path)})"
    if plan.goal:
        yield "plain", f"Goal: {line(plan.goal, 400)}"
    yield "plain", f"Mode: {contract.mode} ({MODES[contract.mode]})"
    if contract.until:
        last = plan.tasks[contract.keys.index(contract.until)]
        yield "plain", f"The agent is held only until task {line(last.id)} is done: {line(last.title, 100)}"
    if proposal.previous:
        yield from _difference(proposal, proposal.previous.plan)
    else:
        yield from _tasks(proposal, most)
    yield from _commands(proposal)
    yield from _not_run(plan, most)
    yield _review(contract.reviewer)
    if limits := rules_text(plan):
        yield "plain", f"For the whole plan: {limits}"
    if plan.constraints and (proposal.is_read_anew or not proposal.previous):
        yield "heading", "Constraints that agents are reminded of"
        yield from (("plain", f"  {line(each, 2000)}") for each in plan.constraints)
    if proposal.is_read_anew and contract.optional:
        yield "plain", f"Optional: task {some([plan.tasks[at].id for at in sorted(contract.optional)], 100)}"
    if proposal.protected:
        yield "plain", f"Protected: {count(len(proposal.protected), 'file')} ({some(sorted(proposal.protected), 3)})"
    if unchecked := proposal.unchecked():
        yield "warning", f"No check, so they will be labelled unverified: {some(unchecked, most)}"
        yield "quiet", "To check every task, add --check CMD. To check one, write under it: **Check:** `command`"
    if proposal.replaces:
        yield "warning", f"This is another plan than {proposal.replaces}, which had this file and will be parked."
    for warning in proposal.warnings:
        yield "warning", line(warning, 500)


def _tasks(proposal: Proposal, most: int) -> Iterator[Line]:
    tasks = proposal.contract.plan.tasks
    yield "heading", count(len(tasks), "task")
    for index, (task, mark) in enumerate(islice(zip(tasks, proposal.marks, strict=True), most)):
        notes = [f"after {some(task.depends_on)}" if task.depends_on else "", rules_text(task)]
        notes.append("optional" if index in proposal.contract.optional else "")
        notes.append({"done": "already marked done: unverified", "skipped": "skipped"}.get(mark, ""))
        remark = "; ".join(filter(None, notes))
        yield "plain", f"  {line(task.id)}  {line(task.title, 100)}{f'  ({remark})' if remark else ''}"
    if len(tasks) > most:
        yield "quiet", f"  and {len(tasks) - most} more"


def _commands(proposal: Proposal) -> Iterator[Line]:
    commands, folder = proposal.commands(), proposal.contract.folder
    if commands:
        yield "heading", f"Commands that onplan will run, in {line(folder) + '/' if folder else 'the project folder'}"
    for command in commands:
        is_dropped = command.text in proposal.contract.dropped
        notes = [*_origin(command), *(["dropped"] if is_dropped else [])]
        shown = _escaped(command.text)
        yield "quiet" if is_dropped else "command", f"  [{command.number}] {shown}  ({', '.join(notes)})"


def _escaped(command: str) -> str:
    """Escaped rather than cleaned: the person must see every character that will run."""
    if command.isprintable():
        return command
    text = "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in command)
    return text.replace("\n", "\n      ")


def _review(reviewer: Reviewer | None) -> Line:
    if not reviewer:
        return "quiet", "Review: off. To turn it on: --reviewer on"
    if reviewer.command:
        return (
            "command",
            f"Review: on, for up to {reviewer.minutes:g} minutes, by running: {_escaped(reviewer.command)}",
        )
    who = reviewer.host or "the host that did it (Claude Code or Codex)"
    limits = f"It spends your quota, up to {reviewer.minutes:g} minutes or ${reviewer.dollars:g}."
    return "plain", f"Review: on. At the end, the work is read afresh by {who}. {limits} To turn it off: --reviewer off"


def _origin(command: Command) -> list[str]:
    if command.origin == "trials":
        return ["a task's new tests run in a scratch copy, with and without its change"]
    source = f"project check from {line(command.source)}"
    if command.origin == "project":
        return ["every task", source] if command.source else []
    when = f"task {some(command.tasks)}" if command.tasks else "when the plan closes"
    return [when, command.origin, *(["and for every task", source] if command.source else [])]


def _not_run(plan: Plan, most: int) -> Iterator[Line]:
    commands = list(dict.fromkeys(command for rules in (plan, *plan.tasks) for command in rules.not_run))
    if commands:
        yield "heading", "Not run, since onplan does not know them to test, build or lint"
    for command in commands[:most]:
        yield "quiet", f"  {line(command, 160)}"
    if len(commands) > most:
        yield "quiet", f"  and {len(commands) - most} more"


def _difference(proposal: Proposal, old: Plan) -> Iterator[Line]:
    if not (proposal.changes or proposal.protected_changes or proposal.surroundings):
        commands = ", but what follows differs" if proposal.differs else ""
        yield "quiet", f"The plan is as you approved it{commands}."
        return
    yield "heading", "Changes since you approved it"
    yield from difference(old, proposal.contract.plan, proposal.changes)
    if proposal.surroundings:
        yield "warning", "~ changed the text around the tasks"
        yield from proposal.surroundings
    if proposal.reopened:
        yield "warning", f"Finished, and open again since there is now more to do: task {some(proposal.reopened, 100)}"
    for change in proposal.protected_changes:
        yield "warning", f"! protected file {line(change)}"
