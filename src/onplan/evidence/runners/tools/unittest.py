"""unittest, whose text runner the Python probe listens to."""

from __future__ import annotations

import os

from onplan.evidence.runners.files import text_of
from onplan.evidence.runners.probed import PythonRunner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.evidence.runners.calls import Call


class Unittest(PythonRunner):
    name = "unittest"
    verbs = ("discover",)
    valued = "-s -t -p --start-directory --top-level-directory --pattern".split()
    cosmetic = "-v -q -b -f -s -t --verbose --quiet --buffer --failfast --start-directory --top-level-directory".split()
    narrowing = ("-k",)

    def reads(self, call: Call) -> bool:
        """Also a script that ends in `unittest.main()`, and Django's runner."""
        if call.program == "unittest":
            return True
        script, *rest = list(call.operands(("-W", "-X")).values()) or [""]
        if os.path.basename(script) == "manage.py":
            return rest[:1] == ["test"] and not call.has("--parallel")
        return script.endswith(".py") and "unittest.main(" in text_of(call.folder, script)

    def covers_everything(self, operands: Sequence[str], call: Call) -> bool:
        if call.program != "unittest":
            return list(operands) == ["manage.py", "test"]
        starts = [*operands, *call.values("-s", "--start-directory")]
        patterns = call.values("-p", "--pattern")
        return (
            (not operands or "discover" in call.arguments)
            and all(start.removeprefix("./").rstrip("/") in ("", ".", "test", "tests") for start in starts)
            and all(pattern in ("test*.py", "test_*.py", "*_test.py") for pattern in patterns)
        )


RUNNER = Unittest()
