"""A project's own checks, found from its files. Nothing is run."""

from __future__ import annotations

import os
import re
import sys
from itertools import islice

from onplan.core.record import Record
from onplan.evidence.installs import installs
from onplan.evidence.runners import suite_of
from onplan.evidence.runners.calls import quote
from onplan.evidence.runners.expansion import Expansion, runner_of
from onplan.evidence.runners.files import json_of, source_files, strings, table, text_of, toml_of, upward
from onplan.evidence.runners.makefile import Makefile
from onplan.evidence.runners.packages import scripts_of, workspaces_of
from onplan.evidence.runners.suites import SCRIPTS
from onplan.evidence.runners.tools.pytest import CONFIGURATIONS
from onplan.system.process import find_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Literal

    from onplan.evidence.runners.calls import Call

    Purpose = Literal["test", "lint", "types", "build"]

_RUFF = {"ruff.toml": "", ".ruff.toml": "", "pyproject.toml": "[tool.ruff"}
_MYPY = {"mypy.ini": "", ".mypy.ini": "", "pyproject.toml": "[tool.mypy]", "setup.cfg": "[mypy]"}
NODE_LOCKS = {  # the package manager that each file stands for
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
# The requirements of benchmarks, documentation and the like say nothing of how the tests are run.
_SIDE_REQUIREMENTS = r"(?!(?:requirements?|dev|develop|development|tests?|testing|ci|all|[-_.])+\.txt).*\.txt"
_SCRIPT_PURPOSES: tuple[Purpose, ...] = ("test", "lint", "types")
_MOST_READ = 200  # test files


class ProjectCheck(Record):
    command: str  # to run in the project's folder; it holds no absolute path
    purpose: Purpose
    source: str  # the file that says so, from that folder


def project_checks(folder: str, env: Mapping[str, str]) -> list[ProjectCheck]:
    """Tests first. No suite is listed twice."""
    folder = os.path.abspath(folder)
    found: dict[str, ProjectCheck] = {}
    for check in (*_python(folder, env), *_javascript(folder), *_compiled(folder)):
        found.setdefault(suite_of(check.command, folder) or check.command, check)
    checks = list(found.values())
    checks += _make(folder, checks)
    return sorted(checks, key=lambda check: check.purpose != "test")


def _python(folder: str, env: Mapping[str, str]) -> Iterator[ProjectCheck]:
    if tests := _python_tests(folder):
        yield ProjectCheck(command=_in_environment(tests[0], folder, env), purpose="test", source=tests[1])
    if source := _configured(folder, _RUFF):
        yield ProjectCheck(command=_in_environment("ruff check .", folder, env), purpose="lint", source=source)
    if source := _configured(folder, _MYPY):
        command = " ".join(["mypy", *_mypy_targets(folder, source)])
        yield ProjectCheck(command=_in_environment(command, folder, env), purpose="types", source=source)


def _configured(folder: str, files: Mapping[str, str]) -> str:
    """The first of `files` that exists and holds its mark."""
    for name, mark in files.items():
        if os.path.isfile(os.path.join(folder, name)) and mark in text_of(folder, name):
            return name
    return ""


def _python_tests(folder: str) -> tuple[str, str] | None:
    """The module to run with its arguments, and the file that says so."""
    if source := _configured(folder, {**CONFIGURATIONS, "conftest.py": "", "tests/conftest.py": ""}):
        return "pytest", source
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    declaring = [
        name for name in names if re.fullmatch(r"pyproject\.toml|setup\.(py|cfg)|Pipfile|.*require.*\.txt", name)
    ]
    # Without a file that marks a Python project, tests deep in the tree may be anything's.
    roots = [folder] if declaring else [os.path.join(folder, name) for name in ("tests", "test")]
    paths = [os.path.join(folder, name) for name in names]
    paths += [path for root in roots for path in source_files(root, ".py")]
    if not (tests := _test_texts(paths, folder)):
        return None
    for name in declaring:
        if not re.fullmatch(_SIDE_REQUIREMENTS, name) and re.search(r"\bpytest\b", text_of(folder, name)):
            return "pytest", name
    has_test_case = any("TestCase" in text for text in tests.values())
    for path, text in tests.items():
        if re.search(r"(?m)^(?:async )?def test|^(?:import|from) pytest\b", text) or not has_test_case:
            return "pytest", path
    if "manage.py" in names:  # Django's tests need its own runner
        return None
    return _unittest_discovery(list(tests), folder), next(iter(tests))


def _test_texts(paths: Sequence[str], folder: str) -> dict[str, str]:
    """The files that hold a test, by their path from `folder`."""
    named = (path for path in paths if re.fullmatch(r"test\w*\.py|\w+_test\.py", os.path.basename(path)))
    texts = {os.path.relpath(path, folder).replace(os.sep, "/"): text_of(path) for path in islice(named, _MOST_READ)}
    return {path: text for path, text in texts.items() if re.search(r"(?m)^\s*(?:async )?def test", text)}


def _unittest_discovery(tests: Sequence[str], folder: str) -> str:
    start = tests[0].rpartition("/")[0]
    while os.path.isfile(os.path.join(folder, start, "__init__.py")) and start:
        start = start.rpartition("/")[0]
    options = f" -s {quote(start)}" if start else ""  # discovery enters only packages
    if not any(path.rpartition("/")[2].startswith("test") for path in tests):
        options += ' -p "*_test.py"'
    return f"unittest discover{options}"


def _mypy_targets(folder: str, source: str) -> list[str]:
    if source == "pyproject.toml":
        has_targets = bool({"files", "packages", "modules"} & table(toml_of(folder, source), "tool", "mypy").keys())
    else:
        has_targets = bool(
            re.search(r"(?ms)^\[mypy\](?:(?!^\[).)*^(?:files|packages|modules)\s*=", text_of(folder, source))
        )
    if has_targets:
        return []
    return ["src" if os.path.isdir(os.path.join(folder, "src")) else "."]


def _in_environment(command: str, folder: str, env: Mapping[str, str]) -> str:
    """`command` starts with a module's name. `uv run` is never used: it would install, and repoint a linked .venv."""
    tool = command.split()[0]
    is_program = tool in ("ruff", "mypy") and bool(find_program(tool, env))
    for home in upward(folder):
        for name in (".venv", "venv", "env", ".env"):
            for python in ("bin/python", "Scripts/python.exe"):
                path = os.path.join(home, name, *python.split("/"))
                if os.path.isfile(path):
                    beside = find_program(tool, {**env, "PATH": os.path.dirname(path)})
                    if is_program and not beside:
                        return command
                    relative = os.path.relpath(path, folder).replace(os.sep, "/")
                    # In quotes, cmd.exe takes forward slashes as bash does.
                    return f'"{relative}" -m {command}' if sys.platform == "win32" else f"{relative} -m {command}"
    is_active = env.get("VIRTUAL_ENV") or env.get("CONDA_PREFIX")
    for manager, lock in (("poetry", "poetry.lock"), ("pipenv", "Pipfile.lock")):  # they keep environments elsewhere
        if not is_active and os.path.isfile(os.path.join(folder, lock)) and find_program(manager, env):
            return f"{manager} run python -m {command}"
    python = next((name for name in ("python", "python3", "py") if find_program(name, env)), "python3")
    if tool == "pytest" and not is_active and (program := find_program(tool, env)):
        is_program = os.path.dirname(program) != os.path.dirname(find_program(python, env))  # as pipx installs it
    return command if is_program else f"{python} -m {command}"


def _javascript(folder: str) -> Iterator[ProjectCheck]:
    if not os.path.isfile(os.path.join(folder, "package.json")):
        return
    manager, scripts = _package_manager(folder), scripts_of(folder)
    members = [scripts_of(member) for member in workspaces_of(folder)]
    for purpose in _SCRIPT_PURPOSES:
        # Under these two names, a script often writes declarations.
        names = [n for n in SCRIPTS[purpose] if n not in ("types", "tsc") or "--noEmit" in scripts.get(n, "")]
        commands = [_script(manager, name, scripts[name]) for name in names if _is_real(scripts.get(name))]
        for name in names:
            texts = [member[name] for member in members if name in member]
            if texts and all(map(_is_real, texts)):
                commands += _in_every_workspace(manager, name, folder, is_everywhere=len(texts) == len(members))
        if command := next((each for each in commands if _only_checks(each, folder)), ""):
            yield ProjectCheck(command=command, purpose=purpose, source="package.json")


def _package_manager(folder: str) -> str:
    for home in upward(folder):
        named = str(json_of(home, "package.json").get("packageManager")).partition("@")[0]
        if named in NODE_LOCKS.values():
            return named
        if locked := [manager for lock, manager in NODE_LOCKS.items() if os.path.isfile(os.path.join(home, lock))]:
            return locked[0]
    return "npm"


def _is_real(script: str | None) -> bool:
    return bool(script) and "no test specified" not in str(script)


def _script(manager: str, name: str, text: str) -> str:
    command = f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {name}"
    if re.search(r"\b(?:react-scripts|craco) test\b", text) and "--watchAll" not in text:
        return f"{command} -- --watchAll=false" if manager == "npm" else f"{command} --watchAll=false"
    return command


def _in_every_workspace(manager: str, name: str, folder: str, is_everywhere: bool) -> list[str]:
    if manager == "yarn" and os.path.isfile(os.path.join(folder, ".yarnrc.yml")):
        return [f"yarn workspaces foreach --all run {name}"]
    if manager == "yarn" and is_everywhere:  # version 1 fails in a package that lacks the script
        return [f"yarn workspaces run {name}"]
    commands = {"pnpm": f"pnpm -r run {name}", "bun": f'bun run --filter "*" {name}'}
    return [commands.get(manager, f"npm run {name} --workspaces --if-present")]


def _compiled(folder: str) -> Iterator[ProjectCheck]:
    if os.path.isfile(os.path.join(folder, "go.mod")):
        yield ProjectCheck(command="go test ./...", purpose="test", source="go.mod")
        yield ProjectCheck(command="go vet ./...", purpose="lint", source="go.mod")
    if manifest := toml_of(folder, "Cargo.toml"):
        workspace = table(manifest, "workspace")
        # With a package at its root, cargo would leave the other members out.
        is_partial = "package" in manifest and strings(workspace.get("members")) and "default-members" not in workspace
        command = "cargo test --workspace" if is_partial else "cargo test"
        yield ProjectCheck(command=command, purpose="test", source="Cargo.toml")


def _make(folder: str, others: list[ProjectCheck]) -> list[ProjectCheck]:
    makefile = Makefile(folder)
    if "test" not in makefile.needs or not _only_checks("make test", folder):
        return []
    covered = {key for check in others if check.purpose == "test" for key in _tools(check.command, folder)}
    if covered & _tools("make test", folder):
        return []
    return [ProjectCheck(command="make test", purpose="test", source=makefile.name)]


def _tools(command: str, folder: str) -> set[tuple[str, str]]:
    """Each program that does the command's work, with its folder."""
    calls = Expansion(command, folder).calls
    return {(runner.name if (runner := runner_of(call)) else call.program, call.folder) for call in calls}


def _only_checks(command: str, folder: str) -> bool:
    """It does something, and neither watches, installs nor rewrites files."""
    calls = Expansion(command, folder).calls
    return bool(calls) and not any(_watches(call) or installs(call) or _rewrites(call) for call in calls)


def _watches(call: Call) -> bool:
    flags = {"--watch", "--watchAll", "--watch=true", "--watchAll=true"}
    if call.program in ("vitest", "mocha", "tsc"):
        flags |= {"-w", "watch", "dev"}
    return call.program in ("nodemon", "ptw", "pytest-watch") or not flags.isdisjoint(call.arguments)


def _rewrites(call: Call) -> bool:
    if (runner := runner_of(call)) and runner.is_lint:  # these are run with fixing off
        return False
    if call.program in ("jest", "vitest") and call.has("-u", "--update"):
        return True
    return call.has("--fix", "--write", "--apply", "--updateSnapshot") or (
        call.program == "prettier" and call.has("-w")
    )
