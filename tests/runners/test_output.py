"""Commands that name no runner, runners that are missing, and reports that are cut short or odd."""

import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onplan.evidence.runners import could_not_start, prepare, ran_no_test, suite_of
from tests.runners.bench import Bench
from tests.runners.oddities import COMMANDS, PIECES, WORDS, read_anything


def test_a_plain_command_is_left_alone_and_loads_no_runner(bench):
    code = (
        "import sys; from onplan.evidence.runners import *;"
        "run = prepare('test -f go.txt', '.', '.', {}, '.'); assert not suite_of('sh a.sh', '.');"
        "print(run.command, run.env, run.results('', 1), sum('evidence.runners.' in name for name in sys.modules))"
    )
    bench.write({"a.sh": "grep -q ok out.txt\n"})
    assert bench.sh(f'"{sys.executable}" -c "{code}"').strip() == "test -f go.txt {} None 2"


@pytest.mark.parametrize(
    "command, files, reason",
    [
        ("absent-runner --all", {}, "absent-runner was not found"),
        ("python -S -m pytest", {}, "pytest is not installed"),
        ("npm test", {"package.json": "{}"}, "there is no script test"),
        ("npm test", {"package.json": json.dumps({"scripts": {"test": "jest"}})}, "jest was not found"),
        ("make test", {"Makefile": "all:\n"}, "make has no rule for test"),
        ("make test", {"Makefile": "test:\n\tabsent-runner\n"}, "absent-runner was not found"),
        ("go test ./...", {}, "there is no go.mod"),
        ("cargo absent", {}, "cargo absent is not installed"),
        ("pytest", {"test_a.py": "import absent\n"}, ""),
        ("python -m unittest", {"test_a.py": "import jest\n"}, ""),
        ("false", {}, ""),
    ],
)
def test_a_missing_runner_is_told_from_a_failure(bench, command, files, reason):
    run = bench.write(files).check(command)
    assert run.status != 0
    assert could_not_start(run.log, run.status) == reason, run.log


@pytest.mark.parametrize(
    "output, is_empty",
    [
        ("", False),
        ("no tests ran in 0.01s", True),
        ("3 skipped in 0.01s", True),
        ("1 passed, 3 skipped in 0.01s", False),
        ("running 0 tests\nrunning 2 tests", False),
        ("?   \ta\t[no test files]\nok  \tb\t0.1s\tcoverage: 50.0% of statements", False),
        ("ok  \tb\t0.1s [no tests to run]", True),
        ("\x1b[32m0 examples, 0 failures\x1b[0m", True),
    ],
)
def test_an_empty_run_is_recognised(output, is_empty):
    assert ran_no_test(output) == is_empty


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return (
        Bench(tmp_path_factory.mktemp("odd"))
        .write({"go.mod": "module a\n", "Makefile": "A = $(A)$(A)\nt: t\n\tmake $(A)"})
        .root
    )


@settings(max_examples=200)
@given(st.sampled_from(COMMANDS), st.lists(st.sampled_from(PIECES) | st.text(max_size=5)), st.integers(0, 2))
def test_no_report_is_too_odd_to_read(folder, command, pieces, status):
    read_anything(str(folder), command, "".join(pieces).encode(), status)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_huge_report_is_read(folder, command):
    read_anything(str(folder), command, ("".join(PIECES) * 100 + "a" * 300_000 + " " * 300_000).encode(), 1)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=8))
def test_no_command_is_too_odd_to_prepare(folder, words):
    command = " ".join(words)
    prepared = prepare(command, str(folder), str(folder), {}, str(folder.parent))
    assert isinstance(suite_of(command, str(folder)), str)
    if not {"go", "cargo", "ruff", "PYTHONPATH=a"} & {*words}:
        assert prepared.command == command
