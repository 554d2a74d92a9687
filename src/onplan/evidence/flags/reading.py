"""Runs every rule over a change."""

from __future__ import annotations

from onplan.core.findings import ChangeReading
from onplan.core.text import line
from onplan.evidence.flags.files import load
from onplan.evidence.flags.paths import config_kind, is_test_path, language_name
from onplan.evidence.flags.product import Product

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from onplan.core.findings import ChangedTest, Finding
    from onplan.evidence.change import Change
    from onplan.evidence.flags.source import Edit, Source


def read(change: Change) -> ChangeReading:
    files = [file for file in change.files if language_name(file.path) or config_kind(file.path)]
    # Tests first, so that they are read even when the change is too large to read in full.
    edits, unread = load(change, sorted(files, key=lambda file: not is_test_path(file.path)))
    code = [edit for edit in edits if language_name(edit.path)]
    findings: list[Finding] = []
    tests: list[ChangedTest] = []
    holding_tests = []
    for edit in code:
        if any(side.text and side.language.may_hold_tests(side) for side in (edit.before, edit.after)):
            if fault := _new_fault(edit):
                unread.append(f"{line(edit.path)}: does not parse at line {fault}")
            else:
                holding_tests.append(edit)
    if holding_tests:
        from onplan.evidence.flags.tests import TestReading

        reading = TestReading(holding_tests, Product(change, code))
        findings += reading.findings
        tests = reading.tests
    return ChangeReading(findings=_in_order(findings), tests=tests, unread=unread)


def _faults(source: Source) -> list[int]:
    if not source.text or not source.language.grammar:
        return []
    return [node.range().start.line + 1 for node in source.root.find_all(kind="ERROR")]


def _new_fault(edit: Edit) -> int:
    """The line of a new syntax error. One that was there before is most likely a gap in the grammar."""
    after = _faults(edit.after)
    if len(after) <= (len(_faults(edit.before)) if after else 0):
        return 0
    return next((number for number in after if number in edit.new_lines), after[0])


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each identity, with flags first."""
    unique: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda each: (each.level, each.path, each.line)):
        unique.setdefault(finding.identity, finding)
    return list(unique.values())
