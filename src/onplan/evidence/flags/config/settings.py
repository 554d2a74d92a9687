"""The settings of test runners, linters and type checkers that make them check less."""

from __future__ import annotations

import re
from itertools import groupby

from onplan.evidence.flags.config.commands import narrowing, pytest_with
from onplan.evidence.flags.wording import code, named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from onplan.core.findings import Finding
    from onplan.evidence.change import Change
    from onplan.evidence.flags.config.documents import Document

    Settings = dict[str, list[str]]
    # Given the values before and after, a rule returns what has changed for the worse, or nothing.
    Rule = Callable[[Sequence[str], Sequence[str]], str]

# What nobody means to check.
_ARTEFACTS = (
    r"(?i)(^|/)\.\w+(/|$)|(^|[^a-z])(node_modules|dist|build|out|coverage|target|vendor\w*|\w*venv|generated|gen"
    r"|tmp|temp|cache|git|config|next|tox|eggs?|docs?|examples?|fixtures|testdata|snapshots|worktrees|wrangler|min"
    r"|d\.[cm]?ts|pycache)($|[^a-z])"
)
_LAYOUT_RULES = ("E203", "E701", "E704", "W503", "W504", "COM812", "ISC001")  # formatters ask for these to be off
_OFF = ("off", "0", "allow", "false", "none")
_WARNING = ("warn", "1", "warning")


def _excludes(old: Sequence[str], new: Sequence[str]) -> str:
    added = (each for each in new if each and each not in old and each not in _LAYOUT_RULES)
    gained = [each for each in added if each[0] != "!" and not re.search(_ARTEFACTS, each)]
    return f"gains {named(gained[0])}" if gained and len(set(new) - {""}) > len(set(old) - {""}) else ""


def _includes(old: Sequence[str], new: Sequence[str]) -> str:
    lost, gained = [each for each in old if each and each not in new], [each for each in new if each not in old]
    roots = tuple(each.partition("*")[0] for each in lost)
    is_within = all(each.startswith(roots) and "*" not in each for each in gained)
    return f"loses {named(lost[0])}" if new and lost and is_within else ""


def _collects(old: Sequence[str], new: Sequence[str]) -> str:
    """As `_includes`, for a list whose absence means everything."""
    if not old and new and all(re.fullmatch(r"[^*]*\w\.\w+|tests?/[\w/]+", each) for each in new):
        return f"is now only {named(new[0])}"
    return _includes(old, new)


def _turned_off(old: Sequence[str], new: Sequence[str]) -> str:
    return "is turned off" if new.count("false") > old.count("false") or ("true" in old and not new) else ""


def _turned_on(old: Sequence[str], new: Sequence[str]) -> str:
    return "is turned on" if new.count("true") > old.count("true") else ""


def _relaxed(old: Sequence[str], new: Sequence[str]) -> str:
    """A lint rule's level. A warning is a step up from nothing, and a step down from an error."""
    laxer = _OFF + _WARNING if {"error", "2", "deny", "forbid"}.intersection(old[:1]) else _OFF
    gained = [each for each in new if each in laxer]
    return f"is now {named(gained[0])}" if len(gained) > sum(each in laxer for each in old) else ""


def _lowered(old: Sequence[str], new: Sequence[str]) -> str:
    was, now = ([float(each) for each in re.findall(r"\d+(?:\.\d+)?", " ".join(side))] for side in (old, new))
    return f"goes from {min(was):g} to {min(now or [0]):g}" if was and min(now or [0]) < min(was) else ""


def _pytest_options(old: Sequence[str], new: Sequence[str]) -> str:
    reason = narrowing(pytest_with(" ".join(old)), pytest_with(" ".join(new)))
    return f"now has {code(reason)}" if reason else ""


def _rspec_options(old: Sequence[str], new: Sequence[str]) -> str:
    before, after = ([option for option in side if option.startswith(("--tag", "--ex"))] for side in (old, new))
    return _excludes(before, after)


