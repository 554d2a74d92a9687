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
_WELL_KNOWN = (
    r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|sk-[\w-]{24,}|[sr]k_(?:live|test)_\w{16,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35}|xox[abprs]-[\w-]{10,}|npm_\w{36}|pypi-[\w-]{50,}|hf_[A-Za-z0-9]{30,}"
    r"|eyJ[\w-]{10,2000}\.eyJ[\w-]{10,}\.[\w-]{10,})"
    # Code that only names both markers is no key.
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?=[\s\S]{0,200}?[A-Za-z0-9+/]{40})"
    r"[\s\S]{1,20000}?-----END [A-Z ]{0,20}PRIVATE KEY-----"
)
# A quoted word with letters and digits, given to a name such as `password`.
_ASSIGNED = (
    r"(?P<named>(?i:passw(?:or)?d|secret|token|(?:api|secret|access)_?key)['\"]? ?[:=] ?['\"])"
    r"(?=[^\s'\"]{0,200}\d)(?=[^\s'\"]{0,200}[A-Za-z])[^\s'\"{}]{8,200}(?=['\"])"
)
_PASSWORD_IN_ADDRESS = r"(?P<before>://[^\s/:@]{0,200}:)[^\s/@]{1,500}(?=@)"
_SHORTEST_SECRET = 8


def scrubber(project: Project, *, keeps_paths: bool = False) -> Scrub:
    """Hides secret variables' values, passwords and well-known keys, and makes paths relative."""
    home = project.env.get("HOME") or os.path.expanduser("~")
    folders = {home: "~", os.path.realpath(home): "~", project.root: ".", project.tree: "."}
    short = {
        spelling: name
        for folder, name in folders.items()
        if not keeps_paths
        if folder.rstrip(os.sep).count(os.sep) > 1 or folder == "/root"  # `/app` may as well be a route
        for spelling in (folder.rstrip(os.sep), folder.replace(os.sep, "/"), json.dumps(folder)[1:-1])
    }
    secrets = [value.strip() for name, value in project.env.items() if _is_secret(name, value)]
    paths = rf"(?<![\w.@~*-])(?:{_any_of(list(short))})(?![\w-])"
    found = re.compile(f"{_WELL_KNOWN}|{_ASSIGNED}|{_PASSWORD_IN_ADDRESS}|{_any_of(secrets)}|{paths}")

    def hidden(match: re.Match[str]) -> str:
        line_ends = "\n" * match[0].count("\n")  # the lines that follow keep their numbers
        return short.get(match[0], f"{match['before'] or match['named'] or ''}{_HIDDEN}{line_ends}")

    return lambda text: found.sub(hidden, text)


def _is_secret(name: str, value: str) -> bool:
    """Not a word such as `postgres`, nor a number such as a limit on tokens."""
    is_plain = (value.isalpha() and value.islower() and len(value) < 16) or value.isdecimal()
    return bool(_SECRET_NAME.search(name)) and len(value.strip()) >= _SHORTEST_SECRET and not is_plain


def _any_of(texts: list[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
