"""Whether a command is known to test, build, lint or type-check. What is not understood is not allowed."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from onplan.core import known_commands as known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator

    from onplan.core.known_commands import Purpose

_LONGEST = 2000
_STRONGEST_FIRST: tuple[Purpose, ...] = ("test", "types", "lint", "build")
# Unlike the reader in `shell`, which skips what it cannot follow, this leaves a lone character that spoils the line.
_TOKEN = r"""#.*|&&|\|\|?|[12]?>&[12]|[12&]?>>?|(?:"[^"\\`]*"|'[^']*'|[^\s;&|()<>`"'\\])+|[^ \t]"""
_SPOILERS = frozenset(("||", "&", "<", "`", '"', "'", "\\"))
_JOINERS = frozenset(("&&", "|", ";", "\n", "(", ")"))
_SCRATCH = ("/dev/null", "/dev/stderr", "/tmp/")
_REWRITING_VARIABLES = ("UPDATE", "BLESS", "OVERWRITE", "RECORD", "REGEN")
_INTERPRETERS = ("node", "tsx", "php", "bash", "sh")
_ENVIRONMENTS = ("unit", "integration", "flake8", "pylint", "typing", "type", "types")
_HAZARDS = frozenset(known.HAZARDS.split())
_VALUED = frozenset(known.VALUED.split())


@lru_cache(maxsize=4096)
def purpose_of(command: str) -> Purpose | None:
    """Every part of a compound command must be allowed, or be glue. It is named for its strongest part."""
    parts = _parts(command)
    found: set[Purpose] = set()
    stops_at_failure = False
    for joiner, words in parts:
        if joiner in (";", "\n") and found and not stops_at_failure:
            return None  # an earlier failure would be lost
        if joiner == "|":
            if not found or not _is_filter(words):
                return None
        elif _is_glue(words):
            stops_at_failure = stops_at_failure or (words[0] == "set" and "e" in words[1])
        elif purpose := _purpose(words):
            found.add(purpose)
        else:
            return None
    return _strongest(found)


def outside_paths(command: str) -> list[str]:
    """The absolute paths in a command, and a `cd` above its start: they tie it to one machine's folders."""
    paths = []
    moved = False
    for _, words in _parts(command):
        if words[0] == "cd" and not moved:
            moved = True
            paths += [word for word in words[1:] if word.startswith("..")]
        values = (_unquoted(word.rpartition("=")[2]) for word in words)
        paths += [value for value in values if _is_absolute(value)]
    return paths


@cache
def programs() -> frozenset[str]:
    """The first word of every allowed command."""
    tables = (*known.TOOLS.values(), known.LAUNCHERS, known.SCRIPT_RUNNERS, known.TARGET_RUNNERS)
    return frozenset(name for table in tables for name in _entries(table))


def program_of(word: str) -> str:
    """The tool that a word starts: `pytest` for `.venv/bin/pytest`. A project's own script keeps its path."""
    folder, _, name = word.rpartition("/")
    if folder and not folder.endswith("bin") and name not in ("gradlew", "mvnw", "manage.py", "artisan"):
        return word
    return "python" if name.rstrip("0123456789.") in ("python", "py") else name


def _parts(command: str) -> list[tuple[str, list[str]]]:
    """The words of each simple command, with the operator before it. Empty unless all is understood."""
    if len(command) > _LONGEST or "$(" in command or command.count("(") != command.count(")"):
        return []
    parts: list[tuple[str, list[str]]] = [("", [])]
    tokens = iter(re.findall(_TOKEN, command.replace("\\\n", " ").strip()))
    for token in tokens:
        joiner, words = parts[-1]
        if token in _SPOILERS or (token == "(" and words) or (token in ("&&", "|") and not words and joiner != ")"):
            return []
        if token in _JOINERS:
            if words:
                parts.append((token, []))
            elif joiner == ")":
                parts[-1] = (token, [])
        elif token.endswith(">"):
            if not _is_scratch(next(tokens, "")):
                return []
        elif token[0] != "#" and token.lstrip("12") not in (">&1", ">&2"):
            if joiner == ")":
                return []
            words.append(token)
    if parts[-1] in (("&&", []), ("|", [])):
        return []
    return [part for part in parts if part[1]]


