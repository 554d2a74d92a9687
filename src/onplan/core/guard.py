"""The tool guard: it denies only what would plainly defeat onplan.

It does not try to understand shell. It looks at the words of simple commands; content hashes remain
the authority. The shell guard is made from the names below, so a rule that needs a new word takes it from there.
"""

from __future__ import annotations

import re
from posixpath import normpath

from onplan.core.shell import Command, simple_commands
from onplan.core.text import TAG

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

PROGRAM = "onplan"
SLASHES, BEFORE_VERB = "/$", ": -"  # what may stand on either side of it in a slash command
STATE_FOLDERS = (".onplan", "state/onplan")
# The verbs by which git sweeps a whole work tree, each with the argument that it needs for that.
SWEEPS = {"stash": "", "clean": "", "reset": "--hard", "checkout": ".", "restore": "."}

SLASH_COMMANDS = ("approve", "skip", "accept", "answer", "park", "archive")
PERSON_ONLY = (*SLASH_COMMANDS, "uninstall", "notify", "repair", "hook")
# What a host may let the agent run unasked. None is a person's, or starts anything that no approval lists.
AGENTS_OWN = ("next", "start", "note", "done", "pause", "resume", "status", "log", "verify", "init")

_HOSTS = frozenset("claude codex gemini copilot pi opencode openclaw cursor-agent kiro-cli".split())
_WRITERS = frozenset("rm rmdir mv unlink truncate shred tee chmod chown ln dd sqlite3 del rd remove-item trash".split())
_PROGRAMS = _HOSTS | _WRITERS | {"onplan", "git", "sed", "perl", "find", "cp", "node"}
_READERS = frozenset("cat head tail grep rg wc ls less bat nl cd echo sed awk jq diff git onplan".split())
# The variables tell an agent's board, which has no actions, from a person's.
_CHANGES_VARIABLES = r"(?i)(?<![\w.-])(?:(?:env|unset|export|declare|typeset|sudo|exec)[\s:]|[a-z_]\w*=)"
_SCRIPTED_WRITE = (
    r"""\b(?:rmtree|unlink|remove|rename|rmSync|unlinkSync|writeFileSync|open(?=\([^,)]*,\s*\\?["'][wa])"""
    r"""|Path(?=\([^)]*\)\.(?:unlink|write|rename)))\(\s*\\?["']([^"'\\]+)"""
)


def ask_a_person(verb: str) -> str:
    here = f"`/onplan:{verb}` (or `$onplan:{verb}`) here, or " if verb in SLASH_COMMANDS else ""
    return (
        f"only a person may {verb}, with {here}`onplan {verb}` in their own terminal. "
        'To ask: onplan pause waiting_user -m "what you need and why"'
    )


def slash_command(prompt: str) -> tuple[str, str] | None:
    """The verb and arguments of `/onplan:VERB ARGUMENTS`."""
    prompt = prompt.strip()
    if not prompt.startswith(tuple(f"{slash}{PROGRAM}{gap}" for slash in SLASHES for gap in BEFORE_VERB)):
        return None
    verb, *arguments = prompt[len(f"/{PROGRAM}:") :].split(None, 1) or [""]
    return verb, "".join(arguments)


def onplan_calls(line: str) -> list[tuple[str, str]]:
    """The verb and first argument of each onplan command in a shell line."""
    commands = simple_commands(line, _PROGRAMS) if PROGRAM in line else ()
    return [
        (command.arguments[0], "".join(command.arguments[1:2]))
        for command in commands
        if command.program == PROGRAM and command.arguments
    ]


def is_agents_own(line: str) -> bool:
    """Whether a line is one of the agent's own commands, and nothing more, both to bash and to PowerShell."""
    quotes = "\u2018-\u201e\0-\x1f\x7f"  # PowerShell ends a string at the first, and a terminal acts on the rest
    word = rf"""[A-Za-z0-9_./:=-]+|"(?:[^"$`!\\{quotes}]|!(?=[ "]))*"|'[^'{quotes}]*'"""
    return bool(re.fullmatch(rf"{PROGRAM} (?:{'|'.join(AGENTS_OWN)})(?: +(?:{word}))* *", line))


def deny_command(line: str, hook_files: Sequence[str], holds_hooks: Callable[[str], bool] | None = None) -> str:
    """Why a shell line is denied, or nothing. `holds_hooks` looks into a folder that only has the name of theirs."""
    folder, listed = "", list[str]()
    for command in simple_commands(line, _PROGRAMS):
        first = "".join(command.arguments[:1])
        if command.program == PROGRAM and first in PERSON_ONLY and not {"-h", "--help"} & {*command.arguments}:
            return f"{TAG} Denied: {ask_a_person(first)}"
        if command.program == PROGRAM and first == "board" and re.search(_CHANGES_VARIABLES, line):
            return f"{TAG} Denied: only a person may open a board that can decide. Run a plain `onplan board`."
        if command.program in _HOSTS and (reason := "".join(map(deny_prompt, command.arguments))):
            return reason
        if command.program == "cd":
            folder = f"{first}/"
        if command.program in _WRITERS and "xargs" in line:
            command.arguments += listed
        listed = _searched(command.arguments) if command.program in ("find", "ls") else []
        for path in (*command.redirections, *_written_paths(command)):
            whole = path if path.startswith(("/", "~", "$")) else folder + path
            if reason := deny_change(whole, hook_files, holds_hooks):
                return reason
    return ""


