"""JavaScript and TypeScript: jest, vitest, mocha, node:test, AVA, Playwright, Cypress, Bun and Deno."""

from __future__ import annotations

import re
from itertools import takewhile

from onplan.evidence.flags.assertions import VACUOUS
from onplan.evidence.flags.languages.base import ASSERTING_NAME, Language, encloses, find, line_of, span, text_of
from onplan.evidence.flags.skips import Skip
from onplan.evidence.flags.source import Case
from onplan.evidence.flags.tokens import outermost, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from onplan.evidence.flags.assertions import Assertion
    from onplan.evidence.flags.source import Source

_DECLARING = r"^(\([^?]{1,120}\?\s*)?([xf]?(it|test|describe|context|specify|suite)|Deno\.test|(it|test)(If|On)\w*)\b"
_GROUPS = frozenset("describe xdescribe fdescribe context xcontext suite".split())
_NOT_TESTS = frozenset("beforeEach afterEach beforeAll afterAll before after step use extend configure".split())
_MODIFIERS = {
    **dict.fromkeys(("skip", "fixme", "ignore", "xit", "xtest", "xdescribe", "xcontext", "xspecify"), "skip"),
    **dict.fromkeys(("skipIf", "runIf", "if", "todoIf"), "skip"),
    **dict.fromkeys(("fails", "failing", "fail"), "xfail"),
    **dict.fromkeys(("only", "fit", "fdescribe"), "only"),
    "todo": "todo",
}

# Each node that can hold a function, and the field that names it.
_BINDINGS = {
    "assignment_expression": "left",
    "pair": "key",
    "field_definition": "property",
    "public_field_definition": "name",
    "export_statement": "name",
}


