"""Runs as `sitecustomize` in the Python of a check, and makes it import from the tree being judged.

An editable install names the checkout in which it was made, the origin. The project's Python may be as old as 3.7,
and need not have onplan.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


def _real(folder: str) -> str:
    return os.path.join(os.path.normcase(os.path.realpath(folder)), "")


class Redirector:
    """An import finder that asks the others, and corrects an answer that lies in the origin."""

    def __init__(self, origins: Sequence[str], tree: str) -> None:
        self._origins, self._tree = tuple(map(_real, origins)), _real(tree)
        # The innermost of these that holds a path decides. What is installed is not the origin's code.
        installed = {_real(prefix) for prefix in (sys.prefix, sys.base_prefix)}
        self._roots = sorted({*self._origins, self._tree, *installed}, key=len, reverse=True)
        self._asking: set[str] = set()

    def moved(self, path: str) -> str:
        real = os.path.realpath(path)
        folded = os.path.join(os.path.normcase(real), "")
        root = next((root for root in self._roots if folded.startswith(root)), "")
        inner = real[len(root) :]
        is_ours = os.path.dirname(__file__) in (path, os.path.dirname(path))  # the store may lie in the origin
        if root not in self._origins or is_ours or "site-packages" in inner.split(os.sep):
            return path
        return os.path.normpath(os.path.join(self._tree, inner))

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name == "pip._internal" and self._borrows_environment():
            _keep_pip_from_installing()
        if name in self._asking:  # another finder of this kind is asking us in turn
            return None
        self._asking.add(name)
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            self._asking.discard(name)
        if spec is None or not (spec.has_location and spec.origin) or self.moved(spec.origin) == spec.origin:
            return spec
        if not os.path.isfile(self.moved(spec.origin)):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, self.moved(spec.origin))

    def _borrows_environment(self) -> bool:
        """A virtual environment that the check has made, or was given as its own, is not the user's."""
        prefix = _real(sys.prefix)
        active, *on_path = os.environ.get("ONPLAN_PYTHON_ENVIRONMENTS", "").split(os.pathsep)
        if prefix.startswith(self._tree):
            return False
        if prefix.startswith(self._origins) or (active and _real(active) == prefix):
            return True
        # To conda's, the system's or a container's, a check may well add other packages.
        is_shared = sys.prefix == sys.base_prefix or prefix in map(_real, on_path)
        return is_shared and any(map(_is_local, _requirements()))


def _requirements() -> list[str]:
    """The words of pip's command, and of the requirements files that it names."""
    words = sys.argv[1:]
    for option, name in zip(sys.argv, sys.argv[1:]):  # noqa: B905
        if option in ("-r", "--requirement") and os.path.isfile(name):
            with open(name, errors="replace") as file:
                words += [word for line in file for word in line.partition("#")[0].split()]
    return words


def _is_local(word: str) -> bool:
    path = word.partition("[")[0]
    is_project = any(os.path.isfile(os.path.join(path, name)) for name in ("pyproject.toml", "setup.py"))
    return word.startswith(("-e", "--editable")) or (is_project and (path.startswith(".") or "/" in path))


def _keep_pip_from_installing() -> None:
    """`pip install -e .` would point the user's install at this tree. It may still install into a named folder."""
    names_a_folder = any(word.startswith(("--prefix", "--target", "--root=", "-t")) for word in sys.argv)
    if "install" in sys.argv and not names_a_folder:
        sys.argv.insert(sys.argv.index("install") + 1, "--dry-run")
        print("onplan: pip installs nothing here, since this environment serves another checkout.", file=sys.stderr)


def _redirect(origins: Sequence[str], tree: str) -> None:
    redirector = Redirector(origins, tree)
    sys.path[:] = map(redirector.moved, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools' finder, which is silent on what the origin no longer has
            packages, namespaces = getattr(module, "MAPPING", {}), getattr(module, "NAMESPACES", {})
            packages.update({package: redirector.moved(path) for package, path in packages.items()})
            for paths in namespaces.values():
                paths[:] = map(redirector.moved, paths)
    sys.meta_path.insert(0, redirector)


def _run_the_next_sitecustomize() -> None:
    """Python runs only the first that it finds. Ours leaves the path, so that it is not found again."""
    sys.path[:] = [path for path in sys.path if _real(path) != _real(os.path.dirname(__file__))]
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


if __name__ == "sitecustomize":
    if os.environ.get("ONPLAN_PYTHON_ORIGINS") and os.environ.get("ONPLAN_PYTHON_TREE"):
        _redirect(os.environ["ONPLAN_PYTHON_ORIGINS"].split(os.pathsep), os.environ["ONPLAN_PYTHON_TREE"])
    _run_the_next_sitecustomize()
