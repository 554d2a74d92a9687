"""Secrets that are known by their form alone.

Every pattern either has a short bound or consumes what it has read, which keeps the time linear.
"""

from __future__ import annotations

import re

from onplan.core.secret_values import CUT_MARKS, names_a_secret, reads_as_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from onplan.core.secret_values import Span

# How each issuer's keys begin, and the least number of characters that follow.
_KEY_STARTS = {
    r"gh[pousr]_|github_pat_": 20,
    r"gl(?:pat|ptt|dt|rt|cbt|oas|soat|agent)-": 20,
    r"sk-": 20,  # OpenAI, Anthropic, OpenRouter and others
    r"[sr]k_(?:live|test|prod)_|whsec_": 12,  # Stripe
    r"AIza|GOCSPX-|ya29\.": 24,  # Google
    r"xox[abeoprs]-|xapp-": 16,  # Slack
    r"npm_|pypi-|rubygems_|dckr_pat_": 24,
    r"hf_|gsk_|xai-|pplx-|r8_|nvapi-": 30,  # other providers of models
    r"do[opr]_v1_|shp(?:at|ca|pa|ss)_|sq0(?:atp|csp)-|sbp_|sb_secret_|lin_api_|ntn_|figd_|PMAK-|ATATT": 22,
    r"hv[sb]\.|dp\.(?:pt|st)\.|tskey-|glsa_|sntry[su]_|pscale_(?:pw|tkn)_|AGE-SECRET-KEY-": 22,
}
# Not inside a word, unless that is only an escape or a colour code.
_AT_A_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[\[\d]m))"
_CUT = r"(?=\.\.\.|…|\s?\Z)"
_KEY = re.compile(rf"{_AT_A_START}(?:{'|'.join(f'({start})' for start in _KEY_STARTS)})(?:[\w-]|\\_)++", re.ASCII)
_LEAST = list(_KEY_STARTS.values())
_OTHER_KEY = re.compile(
    rf"{_AT_A_START}(?:(?:AKIA|ASIA)(?:[A-Z0-9]{{16}}\b|(?=[A-Z]{{0,14}}\d)[A-Z0-9]{{4,15}}{_CUT})"
    r"|SG\.[\w-]{22}\.[\w-]{8,}+|(?:bot)?\d{8,10}:AA[\w-]{30,}+)",  # SendGrid, Telegram
    re.ASCII,
)
_WEB_TOKEN = re.compile(r"eyJ[\w-]{10,}+(\.ey[\w-]{4,}+(?:\.[\w-]++)?)?", re.ASCII)
_WEBHOOK = re.compile(
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
    r"|webhook\.office\.com/webhookb2)/([\w/@-]{16,}+)"
)
_AUTHORIZATION = re.compile(
    r"(?:[Bb]earer|(?i:authorization)\W{1,6}(?:[Bb]asic|[Tt]oken)) ([\w.~+/-]{8,}+=*)", re.ASCII
)

_KEY_MARKER = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
# Between the lines of a key: line ends, escaped or not, and what quotes, indents or comments them.
_GAP = r"""(?:\\{1,4}[nr]|[\s"',+#>*|\\]){0,200}+"""
_KEY_BODY = re.compile(
    rf"(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}}+){{0,4}}+"
    rf"(?:{_GAP}[A-Za-z0-9+/=]{{20,}}+)++(?:{_GAP}[A-Za-z0-9+/=]{{1,19}}+(?={_GAP}(?:-----END|=|\.\.\.|\Z))){{0,2}}"
)
_KEY_BODY_BACKWARDS = re.compile(r"(?:(?:[nr]\\|\s){1,200}+[A-Za-z0-9+/=]{1,100}+(?!\\))++")
_LONGEST_KEY = 20_000

_ADDRESS = re.compile(r"""(?:(?<=http)|(?<=https)|(?P<not_web>)):\\?/\\?/(?P<rest>(?:(?!:\\?/\\?/)[^\s"`])++)""")
_NAMED = re.compile(
    r"""(?<![\w.-])(?P<name>(?P<option>--)?+[\w.-]++)(?:\\?["'])?\]?"""
    r"""(?P<sign> ?(?:=>|:=|[:=]) ?|(?(option) |(?!)))(?P<quote>\\?["'`])?(?=(?P<value>[^\s"'`\\]{4,200}+))""",
    re.ASCII,
)
_MAY_NAME = re.compile(r"(?i)pass|pw|secret|token|key|sig")
_IN_ADDRESSES = ("sig", "signature", "x-amz-signature", "key", "pwd", "pass")
_CREDENTIALS = re.compile(r"(?:\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =]['\"]?[\w.@-]{1,100}:)([^\s'\"]{1,200})")
_GO_ADDRESS = re.compile(r":([^\s:@]{1,200}+)@tcp\(")
_PLACEHOLDER = re.compile(r"\$\{|\$\(|\$[A-Z_]{2}\w*$|\{.*\}$|<.*>$|\[.*\]$|%(?:s|\(\w+\)s|\w+%)$|[*.…x]+$")
_CODE = re.compile(r"[(\[{<:]|^[/~.]|(?:Private|Secret|Public)Key")
_NAME_IN_CODE = re.compile(r"[A-Za-z][a-z]*+\d*+(?:(?:[._-]++[A-Za-z]++|[A-Z][a-z]{2,}+)\d*+)++|[A-Z]++\d*+(?:_\w++)")


