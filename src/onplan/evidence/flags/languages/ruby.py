"""Ruby: RSpec and Minitest."""

from __future__ import annotations

import re

from onplan.evidence.flags.languages.base import Language, find, line_of, span, text_of
from onplan.evidence.flags.skips import Skip
from onplan.evidence.flags.source import Case

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from onplan.evidence.flags.source import Source

_GROUP = r"(RSpec\.)?[xf]?(describe|context|feature|shared_examples\w*)[ (]|class "
_TEST = r"[xf]?(it|its|specify|scenario|example|test)[ (]|(skip|pending) [\"'].* do\n|def test_"


class Ruby(Language):
    functions = ("method", "lambda")
    calls = ("call", "identifier")
    branches = ("if", "unless", "if_modifier", "unless_modifier", "elsif")
    other_conditions = ("rescue", "when")
    returns = ("return", "next")
    asserting = (
        r"^(expect\w*|is_expected|assert\w*|refute\w*|should\w*|flunk)([ (]|\.(to|not))|^\S+\.(must|wont|should)"
    )
    skipping = r"^(skip|pending|omit)(_\w+)?($|[ (])"
    implicit = r"\braise\b|\.(expects|verify)\b|\bexpect|\bassert|\bshould"
    unfinished = r"raise\b.*(NotImplementedError|(?i:not (yet )?implemented|todo))"
    under_test = r"Rails\.env\.test\?|defined\?\(?\s*(RSpec|Minitest)|(RAILS|RACK)_ENV.*==\s*[\"']test"

    def cases(self, source: Source) -> Iterator[Case]:
        groups: list[tuple[int, str, list[Skip]]] = []  # each with where it ends
        test_end = -1
        for node in find(source.root, ("call", "class", "method"), f"^({_GROUP}|{_TEST})"):
            start, end = span(node)
            if start < test_end or (node.kind() == "method" and source.path.endswith("_spec.rb")):
                continue
            groups = [group for group in groups if group[0] > start]
            text, titles = node.text(), [group[1] for group in groups]
            first = next(iter(given.named_children()), None) if (given := node.field("arguments")) else None
            name = text_of(node, "name") or (first.text().strip("\"'") if first else " ".join(text.split())[:100])
            if re.match(_GROUP, text):
                groups.append((end, name, _marks(node, " > ".join((*titles, name)))))
            else:
                test_end = end
                marks = [*(mark for group in groups for mark in group[2]), *_marks(node, "")]
                yield Case(source, name, line_of(node), text, node, titles, marks)

    def own_functions(self, test: SgNode) -> int:
        return 0


def _marks(node: SgNode, owner: str) -> list[Skip]:
    method, arguments = text_of(node, "method"), text_of(node, "arguments")
    mark = Skip(text=f"{method} {arguments}", line=line_of(node), owner=owner)
    if method.startswith("x") or re.search(r", *(:(skip|pending)\b|(skip|pending): *(true|[\"']))", arguments):
        return [mark]
    if condition := re.search(r", *(?:skip|if|unless): *(.+)", arguments):
        return [mark.replace(condition=condition[1])]
    if method in ("fit", "fdescribe", "fcontext") or re.search(r", *(:focus|focus: *true)", arguments):
        return [mark.replace(how="only")]
    return [mark.replace(how="todo")] if method and not node.field("block") else []


LANGUAGES = {"ruby": Ruby("ruby")}