class JavaScript(Language):
    style = "slash"
    functions = ("arrow_function", "function_expression", "function_declaration", "method_definition")
    calls = ("call_expression",)
    other_conditions = ("catch_clause", "switch_case", "ternary_expression")
    asserting = (
        rf"^((t\.|chai\.)?{ASSERTING_NAME}(\.\w+)*[(<]|(strictEqual|deepEqual|deepStrictEqual|equal|ok|fail)\("
        r"|t\.(is|not|true|false|truthy|falsy|ok|notOk|same|like|regex|match|snapshot|\w*([eE]qual|[tT]hrows)\w*)\()"
        r"|^[\w.]+(\([^()]*\))?\.should[.(]"
    )
    skipping = r"^((this|t|ctx|context|test)\.(skip|fixme|todo)|skip|pending|skip(If|Unless|On)\w*)\("
    implicit = r"\bthrow\b|\.(should|expect)\b|(get|find)(All)?By|waitFor|@ts-expect-error|\bdone\b|Expect<|satisfies\b"
    unfinished = (
        r"(throw\s*|(return )?Promise\.reject\()(new\s+)?"
        r"(NotImplemented|(\w*Error\(|[\"'`]).*(?i:not (yet )?implemented|unimplemented|todo))"
    )
    under_test = (
        r"JEST_WORKER_ID|env\.VITEST|NODE_TEST_CONTEXT|typeof\s+(jest|vi|describe)\b"
        r"|(NODE_ENV|env\.MODE)\W{0,2}\s*[!=]==?\s*[\"']test[\"']"
    )
    imports = ("import_statement",)

    def cases(self, source: Source) -> Iterator[Case]:
        groups: list[tuple[int, str, list[Skip]]] = []  # each with where it ends
        test_end = last_start = -1
        has_dead_code = bool(re.search(r"if \((false|0)\)", source.text))
        for node in find(source.root, self.calls, _DECLARING):
            start, end = span(node)
            if start < test_end or start == last_start or not (given := node.field("arguments")):
                continue
            last_start = start
            groups = [group for group in groups if group[0] > start]
            callee, arguments = text_of(node, "function"), [a for a in given.named_children() if a.kind() != "comment"]
            names = self._names(callee)
            if not arguments or not _NOT_TESTS.isdisjoint(names):
                continue
            name = arguments[0].text()
            is_titled = arguments[0].kind() in ("string", "template_string")
            name = tokens(name, self.style)[0][1:] if is_titled else " ".join(name.split())[:100]
            titles = [group[1] for group in groups]
            if not _GROUPS.isdisjoint(names):
                groups.append((end, name, list(self._marks(node, names, arguments, " > ".join((*titles, name))))))
            elif is_titled or (len(arguments) > 1 and arguments[-1].kind() in self.functions):
                test_end = end
                marks = [*(mark for group in groups for mark in group[2]), *self._marks(node, names, arguments, "")]
                if has_dead_code and self.is_dead(node, source.root):
                    marks.append(Skip(text="if (false)", line=line_of(node)))
                if len(arguments) == 1 and not marks:
                    marks.append(Skip(how="todo", text=node.text(), line=line_of(node)))
                yield Case(source, name, line_of(node), node.text(), node, titles, marks)
            elif groups and re.match(self.skipping, node.text()):  # Playwright's skip of the group around it
                condition = self.own_condition(node)
                groups[-1][2].append(Skip(condition=condition, text=node.text(), line=line_of(node), owner=titles[-1]))

    def _names(self, callee: str) -> list[str]:
        if callee.isidentifier():
            return [callee]
        items = tokens(callee, self.style)
        return (
            items[items.index("?") :] if callee[0] == "(" and "?" in items else [each for _, each in outermost(items)]
        )

    def _marks(self, node: SgNode, names: Sequence[str], arguments: Sequence[SgNode], owner: str) -> Iterator[Skip]:
        callee = text_of(node, "function")
        found = [(name, "") for name in names if name in _MODIFIERS]
        if "?" in names or not {"skipIf", "runIf", "if", "todoIf"}.isdisjoint(names):
            condition = callee.partition("(")[2].partition(" ? ")[0].removesuffix(")")
            found = [("skip", condition if "skipIf" in names or "?" in names else f"not {condition}")]
        for options in arguments[:2]:
            for pair in options.named_children() if options.kind() == "object" else ():
                if text_of(pair, "key") in _MODIFIERS and (value := text_of(pair, "value")) != "false":
                    found.append((text_of(pair, "key"), "" if value.startswith(("'", '"')) else value))
        for name, condition in found:
            yield Skip(condition=condition, text=callee, line=line_of(node), owner=owner).replace(how=_MODIFIERS[name])

    def assertion_nodes(self, test: SgNode) -> list[SgNode]:
        """In chai, a matcher may be a property, as in `.to.be.true`."""
        return [
            [node, *takewhile(lambda each: each.kind() == "member_expression", node.ancestors())][-1]
            for node in super().assertion_nodes(test)
        ]

    def read_assertion(self, node: SgNode) -> list[Assertion]:
        found, parent = super().read_assertion(node), node.parent()
        if text_of(node, "function") == "expect" and parent and parent.kind() == "expression_statement":
            return [each.replace(strength=VACUOUS) for each in found]  # it has no matcher
        return found

    def own_condition(self, call: SgNode) -> str:
        first = next(iter(given.named_children()), None) if (given := call.field("arguments")) else None
        if first and first.kind() not in ("string", "template_string"):
            return first.text()
        return super().own_condition(call)

    def skip_calls(self, top: SgNode, owner: str = "") -> list[Skip]:
        # `test.skip("title", ...)` declares the test, and is already among its marks.
        return [skip for skip in super().skip_calls(top, owner) if skip.text != top.text()]

    def function_name(self, node: SgNode) -> str:
        parent = node.parent()
        return text_of(parent if parent and parent.kind() == "variable_declarator" else node, "name")

    def bound_name(self, node: SgNode) -> str:
        parent = node.parent()
        if not parent or parent.kind() not in _BINDINGS:
            return self.function_name(node)
        if parent.kind() == "pair" and parent.ancestors()[1].kind() == "arguments":
            return ""  # an option or a default that is handed to other code
        return text_of(parent, _BINDINGS[parent.kind()]).strip("\"'") or self.function_name(node) or "default"

    def rows(self, test: SgNode) -> list[SgNode]:
        callee = test.field("function")
        table = callee.find(kind="array") if callee and re.search(r"\.(each|for)\b", callee.text()) else None
        return table.named_children() if table else []

    def swallows(self, outer: SgNode, node: SgNode) -> bool:
        if outer.kind() != "try_statement" or not encloses(outer.field("body"), node):
            return False
        handler = text_of(outer, "handler")
        return bool(handler) and not re.search(r"throw|expect|assert|fail|done|reject|\bt\.|= *e", handler)


LANGUAGES = {name: JavaScript(name) for name in ("javascript", "typescript", "tsx")}
