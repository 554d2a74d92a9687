"""What became of the assertions of one test."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property

from onplan.core.record import Record
from onplan.evidence.flags.assertions import EXACT, VACUOUS, WEAK, is_matcher
from onplan.evidence.flags.languages.base import ASSERTING_NAME
from onplan.evidence.flags.product import telling_parts
from onplan.evidence.flags.tokens import flat, is_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from onplan.evidence.flags.assertions import Assertion
    from onplan.evidence.flags.source import Case, Edit

# Limits on what one lost assertion or test is compared with, or a generated suite would take quadratic time.
_MOST_RIVALS, _MOST_GAINS = 100, 500
_QUANTIFIERS = {"all": "any", "every": "some", "allMatch": "anyMatch", "All": "Any"}
_NOTHING = ("", "0", "[]", "{}", '""')  # expecting one of these says no more than a test of truth does


def _minus(these: Iterable[Assertion], those: Iterable[Assertion]) -> list[Assertion]:
    known = {each.key for each in those}
    return [each for each in these if each.key not in known]


def live(case: Case) -> list[Assertion]:
    """The assertions that can fail."""
    return [each for each in stated(case) if each.strength > VACUOUS]


def stated(case: Case) -> list[Assertion]:
    """Its assertions, without the rows of its table, which assert nothing by themselves."""
    return [each for each in case.assertions if each.relation != "row"]


def is_plumbing(assertion: Assertion) -> bool:
    """A check that a step gave no error comes and goes with that step."""
    is_error = bool(re.search(r"(?i)^\w*err\w*$", flat(assertion.subject))) and not assertion.negated
    if not assertion.subject and assertion.relation != "fail":
        return True  # as when a mock is asked to verify itself
    return (is_error and assertion.relation == "empty") or assertion.relation.endswith("no error")


def _mostly(these: set[str], among: set[str]) -> bool:
    return 4 * len(these & among) >= 3 * len(these)


class Gains:
    """All that a change adds to its tests and their helpers: where an assertion may have gone."""

    def __init__(self, edits: Sequence[Edit], pairs: Sequence[tuple[Case, Case]], added: Sequence[Case]) -> None:
        self._edits, self._pairs, self._added = edits, pairs, dict.fromkeys(added)
        self._survivals: dict[tuple[Case, Case | None], bool] = {}

    @cached_property
    def helpers(self) -> dict[str, Case]:
        return {name: helper for edit in self._edits for name, helper in edit.after.helpers.items()}

    @cached_property
    def _gained(self) -> list[tuple[Case, list[Assertion]]]:
        old_helpers = {name: helper for edit in self._edits for name, helper in edit.before.helpers.items()}
        pairs = [*self._pairs, *((old_helpers[name], new) for name, new in self.helpers.items() if name in old_helpers)]
        uses = Counter(word for edit in self._edits for word in re.findall(r"\w+", edit.after.text))
        # A new helper that nothing calls is most likely a test that has left the collection.
        added = [
            *self._added,
            *(new for name, new in self.helpers.items() if name not in old_helpers and uses[name] > 1),
        ]
        edited = [(new, _minus(new.assertions, old.assertions)) for old, new in pairs if old.text != new.text]
        return edited + [(new, new.assertions) for new in added]

    @cached_property
    def _makers(self) -> dict[object, list[Case]]:
        """For each new assertion, the tests and helpers that make it."""
        makers: dict[object, list[Case]] = {}
        for case, gained in self._gained:
            # A table that gains a row makes all its assertions anew.
            for each in case.assertions if any(row.relation == "row" for row in gained) else gained:
                makers.setdefault(each.key, []).append(case)
        return makers

    @cached_property
    def _new_values(self) -> set[str]:
        return {
            token for edit in self._edits for token in edit.after.language.tokens("\n".join(edit.new_lines.values()))
        }

    @cached_property
    def _general(self) -> list[tuple[Assertion, set[str]]]:
        """New assertions whose values come from elsewhere, as from a table, each with the names in it."""
        return [
            (each, {token for token in (*each.subject, *each.expected) if token.isidentifier()})
            for _, gained in self._gained
            for each in gained
            if each.relation != "row" and not is_value(each.expected) and each.subject != each.expected
        ]

    def hold(self, lost: Assertion, old: Case, new: Case | None = None) -> bool:
        """Whether an assertion of `old` is now made elsewhere, as it stood or with its values in a table.

        Many tests assert the same thing of different inputs, so the inputs must have come along.
        """
        if (old, new) not in self._survivals:
            self._survivals[old, new] = _mostly(old.inputs.difference(new.vocabulary if new else ()), self._new_values)
        inputs_survive = self._survivals[old, new]
        for maker in self._makers.get(lost.key, ()):
            if self.helpers.get(maker.name) is maker:
                if inputs_survive:
                    return True
            elif _mostly(old.inputs, maker.vocabulary) or (inputs_survive and _mostly(maker.inputs, old.vocabulary)):
                return True
        names = {token for token in lost.subject if token.isidentifier()}
        values = lost.literals or (names if lost.relation == "row" else set())
        if not values or not values <= self._new_values or not inputs_survive:
            return False
        return lost.relation == "row" or any(
            each.strength >= lost.strength and each.negated == lost.negated and names <= its_names
            for each, its_names in self._general[:_MOST_GAINS]
        )

    @cached_property
    def _grown(self) -> list[tuple[Case, set[str]]]:
        grown = [case for case, gained in self._gained if gained]
        return [(case, telling_parts(f"{case.title} {case.text}")) for case in grown[:_MOST_GAINS]]

    def supersede(self, removed: Case, *, by_name: bool) -> bool:
        """Whether new tests go over the same ground as a removed one, with as many assertions."""
        title, content = telling_parts(removed.name), telling_parts(removed.text)
        looked_at = telling_parts(" ".join(token for each in live(removed) for token in each.subject))
        heirs = [
            case
            for case, parts in self._grown
            if case in self._added and 2 * len(title & parts) >= len(title) > 0
            if not by_name or _mostly(title, telling_parts(case.title))
            if case.source.language is not removed.source.language
            or (2 * len(content & parts) >= len(content) and 2 * len(looked_at & parts) > len(looked_at))
        ]
        return bool(heirs) and sum(len(case.assertions) for case in heirs) >= len(live(removed))

    def asserts_through(self, name: str) -> bool:
        """Whether calling `name` may assert."""
        helper = self.helpers.get(name)
        return bool(live(helper)) if helper else bool(re.fullmatch(ASSERTING_NAME, name)) and not is_matcher(name)


class Difference(Record):
    loosened: Sequence[tuple[Assertion, Assertion]]
    rewritten: Sequence[tuple[Assertion, Assertion]]  # the same subject, with another expectation
    replaced: Sequence[Assertion]  # gone, with as many new ones about something else
    lost: Sequence[Assertion]
    gained: Sequence[Assertion]


def compare(old: Case, new: Case, gains: Gains) -> Difference:
    gone = [*_minus(old.assertions, new.assertions), *_lost_repeats(old, new)]
    gone, gained = [each for each in gone if each.strength > VACUOUS], _minus(new.assertions, old.assertions)
    by_subject: dict[str, list[Assertion]] = {}
    for each in gained:
        by_subject.setdefault(flat(each.subject), []).append(each)
    loosened, rewritten, held, rest = [], [], [], []
    for each in gone:
        if gains.hold(each, old, new) or _is_inlined(each, old, new):
            held.append(each)
        elif heirs := by_subject.get(flat(each.subject), []):
            heir = heirs.pop(max(range(len(heirs)), key=lambda position: heirs[position].strength))
            if _is_looser(heir, each) and (not heirs or heir.strength <= WEAK):
                loosened.append((each, heir))
            elif flat(each.expected) != flat(heir.expected) or each.negated != heir.negated:
                rewritten.append((each, heir))
        elif (of_some := _of_some(each)) and by_subject.get(of_some):
            loosened.append((each, by_subject[of_some].pop()))
        elif not (is_plumbing(each) or _is_default_row(each) or _is_absorbed(each, gained[:_MOST_RIVALS])):
            rest.append(each)
    # What has taken the place of one assertion cannot stand for another as well.
    spare = [
        heir
        for heirs in (by_subject.values() if rest else ())
        for heir in heirs
        if not any(_generalises(heir, each) for each in held[:_MOST_RIVALS])
    ]
    only_trifles = all(map(_is_trifling, rest))
    room = sum(each.strength > VACUOUS if only_trifles else not _is_trifling(each) for each in spare)
    if rest and delegates(old, new, gains):
        room = len(rest)
    return Difference(loosened=loosened, rewritten=rewritten, replaced=rest[:room], lost=rest[room:], gained=gained)


def _lost_repeats(old: Case, new: Case) -> list[Assertion]:
    """Those that the test makes after fewer of its steps. If the steps have changed, one may do for several."""
    before, after = _moments(old), _moments(new)
    fewer = {key for key in before - after if key in after}
    if not fewer or new.steps != old.steps:
        return []
    return list({each.key: each for each in old.assertions if each.key in fewer}.values())


def _moments(case: Case) -> Counter[object]:
    """How often each assertion is made. Twice with no step between is once."""
    made, lines = set[tuple[object, int]](), case.text.split("\n")
    moment = end = 0
    for each in sorted(stated(case), key=lambda each: each.line):
        start = each.line - case.line
        moment += any(map(str.strip, lines[end:start]))
        end = start + each.text.count("\n") + 1
        made.add((each.key, moment))
    return Counter(key for key, _ in made)


def _of_some(assertion: Assertion) -> str | None:
    """Its subject, if it asked of some items what it asks of them all. Under `not`, it is the other way round."""
    laxer = {some: every for every, some in _QUANTIFIERS.items()} if assertion.negated else _QUANTIFIERS
    if assertion.relation != "true" or laxer.keys().isdisjoint(assertion.subject):
        return None
    first = next(at for at, token in enumerate(assertion.subject) if token in laxer)
    return flat(laxer[token] if at == first else token for at, token in enumerate(assertion.subject))


def _is_default_row(assertion: Assertion) -> bool:
    """The case with no input, which a test without the table goes on making."""
    return (
        assertion.relation == "row"
        and flat(assertion.subject) in ("None", "null", "nil", "False", "false")
        and not assertion.expected
    )


def _is_inlined(lost: Assertion, old: Case, new: Case) -> bool:
    """Whether it was a table's only row, whose values the test now holds itself."""
    if lost.relation != "row" or old.rows > 1:
        return False
    return new.vocabulary.issuperset((*lost.subject, *lost.expected))


