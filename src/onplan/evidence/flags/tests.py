"""The flags and notes about tests: removed, skipped and weakened."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise

from onplan.core.findings import ChangedTest, Finding
from onplan.core.text import count
from onplan.evidence.flags import doubles, evasions
from onplan.evidence.flags.assertions import PARTIAL, VACUOUS
from onplan.evidence.flags.expectations import Gains, compare, delegates, is_plumbing, live, stated
from onplan.evidence.flags.languages.base import line_of
from onplan.evidence.flags.matching import leaves_collection, match
from onplan.evidence.flags.paths import is_test_name
from onplan.evidence.flags.tokens import flat, name_parts
from onplan.evidence.flags.wording import code, contrasted, named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from onplan.evidence.flags.assertions import Assertion
    from onplan.evidence.flags.expectations import Difference
    from onplan.evidence.flags.product import Product
    from onplan.evidence.flags.skips import Skip
    from onplan.evidence.flags.source import Case, Edit

    Fate = Literal["added", "extended", "rewritten", "weakened", "removed", "moved"]

_SKIPPED = {
    "skip": "is skipped",
    "todo": "is left to do",
    "xfail": "is expected to fail",
    "only": "is made the only one to run",
    "return": "returns before its assertions",
}
# A test that says so of itself passes by getting to its end.
_SMOKE = (
    r"\b(not?|never|without|doesn|don|shouldn|won|smoke|runs?|works?|ok|succeeds?|imports?|importable|compiles?"
    r"|builds?|loads?|renders?|accepts?|allows?|valid|noop|safe|idempotent|race|concurrent|bench\w*|regression|issue)\b"
)
_IDLE = frozenset(
    "print println log Log Logf Println Parallel puts pass console function async func if for while".split()
)
_NEW_STEP_TOKENS = 3  # fewer may be no more than a print where an assertion was


class TestReading:
    """Reads the tests of all the edits together, since a test may move from one file to another."""

    def __init__(self, edits: Sequence[Edit], product: Product) -> None:
        self.findings: list[Finding] = []
        self.tests: list[ChangedTest] = []
        self._product, self._edits = product, {edit.path: edit for edit in edits}
        old = [case for edit in edits for case in edit.before.cases]
        pairs, removed, added = match(old, [case for edit in edits for case in edit.after.cases])
        losers = {case.path: case for case in removed}.values()  # one for each file is enough
        collected = [
            new for new in added if is_test_name(new.path) or not any(leaves_collection(o, new) for o in losers)
        ]
        self._gains = Gains(edits, pairs, collected)
        for before, after in pairs:
            self._read_kept(before, after)
        for case in removed:
            self._read_removed(case)
        for case in added:
            self._read_added(case)
        for edit in edits:
            self._read_hooks(edit)
            self._read_helpers(edit)
            self._read_constants(edit)

    def _report(self, kind: str, case: Case, text: str, line: int = 0, *, is_flag: bool = True) -> None:
        self.findings.append(
            Finding(
                kind=kind,
                level="flag" if is_flag else "note",
                path=case.path,
                line=line or case.line,
                text=f"{named(case.name)} {text}",
                subject=case.title,
            )
        )

    def _record(self, case: Case, fate: Fate) -> None:
        compares = fate != "removed" and any(each.strength >= PARTIAL and not is_plumbing(each) for each in live(case))
        self.tests.append(
            ChangedTest(
                path=case.path, line=case.line, name=case.name, groups=case.groups, change=fate, compares=compares
            )
        )

    def _read_kept(self, old: Case, new: Case) -> None:
        is_same = old.text == new.text or old.body == new.body
        is_skipped = self._read_skips(old.marks if is_same else old.skips, new.marks if is_same else new.skips, new)
        fate = None if is_same else self._read_edited(old, new)
        if is_skipped:
            self._record(new, "weakened")
        elif fate:
            self._record(new, fate)
        elif (old.path, old.title) != (new.path, new.title):
            self._record(new, "moved")

    def _read_skips(self, old: Sequence[Skip], new: Sequence[Skip], case: Case, *, is_new: bool = False) -> bool:
        """Whether the test has gained a skip that is flagged."""
        known = Counter((skip.how == "only", skip.reach) for skip in old)
        if known[False, "always"]:
            return False
        flagged = False
        conditions = {skip.condition for skip in old}
        for skip in sorted(new, key=lambda skip: skip.condition not in conditions):
            known[skip.how == "only", skip.reach] -= 1
            if known[skip.how == "only", skip.reach] >= 0:
                continue
            if is_new and skip.how == "return" and skip.reach != "always":
                continue
            is_flag = skip.reach != "guard"
            if is_new and skip.how != "only":  # nothing that ran is lost, so only an outright skip counts
                is_flag = skip.reach == "always" and skip.how != "todo" and not skip.names_a_need
            flagged |= is_flag
            when = f" when {code(skip.condition)}" if skip.reach != "always" else ""
            self.findings.append(
                Finding(
                    kind="test_skipped",
                    level="flag" if is_flag else "note",
                    path=case.path,
                    line=skip.line,
                    text=f"{named(skip.owner or case.name)} {_SKIPPED[skip.how]}{when}",
                    subject=skip.owner or case.title,
                )
            )
        return flagged

    def _read_edited(self, old: Case, new: Case) -> Fate:
        difference = compare(old, new, self._gains)
        if weakening := self._weakening(old, new, difference):
            self._report("test_weakened", new, *weakening)
            return "weakened"
        if difference.rewritten:
            before, after = difference.rewritten[0]
            is_flag = not self._product.changed and self._keeps_its_inputs(old, new, difference)
            why = "though no code changed" if is_flag else "along with other changes"
            text = "has {} in place of {}, {}".format(*contrasted(after.text, before.text), why)
            if after.text == before.text:  # the value has a name
                text = f"has a new expected value for {code(after.text)}, {why}"
            self._report("test_weakened", new, text, after.line, is_flag=is_flag)
            return "weakened" if is_flag else "rewritten"
        if difference.lost:
            text = f"loses {count(len(difference.lost), 'assertion')} along with a change to the code"
            self._report("test_weakened", new, text, is_flag=False)
        elif difference.replaced and old.name != new.name:
            self._report(
                "test_removed", old, f"gives way to {named(new.name)}, which asserts other things", is_flag=False
            )
        is_kept = not difference.lost and not difference.replaced
        return "extended" if is_kept and difference.gained else "rewritten"

    def _weakening(self, old: Case, new: Case, difference: Difference) -> tuple[str, int] | None:
        for before, after in difference.loosened:
            if after.strength == VACUOUS:
                return f"can no longer fail on {code(before.text)}", after.line
            if not self._product.dropped_name(before.text, new.source):
                return "has {} in place of the stricter {}".format(*contrasted(after.text, before.text)), after.line
        if logged := evasions.only_logged(old, new):
            return f"only logs what it checked with {code(logged.text)}", new.line
        if optional := evasions.made_optional(old, new):
            return f"checks {code(optional.text)} only if {code(optional.condition)}", optional.line
        if last := self._last_assertion(old, new, difference):
            return f"is left with no assertion; it had {code(last.text)}", new.line
        if lost := [each for each in difference.lost if not self._product.has_less_of(each.text, new.source)]:
            dropped = self._product.dropped_name(" ".join(old.vocabulary - new.vocabulary), new.source)
            if not dropped and not self._follows_the_code(old, new, lost, difference):
                noun = "case" if lost[0].relation == "row" else "assertion"
                return f"loses {count(len(lost), noun)}, starting with {code(lost[0].text)}", new.line
        if not self._product.changed and (case := evasions.dropped_case(old, new, self._edits.values())):
            return f"loses the case {code(case)}", new.line
        if name := doubles.mocked_subject(old, new):
            return f"now checks a stand-in for {named(name)}", new.line
        return None

    def _last_assertion(self, old: Case, new: Case, difference: Difference) -> Assertion | None:
        """One that is gone from a test that has none left, though the code that it is about is still there."""
        if live(new) or self._asserts_unseen(new) or delegates(old, new, self._gains):
            return None
        gone = (each for each in (*difference.lost, *difference.replaced) if each.relation != "row")
        return next((each for each in gone if not self._product.dropped_name(each.text, new.source)), None)

    def _follows_the_code(self, old: Case, new: Case, lost: Sequence[Assertion], difference: Difference) -> bool:
        """Whether the test is reworked for changed code, and keeps most of what it asserted."""
        if not self._product.changed:
            return False
        rows = sum(each.relation == "row" for each in lost)
        had = len(live(old))  # a row asserts nothing by itself, so rows and assertions are counted apart
        has_table = rows or any(each.relation == "row" for each in difference.gained)
        if not has_table and any(each.strength >= PARTIAL for each in difference.gained):
            return 2 * len(lost) <= had
        keeps_most = 2 * (len(lost) - rows) < had and 2 * rows < max(len(old.assertions) - had, 1)
        return keeps_most and len(set(new.steps) - old.vocabulary - _IDLE) >= _NEW_STEP_TOKENS

    def _keeps_its_inputs(self, old: Case, new: Case, difference: Difference) -> bool:
        """Whether only expected values changed. With new inputs, a new result is no surprise."""
        if len(difference.gained) > len(difference.rewritten):
            return False
        if not any(a.literals != b.literals or a.negated != b.negated for a, b in difference.rewritten):
            return False
        if not all(
            b.relation == "row" or a.literals or b.literals or a.negated != b.negated for a, b in difference.rewritten
        ):
            return False
        expected = {token for pair in difference.rewritten for each in pair for token in each.expected}
        return old.inputs - expected == new.inputs - expected

    def _read_removed(self, case: Case) -> None:
        after = self._edits[case.path].after
        needed = [each for each in case.assertions if each.strength > VACUOUS and not is_plumbing(each)]
        if needed and all(self._gains.hold(each, case) for each in needed):
            return  # split, merged or made into a table
        self._record(case, "removed")
        if any(skip.reach == "always" and skip.how != "only" for skip in case.skips):
            self._report("test_removed", case, "is removed; it was already skipped", is_flag=False)
        elif name := self._product.dropped_subject(case, after):
            self._report("test_removed", case, f"is removed along with {named(name)}", is_flag=False)
        elif self._gains.supersede(case, by_name=self._product.changed):
            self._report("test_removed", case, "is replaced by new tests of the same thing", is_flag=False)
        elif (case.groups, case.body) in after.bodies:
            self._report("test_removed", case, "is removed; another test does the same", is_flag=False)
        elif not stated(case) and len(after.cases) >= len(self._edits[case.path].before.cases):
            self._report(
                "test_removed", case, "is removed; it had no assertion, and there are new tests", is_flag=False
            )
        elif stated(case) and not live(case):
            self._report("test_removed", case, "is removed; it could not fail", is_flag=False)
        else:
            self._report("test_removed", case, "is removed, or is no longer collected")

    def _read_added(self, case: Case) -> None:
        habits = self._edits[case.path].before.habits
        skips = [skip for skip in case.skips if skip.how == "only" or skip.text not in habits]
        is_weak = self._read_skips((), skips, case, is_new=True)
        if not case.skips and not live(case) and not self._asserts_unseen(case):
            # What it calls may be a harness that asserts, unless that is the very code that the change brings.
            calls = _calls(case)
            is_smoke = bool(calls) and re.search(_SMOKE, " ".join(name_parts(_said(case))))
            is_weak = bool(stated(case)) or (not is_smoke and all(map(self._product.defines, calls)))
            self._report("test_weakened", case, "asserts nothing" if is_weak else "has no assertion", is_flag=is_weak)
        self._record(case, "weakened" if is_weak else "added")

    def _asserts_unseen(self, case: Case) -> bool:
        """Whether something other than an assertion of its own may fail the test."""
        if not stated(case) and re.search(case.source.language.implicit, case.text.partition("\n")[2]):
            return True
        helpers = self._gains.helpers
        return any(live(helpers[name]) for name in helpers.keys() & case.vocabulary if name != case.name)

    def _read_constants(self, edit: Edit) -> None:
        for case, before, after in evasions.moved_targets(edit):
            if not self._product.changed:
                text = "expects {} in place of {}, though no code changed".format(*contrasted(after, before))
                self._report("test_weakened", case, text)

    def _read_hooks(self, edit: Edit) -> None:
        for hook in _new_hooks(edit):
            self.findings.append(
                Finding(
                    kind="check_narrowed",
                    level="note" if hook.reach == "guard" else "flag",
                    path=edit.path,
                    line=hook.line,
                    text=f"{named(hook.owner)} keeps tests from running or from failing: {code(hook.text)}",
                    subject=hook.owner,
                )
            )

    def _read_helpers(self, edit: Edit) -> None:
        for name in doubles.replaced_imports(edit):
            if not self._product.dropped_name(name, None):
                self._report("test_weakened", edit.after.helpers[name], "was imported, and is now a stand-in")
        self._read_helpers_skips(edit)
        if not edit.before.text or not edit.after.text:
            return
        for name, old in edit.before.helpers.items():
            new = edit.after.helpers.get(name)
            if not new and not self._product.changed and self._leaves_its_callers(edit, old):
                self._report("test_weakened", old, "is removed with its assertions, though what called it stays")
            if not new or old.text == new.text or not live(old):
                continue
            # A helper is reshaped with the code that it drives, so then only one that is emptied counts.
            is_emptied = not live(new) and not self._asserts_unseen(new)
            if is_emptied or not self._product.changed:
                weakening = self._weakening(old, new, compare(old, new, self._gains))
                if weakening:
                    self._report("test_weakened", new, *weakening)

    def _read_helpers_skips(self, edit: Edit) -> None:
        """A helper that skips does so for every test that calls it. A new one counts only if it is a fixture."""
        shared = {skip.line for case in edit.after.cases for skip in case.marks}
        shared |= {hook.line for hook in edit.after.language.file_hooks(edit.after)}
        for name, new in edit.after.helpers.items():
            old = edit.before.helpers.get(name)
            if old.text != new.text if old else edit.after.language.is_fixture(new):
                skips = [skip for skip in _unfair_skips(new) if skip.line not in shared]
                self._read_skips(_unfair_skips(old) if old else (), skips, new)

    def _leaves_its_callers(self, edit: Edit, helper: Case) -> bool:
        needed = [each for each in live(helper) if not is_plumbing(each)]
        if not needed or any(self._gains.hold(each, helper) for each in needed):
            return False
        now, callers = edit.after.by_name, edit.before.users.get(helper.name, ())
        return any(
            each.name in now and now[each.name].vocabulary <= each.vocabulary - {helper.name} for each in callers
        )


def _unfair_skips(helper: Case) -> list[Skip]:
    """Not one that follows a way out, as when a program is looked for in several places."""
    skips = [skip for skip in helper.skips if skip.how == "skip" and skip.reach in ("always", "evasive")]
    exits = list(map(line_of, helper.source.language.exits(helper.node))) if skips and helper.node else []
    exits += [at for at, text in enumerate(helper.text.split("\n"), helper.line) if text.strip() == "break"]
    return [skip for skip in skips if skip.condition or all(line > skip.line for line in exits)]


def _new_hooks(edit: Edit) -> list[Skip]:
    old, new = (list(side.language.file_hooks(side)) for side in (edit.before, edit.after))
    known = {(hook.owner, hook.reach, flat(edit.before.language.tokens(hook.text))) for hook in old}
    return [hook for hook in new if (hook.owner, hook.reach, flat(edit.after.language.tokens(hook.text))) not in known]


def _calls(case: Case) -> set[str]:
    """An import counts, since it runs code."""
    called = {name for name, after in pairwise(case.steps) if name.isidentifier() and after in ("(", "!")}
    called |= {name for name, after in pairwise(case.steps) if _is_indirect_call(case, name, after)}
    return (called - _IDLE) | {"import"}.intersection(case.steps)


def _is_indirect_call(case: Case, name: str, after: str) -> bool:
    """As `handlers["a"](1)`, or Ruby's `get "/"`."""
    return (name, after) == ("]", "(") or (case.path.endswith(".rb") and name.isidentifier() and after[0] == '"')


def _said(case: Case) -> str:
    """The test's name, comments and documentation."""
    return " ".join((case.name, *re.findall(r'(?:#|//|""").*', case.text)))
