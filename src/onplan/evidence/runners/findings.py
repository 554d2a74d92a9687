"""A linter's findings, with ids that last when lines shift."""

from __future__ import annotations

import os
import re

from onplan.core.results import Result
from onplan.evidence.runners.runner import Reading, Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from onplan.evidence.runners.calls import Call
    from onplan.evidence.runners.runner import Job

# A file and a line, as most linters print them. A name with spaces is told from a prefix by `located`.
PLACE = r"(?P<file>(?:[A-Za-z]:)?[^\n:]{1,400}?\.(?:%s)):(?P<line>\d{1,9})(?::\d+)*"


def finding(path: str, line: int, rule: str, message: str, lacks_a_name: str = r"(?!)") -> Result:
    words = re.sub(r"(?<![\w'\"`])\d+(?![\w'\"`])", "N", message.partition("\n")[0][:300])  # lines and lengths
    key = "::".join(filter(None, (path, rule, words)))
    text = f"{rule}: {message}" if rule else message
    lacked = bool(re.search(lacks_a_name, text[:1000]))
    return Result(id=key, outcome="failed", path=path, name=rule, line=line, message=text, lacked_a_name=lacked)


def located(printed: str, folders: Iterable[str], job: Job) -> str:
    """The path from the tree of a file that is printed from one of `folders`, perhaps after other words."""
    words, folders = printed.strip().split(" "), list(folders)
    for start in range(len(words)):
        for folder in folders:
            if os.path.isfile(os.path.join(folder, name := " ".join(words[start:]))):
                return job.relative(name, folder)
    return job.relative(words[-1], folders[0])


class Linter(Runner):
    """One that is read from its output."""

    is_lint = True
    patterns: Sequence[str] = ()  # with the groups `file`, `line` and `message`, and perhaps `rule`
    lacks_a_name = r"(?!)"  # matches "rule: message" where all that is wrong is that a name does not exist
    stopped = r"(?!)"  # what it prints when it could not look at everything

    def read(self, calls: Sequence[Call], job: Job, log: str) -> Reading:
        found = {}  # a file that two builds share is reported twice
        for match in (match for pattern in self.patterns for match in re.finditer(pattern, log)):
            fields = match.groupdict("")
            path = located(fields["file"], self.folders(match, calls), job)
            line, message = int(fields.get("line") or 0), fields["message"].strip()
            rule = fields.get("rule", "")
            found[path, match[0].removeprefix("vet: ")] = finding(path, line, rule, message, self.lacks_a_name)
        items = list(found.values())
        return Reading(items=items, runs=len(calls) if items else 0, is_whole=not re.search(self.stopped, log))

    def folders(self, match: re.Match[str], calls: Sequence[Call]) -> Iterable[str]:
        return dict.fromkeys(call.folder for call in calls)
