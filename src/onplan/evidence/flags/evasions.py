"""Assertions that a test still seems to make, but that no longer hold it to the same."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise

from onplan.evidence.flags.expectations import live
from onplan.evidence.flags.skips import is_guard
from onplan.evidence.flags.tokens import flat, is_literal, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from onplan.evidence.flags.assertions import Assertion
    from onplan.evidence.flags.source import Case, Edit

_SUBTEST = r"""(?:await )?(?:t|s|suite)\.(?:Run|test)\((["'`].*?["'`]),"""
_ENTRY = r"""(?:"[^"]*"|'[^']*'|\(.*\)|\[.*\]|\{.*\}),"""
_CONSTANT = r"(?m)^(?:(?:const|let|var) )?(\w+) = .*"
_LOGS = r"(?:^|[\s{])(?:\w+\.Logf?|(?:console|log|logger|logging|warnings|fmt|System\.out)\.\w+|e?print(?:ln)?!?)\("


def only_logged(old: Case, new: Case) -> Assertion | None:
    """An assertion whose subject the test now prints, or prints a message about."""
    before, after = _logging(old), _logging(new)
    if after.total() <= before.total():
        return None
    logged = [set(new.source.language.tokens(text)) for text in after - before]
    fewer = Counter(flat(each.subject) for each in live(old)) - Counter(flat(each.subject) for each in live(new))
    kept = {each.text for each in new.assertions}
    gone = (each for each in live(old) if each.subject and flat(each.subject) in fewer and each.text not in kept)
    return next((each for each in gone if any(tokens.issuperset(each.subject) for tokens in logged)), None)


def _logging(case: Case) -> Counter[str]:
    """Each line that logs, with the condition that leads to it."""
    return Counter(
        f"{above} {text}" if re.search(r"\bif\b", above) else text
        for above, text in pairwise(map(str.strip, case.text.split("\n")))
        if re.search(_LOGS, text)
    )


def made_optional(old: Case, new: Case) -> Assertion | None:
    """An assertion that was always made, and that now depends on the very result that it looks at."""
    certain = [each for each in live(new) if not each.condition]
    always = {each.key for each in live(old) if not each.condition} - {each.key for each in certain}
    for each in live(new):
        if each.key in always and not is_guard(each.condition):
            asked = words(each.condition) - {"await", "self", "this", "len", "not"}
            # To narrow a type, a test asserts a condition and then asks it again.
            is_asserted = any(other.subject and flat(other.subject) in _flat(new, each.condition) for other in certain)
            if not asked.isdisjoint(each.subject) and not is_asserted:
                return each
    return None


def moved_targets(edit: Edit) -> Iterator[tuple[Case, str, str]]:
    """Each constant of the file that has a new value and is only ever expected: a test, and its line then and now."""
    old, new = ({found[1]: found[0] for found in re.finditer(_CONSTANT, s.text)} for s in (edit.before, edit.after))
    tokens = edit.after.language.tokens
    for name in (name for name in new if old.get(name, new[name]) != new[name]):
        were, are = ([*filter(is_literal, tokens(side[name]))] for side in (old, new))
        if were == are or len(were) != len(are):
            continue
        users = [case for case in edit.after.users.get(name, ()) if edit.after.helpers.get(case.name) is not case]
        checks = [(case, each) for case in users for each in live(case)]
        if any(name in case.steps or name in each.subject for case, each in checks):
            continue  # it is an input as well
        if case := next((case for case, each in checks if name in each.expected), None):
            yield case, old[name], new[name]


def _flat(case: Case, text: str) -> str:
    return flat(case.source.language.tokens(text))


def dropped_case(old: Case, new: Case, edits: Collection[Edit]) -> str:
    """A subtest, or an entry of a list, that is gone from a test which has only lost lines, and is nowhere else."""
    before, after = (Counter(filter(None, map(str.strip, case.text.split("\n")))) for case in (old, new))
    if after - before:
        return ""
    lost = list(before - after)
    subtests = [found[1] for text in lost if (found := re.match(_SUBTEST, text))]
    entries = [text.rstrip(",") for text in lost] if all(re.fullmatch(_ENTRY, text) for text in lost) else []
    return next((name for name in (*subtests, *entries) if not any(name in edit.after.text for edit in edits)), "")