def only_reads(line: str) -> bool:
    """Whether a shell line plainly changes no file."""
    return all(
        (command.program in _READERS or not (command.program or command.arguments))
        and set(command.redirections) <= {"/dev/null"}
        and not _written_paths(command)
        and not {"apply", "inplace"} & set(command.arguments)
        for command in simple_commands(line, _PROGRAMS)
    )


def swept_by(line: str) -> set[str]:
    """Which files a shell line sweeps from the whole work tree: "modified", "untracked" or "ignored" ones."""
    commands = simple_commands(line, _PROGRAMS) if "git" in line else ()
    return {kind for command in commands if command.program == "git" for kind in _swept(command.arguments)}


def _swept(arguments: Sequence[str]) -> list[str]:
    verb, *rest = _after_git_options(arguments) or [""]
    if verb not in SWEEPS or SWEEPS[verb] not in ("", *rest):
        return []
    flags = "".join(each[1:] for each in rest if each.startswith("-") and not each.startswith("--"))
    values = {rest[at + 1] for at, each in enumerate(rest[:-1]) if each in ("-e", "--exclude", "-m", "--message")}
    operands = {each for each in rest if not each.startswith("-")} - values
    if verb == "stash" and operands <= {"push", "save", "."}:
        everything = "a" in flags or "--all" in rest
        untracked = everything or "u" in flags or "--include-untracked" in rest
        return ["modified", *(["untracked"] if untracked else []), *(["ignored"] if everything else [])]
    if verb == "clean" and operands <= {".", ":/"} and "n" not in flags and "--dry-run" not in rest:
        return ["ignored"] if "X" in flags else ["untracked", "ignored"] if "x" in flags else ["untracked"]
    return ["modified"] if SWEEPS[verb] else []


def _after_git_options(arguments: Sequence[str]) -> Sequence[str]:
    while arguments and arguments[0].startswith("-"):
        arguments = arguments[2 if arguments[0] in ("-C", "-c") else 1 :]
    return arguments


def deny_prompt(prompt: str) -> str:
    """Why an agent may not send or schedule `prompt`, or nothing."""
    verb, _ = slash_command(prompt) or ("", "")
    return f"{TAG} Denied: {ask_a_person(verb)}" if verb in SLASH_COMMANDS else ""


def deny_change(path: str, hook_files: Sequence[str], holds_hooks: Callable[[str], bool] | None = None) -> str:
    """Why the file or folder at `path` may not be changed, or nothing."""
    given = path.replace("\\", "/").rstrip("/*")
    path = normpath(f"/{given}")
    inner = path.rpartition("/.onplan/worktrees/")[2]  # the runner's work trees hold ordinary code
    if any(f"/{name}/" in f"{inner}/" for name in STATE_FOLDERS):
        return f"{TAG} Denied: only onplan writes its state. Use its commands; `onplan status` shows the plan."
    parent, _, name = path.rpartition("/")
    is_their_folder = name in hook_folders(hook_files) and (
        not parent or given.startswith(("/", "~", "$")) or (holds_hooks and holds_hooks(given))
    )
    if is_their_folder or path.endswith(tuple(f"/{name}" for name in hook_files)):
        return f"{TAG} Denied: onplan's hooks are set there, and a plan is under way. Ask the person to change it."
    return ""


def hook_folders(hook_files: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(name.partition("/")[0] for name in hook_files))


def _written_paths(command: Command) -> Sequence[str]:
    program, arguments = command.program, command.arguments
    if program == "git":
        verb, *paths = _after_git_options(arguments) or [""]
        return paths if verb in ("rm", "mv", "checkout", "restore") else ()
    if program in ("cp", "mv") and arguments:
        *sources, target = arguments
        into = [f"{target}/{source.rpartition('/')[2]}" for source in sources]
        looks_like_a_file = "." in target.rstrip("/").rpartition("/")[2][1:]
        return [*into, *(sources if program == "mv" else ()), *([target] if looks_like_a_file else ())]
    if program in ("", "node"):  # a one-line script
        return re.findall(_SCRIPTED_WRITE, " ".join(arguments)) if arguments else ()
    if program == "find":
        return _searched(arguments) if ({"-delete"} | _WRITERS) & set(arguments) else ()
    in_place = program in ("sed", "perl") and any(re.match(r"-\w*i|--in-place", each) for each in arguments)
    reading = program == "sqlite3" and "-readonly" in arguments
    return arguments if (program in _WRITERS and not reading) or in_place else ()


def _searched(arguments: list[str]) -> list[str]:
    """What a `find` names, unless it names it to leave it out."""
    return [] if {"-not", "!", "-prune"} & set(arguments) else arguments
