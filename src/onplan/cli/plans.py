"""Setting a plan up: init, approve and repair."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from onplan.cli import output
from onplan.core.errors import InputError, RefusedError
from onplan.core.planning import MODES
from onplan.core.text import word
from onplan.hosts.guard import write_guard
from onplan.hosts.setup import is_installed_anywhere
from onplan.ops import approval, scaffold
from onplan.ops.approval_screen import screen
from onplan.project.project import Project

_MODES = {
    "gated": "hold the agent when it stops early",
    "autonomous": "no holds, little recitation",
    "advisory": "no holds, recitation also before writes",
}


def _add_modes(parser: ArgumentParser, *names: str) -> None:
    group = parser.add_mutually_exclusive_group()
    for name in names:
        group.add_argument(f"--{name}", dest="enforcement", action="store_const", const=name, help=_MODES[name])


def init_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="*", help="put the files in .planning/DATE-NAME/")
    _add_modes(parser, "gated", "autonomous")
    recipes = "general (default), analytics, multi-agent, ship, or a folder in .planning/recipes/"
    parser.add_argument("--recipe", default=scaffold.DEFAULT_RECIPE, metavar="R", help=recipes)
    parser.add_argument("--mode", choices=MODES, default=MODES[0], help="who does the work once it is planned")
    parser.add_argument("--project", default="", help="what the plan belongs to (default: the folder's name)")
    parser.add_argument("--ask", action="store_true", help="open a planning session with question cards")


def init_command(project: Project, args: Namespace) -> None:
    made = scaffold.init(
        project,
        " ".join(args.name),
        enforcement=args.enforcement,
        recipe=args.recipe,
        mode=args.mode,
        subject=args.project,
        ask=args.ask,
    )
    lines = [("good", f"created {path}") for path in made.created]
    lines += [("warning", f"kept {path}, which already exists") for path in made.kept]
    step = made.instruction or f"Write the plan; then a person runs: onplan approve {word(made.path)}"
    output.print_lines(project, [*lines, ("quiet", f"PLAN_ID={made.plan}"), ("plain", step)])


def approve_arguments(parser: ArgumentParser) -> None:
    output.add_plan(parser, positional=True)
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")
    _add_modes(parser, *_MODES)
    drop = "do not allow the command with this number or text; `none` allows them all again"
    parser.add_argument("--drop", action="append", default=[], metavar="N", help=drop)
    parser.add_argument("--list", default="", metavar="NAME", help="which task list to read, where a file has several")


def approve_command(project: Project, args: Namespace) -> None:
    proposal = approval.propose(project, args.plan, mode=args.enforcement, choice=args.list).dropping(args.drop)
    output.print_lines(project, screen(proposal))
    if not args.yes:
        proposal = _confirm(project, proposal)
    result = approval.approve(project, proposal, show=output.live_output(project))
    write_guard(project.env)  # a teammate's hooks may have come with the repository
    output.print_outcome(project, result)
    if result.next and not is_installed_anywhere(project):
        output.print_lines(project, [("warning", "No agent host has onplan's hooks yet; run: onplan install")])
    elif result.next and output.for_a_person(project):
        output.print_lines(project, [("quiet", 'Now tell your agent: "Carry out the plan with onplan."')])


def _confirm(project: Project, proposal: approval.Proposal) -> approval.Proposal:
    if not sys.stdin.isatty():
        raise RefusedError("nothing was approved: there is no terminal to ask at; in a script, add --yes")
    while True:
        try:
            answer = input(f"\nApprove? [y/N{', or numbers of commands to drop' * bool(proposal.commands())}] ")
        except EOFError:
            answer = ""
        if answer.strip().lower() in ("y", "yes"):
            return proposal
        if not any(char.isdecimal() for char in answer):
            raise RefusedError("nothing was approved")
        try:
            proposal = proposal.dropping(answer.replace(",", " ").split())
            output.print_lines(project, screen(proposal))
        except InputError as error:
            output.print_lines(project, [("bad", str(error))])


def repair_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def repair_command(project: Project, args: Namespace) -> None:
    from onplan.ops.repair import repair

    output.print_lines(project, [("plain", repair(project))])
