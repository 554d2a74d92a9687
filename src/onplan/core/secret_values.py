"""Which variables hold secrets, and where their values stand in a text: whole, escaped or cut short."""

from __future__ import annotations

import json

from onplan.core.secret_signs import can_be_told_apart, is_path, is_random, naming, reads_as_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    Span = tuple[int, int]

CUT_MARKS = ("...", "…")
_SHORTEST_LIKELY, _SHORTEST_PHRASE = 8, 16
_PIECE = 5  # characters of a secret by which a part of it is recognised
_LONG_PART = 12


def secrets_among(variables: Iterable[tuple[str, str]]) -> set[str]:
    """The values of secret variables, and the passwords inside the others."""
    found, names = set(), set()
    for name, given in variables:
        value = given.strip()
        if _is_secret(name, value):
            found.add(value)
        if "@" in value or "=" in value:
            found.update(filter(can_be_told_apart, _passwords_in(value)))
        if name.upper().endswith(("USER", "USERNAME", "_DB", "DATABASE", "_NAME")) and reads_as_words(value):
            names.add(value)
    return found - names  # a password that is only the user's or the database's name hides nothing


def _is_secret(name: str, value: str) -> bool:
    """The less the name says, the more the value must."""
    kind = naming(name)
    if not kind or not can_be_told_apart(value) or is_path(value):
        return False
    if kind in ("password", "token"):
        return True
    if "://" in value[:20]:
        return "WEBHOOK" in name.upper()
    is_a_word = value.isalpha() and value.islower()
    if kind == "likely":
        return len(value) >= (_SHORTEST_PHRASE if is_a_word else _SHORTEST_LIKELY)
    is_a_phrase = len(value) >= _SHORTEST_PHRASE and "SECRET" in name.upper()
    return is_a_phrase or (len(value) >= _SHORTEST_LIKELY and is_random(value))


def _passwords_in(value: str) -> Iterator[str]:
    is_login = "@" in value and ("://" in value or "@tcp(" in value)
    if not is_login and not any(f"{each}=" in value.upper() for each in ("PASSWORD", "PWD", "SECRET", "TOKEN", "KEY")):
        return  # and spare every command the import
    from onplan.core.secret_places import passwords

    for start, end in passwords(value):
        yield value[start:end]
        if "%" in value[start:end]:
            from urllib.parse import unquote

            yield unquote(value[start:end])


def spellings(secret: str) -> set[str]:
    """As JSON, a shell, an address, HTML, Markdown or a message of onplan's own would write it."""
    if secret.isascii() and secret.isalnum():
        return {secret}
    encoded = "".join(
        chr(byte) if byte < 128 and (chr(byte).isalnum() or chr(byte) in "-._~") else f"%{byte:02X}"
        for byte in secret.encode(errors="replace")
    )
    in_json, flat = json.dumps(secret)[1:-1], " ".join(secret.split())
    in_html = secret.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return {
        *(secret, flat, flat.translate(str.maketrans('"`<>', "''()")), repr(secret)[1:-1]),
        *(
            in_json,
            in_json.replace("/", "\\/"),
            json.dumps(in_json)[1:-1],
            json.dumps(secret, ensure_ascii=False)[1:-1],
        ),
        *(encoded, encoded.replace("%20", "+"), encoded.replace("%2F", "/")),
        *(in_html, *(in_html.replace('"', "&quot;").replace("'", each) for each in ("&#x27;", "&#39;"))),
        *(secret.replace("'", each) for each in ("'\\''", "'\"'\"'")),
        "".join(char if char.isalnum() or char in "_-./:=@%+," else f"\\{char}" for char in secret),
    }


class KnownSecrets:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._spellings = {each for secret in secrets for each in spellings(secret)}
        self._pieces = {each[at : at + _PIECE] for each in self._spellings for at in range(len(each) - _PIECE + 1)}
        self._openings = {each[:_PIECE] for each in self._spellings}
        self._endings = {each[-_PIECE:] for each in self._spellings}

    def spans(self, text: str) -> Iterator[Span]:
        for secret in self._spellings:
            if secret in text:
                yield from _occurrences(secret, text)
        if self._pieces:
            yield from self._parts(text)

    def _parts(self, text: str) -> Iterator[Span]:
        """A long part holds one of the pieces that are sampled, and a short one counts only at a cut."""
        cuts = {0, len(text), len(text.rstrip())}
        cuts.update(at for mark in CUT_MARKS for start in _places(mark, text) for at in (start, start + len(mark)))
        sampled = range(0, len(text), _LONG_PART - _PIECE + 1)
        probes = (*sampled, *cuts, *(at - _PIECE for at in cuts if at >= _PIECE))
        end = 0
        for at in sorted(at for at in probes if text[at : at + _PIECE] in self._pieces):
            if at + _PIECE > end:
                start, end = self._stretch(text, at)
                part = text[start:end]
                is_head = end in cuts and part[:_PIECE] in self._openings
                is_tail = start in cuts and part[-_PIECE:] in self._endings
                if is_head or is_tail:
                    is_part = len(part) >= _LONG_PART or not (part.isdecimal() or reads_as_words(part))
                else:
                    is_part = len(part) >= _LONG_PART and not part.isdecimal() and is_random(part)
                if is_part:
                    yield start, end

    def _stretch(self, text: str, at: int) -> Span:
        start = last = at
        while start and text[start - 1 : start - 1 + _PIECE] in self._pieces:
            start -= 1
        while text[last + 1 : last + 1 + _PIECE] in self._pieces:
            last += 1
        return start, last + _PIECE


def _occurrences(secret: str, text: str) -> Iterator[Span]:
    """A short secret, a word or a number is not looked for inside a longer word."""
    is_a_word = len(secret) < 8 or (len(secret) < _LONG_PART and (secret.isalpha() or secret.isdecimal()))
    for start in _places(secret, text):
        end = start + len(secret)
        is_joined = text[start - 1 : start].isalnum() and text[max(0, start - 2) : start - 1] != "\\"
        if not (is_a_word and (is_joined or text[end : end + 1].isalnum())):
            yield start, end


def _places(part: str, text: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + len(part))
