"""Passwords that are known by their place: in an address or a command, or after a name.

Every pattern either has a short bound or consumes what it has read, which keeps the time linear.
"""

from __future__ import annotations

import re

from onplan.core.secret_signs import can_be_told_apart, is_mixture, is_path, is_random, naming

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from onplan.core.secret_values import Span

_ADDRESS = re.compile(r""":\\?/\\?/((?>(?!:\\?/\\?/)[^\s"`])++)""")
_PORT = re.compile(r"(?i)(?:\d{1,5}|port|[$<{]{1,2}\w{0,20}port[>}]?)([/?#,;)'\]])")
_SHORTEST_TOKEN = 12  # where nothing but its look shows it to be one

_OPTIONS = r"(?:[^\n&;|]|(?<=\\)\n){0,200}?"
_ARGUMENT = r"""['"]?([^\s'"`]++)"""
# By a word that the text must hold. The group is the password.
_USES = {
    "curl ": rf"""\bcurl {_OPTIONS}(?<=\s)(?:-u|--user)[ =]['"]?[\w.@-]{{1,100}}:{_ARGUMENT}""",
    "mysql": rf"(?<![\w/.=-])(?<!--name )mysql[a-z]{{0,10}} {_OPTIONS}(?<= )-p(?!\d+:){_ARGUMENT}",
    " login ": rf"\b(?:docker|podman|registry|oc|az) login {_OPTIONS}(?<= )-p {_ARGUMENT}",
    "sshpass ": rf"\bsshpass -p ?{_ARGUMENT}",
    "redis-cli ": rf"\bredis-cli {_OPTIONS}(?<= )-a {_ARGUMENT}",
    "@tcp(": r":([^\s:@]++)@tcp\(",
    "IDENTIFIED BY": r"IDENTIFIED BY '([^'\n]++)'",
    "auth=": r"""\bauth=\w{0,20}\(['"][^'"\n]{1,100}+['"], ?['"]([^'"\n]++)['"]\)""",
}
_COOKIES = re.compile(r"(?i)\bcookie\W{0,3}: ([^\n]++)")
_PLACEHOLDER = re.compile(
    r"\$\{|\$\(|\$[A-Z_]++$|\$\w*(?i:pass|pw|secret|token|key)\w*$|\{(?:[a-z_.]++\d?|[A-Z_]++|\{.*\}|\w*+[(\[].*)?\}$"
    r"|<.*>$|\[.*\]$|%(?:s|\(\w+\)s|\w+%)$|[*.…x]++$"
)

_KEYWORD = re.compile(r"(?i)pass|pw|secret|token|key|sig")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_FIRST_WORDS = ("api ", "access ", "secret ", "private ", "account ")  # as in "API key"
# A name may close its quotes or emphasis. The value follows a sign, or loosely, as in prose or a call.
_REST = re.compile(
    r"""(?P<name>[\w.-]{0,40}+)(?:\\?["'])?[\]*`]{0,3}+"""
    r"""(?:(?P<sign>[ \t]{0,40}+(?:=>|:=|[:=]|(?<=\w)>)\*{0,2}+[ \t]{0,40}+)|(?<=["']), ?(?=["'])| \| | is | )"""
    r"""(?:[br]?(?P<quote>\\?["'`]))?(?=(?P<value>[^\s"'`\\]{4,200}+))""",
    re.ASCII,
)
_BARE_VALUE = re.compile(r"""[^\s"'`\\&;,)}\]<]*+""")
_SHELL_VALUE = re.compile(r"""(?>[^\s"'`\\&;]|&(?!&))*+""")
_QUOTED_VALUE = re.compile(r"""[^\s"'`\\]*+(?:[^\n"'`\\]{1,40}+(?=\\?["']))?""")
_IN_ADDRESSES = ("sig", "signature", "x-amz-signature", "key", "pwd", "pass")
_CODE = re.compile(r"[{}]|^[<\[(]|://|^\$[\w(]++(?![$@!#%])|^[\w.]++[(\[<]|^#[0-9a-f]{6}$|[a-z](?:Key|Token)")
_TO_FILL_IN = re.compile(r"(?i:(?:[a-z]++[_-])*(?:your|here|key|token|secret|password)(?:[_-][a-z]++)*)|[A-Z]++_\w++")
_CHOSEN_BY_A_PERSON = re.compile(r"(?i)(?!sha|base|argon|pbkdf|bcrypt|oauth|u?int|rfc)[a-z][a-z0-9!@#$%*]{6,}")


