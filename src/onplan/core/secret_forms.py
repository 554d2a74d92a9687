"""Keys that are known by their form alone.

Every pattern either has a short bound or consumes what it has read, which keeps the time linear.
"""

from __future__ import annotations

import re

from onplan.core.secret_signs import is_mixture, is_random, reads_as_words
from onplan.core.secret_values import CUT_MARKS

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
_KEY = re.compile(rf"{_AT_A_START}(?:{'|'.join(f'({start})' for start in _KEY_STARTS)})(?>[\w-]|\\_)++", re.ASCII)
_LEAST = list(_KEY_STARTS.values())
_OTHER_KEY = re.compile(
    rf"{_AT_A_START}(?:(?:AKIA|ASIA)(?:[A-Z0-9]{{16}}\b|(?=[A-Z]{{0,14}}\d)[A-Z0-9]{{4,15}}{_CUT})"
    r"|SG\.[\w-]{22}\.[\w-]{8,}+|(?:bot)?\d{8,10}:(?=[\w-]{0,34}[A-Z])[\w-]{35,}+)",  # SendGrid, Telegram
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
_GAP = r"""(?>\\{1,4}[nr]|[\s"',+#>*|\\]){0,200}+"""
_KEY_BODY = re.compile(
    rf"(?>{_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}}+){{0,4}}+"
    rf"(?>{_GAP}[A-Za-z0-9+/=]{{20,}}+)++(?:{_GAP}[A-Za-z0-9+/=]{{1,19}}+(?={_GAP}(?:-----END|=|\.\.\.|\Z))){{0,2}}"
)
_KEY_BODY_BACKWARDS = re.compile(r"(?>(?>[nr]\\|\s){1,200}+[A-Za-z0-9+/=]{1,100}+(?!\\))++")
_LONGEST_KEY = 20_000


def keys(text: str) -> Iterator[Span]:
    for match in _KEY.finditer(text):
        assert match.lastindex
        rest = text[match.end(match.lastindex) : match.end()]
        is_whole = len(rest) >= _LEAST[match.lastindex - 1] and re.search("[A-Za-z0-9]{12}|[0-9]{10}", rest)
        is_cut = match.end() == len(text) or text.startswith(CUT_MARKS, match.end())
        if (is_whole and not _is_phrase(rest)) or (
            is_cut and len(rest) >= 4 and (is_random(rest) or (is_mixture(rest) and rest.isalnum()))
        ):
            yield match.span()
    yield from (match.span() for match in _OTHER_KEY.finditer(text))
    yield from (match.span() for match in _WEB_TOKEN.finditer(text) if match[1])
    for pattern in (_WEBHOOK, _AUTHORIZATION):
        yield from (match.span(1) for match in pattern.finditer(text) if is_random(match[1]) or _is_serial(match[1]))
    yield from _private_keys(text)


def _is_serial(text: str) -> bool:
    return is_mixture(text) and len(text) >= 12


def _is_phrase(text: str) -> bool:
    """Such as what follows `npm_` in `npm_config_registry_authentication`."""
    return not text.isalpha() and text.islower() and reads_as_words(text)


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
