"""The commands that an agent may run unasked: this project's ways to test, build and lint, and reading git."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from onplan.core import known_commands as known
from onplan.core.commands import program_of, purpose_of
from onplan.evidence.discovery import NODE_LOCKS
from onplan.evidence.runners.files import text_of
from onplan.evidence.runners.makefile import Makefile
from onplan.evidence.runners.packages import scripts_of, workspaces_of
from onplan.system.process import find_program

_ONPLAN = "next start resume status note done pause audit --help --version".split()
_GIT = "status diff log show blame grep ls-files ls-tree cat-file rev-parse merge-base describe".split()
FILTERS = "cd pwd ls cat head tail grep wc echo test".split()  # for a host that does not know them to be harmless
# With only its plain words, such an entry would run any script.
_INTERPRETERS = ("node", "tsx", "php", "bash", "sh")
# A first task may bring these in, so no file names them yet.
_PYTHON = "pytest unittest doctest py_compile compileall ruff mypy".split()
_NODE = "jest vitest tsc eslint".split()
_SCRIPTS = "test build lint check typecheck".split()
_PYTHON_FILES = "pyproject.toml setup.cfg tox.ini Pipfile requirements.txt requirements-dev.txt".split()
_ENVIRONMENTS = (".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts")
_PYTHONS = ("python", "python3", "py")
# By the file that shows that a project uses them: what starts a tool.
_PYTHON_LAUNCHERS = {"uv.lock": "uv run", "poetry.lock": "poetry run", "pdm.lock": "pdm run", "Pipfile": "pipenv run"}
_WRAPPED = {
    "gradlew": "./gradlew",
    "build.gradle": "gradle",
    "build.gradle.kts": "gradle",
    "mvnw": "./mvnw",
    "pom.xml": "mvn",
    "justfile": "just",
    "Rakefile": "rake",
}


def allowed_commands(tree: Path, folder: str, checks: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """The words that each may begin with. `folder` is the plan's package in `tree`."""
    places = list(dict.fromkeys((tree / folder, tree)))
    found = [
        *(f"onplan {verb}" for verb in _ONPLAN),
        *(f"git {verb}" for verb in _GIT),
        *(opening for check in checks for opening in map(_opening, parts_of(check)) if opening),
        *(entry for entry in _entries() if find_program(entry.split()[0], env)),
        *(each for place in places for each in (*_python(place, env), *_node(place, env), *_targets(place))),
    ]
    return [command for command in dict.fromkeys(found) if "*" not in command]  # a star would allow more


def parts_of(check: str) -> list[str]:
    """Hosts judge each part of a line."""
    parts = re.findall(r"""(?:"[^"]*"|'[^']*'|[<>]&|[^;&|\n])+""", check.replace("\\\n", " "))
    return [part.strip() for part in parts if part.strip()]


def _opening(part: str) -> str:
    """A known tool or a script may take other arguments, so that it can run one test. `rm -rf build` may not."""
    words = part.split()
    for length, last in enumerate(words, 1):
        is_bare = last in known.TARGET_RUNNERS.split(", ") or last == "cmake"  # it would take any target
        if not is_bare and purpose_of(start := " ".join(words[:length])):
            return start
    is_script = words[0].startswith("./") or (program_of(words[0]) in (*_INTERPRETERS, "python") and words[1:])
    return part if is_script else ""


def _entries(programs: Sequence[str] | None = None) -> list[str]:
    """The known tools, or those of them that `programs` names."""
    entries = (entry.split() for table in known.TOOLS.values() for entry in table.split(","))
    return [
        " ".join(word for word in words if words[0] in (*_INTERPRETERS, "cmake") or not word.startswith("-"))
        for words in entries
        if programs is None or words[0] in programs
    ]


def _python(place: Path, env: Mapping[str, str]) -> Iterator[str]:
    named = re.findall(r"[\w-]+", " ".join(text_of(str(place), name) for name in _PYTHON_FILES))
    tools = _entries([*_PYTHON, *named])
    folders = [f"{dot}{name}/" for name in _ENVIRONMENTS if (place / name).is_dir() for dot in ("", "./")]
    launchers = [f"{launcher} " for name, launcher in _PYTHON_LAUNCHERS.items() if (place / name).exists()]
    pythons = [name for name in _PYTHONS if find_program(name, env)]
    pythons += [f"{start}python" for start in (*folders, *launchers)]
    starts = [*folders, *launchers, *(f"{python} -m " for python in pythons)]
    yield from (f"{start}{tool}" for start in starts for tool in tools)
    if (place / "manage.py").exists():
        yield from (f"{python} {tool}" for python in pythons for tool in _entries(["manage.py"]))


def _node(place: Path, env: Mapping[str, str]) -> Iterator[str]:
    packages = [str(place), *workspaces_of(str(place))]
    managers = {"npm", *(name for lock, name in NODE_LOCKS.items() if (place / lock).exists())}
    scripts = {*_SCRIPTS, *(name for package in packages for name in scripts_of(package))}
    named = re.findall(r"[\w-]+", " ".join(text_of(package, "package.json") for package in packages))
    for manager in sorted(name for name in managers if find_program(name, env)):
        runs = (f"{manager}{run} {script}" for script in sorted(scripts) for run in (" run", ""))
        yield from filter(purpose_of, runs)
        starts = {"npm": ("npx ", "node_modules/.bin/"), "bun": ("bunx ",)}.get(manager)
        for start in starts or (f"{manager} ", f"{manager} exec "):
            yield from (f"{start}{tool}" for tool in _entries([*_NODE, *named]))


def _targets(place: Path) -> Iterator[str]:
    commands = [f"make {target}" for target in Makefile(str(place)).needs]
    for name, program in _WRAPPED.items():
        if os.path.exists(place / name):
            commands += [f"{program} {target}" for target in (*_SCRIPTS, "compile", "verify")]
    if (place / "Gemfile").exists():
        commands += [f"bundle exec {tool}" for tool in (*_entries(["rspec", "rubocop", "rails"]), "rake test")]
    if (place / "composer.json").exists():
        commands += [f"vendor/bin/{tool}" for tool in _entries(["phpunit", "pest", "phpstan", "psalm"])]
    return filter(purpose_of, commands)
