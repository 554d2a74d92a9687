"""An assertion in any framework's words, reduced to what it looks at, what it expects and how strictly."""

from __future__ import annotations

import re

from onplan.core.record import Record
from onplan.evidence.flags.tokens import (
    CLOSERS,
    OPENERS,
    flat,
    is_literal,
    is_value,
    name_parts,
    outermost,
    split,
    unwrapped,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

VACUOUS, WEAK, PARTIAL, EXACT = range(4)

# The first row that fits a matcher's words gives its relation and strength.
_MATCHERS = (
    (r"\b(raises?|throws?|rejects|panics?|warns|thrown)\b", "raises", PARTIAL),
    (r"\b(almost|close|approx|delta|within|epsilon|allclose)\b", "near", PARTIAL),
    (r"\b(greater|less|above|below|least|most|gt|lt|ge|le|gte|lte)\b", "order", PARTIAL),
    (r"\b(instance|instanceof|type|kind|an?|defined|exists?|present)\b", "kind", WEAK),
    (r"\b(snapshot|match image|have (length|text|value|count)|called (once )?(with|times)|len)\b", "", EXACT),
    (r"\b(contains?|includes?|in|match|matches|regexp?|property|starts?|ends?|subset)\b", "has", PARTIAL),
    (r"\b(nil|none|null|undefined|empty|zero)\b", "empty", EXACT),
    (r"\b(true|truthy|false|falsy|falsey|ok)\b|^(self )?(debug )?(assert|refute)( not)?$", "true", WEAK),
    (r"\bcalled\b", "called", WEAK),
    (r"\b(equals?|eq|eql|ne|be|is|same)\b|^t not$", "equal", EXACT),
    (r"\b(error|err)\b", "", WEAK),
)
_NEGATIONS = frozenset("not ne wont refute no false falsy falsey".split())
_MATCHER_FILLER = frozenset("assert expect that than with once any count list dict set fail succeed".split())
# Each operator's relation, strength, and whether it negates.
_OPERATORS = {
    **dict.fromkeys(("==", "===", "is", "=", "eq"), ("equal", EXACT, False)),
    **dict.fromkeys(("!=", "!==", "ne"), ("equal", EXACT, True)),
    **dict.fromkeys(("<", ">", "<=", ">="), ("order", PARTIAL, False)),
    "in": ("has", PARTIAL, False),
    "instanceof": ("kind", WEAK, False),
}
_EMPTY = frozenset(("None", "nil", "null", "undefined"))
_WILDCARDS = frozenset(("ANY", "anything", "any", "Exception", "BaseException"))
_TOLERANT = frozenset(("approx", "objectContaining", "stringContaining", "arrayContaining", "stringMatching"))
_COMPARERS = frozenset(("DeepEqual", "Equal", "equals", "Diff"))


class Assertion(Record):
    subject: Sequence[str]
    expected: Sequence[str] = ()
    relation: str  # "row" for one case of a table
    negated: bool = False
    strength: int
    line: int = 0
    text: str = ""
    condition: str = ""  # as written: what must hold for it to be made at all

    @property
    def key(self) -> tuple[str, str, bool, str, bool]:
        return flat(self.subject), self.relation, self.negated, flat(self.expected), self.strength == VACUOUS

    @property
    def literals(self) -> set[str]:
        return {token for token in (*self.subject, *self.expected) if is_literal(token)}


def parse(items: Sequence[str]) -> list[Assertion]:
    """A call such as `assertEqual(a, b)` or `expect(a).toBe(b)`, or the same with no brackets."""
    for position, item in outermost(items):
        if position > 1 and items[position - 1] == "." and re.match(r"(must|wont)_|[sS]hould(_not)?$", item):
            return _fluent(items[: position - 1], items[position:])  # the subject comes first, as in `a.must_equal b`
    end = 1
    while end < len(items) and (items[end] in (".", "::", "->", "!") or items[end - 1] in (".", "::", "->", "$")):
        end += 1
    head, rest = items[:end], items[end:]
    closing = next((position for position, item in outermost(rest) if item in CLOSERS or item == "end"), 0)
    if rest and (rest[0] in OPENERS or rest[0] == "do") and rest[closing + 1 : closing + 2] == ["."]:
        return _fluent(rest[1:closing], rest[closing + 1 :])
    arguments = split(rest[1:closing] if rest[:1] == ["("] and closing == len(rest) - 1 else rest, {","})
    if len(head) > 2 and head[-1].startswith(("assert_called", "assert_not_", "assert_awaited", "assert_any")):
        return _matched(head[-1], head[:-2], rest)  # a mock's own method
    return called(" ".join(head), [each for each in arguments if each != ["t"]])


def _fluent(subject: Sequence[str], tail: Sequence[str]) -> list[Assertion]:
    names = {position for position, item in outermost(tail) if item.isidentifier() or item == "."}
    matcher = " ".join(tail[position] for position in sorted(names))
    expected = [item for position, item in enumerate(tail) if position not in names]
    return _matched(matcher, next(iter(split(subject, {","})), subject), unwrapped(expected))


def called(matcher: str, arguments: Sequence[Sequence[str]]) -> list[Assertion]:
    """Frameworks disagree about the order of arguments, so the one that is a plain value is taken as expected."""
    subject, expected = [*arguments, (), ()][:2]
    relation = _relation(" ".join(name_parts(matcher)))[0]
    if relation == "raises":
        return _matched(matcher, ["raises"], [item for each in arguments for item in each])
    if relation in ("true", "empty"):
        return _matched(matcher, subject, ())
    if is_value(subject) and expected and not is_value(expected):
        subject, expected = expected, subject
    if relation != "equal":  # a tolerance, or a helper's further inputs
        expected = [*expected, *(item for each in arguments[2:] for item in each)]
    return _matched(matcher, subject, expected)


def is_matcher(name: str) -> bool:
    """Whether a name such as `assertIsNotNone` is a framework's, which makes one assertion, and not a helper's."""
    parts = [part for part in name_parts(name) if part not in _NEGATIONS and part not in _MATCHER_FILLER]
    return all(any(re.search(pattern, part) for pattern, *_ in _MATCHERS) for part in parts)


def _relation(matcher: str) -> tuple[str, int]:
    for pattern, relation, strength in _MATCHERS:
        if re.search(pattern, matcher):
            return relation or matcher, strength
    return matcher, EXACT  # a helper, which is trusted


def _matched(matcher: str, subject: Sequence[str], expected: Sequence[str]) -> list[Assertion]:
    parts = name_parts(matcher)
    relation, strength = _relation(" ".join(parts))
    negated = not _NEGATIONS.isdisjoint(parts)
    if relation == "true" or (relation == "equal" and flat(expected).lower() in ("true", "false")):
        return condition(subject, negated != (flat(expected).lower() == "false"))
    if relation == "order":
        expected = [*(part for part in parts if part not in ("to", "be", "self", "assert")), *expected]
    if relation == "raises" and not expected and not negated:
        strength = WEAK
    return [_made(subject, expected, relation, strength, negated)]


def condition(items: Sequence[str], negated: bool = False) -> list[Assertion]:
    """The assertion that a condition holds, or that it does not. One that joins several demands gives several."""
    items = unwrapped(items)
    both, either = ({"or", "||"}, {"and", "&&"}) if negated else ({"and", "&&"}, {"or", "||"})
    if len(choices := split(items, either)) > 1:
        first, *others = (each for choice in choices for each in condition(choice, negated))
        strength = min(each.strength for each in (first, *others))
        rest = [*first.expected, *(item for each in others for item in (*each.subject, *each.expected))]
        return [first.replace(expected=rest, relation="either", strength=min(strength, PARTIAL))]
    if len(demands := split(items, both)) > 1:
        return [each for demand in demands for each in condition(demand, negated)]
    if len(items) > 1 and items[0] in ("not", "!"):
        return condition(items[1:], not negated)
    for position, item in outermost(items):
        if item in _OPERATORS and 0 < position < len(items) - 1 and items[position - 1] not in (".", "::"):
            return [_compared(items[:position], item, items[position + 1 :], negated)]
    if items and items[0] in ("isinstance", "hasattr", "callable"):
        subject, expected = [*split(unwrapped(items[1:]), {","}), (), ()][:2]
        return [_made(subject, expected, "kind", WEAK, negated)]
    return [_made(items, (), "true", WEAK if _COMPARERS.isdisjoint(items) else EXACT, negated)]


def _compared(left: Sequence[str], operator: str, right: Sequence[str], negated: bool) -> Assertion:
    relation, strength, negates = _OPERATORS[operator]
    if left[-1] == "not":
        left, negates = left[:-1], True
    if operator == "is" and right[0] == "not":
        right, negates = right[1:], True
    if is_value(left) and not is_value(right):
        left, right = right, left
    if relation == "equal" and flat(right).lower() in ("true", "false"):
        return _made(left, (), "true", WEAK, negated ^ negates ^ (flat(right).lower() == "false"))
    if relation == "order" and flat(right) != flat(left):
        right = [operator, *right]
    return _made(left, right, relation, strength, negated != negates)


def _made(subject: Sequence[str], expected: Sequence[str], relation: str, strength: int, negated: bool) -> Assertion:
    subject, expected = unwrapped(subject), unwrapped(expected)
    if relation == "equal" and flat(expected) in _EMPTY:
        relation, expected = "empty", ()
    if (negated and relation in ("equal", "empty")) or not _WILDCARDS.isdisjoint(expected[:3]):
        strength = WEAK
    elif not _TOLERANT.isdisjoint(expected[:3]):
        strength = min(strength, PARTIAL)
    if relation in ("equal", "true") and subject:
        is_constant = len(subject) == 1 and is_value(subject) and not expected
        fails = relation == "true" and negated != (flat(subject).lower() in ("false", "0"))  # marks a forbidden path
        if (is_constant and not fails) or (subject == expected and not negated and "(" not in subject):
            strength = VACUOUS
    return Assertion(subject=subject, expected=expected, relation=relation, strength=strength, negated=negated)
