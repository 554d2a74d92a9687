"""The variables of a check that runs in one checkout with what was installed for another."""

from __future__ import annotations

import os

from onplan.core.hashing import digest
from onplan.evidence import private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_SEARCH_PATHS = (
    *("PATH", "MYPYPATH", "VIRTUAL_ENV", "NODE_PATH", "GOWORK", "CLASSPATH", "PERL5LIB", "RUBYLIB"),
    *("BUNDLE_GEMFILE", "UV_PROJECT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
)
# Each of these tools would otherwise write to the environment that the checkouts share.
_HANDS_OFF = {
    "UV_NO_SYNC": "1",
    "PIXI_NO_INSTALL": "true",
    "pnpm_config_verify_deps_before_run": "false",
    "PYTHONDONTWRITEBYTECODE": "1",
}


def environment_for(tree: str, folder: str, origin: str, env: Mapping[str, str], store: str) -> dict[str, str]:
    """For a check that runs in `folder` (absolute, or from `tree`), and must see none of the code of `origin`.

    For a copy of a linked worktree, `env` is what this returned for that worktree: both checkouts are then kept out.
    """
    if tree == origin or os.path.realpath(tree) == os.path.realpath(origin):
        return dict(env)
    from onplan.evidence.relocation import SITE_VARIABLE, moved

    tree = os.path.abspath(tree)
    folder = os.path.normpath(os.path.join(tree, folder))
    result = {**env, **_HANDS_OFF, "PWD": folder}
    for name in _SEARCH_PATHS:
        if name in env:
            result[name] = os.pathsep.join(moved(path, origin, tree) for path in env[name].split(os.pathsep))

    site, paths = _python_site(store), env.get("PYTHONPATH", "").split(os.pathsep)
    paths = [moved(path, origin, tree) for path in paths if path + os.pathsep != env.get(SITE_VARIABLE)]
    result["PYTHONPATH"] = os.pathsep.join([site, *paths] if env.get("PYTHONPATH") else [site])
    result[SITE_VARIABLE] = site + os.pathsep
    earlier = env.get("ONPLAN_PYTHON_ORIGINS", "") if env.get("ONPLAN_PYTHON_TREE") == origin else ""
    result["ONPLAN_PYTHON_TREE"] = tree
    result["ONPLAN_PYTHON_ORIGINS"] = os.pathsep.join(filter(None, (origin, earlier)))
    in_use = [env.get("VIRTUAL_ENV", ""), *map(os.path.dirname, os.get_exec_path(env))]
    result.setdefault("ONPLAN_PYTHON_ENVIRONMENTS", os.pathsep.join(in_use))

    folders = _up_from(folder, tree)
    environments = (os.path.join(checkout, each, ".venv") for each in folders for checkout in (tree, origin))
    if environment := next(filter(os.path.isdir, environments), ""):
        result.setdefault("UV_PROJECT_ENVIRONMENT", environment)  # uv would make an empty one where there is none

    # Cargo goes by the times of files, so in a shared target folder it would take one checkout's build for another's.
    crates = [os.path.join(tree, each) for each in folders if os.path.isfile(os.path.join(tree, each, "Cargo.toml"))]
    result["CARGO_TARGET_DIR"] = os.path.join(crates[-1] if crates else "", "target")
    return result


def _up_from(folder: str, tree: str) -> list[str]:
    """`folder` and those above it, as paths from `tree`."""
    inner = folder.removeprefix(tree + os.sep).split(os.sep) if folder.startswith(tree + os.sep) else []
    return [os.sep.join(inner[:length]) for length in range(len(inner), -1, -1)]


def _python_site(store: str) -> str:
    """A folder with nothing but our `sitecustomize`, named by its content so that releases can share a store."""
    with open(os.path.join(os.path.dirname(__file__), "python_site.py"), "rb") as file:
        # Coverage tools pass over code that has no file. Ours would count against the project's threshold.
        source = f"exec(compile({file.read()!r}, '<onplan site>', 'exec'))\n".encode()
    path = os.path.join(os.path.abspath(store), "python", digest(source)[:12], "sitecustomize.py")
    if private.read(path) != source:
        private.write(path, source)
    return os.path.dirname(path)