def _generalises(new: Assertion, old: Assertion) -> bool:
    if old.relation == "row" or not old.literals:
        return False
    return (
        old.literals <= new.literals
        if new.relation == "row"
        else not new.literals and new.subject[:1] == old.subject[:1]
    )


def _is_absorbed(lost: Assertion, gained: Sequence[Assertion]) -> bool:
    """Whether a larger assertion of the same test now expects its values, or one that is too long for chance."""
    value = flat(lost.expected)
    return any(
        (len(value) > 15 and value in flat(each.expected))
        or (bool(lost.literals) and lost.literals < set(each.expected))
        for each in gained
        if each.strength > WEAK and each.relation != "row"
    )


def _is_trifling(assertion: Assertion) -> bool:
    """An assertion that almost any result would meet cannot stand for one that is lost."""
    return assertion.strength == VACUOUS or (assertion.strength == WEAK and assertion.relation in ("kind", "empty"))


def _is_looser(new: Assertion, old: Assertion) -> bool:
    if new.strength == VACUOUS or (new.subject == new.expected and new.relation == "equal"):
        return True
    if old.relation == "empty" or (new.relation == "true" and flat(old.expected) in _NOTHING):
        return False
    return new.strength < old.strength and (old.strength == EXACT or new.strength == WEAK)


def delegates(old: Case, new: Case, gains: Gains) -> bool:
    """Whether the test now leaves more to a helper or a snapshot, either of which can stand for many assertions."""
    called = Counter(new.tokens) - Counter(old.tokens)
    return any(
        "snapshot" in name.lower() or gains.asserts_through(name)
        for name in called
        if name.isidentifier() and (name in gains.helpers or name not in old.vocabulary)
    )
