"""Hosts: install, uninstall and doctor, and the way in for a hook that finds no guard."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress

from onplan.cli import output
from onplan.hosts import HOSTS, silence
from onplan.hosts.guard import write_guard
from onplan.hosts.lines import MOMENTS
from onplan.project.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.hosts.doctor import HostHealth

_LIMITS = (
    "onplan guards against an agent that is lazy, confused or eager to please. It is no sandbox, it cannot "
    "know that a stated blocker is true, and a check proves only what it checks."
)


def hook(arguments: Sequence[str]) -> None:
    from onplan.hosts.hook import main

    host, moment = (*arguments, "", "")[:2]
    with suppress(OSError):
        write_guard(os.environ)
        if host in HOSTS and moment in MOMENTS:
            silence.stamp(os.environ, host, moment)
    main(host, moment)


def _add_host(parser: ArgumentParser) -> None:
    parser.add_argument("--host", action="append", default=[], choices=HOSTS, metavar="H", help=", ".join(HOSTS))


def install_arguments(parser: ArgumentParser) -> None:
    _add_host(parser)
    parser.add_argument("--user", action="store_true", help="for every project, in your home folder")


uninstall_arguments = install_arguments


def install_command(project: Project, args: Namespace) -> None:
    from onplan.hosts import doctor, setup
    from onplan.hosts.host import load_host

    found = list(dict.fromkeys(args.host)) or setup.hosts_in_use(project)
    names = found or ["claude"]
    changed = setup.install(project, names, user=args.user) or ["Already installed; nothing changed."]
    lines = [] if found else [("warning", "No host was found, so this is for Claude Code. --host names another.")]
    lines += [("good", each) for each in changed]
    problems = doctor.warnings(project, names)
    for host in map(load_host, names):
        lines.append(("heading", _headline(host.title, host.tier, host.limit)))
        if permission := host.permission(setup.as_seen_by(host, setup.places_of(project)), args.user):
            lines.append(("plain", f"  Permissions: {permission}."))
        if host.advice and not any(f"{host.title}:" in each for each in problems):
            lines.append(("warning", f"  Note: {host.advice}."))
    lines += [("removed", each) for each in problems]
    output.print_lines(project, [*lines, ("plain", "Next: onplan approve PLAN. `onplan doctor` checks the set-up.")])


def uninstall_command(project: Project, args: Namespace) -> None:
    from onplan.hosts import setup

    changed = setup.uninstall(project, args.host, user=args.user) or ["Nothing of onplan's was there."]
    output.print_lines(project, [("plain", each) for each in changed])


def doctor_arguments(parser: ArgumentParser) -> None:
    _add_host(parser)
    output.add_json(parser)


def doctor_command(project: Project, args: Namespace) -> int:
    from onplan.hosts.doctor import examine

    health = examine(project, args.host)
    if args.json:
        output.print_json(health)
    else:
        lines = [line for host in health.hosts for line in _describe(host)]
        lines += [("removed", f"PROBLEM: {problem}") for problem in health.problems]
        ending = ("good", "No problem found.") if health.ok else ("removed", "Enforcement is off, or may be.")
        output.print_lines(project, [*lines, ("quiet", _LIMITS), ending])
    return int(not health.ok)


def _headline(title: str, tier: str, limit: str) -> str:
    return f"{title}: {tier}{f' ({limit})' if limit else ''}"


def _describe(host: HostHealth) -> Iterator[tuple[str, str]]:
    if not host.installed:
        remedy = (
            f", though in use; run `onplan install --host {host.host}`" if host.in_use and not host.problems else ""
        )
        yield "warning" if host.in_use else "quiet", f"{host.title}: not installed{remedy}"
    else:
        yield "heading", _headline(host.title, host.tier, host.limit)
        yield "plain", f"  installed   {', '.join(host.installed)}"
    if test := host.self_test:
        trust = {True: "yes", False: "no", None: "unknown: the host is not on this machine"}[host.trusted]
        fired = [f"{moment} {at[:19].replace('T', ' ')}" for moment, at in host.last_fired.items()]
        yield "plain", f"  trusted     {trust}"
        yield "plain", f"  last fired  {', '.join(fired) or 'never'}"
        yield (
            "plain",
            f"  self-test   {'the gate holds' if test.holds else 'FAILED'} ({test.hooks} hooks, {test.shell})",
        )
        yield "plain", f"  latency     {test.hold_ms} ms for a hold, {test.idle_ms} ms with no plan"
    if host.note:
        yield "warning", f"  Note: {host.note}."
    for problem in host.problems:
        yield "removed", f"  PROBLEM: {problem}"
