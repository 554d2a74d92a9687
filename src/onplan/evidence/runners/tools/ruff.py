"""ruff, read from its output, with fixing off."""

from __future__ import annotations

from onplan.evidence.runners.findings import PLACE, Linter
from onplan.evidence.runners.runner import Setup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from onplan.evidence.runners.calls import Call
    from onplan.evidence.runners.runner import Job

_PLACE = PLACE % "pyi?|ipynb|toml|md"
_SAYING = r"(?P<rule>[A-Z]+\d+|[a-z]+(?:-[a-z]+)*(?=:)|SyntaxError):? (?:\[\*\] )?(?P<message>.*)"


class Ruff(Linter):
    name = "ruff"
    edits_calls = True
    verbs = ("check", "format")
    valued = "--config --output-format --select --ignore --extend-select --exclude --target-version".split()
    cosmetic = "-q --quiet --fix --no-fix --unsafe-fixes --show-fixes --no-cache --output-format --check".split()
    narrowing = ("--select", "--ignore", "--exclude", "--exit-zero")
    patterns = (
        rf"(?m)^{_PLACE}: {_SAYING}",
        rf"(?m)^{_SAYING}\n *--> {_PLACE}",
        r"(?m)^(?P<message>Would reformat): (?P<file>.*)",
    )
    stopped = r"(?m)^ruff failed"

    def reads(self, call: Call) -> bool:
        return self._verb(call) is not None and not call.has("--help", "--statistics", "--show-files")

    def set_up(self, calls: Sequence[Call], job: Job) -> Setup:
        if any(call.is_piped for call in calls) or "RUFF_OUTPUT_FORMAT" in job.env:
            return Setup()
        return Setup(env={"RUFF_OUTPUT_FORMAT": "concise"})  # a flag outranks this, and this the configuration

    def edit(self, call: Call, job: Job) -> Mapping[int, str]:
        verb = self._verb(call) or 0
        if call.arguments[verb] == "format":
            return {} if call.has("--check", "--diff") else {verb: "format --check"}
        switches = ("--fix", "--fix-only", "--no-fix", "--no-fix-only")
        dropped = {position: "" for position, word in enumerate(call.arguments) if word in switches}
        return {**dropped, verb: "check --no-fix --no-fix-only"}

    def suite(self, call: Call) -> str:
        key = super().suite(call)
        return f"{key} format" if key and "format" in call.arguments else key

    def _verb(self, call: Call) -> int | None:
        return next((position for position, word in call.operands(self.valued).items() if word in self.verbs), None)


RUNNER = Ruff()
