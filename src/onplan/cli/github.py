"""The commands that name things on GitHub: publish and link."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from onplan.cli import output
from onplan.project.project import Project


def publish_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PLAN", nargs="?", help="the same as --plan")
    parser.add_argument("--repo", metavar="OWNER/NAME", help="where the issue goes; it is remembered")
    parser.add_argument(
        "--board", metavar="[OWNER/]NUMBER", help="keep the issue on this Projects board; `none` stops that"
    )
    parser.add_argument(
        "--sub-issues", action=BooleanOptionalAction, help="one sub-issue for each task, in dispatch mode"
    )
    output.add_plan(parser)
    output.add_json(parser)


def publish_command(project: Project, args: Namespace) -> None:
    from onplan.publication.publishing import publish

    result = publish(project, args.path or args.plan, repo=args.repo, board=args.board, sub_issues=args.sub_issues)
    if args.json:
        output.print_json(result)
    else:
        said = f"Plan {result.plan} is published as {result.repo}#{result.number}. {result.url}".strip()
        output.print_lines(project, [("good", said), *(("warning", each) for each in result.warnings)])


def link_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--pr", required=True, metavar="N", help="the pull request's number or address")
    parser.add_argument(
        "--repo", metavar="OWNER/NAME", help="where it is (default: from git's remotes, else the issue's repository)"
    )
    parser.add_argument(
        "--base", metavar="BRANCH", default="", help="what it must merge into (default: the default branch)"
    )
    output.add_plan(parser)
    output.add_json(parser)


def link_command(project: Project, args: Namespace) -> None:
    from onplan.ops.link import link

    result = link(project, args.pr, repo=args.repo, base=args.base, plan=args.plan)
    if args.json:
        output.print_json(result)
    else:
        output.print_lines(project, [("good", result.message)])
