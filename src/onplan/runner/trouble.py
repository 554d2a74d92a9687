"""Telling a host's usage limit, outage or lost sign-in from an agent's failure, by what it printed."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from onplan.runner.job import AttemptResult

# A bare number may be anything, so it counts only where a status would stand.
_STATUS = r"""(?:^|\b(?:status|code|http|error|rejected|message)[\s"':=(]{1,4})"""
# The first that fits wins: an empty account answers 429 too, and no wait fills it.
_SIGNS: tuple[tuple[AttemptResult, str], ...] = (
    ("host_signed_out", r"credit balance|billing_error|insufficient_quota|exceeded\. check your plan|out of credits"),
    (
        "host_limit",
        rf"{_STATUS}429\b|rate_limit|rate.limit(?:ed|.(?:reached|exceeded))|too many requests|resource.exhausted"
        r"|(?:hit|reached|exceeded|exhausted) your [\w' -]{0,30}(?:limit|quota|capacity)|usage.limit|quota exceeded"
        r"|(?:hour|daily|weekly|session) limit reached|out of (?:extra )?usage",
    ),
    (
        "host_signed_out",
        rf"{_STATUS}40[123]\b|authentication[_ ](?:failed|error|required)|failed to authenticate|401 unauthori[sz]ed"
        r"|not (?:logged|signed) in|(?:invalid|incorrect|missing|no) api[ _-]?key|api key (?:is )?(?:not valid|invalid)"
        r"|(?:log|sign) ?in again|run \S*(?: ?/| )login|token (?:has |was )?(?:expired|been revoked|revoked)"
        r"|token could not be refreshed|missing environment variable|set an auth method|invalid_grant",
    ),
    (
        "host_outage",
        rf"{_STATUS}(?:408|5\d\d)\b|server_error|overloaded|high demand|at capacity|service unavailable|bad gateway"
        r"|internal server error|gateway time-?out|stream disconnected|error sending request|fetch failed"
        r"|connection (?:error|failed)|request timed out|reconnecting|socket hang up|unable to connect"
        r"|\b(?:ECONN(?:REFUSED|RESET)|ETIMEDOUT|ENOTFOUND|EAI_AGAIN)\b",
    ),
)
_OF_THE_TASK = r"(?i)prompt is too long|context.(?:window|length)|max.turns|usage policy|content.(?:filter|policy)"
_LAST_LINES = 8
_OF_A_MODEL = (
    r"(?i)api error|overloaded|high demand|api[ _-]?key|credit|billing|/login|^\W*not (?:logged|signed) in|\b529\b"
    r"|authentication_|failed to authenticate|unexpected status|stream disconnected|service unavailable|bad gateway"
)
_AN_ERROR = r"(?i)\W*(?:(?:api )?error\b|you.ve hit|not logged in|invalid api key|credit balance|claude.*limit)"
_OF_A_TEST = r"(?i)\bassert|\bexpected\b|^\W*(?:(?-i:FAIL(?:ED)?)|not ok)\b|::test_|\d+ (?:failed|failing|passed)"
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_SPAN = r"(\d{1,6}(?:\.\d+)?) ?(d|h|m(?!s|illi|onth)|s)[a-z]*"
_AGAIN = r"(?i)\b(?:resets?|again|retry|until)\b[ -]?(?:at|on|in|after)?:? ?"
_CLOCK = (
    rf"(?:(?P<month>{'|'.join(_MONTHS)})[a-z]* (?P<day>\d\d?)[a-z]{{0,2}},? (?:(?P<year>\d{{4}}),? )?(?:at )?)?"
    r"(?P<hour>\d\d?)(?=:\d\d|\s?[ap]m)(?::(?P<minute>\d\d))?(?:\s?(?P<half>[ap]m))?"
    r"(?: \(?(?P<zone>(?<=\()[\w/+-]+|UTC|GMT))?"
)
# A clock time is rounded, and takes a while to reach us. One that has only just passed does not mean tomorrow.
_JUST_PASSED = timedelta(hours=1)
_LONGEST = timedelta(days=35)


def trouble_in(error: str) -> AttemptResult | None:
    """`error` is the host's own words."""
    return next((kind for kind, signs in _SIGNS if re.search(f"(?im){signs}", error)), None)


def is_of_the_task(error: str) -> bool:
    """Another task would not meet it."""
    return bool(re.search(_OF_THE_TASK, error))


def is_of_a_model(error: str) -> bool:
    """A model's service says so, and few other programs would."""
    return trouble_in(error) == "host_limit" or bool(re.search(_OF_A_MODEL, error))


def passing_trouble_in(failure: str) -> AttemptResult | None:
    """Of a review. Any other failure ends it, since a finished plan must not wait for what no wait mends."""
    kind = trouble_in(failure)
    return kind if kind != "host_signed_out" and is_of_a_model(failure) and not is_of_the_task(failure) else None


def opens_as_error(text: str) -> bool:
    """Unlike an agent's sentence that only mentions one."""
    return bool(re.match(_AN_ERROR, text))


def complaint_in(output: str) -> str:
    """The line near the end of any program's output that reads as a host's trouble, or nothing."""
    lines = [text.strip() for text in output.split("\n") if text.strip() and not re.match(r"\s+at ", text)]
    if any(re.search(_OF_A_TEST, text) for text in lines[-_LAST_LINES:]):
        return ""
    return next((text for text in reversed(lines[-_LAST_LINES:]) if trouble_in(text)), "")


def reset_in(error: str, now: datetime) -> float:
    """When the host says that its limit ends, or 0. `now` is in the host's own time zone, or naive for local time."""
    for match in re.finditer(_AGAIN, error):
        with suppress(ValueError, OverflowError):
            if (moment := _moment(error[match.end() :], now)) and moment - now.timestamp() < _LONGEST.total_seconds():
                return moment
    if seconds := re.search(r"(?i)\bretry-after:? (\d{1,6})\b", error):
        return now.timestamp() + int(seconds[1])
    stamp = re.search(r"(?i)(?:limit reached\||resets_?at\W{1,3})(\d{10})\b", error)
    return float(stamp[1]) if stamp else 0


def _moment(text: str, now: datetime) -> float:
    if iso := re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d| UTC| GMT)?", text):
        moment = datetime.fromisoformat(re.sub(" UTC| GMT", "Z", iso[0]))
        return moment.replace(tzinfo=moment.tzinfo or now.tzinfo).timestamp()
    if clock := re.match(_CLOCK, text, re.IGNORECASE):
        return _on_the_clock(clock, now.astimezone(zone) if (zone := _zone(clock["zone"])) else now).timestamp()
    if spans := re.match(rf"(?:{_SPAN},? ?(?:and )?)+", text):
        return now.timestamp() + sum(float(number) * _UNITS[unit] for number, unit in re.findall(_SPAN, spans[0]))
    return 0


def _zone(name: str | None) -> tzinfo | None:
    """Windows has no table of zones. A host names the machine's own, so local time serves."""
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):
        return None


def _on_the_clock(clock: re.Match[str], now: datetime) -> datetime:
    hour = int(clock["hour"])
    hour = hour % 12 + 12 * (clock["half"].lower() == "pm") if clock["half"] else hour
    moment = now.replace(hour=hour, minute=int(clock["minute"] or 0), second=0, microsecond=0)
    if clock["month"]:
        month, day = _MONTHS.index(clock["month"].lower()) + 1, int(clock["day"])
        moment = moment.replace(year=int(clock["year"] or now.year), month=month, day=day)
        is_next_year = not clock["year"] and moment < now - _LONGEST
        return moment.replace(year=now.year + 1) if is_next_year else moment
    return min(each for days in (-1, 0, 1) if (each := moment + timedelta(days)) > now - _JUST_PASSED)
