"""What a notification says. It does no I/O."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from onplan.core.errors import RefusedError
from onplan.core.record import Record
from onplan.core.text import line, printable

_MOST_ITEMS = 5
_BODY = 1400  # characters, which leaves room for the commands in the 2,000 that Discord takes
_GAP = " [...] "
_MOST_LINES = 12
_BREAK = "\u200b"
# What a chat would act on: a mention, a link, or Slack's `<!channel>`. An `@` inside an address or a path is none.
_ACTIVE = re.compile(r"(?i)(?<![\w/])@|@(?=everyone|here|channel|all|room)|<(?=[!#])|:(?=//)")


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
    paragraphs = [line(scrub(plan), 120)]
    for item in shown:
        texts = [" ".join(printable(scrub(text)).split()) for text in item.lines[:_MOST_LINES]]
        lines = _fitted(texts, _BODY // len(shown))
        more = ["..."] if len(item.lines) > _MOST_LINES else []
        paragraphs.append("\n".join(filter(None, [*lines, *more, line(scrub(item.command), _BODY)])))
    if len(items) > _MOST_ITEMS:
        paragraphs.append(f"`onplan status` has {len(items) - _MOST_ITEMS} more.")
    return Message(title=f"onplan: {line(scrub(project), 60)} {items[0].headline}", body="\n\n".join(paragraphs))


def for_a_chat(message: Message) -> Message:
    return Message(**{name: _ACTIVE.sub(rf"\g<0>{_BREAK}", text) for name, text in message.as_dict().items()})


def _fitted(texts: Sequence[str], room: int) -> list[str]:
    """Short lines stay whole, and the long ones share the rest. Each keeps its end, where a question stands."""
    fitted = list(texts)
    for done, at in enumerate(sorted(range(len(texts)), key=lambda at: len(texts[at]))):
        width = room // (len(texts) - done)
        if len(text := texts[at]) > width:
            half = (width - len(_GAP)) // 2
            fitted[at] = f"{text[:half]}{_GAP}{text[-half:]}"
        room -= len(fitted[at])
    return fitted
