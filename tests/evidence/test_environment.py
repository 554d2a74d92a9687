import os
import subprocess
import sys

import pytest

from onplan.evidence.bytecode import drop_stale_bytecode
from onplan.evidence.environment import environment_for
from onplan.evidence.scratch import scratch_copy
from onplan.evidence.script import as_script, in_tree
from tests.evidence.trees import snapshots_of, stamps_in

PROJECT = '[project]\nname = "lamp"\nversion = "1"\n[build-system]\nrequires = ["{}"]\nbuild-backend = "{}"\n'
SETUPTOOLS = PROJECT.format("setuptools>=64", "setuptools.build_meta")
HATCH = PROJECT.format("hatchling", "hatchling.build")
INSTALLS = {
    "path": ("src/", HATCH),
    "finder": ("", SETUPTOOLS + '[tool.setuptools]\npackages = ["lamp"]\n'),
    "exact": ("src/", HATCH + "[tool.hatch.build]\ndev-mode-exact = true\n"),
}
SHOW = """
import importlib
for name in ("lamp", "lamp.added"):
    try:
        print(importlib.import_module(name).AGE, end=" ")
    except ImportError:
        print("absent", end=" ")
"""


def run(command, tree, origin, env):
    script = as_script(in_tree(command, project_paths=[str(origin)], tree=str(tree)))
    env = environment_for(str(tree), "", str(origin), env, str(origin / ".onplan/snapshots"))
    ended = subprocess.run(["bash", "-c", script], cwd=tree, env=env, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
    return ended.stdout.strip()


@pytest.mark.parametrize("install", INSTALLS)
def test_an_editable_install_never_supplies_the_code_of_the_origin(scratch, install):
    source, settings = INSTALLS[install]
    snapshots = snapshots_of(
        scratch.write({".gitignore": ".venv\n", "pyproject.toml": settings, "tools/show.py": SHOW})
    )
    empty = snapshots.take()
    old = scratch.write({f"{source}lamp/__init__.py": "AGE = 'old'"}) and snapshots.take()
    scratch.write({f"{source}lamp/__init__.py": "AGE = 'new'", f"{source}lamp/added.py": "AGE = 'new'"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", scratch.root / ".venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", ".venv/bin/python", "install", "-e", "."]
    subprocess.run(pip, cwd=scratch.root, check=True, capture_output=True)
    active = {**scratch.env, "PATH": f"{scratch.root}/.venv/bin:/usr/bin:/bin", "VIRTUAL_ENV": f"{scratch.root}/.venv"}
    new, untouched = snapshots.take(), stamps_in(scratch.root)
    commands = ["python tools/show.py", f"PYTHONPATH=tools {scratch.root}/.venv/bin/python -P -m show"]
    with scratch_copy(snapshots, old) as copy:
        for snapshot, expected in ((old, "old absent"), (empty, "absent absent"), (new, "new new")):
            copy.become(snapshot)
            assert [run(command, copy.tree, scratch.root, active) for command in commands] == [expected] * 2
    assert stamps_in(scratch.root) == untouched


def test_search_paths_lead_to_a_worktree_inside_the_origin(scratch):
    scratch.write({"lib/lamp/__init__.py": "AGE = 'old'", "show.py": SHOW, "bin/tool": "echo old"})
    scratch.sh("chmod +x bin/tool")
    scratch.commit().sh("git worktree add -q trees/a")
    scratch.write({"lib/lamp/__init__.py": "AGE = 'new'", "lib/lamp/added.py": "AGE = 'new'", "bin/tool": "echo new"})
    scratch.write({".venv/bin/installed": "echo installed"}).sh("chmod +x .venv/bin/installed")
    path = f"{scratch.root}/bin:{scratch.root}/.venv/bin:{scratch.env['PATH']}"
    env = {"PATH": path, "PYTHONPATH": f"{scratch.root}/lib"}
    printed = run(
        "python show.py; tool; installed; echo $UV_PROJECT_ENVIRONMENT", scratch.root / "trees/a", scratch.root, env
    )
    assert printed.split() == ["old", "absent", "old", "installed", f"{scratch.root}/.venv"]


def test_a_copy_of_a_worktree_sees_neither_checkout(scratch, tmp_path):
    scratch.write({"main_only.py": "", "../linked/linked_only.py": "", "../copy/show.py": ""})
    linked, store = tmp_path / "linked", str(scratch.root / ".onplan/snapshots")
    env = environment_for(str(linked), "", str(scratch.root), scratch.env, store)
    (tmp_path / "copy/show.py").write_text(
        f"import sys\nsys.path += [{str(scratch.root)!r}, {str(linked)!r}]\n"
        + SHOW.replace('"lamp", "lamp.added"', '"main_only", "linked_only"')
    )
    assert run("python show.py", tmp_path / "copy", linked, env) == "absent absent"


def test_the_projects_own_sitecustomize_still_runs(scratch, tmp_path):
    scratch.write({"../site/sitecustomize.py": "print('theirs'); MARK = 1", "../tree/a": ""})
    env = {**scratch.env, "PYTHONPATH": str(tmp_path / "site")}
    command = "python -c 'import sitecustomize; print(sitecustomize.MARK)'"
    assert run(command, tmp_path / "tree", scratch.root, env) == "theirs\n1"


def test_pip_installs_nothing_into_a_borrowed_environment(scratch):
    scratch.write({".gitignore": ".venv\n", "pyproject.toml": HATCH, "lamp/__init__.py": ""})
    subprocess.run([sys.executable, "-m", "venv", scratch.root / ".venv"], check=True)
    snapshots = snapshots_of(scratch)
    snapshot, untouched = snapshots.take(), stamps_in(scratch.root)
    with scratch_copy(snapshots, snapshot) as copy:
        assert "Would install lamp-1" in run(".venv/bin/pip install -e . 2>&1", copy.tree, scratch.root, os.environ)
    assert stamps_in(scratch.root) == untouched


def test_in_the_origin_itself_nothing_changes(tmp_path):
    assert environment_for(str(tmp_path), "", str(tmp_path), {"A": "1"}, str(tmp_path / "store")) == {"A": "1"}
    assert list(tmp_path.iterdir()) == []


def test_stale_bytecode_is_dropped_and_fresh_bytecode_stays(scratch):
    show = "python -c 'import lib.a, lib.b; print(lib.a.X)'"
    scratch.write({"lib/a.py": "X = 1", "lib/b.py": ""}).sh(f"sleep 0.02; {show}")
    written = (scratch.root / "lib/a.py").stat().st_mtime
    scratch.write({"lib/a.py": "X = 2"})
    os.utime(scratch.root / "lib/a.py", (written, written))
    assert scratch.sh(show) == "1\n"
    drop_stale_bytecode(str(scratch.root), ["lib/a.py", "lib/b.py", "absent/c.py"])
    assert [name[0] for name in os.listdir(scratch.root / "lib/__pycache__")] == ["b"]
    assert scratch.sh(show) == "2\n"
