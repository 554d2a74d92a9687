"""Repositories, pull requests and boards as people write them."""

from __future__ import annotations

import re

from onplan.core.errors import InputError
from onplan.core.text import line

_OWNER = r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}"
_REPO = rf"{_OWNER}/(?!\.\.?(?:\.git)?(?:[/#]|$))[A-Za-z0-9_.-]{{1,100}}?"
_HOST = r"[A-Za-z0-9][A-Za-z0-9_.-]+|\[::1\]"
_SITE = rf"(?:(?:https?|ssh|git)://(?:[^/]*@)?(?:{_HOST})(?::[0-9]{{1,5}})?/|(?:[^/@:]+@)?(?:{_HOST}):(?!//)/?)"
_NUMBER = r"([1-9][0-9]{0,9})"


def site_of(text: str) -> str:
    """The server in an address: HOST, or HOST:PORT for the web. Nothing for a bare name."""
    if not (site := re.match(_SITE, text.strip())):
        return ""
    place = site[0].rpartition("://")[2].rpartition("@")[2].rstrip("/:").lower()
    return place if site[0].startswith(("http://", "https://")) else re.sub(r":\d+$", "", place)


def find_repo(text: str) -> str:
    """OWNER/NAME from that, or from a repository's address; nothing if it is neither."""
    match = re.fullmatch(rf"{_SITE}?({_REPO})(?:\.git)?/?", text.strip())
    return match[1] if match else ""


def repo_name(text: str) -> str:
    if name := find_repo(text):
        return name
    raise InputError(f"'{line(text, 100)}' is no repository; write it as OWNER/NAME")


def pull_request(text: str) -> tuple[str, int]:
    """The repository, if it is named, and the number."""
    match = re.fullmatch(rf"(?:{_SITE}?({_REPO})(?:#|/pull/)|#?){_NUMBER}(?:[/#?].*)?", text.strip())
    if not match and (site := site_of(text)):
        raise InputError(f"that address on {site} is no pull request of GitHub's, and onplan can ask no other service")
    if not match:
        raise InputError(f"'{line(text, 100)}' is no pull request; give its number or its address")
    return match[1] or "", int(match[2])


def board_name(text: str, owner: str) -> str:
    """OWNER/NUMBER. `owner` is assumed where none is named."""
    match = re.fullmatch(
        rf"(?:{_SITE}(?:orgs|users)/)?(?:({_OWNER})/(?:projects/)?)?{_NUMBER}(?:/views/\d+)?/?", text.strip()
    )
    if not match:
        raise InputError(f"'{line(text, 100)}' is no board; write it as OWNER/NUMBER")
    return f"{match[1] or owner}/{match[2]}"
