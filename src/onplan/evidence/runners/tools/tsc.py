"""The TypeScript compiler, read from its output."""

from __future__ import annotations

import re

from onplan.evidence.runners.findings import PLACE, Linter
from onplan.evidence.runners.probed import preloading
from onplan.evidence.runners.runner import Setup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from onplan.evidence.runners.calls import Call
    from onplan.evidence.runners.runner import Job

_ENDINGS = "[cm]?[jt]sx?|vue|json"
_SAYING = r"error (?P<rule>TS\d+): (?P<message>.*)"
_PREFIX = r"(?m)^(?P<prefix>\S+ [\w:-]+: )?"  # pnpm and bun name the package and the script before each line


class Tsc(Linter):
    name = "tsc"
    valued = ("-p", "--project")
    cosmetic = ("--noEmit", "--pretty", "--incremental")
    everything = (".", "true", "false")
    patterns = (
        rf"{_PREFIX}(?P<file>[^\n]{{1,400}}?\.(?:{_ENDINGS}))\((?P<line>\d{{1,9}}),\d+\): {_SAYING}",
        rf"{_PREFIX}{PLACE % _ENDINGS} - {_SAYING}",
    )
    lacks_a_name = r"^TS(?:2304|2305|2307|2339|2551|2552|2614|2724):"
    # With a fault in its options or in any file's syntax, it checks no types.
    stopped = r"(?m)^error TS\d+|error TS(?:1005|1109|1128|1434|5\d{3}):"

    def set_up(self, calls: Sequence[Call], job: Job) -> Setup:
        if len({call.folder for call in calls}) == 1:
            return Setup()
        return Setup(prefixes={"NODE_OPTIONS": preloading()}, settings={"announces": True})

    def folders(self, match: re.Match[str], calls: Sequence[Call]) -> Iterable[str]:
        lead = f"\n{match['prefix'] or ''}tsc in "
        start = match.string.rfind(lead, 0, match.start())
        announced = re.findall(r"^.*", match.string[start + len(lead) : start + 4096]) if start >= 0 else []
        return [*announced, *super().folders(match, calls)]


RUNNER = Tsc()
