"""PowerShell's Pester. The parser has no grammar for it, so blocks are found by their indentation."""

from __future__ import annotations

import re

from onplan.evidence.flags import assertions
from onplan.evidence.flags.languages.base import Language
from onplan.evidence.flags.skips import Skip
from onplan.evidence.flags.source import Case
from onplan.evidence.flags.tokens import tokens, without_comments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from onplan.evidence.flags.assertions import Assertion
    from onplan.evidence.flags.source import Source

_BLOCK = r"""(?im)^([ \t]*)(Describe|Context|It)[ \t]+(?:-Name[ \t]+)?(?:'([^'\n]*)'|"([^"\n]*)")(.*)"""


class PowerShell(Language):
    implicit = r"\w"

    def cases(self, source: Source) -> Iterator[Case]:
        text = re.sub(r"(?s)<#.*?#>", lambda comment: "\n" * comment[0].count("\n"), source.text)
        groups: list[tuple[int, str, list[Skip]]] = []  # each with its indentation
        for found in re.finditer(_BLOCK, text):
            indent, name, line = found[1], found[3] or found[4] or "", text.count("\n", 0, found.start()) + 1
            is_test = found[2].lower() == "it"
            groups = [group for group in groups if group[0] < len(indent)]
            marks = [
                Skip(condition=skip[1], text=skip[0], line=line, owner="" if is_test else name)
                for skip in re.finditer(r"(?i)-(?:Skip|Pending)\b:?\$?([^{]*?)\s*(?:\{|$)", found[5])
            ]
            if not is_test:
                groups.append((len(indent), name, marks))
                continue
            end = found.end() if found[5].rstrip().endswith("}") else text.find(f"\n{indent}}}", found.end())
            marks += [mark for group in groups for mark in group[2]]
            yield Case(source, name, line, text[found.start() : end], None, [group[1] for group in groups], marks)

    def _lines(self, case: Case) -> Iterator[tuple[int, str]]:
        return enumerate(without_comments(case.text, self.style).split("\n"), case.line)

    def assertions(self, case: Case) -> list[Assertion]:
        return [
            each.replace(line=line, text=text)
            for line, text in self._lines(case)
            if (found := re.search(r"(?i)(.*)\|\s*Should((?:\s+-\w+)+)(.*)", text))
            for each in assertions.called(found[2], [tokens(found[1], self.style), tokens(found[3], self.style)])
        ]

    def stops(self, case: Case) -> list[Skip]:
        found, condition = [], ""
        for line, text in self._lines(case):
            if re.match(r"\s*(if|elseif)\b", text):
                condition = text.partition("{")[0]
            if re.search(r"(?i)Set-ItResult\s+-(Skipped|Inconclusive|Pending)", text):
                found.append(Skip(condition=condition, text=text, line=line))
            if text.rstrip().endswith("}"):
                condition = ""
        return found


LANGUAGES = {"powershell": PowerShell()}
