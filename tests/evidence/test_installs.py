"""A check that installs, in a checkout that only borrows its packages."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from onplan.core.checks import Check
from onplan.evidence.command import Site, run_check
from onplan.evidence.scratch import scratch_copy
from tests.evidence.test_environment import HATCH
from tests.evidence.trees import snapshots_of, stamps_in
from tests.rig.packages import npm_package

SHOW = "python -c 'import lamp, installed; print(lamp.AGE)'"
INSTALLS = ["python -m venv --without-pip --upgrade $VIRTUAL_ENV", "pip install -q -e ."]
if shutil.which("uv"):
    INSTALLS += ["uv sync", "uv pip install -e .", "make install", "uv run true"]


def run(command, tree, project, **variables):
    store = str(project.root / ".onplan")
    env = {**os.environ, **variables}
    site = Site(tree=str(tree), folder="", checkouts=[str(project.root), str(tree)], env=env, store=store, logs=store)
    ended = run_check(site, Check(command=command), 120)
    assert ended.passed, ended.output
    return ended.output.split()[-1]


def installed_in(project, folder):
    """Installs the project as editable, and returns the variables of an active environment."""
    files = {".gitignore": ".venv\n", "pyproject.toml": HATCH, "Makefile": "install:\n\tuv sync\n"}
    project.write({**files, "src/lamp/__init__.py": "AGE = 'old'"}).commit()
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-e", "."], cwd=project.root, check=True, capture_output=True)
    (next(folder.glob("lib/*/site-packages")) / "installed.py").touch()
    return {"VIRTUAL_ENV": str(folder), "PATH": f"{folder}/bin:{os.environ['PATH']}"}


@pytest.mark.parametrize("place", ["app/.venv", pytest.param("elsewhere", marks=pytest.mark.slow)])
def test_an_environment_is_left_alone_from_a_copy_and_from_a_worktree(scratch, tmp_path, place):
    active = installed_in(scratch, tmp_path / place)
    scratch.sh("git worktree add -q trees/a; echo trees >> .git/info/exclude")
    snapshots = snapshots_of(scratch)
    old = snapshots.take()
    scratch.write({"src/lamp/__init__.py": "AGE = 'new'"})
    untouched = stamps_in(tmp_path / place)
    for install in INSTALLS:
        with scratch_copy(snapshots, old) as copy:
            for tree in (copy.tree, scratch.root / "trees/a"):
                assert run(f"{install} && {SHOW}", tree, scratch, **active) == "old"
        assert stamps_in(tmp_path / place) == untouched, install


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
@pytest.mark.parametrize("install", ["npm ci", "npm rebuild", "pnpm install --force", "yarn"])
def test_node_modules_is_left_alone(scratch, tmp_path, install):
    manager = install.split()[0]
    env = {"npm_config_offline": "true", "CI": "true", "HOME": str(tmp_path / "home"), "PATH": os.environ["PATH"]}
    if manager != "npm":
        env["PATH"] = f"{npm_package(manager).parent}/.bin:{env['PATH']}"
    built = {"name": "dep", "version": "1.0.0", "scripts": {"install": "echo built > built"}}
    scratch.write({"../dep/package/package.json": json.dumps(built), "../dep/package/index.js": "exports.is = 'dep'"})
    package = {
        "name": "app",
        "dependencies": {"dep": "file:dep.tgz"},
        "scripts": {"prepare": "touch node_modules/dep/x"},
    }
    scratch.write({".gitignore": "node_modules\n", "package.json": json.dumps(package)})
    scratch.sh("tar czf dep.tgz -C ../dep package")
    subprocess.run([manager, "install"], cwd=scratch.root, env=env, check=True, capture_output=True)
    snapshots = snapshots_of(scratch)
    snapshot, untouched = snapshots.take(), stamps_in(scratch.root)
    with scratch_copy(snapshots, snapshot) as copy:
        assert run(f"{install} && node -p 'require(\"dep\").is'", copy.tree, scratch, **env) == "dep"
    now = stamps_in(scratch.root)
    # pnpm links files to its store, which changes the time of every other link to them.
    assert now.keys() == untouched.keys() and all(now[path] == untouched[path] for path in now if path.is_dir())
    assert manager == "pnpm" or now == untouched


@pytest.mark.parametrize("is_active", [True, False])
def test_the_users_own_pip_does_not_install_a_copy(scratch, tmp_path, is_active):
    variables = installed_in(scratch, tmp_path / "env")
    variables["VIRTUAL_ENV"] *= is_active
    snapshots, untouched = snapshots_of(scratch), stamps_in(tmp_path / "env")
    with scratch_copy(snapshots, snapshots.take()) as copy:
        assert run(f"{tmp_path}/env/bin/pip install -q -e . && {SHOW}", copy.tree, scratch, **variables) == "old"
    assert stamps_in(tmp_path / "env") == untouched
