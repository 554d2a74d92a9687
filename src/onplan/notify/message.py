"""What a notification says. It does no I/O."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from onplan.core.errors import RefusedError
from onplan.core.inert import defused
from onplan.core.record import Record
from onplan.core.text import line

_MOST_ITEMS = 5
_BODY_BYTES = 1400  # with the commands, this fits the 2,000 characters that Discord takes
_MOST_LINES = 12


class Item(Record):
    """One thing that the person is told once."""

    id: str
    headline: str  # it follows the project's name
    lines: Sequence[str]
    command: str = ""
    at: int = 0  # when it happened, if it is past; what still waits has none


class Message(Record):
    title: str
    body: str


class UndeliveredError(RefusedError):
    """Its text never holds an address."""

    def __init__(self, cause: str, *, may_have_arrived: bool = False) -> None:
        super().__init__(cause)
        self.may_have_arrived = may_have_arrived


def compose(project: str, plan: str, items: Sequence[Item], scrub: Callable[[str], str]) -> Message:
    """All that is new about one plan, in one message."""
    shown = items[:_MOST_ITEMS]
    width = _BODY_BYTES // max(1, sum(min(len(item.lines), _MOST_LINES // 2) for item in shown))

    def inert(text: str, most_bytes: int = width) -> str:
        # Chat services would act on a mention, a link, or Slack's `<!channel>`.
        return defused(line(scrub(text), most_bytes)).replace("<!", "<\u200b!")

    paragraphs = [inert(plan, 120)]
    for item in shown:
        more = ["..."] if len(item.lines) > _MOST_LINES else []
        lines = [*map(inert, item.lines[:_MOST_LINES]), *more, inert(item.command, _BODY_BYTES)]
        paragraphs.append("\n".join(filter(None, lines)))
    if len(items) > _MOST_ITEMS:
        paragraphs.append(f"`onplan status` has {len(items) - _MOST_ITEMS} more.")
    return Message(title=f"onplan: {inert(project, 60)} {items[0].headline}", body="\n\n".join(paragraphs))
