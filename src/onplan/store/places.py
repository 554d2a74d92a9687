"""Finding the project from any folder inside it, without starting git."""

from __future__ import annotations

import os

from onplan.store.files import is_inside, read_own, relative

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

STATE = ".onplan"
_MANIFESTS = (
    *("package.json", "deno.json", "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "go.mod"),
    *("Cargo.toml", "Gemfile", "composer.json", "pom.xml", "build.gradle", "build.gradle.kts", "mix.exs"),
    *("pubspec.yaml", "Package.swift"),
)


def upward(folder: str) -> Iterator[str]:
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def is_tree(folder: str) -> bool:
    return _holds(folder, ".git", STATE)


def find_tree(folder: str) -> str:
    """The root of the work tree around `folder`."""
    home = os.path.realpath(os.path.expanduser("~"))  # a repository of dotfiles does not hold the projects below it
    around = [each for each in upward(folder) if each == folder or each != home]
    marked = next(filter(is_tree, around), "")
    return marked or next((each for each in around if _holds(each, "task_plan.md", ".planning")), folder)


def package_of(plan_file: str, folder: str, tree: str) -> str:
    """The package that a plan approved in `folder` belongs to, as a path from `tree`; empty for the root."""
    is_loose = not is_inside(plan_file, tree) or ".planning" in plan_file.split(os.sep)
    for each in upward(folder):
        if each == tree or not is_inside(each, tree):
            break
        if _holds(each, *_MANIFESTS) and (is_loose or is_inside(plan_file, each)):
            return relative(each, tree)
    return ""


def _holds(folder: str, *names: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in names)


def main_tree(tree: str) -> str:
    """The folder whose ledger `tree` shares: its main worktree, or itself."""
    pointer = os.path.join(tree, ".git")
    if not os.path.isfile(pointer):
        return tree
    git_folder = os.path.join(tree, read_own(pointer).removeprefix("gitdir:").strip())
    common = read_own(os.path.join(git_folder, "commondir")).strip()
    if not common:  # a submodule
        return tree
    shared = os.path.realpath(os.path.join(git_folder, common))
    return os.path.dirname(shared) if os.path.basename(shared) in (".git", ".bare") else shared