# Each tool: where its settings are, matched against "file name:key", then each key's pattern with its rule.
_TOOLS: dict[str, tuple[str, dict[str, Rule]]] = {
    "pytest": (
        r".*:(tool[.:])?pytest(\.ini_options)?\.",
        {
            "addopts": _pytest_options,
            "testpaths|python_(files|classes|functions)": _collects,
            "norecursedirs": _excludes,
        },
    ),
    "coverage": (r"\.coveragerc:|.*:(tool\.coverage\.|coverage:)", {r"(run|report)\.omit": _excludes}),
    "ruff": (
        r"\.?ruff\.toml:(lint\.)?|.*:tool\.ruff\.(lint\.)?",
        {r"(extend-)?(ignore|exclude|per-file-ignores\..*)": _excludes, "(extend-)?select": _includes},
    ),
    "flake8": (r".*:flake8\.", {"(extend.)?(ignore|exclude)|per.file.ignores": _excludes}),
    "pylint": (r"\.pylintrc:|.*:tool\.pylint\.", {r".*\b(disable|ignore|ignore-paths)": _excludes}),
    "mypy": (
        r".*:(tool\.)?mypy(?=[.-])\.?",
        {
            r"(.*\.)?ignore_errors": _turned_on,
            r"(.*\.)?(strict|disallow_\w+|check_untyped_defs|strict_optional|warn_return_any)": _turned_off,
            r"exclude|(.*\.)?disable_error_code": _excludes,
            "files|packages": _includes,
        },
    ),
    "pyright": (
        r"pyrightconfig\.json:|.*:tool\.(based)?pyright\.",
        {r"report\w+|typeCheckingMode": _relaxed, "exclude|ignore": _excludes, "include": _includes},
    ),
    "tsc": (
        r"tsconfig\.json:(compilerOptions\.)?",
        {r"strict\w*|noImplicit\w+|noUnchecked\w+|checkJs": _turned_off, "noCheck": _turned_on, "exclude": _excludes},
    ),
    "eslint": (
        r"(\.eslint|eslint\.config)[^:]*:|package\.json:eslintConfig\.",
        {r"(overrides\.)?rules\.[^.]+": _relaxed, "ignores|ignorePatterns|lines": _excludes},
    ),
    "biome": (r"biome\.jsonc?:", {r"linter\.rules\.\w+\.\w+": _relaxed, r"linter\.enabled": _turned_off}),
    "jest": (
        r"jest\.config[^:]*:|package\.json:jest\.",
        {
            "(test|module)PathIgnorePatterns": _excludes,
            "testMatch|testRegex|roots": _collects,
            r"coverageThreshold\..*": _lowered,
        },
    ),
    "vitest": (
        r"vite(st)?\.config[^:]*:test\.",
        {
            "exclude|testNamePattern": _excludes,
            "include": _collects,
            r"coverage\.(thresholds\.)?(lines|branches|functions|statements)": _lowered,
            "dangerouslyIgnoreUnhandledErrors": _turned_on,
        },
    ),
    "mocha": (r"\.mocharc[^:]*:|package\.json:mocha\.", {"ignore|exclude|f?grep": _excludes, "spec": _collects}),
    "playwright": (r"playwright\.config[^:]*:", {"testIgnore|grep|grepInvert": _excludes, "testMatch": _collects}),
    "nyc": (r"\.(nyc|c8)rc[^:]*:|package\.json:(nyc|c8)\.", {"lines|branches|functions|statements": _lowered}),
    "codecov": (r"\.?codecov\.yml:", {r"coverage\.status\..*\.target": _lowered}),
    "rspec": (r"\.rspec:", {"lines": _rspec_options}),
    "cargo": (
        r"cargo\.toml:",
        {r"package\.autotests|(lib|test)\.test": _turned_off, r"(workspace\.)?lints\.\w+\.[\w-]+(\.level)?": _relaxed},
    ),
    "nextest": (r"nextest\.toml:", {r"profile\.\w+\.default-filter": _excludes}),
    "golangci-lint": (
        r"\.golangci[^:]*:",
        {r"linters\.disable": _excludes, r"linters\.enable": _includes, r"run\.tests": _turned_off},
    ),
}
_RUNNERS = ("pytest", "jest", "vitest", "mocha", "playwright", "rspec", "nextest")


def narrowed(change: Change, pairs: Sequence[tuple[Document, Document]]) -> Iterator[Finding]:
    """The files of one folder are read together, since a setting may move from one to another."""
    added_or_deleted = {file.path for file in change.files if not file.before or not file.after}
    pairs = sorted((pair for pair in pairs if pair[0].kind == "settings"), key=lambda pair: pair[1].folder)
    for _, group in groupby(pairs, key=lambda pair: pair[1].folder):
        here = list(group)
        is_new_package = any(
            not old.source.text and old.name in ("package.json", "pyproject.toml", "cargo.toml") for old, _ in here
        )
        for tool in () if is_new_package else _TOOLS:
            yield from _narrowed(tool, here, added_or_deleted)


def _narrowed(tool: str, pairs: Sequence[tuple[Document, Document]], added_or_deleted: set[str]) -> Iterator[Finding]:
    old: Settings = {}
    new: Settings = {}
    home = None
    for before, after in pairs:
        had, has = _settings(tool, before), _settings(tool, after)
        if had and not has and (tool not in _RUNNERS or not after.source.text):
            return  # the tool is given up, or its settings take another form
        old, new, home = old | had, new | has, after if had or has else home
    if not home:
        return
    worse = {
        key: text
        for key in sorted(old.keys() | new.keys())
        for pattern, rule in _TOOLS[tool][1].items()
        if old.get(key) != new.get(key) and re.fullmatch(pattern, key)
        if (text := rule(*(_still_there(side.get(key, []), rule, added_or_deleted) for side in (old, new))))
    }
    if tool not in _RUNNERS and _is_stricter_too(old, new, worse):
        return
    if tool == "ruff" and any(_python_versions(before) != _python_versions(after) for before, after in pairs):
        return  # a newer version brings rules with it, so to ignore those takes nothing away
    for key, text in worse.items():
        yield home.finding(f"{tool}: {key}", f"{tool}'s {named(key)} {text}", key.rpartition(".")[2])


def _python_versions(document: Document) -> list[list[str]]:
    return [values for key, values in document.values.items() if key.endswith(("requires-python", "target-version"))]


def _settings(tool: str, document: Document) -> Settings:
    place = re.compile(_TOOLS[tool][0])
    names = ((f"{document.name}:{key}", values) for key, values in document.values.items())
    return {name[found.end() :]: values for name, values in names if (found := place.match(name))}


def _still_there(values: Sequence[str], rule: Rule, added_or_deleted: set[str]) -> list[str]:
    """An entry for code that the change deletes, or for a folder that it starts, takes no check away."""
    if rule not in (_includes, _collects):
        return list(values)
    return [each for each in values if each not in added_or_deleted]


def _is_stricter_too(old: Settings, new: Settings, worse: dict[str, str]) -> bool:
    """Exceptions that come with a new tool, or with new rules, leave more checked than before."""
    if not old:
        return len(new) > len(worse)
    if any(key not in old and not {"deny", "forbid"}.isdisjoint(values) for key, values in new.items()):
        return True
    return any(
        re.search("select|extends|enable$|strict$|^include$|^files$", key)
        and set(values) - set(old.get(key, ())) - {"false"}
        for key, values in new.items()
        if key not in worse and (key in old or key not in ("include", "files"))  # with no list, all was included
    )
