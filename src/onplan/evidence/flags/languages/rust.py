"""Rust, whose tests may stand in the same file as the code."""

from __future__ import annotations

import re

from onplan.evidence.flags.assertions import PARTIAL, VACUOUS, Assertion
from onplan.evidence.flags.languages.base import ASSERTING_NAME, Language, line_of, span, text_of
from onplan.evidence.flags.skips import Skip
from onplan.evidence.flags.source import Case

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from onplan.evidence.flags.source import Source

_TEST = r"#\[(\w+::)*(test|rstest|test_case|quickcheck|\w+_test)\b"
_FOR_TESTS = r"#\[cfg\((all\()?test\b"


class Rust(Language):
    style = "rust"
    functions = ("function_item", "closure_expression")
    calls = ("macro_invocation", "call_expression")
    branches = ("if_expression",)
    other_conditions = ("match_arm", "let_declaration")
    returns = ("return_expression",)
    asserting = rf"^((\w+::)*((debug_|prop_)?{ASSERTING_NAME})(!|\()|panic!|unreachable!)"
    implicit = r"\.(unwrap|expect|assert)\w*\(|\?\s*[;.)]|\w!\s*[({]|::<|\blet _\w*:"
    unfinished = r"todo!|unimplemented!\(\s*\)|(panic|unimplemented)!\(.*(?i:not (yet )?implemented|todo)"
    under_test = r"cfg!\((not\()?test\)"

    def may_hold_tests(self, source: Source) -> bool:
        return source.is_test or bool(re.search(_TEST, source.text))

    def test_part(self, source: Source) -> str:
        first = re.search(f"{_TEST}|{_FOR_TESTS}", source.text)
        if source.is_test or not first:
            return source.text
        return source.text[source.text.rfind("\n\n", 0, first.start()) + 1 :]  # with the attributes before it

    def without_tests(self, source: Source) -> str:
        if not re.search(f"{_TEST}|{_FOR_TESTS}", source.text):
            return source.text
        text = source.text
        for start, end, _ in reversed(list(_test_items(source.root))):
            text = text[:start] + "\n" * text.count("\n", start, end) + text[end:]
        return text

    def cases(self, source: Source) -> Iterator[Case]:
        return self._within(source, source.root, (), ())

    def _within(self, source: Source, block: SgNode, groups: Sequence[str], marks: Sequence[Skip]) -> Iterator[Case]:
        for attributes, node in _items(block):
            name, head = text_of(node, "name"), "".join(each.text() for each in attributes)
            if node.kind() == "mod_item" and (body := node.field("body")):
                yield from self._within(source, body, (*groups, name), [*marks, *_marks(attributes, name)])
            elif node.kind() == "function_item" and re.search(_TEST, head):
                own = [*marks, *_marks(attributes, "")]
                yield Case(source, name, line_of(node), f"{head}\n{node.text()}", node, groups, own)

    def helpers(self, source: Source) -> dict[str, Case]:
        found = super().helpers(source)
        if source.is_test:
            return found
        items = list(_test_items(source.root))
        starts = {name: span(helper.node)[0] for name, helper in found.items() if helper.node}
        return {name: found[name] for name, at in starts.items() if any(start <= at < end for start, end, _ in items)}

    def assertions(self, case: Case) -> list[Assertion]:
        found = super().assertions(case)
        head = case.text.partition("fn ")[0]
        if "should_panic" in head:  # then a failed assertion passes the test
            found = [each.replace(strength=VACUOUS) if each.text.startswith("assert") else each for each in found]
            found.append(Assertion(subject=["raises"], relation="raises", strength=PARTIAL, line=case.line, text=head))
        return found

    def rows(self, test: SgNode) -> Iterator[SgNode]:
        previous = test.prev()
        while previous and previous.kind() == "attribute_item":
            if re.match(r"#\[(test_)?case\b", previous.text()):
                yield previous
            previous = previous.prev()


def _items(block: SgNode) -> Iterator[tuple[list[SgNode], SgNode]]:
    """Each item, with the attributes and documentation before it."""
    attributes: list[SgNode] = []
    for node in block.named_children():
        if node.kind() == "attribute_item" or node.text().startswith("///"):
            attributes.append(node)
        elif "comment" not in node.kind():
            yield attributes, node
            attributes = []


def _marks(attributes: Sequence[SgNode], owner: str) -> Iterator[Skip]:
    for node in attributes:
        text = "".join(node.text().split())
        if re.match(r"#\[(ignore|cfg\((all\(test,)?(any\(\)|false|FALSE|never|not\(test\))\))", text):
            yield Skip(text=node.text(), line=line_of(node), owner=owner)
        elif text != "#[cfg(test)]" and re.match(r"#\[(cfg\(|cfg_attr\(.*,ignore)", text):
            yield Skip(condition=text, text=node.text(), line=line_of(node), owner=owner)


def _test_items(block: SgNode, module: str = "") -> Iterator[tuple[int, int, str]]:
    """Where each item that exists only for tests starts and ends, and the module that holds it."""
    for attributes, node in _items(block):
        if any(re.match(f"{_TEST}|{_FOR_TESTS}", each.text()) for each in attributes):
            yield span(attributes[0])[0], span(node)[1], module
        elif node.kind() == "mod_item" and (body := node.field("body")):
            yield from _test_items(body, f"{module}::{text_of(node, 'name')}")


def _module_ends(block: SgNode, module: str = "") -> Iterator[tuple[str, int]]:
    for node in block.named_children():
        if node.kind() == "mod_item" and (body := node.field("body")):
            name = f"{module}::{text_of(node, 'name')}"
            yield name, span(body)[1] - 1
            yield from _module_ends(body, name)


def graft_tests(before: bytes, after: bytes) -> bytes | None:
    """`before` with the tests of `after` in place of its own, each in its module. None if neither has a test."""
    old, new = (content.decode(errors="replace") for content in (before, after))
    if not re.search(f"{_TEST}|{_FOR_TESTS}", old + new):
        return None
    old_root, new_root = (LANGUAGES["rust"].parse(text) for text in (old, new))
    ends = {"": len(old), **dict(_module_ends(old_root))}
    edits = [(start, end, "") for start, end, _ in _test_items(old_root)]
    edits += [(ends[at], ends[at], f"\n{new[start:end]}\n") for start, end, at in _test_items(new_root) if at in ends]
    for start, end, text in reversed(sorted(edits, key=lambda edit: edit[0])):  # noqa: C413 (ties must reverse too)
        old = old[:start] + text + old[end:]
    return old.encode() if edits else None


LANGUAGES = {"rust": Rust("rust")}
