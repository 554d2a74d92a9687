"""Finding a project's checks, and telling whole suites from parts."""

import json
import os
import sys

import pytest

from onplan.evidence.discovery import project_checks
from onplan.evidence.runners import suite_of

FUNCTION = "def test_a():\n    assert True\n"
CASE = "import unittest\n\nclass A(unittest.TestCase):\n    def test_a(self):\n        self.assertTrue(1)\n"
CONFIGURED = "[tool.pytest.ini_options]\n[tool.ruff.lint]\n[tool.mypy]\n"


def package(more=None, **scripts):
    return json.dumps({"scripts": scripts, **(more or {})})


@pytest.mark.parametrize(
    "files, commands",
    [
        ({"README.md": "", "tests/run.sh": ""}, []),
        ({"pyproject.toml": "[project]\n"}, []),
        ({"pyproject.toml": CONFIGURED, "src/a.py": ""}, ["python -m pytest", "ruff check .", "mypy src"]),
        ({"mypy.ini": "[mypy]\nfiles = a.py\n", "tests/test_a.py": FUNCTION}, ["python -m pytest", "mypy"]),
        ({"requirements-dev.txt": "pytest\n", "test_a.py": CASE}, ["python -m pytest"]),
        ({"setup.py": "", "a/__init__.py": "", "a/test_a.py": CASE}, ["python -m unittest discover"]),
        ({"tests/test_a.py": CASE}, ["python -m unittest discover -s tests"]),
        ({"pytest.ini": "", "uv.lock": "", ".venv/bin/python": ""}, [".venv/bin/python -m pytest"]),
        ({"pytest.ini": "", "venv/Scripts/python.exe": ""}, ["venv/Scripts/python.exe -m pytest"]),
        ({"ruff.toml": "", ".venv/bin/python": ""}, ["ruff check ."]),
        ({"package.json": package(test='echo "Error: no test specified" && exit 1')}, []),
        ({"package.json": "{nonsense"}, []),
        (
            {"package.json": package(test="jest", lint="eslint --fix .", typecheck="tsc", build="tsc")},
            ["npm test", "npm run lint", "npm run typecheck"],
        ),
        ({"package.json": package(test="jest --watch", **{"test:ci": "jest"}), "yarn.lock": ""}, ["yarn run test:ci"]),
        ({"package.json": package(test="react-scripts test")}, ["npm test -- --watchAll=false"]),
        ({"package.json": package(test="npm ci && jest", lint="prettier --write .")}, []),
        ({"package.json": package(test="vitest"), "bun.lock": ""}, ["bun run test"]),
        ({"package.json": package({"packageManager": "pnpm@10.0.0"}, test="ava")}, ["pnpm test"]),
        (
            {"package.json": package({"workspaces": ["p/*"]}), "p/a/package.json": package(test="jest")},
            ["npm run test --workspaces --if-present"],
        ),
        (
            {
                "package.json": "{}",
                "pnpm-workspace.yaml": "packages: ['p/**']",
                "p/a/b/package.json": package(test="a"),
            },
            ["pnpm -r run test"],
        ),
        ({"go.mod": "module a\n", "Makefile": "test:\n\tgo test -race ./...\n"}, ["go test ./...", "go vet ./..."]),
        ({"package.json": '{"scripts": {"test": "jest -u"}}'}, []),
        ({"Cargo.toml": "[package]\n[workspace]\nmembers = ['a']\n"}, ["cargo test --workspace"]),
        ({"Cargo.toml": "[package]\n", "Makefile": "test:\n\t./e2e\n"}, ["cargo test", "make test"]),
        ({"Makefile": "test: tools\n\t./e2e\ntools:\n\tpip install -r tools.txt\n"}, []),
    ],
)
def test_checks_are_found_from_the_projects_files(bench, files, commands):
    checks = project_checks(str(bench.write(files).root), bench.env)
    assert [check.command for check in checks] == commands
    assert all(check.source in files for check in checks)


@pytest.mark.parametrize(("more", "source"), [("dev-requirements.txt", "dev-requirements.txt"), ("a.txt", "test_a.py")])
def test_the_requirements_of_benchmarks_are_not_the_source_of_the_tests(bench, more, source):
    bench.write({"benchmark-requirements.txt": "pytest\n", more: "pytest\n", "test_a.py": "def test_a(): ...\n"})
    assert [check.source for check in project_checks(str(bench.root), bench.env)] == [source]


def test_a_found_check_runs_in_an_environment_that_is_not_activated_and_is_a_link(bench):
    bench.write({"api/pytest.ini": "", "api/test_a.py": FUNCTION})
    (bench.root / ".venv").symlink_to(sys.prefix)
    bench.env["PATH"] = os.defpath
    (check,) = project_checks(str(bench.root / "api"), bench.env)
    assert (check.command, check.purpose) == ("../.venv/bin/python -m pytest", "test")
    assert bench.check(check.command, "api").outcomes == {"api/test_a.py::test_a": "passed"}


def test_a_found_check_runs_in_a_linked_work_tree_with_the_projects_environment(bench):
    bench.write({"pytest.ini": "", "test_a.py": FUNCTION}).commit().sh("git worktree add -q ../linked")
    (bench.root / ".venv").symlink_to(sys.prefix)
    bench.env |= {"PATH": os.defpath, "VIRTUAL_ENV": str(bench.root / ".venv")}
    (check,) = project_checks(str(bench.root), bench.env)
    bench.root = bench.root.parent / "linked"
    assert bench.check(check.command).outcomes == {"test_a.py::test_a": "passed"}


PROJECT = {
    "pytest.ini": "[pytest]\ntestpaths = checks\n",
    "package.json": package({"workspaces": ["web"]}, test="vitest run", lint="eslint src && stylelint", one="jest a"),
    "web/package.json": package(test="jest"),
    "Makefile": "test:\n\tpytest -q\n",
}
SUITES = [
    [
        "pytest -q",
        "python -m pytest",
        "uv run --with ruff pytest -v",
        ".venv/bin/pytest --tb short checks/",
        "make test",
    ],
    ["npm test", "npm run test", "CI=1 pnpm test", "npx vitest run", "npm test -- --run", "yarn vitest"],
    ["cd web && npm test", "npm test --prefix web", "npm test -w web", "pnpm --filter web test"],
    ["npm run lint", "yarn lint"],
    ["ruff check .", "python3.12 -m ruff check --fix", "poetry run ruff check"],
    ["ruff format --check ."],
    ["go test ./...", "go test -v -count=1 ./... 2>&1 | tail"],
    ["go test -race ./..."],
    ["cargo test", "cargo test -q -- --nocapture"],
    ["python -m unittest", "python -m unittest discover -s tests -v"],
]


def test_commands_share_a_key_when_they_run_one_whole_suite(bench):
    keys = [{suite_of(command, str(bench.write(PROJECT).root)) for command in same} for same in SUITES]
    assert all(len(same) == 1 and "" not in same for same in keys), keys
    assert len(set.union(*keys)) == len(SUITES)


@pytest.mark.parametrize(
    "command",
    [
        *("true", "pytest checks/test_a.py", "pytest -k cart", "pytest tests", "pytest && true && ./deploy"),
        *("pytest || true", "pytest | grep passed", "npm test -- cart", "npm run one", "npm install", "go test"),
        *("go test -run A ./...", "cargo test cart", "cargo build", "ruff check a.py", "python -m unittest a.B"),
    ],
)
def test_a_part_of_a_suite_has_no_key(bench, command):
    assert suite_of(command, str(bench.write(PROJECT).root)) == ""
