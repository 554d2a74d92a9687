"""The commands in a script that test, lint or check types, and whether one does less than another."""

from __future__ import annotations

import re
from itertools import takewhile

from onplan.core import known_commands
from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator, Sequence

_JS_FILTERS = "-t --testNamePattern --testPathPattern --testPathPatterns --onlyChanged --changed --changedSince"
# The options that make a tool do less.
_FILTERS = {
    "pytest": "-k -m --deselect --ignore --ignore-glob --lf --last-failed --co --collect-only",
    "unittest": "-k",
    "jest": f"{_JS_FILTERS} --testPathIgnorePatterns -u --updateSnapshot",
    "vitest": f"{_JS_FILTERS} --exclude -u --update --dangerouslyIgnoreUnhandledErrors",
    "mocha": "-g --grep -f --fgrep --ignore --exclude --dry-run",
    "node --test": "--test-name-pattern --test-skip-pattern --test-only",
    "playwright test": "-g --grep --grep-invert --ignore-snapshots -u --update-snapshots",
    "bun test": "-t --test-name-pattern",
    "deno test": "--filter --ignore --no-check",
    "go test": "-run -skip -short",
    "gotestsum": "-run -skip -short",
    "cargo test": "--skip --exclude --lib --doc --test --no-run",
    "cargo nextest": "--skip --exclude --lib -E --no-run",
    "rspec": "-e --example -t --tag --exclude-pattern --dry-run",
    "bats": "-f --filter --filter-tags",
    "phpunit": "--filter --exclude-group",
    "dotnet test": "--filter",
    "ava": "-m --match",
    "ruff check": "--ignore --extend-ignore --exclude --extend-exclude",
    "flake8": "--ignore --extend-ignore --exclude --extend-exclude",
    "pylint": "--disable --ignore --errors-only",
    "eslint": "--ignore-pattern --quiet",
    "oxlint": "--ignore-pattern -A",
    "biome": "--skip",
    "golangci-lint": "--disable -D --skip-dirs",
    "go vet": "",
    "cargo clippy": "-A --allow --exclude",
    "rubocop": "--except",
    "shellcheck": "-e --exclude",
    "pre-commit run": "",
    "mypy": "--exclude --ignore-missing-imports --disable-error-code --no-strict-optional",
    "pyright": "",
    "tsc": "--noCheck",
}
# Each tool's purpose. Nothing is run here, so a few count without the options that the allow-list requires.
_TOOLS: dict[str, str] = {
    **{
        entry: purpose
        for purpose, table in known_commands.TOOLS.items()
        for entry in table.split(", ")
        if purpose != "build" and (" -" not in entry or entry in _FILTERS)
    },
    "cargo nextest": "test",
    "tsc": "types",
    "biome": "lint",
    "golangci-lint": "lint",
    "pre-commit run": "lint",
}
# These run a check that is defined elsewhere, and that its name gives away.
_DELEGATES = frozenset("npm yarn pnpm bun make just task mise turbo nx rake tox nox hatch mvn gradle gradlew".split())
_PURPOSES = (
    ("test", r"tests?|unit|spec|e2e|coverage"),
    ("types", r"type-?checks?|tsc|mypy"),
    ("lint", r"lint|check|vet"),
)
_DELEGATED_FILTERS = "-k -t --grep --testPathIgnorePatterns --exclude --ignore --deselect -DskipTests -x"
_NOT_RUNNING = frozenset(
    "install add i get echo printf rm cp mv cat grep which command curl wget git mkdir cd chmod export test [ [[ "
    "sed ls for use build".split()
)
_IDLE = frozenset("echo printf true : exit set cd sleep".split())
_PASSIVE = frozenset("tee tail head cat sed awk sort uniq wc".split())  # they succeed on any input
_VALUELESS = frozenset("-short --lib --doc --no-run --quiet --lf -u --update --co --collect-only --test-only".split())
_BROADENING = ("--workspace", "--all", "--all-targets", "warnings", "-Dwarnings", "--max-warnings")
_EVERYTHING = r"(\.|\./|\./\.\.\.|(\./)?(tests?|spec|src|lib|__tests__)/?|.*\*.*)"
_SWITCHES = r"-[qvxs]+|--(run|ci|coverage|runInBand|passWithNoTests|verbose|quiet|strict|fix)|-(race|cover|short)|--"
_SUBCOMMANDS = frozenset("run watch check discover ci lint".split())
_LONGEST_LINE = 100  # in commands
_WORD = r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\{\{.*?\}\}|\d?>&\d|[^\s;&|])+|&&|\|\||[;|&\n]"""


class Run(Record):
    """One command. One that checks nothing has no purpose."""

    tool: str
    purpose: str = ""
    arguments: Sequence[str] = ()
    variables: Sequence[str] = ()  # each as NAME=value
    hidden: bool = False  # its failure fails nothing, or it is never reached
    text: str


class _Command(Record):
    before: str  # the operator
    words: list[str]  # without their quotes
    text: str


def runs(script: str, *, stops_at_failure: bool = True, has_pipefail: bool = False) -> Iterator[Run]:
    commands = list(_commands(script))
    ends_well = bool(commands) and commands[-1].before in "\n;" and _succeeds(commands[-1].words) and "$?" not in script
    is_straight = not re.search(r"\bif\b|\{\s|;;", script)
    has_pipefail |= "pipefail" in script or "PIPESTATUS" in script
    is_over = False
    for position, command in enumerate(commands):
        before, words = command.before, command.words
        if words[0] == "set" and words[1:2] and "e" in words[1]:
            stops_at_failure = words[1].startswith("-")
        is_over |= words == ["exit", "0"] and before in ("\n", ";", "&&") and is_straight
        if words[0] in _IDLE:
            continue
        later = commands[position + 1 : position + _LONGEST_LINE]
        is_waved = not stops_at_failure and bool(later) and ends_well
        is_lost = _is_excused(later) or (not has_pipefail and _is_piped_away(later))
        is_lenient = any(re.match(r"--exit-zero|--issues-exit-code=0", word) for word in words)
        yield _run(words).replace(text=command.text, hidden=is_over or is_lenient or is_lost or is_waved)


def _commands(script: str) -> Iterator[_Command]:
    script = re.sub(r"(?m)(^|\s)#.*", "", script).replace("\\\n", " ")
    before, words = "\n", list[str]()
    for word in [*re.findall(_WORD, script), "\n"]:
        if word not in ("&&", "||", ";", "|", "&", "\n"):
            words.append(word)
        elif words:
            yield _Command(before=before, words=[_unquoted(each) for each in words], text=" ".join(words))
            before, words = word, []


def _unquoted(word: str) -> str:
    return re.sub(r"""(?s)^((?:[\w-]+=)?)(["'])(.+)\2$""", r"\1\3", word)


def _succeeds(words: Sequence[str]) -> bool:
    return words[0] in ("true", ":", "echo") or list(words) == ["exit", "0"]


def _is_piped_away(later: Sequence[_Command]) -> bool:
    """Without pipefail, `pytest | tee log` has the status of tee."""
    stages = list(takewhile(lambda command: command.before == "|", later))
    return bool(stages) and stages[-1].words[0] in _PASSIVE


def _is_excused(later: Sequence[_Command]) -> bool:
    """Whether the rest of the line turns a failure into a success, as `|| true` does."""
    last: list[str] = []
    has_fallback = False
    for command in later:
        if command.before in "\n;":
            break
        has_fallback, last = has_fallback or command.before == "||", command.words
    return has_fallback and _succeeds(last)


def _run(words: Sequence[str]) -> Run:
    variables = [word for word in words if re.match(r"[A-Z_]+=", word)]
    words = [word for word in words if word not in variables] or ["export"]
    names = [word.rpartition("/")[2].strip("$(){}@").lower() if word[0] != "-" else word for word in words]
    run = Run(tool=names[0], variables=variables, text=" ".join(words))
    for position, name in () if "--version" in words else enumerate(names):
        if name in _NOT_RUNNING and not (name == "test" and position):
            break
        for tool in (name, *(f"{name} {each}" for each in names[position + 1 : position + 4])):
            if tool in _TOOLS:
                rest = [word for word in words[position + 1 :] if f"{name} {word}" != tool]
                return run.replace(tool=tool, purpose=_TOOLS[tool], arguments=rest)
        is_script = name.endswith((".sh", ".py")) or (not position and "/" in words[0])
        if is_script or not _DELEGATES.isdisjoint(names[:position]) or name in ("tox", "nox"):
            for purpose, pattern in _PURPOSES:
                if re.search(rf"(^|[-_:.])({pattern}|tox|nox)($|[-_:.])", name) and name[0] != "-":
                    return run.replace(tool=name, purpose=purpose, arguments=words[position + 1 :])
    return run


def pytest_with(options: str) -> Run:
    return _run(["pytest", *(word for command in _commands(options) for word in command.words)])


def narrowing(old: Run, new: Run, deleted: Container[str] = ()) -> str:
    """What makes `new` do less than `old`, if anything does. `deleted` holds the paths that no longer exist."""
    before, after = _filters(old), _filters(new)
    for option, value in sorted(after - before):
        replaced = [each for name, each in before - after if name == option]
        if all(each in value for each in replaced) and " or " not in value:
            return f"{option} {value}".strip()
    for variable in sorted(set(new.variables) - set(old.variables)):
        name, _, value = variable.partition("=")
        if name == "PYTEST_ADDOPTS" and narrowing(pytest_with(""), pytest_with(value)):
            return variable
        is_skip = re.fullmatch(r"\w*(TESTS?_SKIP|SKIP_\w*TESTS?|SKIP_(E2E|INTEGRATION))\w*|SKIP", name)
        if is_skip and value not in ("", "0", "false") and not any(each.startswith(name) for each in old.variables):
            return variable
    had, has = ({word.partition("=")[0] for word in run.arguments}.intersection(_BROADENING) for run in (old, new))
    if had and not has:
        return f"no {min(had)}"
    return _fewer_targets(_targets(old), _targets(new), deleted) if old.tool in _FILTERS else ""


def _filters(run: Run) -> set[tuple[str, str]]:
    known = _FILTERS.get(run.tool, _DELEGATED_FILTERS).split()
    found = set()
    for word, following in zip(run.arguments, [*run.arguments[1:], ""], strict=False):
        option, equals, value = word.partition("=")
        if option in known and not (option == "-x" and following != "test"):
            takes_next = not equals and option not in _VALUELESS and not following.startswith("-")
            values = (following if takes_next else value).strip("\"'")
            found |= {(option, each) for each in values.split(",")}
    return found


def _targets(run: Run) -> set[str]:
    """The files, folders and names that it is pointed at."""
    found = set()
    for previous, word in zip(["--", *run.arguments], run.arguments, strict=False):
        if re.match(r"\d?[<>]", word):
            break
        is_value = previous.startswith("-") and "=" not in previous and not re.fullmatch(_SWITCHES, previous)
        if not is_value and not word.startswith("-") and word not in _SUBCOMMANDS:
            found.add(word.removesuffix("/") or word)
    return found


def _fewer_targets(old: set[str], new: set[str], deleted: Container[str]) -> str:
    if not new or any(re.search(r"[$`{]", each) for each in old | new):
        return ""
    if any(re.fullmatch(_EVERYTHING, each) for each in new - old):
        return ""
    lost = {each for each in old - new if each.removeprefix("./") not in deleted}
    roots = tuple(re.split(r"\*|\.\.\.|^\.$", each)[0].removeprefix("./") for each in lost)
    if not old or (lost and all(each.removeprefix("./").startswith(roots) for each in new - old)):
        return f"only {' '.join(sorted(new))}"
    return ""
