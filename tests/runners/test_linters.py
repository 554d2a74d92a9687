"""Real linters: findings keep their ids when lines shift, and no file is rewritten."""

import json

import pytest

RUFF = {"pyproject.toml": "[tool.ruff]\nfix = true\n", "a b.py": "import os\n"}
ESLINT = {"eslint.config.mjs": 'export default [{ rules: { "no-var": "error", eqeqeq: "warn" } }];\n'}
TSC = {"tsconfig.json": '{"compilerOptions": {"noEmit": true, "types": [], "lib": ["es5"]}}'}


def scripts(**named):
    return {"package.json": json.dumps({"scripts": named})}


@pytest.mark.parametrize(
    "command, package, files, path, text, more, rule",
    [
        ("ruff check . --fix", "", RUFF, "a b.py", "import os\n", "import sys\n", "F401"),
        ("python -m ruff check --output-format full", "", RUFF, "a b.py", "import os\n", "import sys\n", "F401"),
        (
            "make lint",
            "",
            {**RUFF, "Makefile": "lint:\n\truff check\n"},
            "a b.py",
            "import os\n",
            "import re\n",
            "F401",
        ),
        ("npm run lint", "", RUFF | scripts(lint="ruff check --fix"), "a b.py", "import os\n", "import re\n", "F401"),
        ("mypy --pretty .", "", {}, "a.py", "a: int = ''\n", "b: int = ''\n", "assignment"),
        (
            "npm run lint",
            "eslint",
            ESLINT | scripts(lint="eslint . --fix"),
            "a.js",
            "{ var a = 1 == b; }\n",
            "var c;\n",
            "no-var",
        ),
        ("npx tsc", "typescript", TSC, "src/a.ts", "const a: number = '';\n", "const b: number = '';\n", "TS2322"),
        ("tsc --pretty", "typescript", TSC, "src/a.ts", "const a: number = '';\n", "const b: string = 1;\n", "TS2322"),
        (
            "go vet ./...",
            "",
            {"go.mod": "module a\n"},
            "b/a.go",
            "package b\nfunc A(a int) { a = a }\n",
            "func B(b int) { b = b }\n",
            "",
        ),
    ],
)
def test_an_old_finding_is_told_from_a_new_one(bench, command, package, files, path, text, more, rule):
    before = bench.write({**files, path: text}).install(*filter(None, [package])).check(command)
    assert bench.read(path) == text
    assert before.results and before.results.is_lint and before.results.is_whole, before.log
    (old,) = [item for item in before.items.values() if item.name == rule]
    assert (old.path, old.outcome) == (path, "failed")

    comment = "# moved\n" if path.endswith(".py") else "// moved\n"
    after = bench.write({path: comment + text + more}).check(command)
    assert after.items[old.id].line == old.line + 1
    assert len([item for item in after.items.values() if item.name == rule]) == 2


@pytest.mark.parametrize(
    "command, package, files",
    [
        (
            "go vet ./...",
            "",
            {
                "go.mod": "module a\n",
                "a/lacking.go": "package a\nvar A = Tax(1)\n",
                "b/wrong.go": "package b\nfunc B(undefined int) { undefined = undefined }\n",
            },
        ),
        ("mypy .", "", {"lacking.py": "tax(1)\n", "wrong.py": "a: int = ''\n"}),
        ("tsc", "typescript", {**TSC, "lacking.ts": "tax(1);\n", "wrong.ts": "const a: number = '';\n"}),
    ],
)
def test_a_missing_name_is_told_from_another_finding(bench, command, package, files):
    run = bench.write(files).install(*filter(None, [package])).check(command)
    lacked = {item.path.rpartition("/")[2].partition(".")[0]: item.lacked_a_name for item in run.items.values()}
    assert lacked == {"lacking": True, "wrong": False}, run.log


def test_a_clean_run_has_no_findings_and_a_crash_has_no_results(bench):
    assert bench.write({"a.py": "a = 1\n"}).check("ruff check").results.items == []
    assert bench.write({"ruff.toml": "nonsense"}).check("ruff check").results is None


def test_a_formatter_only_checks(bench):
    run = bench.write({"a.py": "a=1\n"}).check("ruff format .")
    assert bench.read("a.py") == "a=1\n"
    assert [item.path for item in run.items.values()] == ["a.py"], run.log


def test_a_linter_that_keeps_the_next_from_running_is_not_whole(bench):
    run = bench.write(RUFF).check("ruff check . && mypy .")
    assert run.items and not run.results.is_whole


def test_warnings_count_only_when_they_fail_the_run(bench):
    bench.write({**ESLINT, "a.js": "a == b;\n"}).install("eslint")
    assert bench.check("eslint .").items == {}
    assert [item.name for item in bench.check("eslint --max-warnings 0 -f json .").items.values()] == ["eqeqeq"]


@pytest.mark.parametrize("manager, command", [("", "npm run types --workspaces"), ("pnpm", "pnpm -r types")])
def test_files_of_one_name_are_told_apart_in_a_workspace(bench, manager, command):
    bench.write({"package.json": '{"workspaces": ["a", "b"]}', "pnpm-workspace.yaml": "packages: [a, b]\n"})
    for name, value in (("a", "1"), ("b", "''")):
        files = {**TSC, **scripts(types="tsc"), "index.ts": f"const a: number = {value};\n"}
        bench.write({f"{name}/{path}": text for path, text in files.items()})
    run = bench.install("typescript", *filter(None, [manager])).check(command)
    assert [item.path for item in run.items.values()] == ["b/index.ts"], run.log
