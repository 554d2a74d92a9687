"""What a person must see before approving, as lines that any front end can style."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

from onplan.core.amendment import Change
from onplan.core.plan import Plan, Rules
from onplan.core.text import count, line, printable, some
from onplan.ops.approval import Proposal

Style = Literal["heading", "plain", "command", "added", "removed", "warning", "quiet"]
Line = tuple[Style, str]
_MODES = {
    "gated": "the agent is sent back if it stops early",
    "autonomous": "no holds, little recitation",
    "advisory": "no holds, recitation before writes",
}


def screen(proposal: Proposal, most: int = 40) -> Iterator[Line]:
    """`most` bounds the lists that inform. Every command is always shown whole."""
    contract, plan = proposal.contract, proposal.contract.plan
    yield "heading", f"{line(plan.title) or proposal.progress.id} ({line(proposal.progress.path)})"
    if plan.goal:
        yield "plain", f"Goal: {line(plan.goal, 400)}"
    yield "plain", f"Mode: {contract.mode} ({_MODES[contract.mode]})"
    if proposal.previous:
        yield from _difference(proposal, proposal.previous.plan, most)
    else:
        yield from _tasks(proposal, most)
    yield from _commands(proposal)
    if limits := _limits(plan):
        yield "plain", f"For the whole plan: {limits}"
    if proposal.protected:
        yield ("plain", f"Protected: {count(len(proposal.protected), 'file')} ({some(sorted(proposal.protected), 3)})")
    if unchecked := proposal.unchecked():
        yield "warning", f"No check, so they will be labelled unverified: {some(unchecked, most)}"
        yield "quiet", "To give a task one, write under it: **Check:** `command`"
    for warning in proposal.warnings:
        yield "warning", line(warning, 500)


def _tasks(proposal: Proposal, most: int) -> Iterator[Line]:
    tasks = proposal.contract.plan.tasks
    yield "heading", count(len(tasks), "task")
    for task, mark in islice(zip(tasks, proposal.marks, strict=True), most):
        notes = [f"after {some(task.depends_on)}" if task.depends_on else "", _limits(task)]
        notes.append({"done": "already marked done: unverified", "skipped": "skipped"}.get(mark, ""))
        remark = "; ".join(filter(None, notes))
        yield "plain", f"  {line(task.id)}  {line(task.title, 100)}{f'  ({remark})' if remark else ''}"
    if len(tasks) > most:
        yield "quiet", f"  and {len(tasks) - most} more"


def _limits(rules: Rules) -> str:
    globs = {"protect": rules.protect, "scope": rules.scope, "forbid": rules.forbid}
    parts = [f"{name} {some(patterns)}" for name, patterns in globs.items() if patterns]
    parts += [f"owner {line(rules.owner)}"] * bool(rules.owner)
    return "; ".join(parts + ["your review"] * rules.review + ["needs the merge"] * rules.requires_merge)


def _commands(proposal: Proposal) -> Iterator[Line]:
    commands = proposal.commands()
    if commands:
        yield "heading", "Commands that onplan will run"
    for command in commands:
        dropped = command.text in proposal.contract.dropped
        notes = [f"task {some(command.tasks)}" if command.tasks else "when the plan closes"]
        notes += ["inferred"] * command.inferred + ["dropped"] * dropped
        # Escaped rather than cleaned: the person must see every character that will run.
        text = "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in command.text)
        shown = text.replace("\n", "\n      ")
        yield "quiet" if dropped else "command", f"  [{command.number}] {shown}  ({', '.join(notes)})"


def _difference(proposal: Proposal, old: Plan, most: int) -> Iterator[Line]:
    if not proposal.changes and not proposal.protected_changes:
        yield "quiet", "The plan is as you approved it."
        return
    yield "heading", "Changes since you approved it"
    yield from difference(old, proposal.contract.plan, proposal.changes, most)
    for change in proposal.protected_changes:
        yield "warning", f"! protected file {line(change)}"


def difference(old: Plan, new: Plan, changes: Sequence[Change], most: int = 40) -> Iterator[Line]:
    for change in changes:
        name = f"task {line(change.task)}: {line(change.title, 100)}" if change.task else "the plan"
        if change.kind in ("added", "removed"):
            yield change.kind, f"{'+' if change.kind == 'added' else '-'} {change.kind} {name}"
            continue
        yield "warning", f"~ {change.kind} {name}{f' ({some(change.fields, 12)})' if change.fields else ''}"
        if change.before is None or change.after is None:
            yield from _text_difference(_preamble(old), _preamble(new), most)
        elif change.fields:
            yield from _text_difference(old.tasks[change.before].text, new.tasks[change.after].text, most)


def _preamble(plan: Plan) -> str:
    return "\n".join([plan.title, plan.goal, _limits(plan), *plan.checks])


def _text_difference(before: str, after: str, most: int) -> Iterator[Line]:
    compared = difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm="")
    changed = [text for text in islice(compared, 2, None) if text[0] in "+-" and text[1:].strip()]
    for text in changed[:most]:
        yield "added" if text[0] == "+" else "removed", f"    {text[0]} {printable(text[1:400])}"
    if len(changed) > most:
        yield "quiet", f"    and {count(len(changed) - most, 'more line')}"
