"""Shell: bats, functions named `test...`, and scripts that are one test each."""

from __future__ import annotations

import re

from onplan.evidence.flags import assertions
from onplan.evidence.flags.languages.base import Language, between, find, line_of, text_of
from onplan.evidence.flags.paths import is_test_name, stem
from onplan.evidence.flags.source import Case
from onplan.evidence.flags.tokens import tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from onplan.evidence.flags.assertions import Assertion
    from onplan.evidence.flags.source import Source

_BATS = r"(?m)^[ \t]*@test[ \t]+(.*?)[ \t]+\{"


class Shell(Language):
    functions = ("function_definition",)
    calls = ("command",)
    other_conditions = ("case_item", "list", "elif_clause")
    asserting = r"^(assert|refute|expect|check_|verify_|fail\b|diff |cmp |grep -\w*q|test |exit 1)"
    skipping = r"^skip(_\w+)?($|\s)"
    implicit = r"\w"  # under `set -e`, and in bats, any command can fail a test

    def parse(self, text: str) -> SgNode:
        return super().parse(re.sub(_BATS, "test_bats() {", text))  # the grammar does not know `@test`

    def cases(self, source: Source) -> Iterator[Case]:
        named = find(source.root, self.functions, r"^(function\s+)?test")
        if named and (source.path.endswith(".bats") or "shunit" in source.text):
            for node in named:
                title = re.match(_BATS, source.lines[line_of(node) - 1])
                name = title[1].strip("\"'") if title else text_of(node, "name")
                yield Case(source, name, line_of(node), node.text(), node)
        elif is_test_name(source.path) or stem(source.path).startswith(("test_", "test-")):
            yield Case(source, stem(source.path), 1, source.text, source.root)

    def assertion_nodes(self, test: SgNode) -> list[SgNode]:
        """The condition of an `if` asserts nothing by itself."""
        found = [*super().assertion_nodes(test), *find(test, ("test_command",))]
        return [node for node in found if not (before := node.prev()) or before.kind() not in ("if", "elif", "while")]

    def read_assertion(self, node: SgNode) -> list[Assertion]:
        if node.kind() == "test_command":  # quotes go, since what they hold is seldom a constant
            return assertions.condition(self.tokens(re.sub(r'"| -(?=eq |ne )', " ", node.text().strip("[]"))))
        name, arguments = text_of(node, "name"), [[f'"{_bare(each)}'] for each in node.field_children("argument")]
        if name in ("fail", "exit"):
            return assertions.called("fail", [tokens(self.condition(node, None), self.style)])
        if name == "assert":
            name = "assert_equal" if len(arguments) > 1 else "assert_err"
        # What is looked at is a command in quotes, and must not be taken for a constant.
        return assertions.called(name, [["$", "run", *each] for each in arguments[:1]] + arguments[1:])

    def swallows(self, outer: SgNode, node: SgNode) -> bool:
        return outer.kind() == "list" and bool(re.search(r"\|\|\s*(true|:)$", outer.text()))

    def exits(self, test: SgNode) -> list[SgNode]:
        return find(test, self.calls, r"^(exit|return)( 0)?$")

    def own_functions(self, test: SgNode) -> int:
        return 0

    def cuts_short(self, node: SgNode, case: Case) -> bool:
        is_top = not any(each.kind() != "compound_statement" for each in between(node, case.node))
        if is_top and any(each.is_named() and each.kind() != "comment" for each in node.next_all()):
            return True
        return super().cuts_short(node, case)

    def condition(self, node: SgNode, top: SgNode | None) -> str:
        around = (each for each in between(node, top) if each.kind() in (*self.branches, *self.other_conditions))
        return " ".join(each.text().partition("\n")[0] for each in around)

    def own_condition(self, call: SgNode) -> str:
        return "" if text_of(call, "name") == "skip" else call.text()


def _bare(node: SgNode) -> str:
    return node.text().strip("\"'")


LANGUAGES = {"shell": Shell("bash")}
