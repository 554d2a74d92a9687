"""What all languages share. A language fills in the tables, and says where its tests are."""

from __future__ import annotations

import re
from bisect import bisect_right

from onplan.evidence.flags import assertions
from onplan.evidence.flags.assertions import EXACT, VACUOUS, Assertion
from onplan.evidence.flags.skips import Skip
from onplan.evidence.flags.source import Case
from onplan.evidence.flags.tokens import OPENERS, is_value, split, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from ast_grep_py import SgNode

    from onplan.evidence.flags.source import Source

# By wide agreement, a function that is named like this asserts.
ASSERTING_NAME = r"_?([aA]ssert|[eE]xpect|[vV]erify|[cC]heck|[mM]ust)([A-Z_]\w*)?"
_NEVER = ("false", "False", "0", "nil")


def find(node: SgNode, kinds: Sequence[str], regex: str = "") -> list[SgNode]:
    """The nodes of these kinds whose text matches, `node` included, in the order of the file."""
    if not kinds:
        return []
    found = node.find_all(any=[{"kind": kind} for kind in kinds])
    # The parser would compile the pattern anew at each call, which costs more than the whole search.
    search = re.compile(regex).search
    return [each for each in found if search(each.text())] if regex else found


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def text_of(node: SgNode, field: str) -> str:
    return child.text() if (child := node.field(field)) else ""


def span(node: SgNode) -> tuple[int, int]:
    where = node.range()
    return where.start.index, where.end.index


def encloses(outer: SgNode | None, inner: SgNode) -> bool:
    return outer is not None and span(outer)[0] <= span(inner)[0] and span(inner)[1] <= span(outer)[1]


def between(node: SgNode, top: SgNode | None) -> Iterator[SgNode]:
    """The nodes around `node`, innermost first, short of `top`."""
    end = (top.kind(), span(top)) if top else None
    for each in node.ancestors():
        if end and each.kind() == end[0] and span(each) == end[1]:
            return
        yield each