def _is_absolute(word: str) -> bool:
    return (word.startswith(("/", "~", "$HOME")) and not _is_scratch(word)) or word[1:3] in (":/", ":\\")


def _is_scratch(path: str) -> bool:
    return path.startswith(_SCRATCH) and ".." not in path


def _is_filter(words: list[str]) -> bool:
    if words[0] == "tee":
        return all(word == "-a" or _is_scratch(word) for word in words[1:])
    return words[0] in known.FILTERS.split() and not any(word in ("-f", "-F") or "--pre" in word for word in words)


def _is_glue(words: list[str]) -> bool:
    first, *rest = words
    if first == "cd":
        return len(rest) == 1 and not _is_placeholder(rest[0]) and not rest[0].startswith("/tmp")
    if first in ("source", "."):
        return len(rest) == 1 and rest[0].endswith("/bin/activate")
    if first == "set":
        return bool(rest) and all(word == "pipefail" or (word[0] == "-" and not word.strip("-euxo")) for word in rest)
    return first in ("echo", "unset") or all(map(_is_setting, rest if first == "export" else words))


def _is_setting(word: str) -> bool:
    name, equals, value = word.partition("=")
    if not equals or not name.isidentifier() or any(part in name.upper() for part in _REWRITING_VARIABLES):
        return False
    if any(option.partition("=")[0] in _HAZARDS for option in _unquoted(value).split()):  # as in PYTEST_ADDOPTS
        return False
    return not _is_placeholder(value.replace("$PWD", "").replace(f"${name}", ""))


def _is_placeholder(word: str) -> bool:
    if "path/to" in word or "…" in word or _unquoted(word).startswith("<"):
        return True
    if word.startswith("'"):
        return word == "'...'"
    if "..." in word.replace("/...", "") or "$" in word.replace('$"', "").removesuffix("$"):
        return True
    return word.startswith("[") or ("{" in word and "," not in word)


def _unquoted(word: str) -> str:
    return word.replace('"', "").replace("'", "")


def _purpose(words: list[str]) -> Purpose | None:
    start = next((index for index, word in enumerate(words) if not _is_setting(word)), len(words))
    if any(map(_is_placeholder, words[start:])):
        return None
    words = [_unquoted(word) for word in words[start:]]
    if any(word.partition("=")[0] in _HAZARDS and not word.endswith("=false") for word in words):
        return None
    return _program_purpose(words)


def _program_purpose(words: list[str], launches: int = 4) -> Purpose | None:
    if not words or not launches:
        return None
    program, arguments = program_of(words[0]), words[1:]
    if not set(known.TOOL_HAZARDS.get(program, "").split()).isdisjoint(arguments):
        return None
    if purpose := _tool_purpose(program, arguments) or _runner_purpose(program, arguments):
        return purpose
    launched = (_program_purpose(rest, launches - 1) for rest in _launched(program, arguments))
    return next(filter(None, launched), None)


def _tool_purpose(program: str, arguments: list[str]) -> Purpose | None:
    operands = _operands(arguments)
    if program == "tox" and not _are_checking_environments(arguments):
        return None
    if program == "xcodebuild":
        operands = [word for word in operands if word != "clean"]
    # An interpreter's own options end at its script: `node deploy.js --check` is no syntax check.
    options = arguments[: arguments.index(operands[0])] if operands and program in _INTERPRETERS else arguments
    for purpose, table in known.TOOLS.items():
        for entry in _entries(table).get(program, ()):
            opening = [word for word in entry if word[0] != "-"]
            if operands[: len(opening)] == opening and all(word in options for word in entry[len(opening) :]):
                return purpose
    return "test" if operands and _is_test_file(program, operands[0]) else None


def _are_checking_environments(arguments: list[str]) -> bool:
    """An environment of tox is a script, and may as well publish. One that is named for an interpreter tests."""
    chosen = " ".join(re.findall(r"(?:^| )(?:-[emf][= ]?)(\S+)", " ".join(arguments).partition(" -- ")[0]))
    hazards = set(known.SCRIPT_HAZARDS.split())
    return all(
        _script_purpose(name)
        or name in _ENVIRONMENTS
        or (re.match(r"(py|pypy)?[\d.]*(-|$)", name) and hazards.isdisjoint(name.split("-")))
        for name in chosen.replace(",", " ").split()
    )


