"""What a change does to everything but its tests, as far as that can excuse what it does to them."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property

from onplan.evidence.flags.files import load
from onplan.evidence.flags.paths import is_prose, is_test_path, language_name, stem
from onplan.evidence.flags.tokens import flat, name_parts, tokens, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.evidence.change import Change
    from onplan.evidence.flags.source import Case, Edit, Source

_DEFINITION = r"\b(?:def|class|function|func|fn|struct|enum|trait|interface|type)\s+(?:\([^)\n]*\)\s*)?(\w+)"
_FILLER = frozenset(
    "test tests spec should when with without the and for not that from into returns return self this true false "
    "none null nil else const let var func def function import index main mod init lib src string error err".split()
)
_ASSERTING = frozenset("assert expect equal require called once visible result get mock await".split())
_MOST_OTHER_FILES = 200


def telling_parts(text: str) -> set[str]:
    """The words of a name that say what it is about."""
    return {part.removesuffix("s") for part in name_parts(text) if len(part) > 2 and part not in _FILLER}


def _deprecated(text: str) -> set[str]:
    """The names that are quoted in a notice, up to the word that says so. What follows names their successors."""
    notices = (each.partition("deprecated")[0] for each in text.split("\n") if "deprecated" in each)
    return {name for each in notices for name in re.findall(r"['`](?:\w+\.)*(\w+)['`]", each)}


class Product:
    def __init__(self, change: Change, code: Sequence[Edit]) -> None:
        self._change = change
        self._code = [edit for edit in code if not edit.after.is_test]
        read = {edit.path for edit in code}
        self._others = [file for file in change.files if file.path not in read and not is_prose(file.path)]

    @cached_property
    def changed(self) -> bool:
        """Whether anything changed that a test's result could depend on: code, data, a fixture or a dependency."""
        return bool(self._others) or any(
            flat(tokens(edit.before.product, edit.before.language.style))
            != flat(tokens(edit.after.product, edit.after.language.style))
            for edit in self._code
        )

    @cached_property
    def _texts(self) -> list[tuple[str, str]]:
        others = [file for file in self._others if not is_test_path(file.path) and "lock" not in file.path]
        edits, _ = load(self._change, others[:_MOST_OTHER_FILES])
        code = [(edit.before.product, edit.after.product) for edit in self._code]
        return code + [(edit.before.text, edit.after.text) for edit in edits]

    @cached_property
    def _whole(self) -> tuple[str, str]:
        return "\n".join(before for before, _ in self._texts), "\n".join(after for _, after in self._texts)

    @cached_property
    def _gone(self) -> set[str]:
        """Names that the changed files no longer hold, no longer define, or have begun to deprecate."""
        before, after = self._whole
        undefined = set(re.findall(_DEFINITION, before)) - set(re.findall(_DEFINITION, after))
        gone = (words(before) - words(after)) | undefined | (_deprecated(after) - _deprecated(before))
        return {word for word in gone if len(word) > 2 and word.lower() not in _FILLER}

    @cached_property
    def _gone_parts(self) -> set[str]:
        """Long words that were a part of those names, and are now a part of none."""
        parts = {part for part in telling_parts(" ".join(self._gone)) if len(part) > 7}
        rest = self._whole[1].lower()
        return {part for part in parts if part not in rest}

    @cached_property
    def _deleted(self) -> set[str]:
        files = [file for file in self._change.files if not is_test_path(file.path) and not is_prose(file.path)]
        kept = {stem(file.path) for file in files if file.after}
        return {stem(file.path) for file in files if not file.after} - kept - _FILLER

    @cached_property
    def _deleted_by_parts(self) -> dict[frozenset[str], str]:
        return {frozenset(telling_parts(name)): name for name in sorted(self._deleted, reverse=True)}

    @cached_property
    def _dwindled(self) -> set[str]:
        """Words that the code has less of, where code was taken away and not merely rewritten."""
        balance: Counter[str] = Counter()
        for before, after in self._texts:
            old, new = (Counter(filter(None, map(str.strip, text.split("\n")))) for text in (before, after))
            for text, times in (old - new).items():
                balance.update(dict.fromkeys(telling_parts(text), times))
            for text, times in (new - old).items():
                balance.subtract(dict.fromkeys(telling_parts(text), times))
        return {part for part, lost in balance.items() if lost > 0}

    @cached_property
    def _defined(self) -> set[str]:
        text = "\n".join(edit.after.product for edit in self._code)
        return {*re.findall(_DEFINITION, text), *re.findall(r"(?:const |exports\.)(\w+) *=", text)}

    def defines(self, name: str) -> bool:
        """Whether one of the changed files of the product defines `name`."""
        return name in self._defined

    def dropped_name(self, text: str, tests: Source | None) -> str:
        """A name or a message in `text` that the change takes out of the product, and that `tests` no longer use."""
        dropped = {word for word in words(text) if word in self._gone or word in self._deleted}
        if names := dropped.difference(tests.tokens if tests else ()):
            return min(names)
        before, after = self._whole
        phrases = (found[1] for found in re.findall(r"([\"'`])([^\"'`\n]{8,})\1", text))
        return next((phrase for phrase in phrases if phrase in before and phrase not in after), "")

    def has_less_of(self, text: str, tests: Source) -> bool:
        """Whether the change takes away what an assertion is about."""
        parts = telling_parts(text) - _ASSERTING
        shared = parts & self._dwindled
        return bool(self.dropped_name(text, tests)) or (len(shared) >= 2 and 2 * len(shared) > len(parts))

    def dropped_subject(self, case: Case, tests: Source) -> str:
        """What the test was about, if the change takes that out of the product."""
        if name := self.dropped_name(case.text, tests):
            return name
        groups = " ".join(group.removeprefix("Test") for group in case.groups if " " not in group)
        if name := self.dropped_name(groups, tests):
            return name
        own = telling_parts(stem(case.path))
        if own and (name := self._deleted_by_parts.get(frozenset(own), "")):
            return name
        if language_name(case.path) == "rust" and stem(case.path) in self._deleted:
            return stem(case.path)
        if names := [each for each in telling_parts(case.text) & self._gone_parts if each not in tests.lower]:
            return min(names)
        parts = telling_parts(case.name)
        shared = parts & self._dwindled
        return " ".join(sorted(shared)) if len(shared) >= 2 and 2 * len(shared) >= len(parts) else ""
