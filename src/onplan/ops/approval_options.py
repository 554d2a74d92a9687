"""The options of `approve`, for the command and for a host's slash command alike."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from onplan.ops.proposal import Proposal, ReviewerChoice, propose
from onplan.project.project import Project

MODES = {
    "gated": "the agent is sent back if it stops early",
    "autonomous": "the agent may stop, and is seldom reminded of the plan",
    "advisory": "the agent may stop, and is reminded of the plan as it edits",
}


def add_modes(parser: ArgumentParser, *names: str) -> None:
    group = parser.add_mutually_exclusive_group()
    for name in names:
        group.add_argument(f"--{name}", dest="enforcement", action="store_const", const=name, help=MODES[name])


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")
    add_modes(parser, *MODES)
    until = "hold the agent only until this task is done; `end` takes that back"
    parser.add_argument("--until", default="", metavar="TASK", help=until)
    drop = "do not allow the command with this number or text; `none` allows them all again"
    parser.add_argument("--drop", action="append", default=[], metavar="N", help=drop)
    check = "also run this command for every task, as a project check"
    parser.add_argument("--check", action="append", default=[], metavar="CMD", help=check)
    parser.add_argument("--list", default="", metavar="NAME", help="which task list to read, where a file has several")
    who = "who reads the work before the plan completes: on (the host that did it), off, claude or codex"
    parser.add_argument("--reviewer", default="", metavar="HOST", help=who)
    own = "or this command, which gets the brief on standard input and prints JSON"
    parser.add_argument("--reviewer-cmd", default="", metavar="CMD", help=own)
    parser.add_argument("--review-minutes", type=float, default=0, metavar="N", help="for the plan (default: 15)")
    parser.add_argument(
        "--review-cost", type=float, default=0, metavar="USD", help="where the host counts (default: 5)"
    )


def proposal_for(project: Project, plan: str | None, given: Namespace) -> Proposal:
    reviewer = ReviewerChoice(
        host=given.reviewer, command=given.reviewer_cmd, minutes=given.review_minutes, dollars=given.review_cost
    )
    proposal = propose(
        project,
        plan,
        mode=given.enforcement,
        choice=given.list,
        checks=given.check,
        reviewer=reviewer,
        until=given.until,
    )
    return proposal.dropping(given.drop)
