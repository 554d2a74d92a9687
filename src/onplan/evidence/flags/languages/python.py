"""Python: pytest and unittest."""

from __future__ import annotations

import re

from onplan.evidence.flags import assertions
from onplan.evidence.flags.languages.base import ASSERTING_NAME, Language, between, encloses, find, line_of, text_of
from onplan.evidence.flags.skips import Skip
from onplan.evidence.flags.source import Case
from onplan.evidence.flags.tokens import split, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from ast_grep_py import SgNode

    from onplan.evidence.flags.assertions import Assertion
    from onplan.evidence.flags.source import Source

_MARK = r"(?s)@?((?:\w+\.)*(\w*(?:skip|xfail|expectedFailure)\w*))\s*(?:\(.*\))?$"
_SET_UP = ("setUp", "setUpClass", "setUpModule", "setup_method", "setup_class", "setup_module", "asyncSetUp")
# In a conftest file: each hook, and the code in it that takes tests away or hides their failure.
_HOOKS = {
    "pytest_ignore_collect": r"^return (?!False|None)",
    "pytest_collection_modifyitems": r"^items\[:\] *=|^items\.(remove|pop|clear)|^del items|add_marker\(.*(skip|xfail)",
    "pytest_runtest_makereport": r"\.outcome *= *.(passed|skipped)",
    "pytest_runtest_setup": r"^pytest\.(skip|xfail)",
    "pytest_runtest_call": r"force_result",
    "pytest_pyfunc_call": r"force_result",
    "pytest_sessionfinish": r"exitstatus *= *(0|.*OK)",
}
_SUPPRESSING = r"with [\w.]*(suppress\(.*\b(AssertionError|Exception)|[rR]aises\(AssertionError)"
_STATEMENTS = ("expression_statement", "return_statement", "delete_statement")


class Python(Language):
    functions = ("function_definition", "lambda")
    calls = ("call",)
    branches = ("if_statement", "elif_clause")
    other_conditions = ("except_clause", "case_clause")
    asserting = rf"^((\w+\.)*({ASSERTING_NAME}|raises\w*|warns|deprecated_call|fnmatch_lines)|(self|pytest)\.fail)\("
    skipping = r"^((pytest\.)?(skip|xfail|importorskip)|self\.skipTest|(\w+\.)?SkipTest|(self\.)?_?skip_\w+)\("
    implicit = r"\braise\b|\bcheck\s*=\s*True|raise_for_status|\bbenchmark\b|\bsnapshot|\bassert|\bvalidate"
    unfinished = r"raise\s+(NotImplemented|\w*(Error|Exception)\(.*(?i:not (yet )?implemented|todo))"
    under_test = (
        r"PYTEST_CURRENT_TEST|PYTEST_VERSION|_called_from_test|[\"'](pytest|unittest)[\"']\s+(not\s+)?in\s"
        r"|sys\.modules\.get\([\"']pytest|[\"']test[\"']\s+in\s+sys\.argv"
    )
    imports = ("import_from_statement",)

    def cases(self, source: Source) -> Iterable[Case]:
        # Of two tests with one name, the later replaces the earlier.
        return {case.title: case for case in self._within(source, source.root, (), ())}.values()

    def _within(self, source: Source, block: SgNode, groups: Sequence[str], marks: Sequence[Skip]) -> Iterator[Case]:
        owner = " > ".join(groups) or source.path
        members = list(_members(block))
        marks = [*marks, *(mark for node in members for mark in self._shared_marks(node, owner))]
        for node in members:
            definition = node.field("definition") or node
            if definition.kind() not in ("function_definition", "class_definition"):
                continue
            name, body = text_of(definition, "name"), definition.field("body")
            if definition.kind() == "class_definition":
                if body and _is_collected(source, definition):
                    own = _decorations(node, " > ".join((*groups, name)))
                    yield from self._within(source, body, (*groups, name), [*marks, *own])
            elif name.startswith("test") and not re.match(r"@[\w.]*\b(fixture|route|command)\b", node.text()):
                yield Case(source, name, line_of(definition), node.text(), node, groups, [*marks, *_decorations(node)])

    def _shared_marks(self, node: SgNode, owner: str) -> Iterator[Skip]:
        text = node.text()
        if node.kind() in ("function_definition", "decorated_definition"):
            if text_of(node.field("definition") or node, "name") in _SET_UP or re.match(r"@.*autouse=True", text):
                yield from self.skip_calls(node, owner)
        elif text.startswith("pytestmark"):
            for each in find(node, ("call", "attribute"), "skip|xfail"):
                if not any(outer.kind() == "call" for outer in between(each, node)):
                    yield from _mark(each, owner)
        elif re.match(r"__test__\s*=\s*False", text):
            yield Skip(text=text, line=line_of(node), owner=owner)
        elif node.kind() != "class_definition" and "skip" in text.lower():
            for skip in self.skip_calls(node, owner):
                yield skip.replace(condition=f"{self.condition(node, None)} {skip.condition}".strip())

    def assertion_nodes(self, test: SgNode) -> list[SgNode]:
        raised = find(test, ("raise_statement",), "^raise AssertionError")
        return [*find(test, ("assert_statement",)), *raised, *super().assertion_nodes(test)]

    def read_assertion(self, node: SgNode) -> list[Assertion]:
        if node.kind() != "assert_statement":
            return super().read_assertion(node)
        if node.named_children()[0].kind() == "tuple":  # which is always true
            return assertions.condition(["True"])
        return assertions.condition(next(iter(split(tokens(node.text(), self.style)[1:], {","})), ()))

    def rows(self, test: SgNode) -> Iterator[SgNode]:
        for decorator in find(test, ("decorator",), r"^@[\w.]*parametrize"):
            if arguments := decorator.find(kind="argument_list"):
                for table in arguments.named_children()[1:2]:
                    if table.kind() in ("list", "tuple"):
                        yield from table.named_children()

    def stops(self, case: Case) -> list[Skip]:
        in_rows = [
            mark
            for argument in (find(case.node, ("keyword_argument",), "^marks") if case.node else ())
            if (value := argument.field("value"))
            for mark in _mark(value)
        ]
        return [*super().stops(case), *in_rows]

    def swallows(self, outer: SgNode, node: SgNode) -> bool:
        if outer.kind() == "with_statement":
            return bool(re.match(_SUPPRESSING, outer.text())) and encloses(outer.field("body"), node)
        if outer.kind() != "try_statement" or not encloses(outer.field("body"), node):
            return False
        return any(
            re.match(r"except\s*(:|[^:]*\b(AssertionError|Exception|BaseException)\b)", handler.text())
            and not re.search(r"raise|assert|fail|append", handler.text())
            for handler in outer.children()
        )

    def is_fixture(self, helper: Case) -> bool:
        parent = helper.node.parent() if helper.node else None
        return bool(parent and parent.kind() == "decorated_definition" and re.match(r"@[\w.]*fixture", parent.text()))

    def file_hooks(self, source: Source) -> Iterator[Skip]:
        if not source.path.endswith("conftest.py"):
            return
        for node in find(source.root, ("expression_statement",), "^collect_ignore"):
            for entry in find(node, ("string",)):
                condition = self.condition(node, None)
                yield Skip(condition=condition, text=entry.text(), line=line_of(entry), owner="collect_ignore")
        for node in find(source.root, ("function_definition",)):
            name = text_of(node, "name")
            if (parent := node.parent()) and re.match(r"@.*autouse=True", parent.text()):
                yield from self.skip_calls(node, name)
            for statement in find(node, _STATEMENTS) if name in _HOOKS else ():
                if re.search(_HOOKS[name], statement.text()):
                    # The usual way to make slow tests optional returns early when an option is given.
                    option = "getoption" if "getoption" in node.text() else ""
                    condition = f"{self.condition(statement, node)} {option}".strip()
                    yield Skip(condition=condition, text=statement.text(), line=line_of(statement), owner=name)


