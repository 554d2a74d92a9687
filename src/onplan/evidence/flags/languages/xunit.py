"""Languages whose tests are methods with an annotation or a name: Java, Kotlin, C#, PHP and Swift."""

from __future__ import annotations

import re

from onplan.evidence.flags.languages.base import ASSERTING_NAME, Language, find, line_of, text_of
from onplan.evidence.flags.skips import Skip
from onplan.evidence.flags.source import Case

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from onplan.evidence.flags.source import Source

_TEST = r"@(\w*Test|TestFactory)\b|\[(Fact|Theory|Test|TestCase|TestMethod)\b|\b(func|function|void) test"
_OFF = r"[@\[](Disabled|Ignore)\b.*|\bSkip\s*=.*|\.disabled\(.*"
_CONDITIONAL = r"@(Disabled|Enabled)(On|If|For)\w*.*"


class XUnit(Language):
    style = "slash"
    asserting = rf"^(\$this->|self::|static::|\w+\.)?(XCT)?({ASSERTING_NAME}(\.\w+)*|fail)\s*[(<{{]|\.Should\(\)"
    skipping = r"^(\$this->markTest(Skipped|Incomplete)|Assert\.(Ignore|Inconclusive)|(\w+\.)?assume\w+|XCTSkip\w*)\("
    implicit = r"\bthrow\b|(?i:expect|assert|verif|should)"
    unfinished = r"TODO\(|throw new NotImplemented|(throw|fatalError).*(?i:not (yet )?implemented|unimplemented|todo)"

    def __init__(self, grammar: str, method: str, others: str, calls: str, branch: str, returns: str) -> None:
        super().__init__(grammar)
        self.functions, self.calls = (method, *others.split()), calls.split()
        self.branches, self.returns = (branch,), returns.split()

    def function_name(self, node: SgNode) -> str:
        plain = (each.text() for each in node.children() if each.kind() == "simple_identifier")
        return (text_of(node, "name") or next(plain, "")).strip("`")

    def cases(self, source: Source) -> Iterator[Case]:
        for node in find(source.root, self.functions[:1]):
            if re.search(_TEST, _head(node)):
                classes = [each for each in reversed(node.ancestors()) if each.kind() == "class_declaration"]
                names = [" ".join(re.findall(r"\b(?:class|struct) (\w+)", each.text())[:1]) for each in classes]
                marks = [
                    mark
                    for each, name in zip([*classes, node], [*names, ""], strict=True)
                    for mark in _marks(each, name)
                ]
                yield Case(source, self.function_name(node), line_of(node), node.text(), node, names, marks)

    def own_condition(self, call: SgNode) -> str:
        if re.search(r"assume\w+\(|Skip(If|Unless)", call.text()) and "True(false" not in call.text():
            return f"requires {call.text()}"
        return ""


def _head(node: SgNode) -> str:
    """The annotations and the signature."""
    return " ".join(each.text() for each in node.children()[:-1] if "comment" not in each.kind()).replace(" (", "(")


def _marks(node: SgNode, owner: str) -> Iterator[Skip]:
    for found in re.finditer(f"{_OFF}|(?P<conditional>{_CONDITIONAL})", _head(node)):
        condition = f"requires {found[0]}" if found["conditional"] else ""
        yield Skip(condition=condition, text=found[0], line=line_of(node), owner=owner)


_PHP_CALLS = "member_call_expression scoped_call_expression function_call_expression"
_ROWS = (
    ("java", "method_declaration", "lambda_expression", "method_invocation", "if_statement", "return_statement"),
    ("csharp", "method_declaration", "lambda_expression", "invocation_expression", "if_statement", "return_statement"),
    ("php", "method_declaration", "anonymous_function", _PHP_CALLS, "if_statement", "return_statement"),
    ("kotlin", "function_declaration", "lambda_literal", "call_expression", "if_expression", ""),
    ("swift", "function_declaration", "lambda_literal", "call_expression", "if_statement", ""),
)
LANGUAGES = {row[0]: XUnit(*row) for row in _ROWS}