def passwords(text: str) -> Iterator[Span]:
    found = [*_in_addresses(text), *_named(text), *_in_cookies(text)]
    found += [match.span(1) for word, use in _USES.items() if word in text for match in re.finditer(use, text)]
    return ((start, end) for start, end in found if end > start and not _PLACEHOLDER.match(text[start:end][:200]))


def _in_addresses(text: str) -> Iterator[Span]:
    for match in _ADDRESS.finditer(text):
        rest, start = match[1], match.start(1)
        # A password may hold an `@` or a slash that nobody encoded.
        login, at, host = rest.partition("/")[0].rpartition("@")
        if not at:
            login, at, host = rest.partition("@")
        if not at:
            cut = re.match(r"([^/:]*+:(?!\d*+[.…])[^/]*?)(?:\.\.\.|…)", rest)
            login = cut[1] if cut else ""
        user, colon, password = login.partition(":")
        is_web = text.endswith(("http", "https", "ws", "wss"), 0, match.start())
        is_port = (port := _PORT.match(password)) and (is_web or port[1] in "/,")
        is_place = is_port or is_path(login) or re.search(r"[/\[]", user) or host.startswith("sha256:")
        if colon and password != user and not is_place:
            yield start + len(user) + 1, start + len(login)
        if host and len(user) >= 20 and user.isalnum() and is_random(user):  # a token in the user's place
            yield start, start + len(user)


def _in_cookies(text: str) -> Iterator[Span]:
    for header in _COOKIES.finditer(text) if "ookie" in text else ():
        for pair in re.finditer(r"""=([^\s;"'`]++)""", header[1]):
            if len(pair[1]) >= _SHORTEST_TOKEN and is_random(pair[1]):
                yield header.start(1) + pair.start(1), header.start(1) + pair.end(1)


def _named(text: str) -> Iterator[Span]:
    end = 0
    for keyword in _KEYWORD.finditer(text):
        at = keyword.start()
        if at >= end and (rest := _REST.match(text, at)):
            near = text[max(0, at - 60) : at]
            before = near[:-1] if near.lower().endswith(_FIRST_WORDS) else near
            before = before.rstrip(_NAME_CHARACTERS)
            if reader := _reader_of_secret(before, near[len(before) :] + rest["name"], rest):
                value = reader.match(text, start := rest.start("value"))
                assert value
                end = start + len(value[0] if rest["quote"] else value[0].rstrip(".,:)*"))
                yield start, end


def _reader_of_secret(before: str, name: str, rest: re.Match[str]) -> re.Pattern[str] | None:
    """What reads the value to its end, if its start shows it to be a secret."""
    sign, kind = rest["sign"] or (" " if name.startswith("--") else ""), naming(name)
    is_parameter = sign == "=" and before.endswith(("?", "&", ";"))
    if before.endswith("://") or not (
        kind in ("password", "token") or (is_parameter and name.lower() in _IN_ADDRESSES)
    ):
        return None
    is_variable = sign == "=" and name.isupper() and not is_parameter
    reader = _QUOTED_VALUE if rest["quote"] else _SHELL_VALUE if is_variable else _BARE_VALUE
    value = rest["value"] if rest["quote"] else re.split(";" if is_variable else r"[&;,)\]]|</|}$", rest["value"])[0]
    value = value.rstrip(".,:)*")
    if is_parameter and name.lower() in ("password", "pwd"):
        return reader
    if not can_be_told_apart(value) or _CODE.search(value) or is_path(value):
        return None
    if is_variable:
        is_secret = not _TO_FILL_IN.fullmatch(value) and (kind == "password" or not value.isdecimal())
    elif kind == "password" and is_mixture(value) and _CHOSEN_BY_A_PERSON.fullmatch(value):
        is_secret = True
    elif sign:
        is_secret = len(value) >= 8 and (is_random(value) or bool(rest["quote"] and is_mixture(value)))
    else:
        is_secret = len(value) >= _SHORTEST_TOKEN and is_mixture(value) and is_random(value) and value[0] != "-"
    return reader if is_secret else None
