"""Go: the testing package, and testify. A subtest counts as a part of its test."""

from __future__ import annotations

import re

from onplan.evidence.flags import assertions
from onplan.evidence.flags.languages.base import ASSERTING_NAME, Language, between, find, line_of, text_of
from onplan.evidence.flags.paths import is_test_name
from onplan.evidence.flags.skips import Skip
from onplan.evidence.flags.source import Case
from onplan.evidence.flags.tokens import tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from onplan.evidence.flags.assertions import Assertion
    from onplan.evidence.flags.source import Source

_FAILING = r"(t|b|f|tb|tt|\w+\.T\(\))\.(Error|Fatal|Fail)\w*\("
_SUITE = r"(s|suite|c|is)\.(Require\(\)\.)?(Not|No)?(Equal|True|False|Nil|Error|Err|Contains|Len|Empty|Assert)\w*"


class Go(Language):
    style = "slash"
    functions = ("function_declaration", "method_declaration", "func_literal")
    calls = ("call_expression",)
    other_conditions = ("expression_case", "default_case", "communication_case")
    asserting = rf"^({_FAILING}|((assert|require)\.\w+|(\w+\.)?{ASSERTING_NAME}|{_SUITE})\()"
    skipping = r"^([\w.]+(\(\))?\.)?[sS]kip(f|Now|(If|Unless|On|In|When|Without)\w*)?\((\)|\s*[t\"`]|fmt|err)"
    implicit = r"[(,]\s*(t|tb|f)\s*[,)]|\bpanic\(|\bMust|\bvar _ "
    unfinished = r"(panic|return\b.*(New|Errorf))\(.*(?i:not (yet )?implemented|unimplemented|todo|implement me)"
    under_test = r"testing\.Testing\(\)|Lookup\(\"test\.|os\.Args\[0\].*\.test\""

    def cases(self, source: Source) -> Iterator[Case]:
        if not is_test_name(source.path):
            return
        marks = []
        if tags := re.search(r"(?m)^//go:build (.*)", source.text):
            line = source.text.count("\n", 0, tags.start()) + 1
            is_off = re.search(r"\b(ignore|never|skip\w*|disabled?|broken)\b", tags[1]) and "!" not in tags[1]
            marks.append(
                Skip(condition="" if is_off else f"target {tags[1]}", text=tags[0], line=line, owner=source.path)
            )
        for node in source.root.named_children():
            name = text_of(node, "name")
            if node.kind() in self.functions and re.match(r"(Test|Fuzz)(?![a-z]|Main$)", name):
                suite = re.findall(r"\w+", text_of(node, "receiver"))[-1:]
                yield Case(source, name, line_of(node), node.text(), node, suite, marks)

    def read_assertion(self, node: SgNode) -> list[Assertion]:
        """A failure under `if` asserts that the condition does not hold."""
        if not re.match(_FAILING, node.text()):
            return super().read_assertion(node)
        branch = next((each for each in list(between(node, None))[:4] if each.kind() == "if_statement"), None)
        if not branch:
            return assertions.called("fail", [])
        found = assertions.condition(tokens(text_of(branch, "condition"), self.style), negated=True)
        # In `if got := f(1); got != 2`, it is `f(1)` that is looked at.
        name, _, value = text_of(branch, "initializer").partition(" := ")
        return [each.replace(subject=tokens(value, self.style)) if each.subject == [name] else each for each in found]

    def preconditions(self, node: SgNode, test: SgNode) -> list[str]:
        """The `if` right around a failure is the assertion itself."""
        return super().preconditions(node, test)[bool(re.match(_FAILING, node.text())) :]

    def rows(self, test: SgNode) -> Iterator[SgNode]:
        for table in find(test, ("composite_literal",), r"^(\[\]|map\[string\])(struct\b|\w*([cC]ase|[tT]est))"):
            if body := table.field("body"):
                yield from body.named_children()

    def file_hooks(self, source: Source) -> Iterator[Skip]:
        if "func TestMain(" not in source.text:
            return
        for node in find(source.root, ("function_declaration",), r"^func TestMain\("):
            exits = find(node, self.calls, r"^os\.Exit\(0\)")
            if not re.search(r"\w\.Run\b|[(,] *m[,)]", text_of(node, "body")):
                exits = [node]
            for each in exits:
                yield Skip(condition=self.condition(each, node), text=each.text(), line=line_of(each), owner="TestMain")


LANGUAGES = {"go": Go("go")}
