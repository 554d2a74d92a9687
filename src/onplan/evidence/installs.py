"""Keeps a check that installs out of the person's packages, which other checkouts only borrow.

It would point an editable install, or a workspace's links, at a tree that is then deleted.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress

from onplan.evidence.relocation import inside, moved
from onplan.evidence.runners.calls import calls_in
from onplan.evidence.runners.expansion import Expansion
from onplan.evidence.runners.files import text_of
from onplan.evidence.runners.table import PACKAGE_MANAGERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from onplan.evidence.runners.calls import Call

_VERBS = frozenset("install i ci add sync get update upgrade uninstall remove prune rebuild venv develop".split())
_INSTALLERS = PACKAGE_MANAGERS.union("pip uv poetry pdm pipenv rye flit maturin python go cargo bundle".split())
_ALWAYS = ("tox", "nox", "venv", "virtualenv", "pip-sync")
_VALUED = ("--prefix", "-C", "--cwd", "--dir", "--directory", "--project", "--python", "--filter")
# Their recipes are not followed, so any line of the file counts.
_TASK_FILES = {"just": ("justfile", "Justfile", ".justfile"), "task": ("Taskfile.yml", "Taskfile.yaml")}
_VARIABLES = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")


def installs(call: Call) -> bool:
    program, verbs = call.program.rstrip("0123456789."), list(call.operands(_VALUED).values())[:2]
    if program == "yarn" and not verbs:
        return not call.has("--version", "-v")
    return program in _ALWAYS or (program in _INSTALLERS and not _VERBS.isdisjoint(verbs))


def contain(command: str, folder: str, tree: str, env: Mapping[str, str], scratch: str) -> dict[str, str]:
    """Gives the command packages of its own to change, if it would, and returns the variables that lead to them.

    `scratch` is a folder that lasts as long as its run.
    """
    programs = {call.program for call in _calls(command, folder) if installs(call)}
    # A work tree's own links are the person's doing.
    if programs and not os.path.lexists(os.path.join(tree, ".git")):
        _replace_links(tree, with_node_modules=not programs.isdisjoint(PACKAGE_MANAGERS))
    return _with_own_environments(env, tree, scratch) if programs - PACKAGE_MANAGERS else dict(env)


def _calls(command: str, folder: str) -> Iterator[Call]:
    for call in Expansion(command, folder).calls:
        yield call
        for name in _TASK_FILES.get(call.program, ()):
            yield from calls_in(re.sub(r"(?m)^[ \t]+(?:[-@] *|cmd: *)+", "", text_of(call.folder, name)), call.folder)


def _replace_links(tree: str, *, with_node_modules: bool) -> None:
    import shutil

    for parent, folders, _ in os.walk(tree):
        holds_packages = re.search(r"[/\\]node_modules(?:[/\\]@[^/\\]+)?$", parent)
        for name in list(folders):
            path = os.path.join(parent, name)
            source = os.path.realpath(path)
            is_borrowed = inside(source, tree) is None
            if is_borrowed or (holds_packages and not name.startswith("@")):
                folders.remove(name)
            if is_borrowed and (_is_environment(source) or (holds_packages and with_node_modules)):
                os.unlink(path)
                with suppress(OSError):  # the check installs what is missing, or fails
                    if holds_packages:
                        shutil.copytree(source, path, symlinks=True)
                    else:
                        _overlay(source, path)


def _with_own_environments(env: Mapping[str, str], tree: str, scratch: str) -> dict[str, str]:
    result, overlays = dict(env), dict[str, str]()
    for name in _VARIABLES:
        source = os.path.realpath(os.path.join(tree, env.get(name, "")))
        if _is_environment(source) and inside(source, tree) is None:
            if source not in overlays:
                overlays[source] = os.path.join(scratch, name.lower(), os.path.basename(env[name]))
                _overlay(source, overlays[source])
            result[name] = overlays[source]
            result["PATH"] = os.pathsep.join(moved(each, env[name], result[name]) for each in os.get_exec_path(result))
            result.setdefault("VIRTUAL_ENV", result[name])  # or `uv pip` would look in the folders above
    return result


def _is_environment(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "pyvenv.cfg"))


def _overlay(source: str, target: str) -> None:
    """A virtual environment that imports the packages of `source`. Installers leave alone what lies outside it."""
    import shutil
    from pathlib import Path

    def copy(path: str, copied: str) -> None:
        """Scripts name their environment, perhaps by way of a link."""
        content = Path(path).read_bytes()
        if b"\0" not in content:
            for written in {os.fsdecode(each) for each in re.findall(rb"/[^\n'\"=]*/" + name, content)}:
                if os.path.realpath(written) == source:
                    content = content.replace(os.fsencode(written), os.fsencode(target))
        Path(copied).write_bytes(content)
        shutil.copymode(path, copied)

    name = re.escape(os.fsencode(os.path.basename(source)))
    for pattern in ("lib/*/site-packages", "Lib/site-packages"):
        for packages in Path(source).glob(pattern):
            (own := Path(target, packages.relative_to(source))).mkdir(parents=True, exist_ok=True)
            (own / "zz_borrowed.pth").write_text(f"import site; site.addsitedir({str(packages)!a})\n")
    for programs in ("bin", "Scripts"):
        if Path(source, programs).is_dir():
            shutil.copytree(Path(source, programs), Path(target, programs), symlinks=True, copy_function=copy)
    os.makedirs(target, exist_ok=True)
    shutil.copyfile(Path(source, "pyvenv.cfg"), Path(target, "pyvenv.cfg"))
