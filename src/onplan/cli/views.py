"""Commands that look: status, next and log."""

from __future__ import annotations

import time

from onplan.cli import output
from onplan.core.last_word import said_of
from onplan.core.text import count, line, some, word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Iterator

    from onplan.ops.status import Status, TaskStatus
    from onplan.project.project import Project


def status_arguments(parser: ArgumentParser) -> None:
    output.add_plan(parser, positional=True)
    output.add_json(parser)
    parser.add_argument("--line", action="store_true", help="one line, for a status bar; none if there is no plan")
    parser.add_argument("--list", default="", metavar="NAME", help="which task list to read, where a file has several")


def status_command(project: Project, args: Namespace) -> None:
    from onplan.ops.status import status as status_now
    from onplan.project.selection import NoPlanError

    try:
        status = status_now(project, args.plan, choice=args.list)
    except NoPlanError:
        if args.line:
            return
        raise
    if args.json:
        output.print_json(status)
    elif args.line:
        print(_one_line(status))
    else:
        _print_status(project, status)


def _one_line(status: Status) -> str:
    doing = next(
        (f"{line(task.id, 20)}: {line(task.title, 40)}" for task in status.tasks if task.id == status.next), ""
    )
    needs = f"{len(status.needs)} for you" if status.needs else ""
    state = "" if status.state == "active" else status.state
    return " | ".join(filter(None, (f"{status.plan} {status.done}/{status.total}", state, doing, needs)))


def _print_status(project: Project, status: Status) -> None:
    until = f", until task {line(status.until)}" if status.until else ""
    standing = f"approved, {status.mode}{until}" if status.approved else "not approved"
    heading = f"{line(status.path)}: {status.state} ({standing}), {status.done} of {status.total} done"
    output.print_lines(project, [("heading", heading)])
    if output.for_a_person(project):
        from onplan.cli import terminal

        terminal.print_progress(status.done, status.total)
        terminal.print_tasks(status, map(_label, status.tasks))
    else:
        print("\n".join(f"{line(task.id)} [{_label(task)}] {line(task.title)}" for task in status.tasks))
    if closing := list(_closing_lines(status)):
        output.print_lines(project, closing)


def _label(task: TaskStatus) -> str:
    if task.state == "done":
        return f"done, {task.evidence}"
    state = "ticked, no evidence" if task.state == "ticked" else task.state
    return f"{state}, optional" if task.optional else state


def _closing_lines(status: Status) -> Iterator[tuple[str, str]]:
    for need in status.needs:
        if need.kind not in ("flag", "owed"):  # those have lines of their own below
            about = (need.question, need.kind, need.task and f"task {line(need.task)}", line(need.agent, 40))
            yield "warning", f"Needs you ({', '.join(filter(None, about))}): {line(need.text, 4000)}"
            yield "command", f"  {need.command}"
        for change in status.amendment[:20] if need.kind == "amendment" else ():
            what = f"task {line(change.task, 40)}" if change.task else "the plan"
            yield "quiet", f"  {change.kind} {what}: {line(some(change.fields) or change.title)}"
    for task in status.tasks if not status.last_word else ():
        for flag in task.flags:
            where = f" at {line(flag.path)}:{flag.line}" if flag.line else ""
            yield "warning", f"Flag on task {line(task.id)} ({flag.kind}{where}): {line(flag.text, 400)}"
            yield "quiet", f"  {said_of(flag.explanation)}"
    if objected := [task.id for task in status.tasks if task.review == "not_met" and task.state == "pending"]:
        yield "warning", f"The reviewer has sent task {some(objected)} back; `onplan review` says why."
    if status.owed:
        yield "warning", f"Owed before the plan can complete: {some([each.test or each.check for each in status.owed])}"
        yield "quiet", "  A person waives that with: onplan accept"
    if status.running:
        yield "plain", f"Running for {status.running.seconds} s: {line(status.running.command, 300)}"
    yield from (("plain", text) for text in status.last_word)
    for warning in status.warnings:
        yield "warning", f"Note: {line(warning, 600)}"
    if status.outbox:
        yield ("quiet", f"Outbox: {count(status.outbox, 'update')} pending for GitHub; `onplan publish` tries now.")
    if status.state == "draft" and not status.warnings:
        yield "quiet", f"Nothing is enforced until a person runs: onplan approve {word(status.path)}"
    if status.next:
        yield "plain", f"Next: {line(status.next)}"
    elif status.awaits_review:
        yield "plain", "Next: the review, when the agent ends its turn or at `onplan review`."
    elif status.state == "active" and not status.remaining:
        yield "plain", "Next: `onplan done` runs the closing checks."


def next_arguments(parser: ArgumentParser) -> None:
    output.add_plan(parser)
    output.add_json(parser)


def next_command(project: Project, args: Namespace) -> None:
    from onplan.ops.next import next_task
    from onplan.project.shown import note_shown

    result = next_task(project, args.plan)
    if args.json:
        task = {**vars(result.next), "next": result.next.id} if result.next else {"id": None, "next": None}
        output.print_json({**task, "plan": result.plan, "plan_state": result.state, "limit": result.limit})
    else:
        output.print_outcome(project, result, in_full=True)
        if result.next:
            note_shown(project, result.next.text)


def log_arguments(parser: ArgumentParser) -> None:
    output.add_plan(parser, positional=True)
    parser.add_argument("--task", help="only this task's events")
    parser.add_argument("-n", type=int, metavar="N", help="only the last N events")
    output.add_json(parser)
    parser.add_argument("--pwf", action="store_true", help="print JSON lines in planning-with-files' ledger shape")


def log_command(project: Project, args: Namespace) -> None:
    from onplan.ops.log import log
    from onplan.project import pwf_ledger

    entries = log(project, args.plan, task=args.task, newest=args.n)
    if args.pwf:
        for row in pwf_ledger.export((entry.event, entry.task, entry.summary) for entry in entries):
            output.print_json(row)
    elif args.json:
        print("[", end="")
        for number, entry in enumerate(entries):  # one array, written as it is read
            print("," if number else "", end="")
            output.print_json({**vars(entry.event), "task": entry.task, "summary": entry.summary})
        print("]")
    else:
        for entry in entries:
            when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.event.at / 1000))
            what = f"{entry.event.kind} {line(entry.task)}"
            print(f"{when}  {what:<14}  {line(entry.event.author, 20):<20}  {line(entry.summary, 300)}".rstrip())