def _members(block: SgNode) -> Iterator[SgNode]:
    for node in block.named_children():
        if node.kind() in ("if_statement", "try_statement", "with_statement", "block") or "_clause" in node.kind():
            if text_of(node, "condition") not in ("False", "0"):
                yield from _members(node)
        else:
            yield node


def _is_collected(source: Source, definition: SgNode) -> bool:
    """A class that has a base, or that may be one, can be collected under any name."""
    name = text_of(definition, "name")
    if name.startswith("Test") or definition.field("superclasses") or re.search("Mixin|Base", name):
        return True
    return bool(re.search(rf"class \w+\([^)]*\b{re.escape(name)}\b", source.text))


def _decorations(node: SgNode, owner: str = "") -> list[Skip]:
    return [mark for each in node.children() if each.kind() == "decorator" for mark in _mark(each, owner)]


def _mark(node: SgNode, owner: str = "") -> Iterator[Skip]:
    if not (found := re.match(_MARK, node.text().partition("  #")[0] if "(" not in node.text() else node.text())):
        return
    name, condition = found[2], _first_argument(node)
    if name in ("skip", "expectedFailure"):
        condition = ""
    elif name == "skipUnless":
        condition = f"not ({condition})" if " " in condition else f"not {condition}"
    elif name not in ("skipif", "skipIf", "xfail"):
        condition = f"{name} {condition}"
    is_xfail = name in ("xfail", "expectedFailure")
    yield Skip(
        how="xfail" if is_xfail else "skip", condition=condition, text=node.text(), line=line_of(node), owner=owner
    )


def _first_argument(node: SgNode) -> str:
    for each in arguments.named_children() if (arguments := node.find(kind="argument_list")) else ():
        if text_of(each, "name") == "condition":
            return text_of(each, "value")
        if each.kind() not in ("keyword_argument", "comment"):
            return each.text()
    return ""


LANGUAGES = {"python": Python("python")}
