"""The programs that a shell text calls, with the place of each word so that it can be edited."""

from __future__ import annotations

import os
import re
import sys

from onplan.core.record import Record
from onplan.evidence.runners.table import MAKES, PACKAGE_MANAGERS, SCRIPT_RUNNERS, SHELLS, TOOLS, program_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator, Sequence

_TOKEN = re.compile(
    r"""(?sx)
    (?P<blank> \\\r?\n | (?<![^\s;])\#[^\n]* )
  | (?P<heredoc> <<-?[ \t]*['"]?(?P<mark>\w+)['"]?.*?(?:\n[ \t]*(?P=mark)(?=\n|\Z)|\Z) )
  | (?P<redirection> (?:\d|&)?(?:>>?|<+)(?:&[\d-]+)? )
  | (?P<separator> && | \|\| | \|& | [;&|()\n] )
  | (?P<word> (?> "(?>\\.|[^"\\])*+" | '[^']*+' | `[^`]*+` | \$\((?>[^()]|\([^()]*+\))*+\) | \\[^\r\n]
                | [^\s;&|()<>"'\\`] )++ )
    """
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_KEYWORDS = frozenset("if then else elif do while until ! { } fi done esac".split())
# These run the program that a later word names. Some do so only with the given first argument.
_WRAPPERS = frozenset(
    "env command exec time timeout nice nohup xvfb-run npx pnpx bunx uvx corepack cross-env dotenv c8 nyc".split()
)
_WRAPPERS_WITH = {
    **dict.fromkeys("uv poetry pdm pipenv hatch rye pipx pixi conda coverage".split(), ("run",)),
    **dict.fromkeys(PACKAGE_MANAGERS, ("exec", "dlx", "x")),
}
_NAMES_A_PACKAGE = frozenset("--with --from --package -p --group --extra --spec --source --python".split())
_NAMES_A_FOLDER = frozenset(("--directory", "-C", "--chdir"))
_KNOWN = {*TOOLS, *PACKAGE_MANAGERS, *SCRIPT_RUNNERS, *MAKES, *SHELLS, *_WRAPPERS, *_WRAPPERS_WITH, "python"}
# These neither test anything nor read a runner's output for its meaning.
_IDLE = frozenset(
    "cd pushd popd echo printf tee cat tail head true : set export unset exit source . rm mkdir trap".split()
)


class Word(Record):
    text: str  # without its quotes
    raw: str
    start: int


class Call(Record):
    program: str  # behind any wrapper: its base name in lower case, or the module after `python -m`
    path: str  # the program as it is written
    words: Sequence[Word]  # its arguments
    folder: str
    is_piped: bool = False  # a file or another program takes its output, so that must not change
    is_final: bool = False  # nothing that matters runs after it
    source: str = "command"  # where it is written: "command", "package", "make" or "file"

    @property
    def arguments(self) -> list[str]:
        return [word.text for word in self.words]

    def has(self, *flags: str) -> bool:
        return any(word.text.partition("=")[0] in flags for word in self.words)

    def values(self, *flags: str) -> list[str]:
        """What follows each of these flags, after a space or an equals sign."""
        found = []
        for word, following in zip(self.arguments, [*self.arguments[1:], ""], strict=False):
            flag, equals, value = word.partition("=")
            if flag in flags:
                found.append(value if equals else following)
        return found

    def operands(self, valued: Container[str]) -> dict[int, str]:
        """The arguments that are neither flags nor the values of `valued` flags, by their position."""
        words = self.arguments
        return {
            index: word
            for index, word in enumerate(words)
            if not word.startswith("-") and not (index and words[index - 1] in valued)
        }


def calls_in(text: str, folder: str) -> list[Call]:
    """In order, and without those that are idle. It follows `cd`, and expands nothing."""
    calls: list[Call] = []
    outer: list[str] = []
    feeding = False
    for words, is_redirected, separator in _simple_commands(text):
        call = call_of(words, folder)
        if call and call.program in ("cd", "pushd"):
            targets = [target for target in call.arguments if not target.startswith("-")]
            if targets and "$" not in targets[0]:
                folder = os.path.normpath(os.path.join(folder, targets[0]))
        elif call and call.program not in _IDLE:
            if feeding:
                calls[-1] = calls[-1].replace(is_piped=True)
            calls.append(call.replace(is_piped=is_redirected))
        feeding = bool(calls) and separator in ("|", "|&") and (feeding or not call or call.program not in _IDLE)
        if separator == "(":
            outer.append(folder)
        elif separator == ")" and outer:
            folder = outer.pop()
    return calls


def words_in(text: str) -> list[Word]:
    return [word for words, _, _ in _simple_commands(text) for word in words]


def call_of(words: Sequence[Word], folder: str) -> Call | None:
    start = 0
    while start < len(words) and (words[start].text in _KEYWORDS or _ASSIGNMENT.match(words[start].raw)):
        start += 1
    if start == len(words):
        return None
    call = Call(program=_name(words[start].text), path=words[start].text, words=words[start + 1 :], folder=folder)
    return _unwrapped(call) or call


def quote(word: str) -> str:
    """`word` as one word of this system's shell."""
    if re.fullmatch(r"[\w@+=:,./-]+", word):
        return word
    return f'"{word}"' if sys.platform == "win32" else "'" + word.replace("'", "'\\''") + "'"


def _name(word: str) -> str:
    name = program_name(word)
    return "python" if re.fullmatch(r"(?:python|pypy|py)[\d.]*t?", name) else name


def _unwrapped(call: Call) -> Call | None:
    arguments = call.arguments
    if call.program == "python":
        for index, word in enumerate(arguments):
            if word == "-m":
                return call_of(call.words[index + 1 :], call.folder)
            if word == "-c" or word.endswith(".py"):
                break
        return None
    if call.program == "node":  # as in `node --experimental-vm-modules node_modules/jest/bin/jest.js`
        programs = (i for i, word in enumerate(arguments) if "node_modules" in word and program_name(word) in TOOLS)
        return next((call_of(call.words[index:], call.folder) for index in programs), None)
    verbs = _WRAPPERS_WITH.get(call.program, ())
    if call.program not in _WRAPPERS and next(iter(call.operands(_NAMES_A_FOLDER).values()), "") not in verbs:
        return None
    folder = call.folder
    for index, word in enumerate(arguments):
        before = arguments[index - 1] if index else ""
        if before in _NAMES_A_FOLDER:
            folder = os.path.normpath(os.path.join(folder, word))
        elif before not in _NAMES_A_PACKAGE and "=" not in word and (_name(word) in _KNOWN or word.endswith(".sh")):
            return call_of(call.words[index:], folder)
    return None


def _simple_commands(text: str) -> Iterator[tuple[list[Word], bool, str]]:
    """The words of each, whether its output goes to a file, and what ends it."""
    words: list[Word] = []
    is_redirected = is_target = False
    for token in _TOKEN.finditer(text):
        raw = token[0]
        if token["separator"]:
            yield words, is_redirected, raw
            words, is_redirected, is_target = [], False, False
        elif token["redirection"]:
            is_target = "&" not in raw[1:]
            is_redirected = is_redirected or (is_target and ">" in raw)
        elif token["word"]:
            if not is_target:
                unquoted = re.sub(r"""(?s)"((?:\\.|[^"\\])*)"|'([^']*)'""", r"\1\2", raw)
                words.append(Word(text=unquoted, raw=raw, start=token.start()))
            is_target = False
    yield words, is_redirected, ""
