"""New code that only says that it is not implemented."""

from __future__ import annotations

import re

from onplan.core.findings import Finding
from onplan.evidence.flags.languages.base import find, line_of
from onplan.evidence.flags.wording import named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    from onplan.evidence.flags.source import Edit, Source

_HINT = r"(?i)mplemented|implement (me|this|later)|todo|fixme"
_PROMISE = r"(#|//|/\*|\"\"\").*\b(TODO|FIXME|(?i:not (yet )?implemented|implement (me|this|later)))"
_IDLE = r"(pass|\.\.\.|(return\b)?[\s,(){}\[\]\"';]*((None|null|nil|undefined|[fF]alse|0|Ok)\b[\s,(){}\[\];]*)*)"
_ON_PURPOSE = r"(?i)abstract|overload|singledispatch|subclass|overrid[de]{2}n|must (be )?(implement|overrid)|support"
_BASE = (
    r"(?i:Abstract|Mixin|Interface|Mock|Fake|Dummy|Unimplemented)|\b_?([Bb]ase(?![a-z])|\w+Base\s*[:({)]|ABC|Protocol)"
)
_WHOLE_BODIES = ("throw_statement", "throw_expression", "call_expression")  # as after an arrow
_CLASSES = ("class_definition", "class_declaration", "abstract_class_declaration", "class", "module", "trait_item")


def stubs(edits: Sequence[Edit]) -> Iterator[Finding]:
    """`edits` are those of the product's code."""
    moved, bases = None, set[str]()
    for edit in filter(_may_gain_one, edits):
        if not (found := list(_stubs(edit.after))):
            continue
        if moved is None:
            moved = {name for other in edits if not other.after.text for name, _ in _stubs(other.before)}
            bases = {name for other in edits for name in _bases(other.after.text)}
        known = moved.union(name for name, _ in _stubs(edit.before))
        for name, node in found:
            if name not in known:
                is_meant = _is_abstract(node, bases)
                yield Finding(
                    kind="stub",
                    level="note" if is_meant else "flag",
                    path=edit.path,
                    line=line_of(node),
                    text=f"{named(name)} is {'left for other code to supply' if is_meant else 'not implemented'}",
                    subject=name,
                )


def _may_gain_one(edit: Edit) -> bool:
    """Spares the parsing of nearly every file."""
    return bool(re.search(_HINT, "\n".join(edit.new_lines.values()))) or (
        len(re.findall(_HINT, edit.after.text)) > len(re.findall(_HINT, edit.before.text))
    )


def _stubs(source: Source) -> Iterator[tuple[str, SgNode]]:
    language = source.language
    if not language.unfinished or not re.search(_HINT, source.text):
        return
    product = source.product.split("\n")
    for node in find(source.root, language.functions, _HINT):
        name, body = language.bound_name(node), node.field("body") or node.children()[-1]
        if not name or not product[line_of(node) - 1].strip():
            continue
        inner = body.named_children() if body.kind() not in _WHOLE_BODIES else [body]
        if len(inner) == 1 and inner[0].kind() in ("statement_list", "statements"):
            inner = inner[0].named_children()
        code = [
            text for each in inner if "comment" not in each.kind() and not re.match(r"[\"']|_ = ", text := each.text())
        ]
        if len(code) > 1:
            continue
        said = " ".join("".join(code).split())
        if re.match(language.unfinished, said) or (re.fullmatch(_IDLE, said) and re.search(_PROMISE, node.text())):
            owner = _owner(node)
            yield f"{language.function_name(owner)}.{name}" if owner else name, node


def _owner(node: SgNode) -> SgNode | None:
    return next((each for each in node.ancestors()[:-1] if each.kind() in _CLASSES), None)


def _bases(text: str) -> Iterator[str]:
    for head in re.findall(r"class \w+(.*)", text):
        yield from re.findall(r"(?:\(|, *|extends |< )(?:\w+\.)?(\w+)", head)


def _is_abstract(node: SgNode, bases: set[str]) -> bool:
    parent, owner = node.parent(), _owner(node)
    if re.search(_ON_PURPOSE, (parent if parent and parent.kind() == "decorated_definition" else node).text()):
        return True
    if receiver := node.field("receiver"):
        return bool(re.search(_BASE, receiver.text()))
    if not owner:
        return False
    head = owner.text().partition("\n")[0]
    title = field.text() if (field := owner.field("name")) else ""
    is_named_so = re.search(_BASE, f"{title}:") or re.search(r"ABC|Protocol|abstract", head)
    return bool(is_named_so) or owner.kind() == "trait_item" or title in bases
