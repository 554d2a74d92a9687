"""Runs a check on a Windows that has no bash. cmd.exe would misread most of one, and pass where bash fails.

It takes plain commands, joined by `&&`, `||`, `;` or line ends, and gives them bash's meaning. It takes nothing else.
It is started as a program of its own, with the check as its argument, so it imports nothing of onplan's.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys

NEEDS_BASH = "it needs bash; install Git for Windows, which brings one"

_SPECIAL = r"""\s;&|<>()`$*?{}\[\]"'\\"""
# A backslash before a letter is kept, since here it can only be part of a path.
_PIECE = rf"""'([^']*)'|"((?:[^"\\$`]|\\[^\n])*)"|((?>[^{_SPECIAL}]|\\(?=[\w.]))++)"""
_TOKEN = rf"[ \t\r]+|\\\n|(?P<joint>&&|\|\||[;\n])|#.*|(?P<word>(?!~)(?>{_PIECE})++)"
_ASSIGNMENT = r"[A-Za-z_]\w*="
# bash's own words, and programs that mean something else on Windows.
_REFUSED = frozenset(
    """! . : if for while until case function time export source set unset eval exec trap alias read test command
    find sort timeout""".split()
)

Step = tuple[str, list[str]]  # what joins it to the one before, and its words


def steps_of(script: str) -> list[Step] | None:
    """None if it takes a real bash."""
    script, position = script.strip().removeprefix("set -e\n"), 0
    steps: list[Step] = [("\n", [])]
    while position < len(script):
        if not (token := re.compile(_TOKEN).match(script, position)):
            return None
        position = token.end()
        if token["word"]:
            steps[-1][1].append(_unquoted(token["word"]))
        elif token["joint"] and steps[-1][1]:
            steps.append((token["joint"], []))
        elif token["joint"] not in (None, "\n"):
            return None
    if not steps[-1][1] and steps.pop()[0] in ("&&", "||"):
        return None
    programs = (_split(words)[1] for _, words in steps)
    return steps if steps and all(words and words[0] not in _REFUSED for words in programs) else None


def run(script: str) -> int:
    """As under bash, a check of several lines ends at its first failure."""
    status, has_lines = 0, "\n" in script.strip()
    for joint, words in steps_of(script) or [("", ["exit", "127"])]:
        if status and has_lines and joint in (";", "\n"):
            break
        if joint == ("&&" if status else "||"):
            continue
        if words[0] == "exit":
            return int(words[1]) if words[1:] else status
        try:
            status = _run_one(*_split(words))
        except OSError as error:
            print(f"{words[0]}: {error}", flush=True)
            status = 1
    return status


def _unquoted(word: str) -> str:
    pieces = re.findall(_PIECE, word)
    return "".join(single + re.sub(r'\\([$`"\\])', r"\1", double) + bare for single, double, bare in pieces)


def _split(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """The variables that lead a command, and the rest."""
    first = next((index for index, word in enumerate(words) if not re.match(_ASSIGNMENT, word)), len(words))
    return {name: value for name, _, value in (word.partition("=") for word in words[:first])}, words[first:]


def _run_one(variables: dict[str, str], words: list[str]) -> int:
    name, *arguments = words
    if name == "cd":
        os.chdir(" ".join(arguments))
    elif name == "echo":
        print(*arguments, flush=True)
    if name in ("cd", "echo", "true", "false"):
        return int(name == "false")
    env = {**os.environ, **variables}
    spellings = [name + ending for ending in env.get("PATHEXT", "").split(os.pathsep)] + [name]
    if not (program := next(filter(None, (shutil.which(each, path=env.get("PATH")) for each in spellings)), None)):
        print(f"{name}: command not found", flush=True)
        return 127
    command = [os.path.abspath(program), *arguments]
    is_batch = program.lower().endswith((".cmd", ".bat"))  # such as npm. Windows hands its arguments to cmd
    return subprocess.run(" ".join(map(_for_cmd, command)) if is_batch else command, env=env, check=False).returncode


def _for_cmd(word: str) -> str:
    """A doubled quotation mark, unlike an escaped one, leaves cmd and the program agreed on what is quoted."""
    if re.fullmatch(r"[\w@+=:,./\\-]+", word):
        return word
    return '"' + re.sub(r'(\\*)("|\Z)', lambda found: found[1] * 2 + found[2] * 2, word) + '"'


if __name__ == "__main__":
    sys.exit(run(sys.argv[1]))
