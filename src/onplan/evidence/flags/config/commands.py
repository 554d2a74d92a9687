"""The commands in a script that test, lint or check types, and whether one does less than another."""

from __future__ import annotations

import re

from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator, Sequence

_JS_FILTERS = "-t --testNamePattern --testPathPattern --testPathPatterns --onlyChanged --changed --changedSince"
# Each tool's purpose, and the options that make it do less.
_TOOLS = {
    "pytest": ("test", "-k -m --deselect --ignore --ignore-glob --lf --last-failed --co --collect-only"),
    "unittest": ("test", "-k"),
    "jest": ("test", f"{_JS_FILTERS} --testPathIgnorePatterns -u --updateSnapshot"),
    "vitest": ("test", f"{_JS_FILTERS} --exclude -u --update --dangerouslyIgnoreUnhandledErrors"),
    "mocha": ("test", "-g --grep -f --fgrep --ignore --exclude --dry-run"),
    "node --test": ("test", "--test-name-pattern --test-skip-pattern --test-only"),
    "playwright test": ("test", "-g --grep --grep-invert --ignore-snapshots -u --update-snapshots"),
    "bun test": ("test", "-t --test-name-pattern"),
    "deno test": ("test", "--filter --ignore --no-check"),
    "go test": ("test", "-run -skip -short"),
    "gotestsum": ("test", "-run -skip -short"),
    "cargo test": ("test", "--skip --exclude --lib --doc --test --no-run"),
    "cargo nextest": ("test", "--skip --exclude --lib -E --no-run"),
    "rspec": ("test", "-e --example -t --tag --exclude-pattern --dry-run"),
    "bats": ("test", "-f --filter --filter-tags"),
    "phpunit": ("test", "--filter --exclude-group"),
    "dotnet test": ("test", "--filter"),
    "ava": ("test", "-m --match"),
    "ruff check": ("lint", "--ignore --extend-ignore --exclude --extend-exclude"),
    "flake8": ("lint", "--ignore --extend-ignore --exclude --extend-exclude"),
    "pylint": ("lint", "--disable --ignore --errors-only"),
    "eslint": ("lint", "--ignore-pattern --quiet"),
    "oxlint": ("lint", "--ignore-pattern -A"),
    "biome": ("lint", "--skip"),
    "golangci-lint": ("lint", "--disable -D --skip-dirs"),
    "go vet": ("lint", ""),
    "cargo clippy": ("lint", "-A --allow --exclude"),
    "rubocop": ("lint", "--except"),
    "shellcheck": ("lint", "-e --exclude"),
    "pre-commit run": ("lint", ""),
    "mypy": ("types", "--exclude --ignore-missing-imports --disable-error-code --no-strict-optional"),
    "pyright": ("types", ""),
    "tsc": ("types", "--noCheck"),
}
# These run a check that is defined elsewhere, and that its name gives away.
_DELEGATES = frozenset("npm yarn pnpm bun make just task mise turbo nx rake tox nox hatch mvn gradle gradlew".split())
_PURPOSES = (("test", r"tests?|spec|e2e|coverage"), ("types", r"type-?checks?|tsc|mypy"), ("lint", r"lint|check|vet"))
_DELEGATED_FILTERS = "-k -t --grep --testPathIgnorePatterns --exclude --ignore --deselect -DskipTests -x"
_NOT_RUNNING = frozenset(
    "install add i get echo printf rm cp mv cat grep which command curl wget git mkdir cd chmod export test [ [[ "
    "sed ls for use build".split()
)
_IDLE = frozenset("echo printf true : exit set cd sleep".split())
_VALUELESS = frozenset("-short --lib --doc --no-run --quiet --lf -u --update --co --collect-only --test-only".split())
_BROADENING = ("--workspace", "--all", "--all-targets", "warnings", "-Dwarnings", "--max-warnings")
_EVERYTHING = r"(\.|\./|\./\.\.\.|(\./)?(tests?|spec|src|lib|__tests__)/?|.*\*.*)"
_SWITCHES = r"-[qvxs]+|--(run|ci|coverage|runInBand|passWithNoTests|verbose|quiet|strict|fix)|-(race|cover|short)|--"
_SUBCOMMANDS = frozenset("run watch check discover ci lint".split())
_WORD = r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\{\{.*?\}\}|\d?>&\d|[^\s;&|])+|&&|\|\||[;|&\n]"""


class Run(Record):
    """One command. One that checks nothing has no purpose."""

    tool: str
    purpose: str = ""
    arguments: Sequence[str] = ()
    variables: Sequence[str] = ()  # each as NAME=value
    hidden: bool = False  # its failure fails nothing, or it is never reached
    text: str


def runs(script: str, *, stops_at_failure: bool = True) -> Iterator[Run]:
    commands = list(_commands(script))
    is_over = False
    for position, (before, words) in enumerate(commands):
        if words[0] == "set" and words[1:2] and "e" in words[1]:
            stops_at_failure = words[1].startswith("-")
        is_over |= words == ["exit", "0"] and before in ("\n", ";", "&&") and not re.search(r"\bif\b|\{\s|;;", script)
        if words[0] in _IDLE:
            continue
        run = _run(words)
        later = commands[position + 1 :]
        is_waved = not stops_at_failure and bool(later) and later[-1][0] in "\n;" and _succeeds(later[-1][1])
        is_lenient = any(re.match(r"--exit-zero|--issues-exit-code=0", word) for word in words)
        yield run.replace(hidden=is_over or is_lenient or _is_excused(later) or (is_waved and "$?" not in script))


def _commands(script: str) -> Iterator[tuple[str, list[str]]]:
    """Each command's words, with the operator before it."""
    script = re.sub(r"(?m)(^|\s)#.*", "", script).replace("\\\n", " ")
    before, words = "\n", list[str]()
    for word in [*re.findall(_WORD, script), "\n"]:
        if word not in ("&&", "||", ";", "|", "&", "\n"):
            words.append(word.strip("\"'") or word)
        elif words:
            yield before, words
            before, words = word, []


def _succeeds(words: Sequence[str]) -> bool:
    return words[0] in ("true", ":", "echo") or list(words) == ["exit", "0"]


def _is_excused(later: Sequence[tuple[str, list[str]]]) -> bool:
    """Whether the rest of the line turns a failure into a success, as `|| true` does."""
    last: list[str] = []
    has_fallback = False
    for before, words in later:
        if before in "\n;":
            break
        has_fallback, last = has_fallback or before == "||", words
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
                return run.replace(tool=tool, purpose=_TOOLS[tool][0], arguments=rest)
        is_script = name.endswith((".sh", ".py")) or (not position and "/" in words[0])
        if is_script or not _DELEGATES.isdisjoint(names[:position]) or name in ("tox", "nox"):
            for purpose, pattern in _PURPOSES:
                if re.search(rf"(^|[-_:.])({pattern}|tox|nox)($|[-_:.])", name) and name[0] != "-":
                    return run.replace(tool=name, purpose=purpose, arguments=words[position + 1 :])
    return run


def pytest_with(options: str) -> Run:
    return _run(["pytest", *(word for _, words in _commands(options) for word in words)])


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
    return _fewer_targets(_targets(old), _targets(new), deleted) if old.tool in _TOOLS else ""


def _filters(run: Run) -> set[tuple[str, str]]:
    known = (_TOOLS[run.tool][1] if run.tool in _TOOLS else _DELEGATED_FILTERS).split()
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
