"""eslint, through the Node.js probe, which also turns fixing off."""

from __future__ import annotations

from onplan.evidence.runners.findings import finding
from onplan.evidence.runners.probed import NodeRunner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from onplan.core.results import Result
    from onplan.evidence.runners.runner import Job


class Eslint(NodeRunner):
    name = "eslint"
    is_lint = True
    valued = "--ext --config -c --format -f --max-warnings --cache-location".split()
    cosmetic = "--fix --cache --cache-location --format -f --color --no-color --quiet".split()
    narrowing = ("--ignore-pattern", "--stdin")

    def result(self, record: dict[str, Any], job: Job) -> Result | None:
        item = super().result(record, job)
        return item and finding(item.path, item.line, item.name, item.message.strip())


RUNNER = Eslint()
