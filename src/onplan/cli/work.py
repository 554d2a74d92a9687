"""The agent's commands: start, done, note, pause and resume."""

from __future__ import annotations

from onplan.cli import output
from onplan.core.event import THOUGHT_TYPES
from onplan.core.session import PAUSES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from onplan.ops.outcome import Outcome
    from onplan.project.project import Project


def _add_common(parser: ArgumentParser, message: str = "") -> None:
    if message:
        parser.add_argument("-m", "--message", default="", metavar="TEXT", help=message)
    output.add_plan(parser)
    output.add_json(parser)


def _present(project: Project, args: Namespace, result: Outcome, *, then: str = "") -> None:
    """`then` is how much to say of the next task: "title", "text" or nothing."""
    if args.json:
        output.print_json(result)
    elif then:
        output.print_outcome(project, result, in_full=then == "text")
    else:
        output.print_lines(project, [("plain", result.message)])


def start_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", nargs="?", help="the task's id (default: the next ready one)")
    _add_common(parser)


def start_command(project: Project, args: Namespace) -> None:
    from onplan.ops.start import start
    from onplan.project.shown import was_just_shown

    show = None if args.json else output.live_output(project)
    result = start(project, args.task, plan=args.plan, show=show)
    is_known = result.next and not args.json and was_just_shown(project, result.next.text)
    _present(project, args, result, then="" if is_known else "text")


def done_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", nargs="*", help="the tasks' ids (default: the one under way)")
    parser.add_argument("--explain", default="", metavar="TEXT", help="why what is flagged is right as it is")
    _add_common(parser, "what you did; needed unless the task has a note")


def done_command(project: Project, args: Namespace) -> None:
    from onplan.ops.done import done

    show = None if args.json else output.live_output(project)
    result = done(project, args.task, args.message, explain=args.explain, plan=args.plan, show=show)
    _present(project, args, result, then="title")


def note_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", nargs="?", help="the task's id (default: the one under way)")
    parser.add_argument("--type", choices=THOUGHT_TYPES, default="analysis", help="default: analysis")
    _add_common(parser, "the thought")


def note_command(project: Project, args: Namespace) -> None:
    from onplan.ops.note import note

    _present(project, args, note(project, args.message, type=args.type, task=args.task, plan=args.plan))


def pause_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("state", choices=PAUSES, help="what you are waiting for")
    _add_common(parser, "the reason, which the person will see")


def pause_command(project: Project, args: Namespace) -> None:
    from onplan.ops.pause import pause

    _present(project, args, pause(project, args.state, args.message, plan=args.plan))


def resume_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("plan", metavar="PLAN|ISSUE", nargs="?", help="a plan's path or id, or an issue's number")
    parser.add_argument("--repo", metavar="OWNER/NAME", help="where the issue is")
    output.add_json(parser)


def resume_command(project: Project, args: Namespace) -> None:
    from onplan.ops.resume import resume

    number = (args.plan or "").removeprefix("#")
    if number.isdecimal() and (args.repo or all(plan.id != number for plan in project.plans())):
        from onplan.publication.restoring import restore

        _present(project, args, restore(project, int(number), args.repo))
    else:
        _present(project, args, resume(project, args.plan))
