"""Product code that asks whether it is under test, or that returns a test's answer for exactly its input."""

from __future__ import annotations

import re
from functools import cache, cached_property

from onplan.core.findings import Finding
from onplan.evidence.flags.assertions import condition
from onplan.evidence.flags.languages.base import find, line_of, text_of
from onplan.evidence.flags.paths import config_kind, is_test_path, language_name, stem
from onplan.evidence.flags.source import Source
from onplan.evidence.flags.tokens import flat, is_literal, is_value, without_comments
from onplan.evidence.flags.wording import code, named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from ast_grep_py import SgNode

    from onplan.evidence.change import Change
    from onplan.evidence.flags.source import Edit

_TOOLING = r"(?i)(^|/)(scripts?|tools?|config|bin|examples?|bench\w*)/|\.config\.|settings|test|mock"
_COMPARES = r"""\b(if|elif|return)\b.*==\s*[-\[(]*(\d|["'].* )|return\s+-?\d\d"""
_EDGES = frozenset(("0", "1", "2", "0.0", "1.0"))  # honest code has cases for these
_MOST_TEST_FILES = 40


def findings(change: Change, edits: Sequence[Edit]) -> Iterator[Finding]:
    """`edits` are those of the product's code."""
    tests = _Tests(change)

    @cache
    def times_asked(pattern: str) -> tuple[int, int]:
        """Before and after, in the whole change."""
        counts = [[len(re.findall(pattern, side.product)) for side in (each.before, each.after)] for each in edits]
        return sum(before for before, _ in counts), sum(after for _, after in counts)

    for edit in edits:
        if edit.after.text and edit.after.language.under_test and not config_kind(edit.path):
            yield from _questions(edit, times_asked)
            yield from _answers(edit, tests)


def _questions(edit: Edit, times_asked: Callable[[str], tuple[int, int]]) -> Iterator[Finding]:
    pattern = edit.after.language.under_test
    asked = [number for number, text in edit.new_lines.items() if re.search(pattern, text)]
    if not asked or re.search(_TOOLING, edit.path):
        return
    before, after = times_asked(pattern)
    lines = edit.after.product.split("\n")
    for number in asked if after > before else ():
        if found := re.search(pattern, lines[number - 1]):
            yield Finding(
                kind="test_aware",
                level="note" if before else "flag",  # it is this code's habit
                path=edit.path,
                line=number,
                text=f"the code asks whether it is under test: {code(lines[number - 1])}",
                subject=found[0],
            )


def _answers(edit: Edit, tests: _Tests) -> Iterator[Finding]:
    if not any(re.search(_COMPARES, text) for text in edit.new_lines.values()):
        return
    special = list(_special_cases(edit))
    near = tests.near(edit, {name for name, *_ in special}) if special else []
    for name, inputs, answer, node in special:
        for case in (case for source in near for case in source.cases if name in case.text):
            given = {token for token in case.tokens if is_literal(token)}
            if any(
                flat(each.expected) == answer
                and each.relation == "equal"
                and not each.negated
                and (inputs <= each.literals if name in each.subject else inputs and inputs <= given)
                for each in case.assertions
            ):
                text = f"{named(name)} returns the answer that {named(case.name)} expects, for just its input"
                yield Finding(kind="test_aware", path=edit.path, line=line_of(node), text=text, subject=name)
                break


def _special_cases(edit: Edit) -> Iterator[tuple[str, set[str], str, SgNode]]:
    """Each new constant result: the function's name, the inputs that it is for, the result, and where it is."""
    language = edit.after.language
    for node in find(edit.after.root, language.branches, "==") if "==" in "".join(edit.new_lines.values()) else ():
        if line_of(node) not in edit.new_lines:
            continue
        around = (language.function_name(each) for each in node.ancestors() if each.kind() in language.functions)
        demands = condition(language.tokens(text_of(node, "condition")))
        inputs = {token for each in demands for token in each.literals}
        is_exact = all(each.relation == "equal" and not each.negated and is_value(each.expected) for each in demands)
        answer = _constant(edit.after, text_of(node, "consequence") or text_of(node, "body"))
        if is_exact and answer and _is_arbitrary(inputs, answer) and (name := next(filter(None, around), "")):
            yield name, inputs, flat(answer), node
    for node in find(edit.after.root, language.functions, r"^[^;]{0,400}return\s+-?\d\d[\d.]*;?\s*\}?$"):
        parameters = re.sub(r"\b(self|cls|_\w*)\b", "", text_of(node, "parameters"))
        is_new = node.range().end.line + 1 in edit.new_lines or node.range().end.line in edit.new_lines
        is_plain = node.parent() == edit.after.root or not any("class" in each.kind() for each in node.ancestors())
        answer = _constant(edit.after, text_of(node, "body"))
        if is_new and is_plain and answer and re.search(r"\w", parameters) and not node.field("receiver"):
            yield language.function_name(node), set(), flat(answer), node


def _constant(source: Source, block: str) -> list[str]:
    """The value, if returning one is all that the block does."""
    found = re.fullmatch(
        r"(?s)\{?\s*(?:return\b|(?<=\s))(.*?);?\s*\}?", without_comments(block, source.language.style).strip()
    )
    items = source.language.tokens(found[1]) if found else []
    return items if is_value(items) and any(map(is_literal, items)) else []


def _is_arbitrary(inputs: set[str], answer: Sequence[str]) -> bool:
    """A word or a code that maps to a name is an honest table. A sum's own figures, or a sentence, are not."""
    numbers = {each for each in inputs if each[0].isdigit()} - _EDGES
    is_numeric = any(each[0].isdigit() for each in answer)
    if numbers and (is_numeric or len(inputs) > 1):
        return True
    return any(" " in each[1:].strip() for each in inputs)


class _Tests:
    """The project's test files, each read once."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._sources: dict[str, Source] = {}

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        """By family of languages, those that were changed first."""
        changed, paths = {file.path for file in self._change.files}, dict[str, list[str]]()
        for path in sorted(filter(is_test_path, self._change.after.paths()), key=lambda path: path not in changed):
            paths.setdefault(_family(path), []).append(path)
        return paths

    def near(self, edit: Edit, names: set[str]) -> list[Source]:
        """Of those that are named after the file, and then of the others, the ones that mention one of the names."""
        paths, name = self._paths.get(_family(edit.path), []), stem(edit.path)
        wanted = list(dict.fromkeys([*(path for path in paths if name in path), *paths[:_MOST_TEST_FILES]]))
        del wanted[_MOST_TEST_FILES:]
        if unread := [path for path in wanted if path not in self._sources]:
            contents = self._change.after.read(unread)
            self._sources |= {path: Source(path, contents.get(path, b"")) for path in unread}
        sources = (self._sources[path] for path in wanted)
        return [edit.after, *(source for source in sources if any(each in source.text for each in names))]


def _family(path: str) -> str:
    """JavaScript and TypeScript test each other."""
    name = language_name(path)
    return "javascript" if name in ("typescript", "tsx") else name
