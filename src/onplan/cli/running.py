"""`run` and `worker`, and the agent's commands as they behave inside an attempt."""

from __future__ import annotations

import os
import sys

from onplan.cli import output
from onplan.core.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Callable

    from onplan.project.project import Project
    from onplan.runner.job import Agent


def _at_least(least: float, kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        from argparse import ArgumentTypeError

        if not least <= kind(text) <= 1_000_000:
            raise ArgumentTypeError(f"must be from {least} to 1000000")
        return kind(text)

    return number


def _add_common(parser: ArgumentParser, *, jobs: int, least_jobs: int) -> None:
    from onplan.runner.agents import PRESETS

    add, either = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    at_once = f"tasks at a time on this machine (default: {jobs})"
    add("-j", "--jobs", metavar="N", type=_at_least(least_jobs, int), default=jobs, help=at_once)
    either("--agent", metavar="HOST", choices=list(PRESETS), help=f"one of {', '.join(PRESETS)}")
    either("--agent-cmd", metavar="CMD", help="a shell command that reads the brief on standard input")
    add("--agent-args", metavar="ARGS", default="", help="more for the host, as in --agent-args='--model M'")
    add("--database-url", metavar="URL", help="the PostgreSQL that workers share (or ONPLAN_DATABASE_URL)")
    add("--remote", metavar="NAME", default="origin", help="the git remote they share (default: origin)")


def _agent(args: Namespace) -> Agent | None:
    from onplan.runner.agents import named_agent

    return named_agent(args.agent, args.agent_cmd, args.agent_args)


def _database(project: Project, args: Namespace) -> str:
    return args.database_url or project.env.get("ONPLAN_DATABASE_URL", "")


def run_arguments(parser: ArgumentParser) -> None:
    output.add_plan(parser, positional=True)
    _add_common(parser, jobs=2, least_jobs=0)
    add, amount = parser.add_argument, _at_least(0.01, float)
    add("--setup", metavar="CMD", default="", help="prepares each fresh worktree, as `npm ci` would")
    add("--timeout", metavar="SECONDS", type=amount, default=3600, help="for one attempt (default: 3600)")
    add("--attempts", metavar="N", type=_at_least(1, int), default=3, help="strikes for a task (default: 3)")
    add("--max-cost", metavar="USD", type=amount, default=0, help="for this run and its review (Claude Code)")
    add("--until", metavar="TASK", help="stop once this task and those before it are done")


def _again(project: Project, arguments: list[str]) -> str:
    """The command that was given, without a database's password."""
    import shlex

    from onplan.project.privacy import scrubber

    hide = scrubber(project, keeps_paths=True)
    words = ["onplan", "run", *(arguments[1:] if arguments[:1] == ["run"] else ())]
    return shlex.join(hide(each) if "://" in each else each for each in words)


def run_command(project: Project, args: Namespace) -> int:
    from onplan.notify.runs import tell_of_stop, telling_of_failure
    from onplan.runner.display import display_for
    from onplan.runner.job import Options
    from onplan.runner.session import run

    options = Options(
        agent=_agent(args),
        jobs=args.jobs,
        setup=args.setup,
        timeout=args.timeout,
        strikes=args.attempts,
        max_cost=args.max_cost,
        database_url=_database(project, args),
        remote=args.remote,
        until=args.until,
        again=_again(project, sys.argv[1:]),
    )
    with display_for(live=output.for_a_person(project)) as display, telling_of_failure(project, args.plan):
        ending = run(project, args.plan, options, display)
    if not ending.is_known:
        tell_of_stop(project, args.plan, ending.lines[0][1])
    output.print_lines(project, ending.lines)
    return ending.status


def worker_arguments(parser: ArgumentParser) -> None:
    _add_common(parser, jobs=1, least_jobs=1)


def worker_command(project: Project, args: Namespace) -> None:
    from onplan.runner.display import Display
    from onplan.runner.job import Options
    from onplan.runner.worker import serve

    if not (url := _database(project, args)):
        raise InputError("a worker needs the run's PostgreSQL; give --database-url or set ONPLAN_DATABASE_URL")
    serve(project, Options(agent=_agent(args), jobs=args.jobs, database_url=url, remote=args.remote), Display())


def inside_attempt(verb: str, args: Namespace) -> int:
    """`next`, `start`, `resume`, `status`, `note`, `done` or `pause`, called by an agent that `run` launched."""
    from onplan.runner.mailbox import VARIABLE, Mailbox

    reply = Mailbox(os.environ[VARIABLE]).answer(verb, vars(args))
    if args.json:
        output.print_json(reply)
    else:
        print(reply["message"])
    sys.stdout.flush()
    return 0
