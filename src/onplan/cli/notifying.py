"""The command that chooses notifications."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from onplan.cli import output
from onplan.core.errors import InputError
from onplan.notify import choosing
from onplan.project.project import Project

_ACTIONS = ("list", "on", "test", "off")


def notify_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", metavar="list|on|test|off", help="default: list")
    parser.add_argument(
        "where",
        nargs="?",
        metavar="WHERE",
        help="for `on`: desktop (the default), an apprise address, or - to be asked for one; "
        "for `test` and `off`: a number or name from the list (default: all)",
    )
    parser.add_argument("--name", default="", help="for `on`: what to call it (default: the service's name)")
    output.add_json(parser)


def notify_command(project: Project, args: Namespace) -> int:
    project.require_person("notify")
    if args.action not in _ACTIONS or (args.action == "list" and args.where):  # it may be an address, so no echo
        raise InputError("say what to do: onplan notify [list], or onplan notify on|test|off [WHERE]")
    if args.where is not None and not args.where.strip():  # as from a variable that is not set
        raise InputError("WHERE is empty; give it, or leave it out")
    if args.action == "test":
        places = choosing.try_out(project, args.where or "")
        lines = [
            ("bad" if each.problem else "good", f"{each.number}  {each.name}: {each.problem or 'sent'}")
            for each in places
        ]
    else:
        lines = [("good", text) for text in _switch(project, args)]
        lines += _listing(places := choosing.listed(project))
    if args.json:
        output.print_json(places)
    else:
        output.print_lines(project, lines)
    return int(args.action == "test" and any(each.problem for each in places))


def _switch(project: Project, args: Namespace) -> list[str]:
    if args.action == "on":
        added = choosing.turn_on(project, _address(args.where or choosing.DESKTOP), args.name)
        return [f"Turned on. To try it: onplan notify test {added.number}"]
    if args.action == "off":
        return [f"Turned off: {name}." for name in choosing.turn_off(project, args.where or "")]
    return []


def _listing(places: Sequence[choosing.Listed]) -> Iterator[tuple[str, str]]:
    off = "Notifications are off. To turn them on: onplan notify on"
    yield "heading", "In all your projects, notifications go to:" if places else off
    for each in places:
        yield "plain", f"{each.number}  {each.name}, since {each.added}"
        if each.problem:
            yield "warning", f"   {each.problem}"


def _address(given: str) -> str:
    """`-` keeps it out of the shell's history and the list of processes."""
    if given != "-":
        return given.strip()
    from getpass import getpass

    try:
        return (getpass("Address (not shown): ") if sys.stdin.isatty() else input()).strip()
    except EOFError:
        raise InputError("no address was given") from None
