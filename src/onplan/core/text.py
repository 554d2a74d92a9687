"""Users' text, made safe to show in a terminal or to put in a prompt."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Every message to an agent opens with this, which also tells our own holds from a person's prompts.
TAG = "[onplan]"
_CUT = "[the start is left out]\n"
_LONGEST_KEY = 500
_KEPT_INVISIBLES = "\n\t\u200c\u200d"  # the joiners are part of Persian, Indic and emoji spelling


def printable(text: str) -> str:
    """`text` without control characters, so that no escape code or direction override acts."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or char in _KEPT_INVISIBLES else " " if char.isspace() else ""
        for char in text.replace("\r\n", "\n")
    )


def line(text: str, most_bytes: int = 200) -> str:
    """One printable line of at most `most_bytes` in UTF-8."""
    flat = " ".join(printable(text[: most_bytes * 8]).split())
    encoded = flat.encode()
    if len(encoded) <= most_bytes:
        return flat
    return encoded[: most_bytes - 3].decode(errors="ignore").rstrip() + "..."


def beginning(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}\n[the rest is left out]"


def ending(text: str, most: int) -> str:
    """The last `most` characters of some output, which say so if there was more."""
    if len(text) <= most:
        return text
    # From the start of a word, since the end of a key cannot be known for one and hidden.
    kept = text[len(_CUT) - most :]
    return _CUT + kept[next((at + 1 for at, char in enumerate(kept[:_LONGEST_KEY]) if char.isspace()), 0) :]


def quoted(text: str, most_bytes: int = 80) -> str:
    """`text` as data inside a prompt: it cannot close its quotes, open a tag or pose as onplan."""
    inert = line(text, most_bytes).translate(str.maketrans('"`<>', "''()")).replace(TAG, "(onplan)")
    return f'"{inert}"'


def verbatim(text: str, most_bytes: int) -> str:
    """A person's own words inside a prompt. No character is changed, since `n < 5` may be the whole point."""
    kept = printable(text[:most_bytes]).encode()[:most_bytes].decode(errors="ignore")
    cut = " (cut short)" if len(text.encode(errors="replace")) > most_bytes else ""
    return '"' + kept.replace('"', '\\"').replace("\n", "\\n") + f'"{cut}'


def word(text: str) -> str:
    """`text` as one word of a shell command."""
    flat = line(text, 200)
    if flat and all(char.isalnum() or char in "._-/@" for char in flat):
        return flat
    return "'" + flat.replace("'", "'\\''") + "'"


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(line(name, 120) for name in names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
