"""What must not leave the machine, even where someone wrote it into the plan or a note."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable

from onplan.project.project import Project

Scrub = Callable[[str], str]
_HIDDEN = "[redacted]"
_SECRET_NAME = re.compile("TOKEN|SECRET|PASSW|CREDENTIAL|(API|ACCESS|PRIVATE)_?KEY|_KEY$", re.IGNORECASE)
_GITHUB_TOKEN = r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})"
_SHORTEST_SECRET = 8


def scrubber(project: Project) -> Scrub:
    """Makes this machine's paths relative, and hides the values of secret variables."""
    home = project.env.get("HOME") or os.path.expanduser("~")
    folders = {home: "~", os.path.realpath(home): "~", project.root: ".", project.tree: "."}
    short = {
        spelling: name
        for folder, name in folders.items()
        if folder.rstrip(os.sep).count(os.sep) > 1 or folder == "/root"  # `/app` may as well be a route
        for spelling in (folder.rstrip(os.sep), folder.replace(os.sep, "/"), json.dumps(folder)[1:-1])
    }
    secrets = [value.strip() for name, value in project.env.items() if _is_secret(name, value)]
    paths = rf"(?<![\w.@~*-])(?:{_any_of(list(short))})(?![\w-])"
    found = re.compile(f"{_GITHUB_TOKEN}|{_any_of(secrets)}|{paths}")
    return lambda text: found.sub(lambda match: short.get(match[0], _HIDDEN), text)


def _is_secret(name: str, value: str) -> bool:
    """Not a word such as `postgres`, nor a number such as a limit on tokens."""
    is_plain = (value.isalpha() and value.islower() and len(value) < 16) or value.isdecimal()
    return bool(_SECRET_NAME.search(name)) and len(value.strip()) >= _SHORTEST_SECRET and not is_plain


def _any_of(texts: list[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