def keys(text: str) -> Iterator[Span]:
    for match in _KEY.finditer(text):
        assert match.lastindex
        rest = text[match.end(match.lastindex) : match.end()]
        is_whole = len(rest) >= _LEAST[match.lastindex - 1] and re.search("[A-Za-z0-9]{12}", rest)
        is_cut = match.end() == len(text) or text.startswith(CUT_MARKS, match.end())
        if (is_whole and not _is_phrase(rest)) or (is_cut and len(rest) >= 4 and _is_random(rest)):
            yield match.span()
    yield from (match.span() for match in _OTHER_KEY.finditer(text))
    yield from (match.span() for match in _WEB_TOKEN.finditer(text) if match[1])
    for pattern in (_WEBHOOK, _AUTHORIZATION):
        yield from (match.span(1) for match in pattern.finditer(text) if _is_random(match[1]))
    yield from _private_keys(text)


def _is_phrase(text: str) -> bool:
    """Such as what follows `npm_` in `npm_config_registry_authentication`."""
    return not text.isalpha() and text.islower() and reads_as_words(text)


def _is_random(text: str) -> bool:
    return not (reads_as_words(text) or (_NAME_IN_CODE.fullmatch(text) and not re.search(r"[A-Za-z0-9]{16}", text)))


def _private_keys(text: str) -> Iterator[Span]:
    """Either marker may have been cut off. Code that only names them is no key."""
    passed = 0
    for marker in _KEY_MARKER.finditer(text):
        if marker[1] == "BEGIN" and (body := _KEY_BODY.match(text, marker.end())):
            yield body.span()
        elif marker[1] == "END":
            before = text[max(passed, marker.start() - _LONGEST_KEY) : marker.start()]
            if (body := _KEY_BODY_BACKWARDS.match(before[::-1])) and re.search("[A-Za-z0-9+/]{40}", body[0]):
                yield marker.start() - body.end(), marker.start()
        passed = marker.end()


def passwords(text: str) -> Iterator[Span]:
    """In an address, or given to a name such as `password`."""
    found = [*_in_addresses(text), *_named(text)]
    for sign, pattern in (("curl", _CREDENTIALS), ("@tcp(", _GO_ADDRESS)):
        found += [match.span(1) for match in pattern.finditer(text)] if sign in text else ()
    return ((start, end) for start, end in found if end > start and not _PLACEHOLDER.match(text, start, end))


def _in_addresses(text: str) -> Iterator[Span]:
    for match in _ADDRESS.finditer(text) if ":/" in text or ":\\/" in text else ():
        rest, start = match["rest"][:1000], match.start("rest")
        authority = rest.partition("/")[0]
        if "@" not in authority and match["not_web"] is not None and "@" in rest:
            authority = rest[: rest.index("@") + 1]  # a database's password often has a slash that nobody encoded
        login, at, host = authority.rpartition("@")
        if not at and (cut := re.match(r"([^/]*?:[^/]*?)(?:\.\.\.|…)", rest)):
            login = cut[1]
        user, colon, password = login.partition(":")
        is_port = re.match(r"\d{1,5}[/?#,;)'\]]" if at else r"\d*$|port$", password)
        if colon and not (is_port or re.search(r"[/\[]", user) or rest.startswith("@sha256:", len(login))):
            yield start + len(user) + 1, start + len(login)
        if host and len(user) >= 20 and user.isalnum() and not reads_as_words(user):  # a token in the user's place
            yield start, start + len(user)


def _named(text: str) -> Iterator[Span]:
    for match in _NAMED.finditer(text):
        name, sign, start = match["name"], match["sign"], match.start("value")
        if not _MAY_NAME.search(name):
            continue
        is_parameter = sign == "=" and text[match.start() - 1 : match.start()] in ("?", "&", ";")
        if not (names_a_secret(name) or (is_parameter and name.lower() in _IN_ADDRESSES)):
            continue
        value = match["value"] if match["quote"] else re.split(r"[&;,)}\]]", match["value"])[0].rstrip(".:")
        if is_parameter and name.lower() in ("password", "pwd"):
            is_secret = True
        elif match["quote"] or (sign == "=" and name.isupper() and not re.fullmatch(r"[A-Z0-9]++_[A-Z0-9_]++", value)):
            is_secret = _has_letter_and_digit(value) and not re.search(r"[{}]|^[/~.]|://|\w\(|^#[0-9a-f]{6}$", value)
        else:
            is_secret = _has_letter_and_digit(value) and _is_random(value) and not _CODE.search(value)
        if is_secret:
            yield start, start + len(value)


def _has_letter_and_digit(value: str) -> bool:
    return len(value) >= 7 and any(map(str.isalpha, value)) and any(map(str.isdecimal, value))
