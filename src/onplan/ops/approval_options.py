"""The options of `approve`, for the command and for a host's slash command alike."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from onplan.ops.proposal import Proposal, propose
from onplan.project.project import Project

MODES = {
    "gated": "hold the agent when it stops early",
    "autonomous": "no holds, little recitation",
    "advisory": "no holds, recitation also before writes",
}


def add_modes(parser: ArgumentParser, *names: str) -> None:
    group = parser.add_mutually_exclusive_group()
    for name in names:
        group.add_argument(f"--{name}", dest="enforcement", action="store_const", const=name, help=MODES[name])


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")
    add_modes(parser, *MODES)
    drop = "do not allow the command with this number or text; `none` allows them all again"
    parser.add_argument("--drop", action="append", default=[], metavar="N", help=drop)
    check = "also run this command for every task, as a project check"
    parser.add_argument("--check", action="append", default=[], metavar="CMD", help=check)
    parser.add_argument("--list", default="", metavar="NAME", help="which task list to read, where a file has several")


def proposal_for(project: Project, plan: str | None, given: Namespace) -> Proposal:
    return propose(project, plan, mode=given.enforcement, choice=given.list, checks=given.check).dropping(given.drop)
