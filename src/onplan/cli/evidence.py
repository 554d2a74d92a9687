"""Commands that show the evidence: report and board."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from onplan.cli import output
from onplan.project.project import Project


def report_arguments(parser: ArgumentParser) -> None:
    output.add_plan(parser, positional=True)
    output.add_json(parser)
    parser.add_argument(
        "--output", action="store_true", help="include the end of each check's output, which may hold secrets"
    )
    parser.add_argument("--full", action="store_true", help="leave nothing out, even past the size of a pull request")


def report_command(project: Project, args: Namespace) -> None:
    from onplan.report.report import report

    result = report(project, args.plan, with_output=args.output)
    if args.json:
        output.print_json(result)
    else:
        from onplan.report.markdown import markdown

        print(markdown(result, full=args.full))


def board_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, metavar="N", help="0 takes any free port (default: 7426 if it is free, else any)"
    )


def board_command(project: Project, args: Namespace) -> None:
    from onplan.board.server import serve

    serve(project, args.port, lambda url: print(f"Press Ctrl+C to stop. The board is at {url}", flush=True))
