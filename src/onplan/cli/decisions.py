"""Deciding about a task or a plan: skip, accept, reopen, park and archive."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from onplan.cli import output
from onplan.ops.accept import accept
from onplan.ops.archive import archive
from onplan.ops.park import park
from onplan.ops.reopen import reopen
from onplan.ops.skip import skip
from onplan.project.project import Project


def _add_reason(parser: ArgumentParser, described: str = "why") -> None:
    parser.add_argument("-m", "--message", default="", metavar="TEXT", help=described)


def skip_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="the task's id")
    _add_reason(parser)
    output.add_plan(parser)


reopen_arguments = skip_arguments


def accept_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", nargs="?", help="the task's id (default: every flag, and what is owed)")
    _add_reason(parser)
    output.add_plan(parser)


def skip_command(project: Project, args: Namespace) -> None:
    result = skip(project, args.task, args.message, plan=args.plan, show=output.live_output(project))
    output.print_outcome(project, result)


def accept_command(project: Project, args: Namespace) -> None:
    result = accept(project, args.task, args.message, plan=args.plan, show=output.live_output(project))
    output.print_outcome(project, result)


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
