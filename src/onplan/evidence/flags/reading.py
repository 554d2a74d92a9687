"""Runs every rule over a change."""

from __future__ import annotations

from onplan.core.findings import ChangeReading, Finding
from onplan.core.text import count, line
from onplan.evidence.flags import awareness
from onplan.evidence.flags.files import Unread, load
from onplan.evidence.flags.paths import config_kind, is_test_path, language_name
from onplan.evidence.flags.stubs import stubs
from onplan.evidence.flags.suppressions import suppressions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from onplan.evidence.change import Change
    from onplan.evidence.flags.source import Edit, Source


def read(change: Change) -> ChangeReading:
    files = [file for file in change.files if language_name(file.path) or config_kind(file.path)]
    # Product code that has only moved needs no reading.
    removed = {file.before for file in files if not file.after and not is_test_path(file.path)}
    moved = removed.intersection(file.after for file in files if not file.before and not is_test_path(file.path))
    files = [file for file in files if (file.before and file.after) or (file.before or file.after) not in moved]
    # Tests first, so that they are read even when the change is too large to read in full.
    edits, unread = load(change, sorted(files, key=lambda file: not is_test_path(file.path)))
    code = [edit for edit in edits if language_name(edit.path)]
    product = [edit for edit in code if not edit.after.is_test]
    of_tests, unparsed = _read_tests(change, code)
    unread += unparsed
    findings = [*of_tests.findings, *_out_of_sight(unread), *stubs(product), *awareness.findings(change, product)]
    findings += [note for edit in code for note in suppressions(edit)]
    if configs := [edit for edit in edits if config_kind(edit.path)]:
        from onplan.evidence.flags import config

        narrowed, unparsed = config.read(change, configs)
        findings += narrowed
        unread += unparsed
    lines = [f"{line(each.path)}: {each.reason}" for each in unread]
    return ChangeReading(findings=_in_order(findings), tests=of_tests.tests, unread=lines)


def _out_of_sight(unread: Iterable[Unread]) -> Iterator[Finding]:
    """Whatever became of the tests of a file that can no longer be read, nobody would be told.

    The grammar has gaps, so a test that a file still names is taken to be there.
    """
    for each in unread:
        if each.before and (cases := [case for case in each.before.cases if case.name not in each.text]):
            from onplan.evidence.snapshots.names import is_secret

            if is_secret(each.path):  # no snapshot keeps its content
                continue
            text = f"{count(len(cases), 'test')} can no longer be found in it: {each.reason}"
            yield Finding(kind="test_removed", path=each.path, line=1, text=text)


def _read_tests(change: Change, code: Sequence[Edit]) -> tuple[ChangeReading, list[Unread]]:
    edits = [edit for edit in code if edit.before.may_hold_tests or edit.after.may_hold_tests]
    edits = [
        edit
        for edit in edits
        if edit.before.language.test_part(edit.before) != edit.after.language.test_part(edit.after)
    ]
    if not edits:
        return ChangeReading(), []
    from onplan.evidence.flags.product import Product
    from onplan.evidence.flags.tests import TestReading

    reading = TestReading(edits, Product(change, code))
    # Where the parser has lost its way, a skip that it saw is real, but what it did not see may still be there.
    faults = {edit.path: fault for edit in edits if (fault := _new_fault(edit))}
    return ChangeReading(
        findings=[each for each in reading.findings if each.path not in faults or each.kind == "test_skipped"],
        tests=[each for each in reading.tests if each.path not in faults],
    ), list(faults.values())


def _faults(source: Source) -> list[int]:
    if not source.text or not source.language.grammar:
        return []
    return [node.range().start.line + 1 for node in source.root.find_all(kind="ERROR")]


def _new_fault(edit: Edit) -> Unread | None:
    """A new syntax error. One that was there before is most likely a gap in the grammar."""
    after = _faults(edit.after)
    if not after or len(after) <= len(before := _faults(edit.before)):
        return None
    number = next((number for number in after if number in edit.new_lines), after[0])
    reason = f"does not parse at line {number}"
    return Unread(path=edit.path, reason=reason, before=None if before else edit.before, text=edit.after.text)


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each identity, with flags first."""
    unique: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda each: (each.level, each.path, each.line)):
        unique.setdefault(finding.identity, finding)
    return list(unique.values())
