"""Deciding about a task or a plan: skip, accept, answer, restore, reopen, park and archive."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from onplan.cli import output
from onplan.core.acceptance import MEANINGS
from onplan.core.errors import RefusedError
from onplan.core.text import line
from onplan.ops.accept import accept, choices
from onplan.ops.answer import answer, question_meant
from onplan.ops.archive import archive
from onplan.ops.park import park
from onplan.ops.reopen import reopen
from onplan.ops.restore import restore
from onplan.ops.skip import skip
from onplan.project import selection
from onplan.project.project import Project


def _add_reason(parser: ArgumentParser, described: str = "why") -> None:
    parser.add_argument("-m", "--message", default="", metavar="TEXT", help=described)


def skip_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="the task's id")
    _add_reason(parser)
    output.add_plan(parser)


def skip_command(project: Project, args: Namespace) -> None:
    result = skip(project, args.task, args.message, plan=args.plan, show=output.live_output(project))
    output.print_outcome(project, result)


def accept_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", nargs="?", help="the task's id (default: every flag, and what is owed)")
    parser.add_argument(
        "--as", dest="meaning", choices=MEANINGS, help="what to accept (default: ask, or the likeliest)"
    )
    _add_reason(parser)
    output.add_plan(parser)


def accept_command(project: Project, args: Namespace) -> None:
    meaning = args.meaning or (_choose_meaning(project, args.task, args.plan) if args.task else "")
    result = accept(project, args.task, args.message, meaning=meaning, plan=args.plan, show=output.live_output(project))
    output.print_outcome(project, result)


def _choose_meaning(project: Project, task: str, plan: str | None) -> str:
    """Says what is about to happen. Where there is a choice and a terminal, the person makes it."""
    if not (possible := choices(project, task, plan)):
        return ""
    if not possible[1:] or not sys.stdin.isatty():
        others = [("quiet", f"With --as {each.name}, it would {each.text}.") for each in possible[1:]]
        output.print_lines(project, [("plain", f"For task {line(task)}, this will {possible[0].text}."), *others])
        return possible[0].name
    listed = [("plain", f"  [{number}] {each.text}") for number, each in enumerate(possible, 1)]
    output.print_lines(project, [("heading", f"For task {line(task)}, onplan can:"), *listed])
    by_reply = {reply: each.name for number, each in enumerate(possible, 1) for reply in (str(number), each.name)}
    if not (chosen := by_reply.get(output.ask("Which? [1] ").lower() or "1")):
        raise RefusedError("nothing was accepted")
    return chosen


def answer_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("question", metavar="ID", nargs="?", help="as `status` shows it (default: the only open one)")
    _add_reason(parser, "the answer")
    output.add_plan(parser)


def answer_command(project: Project, args: Namespace) -> None:
    project.require_person("answer")
    question, text = question_meant(selection.current(project, args.plan), args.question), args.message
    if not text and sys.stdin.isatty():
        output.print_lines(project, [("heading", question.text)])
        text = output.ask("Your answer: ")
    output.print_lines(project, [("good", answer(project, question.id, text, plan=args.plan).message)])


def restore_arguments(parser: ArgumentParser) -> None:
    output.add_plan(parser, positional=True)


def restore_command(project: Project, args: Namespace) -> None:
    output.print_outcome(project, restore(project, args.plan, show=output.live_output(project)))


def reopen_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", nargs="+", help="the tasks' ids")
    _add_reason(parser)
    output.add_plan(parser)


def reopen_command(project: Project, args: Namespace) -> None:
    output.print_outcome(project, reopen(project, args.task, args.message, plan=args.plan))


def park_arguments(parser: ArgumentParser) -> None:
    output.add_plan(parser, positional=True)
    _add_reason(parser, "the condition for taking it up again")


def park_command(project: Project, args: Namespace) -> None:
    output.print_outcome(project, park(project, args.message, plan=args.plan))


def archive_arguments(parser: ArgumentParser) -> None:
    output.add_plan(parser, positional=True)
    _add_reason(parser)


def archive_command(project: Project, args: Namespace) -> None:
    output.print_outcome(project, archive(project, args.message, plan=args.plan))
