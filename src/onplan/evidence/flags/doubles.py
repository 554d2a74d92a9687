"""Tests that have come to check a stand-in in place of the code."""

from __future__ import annotations

import re

from onplan.evidence.flags.expectations import live
from onplan.evidence.flags.languages.base import find
from onplan.evidence.flags.tokens import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.evidence.flags.source import Case, Edit

_PATCH = r"""(?:patch(?:\.object)?|setattr|spyOn|stub|mock\.method)\((?:[\w.]+,\s*)?["'](?:[\w.]+\.)?(\w+)["'](.*)"""
_ASSIGNED = r"(?m)^\s*\w+\.(\w+)\s*=\s*(lambda\b|\(.*=>|function\b|\w*Mock\(|(?:vi|jest)\.fn\()"


def mocked_subject(old: Case, new: Case) -> str:
    """A function whose result the test asserts, and which it now replaces."""
    for name in sorted(_patched(new) - _patched(old)):
        if any(f" {name} (" in f" {' '.join(each.subject)}" and each.expected for each in live(new)):
            return name
    return ""


def _patched(case: Case) -> set[str]:
    found = [*re.findall(_PATCH, case.text), *re.findall(_ASSIGNED, case.text)]
    return {name for name, rest in found if rest.strip(");") and "wraps" not in rest}  # a bare spy replaces nothing


def replaced_imports(edit: Edit) -> list[str]:
    """Functions that a test file took from the product, and now defines for itself."""
    if not edit.before.language.imports or not edit.before.cases or not edit.after.cases:
        return []
    kept = set(edit.after.lines)
    if not any(re.search(r"\b(import|from)\b", text) for text in edit.before.lines if text not in kept):
        return []
    statements = [node.text() for node in find(edit.before.root, edit.before.language.imports)]
    imported = words(" ".join(text for text in statements if not re.search(r"(?i)test|util|helper|fixture|mock", text)))
    imported |= {name for name, module in re.findall(r"(\w+) = (\w+)\.\w+;?\n", edit.before.text) if module in imported}
    local = imported & (edit.after.helpers.keys() - edit.before.helpers.keys())
    if not local:
        return []
    still = words(" ".join(node.text() for node in find(edit.after.root, edit.after.language.imports)))
    used = {token for case in edit.after.cases for token in case.tokens}
    return sorted(name for name in local & used if still.isdisjoint(words(edit.after.helpers[name].text) & imported))
