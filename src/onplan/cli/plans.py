"""Setting a plan up: init, approve and repair."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from onplan.cli import output
from onplan.core.errors import InputError, RefusedError
from onplan.core.planning import MODES
from onplan.core.text import word
from onplan.hosts.doctor import ready_hooks
from onplan.ops.approval_options import add_modes, add_options, proposal_for
from onplan.ops.approval_screen import screen
from onplan.ops.approve import approve
from onplan.ops.init import DEFAULT_RECIPE, init
from onplan.ops.proposal import Proposal
from onplan.project.project import Project


def init_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="*", help="put the files in .planning/DATE-NAME/")
    add_modes(parser, "gated", "autonomous")
    recipes = "general (default), analytics, multi-agent, ship, or a folder in .planning/recipes/"
    parser.add_argument("--recipe", default=DEFAULT_RECIPE, metavar="R", help=recipes)
    parser.add_argument("--mode", choices=MODES, default=MODES[0], help="who does the work once it is planned")
    parser.add_argument("--project", default="", help="what the plan belongs to (default: the folder's name)")
    parser.add_argument("--ask", action="store_true", help="open a planning session with question cards")


def init_command(project: Project, args: Namespace) -> None:
    made = init(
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
    add_options(parser)


def approve_command(project: Project, args: Namespace) -> None:
    proposal = proposal_for(project, args.plan, args)
    output.print_lines(project, screen(proposal))
    if not args.yes:
        proposal = _confirm(project, proposal)
    result = approve(project, proposal, show=output.live_output(project))
    warnings = ready_hooks(project, has_work=bool(result.next))
    output.print_outcome(project, result)
    if warnings:
        output.print_lines(project, [("warning", each) for each in warnings])
    elif result.next and output.for_a_person(project):
        output.print_lines(project, [("quiet", 'Now tell your agent: "Carry out the plan with onplan."')])


def _confirm(project: Project, proposal: Proposal) -> Proposal:
    if not sys.stdin.isatty():
        raise RefusedError("nothing was approved: there is no terminal to ask at; in a script, add --yes")
    while True:
        answer = output.ask(f"\nApprove? [y/N{', or numbers of commands to drop' if proposal.commands() else ''}] ")
        if answer.lower() in ("y", "yes"):
            return proposal
        if not any(char.isdecimal() for char in answer):
            raise RefusedError("nothing was approved")
        try:
            proposal = proposal.dropping(answer.replace(",", " ").split())
            output.print_lines(project, screen(proposal))
        except InputError as error:
            output.print_lines(project, [("bad", str(error))])


def repair_command(project: Project, args: Namespace) -> None:
    from onplan.ops.repair import repair

    output.print_lines(project, [("plain", repair(project))])
