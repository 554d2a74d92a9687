"""What a name says of its value, and what a value looks like. The other rules for secrets are built on these."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Naming = Literal["password", "token", "likely", "related", ""]

_PASSWORDS = ("PASSWORD", "PASSWD", "PASSPHRASE", "PASSCODE")
_SHORT_PASSWORDS = ("PASS", "PWD", "PW")
_KINDS_OF_KEY = "API ACCESS ACCOUNT PRIVATE SECRET MASTER SIGNING ENCRYPTION AUTH".split()
_TOKENS = ("SECRET", "TOKEN", *(f"{kind}KEY" for kind in _KINDS_OF_KEY))
_HINTS = frozenset(
    "KEY KEYS AUTH AUTHORIZATION PAT JWT BEARER COOKIE SALT PEPPER CRED CREDS CREDENTIAL CREDENTIALS SECRETS".split()
)
_VARIANTS = frozenset("PROD PRODUCTION STAGING DEV TEST LIVE LOCAL OLD NEW B64 BASE64".split())
_ABOUT_A_SECRET = frozenset("FILE PATH DIR NAME TYPE USER USERNAME HOST DOMAIN REGION TTL EXPIRY ALGORITHM".split())
# Before KEY or TOKEN, these make it a word of databases, caches or language models.
_OTHER_SENSES = frozenset(
    "SORT CACHE PARTITION PRIMARY FOREIGN RANGE ROUTING IDEMPOTENCY OBJECT PROJECT ISSUE CONFIG PUBLIC PUBLISHABLE "
    "EOS BOS PAD UNK SEP CLS MASK MAX".split()
)
# What development set-ups use for a password. Hiding these would hide ordinary words.
_STAND_INS = frozenset(
    "password postgres postgresql changeme changeit database development production placeholder localhost "
    "rabbitmq keycloak wordpress minioadmin required optional disabled undefined redacted insecure "
    "secret example testing sample docker django default enabled always unused".split()
)
_SHORTEST_WORD, _SHORTEST_MIXTURE = 6, 4
# Between the punctuation of a term or of a name in code: `base64url`, `SHA256`, `Uint8Array`.
_TERM = (
    r"[a-z]{0,6}\d{1,5}[a-z]{1,9}|\d{1,5}[A-Z]{1,3}|[A-Z]\d{1,3}"
    r"|[a-z]{0,15}\d{0,5}(?>(?:[A-Z]+[a-z]{2,15}|[A-Z]{2,15})\d{0,5}){0,8}+"
)


def naming(name: str) -> Naming:
    """`DB_PASS` names a password, `apiKey` a token, `APP_KEY` likely one, and `AUTH_MODE` something related."""
    spaced = name if name.isupper() or name.islower() else re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name)
    words = [word for word in spaced.upper().translate(str.maketrans("-._", "   ")).split() if not word.isdecimal()]
    if len(words) > 1 and words[-1] in _VARIANTS:
        words.pop()
    if not words or words[-1] in _ABOUT_A_SECRET:
        return ""
    if words[-1] in ("KEY", "TOKEN") and not _OTHER_SENSES.isdisjoint(words[-2:]):
        return ""
    joined = "".join(words).rstrip("0123456789")
    if joined.endswith(_PASSWORDS) or (len(words) > 1 and words[-1] in _SHORT_PASSWORDS):
        return "password"
    if joined.endswith(_TOKENS):
        return "token"
    if words[-1] in _HINTS or words == ["PASS"]:
        return "likely"
    is_related = any(word in _HINTS or word.endswith((*_PASSWORDS, *_TOKENS, "WEBHOOK")) for word in words)
    return "related" if is_related else ""


def reads_as_words(text: str) -> bool:
    """With no digit, and no change of case but that of camelCase."""
    return bool(re.fullmatch(r"(?>[A-Z]?[a-z]{2,}+|[A-Z]{2,}+(?![a-z])|[^A-Za-z0-9])*+", text))


def is_random(text: str) -> bool:
    """Neither words, nor a term such as `k8s-v2`, nor a name in code."""
    return not all(re.fullmatch(_TERM, part) or len(part) == 1 for part in re.findall("[A-Za-z0-9]+", text))


def is_mixture(text: str) -> bool:
    return any(map(str.isalpha, text)) and any(map(str.isdecimal, text))


def is_path(text: str) -> bool:
    """A password or a key in base64 may begin with a slash too."""
    return bool(re.match(r"(?:~|\.\.?|[A-Za-z]:)[/\\]|/[A-Z]?[a-z._-]{2,}+\d?/|/[\w-]++\.[a-z]{2,5}$", text))


def can_be_told_apart(value: str) -> bool:
    """From ordinary text, and from a reference to another variable."""
    if value.startswith(("${", "$(", "<")) and value.endswith(("}", ")", ">")):
        return False
    if len(value) < _SHORTEST_WORD:
        return len(value) >= _SHORTEST_MIXTURE and is_mixture(value)
    is_a_limit = value.isdecimal() and value.endswith("000")
    return not is_a_limit and value.lower() not in _STAND_INS and any(map(str.isalnum, value))
