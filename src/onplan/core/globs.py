"""The globs of `Protect`, `Scope` and `Forbid`, on paths relative to the work tree.

As in a `.gitignore`: a pattern with no slash matches at any depth, and a folder covers all inside it.
(The glob libraries take longer to import than a hook may run.)
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

_TOKEN = r"\*\*/|\*+|\[!?\w[\w.-]*\]|."
_WILDCARDS = {"**/": "(?:.*/)?", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")", ",": "|"}


def matcher(globs: Iterable[str], folder: str = "") -> Callable[[str], bool]:
    """A test for paths. The last glob that fits decides, and one that starts with `!` excludes.

    The globs of a plan that belongs to a package start from its `folder`, or are written out from the root.
    """
    rules = [(not glob.startswith("!"), _compile(_from_root(glob.removeprefix("!"), folder))) for glob in globs][::-1]
    return lambda path: next((wanted for wanted, pattern in rules if pattern.fullmatch(path)), False)


def _from_root(glob: str, folder: str) -> str:
    glob = glob.replace("\\", "/")
    if not folder or f"{glob.lstrip('./')}/".startswith(f"{folder}/"):
        return glob
    if "/" not in glob.rstrip("/") and glob.strip("./"):
        return f"{folder}/**/{glob}"
    from posixpath import normpath

    return f"/{normpath(f'{folder}/{glob}')}".removesuffix("/.")


def _compile(glob: str) -> re.Pattern[str]:
    glob = glob.rstrip("/")
    if glob in ("", "."):
        return re.compile(".*", re.DOTALL)
    anywhere = "" if "/" in glob else "(?:.*/)?"
    glob = re.sub(r"(\*\*/)+", "**/", glob.removeprefix("./").lstrip("/"))
    has_choices = re.fullmatch(r"[^{},]*(\{[^{}]*\}[^{},]*)+", glob) is not None
    body = "".join(_translate(token, has_choices) for token in re.findall(_TOKEN, glob))
    return re.compile(f"{anywhere}{body}(?:/.*)?", re.DOTALL)


def _translate(token: str, has_choices: bool) -> str:
    if token in _WILDCARDS and (has_choices or token not in "{},"):
        return _WILDCARDS[token]
    if token.startswith("**"):
        return ".*"
    if len(token) == 1:
        return re.escape(token)
    from fnmatch import translate

    # `[id]` is a character class to a shell and a folder name to a web framework.
    one_of = translate(token).removesuffix("\\Z").removesuffix("\\z")
    return f"(?:{one_of}|{re.escape(token)})"


def landmark(glob: str) -> str:
    """The longest plain text that every path matching `glob` contains; it may be empty."""
    runs = re.findall(r"[A-Za-z0-9_.-]+", re.sub(r"\{.*\}|\[.*\]", "*", glob.removeprefix("./")))
    return max(runs, key=len, default="")
