"""Pinned npm packages for tests and benchmarks, installed on demand outside the checkout.

`python tests/rig/packages.py [--slow]` installs ahead of time what the tests need.
"""

import fcntl
import os
import platform
import subprocess
import sys
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "onplan-tests"
PLATFORM = f"{sys.platform}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"
NODE = f"node-{PLATFORM}"  # What the `node` package's own install script fetches.

FOR_TESTS = {
    "@anthropic-ai/claude-code": "2.1.358",
    "@openai/codex": "0.177.4",
    "planning-with-files": "3.20.5",
    "@octokit/graphql-schema": "16.0.0",
    "@octokit/openapi": "24.0.0",
    "jest": "30.5.2",
    "vitest": "4.1.12",
    "mocha": "12.0.3",
    "typescript": "7.1.2",
    "eslint": "10.17.0",
    "pnpm": "10.34.11",
    "yarn": "1.22.22",
}
FOR_SLOW_TESTS = {
    NODE: "24.24.0",
    "@google/gemini-cli": "0.72.0",
    "@github/copilot": "1.0.102",
    "@earendil-works/pi-coding-agent": "1.11.0",
    "@mariozechner/pi-coding-agent": "0.73.1",
    "opencode-ai": "1.19.5",
    "openclaw": "2026.9.6",
    "@continuedev/cli": "1.5.47",
}
VERSIONS = FOR_TESTS | FOR_SLOW_TESTS | {"backlog.md": "1.52.0"}


def npm_modules(name) -> Path:
    """The `node_modules` folder that holds the package, its dependencies and its `.bin`."""
    pinned = f"{name}@{VERSIONS[name]}"
    prefix = CACHE / pinned.replace("/", "+")
    prefix.mkdir(parents=True, exist_ok=True)
    with open(prefix / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "installed").exists():
            print(f"Installing {pinned} in {CACHE}", file=sys.stderr)
            options = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error"]
            subprocess.run(["npm", "install", *options, "--prefix", prefix, pinned], check=True, stdout=2)
            (prefix / "installed").touch()
    return prefix / "node_modules"


def npm_package(name) -> Path:
    """The package's own folder."""
    return npm_modules(name) / name


if __name__ == "__main__":
    for package in FOR_TESTS | (FOR_SLOW_TESTS if "--slow" in sys.argv else {}):
        npm_modules(package)
