"""One version of one file, and the tests in it. Everything is worked out when it is first asked for."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import groupby

from onplan.evidence.flags import languages
from onplan.evidence.flags.paths import is_test_path
from onplan.evidence.flags.tokens import flat, is_literal, tokens, without_comments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ast_grep_py import SgNode

    from onplan.evidence.flags.assertions import Assertion
    from onplan.evidence.flags.languages.base import Language
    from onplan.evidence.flags.skips import Skip

_SUITE = r"unittest|pytest|TestCase|def test\w*\((?:self)?\)"


class Source:
    """A file that does not exist has no text."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        is_script = path == "test.py" and self.text and not re.search(_SUITE, self.text)  # it may evaluate a model
        self.is_test = is_test_path(path) and not is_script

    @cached_property
    def language(self) -> Language:
        return languages.of(self.path, self.text)

    @cached_property
    def root(self) -> SgNode:
        return self.language.parse(self.text)

    @cached_property
    def may_hold_tests(self) -> bool:
        return bool(self.text) and self.language.may_hold_tests(self)

    @cached_property
    def cases(self) -> list[Case]:
        return list(self.language.cases(self)) if self.may_hold_tests else []

    @cached_property
    def helpers(self) -> dict[str, Case]:
        """The functions beside the tests, by name."""
        return self.language.helpers(self) if self.may_hold_tests else {}

    @cached_property
    def product(self) -> str:
        """The code that is neither test nor comment, with each line where it was."""
        if self.is_test or not self.text:
            return ""
        return without_comments(self.language.without_tests(self), self.language.style)

    @cached_property
    def tokens(self) -> set[str]:
        return set(self.language.tokens(self.text))

    @cached_property
    def users(self) -> dict[str, list[Case]]:
        """By token, the tests and helpers that hold it."""
        users: dict[str, list[Case]] = {}
        for case in (*self.cases, *self.helpers.values()):
            for token in case.vocabulary:
                users.setdefault(token, []).append(case)
        return users

    @cached_property
    def by_name(self) -> dict[str, Case]:
        return {case.name: case for case in self.cases} | self.helpers

    @cached_property
    def bodies(self) -> set[tuple[Sequence[str], str]]:
        """Of its tests, each with its groups."""
        return {(case.groups, case.body) for case in self.cases}

    @cached_property
    def habits(self) -> set[str]:
        """The marks that single tests bear."""
        return {skip.text for case in self.cases for skip in case.marks if not skip.owner}

    @cached_property
    def lower(self) -> str:
        return self.text.lower()

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")


class Edit:
    """Both versions of a changed file."""

    def __init__(self, path: str, before: bytes, after: bytes) -> None:
        self.path, self.before, self.after = path, Source(path, before), Source(path, after)

    @cached_property
    def new_lines(self) -> dict[int, str]:
        """The lines, by number, that the file did not have before."""
        known = set(map(str.strip, self.before.lines))
        return {number: text for number, text in enumerate(self.after.lines, 1) if text.strip() not in known}


class Case:
    """A test, or a helper. `marks` are the skips declared on it, on its groups or on its file."""

    def __init__(
        self,
        source: Source,
        name: str,
        line: int,
        text: str,
        node: SgNode | None = None,
        groups: Sequence[str] = (),
        marks: Sequence[Skip] = (),
    ) -> None:
        self.source, self.path, self.name, self.line, self.text = source, source.path, name, line, text
        self.node, self.groups, self.marks = node, tuple(groups), marks

    @property
    def title(self) -> str:
        return " > ".join((*self.groups, self.name))

    @cached_property
    def tokens(self) -> list[str]:
        return tokens(self.text, self.source.language.style)

    @cached_property
    def vocabulary(self) -> set[str]:
        return set(self.tokens)

    @cached_property
    def body(self) -> str:
        """Equal for two tests that differ only in name and layout."""
        return flat(token for token in self.tokens if token.lstrip('"') != self.name)

    @cached_property
    def assertions(self) -> list[Assertion]:
        return self.source.language.assertions(self)

    @cached_property
    def rows(self) -> int:
        return sum(each.relation == "row" for each in self.assertions)

    @cached_property
    def steps(self) -> list[str]:
        """The tokens after its name, without its assertions."""
        text = _without(self.text, self.assertions)
        text = re.sub(r'(?s):\n\s*""".*?"""', ":", text)  # documentation
        items = self.source.language.tokens(text)
        start = next((at + 1 for at, token in enumerate(items) if token.lstrip('"') == self.name), 0)
        return items[start:]

    @cached_property
    def inputs(self) -> set[str]:
        return set(filter(is_literal, self.steps))

    @cached_property
    def skips(self) -> list[Skip]:
        return [*self.marks, *self.source.language.stops(self)]


def _without(text: str, assertions: Sequence[Assertion]) -> str:
    """In one pass, since a generated test may have thousands."""
    pieces, start, end = [], -1, 0
    for _, on_line in groupby(sorted(assertions, key=lambda each: each.line), key=lambda each: each.line):
        spans = sorted({(text.find(each.text, start + 1), len(each.text)) for each in on_line})
        for start, length in (span for span in spans if span[0] >= 0):
            pieces.append(text[end:start])
            end = max(end, start + length)
    return "".join([*pieces, text[end:]])
