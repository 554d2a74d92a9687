"""`go vet`, read from its output."""

from __future__ import annotations

from onplan.evidence.runners.findings import PLACE, Linter
from onplan.evidence.runners.tools.go_test import LACKS_A_NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from onplan.evidence.runners.calls import Call
    from onplan.evidence.runners.runner import Job


class GoVet(Linter):
    name = "go vet"
    edits_calls = True
    verbs = ("vet",)
    valued = ("-tags",)
    lacks_a_name = LACKS_A_NAME
    patterns = (rf"(?m)^(?:vet(?:\.exe)?: )?{PLACE % 'go'}: (?P<message>.*)",)

    def reads(self, call: Call) -> bool:
        return call.arguments[:1] == ["vet"]

    def edit(self, call: Call, job: Job) -> Mapping[int, str]:
        return {position: "" for position, word in enumerate(call.arguments) if word in ("-fix", "--fix")}

    def covers_everything(self, operands: Sequence[str], call: Call) -> bool:
        return list(operands) == ["..."]


RUNNER = GoVet()
