"""The tool guard: it denies only what would plainly defeat onplan.

It does not try to understand shell. It looks at the words of simple commands; content hashes remain
the authority.
"""

from __future__ import annotations

import re

from onplan.core.text import TAG

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

SLASH_COMMANDS = ("approve", "skip", "accept", "park", "archive")
PERSON_ONLY = (*SLASH_COMMANDS, "uninstall", "repair", "hook")

_HEREDOC = r"(?ms)<<-?[ \t]*['\"]?(\w+)['\"]?([^\n]*)\n.*?(?:^\s*\1$|\Z)"
_TOKEN = r"""(?s)(?<!\S)#[^\n]*|>>?|[;&|()`\n]|(?:"(?:\\.|[^"\\])*+"|'[^']*+'|\\.|[^\s;&|()`>"'\\])++"""
_WRAPPERS = frozenset(
    "env sudo command exec time nohup timeout nice setsid xargs uv uvx pipx poetry py python "
    "if then else do while until ! {".split()
)
_SHELLS = frozenset(["sh", "bash", "zsh", "dash", "eval", "script", "pwsh", "powershell"])
_HOSTS = frozenset(["claude", "codex", "gemini", "copilot"])
_WRITERS = frozenset(
    "rm rmdir mv unlink truncate shred tee chmod chown ln dd sqlite3 del rd remove-item trash".split()
)
_DEPTH = 3


def ask_a_person(verb: str) -> str:
    way = f"`/onplan:{verb}` here, or `onplan {verb}`" if verb in SLASH_COMMANDS else f"`onplan {verb}`"
    return (
        f"only a person may {verb}, with {way} in their own terminal. "
        'To ask: onplan pause waiting_user -m "what you need and why"'
    )


def slash_command(prompt: str) -> tuple[str, str] | None:
    """The verb and arguments of `/onplan:VERB ARGUMENTS`."""
    prompt = prompt.strip()
    if not prompt.startswith(("/onplan", "$onplan")) or prompt[7:8] not in (":", "-", " "):
        return None
    verb, *arguments = prompt[8:].split(None, 1) or [""]
    return verb, "".join(arguments)


def onplan_calls(command: str) -> list[tuple[str, str]]:
    """The verb and first argument of each onplan command in a shell line."""
    if "onplan" not in command:
        return []
    return [
        (words[1], "".join(words[2:3]))
        for words, _ in _simple_commands(command, _DEPTH)
        if len(words) > 1 and words[0] == "onplan"
    ]


def deny_command(command: str, hook_files: Sequence[str], *, has_ledger: bool) -> str:
    """Why a shell command is denied, or nothing."""
    for words, targets in _simple_commands(command, _DEPTH):
        program, verb = (*words, "", "")[:2]
        if program == "onplan" and verb in PERSON_ONLY and not {"-h", "--help"} & set(words):
            return f"{TAG} Denied: {ask_a_person(verb)}"
        if program in _HOSTS and (reason := "".join(map(deny_prompt, words))):
            return reason
        if has_ledger and _cleans_ignored_files(words):
            return f"{TAG} Denied: this would delete onplan's ledger. With git clean, add: -e /.onplan"
        for path in (*targets, *_written_paths(words)):
            if reason := deny_change(path, hook_files):
                return reason
    return ""


def deny_prompt(prompt: str) -> str:
    """Why an agent may not send or schedule `prompt`, or nothing."""
    verb, _ = slash_command(prompt) or ("", "")
    return f"{TAG} Denied: {ask_a_person(verb)}" if verb in SLASH_COMMANDS else ""


def deny_change(path: str, hook_files: Sequence[str]) -> str:
    """Why the file or folder at `path` may not be changed, or nothing."""
    path = "/" + path.replace("\\", "/").rstrip("/*")
    inner = path.rpartition("/.onplan/worktrees/")[2]  # the runner's work trees hold ordinary code
    if "/.onplan/" in f"{inner}/" or "/state/onplan/" in f"{inner}/":
        return (
            f"{TAG} Denied: only onplan writes its state. Use its commands; `onplan status` shows the plan."
        )
    if any(path.endswith((f"/{name}", "/" + name.partition("/")[0])) for name in hook_files):
        return f"{TAG} Denied: onplan's hooks are set there, and a plan is under way. Ask the person to change it."
    return ""


def _written_paths(words: Sequence[str]) -> Sequence[str]:
    program, arguments = "".join(words[:1]), words[1:]
    if program == "git" and arguments[:1] in (["rm"], ["mv"]):
        return arguments
    if program == "cp":
        return arguments[-1:]
    in_place = program in ("sed", "perl") and any(re.match(r"-\w*i|--in-place", each) for each in arguments)
    deleting = program == "find" and "-delete" in arguments and not {"-not", "!", "-prune"} & set(arguments)
    reading = program == "sqlite3" and "-readonly" in arguments
    return arguments if (program in _WRITERS and not reading) or in_place or deleting else ()


def _cleans_ignored_files(words: Sequence[str]) -> bool:
    if words[:1] != ["git"] or any(".onplan" in each for each in words):
        return False
    flags = "".join(each[1:] for each in words if each.startswith("-") and not each.startswith("--"))
    if words[1:2] == ["stash"]:
        return "a" in flags or "--all" in words
    everywhere = all(each.startswith("-") or each in (".", ":/") for each in words[2:])
    dry = "n" in flags or "--dry-run" in words
    return words[1:2] == ["clean"] and "x" in flags.lower() and everywhere and not dry


def _simple_commands(command: str, depth: int) -> Iterator[tuple[list[str], list[str]]]:
    """Each command's words, from its program on, and the targets of its redirections."""
    words: list[str] = []
    targets: list[str] = []
    redirected = False
    text = re.sub(_HEREDOC, r"\2", command) if "<<" in command else command
    for token in (*re.findall(_TOKEN, text.replace("\\\n", " ")), ";"):
        if token in ";&|()`\n":
            words = _from_program(words)
            yield words, targets
            if depth and words and words[0] in _SHELLS:
                for script in (" ".join(words[1:]),) if words[0] == "eval" else words[1:]:
                    yield from _simple_commands(script, depth - 1)
            words, targets = [], []
        elif not token.startswith((">", "#")):
            plain = token[1:-1] if token[0] == token[-1] in "'\"" else token.replace('"', "").replace("'", "")
            (targets if redirected else words).append(plain)
        redirected = token.startswith(">")


def _from_program(words: list[str]) -> list[str]:
    wrapped = False
    for index, each in enumerate(words):
        name = each.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
        known = name == "onplan" or name in _SHELLS | _WRITERS | _HOSTS | {"git", "sed", "find", "cp"}
        if name.rstrip("0123456789.") in _WRAPPERS:
            wrapped = True
        elif "=" not in each and (known or not wrapped):
            return [name, *words[index + 1 :]]
    return []