def _is_test_file(program: str, path: str) -> bool:
    if program in ("node", "tsx"):
        return path.rpartition(".")[0].endswith((".test", ".spec"))
    if program == "python":
        return "tests/test_" in path and path.endswith(".py")
    return False


def _runner_purpose(program: str, arguments: list[str]) -> Purpose | None:
    operands = _operands(arguments[: arguments.index("--")] if "--" in arguments else arguments)
    if program == "yarn" and operands[:1] == ["workspace"]:
        operands = operands[2:]
    if program == "npm" and operands[:1] in (["test"], ["t"]):
        return "test"
    if program == "nox":
        return _targets_purpose(program, operands) if "-s" in arguments else None
    for entry in _entries(known.SCRIPT_RUNNERS).get(program, ()):
        if operands[: len(entry)] == entry and len(operands) > len(entry):
            name = operands[len(entry)]
            # `pnpm vitest watch` starts the tool itself, which has its own rules.
            return None if not entry and name in programs() else _script_purpose(name)
    for entry in _entries(known.TARGET_RUNNERS).get(program, ()):
        if operands[: len(entry)] == entry:
            return _targets_purpose(program, operands[len(entry) :])
    return None


def _targets_purpose(program: str, operands: list[str]) -> Purpose | None:
    targets = [word for word in operands if "=" not in word]
    if program in ("make", "gmake", "ninja") and targets in ([], ["all"]):
        return "build"
    if program in ("mvn", "mvnw"):
        targets = ["build" if word == "package" else word for word in targets]
    if program in ("gradle", "gradlew"):
        targets = [word.rpartition(":")[2].replace("Debug", "").replace("Release", "") for word in targets]
    found = {_script_purpose(word) for word in targets if word != "clean"}
    return None if None in found else _strongest(found)


def _script_purpose(name: str) -> Purpose | None:
    if "." in name or "/" in name:
        return None
    spaced = name if name.islower() else re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower()
    words = spaced.replace(":", "-").replace("_", "-").split("-")
    while len(words) > 1 and words[0] in known.SCRIPT_SUBJECTS.split():
        del words[0]
    purpose = known.WHOLE_SCRIPTS.get("-".join(words[:2]))
    details = words[2:] if purpose else words[1:]
    purpose = purpose or next((kind for kind, names in known.SCRIPTS.items() if words[0] in names.split()), None)
    hazards = set(known.SCRIPT_HAZARDS.split())
    if purpose == "test":
        hazards = hazards - {"run"} | {"prod", "production"}  # `test:run` is the one that does not watch
    return purpose if hazards.isdisjoint(details) else None


def _launched(program: str, arguments: list[str]) -> Iterator[list[str]]:
    """The commands that this one may be launching."""
    if program == "timeout":
        yield arguments[1:]
    if program == "python" and arguments and arguments[0].endswith("manage.py"):
        yield arguments
    for entry in _entries(known.LAUNCHERS).get(program, ()):
        rest = arguments
        for word in entry:
            rest = _past_options(rest, word)
            rest = rest[1:] if rest[:1] == [word] else []
        yield _past_options(rest)


def _past_options(arguments: list[str], wanted: str = "") -> list[str]:
    position = 0
    while position < len(arguments) and (word := arguments[position]) != wanted:
        if word == "-c" or not (word.startswith("-") or _is_setting(word)):
            break
        position += 2 if word in _VALUED else 1
    return arguments[position:]


def _operands(arguments: list[str]) -> list[str]:
    """The words that are neither options nor the values of options."""
    pairs = zip(["", *arguments], arguments, strict=False)
    return [word for before, word in pairs if not word.startswith(("-", "+")) and before not in _VALUED]


def _strongest(found: Container[Purpose | None]) -> Purpose | None:
    return next((purpose for purpose in _STRONGEST_FIRST if purpose in found), None)


@cache
def _entries(table: str) -> dict[str, list[list[str]]]:
    """For each program of a table, the further words of its entries."""
    entries: dict[str, list[list[str]]] = {}
    for entry in table.split(","):
        program, *rest = entry.split()
        entries.setdefault(program, []).append(rest)
    return entries
