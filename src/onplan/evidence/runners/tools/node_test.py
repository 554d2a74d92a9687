"""The test runner of Node.js, through a reporter of ours beside the user's."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from onplan.evidence.runners.files import text_of
from onplan.evidence.runners.probed import NODE_PROBE, NodeRunner, preloading
from onplan.evidence.runners.runner import Setup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.evidence.runners.calls import Call
    from onplan.evidence.runners.runner import Job

_TO_OUTPUT = "--test-reporter-destination=stdout"


class NodeTest(NodeRunner):
    name = "node:test"
    valued = "--test-reporter --test-reporter-destination --import --require -r --loader".split()
    cosmetic = "--test --test-reporter --test-reporter-destination --no-warnings".split()
    narrowing = "--test-name-pattern --test-skip-pattern --test-only --test-shard".split()
    everything = (".", "test", "tests")

    def reads(self, call: Call) -> bool:
        script = next(iter(call.operands(self.valued).values()), "")
        return call.has("--test") or bool(re.search("""["']node:test["']""", text_of(call.folder, script)))

    def set_up(self, calls: Sequence[Call], job: Job) -> Setup:
        # Node.js refuses to start unless each reporter has a destination, and one variable must suit every call.
        additions = {_addition(call, job.env.get("NODE_OPTIONS", "")) for call in calls}
        if len(additions) > 1 or None in additions:
            return Setup()
        # Anywhere else, the probe would count in the project's coverage.
        probe = shutil.copytree(NODE_PROBE, os.path.join(job.reports, "node_modules", "onplan-probe"))
        os.chmod(probe, 0o700)  # an installation may be read-only, and the copy must be removable
        reporter = Path(probe, "node-test.mjs").as_uri()
        options = f"{preloading(probe)} --test-reporter={reporter} {_TO_OUTPUT}{additions.pop()}"
        setup = super().set_up(calls, job)
        return setup.replace(prefixes={"NODE_OPTIONS": options}, settings={**setup.settings, "options": options})


def _addition(call: Call, inherited: str) -> str | None:
    """What keeps the user's own report in the output. None if that cannot be told."""
    if any(re.match(r"\$(?!\()|--experimental-(?:default-)?config|--env-file", word) for word in call.arguments):
        hidden = "".join(text_of(call.folder, name) for name in (".env", "node.config.json"))
        if "test-reporter" in hidden or any(word.startswith("$") for word in call.arguments):
            return None
    flags = [word.partition("=")[0] for word in (*inherited.split(), *call.arguments)]
    if "--test-reporter" not in flags:
        return None if call.is_piped else f" --test-reporter=spec {_TO_OUTPUT}"
    return "" if "--test-reporter-destination" in flags else f" {_TO_OUTPUT}"


RUNNER = NodeTest()
