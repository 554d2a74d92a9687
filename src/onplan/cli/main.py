"""The `onplan` command. Only the command that was asked for is imported and given a parser."""

from __future__ import annotations

import argparse
import gc
import os
import sys
from importlib import import_module

from onplan import __version__
from onplan.core.errors import InputError, OnplanError, WritebackRequiredError
from onplan.core.text import line, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, NoReturn

    from onplan.project.project import Project

# Each module has `NAME_command(project, args) -> int | None` and, if it takes any, `NAME_arguments(parser)`.
GROUPS = {
    "For you": {
        "demo": ("tools", "Watch a lazy agent get caught"),
        "install": ("setup", "Add onplan's hooks to your coding agents"),
        "uninstall": ("setup", "Remove onplan's hooks, leaving your own settings"),
        "doctor": ("setup", "Check that the hooks work"),
        "init": ("plans", "Start a plan from a template"),
        "approve": ("plans", "Approve a plan, or a change to it"),
        "status": ("views", "Show every task, and what waits for you"),
        "board": ("evidence", "Follow the work and decide in a browser"),
        "answer": ("decisions", "Answer an agent's question"),
        "accept": ("decisions", "Agree to a flag, waive a check or unblock a task"),
        "skip": ("decisions", "Drop a task"),
        "reopen": ("decisions", "Have tasks done again"),
        "restore": ("decisions", "Write the approved plan back to its file"),
        "park": ("decisions", "Set the plan aside"),
        "archive": ("decisions", "Give the plan up"),
        "verify": ("evidence", "Check the ledger and run every check again"),
        "review": ("evidence", "Show the reviewer's verdict, or ask for one"),
        "report": ("evidence", "Write the evidence up for a pull request"),
        "audit": ("audit", "Find weakened tests in any change"),
        "run": ("running", "Carry the plan out with several agents"),
        "publish": ("github", "Keep the plan in a GitHub issue"),
        "notify": ("notifying", "Be told when a plan needs you or ends"),
    },
    "For the agent": {
        "next": ("views", "Show the task to do now"),
        "start": ("work", "Claim a task"),
        "note": ("work", "Record a thought"),
        "done": ("work", "Check the evidence for tasks, and tick them"),
        "pause": ("work", "Stop for a question, a blocker or a review"),
        "resume": ("work", "Take a plan up again, also from its GitHub issue"),
        "link": ("github", "Name the pull request that a task waits for"),
    },
    "Plumbing": {
        "log": ("views", "Show the ledger"),
        "repair": ("plans", "Recover what is intact in a damaged ledger"),
        "worker": ("running", "Join a run from another clone"),
        "mcp": ("tools", "Serve the agent's commands over MCP"),
        "gate": ("tools", "Tell whether another orchestrator stopped early"),
        "dispatch": ("tools", "Record that another orchestrator handed a task on"),
        "completion": ("tools", "Print a completion script for your shell"),
    },
}
COMMANDS = {name: entry for group in GROUPS.values() for name, entry in group.items()}
_AGENT_COMMANDS = ("start", "done", "note", "pause", "resume", "init", "next", "status")
_LONG_LIVED = ("run", "worker", "board", "mcp")
_EXTRAS = {
    **dict.fromkeys(("httpx", "socksio", "truststore"), "github"),
    **dict.fromkeys(("jinja2", "starlette", "uvicorn"), "board"),
    "apprise": "notify",
    "dbos": "run",
    "mcp": "mcp",
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # A fixed width spares every command the import that measures the terminal.
        super().__init__(**options, formatter_class=lambda prog: argparse.HelpFormatter(prog, 2, 28, 100))

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{line(message, 400)}; see `{self.prog} --help`")


def command_parser(name: str, parser: argparse.ArgumentParser | None = None) -> argparse.ArgumentParser:
    module, summary = COMMANDS[name]
    parser = parser or _Parser(prog=f"onplan {name}", description=f"{summary}.")
    commands = import_module(f"onplan.cli.{module}")
    if add_arguments := getattr(commands, f"{name}_arguments", None):
        add_arguments(parser)
    parser.set_defaults(handler=getattr(commands, f"{name}_command"))
    return parser


def _overview() -> str:
    width = max(map(len, COMMANDS))
    groups = (
        "\n".join([f"{title}:", *(f"  {name:<{width}}  {summary}" for name, (_, summary) in group.items())])
        for title, group in GROUPS.items()
    )
    return "\n\n".join(
        [
            "usage: onplan COMMAND ... | --help | --version",
            "Approve a plan once, and the coding agent carries it through.\n"
            "To begin: onplan install && onplan approve PLAN.md",
            *groups,
            "`onplan COMMAND --help` lists a command's options.",
        ]
    )


def full_parser() -> argparse.ArgumentParser:
    """Every command at once, for completion."""
    parser = _Parser(prog="onplan")
    parser.add_argument("--version", action="version", version=f"onplan {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, (_, summary) in COMMANDS.items():
        command_parser(name, commands.add_parser(name, help=summary))
    return parser


def main(arguments: Sequence[str]) -> int:
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()  # here, a reader that has gone is still noticed
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141  # as a shell reports it; never a success, since the command may not have ended
    except KeyboardInterrupt:
        return 130
    except OnplanError as error:
        step = '. Say what you did with -m "text"' if isinstance(error, WritebackRequiredError) else ""
        return _fail(f"{error}{step}", error.exit_status)
    except OSError as error:
        return _fail(f"{error.filename or 'the system'}: {error.strerror or error}; fix that and try again", 2)
    except Exception as error:
        missing = str(error.name).partition(".")[0] if isinstance(error, ModuleNotFoundError) else ""
        if extra := _EXTRAS.get(missing):
            return _fail(f"this needs the '{extra}' extra; in onplan's folder, run: pip install '.[{extra}]'", 2)
        if os.environ.get("ONPLAN_DEBUG"):
            raise
        return _fail(
            f"a bug in onplan: {line(repr(error), 400)}; ONPLAN_DEBUG=1 shows where, and `onplan repair` may help", 2
        )


def _dispatch(arguments: Sequence[str]) -> int:
    name = arguments[0] if arguments else "--help"
    if name == "hook":
        import_module("onplan.cli.setup").hook(arguments[1:])
    if name == "--version":
        print(f"onplan {__version__}")
        return 0
    if name in ("-h", "--help", "help"):
        topic = "".join(arguments[1:2])
        print(command_parser(topic).format_help().rstrip() if topic in COMMANDS else _overview())
        return 0
    if name not in COMMANDS:
        from difflib import get_close_matches

        guess = "".join(f"did you mean `onplan {each}`? " for each in get_close_matches(name[:40], COMMANDS, 1))
        raise InputError(f"there is no command '{line(name, 40)}'; {guess}`onplan --help` lists them")
    args = command_parser(name).parse_args(arguments[1:])
    if name in ("next", "start", "resume", "status", "note", "done", "pause") and os.environ.get("ONPLAN_MAILBOX"):
        return int(import_module("onplan.cli.running").inside_attempt(name, args))
    if name == "audit":  # it has no project
        return int(args.handler(args))
    from onplan.project.identity import identify
    from onplan.wiring import WiredProject

    with WiredProject.around(getattr(args, "plan", None)) as project:
        if name in _AGENT_COMMANDS and (project.actor.is_agent or not os.isatty(0)):
            identify(project, name, "".join(arguments[1:2]))
        if name in _AGENT_COMMANDS:
            _tell_of_silent_hooks(project, name, arguments)
        try:
            status: int | None = args.handler(project, args)
        finally:
            if project.has_upgraded_ledger:
                _repoint_hooks(project)
    return status or 0


def _tell_of_silent_hooks(project: Project, name: str, arguments: Sequence[str]) -> None:
    from onplan.hosts.silence import notices

    for text in notices(project, name, is_shown=not {"--line", "--json"} & {*arguments}):
        print("onplan:", text, file=sys.stderr)


def _repoint_hooks(project: Project) -> None:
    """The guard may name an older onplan that is still installed, and that can no longer open this ledger."""
    from onplan.hosts.guard import write_guard

    try:
        write_guard(project.env)
    except (OnplanError, OSError):
        print("onplan: the ledger was upgraded. To upgrade the hooks, a person runs: onplan install", file=sys.stderr)


def _fail(message: str, status: int) -> int:
    sys.stdout.flush()
    colour = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    print("\x1b[1;31monplan:\x1b[0m" if colour else "onplan:", printable(message), file=sys.stderr)
    return status


def run() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        # On Windows a pipe would get the system's code page, and hosts read UTF-8.
        stream.reconfigure(encoding="utf-8" if sys.platform == "win32" else None, errors="replace")  # type: ignore[union-attr]
    is_brief = "".join(sys.argv[1:2]) not in _LONG_LIVED
    if is_brief:
        gc.disable()
    status = main(sys.argv[1:])
    # All is written and closed. Tearing Python down would only keep the caller waiting: for ever, where a thread of
    # the runner's engine waits for a database that is down.
    if is_brief or sys.argv[1] in ("run", "worker"):
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)
