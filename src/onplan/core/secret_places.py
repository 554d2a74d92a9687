"""Passwords that are known by their place: in an address or a command, or after a name.

Every pattern either has a short bound or consumes what it has read, which keeps the time linear.
"""

from __future__ import annotations

import re

from onplan.core.secret_values import can_be_told_apart, is_random, names_a_secret, reads_as_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from onplan.core.secret_values import Span

_ADDRESS = re.compile(r""":\\?/\\?/((?:(?!:\\?/\\?/)[^\s"`])++)""")
_PORT = re.compile(r"(?i)(?:\d{1,5}|[$<{]{0,2}\w{0,20}port[>}]?)[/?#,;)'\]]")
_NAMED = re.compile(
    r"""(?<![\w.-])(?<!://)(?P<name>(?P<option>--)?+[\w.-]++)(?:\\?["'])?\]?"""
    r"""(?P<sign> ?(?:=>|:=|[:=]) ?|(?(option) |(?!)))(?P<quote>\\?["'`])?(?=(?P<value>[^\s"'`\\]{4,200}+))""",
    re.ASCII,
)
_BARE_VALUE = re.compile(r"""[^\s"'`\\&;,)}\]]*+""")
_SHELL_VALUE = re.compile(r"""(?:[^\s"'`\\&;]|&(?!&))*+""")
_QUOTED_VALUE = re.compile(r"""[^\s"'`\\]*+(?:[^\n"'`\\]{1,40}+(?=\\?["']))?""")
_MAY_NAME = re.compile(r"(?i)pass|pw|secret|token|key|sig")
_IN_ADDRESSES = ("sig", "signature", "x-amz-signature", "key", "pwd", "pass")
_CURL = re.compile(r"""\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =]['"]?[\w.@-]{1,100}:([^\s'"]++)""")
_MYSQL = re.compile(r"""\bmysql\w{0,10}\b[^\n]{0,200}? -p['"]?([^\s'"`]++)""")
_GO_ADDRESS = re.compile(r":([^\s:@]++)@tcp\(")
_PLACEHOLDER = re.compile(r"\$\{|\$\(|\$[A-Z_]{2}\w*$|\{.*\}$|<.*>$|\[.*\]$|%(?:s|\(\w+\)s|\w+%)$|[*.…x]+$")
_NO_LITERAL = re.compile(r"[{}]|^[/~.<]|://|^\$[A-Z_(]{1,2}|^[\w.]++[(\[]|^#[0-9a-f]{6}$")
_CODE = re.compile(r"[(\[{<:]|^[/~.]|(?:Private|Secret|Public)Key")


def passwords(text: str) -> Iterator[Span]:
    found = [*_in_addresses(text), *_named(text)]
    for sign, pattern in (("curl", _CURL), ("mysql", _MYSQL), ("@tcp(", _GO_ADDRESS)):
        found += [match.span(1) for match in pattern.finditer(text)] if sign in text else ()
    return ((start, end) for start, end in found if end > start and not _PLACEHOLDER.match(text, start, end))


def _in_addresses(text: str) -> Iterator[Span]:
    for match in _ADDRESS.finditer(text) if ":/" in text or ":\\/" in text else ():
        rest, start = match[1], match.start(1)
        # A password may hold an `@` or a slash that nobody encoded.
        login, at, host = rest.partition("/")[0].rpartition("@")
        if not at:
            login, at, host = rest.partition("@")
        if not at:
            cut = re.match(r"([^/:]*+:(?!\d*+\.)[^/]*?)(?:\.\.\.|…)", rest)
            login = cut[1] if cut else ""
        user, colon, password = login.partition(":")
        if colon and not (_PORT.match(password) or re.search(r"[/\[]", user) or host.startswith("sha256:")):
            yield start + len(user) + 1, start + len(login)
        if host and len(user) >= 20 and user.isalnum() and not reads_as_words(user):  # a token in the user's place
            yield start, start + len(user)


def _named(text: str) -> Iterator[Span]:
    end = 0
    for match in _NAMED.finditer(text):
        if match.start() >= end and _MAY_NAME.search(match["name"]) and (reader := _reader_of_secret(match)):
            value = reader.match(text, start := match.start("value"))
            assert value
            end = start + len(value[0] if match["quote"] else value[0].rstrip(".,:)"))
            yield start, end


def _reader_of_secret(match: re.Match[str]) -> re.Pattern[str] | None:
    """What reads the value to its end, if its start shows it to be a secret."""
    name, value, is_tight = match["name"], match["value"], match["sign"] == "="
    is_parameter = is_tight and match.string[match.start() - 1 : match.start()] in ("?", "&", ";")
    if not (names_a_secret(name) or (is_parameter and name.lower() in _IN_ADDRESSES)):
        return None
    if is_tight and name.isupper() and not is_parameter:  # as a shell sets a variable
        word = value.partition(";")[0].rstrip(".,:)")
        is_filled_in = can_be_told_apart(word) and (word.isalpha() or not reads_as_words(word))
        if not is_filled_in or _NO_LITERAL.search(word) or re.fullmatch(r"[A-Z]++(?:_[A-Z0-9_]++)?|\d++", word):
            return None
        return _QUOTED_VALUE if match["quote"] else _SHELL_VALUE
    if match["quote"]:
        return _QUOTED_VALUE if _has_letter_and_digit(value) and not _NO_LITERAL.search(value) else None
    word = re.split(r"[&;,)}\]]", value)[0].rstrip(".:")
    is_literal = _has_letter_and_digit(word) and is_random(word) and not _CODE.search(word)
    return _BARE_VALUE if is_literal or (is_parameter and name.lower() in ("password", "pwd")) else None


def _has_letter_and_digit(value: str) -> bool:
    return len(value) >= 7 and any(map(str.isalpha, value)) and any(map(str.isdecimal, value))
