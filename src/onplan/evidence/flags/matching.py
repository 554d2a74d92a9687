"""Which test became which, across all the files of a change."""

from __future__ import annotations

from collections import defaultdict

from onplan.evidence.flags.paths import is_test_name
from onplan.evidence.flags.product import telling_parts
from onplan.evidence.flags.tokens import flat, is_literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Sequence

    from onplan.evidence.flags.source import Case

# From the surest to the least sure.
_KEYS: Sequence[Callable[[Case], Hashable]] = (
    lambda case: (case.path, case.title, case.text),
    lambda case: (case.path, case.title),
    lambda case: (case.name, case.text),
    lambda case: case.body,
    lambda case: (case.path, case.name),
    lambda case: case.title,
)
_ALIKE = 0.5
_MOST_COMPARISONS = 100_000


def match(old: Sequence[Case], new: Sequence[Case]) -> tuple[list[tuple[Case, Case]], list[Case], list[Case]]:
    """The pairs, the old tests that are left, and the new ones that are left."""
    pairs: list[tuple[Case, Case]] = []

    def unpaired() -> tuple[list[Case], list[Case]]:
        taken = {case for pair in pairs for case in pair}
        return [case for case in old if case not in taken], [case for case in new if case not in taken]

    for key in _KEYS:
        if not old or not new:
            break
        waiting = defaultdict(list)
        for case in new:
            waiting[key(case)].append(case)
        for case in old:
            if (same := waiting[key(case)]) and not leaves_collection(case, same[0]):
                pairs.append((case, same.pop(0)))
        old, new = unpaired()
    pairs += _alike(old, new)
    return pairs, *unpaired()


def leaves_collection(old: Case, new: Case) -> bool:
    """A file that loses its test's name is no longer run, unless it is in a folder that is run as a whole."""
    if old.path == new.path or not is_test_name(old.path) or is_test_name(new.path) or old.path.endswith(".rs"):
        return False
    return old.path.rpartition("/")[0] == new.path.rpartition("/")[0] or (new.path.endswith(".py") and not new.groups)


def _alike(old: Sequence[Case], new: Sequence[Case]) -> list[tuple[Case, Case]]:
    """Tests that were renamed and edited at once, the closest first."""
    if not old or not new:
        return []
    traits = {case: _traits(case) for case in (*old, *new)}
    # Where there are too many to compare each with each, a test is looked for near its own place in the order.
    reach = max(_MOST_COMPARISONS // len(old), 2)
    starts = (
        max(position * len(new) // len(old) - reach // 2, 0) if reach < len(new) else 0 for position in range(len(old))
    )
    scored = [
        (score, before, after)
        for before, start in zip(old, starts, strict=True)
        for after in new[start : start + reach]
        if (score := _likeness(traits[before], traits[after])) >= _ALIKE and not leaves_collection(before, after)
    ]
    pairs, taken = [], set[object]()
    for _, before, after in sorted(scored, key=lambda each: -each[0]):
        if before not in taken and after not in taken:
            pairs.append((before, after))
            taken.update((before, after))
    return pairs


def _traits(case: Case) -> tuple[set[str], set[str], set[str]]:
    """The words of its name, its names and values, and what its assertions look at."""
    content = {token for token in case.tokens if token.isidentifier() or is_literal(token)}
    subjects = {flat(each.subject) for each in case.assertions}
    return telling_parts(case.name), content - {case.name, f'"{case.name}'}, subjects


def _likeness(one: Sequence[set[str]], other: Sequence[set[str]]) -> float:
    name, content, subjects = (len(a & b) / (len(a | b) or 1) for a, b in zip(one, other, strict=True))
    # Small tests of different things share most of their words, so content alone must be very close.
    return max((name + content) / 2 + 0.1, (content + subjects) / 2, content - 0.25)
