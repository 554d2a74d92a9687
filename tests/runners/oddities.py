"""Pieces of commands and reports, and what must hold whatever is made of them. The fuzzer shares these."""

import tempfile
from pathlib import Path

from onplan.evidence.runners import could_not_start, prepare, ran_no_test

COMMANDS = ["pytest", "jest", "eslint", "go test ./...", "go vet", "cargo test", "ruff check", "mypy", "tsc"]
WORDS = """pytest go cargo ruff test check npm pnpm yarn run make sh -c cd uv python -m node --test workspace -C
    --prefix -w -r -- && | ( ) ' " $( ` <<A > PYTHONPATH=a .. / --filter""".split()
PIECES = [
    *("\n", "\0", "\x1b[31m", "{", "[]\n", '{"is_whole": true}\n', '{"outcome": [], "line": "1"}\n'),
    '{"outcome": "failed", "file": "\\u0000/../../\\ud800", "title": "\\ud800 #2", "error": 1, "line": 1e99}\n',
    '{"outcome": "passed", "file": "a", "title": "b"}\n',
    '{"Action":"output","Package":"a","Output":"=== RUN   TestA\\n"}\n',
    *("=== RUN   TestA/b\n", "--- FAIL: TestA/b (0.00s)\n", "FAIL\n", "ok  \ta/b\t0.1s\n", "FAIL\ta [build failed]\n"),
    *("# a\n", "a.go:1:2: undefined: b\n", "     Running unittests src/lib.rs (target/debug/deps/a-1f)\n"),
    *("   Doc-tests a\n", "running 1 test\n", "test a::b ... ", "FAILED\n", "test a.rs - b (line 1) ... ok\n"),
    *("failures:\n    a::b\n", "---- a::b stdout ----\n", "test result: ok. 1 passed; 0 failed; 0 ignored\n"),
    *("error[E0425]: a\n --> a.rs:1:1\n", "error: could not compile `a`\n", "a.py:1:1: F401 [*] b\n"),
    *("a.py:1: error: b  [misc]\n", "a.ts(1,1): error TS2322: b\n", "tsc in ", "Would reformat: "),
]


def read_anything(folder, command, report, status):
    """`report` stands for both the log and the probe's file."""
    with tempfile.TemporaryDirectory() as scratch:
        prepared = prepare(command, folder, folder, {}, scratch)
        log = Path(prepared.env.get("ONPLAN_PROBE", scratch), f"1.{command.split()[0]}.jsonl")
        log.write_bytes(report)
        results = prepared.results(str(log), status)
    text = report.decode(errors="replace")
    assert "\n" not in could_not_start(text, status) and ran_no_test(text) in (True, False)
    if results:
        ids = [item.id for item in results.items]
        assert len({*ids}) == len(ids)
        assert not any("\n" in key or folder in key for key in ids)
        "".join(item.id + item.path + item.name + item.message for item in results.items).encode()
        has_failure = any(item.outcome in ("failed", "unloadable") for item in results.items)
        assert status == 0 or not results.is_whole or has_failure or not ids
