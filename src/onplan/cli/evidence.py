"""Commands that show the evidence: review, verify, report and board."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from onplan.cli import output
from onplan.core.session import REVIEWING_HOSTS
from onplan.core.text import count, line, some
from onplan.project.project import Project


def review_arguments(parser: ArgumentParser) -> None:
    output.add_plan(parser, positional=True)
    parser.add_argument("--reviewer", choices=REVIEWING_HOSTS, help="ask this host, whatever was approved")
    output.add_json(parser)


def review_command(project: Project, args: Namespace) -> int:
    from onplan.ops.review import review

    result = review(project, args.plan, host=args.reviewer, show=None if args.json else output.live_output(project))
    if args.json:
        output.print_json(result)
    else:
        lines = [
            ("quiet", f"Task {line(each.id)} is met: {line(each.reason, 400)}")
            for each in result.tasks
            if each.verdict == "met"
        ]
        output.print_lines(project, [*lines, *(("plain", text) for text in result.summary)])
    return int(not result.ok)


def verify_arguments(parser: ArgumentParser) -> None:
    output.add_plan(parser, positional=True)
    output.add_json(parser)


def verify_command(project: Project, args: Namespace) -> int:
    from onplan.ops.verify import verify

    result = verify(project, args.plan, show=None if args.json else output.live_output(project))
    if args.json:
        output.print_json(result)
    elif result.ok:
        opening = "Verified" if not (result.checked or result.unverified) else "Checked"
        passed = f"{count(result.checks_passed, 'check')} passed"
        lines = [("good", f"{opening} {result.plan}: the ledger is intact, every task is finished, and {passed}.")]
        lines.append(("plain", f"Evidence: {result.summary}."))
        if result.unverified:
            lines.append(("warning", f"Skipped or unverified: {some(result.unverified, 20)}"))
        output.print_lines(project, [*lines, *(("quiet", note) for note in result.notes)])
    else:
        problems = [("bad", f"Not verified: {problem}") for problem in result.problems]
        output.print_lines(project, [*problems, *(("quiet", note) for note in result.notes)])
    return int(not result.ok)


def report_arguments(parser: ArgumentParser) -> None:
    output.add_plan(parser, positional=True)
    output.add_json(parser)
    parser.add_argument(
        "--output", action="store_true", help="include the end of each check's output, which may hold secrets"
    )
    parser.add_argument("--full", action="store_true", help="leave nothing out, even past the size of a pull request")


def report_command(project: Project, args: Namespace) -> None:
    from onplan.reporting.report import report

    result = report(project, args.plan, with_output=args.output)
    if args.json:
        output.print_json(result)
    else:
        from onplan.reporting.markdown import markdown

        print(markdown(result, full=args.full))


def board_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, metavar="N", help="0 takes any free port (default: 7426 if it is free, else any)"
    )


def board_command(project: Project, args: Namespace) -> None:
    from onplan.board.server import serve

    def announce(url: str) -> None:
        print(f"Press Ctrl+C to stop. The board is at {url}")
        print(read_only or "Keep the address to yourself: whoever has it can approve and accept.", flush=True)

    # What is printed anywhere but on a person's terminal may be read by an agent, the key included.
    cause = "an agent started it" if project.actor.is_agent else "its address was not printed on a terminal"
    way = "For its forms, run `onplan board` in your own terminal."
    read_only = "" if output.for_a_person(project) else f"This board only shows, since {cause}. {way}"
    serve(args.port, announce, read_only=read_only)
