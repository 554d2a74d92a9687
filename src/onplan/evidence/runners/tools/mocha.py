"""mocha, through the Node.js probe."""

from __future__ import annotations

from onplan.evidence.runners.probed import NodeRunner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.evidence.runners.calls import Call


class Mocha(NodeRunner):
    name = "mocha"
    valued = "--reporter -R --require -r --config --timeout -t --ui -u".split()
    cosmetic = "--reporter -R --bail -b --color --no-color --exit".split()
    narrowing = "--grep -g --fgrep -f --ignore --exclude".split()
    everything = ("test",)

    def reads(self, call: Call) -> bool:
        return not call.has("--version", "--help", "--dry-run")


RUNNER = Mocha()
