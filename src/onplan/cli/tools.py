"""Other ways in: mcp, gate, dispatch, completion and demo."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from onplan.core.continuity import evaluate_continuity
from onplan.ops.dispatch import dispatch, read_facts
from onplan.project.project import Project


def mcp_command(project: Project, args: Namespace) -> None:
    from onplan.mcp.server import serve

    serve(project.folder)


def gate_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--input", required=True, metavar="FILE", help="a JSON object; - for standard input")
    parser.add_argument("--compact", action="store_true", help="print one line")


dispatch_arguments = gate_arguments


def gate_command(project: Project, args: Namespace) -> int:
    result = evaluate_continuity(read_facts(args.input))
    _print(vars(result), args)
    return int(not result.ok)


def dispatch_command(project: Project, args: Namespace) -> None:
    _print(dispatch(project, read_facts(args.input)), args)


def _print(value: object, args: Namespace) -> None:
    print(json.dumps(value, separators=(",", ":")) if args.compact else json.dumps(value, indent=2))


def completion_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish", "tcsh"))


def completion_command(project: Project, args: Namespace) -> None:
    import shtab

    from onplan.cli.main import full_parser

    print(shtab.complete(full_parser(), args.shell))


def demo_command(project: Project, args: Namespace) -> int:
    from onplan.cli.demo import play

    return play()
