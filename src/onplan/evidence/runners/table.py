"""The programs that are known. A new runner is a module in `tools/` and an entry in `TOOLS`."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.evidence.runners.runner import Runner

# Each program, and the modules that may read it.
TOOLS = {
    "pytest": ("pytest",),
    "py.test": ("pytest",),
    "unittest": ("unittest",),
    "python": ("unittest",),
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
_SCRIPT_BYTES = 200_000
_NAMES = {*TOOLS, *PACKAGE_MANAGERS, *SCRIPT_RUNNERS, *MAKES} - {"python"}
_BREAKS = str.maketrans(";&|()\n", "\n\n\n\n\n\n", "'\"")


def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    for ending in (".exe", ".cmd", ".js", ".mjs", ".cjs"):
        name = name.removesuffix(ending)
    return name.partition("@")[0] or name


def may_reach_a_runner(text: str, folder: str, depth: int = 2) -> bool:
    """A quick look that errs towards yes. It opens shell scripts, since most name no runner either."""
    for part in text.translate(_BREAKS).split("\n"):
        words = [word for word in part.split() if "=" not in word]
        names = [program_name(word) for word in words]
        if not words or words[0].startswith("#"):
            continue
        if not _NAMES.isdisjoint(names) or (names[0].startswith("py") and ".py" in part):
            return True
        is_read = not SHELLS.isdisjoint(names)
        scripts = [word for word in words[1:] if is_read or word.endswith(".sh")]
        for script in [words[0], *scripts] if "/" in words[0] else scripts:
            inner = shell_script(os.path.join(folder, script), is_read)
            if "cd " in text or (inner and (not depth or may_reach_a_runner(inner, folder, depth - 1))):
                return True
    return False


def shell_script(path: str, is_given_to_a_shell: bool) -> str:
    """The file's text, or nothing if it is not a shell script."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            first = file.readline(200)
            is_shell = first.startswith(b"#!") and not SHELLS.isdisjoint(map(program_name, first.decode().split()))
            if is_shell or (is_given_to_a_shell and b"\0" not in first):
                return (first + file.read(_SCRIPT_BYTES)).decode(errors="replace")
    except (OSError, ValueError):
        return ""
    return ""


def load(tool: str) -> Runner:
    runner: Runner = __import__(f"onplan.evidence.runners.tools.{tool}", fromlist=["RUNNER"]).RUNNER
    return runner
