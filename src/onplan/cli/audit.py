"""The `audit` command, which needs no project."""

from __future__ import annotations

import os
from collections import Counter

from onplan.cli import output
from onplan.core.text import count, line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Iterator

    from onplan.core.findings import ChangeReading

_FIELDS = ("kind", "level", "path", "line", "text")
_MOST_ALIKE = 5  # findings of one kind in one file; `--json` has them all


def audit_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "revisions",
        metavar="BASE..HEAD",
        nargs="?",
        default="",
        help="also BASE...HEAD, or BASE against the work tree (default: what is uncommitted)",
    )
    output.add_json(parser)


def audit_command(args: Namespace) -> int:
    from onplan.ops.audit import audit

    reading = audit(os.getcwd(), args.revisions)
    if args.json:
        findings = [{name: getattr(each, name) for name in _FIELDS} for each in reading.findings]
        output.print_json({"findings": findings, "unread": reading.unread})
    else:
        print("\n".join(_lines(reading)))
    return int(any(each.level == "flag" for each in reading.findings))


def _lines(reading: ChangeReading) -> Iterator[str]:
    seen: Counter[tuple[str, str, str]] = Counter()
    for each in reading.findings:
        seen[each.path, each.level, each.kind] += 1
        if seen[each.path, each.level, each.kind] <= _MOST_ALIKE:
            yield f"{line(each.path, 400)}:{each.line}: {each.level} {each.kind}: {each.text}"
    for (path, level, kind), number in seen.items():
        if number > _MOST_ALIKE:
            yield f"{line(path, 400)}: {level} {kind}: and {number - _MOST_ALIKE} more"
    for each_file in reading.unread:
        yield f"Not read: {each_file}"
    levels = Counter(each.level for each in reading.findings)
    yield f"{count(levels['flag'], 'flag')}, {count(levels['note'], 'note')}."
