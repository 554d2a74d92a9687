"""What a test runner or a linter must say of itself, with the usual answers."""

from __future__ import annotations

import os

from onplan.core.record import Record
from onplan.evidence.runners.prepared import Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from onplan.core.results import Result
    from onplan.evidence.runners.calls import Call


class Job(Record):
    """One run of one command."""

    tree: str  # with links resolved, as runners print it
    reports: str  # a folder of its own
    env: Mapping[str, str]
    only: Selection | None

    def relative(self, path: str, folder: str = "") -> str:
        """`path`, which is absolute or from `folder`, as a path from the root of the work tree."""
        path = path.replace("\0", "").encode(errors="replace").decode()  # JSON can spell what no path holds
        whole = os.path.normpath(os.path.join(folder or self.tree, path))
        if not whole.startswith(os.path.join(self.tree, "")):
            whole = os.path.realpath(whole)
        try:
            return os.path.relpath(whole, self.tree).replace(os.sep, "/")
        except ValueError:  # on another drive
            return whole.replace(os.sep, "/")

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.tree, path))


class Setup(Record):
    env: Mapping[str, str] = {}
    prefixes: Mapping[str, str] = {}  # what must lead a variable's value, even if a script sets that variable
    settings: Mapping[str, object] = {}  # for the runner's probe
    is_selected: bool = False


class Reading(Record):
    items: Sequence[Result] = ()  # ids may still repeat
    runs: int = 0  # how many of its calls are known to have run
    is_whole: bool = True


class Runner:
    name = ""
    is_lint = False
    edits_calls = False
    # What its arguments mean, to tell a whole suite from a part of one:
    verbs: Sequence[str] = ()
    valued: Sequence[str] = ()  # flags whose value is the next word
    cosmetic: Sequence[str] = ()  # flags that change no verdict
    narrowing: Sequence[str] = ()  # flags that leave something out
    everything: Sequence[str] = (".",)  # operands that leave nothing out

    def reads(self, call: Call) -> bool:
        return True

    def set_up(self, calls: Sequence[Call], job: Job) -> Setup:
        return Setup()

    def edit(self, call: Call, job: Job) -> Mapping[int, str]:
        """Shell text to put in the place of some arguments, by their position."""
        return {}

    def read(self, calls: Sequence[Call], job: Job, log: str) -> Reading:
        raise NotImplementedError

    def covers_everything(self, operands: Sequence[str], call: Call) -> bool:
        return all(operand in self.everything for operand in operands)

    def suite(self, call: Call) -> str:
        """Its name and the flags that matter, if the call leaves nothing out."""
        operands = call.operands(self.valued)
        named = [word.removeprefix("./").rstrip("/") or "." for word in operands.values() if word not in self.verbs]
        if call.has(*self.narrowing) or not self.covers_everything(named, call):
            return ""
        kept, matters = [self.name], False
        for position, word in enumerate(call.arguments):
            if word.startswith("-"):
                matters = word.partition("=")[0] not in self.cosmetic and word != "--"
            if matters and position not in operands:
                kept.append(word)
        return " ".join(kept)


def is_prose(path: str) -> bool:
    """No test is related to such a file."""
    return path.lower().endswith((".md", ".rst", ".adoc"))
