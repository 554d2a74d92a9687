"""Printing: terse and plain when piped to an agent, in colour at a terminal."""

from __future__ import annotations

import json
import sys
from argparse import SUPPRESS

from onplan.core.errors import RefusedError
from onplan.core.text import line, printable, word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser
    from collections.abc import Iterable

    from onplan.ops.outcome import Assignment, Outcome
    from onplan.project.checker import Show
    from onplan.project.project import Project

_HOSTS_PATIENCE = 120  # seconds, after which a host may stop a command that asked for no more
_ENDINGS = {
    "complete": "The plan is complete.",
    "waiting_user": "The plan now waits for a person; see `onplan status`.",
    "blocked": "What remains is blocked; see `onplan status`.",
    "parked": "",
    "archived": "",
}


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_plan(parser: ArgumentParser, *, positional: bool = False) -> None:
    described = "a plan's path or id (default: the session's plan, PLAN_ID, then the chosen one)"
    if positional:  # the option works everywhere, so nobody has to remember where
        parser.add_argument("plan", metavar="PLAN", nargs="?", default=SUPPRESS, help=described)
    parser.add_argument("--plan", help=SUPPRESS if positional else described)


def for_a_person(project: Project) -> bool:
    """Some hosts give the agent's shell a terminal."""
    return sys.stdout.isatty() and not project.actor.is_agent


def ask(question: str) -> str:
    try:
        return input(question).strip()
    except EOFError:
        raise RefusedError("there was no answer, so nothing was done") from None


def print_json(value: object) -> None:
    print(json.dumps(value, default=vars))


def print_lines(project: Project, lines: Iterable[tuple[str, str]]) -> None:
    """Each line comes with the name of its style."""
    if for_a_person(project):
        from onplan.cli import terminal

        terminal.print_lines(lines)
    else:
        print("\n".join(printable(text) for _, text in lines))


def live_output(project: Project) -> Show:
    """A person watches a check run. An agent gets the end of the output, and only if it fails."""
    if not for_a_person(project):
        return None
    from onplan.cli import terminal

    return terminal.show_check


def print_outcome(project: Project, result: Outcome, *, in_full: bool = False) -> None:
    lines = [("good", result.message)] if result.message else []
    if result.limit:
        lines.append(("warning", result.limit))
    if result.next and (in_full or not result.limit):
        lines += _assignment(result.next, in_full)
    elif not (result.away or result.limit) and (ending := _ENDINGS.get(result.state, _idle(result))):
        lines.append(("heading", ending))
    lines += [("plain", text) for text in result.last_word]
    print_lines(project, lines or [("plain", f"The plan is {result.state}.")])
    if for_a_person(project):
        from onplan.cli import terminal

        terminal.print_progress(result.done, result.total)


def _idle(result: Outcome) -> str:
    if result.awaits_review:
        return "The checks have passed. The review starts when the agent ends its turn, or at `onplan review`."
    if not result.remaining:
        owed = f" The plan owes {result.owed}." if result.owed else ""
        return f"Every task is finished.{owed} `onplan done` runs the closing checks."
    return "The tasks that are ready are claimed by, or reserved for, an agent."


def _assignment(task: Assignment, in_full: bool) -> list[tuple[str, str]]:
    name = f"{line(task.id)}{' (optional)' if task.optional else ''}"
    heading = ("heading", f"{'Task' if in_full else 'Next is task'} {name}: {line(task.title)}")
    if not in_full:
        return [heading]
    lines = [heading, ("plain", task.text.strip())]
    lines += [("command", f"Check: {check}") for check in task.checks]
    if task.timeout > _HOSTS_PATIENCE:
        step = "Give `onplan done` a longer time limit than that, also in the background."
        lines.append(("warning", f"Timeout: a check may take {task.timeout:.0f} seconds. {step}"))
    remarks = {"Limits": task.limits, "Reopened": task.reopened}
    lines += [("warning", f"{label}: {text}") for label, text in remarks.items() if text]
    return [*lines, ("quiet", f'Then: onplan done {word(task.id)} -m "what you did"')]
