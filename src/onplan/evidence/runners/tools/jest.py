"""jest, through the Node.js probe."""

from __future__ import annotations

from onplan.evidence.runners.probed import NodeRunner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.evidence.runners.calls import Call


class Jest(NodeRunner):
    name = "jest"
    finds_related = True
    valued = "--config -c --maxWorkers -w --reporters --outputFile --env".split()
    cosmetic = "--ci --verbose --silent --colors --runInBand -i --maxWorkers -w --bail --passWithNoTests".split()
    narrowing = (
        "-t --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns -o --onlyChanged -f "
        "--onlyFailures --changedSince --lastCommit --selectProjects --shard"
    ).split()

    def reads(self, call: Call) -> bool:
        return not call.has("--version", "--help", "--listTests", "--showConfig", "--clearCache")


RUNNER = Jest()
