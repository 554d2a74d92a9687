"""vitest, through the Node.js probe."""

from __future__ import annotations

from onplan.evidence.runners.probed import NodeRunner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.evidence.runners.calls import Call


class Vitest(NodeRunner):
    name = "vitest"
    finds_related = True
    verbs = ("run",)
    valued = "--config -c --reporter --bail --outputFile --environment --pool".split()
    cosmetic = "--run --reporter --silent --no-color --bail --passWithNoTests --no-watch".split()
    narrowing = "-t --testNamePattern --changed --project --shard --dir --exclude".split()

    def reads(self, call: Call) -> bool:
        return not call.has("--version", "--help") and call.arguments[:1] not in (["list"], ["bench"], ["init"])


RUNNER = Vitest()
