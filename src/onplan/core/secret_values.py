"""Which variables hold secrets, and where their values stand in a text: whole, escaped or cut short."""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    Span = tuple[int, int]

CUT_MARKS = ("...", "…")
_PASSWORDS = ("PASSWORD", "PASSWD", "PASSPHRASE", "PASSCODE", "SECRET", "TOKEN")
_KEYS = tuple(f"{kind}KEY" for kind in "API ACCESS ACCOUNT PRIVATE SECRET MASTER SIGNING ENCRYPTION AUTH".split())
_SHORT_PASSWORDS = ("PASS", "PWD", "PW")
_VARIANTS = frozenset("PROD PRODUCTION STAGING DEV TEST LIVE LOCAL OLD NEW B64 BASE64".split())
_HINTS = frozenset("KEY KEYS AUTH AUTHORIZATION PAT JWT BEARER COOKIE SALT PEPPER CRED CREDS PASS PWD WEBHOOK".split())
_ABOUT_A_SECRET = frozenset("FILE PATH DIR NAME TYPE USER USERNAME HOST DOMAIN REGION TTL EXPIRY ALGORITHM".split())
# What development set-ups use for a password. Hiding these would hide ordinary words.
_STAND_INS = frozenset(
    "password postgres postgresql changeme changeit database development production placeholder localhost "
    "rabbitmq keycloak wordpress minioadmin required optional disabled undefined redacted "
    "secret example testing sample docker django default enabled always unused".split()
)
_NAME_IN_CODE = r"[A-Za-z][a-z]*+\d*+(?:(?:[._-]++[A-Za-z]++|[A-Z][a-z]{2,}+)\d*+)++|[A-Z]++\d*+(?:_\w++)"
_PIECE = 5  # characters of a secret by which a part of it is recognised
_LONG_PART = 12


def words_of(name: str) -> list[str]:
    spaced = name if name.isupper() else re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name)
    return [word for word in spaced.upper().replace("-", "_").replace(".", "_").split("_") if word.strip("0123456789")]


def names_a_secret(name: str) -> bool:
    """As `DB_PASS` and `apiKey` do, and `TOKEN_URL` and `SORT_KEY` do not."""
    words = words_of(name)
    words = words[:-1] if len(words) > 1 and words[-1] in _VARIANTS else words
    is_short_form = len(words) > 1 and words[-1] in _SHORT_PASSWORDS
    return is_short_form or "".join(words).rstrip("0123456789").endswith((*_PASSWORDS, *_KEYS))


def reads_as_words(text: str) -> bool:
    """With no digit, and no change of case but that of camelCase."""
    return bool(re.fullmatch(r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+(?![a-z])|[^A-Za-z0-9])*+", text))


def is_random(text: str) -> bool:
    """Neither words nor a name in code, such as `oauth2_token`."""
    is_a_name = re.fullmatch(_NAME_IN_CODE, text) and not re.search(r"[A-Za-z0-9]{16}", text)
    return not (is_a_name or reads_as_words(text))


def secrets_among(variables: Iterable[tuple[str, str]]) -> set[str]:
    """The values of secret variables, and the passwords inside the others."""
    found, names = set(), set()
    for name, given in variables:
        value = given.strip()
        if len(value) >= 4 and _is_secret(name, value):
            found.add(value)
        if "@" in value or "=" in value:
            found.update(filter(can_be_told_apart, _passwords_in(value)))
        if name.upper().endswith(("USER", "USERNAME", "_DB", "DATABASE", "_NAME")) and reads_as_words(value):
            names.add(value)
    return found - names  # a password that is only the user's or the database's name hides nothing


def _is_secret(name: str, value: str) -> bool:
    if names_a_secret(name):
        return can_be_told_apart(value) and not _is_path(value)
    words = words_of(name)
    is_hinted = not _HINTS.isdisjoint(words) or any(each in name.upper() for each in (*_PASSWORDS, "CREDENTIAL"))
    if not is_hinted or words[-1] in _ABOUT_A_SECRET or "PUBLIC" in words or "TOKENIZ" in name.upper():
        return False
    if "://" in value[:20]:
        return "WEBHOOK" in words
    is_phrase = len(value) >= 16 and any(each in words for each in _PASSWORDS)
    is_mixed = len(value) >= 8 and not reads_as_words(value) and not value.isdecimal()
    return not _is_path(value) and (is_phrase or is_mixed)


def _is_path(value: str) -> bool:
    """A key in base64 may begin with a slash too."""
    if value.startswith("/") and len(value) >= 32 and value.replace("/", "").replace("+", "").rstrip("=").isalnum():
        return any(map(str.islower, value.split("/")[1:2])) and "+" not in value and value.count("/") > 2
    return value.startswith(("/", "~/", "./", "../")) or value[1:3] == ":\\"


def can_be_told_apart(value: str) -> bool:
    """From ordinary text, and from a reference to another variable."""
    if value.startswith(("${", "$(", "<")) and value.endswith(("}", ")", ">")):
        return False
    if len(value) >= 6:
        is_a_limit = value.isdecimal() and value.endswith("000")
        return not is_a_limit and value.lower() not in _STAND_INS and any(map(str.isalnum, value))
    return len(value) >= 4 and any(map(str.isalpha, value)) and any(map(str.isdecimal, value))


def _passwords_in(value: str) -> Iterator[str]:
    is_login = "@" in value and ("://" in value or "@tcp(" in value)
    if not is_login and not any(f"{each}=" in value.upper() for each in (*_PASSWORDS, "PWD", "KEY")):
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
                is_mixed = not (part.isdecimal() or reads_as_words(part))
                if (is_head or is_tail) + is_mixed + (len(part) >= _LONG_PART) >= 2:  # one sign may be chance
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
