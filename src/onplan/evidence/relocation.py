"""Points what names one checkout of a project at another."""

from __future__ import annotations

import os
import re

from onplan.evidence.quoting import quote_at_end, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

SITE_VARIABLE = "ONPLAN_PYTHON_SITE"  # the folder that must stay on PYTHONPATH, with a separator after it
_ENVIRONMENTS = (".venv", "venv", "node_modules")
_MARKS_OF_ENVIRONMENTS = ("pyvenv.cfg", "conda-meta")

_QUOTES = r"""["']*"""
_HOME = r"(?:~|\$HOME|\$\{HOME\})"
_BEFORE_A_PATH = r"(?:^|[\s=:;(|&<>,\[{`]|\s-[A-Za-z]|file://)\Z"
_AFTER_A_PATH = rf"(?={_QUOTES}(?:[/\s:;)|&<>,\]}}`]|\Z)|\\[\n\"])"
_PYTHONPATH = r"(?m)(?:^|[;&|(]|\b(?:export|env|then|do))[ \t]*(?:\w+=\S*[ \t]+)*PYTHONPATH=(?!~)"


def inside(path: str, checkout: str) -> str | None:
    """The way from `checkout` to the absolute `path`, or None if that lies elsewhere."""
    folder = os.path.join(os.path.normpath(path), "")
    roots = (root + os.sep for root in _both_ways([checkout]))
    return next((folder.removeprefix(root).rstrip(os.sep) for root in roots if folder.startswith(root)), None)


def moved(path: str, checkout: str, tree: str) -> str:
    """The place in `tree` that matches `path` in `checkout`. Any other path is returned as it is."""
    inner, own = inside(path, checkout), inside(path, tree)
    if inner is None or (own is not None and len(own) < len(inner)) or _stays_behind(inner, checkout, tree):
        return path
    return os.path.normpath(os.path.join(tree, inner))


def relocated(script: str, checkouts: Iterable[str], tree: str) -> str:
    """`script`, with its absolute paths into `checkouts` leading into `tree`."""
    bare, own = re.sub(r"""["'\\]""", "", script), _both_ways([tree])
    named = [path for path in _both_ways([*checkouts, tree]) if os.path.basename(path).replace("'", "") in bare]
    if set(named).difference(own):
        pattern = "(?:" + "|".join(f"({_spelling(path)})" for path in named) + ")" + _AFTER_A_PATH

        def replacement(match: re.Match[str]) -> str:
            checkout = named[(match.lastindex or 1) - 1]
            return match[0] if checkout in own else _moved(match, checkout, tree)

        script = re.sub(pattern, replacement, script)
    return re.sub(_PYTHONPATH, _keeping_our_site, script) if "PYTHONPATH=" in script else script


def _stays_behind(inner: str, checkout: str, tree: str) -> bool:
    """Whether the path `inner`, in `checkout`, leads into an installed environment that `tree` lacks."""
    folder = ""
    for name in inner.replace(os.sep, "/").split("/"):
        folder = os.path.join(folder, name)
        marks = (os.path.join(checkout, folder, mark) for mark in _MARKS_OF_ENVIRONMENTS)
        if name and (name in _ENVIRONMENTS or any(map(os.path.exists, marks))):
            return not os.path.exists(os.path.join(tree, folder))
    return False


def _both_ways(checkouts: Iterable[str]) -> list[str]:
    """Each with and without its links resolved. The longest is first, since one checkout may lie inside another."""
    paths = {form(path) for path in checkouts if path for form in (os.path.abspath, os.path.realpath)}
    return sorted((path for path in paths if os.path.basename(path)), key=lambda path: (-len(path), path))


def _spelling(path: str) -> str:
    """A pattern for `path`, however it is quoted."""

    def letters(text: str) -> str:
        return "".join(rf"{_QUOTES}\\?{re.escape(letter)}" for letter in text)

    home, path = (each.replace(os.sep, "/") for each in (os.path.expanduser("~"), path))
    in_full = re.escape(path[0]) + letters(path[1:])
    return f"{in_full}|{_HOME}{letters(path.removeprefix(home))}" if f"{path}/".startswith(f"{home}/") else in_full


def _moved(match: re.Match[str], checkout: str, tree: str) -> str:
    before, after = match.string[: match.start()], match.string[match.end() :]
    opened = quote_at_end(before)
    is_opening = before.endswith(('"', "'")) and opened != ""
    if not (is_opening or re.search(_BEFORE_A_PATH, before[-8:])) or (is_opening and re.match(r" [^\s&|;]", after)):
        return match[0]  # part of a longer name
    inner = re.split(r"[\s:;)|&<>`]", re.sub(r"""["']""", "", after), maxsplit=1)[0].lstrip("/")
    if inner.partition("/")[0] == ".." or _stays_behind(inner, checkout, tree):
        return match[0]
    text, left_open = quoted(tree.replace(os.sep, "/"), opened), quote_at_end(before + match[0])
    return text if left_open == opened else text + opened + left_open


def _keeping_our_site(match: re.Match[str]) -> str:
    if quote_at_end(match.string[: match.end()]):
        return match[0]
    return f'{match[0]}"${{{SITE_VARIABLE}-}}"'
