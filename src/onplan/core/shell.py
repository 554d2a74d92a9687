"""The words of the simple commands in a shell line. This is no parser: it expands and runs nothing."""

from __future__ import annotations

import re

from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator

_HEREDOC = r"(?ms)<<-?[ \t]*['\"]?(\w+)['\"]?([^\n]*)\n.*?(?:^[ \t]*\1$|\Z)"
_TOKEN = r"""(?s)(?<!\S)#[^\n]*|>>?|[;&|()`\n]|(?>"(?>\\.|[^"\\])*+"|'[^']*+'|\\.|[^\s;&|()`>"'\\])++"""
_WRAPPERS = frozenset(
    "env sudo command exec time nohup timeout nice setsid xargs uv uvx pipx poetry py python "
    "if then else do while until ! {".split()
)
_SHELLS = frozenset("sh bash zsh dash eval script pwsh powershell".split())


class Command(Record):
    program: str  # its base name, in lower case
    arguments: list[str]
    redirections: list[str]


def simple_commands(line: str, programs: Container[str], depth: int = 3) -> Iterator[Command]:
    """Behind a wrapper such as `env` or `sudo`, the program is the first word that is one of `programs`."""
    words: list[str] = []
    targets: list[str] = []
    redirected = False
    text = re.sub(_HEREDOC, r"\2", line) if "<<" in line else line
    for token in (*re.findall(_TOKEN, text.replace("\\\n", " ")), ";"):
        if token in ";&|()`\n":
            command = _command(words, targets, programs)
            yield command
            if depth and command.program in _SHELLS:
                for script in [" ".join(command.arguments)] if command.program == "eval" else command.arguments:
                    yield from simple_commands(script, programs, depth - 1)
            words, targets = [], []
        elif not token.startswith((">", "#")):
            (targets if redirected else words).append(_unquoted(token))
        redirected = token.startswith(">")


def _unquoted(token: str) -> str:
    return token[1:-1] if token[0] == token[-1] in "'\"" else token.replace('"', "").replace("'", "")


def _command(words: list[str], targets: list[str], programs: Container[str]) -> Command:
    wrapped = False
    for index, word in enumerate(words):
        name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
        if name.rstrip("0123456789.") in _WRAPPERS:
            wrapped = True
        elif "=" not in word and (not wrapped or name in programs or name in _SHELLS):
            return Command(program=name, arguments=words[index + 1 :], redirections=targets)
    return Command(program="", arguments=words, redirections=targets)
