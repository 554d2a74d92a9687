"""The `--setup` that a project's files imply."""

from __future__ import annotations

import os
import posixpath
import re
from pathlib import Path

from onplan.core.text import word
from onplan.evidence.runners.files import table, text_of, toml_of

_SUBMODULES = "git submodule update --init --recursive"
# In each table, the first file that is there decides.
_INSTALLS = (
    {
        "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
        ".yarnrc.yml": "yarn install --immutable",
        "yarn.lock": "yarn install --frozen-lockfile",
        "bun.lock": "bun install --frozen-lockfile",
        "bun.lockb": "bun install --frozen-lockfile",
        "package-lock.json": "npm ci",
        "npm-shrinkwrap.json": "npm ci",
        "package.json": "npm install --no-package-lock",
    },
    {
        "uv.lock": "uv sync --frozen",
        "poetry.lock": "env -u VIRTUAL_ENV POETRY_VIRTUALENVS_IN_PROJECT=true poetry install",
        "pdm.lock": "PDM_IGNORE_ACTIVE_VENV=1 pdm sync",
        "Pipfile.lock": "PIPENV_IGNORE_VIRTUALENVS=1 PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev",
        "pixi.lock": "pixi install --frozen",
    },
    {"Gemfile.lock": "bundle install"},
    {"composer.lock": "composer install"},
    {"mix.lock": "mix deps.get"},
    {"pubspec.lock": "dart pub get"},
)
_PYTHON = _INSTALLS[1]
_FOR_TESTS = ("dev", "test", "tests", "testing")


def implied_setup(tree: Path, folder: str, environment: str = ".venv") -> list[str]:
    """Its steps, from the root of `tree`. `folder` is the plan's package, and `environment` names a virtual one."""
    steps = [_SUBMODULES] if (tree / ".gitmodules").exists() else []
    places = [folder, *(each.as_posix() if each.name else "" for each in Path(folder).parents)]
    for installs in _INSTALLS:
        found = [
            (place, command) for name, command in installs.items() for place in places if (tree / place / name).exists()
        ]
        if not found and installs is _PYTHON:
            found = [(place, command) for place in places if (command := _with_pip(tree / place, environment))]
        steps += [f"(cd {word(place)} && {command})" if place else command for place, command in found[:1]]
    return steps


def declares(tree: Path, folder: str, package: str) -> bool:
    """Whether a lockfile or a list of requirements names the package."""
    places = {tree, tree / folder}
    files = [place / name for place in places for each in _INSTALLS for name in each]
    files += [file for place in places for file in _requirements(place)]
    pattern = rf"(?im)(?<![\w-]){re.escape(posixpath.basename(package)).replace('_', '[_-]')}(?![\w-])"
    return any(re.search(pattern, text_of(str(file))) for file in files if file.name != "package.json")


def _requirements(place: Path) -> list[Path]:
    names = ("requirements.txt", *(f"requirements{mark}{kind}.txt" for kind in _FOR_TESTS for mark in "-_/"))
    return [
        place / name for name in (*names, "dev-requirements.txt", "test-requirements.txt") if (place / name).exists()
    ]


def _with_pip(place: Path, environment: str) -> str:
    wanted = [f"-r {file.relative_to(place).as_posix()}" for file in _requirements(place)]
    project = table(toml_of(str(place), "pyproject.toml"), "project")
    if project or (place / "setup.py").exists():
        extras = ",".join(name for name in _FOR_TESTS if name in table(project, "optional-dependencies"))
        wanted.append(f'-e ".[{extras}]"' if extras else "-e .")
    python, programs = ("python", "Scripts") if os.name == "nt" else ("python3", "bin")
    return (
        f"{python} -m venv {environment} && {environment}/{programs}/pip install -q {' '.join(wanted)}"
        if wanted
        else ""
    )
