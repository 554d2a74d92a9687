"""The programs that are known. A new runner is a module in `tools/` and an entry in `TOOLS`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.evidence.runners.runner import Runner

# Each program, and the modules that may read it.
TOOLS = {
    "pytest": ("pytest",),
    "py.test": ("pytest",),
    "unittest": ("unittest",),
    "jest": ("jest",),
    "vitest": ("vitest",),
    "mocha": ("mocha",),
    "_mocha": ("mocha",),
    "node": ("node_test",),
    "tsx": ("node_test",),
    "go": ("go_test", "go_vet"),
    "cargo": ("cargo",),
    "ruff": ("ruff",),
    "mypy": ("mypy",),
    "tsc": ("tsc",),
    "vue-tsc": ("tsc",),
    "eslint": ("eslint",),
}
PACKAGE_MANAGERS = frozenset(("npm", "pnpm", "yarn", "bun"))
SCRIPT_RUNNERS = frozenset(("run-s", "run-p", "npm-run-all"))
MAKES = frozenset(("make", "gmake"))
SHELLS = frozenset(("sh", "bash", "dash", "zsh"))
_NAMES = {*TOOLS, *PACKAGE_MANAGERS, *SCRIPT_RUNNERS, *MAKES, *SHELLS}
_BREAKS = str.maketrans(";&|()\n", "\n\n\n\n\n\n", "'\"")


def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    for ending in (".exe", ".cmd", ".js", ".mjs", ".cjs"):
        name = name.removesuffix(ending)
    return name.partition("@")[0] or name


def may_reach_a_runner(command: str) -> bool:
    """A quick look that errs towards yes."""
    for part in command.translate(_BREAKS).split("\n"):
        words = [word for word in part.split() if "=" not in word]
        if words and ("/" in words[0] or words[0].startswith("python")):
            return True
        if any(program_name(word) in _NAMES for word in words):
            return True
    return False


def load(tool: str) -> Runner:
    runner: Runner = __import__(f"onplan.evidence.runners.tools.{tool}", fromlist=["RUNNER"]).RUNNER
    return runner