class Language:
    """As it stands, this is plain text. Tables hold the grammar's kinds of node, and patterns for their text."""

    style = "hash"  # of comments and strings
    functions: Sequence[str] = ()  # named or not
    calls: Sequence[str] = ()
    branches: Sequence[str] = ("if_statement",)
    other_conditions: Sequence[str] = ()  # cases and handlers, whose first line stands for their condition
    returns: Sequence[str] = ("return_statement",)
    asserting = ""  # a call that asserts
    skipping = ""  # a call that skips
    implicit = ""  # code that fails a test without being an assertion
    unfinished = ""  # a statement that says "not implemented"
    under_test = ""  # product code that asks whether it is being tested
    imports: Sequence[str] = ()

    def __init__(self, grammar: str = "") -> None:
        self.grammar = grammar

    def parse(self, text: str) -> SgNode:
        from ast_grep_py import SgRoot

        return SgRoot(text, self.grammar).root()

    def tokens(self, text: str) -> list[str]:
        return tokens(text, self.style)

    def may_hold_tests(self, source: Source) -> bool:
        return source.is_test

    def test_part(self, source: Source) -> str:
        """A part of the file that holds all its tests, found without parsing."""
        return source.text

    def without_tests(self, source: Source) -> str:
        return source.text

    def cases(self, source: Source) -> Iterable[Case]:
        return ()

    def function_name(self, node: SgNode) -> str:
        return text_of(node, "name")

    def bound_name(self, node: SgNode) -> str:
        """Its own name, or that of the property that holds it."""
        return self.function_name(node)

    def helpers(self, source: Source) -> dict[str, Case]:
        if not self.grammar:
            return {}
        found = {}
        tests = sorted(span(case.node) for case in source.cases if case.node)  # none lies inside another
        for node in find(source.root, self.functions):
            if name := self.function_name(node):
                start, end = span(node)
                position = bisect_right(tests, start, key=lambda test: test[0])
                if not position or end > tests[position - 1][1]:
                    found[name] = Case(source, name, line_of(node), node.text(), node)
        return found

    def is_fixture(self, helper: Case) -> bool:
        """Whether the runner calls it for each test that names it."""
        return False

    def assertions(self, case: Case) -> list[Assertion]:
        if not case.node:
            return []
        found: list[Assertion] = []
        last_start = -1
        values: dict[str, list[str]] = {}
        for name, value in re.findall(r"(?m)^\s*(?:(?:const|let|var|val) )?(\w+) :?= (.*)", case.text):
            values.setdefault(name, []).append(value)
        for node in self.assertion_nodes(case.node):
            if (start := span(node)[0]) == last_start:
                continue  # an inner link of the same chain of calls
            last_start = start
            is_dead = self.is_dead(node, case.node)
            conditions = self.preconditions(node, case.node)
            granted = {each.key for text in conditions for each in assertions.condition(self.tokens(text))}
            for each in self.read_assertion(node):
                found.append(
                    each.replace(
                        line=line_of(node),
                        text=node.text(),
                        strength=VACUOUS if is_dead or each.key in granted else each.strength,
                        expected=self._spelled_out(each, values),
                        condition=" and ".join(conditions),
                    )
                )
        return found + [self._row(row) for row in self.rows(case.node) if "comment" not in row.kind()]

    def _spelled_out(self, assertion: Assertion, values: dict[str, list[str]]) -> Sequence[str]:
        """What is expected, with a name such as `want` replaced by its one value, if that is short and plain."""
        given = values.get(" ".join(assertion.expected), [])
        if len(given) == 1:
            items = [item for item in self.tokens(given[0]) if item != ";"]
            if (is_value(items) and items[-1] not in OPENERS) or items == assertion.subject:
                return items
        return assertion.expected

    def _row(self, node: SgNode) -> Assertion:
        """By custom, the last cell of a row is what is expected."""
        items = self.tokens(node.text())
        opening = next((position for position, item in enumerate(items) if item in OPENERS), len(items))
        *inputs, expected = split(items[opening + 1 : -1], {","}) or [items]
        subject = [item for cell in inputs for item in cell]
        return Assertion(
            subject=subject or items,
            expected=expected if subject else (),
            relation="row",
            strength=EXACT,
            line=line_of(node),
            text=node.text(),
        )

    def assertion_nodes(self, test: SgNode) -> list[SgNode]:
        return find(test, self.calls, self.asserting)

    def read_assertion(self, node: SgNode) -> list[Assertion]:
        return assertions.parse(tokens(node.text(), self.style))

    def rows(self, test: SgNode) -> Iterable[SgNode]:
        """The cases of a test that is driven by a table."""
        return ()

    def is_dead(self, node: SgNode, test: SgNode) -> bool:
        """Whether an assertion cannot fail its test: it is never reached, or its failure is caught."""
        for each in between(node, test):
            if each.kind() in self.branches:
                if text_of(each, "condition").strip("()") in _NEVER and not encloses(each.field("alternative"), node):
                    return True
            elif self.swallows(each, node):
                return True
        return False

    def preconditions(self, node: SgNode, test: SgNode) -> list[str]:
        """The conditions around an assertion, innermost first, that leave nothing asserted when they do not hold."""
        return [
            text
            for each in between(node, test)
            if each.kind() in ("if_statement", "if_expression") and (text := text_of(each, "condition"))
            if not any(self.assertion_nodes(other) for other in each.field_children("alternative"))
        ]

    def swallows(self, outer: SgNode, node: SgNode) -> bool:
        return False

    def stops(self, case: Case) -> list[Skip]:
        """Skips in the test's body, and returns that come before an assertion."""
        if not case.node:
            return []
        found = self.skip_calls(case.node)
        for node in self.exits(case.node):
            around = list(between(node, case.node))
            is_own = sum(each.kind() in self.functions for each in around) <= self.own_functions(case.node)
            if is_own and self.cuts_short(node, case):
                condition = self.condition(node, case.node)
                found.append(Skip(how="return", condition=condition, text=node.text(), line=line_of(node)))
        return found

    def exits(self, test: SgNode) -> list[SgNode]:
        return find(test, self.returns)

    def own_functions(self, test: SgNode) -> int:
        """1 where the test's node is a call or a decoration around its function."""
        return int(test.kind() not in self.functions)

    def cuts_short(self, node: SgNode, case: Case) -> bool:
        """A branch that asserts before it returns has finished its own job."""
        lines = [each.line for each in case.assertions if each.relation != "row"]
        last = node.range().end.line + 1
        branch = next((each for each in between(node, case.node) if each.kind() in self.branches), node)
        if any(line_of(branch) <= line <= last for line in lines) or self.skip_calls(branch):
            return False
        if not lines:  # then each step is a check
            return any(each.is_named() and "comment" not in each.kind() for each in branch.next_all())
        return any(line > last for line in lines)

    def skip_calls(self, top: SgNode, owner: str = "") -> list[Skip]:
        found = []
        for node in find(top, self.calls, self.skipping) if self.skipping else ():
            condition = " ".join(filter(None, (self.condition(node, top), self.own_condition(node))))
            found.append(Skip(condition=condition, text=node.text(), line=line_of(node), owner=owner))
        return found

    def own_condition(self, call: SgNode) -> str:
        """A helper such as `skipUnlessDocker` has its condition in its name."""
        name = call.text().partition("(")[0]
        return "" if re.search(r"(?i)\b(skip(f|now|test)?|xfail|pending|fixme|todo)\b", name) else call.text()

    def condition(self, node: SgNode, top: SgNode | None) -> str:
        """All that must hold for `node` to be reached, as written."""
        parts = []
        for each in between(node, top):
            if each.kind() in self.branches:
                parts.append(f"{text_of(each, 'initializer')} {text_of(each, 'condition')}".strip())
            elif each.kind() in self.other_conditions:
                parts.append(each.text().partition("\n")[0])
        return " ".join(parts)

    def file_hooks(self, source: Source) -> Iterable[Skip]:
        """What a file does to the running of other files' tests."""
        return ()


LANGUAGES = {"": Language()}
