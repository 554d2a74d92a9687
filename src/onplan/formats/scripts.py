"""Takes shell text apart into commands that can each run alone."""

from __future__ import annotations

import posixpath
from functools import lru_cache

from onplan.core.commands import program_of, programs, purpose_of
from onplan.formats import cues
from onplan.formats.matching import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_OTHER_PROGRAMS = frozenset(cues.OTHER_PROGRAMS.split())
_QUOTED_OR = r""""(?>\\.|[^"\\])*+"|'[^']*+'|"""
_REMARK = pattern(_QUOTED_OR + r"(?:^|\s)(#|→|—|<-|=>)")
_AND = pattern(_QUOTED_OR + r"\([^()]*+\)|(&&|\|\||;)")
_HEREDOC = pattern(r"<<-?\s*['\"]?(\w+)")
_OPENERS = ("if", "for", "while", "until", "case")
_BODIES = (" do ", " then ")
_CLOSERS = ("fi", "done", "esac", "}")
_SETTERS = ("export", "source", ".", "unset", "nvm", "conda", "eval")
# What follows one of these depends on it, and means something else without it.
_UNREPEATABLE = ("git stash", "git checkout", "git switch", "git clone", "git bisect", "ssh ")
_MOST_SETTINGS = 8


class Shell:
    """Follows the folder and the settings that the commands of one fence or paragraph build up."""

    def __init__(self) -> None:
        self._folder = "."
        self._settings: list[str] = []
        self._settled = "."  # the folder in which the settings leave the shell
        self._used = False  # whether a command has run since the last `cd`

    def commands(self, line: str) -> list[str]:
        """The commands of one line, each with the `cd` and settings that it needs. A chain of checks stays whole."""
        found: list[str] = []
        chained = False
        for link in _links(line):
            if self._prepare(link):
                chained = False
                continue
            is_check = bool(purpose_of(link))
            if chained and is_check:
                found[-1] += f" && {link}"
            elif link.partition(" ")[0] not in ("echo", "set", "popd", "sleep"):
                found.append(" && ".join([*self._prefix(), link]).replace(" & && ", " & ") if is_check else link)
                chained = is_check
            self._used = True
            if link.endswith("&") or link.startswith(_UNREPEATABLE):
                self._set(link)
        return found

    def _prepare(self, link: str) -> bool:
        first, _, rest = link.partition(" ")
        if first in ("cd", "pushd") and ";" not in rest and "&&" not in rest:
            self._enter(rest.strip())
        elif first in _SETTERS or ("=" in first and not rest) or "=$(" in first or first.startswith("$env:"):
            self._set(link)
        elif first == "popd":
            self._folder = "."
        else:
            return False
        return True

    def _enter(self, folder: str) -> None:
        # Writers start each `cd` from the project, unless it climbs or follows another at once.
        base = self._folder if folder.startswith("..") or not self._used else "."
        is_root = folder == "-" or "rev-parse --show-toplevel" in folder
        self._folder = "." if is_root else posixpath.normpath(posixpath.join(base, folder or "~"))[:500]
        self._used = False

    def _set(self, link: str) -> None:
        """A setting may name a file, so the folder in which it was made stays before it."""
        settings = [*self._prefix(), link]
        self._settings = settings if len(settings) < _MOST_SETTINGS else ["..."]
        self._settled = self._folder

    def _prefix(self) -> list[str]:
        if self._folder == self._settled:
            return self._settings
        climb = [".." for name in self._settled.split("/") if name != "."]
        return [*self._settings, f"cd {posixpath.join(*climb, self._folder)}"]


def starts_like_command(text: str) -> bool:
    for word in text.lstrip("(").split(None, 6):
        if "=" not in word or not word.partition("=")[0].isupper():
            return is_program(word)
    return False


@lru_cache(maxsize=4096)
def is_program(word: str) -> bool:
    name = program_of(word)
    is_script = word.startswith(("./", "bin/")) or (word.endswith(".sh") and "/" in word)
    return name in _OTHER_PROGRAMS or name in programs() or is_script


def statements(code: str) -> Iterator[tuple[str, str]]:
    """Each statement of a script, with the comments beside it. Of a longer construct, only how it opens."""
    lines = [line.strip() for line in code.replace("\r\n", "\n").replace("\\\n", " ").split("\n")]
    if any(line.startswith("$ ") for line in lines):
        lines = [line[2:] for line in lines if line.startswith("$ ")]
    rest = iter(lines)
    above = ""
    for line in rest:
        line, remark = _without_remark(line)
        if not line:
            above = remark
            continue
        while line.endswith(("&&", "|")) and len(line) < 2000 and (more := next(rest, "")):
            line += " " + _without_remark(more)[0]
        if _skips_body(line, rest):
            line += " ..."
        yield " ".join(line.split()) if '"' not in line and "'" not in line else line, f"{above}, {remark}"
        above = ""


def _without_remark(line: str) -> tuple[str, str]:
    if len(line) < 2000 and any(map(line.__contains__, "#→—<=")):
        for found in _REMARK.finditer(line):
            if found[1]:
                return line[: found.start()].rstrip(), line[found.end() :]
    return line, ""


def _skips_body(line: str, rest: Iterator[str]) -> bool:
    """Passes the further lines of a here-document, a quotation, a loop or a function, if `line` opens one."""
    if "<<" in line and (heredoc := _HEREDOC.search(line)):
        next((later for later in rest if later == heredoc[1]), None)
        return True
    for quote, other in ('"', "'"), ("'", '"'):
        if _is_open(line, quote) and other not in line.partition(quote)[0]:
            next((later for later in rest if _is_open(later, quote)), None)
            return True
    depth = _nesting(line)
    opened = depth > 0
    while depth > 0 and (later := next(rest, None)) is not None:
        depth += _nesting(later)
    return opened


def _is_open(line: str, quote: str) -> bool:
    return (line.count(quote) - line.count("\\" + quote)) % 2 == 1


def _nesting(line: str) -> int:
    words = line.replace(";", " ").split() or [""]
    opens = words[0] in _OPENERS or words[-1] in ("{", "(", "do")
    closes = words[0] in (*_CLOSERS, ")") or (opens and words[-1] in _CLOSERS)
    return int(opens) - int(closes)


def _links(line: str) -> list[str]:
    """The links of a chain. A line with `||`, a loop or a condition is one link: its parts decide for each other."""
    if ("&&" not in line and ";" not in line) or len(line) > 2000 or line.partition(" ")[0] in (*_OPENERS, "{"):
        return [line]
    cuts = [found for found in _AND.finditer(line) if found[1]]
    if any(found[1] == "||" or line.startswith(_BODIES, found.end()) for found in cuts):
        return [line]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(line)]
    return [link for start, end in zip(starts, ends, strict=True) if (link := line[start:end].strip())]
