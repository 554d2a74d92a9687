"""What would lead a check out of its worktree, so that it judges the person's checkout and not the code that lands.

Python's editable installs and the paths in a check itself are redirected when it runs. These cannot be.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from onplan.core.errors import RefusedError
from onplan.core.text import line, word
from onplan.evidence.relocation import inside
from onplan.evidence.runners.files import text_of
from onplan.evidence.snapshots.names import is_by_product
from onplan.runner import uncommitted
from onplan.runner.repository import Worktree
from onplan.runner.trees import Tree

# What tools read by themselves, with no check naming it.
_SETTINGS = (
    "Makefile justfile package.json tsconfig.json conftest.py tests/conftest.py pytest.ini tox.ini setup.cfg "
    "pyproject.toml go.mod go.work Cargo.toml .cargo/config.toml jest.config.js vitest.config.ts vitest.config.js"
).split()
_SCRIPTS = (".sh", ".bash", ".mk", ".py", ".js", ".mjs", ".cjs", ".ts", "")
_DEPTH = 3
_EDITABLE = r"\bpip[\d.]* install\b[^;&|\n]*\s(?:-e|--editable)\b|\bsetup\.py develop\b"
_OWN_ENVIRONMENT = r"-m venv\b|\b(?:uv venv|virtualenv|uv sync|conda create)\b|--target|--prefix"
# These options make Python ignore the variable by which its imports are redirected. Packaging imports no project.
_ISOLATED = (
    r"((?:\b\w+ run )?[\w./-]*\bpython[\d.]*)(?: +-[a-zA-Z]+| +-[WX] ?\S+)*? +-[bBdOqsuPv]*[IE]"
    r"(?![a-zA-Z]*(?: +-[a-zA-Z])*?(?: +-)?m +(?:pip|venv|ensurepip|build)\b)"
)
_IMPORTS_FROM = (
    "import sys; finders = [each for name, each in sys.modules.items() if name.startswith('__editable__')]; "
    "print(*sys.path, *(path for each in finders for path in getattr(each, 'MAPPING', {}).values()), sep=chr(10))"
)


def is_unmistakable(checkout: str) -> bool:
    """`/app` may as well be a route, or a folder in a container."""
    return checkout.rstrip(os.sep).count(os.sep) > 1


def scripts_of(tree: Path, folder: str, commands: Sequence[str]) -> dict[str, str]:
    """By path, the text of the settings that checks read, of the scripts that they name, and of those named there."""
    found: dict[str, str] = {}
    names = {*_SETTINGS, *uncommitted.words_in(commands)}
    for _ in range(_DEPTH):
        paths = {os.path.normpath(os.path.join(base, name)) for base in (folder, "") for name in names}
        readable = (path for path in paths - set(found) if path[:1] not in "/\\" and not path.startswith(".."))
        wanted = (path for path in readable if Path(path).suffix in _SCRIPTS or path.endswith(tuple(_SETTINGS)))
        new = {path: text for path in wanted if (text := text_of(str(tree), path)) and "\0" not in text}
        found |= new
        names = uncommitted.words_in(text for path, text in new.items() if Path(path).suffix not in (".py", ".ts"))
    return found


def require_private_install(setup: str, env: Mapping[str, str]) -> None:
    """Before `--setup` first runs."""
    repoints = re.search(_EDITABLE, setup) or ("poetry install" in setup and env.get("VIRTUAL_ENV"))
    if repoints and not re.search(_OWN_ENVIRONMENT, setup):
        raise RefusedError(
            "--setup would point your own editable install at a worktree that is then deleted. Leave it out, since "
            "checks import the worktree's code anyway, or have it first make a .venv with all that the checks need"
        )


def require_no_escape(worktree: Worktree, scripts: Mapping[str, str]) -> None:
    if way := next(_paths_out(worktree, scripts), "") or next(_links_out(worktree), ""):
        raise RefusedError(f"{way}, so a check would judge your checkout and not the work. Make that path relative")


def require_no_isolated_import(worktree: Worktree, texts: Iterable[str], output_of: Callable[[str], str]) -> None:
    """`texts` are the checks and their scripts. `output_of` runs a command as a check would be run."""
    for python in sorted({name for text in texts for name in re.findall(_ISOLATED, _without_comments(text))}):
        for path in filter(os.path.isabs, output_of(f'{python} -I -c "{_IMPORTS_FROM}"').splitlines()):
            if (inner := _code_of_checkout(worktree, os.path.realpath(path))) is not None:
                raise RefusedError(
                    f"a check starts `{python}` with -I or -E, so it would import {word(inner or '.')} from your "
                    "checkout, where it is installed as editable, and not judge the work. Take that option out, "
                    "or give a --setup that makes each worktree a .venv of its own"
                )


def packages_out(worktree: Worktree, folder: str) -> str:
    """Node looks for packages in the folders above, where a workspace's links lead to the person's own code."""
    checkout = worktree.repository.tree
    for place in dict.fromkeys((folder, "")):
        own = worktree.path / place / "node_modules"
        modules = own if own.exists() else checkout / "node_modules"
        for package in (*modules.glob("[!.@]*"), *modules.glob("@*/*")):
            if package.is_symlink() and (path := _code_of_checkout(worktree, os.path.realpath(package))) is not None:
                return (
                    f"the package {package.relative_to(modules).as_posix()} is a link to {path or '.'} in your checkout"
                )
    return ""


def _paths_out(worktree: Worktree, scripts: Mapping[str, str]) -> Iterator[str]:
    checkout = str(worktree.repository.tree)
    before = r"(?:(?<![\w./-])|(?<=file://))" if is_unmistakable(checkout) else r"(?<=\bcd )"
    for name, text in sorted(scripts.items()):
        for path in re.findall(rf"{before}{re.escape(checkout)}(?![\w.-])[\w./-]*", _without_comments(text)):
            if _code_of_checkout(worktree, path) is not None:
                yield f"{word(name)} has the absolute path {line(path)}"


def _without_comments(script: str) -> str:
    return "\n".join(each for each in script.split("\n") if not each.lstrip().startswith(("#", "//")))


def _links_out(worktree: Worktree) -> Iterator[str]:
    for path in Tree(worktree).symlinks():
        if _code_of_checkout(worktree, os.path.realpath(worktree.path / path)) is not None:
            yield f"the link {word(path)} has an absolute path"


def _code_of_checkout(worktree: Worktree, path: str) -> str | None:
    """Its place in the person's checkout, if the worktree has a version of its own. Packages and data may be shared."""
    inner = None if inside(path, str(worktree.path)) is not None else inside(path, str(worktree.repository.tree))
    if inner and is_by_product(inner):
        return None
    is_code = inner is not None and (not inner or worktree.start("ls-files", "--", f":(literal){inner}").answer())
    return inner if is_code else None
