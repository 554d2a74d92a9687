"""unittest, whose text runner the Python probe listens to."""

from __future__ import annotations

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

    def covers_everything(self, operands: Sequence[str], call: Call) -> bool:
        starts = [*operands, *call.values("-s", "--start-directory")]
        patterns = call.values("-p", "--pattern")
        return (
            (not operands or "discover" in call.arguments)
            and all(start.removeprefix("./").rstrip("/") in ("", ".", "test", "tests") for start in starts)
            and all(pattern in ("test*.py", "test_*.py", "*_test.py") for pattern in patterns)
        )


RUNNER = Unittest()
