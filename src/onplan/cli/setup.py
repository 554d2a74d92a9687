"""Hosts: install, uninstall and doctor, and the way in for a hook that finds no guard."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress

from onplan.cli import output
from onplan.hosts import HOSTS, setup
from onplan.hosts.guard import write_guard
from onplan.workflow.project import Project


def hook(arguments: Sequence[str]) -> None:
    from onplan.hosts.hook import main

    with suppress(OSError):
        write_guard(os.environ)
    main(*(*arguments, "", "")[:2])


def install_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host", action="append", default=[], choices=HOSTS, metavar="H", help=", ".join(HOSTS)
    )
    parser.add_argument("--user", action="store_true", help="for every project, in your home folder")


uninstall_arguments = install_arguments


def install_command(project: Project, args: Namespace) -> None:
    changed = setup.install(project, args.host, user=args.user) or ["Already installed; nothing changed."]
    output.print_lines(
        project, [*(("good", each) for each in changed), ("plain", "Next: onplan approve PLAN")]
    )


def uninstall_command(project: Project, args: Namespace) -> None:
    changed = setup.uninstall(project, args.host, user=args.user) or ["Nothing of onplan's was there."]
    output.print_lines(project, [("plain", each) for each in changed])
