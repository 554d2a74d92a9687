"""What any command's output says of its run."""

from __future__ import annotations

import re

_NO_TESTS = (
    r"(?i)\b(?:no tests? (?:ran|found|to run|were found|files)|(?:ran|running) 0 tests|0 passing|tests:? 0\b"
    r"|collected 0 items|[1-9]\d* (?:skipped|deselected) in \d|0 examples, 0 failures|0 runs, 0 assertions"
    r"|tests run: 0\b|no tests executed|no test is available)"
)
_SOME_TESTS = (
    r"(?im)\b(?:[1-9]\d* (?:passed|passing)|(?:ran|running) [1-9]\d* test|tests run: [1-9]|pass [1-9]\d*$"
    r"|^ok\s+\S+\s+[\d(]\S*(?:\s+coverage: .*)?$)"
)
# A run that got as far as a test has started, whatever that test then found to be missing.
_STARTED = r"(?im)\b[1-9]\d* (?:passed|passing|failed|failing|errors? in )|^Ran [1-9]|^. (?:pass|fail) [1-9]|^--- FAIL"
_RUNNERS = "pytest|ruff|mypy|coverage|jest|vitest|mocha|typescript|eslint|tsx"
_MISSING = (
    (r"(?m)^\S*(?:python|pypy)[\w.]*: No module named '?([\w.]+)", "{} is not installed"),
    (rf"(?m)^(?:ModuleNotFoundError: )?No module named '?({_RUNNERS})'?$", "{} is not installed"),
    (r"(?i)missing script:? \"?([\w:.-]+)", "there is no script {}"),
    (r"(?:error Command|error: Script not found|Couldn't find a script named) \"([^\"\n]+)\"", "there is no script {}"),
    (r"ERR_PNPM_\w+\W+Command \"([^\"\n]+)\" not found", "there is no script {}"),
    (r"No rule to make target [`']([^'\n]+)'\.", "make has no rule for {}"),
    (r"No targets specified and no makefile found", "there is no Makefile"),
    (r"Could not read package\.json|ERR_PNPM_NO_\w*MANIFEST", "there is no package.json"),
    (r"node_modules missing|Couldn't find the node_modules state file", "node_modules is missing"),
    (r"npx canceled due to missing packages|could not determine executable to run", "the package is not installed"),
    (rf"Cannot find module '[^'\n]*node_modules[/\\](?:\.bin[/\\])?({_RUNNERS})\b", "{} is not installed"),
    (r"(?:Failed to spawn: `|(?m:^)Command not found: )([\w.-]+)", "{} is not installed"),
    (r"error: no such (?:sub)?command: `([\w-]+)", "cargo {} is not installed"),
    (r"rustup could not choose a version|toolchain '[^'\n]+' is not installed", "no Rust toolchain is installed"),
    (r"could not find `Cargo\.toml`", "there is no Cargo.toml"),
    (r"go\.mod file not found|does not contain main module", "there is no go.mod"),
    (r"'([^'\n]+)' is not recognized as an internal or external command", "{} is not installed"),
)
_NOT_FOUND = r"(?m)(?<![^\s:])([^\s:]+): (?:(?:[Cc]ommand )?not found|No such file or directory)$"


def plain(text: str) -> str:
    """Without colours and other terminal codes."""
    return re.sub(r"\x1b\[[0-9;?]*[ -/]*[@-~]", "", text) if "\x1b" in text else text


def says_no_test_ran(output: str) -> bool:
    output = plain(output)
    return bool(re.search(_NO_TESTS, output)) and not re.search(_SOME_TESTS, output)


def what_is_missing(output: str, status: int) -> str:
    output = plain(output[-20_000:]).replace("\r\n", "\n")
    if re.search(_STARTED, output):
        return ""
    for pattern, reason in _MISSING:
        if match := re.search(pattern, output):
            return reason.format(*match.groups())
    if status == 127 or re.search(r"(?:Error|exit code|exit status|code) 127\b", output):
        names = re.findall(_NOT_FOUND, output)
        return f"{names[-1]} was not found" if names else "a program was not found"
    return ""
