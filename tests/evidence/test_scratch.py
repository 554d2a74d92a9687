import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

import pytest

from onplan.evidence.environment import environment_for
from onplan.evidence.scratch import scratch_copy
from onplan.evidence.snapshots import NotKeptError, Snapshot
from tests.evidence.trees import NAMES, edit_at_random, files_in, snapshots_of, stamps_in
from tests.support import Scratch


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    return tmp_path / "temporary"


def run_in(copy, snapshots, command):
    env = environment_for(copy.tree, "", snapshots.tree, os.environ, snapshots.store)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    ended = subprocess.run(command, shell=True, cwd=copy.tree, env=env, **options)
    assert ended.returncode == 0, ended.stdout
    return ended.stdout


@pytest.mark.parametrize("seed", range(6))
def test_a_rebuilt_copy_equals_the_original(scratch, snapshots, temporary, seed):
    random, states = Random(seed), []
    for _ in range(20):
        edit_at_random(scratch, random)
        states.append((snapshots.take(), files_in(scratch.root)))
    untouched = stamps_in(scratch.root)
    with scratch_copy(snapshots, states[-1][0]) as copy:
        assert files_in(copy.tree) == states[-1][1]
        for _ in range(12):
            (snapshot, files), (other, other_files) = random.choice(states), random.choice(states)
            only = random.sample(NAMES, 3)
            copy.become(other, only)
            held = files_in(copy.tree)
            assert [held.get(path) for path in only] == [other_files.get(path) for path in only]
            copy.write(random.choice(NAMES), b"written")
            copy.become(snapshot)
            assert (files_in(copy.tree), copy.missing) == (files, [])
    assert stamps_in(scratch.root) == untouched
    assert list(temporary.iterdir()) == []


def test_kept_files_get_the_line_ends_and_filters_of_a_checkout(scratch, snapshots, tmp_path):
    Scratch(tmp_path, "lib").write({"lib.txt": "lib\n"}).commit()
    scratch.sh("git -c protocol.file.allow=always submodule add -q ../lib vendor/lib")
    scratch.sh("git config filter.case.clean 'tr a-z A-Z'; git config filter.case.smudge 'tr A-Z a-z'")
    scratch.write({".gitattributes": "*.bat eol=crlf\n*.low filter=case\n", "a.bat": "1\r\n", "b.low": "b\n"})
    before, files = snapshots.take(), files_in(scratch.root)
    scratch.write({".git/hooks/post-index-change": f"#!/bin/sh\ntouch {scratch.root}/ran\n"})
    scratch.sh(
        "rm a.bat b.low .gitattributes vendor/lib/lib.txt; git config core.splitIndex true; chmod +x .git/hooks/*"
    )
    untouched = stamps_in(scratch.root)
    with scratch_copy(snapshots, before) as copy:
        assert files_in(copy.tree) == files
    assert stamps_in(scratch.root) == untouched


def test_what_was_not_kept_is_named(scratch, snapshots):
    before = scratch.write({"site.key": "old"}) and snapshots.take()
    after = scratch.write({"site.key": "new"}) and snapshots.take()
    with scratch_copy(snapshots, before) as copy:
        assert (copy.missing, "site.key" in files_in(copy.tree)) == (["site.key"], False)
        copy.become(after)
        assert (copy.missing, Path(copy.tree, "site.key").read_text()) == ([], "new")
    with pytest.raises(NotKeptError), scratch_copy(snapshots, Snapshot(head="", fingerprint="0" * 32)):
        pass


def test_later_edits_on_either_side_do_not_count(scratch, snapshots):
    snapshot = snapshots.take()
    with scratch_copy(snapshots, snapshot) as copy:
        subprocess.run("sleep 0.02; echo check > a.txt; rm -r src", shell=True, cwd=copy.tree, check=True)
        scratch.write({"a.txt": "agent\n"})
        copy.become(snapshot)
        assert files_in(copy.tree) == {"a.txt": ("file", b"a\n"), "src/b.txt": ("file", b"b\n")}


def test_a_rewritten_file_is_dated_a_later_second_and_an_emptied_folder_goes(scratch, snapshots):
    with scratch_copy(snapshots, snapshots.take()) as copy:
        path, seconds = Path(copy.tree, "a.txt"), []
        for content in (b"1", b"2", b"3"):
            seconds.append(int(path.stat().st_mtime))
            copy.write("a.txt", content)
        assert seconds == sorted(set(seconds))
        scratch.sh("rm src/b.txt")
        copy.become(snapshots.take(), ["src/b.txt"])
        assert os.listdir(copy.tree) == ["a.txt"]


def test_no_link_leads_back_to_the_project(scratch, snapshots):
    scratch.write({".gitignore": ".venv\n", ".venv/pyvenv.cfg": ""})
    scratch.sh('ln -s "$PWD/src" absolute; ln -s app ../alias; ln -s ../alias/a.txt roundabout')
    snapshot, untouched = snapshots.take(), stamps_in(scratch.root)
    with scratch_copy(snapshots, snapshot) as copy:
        assert Path(copy.tree, ".venv/pyvenv.cfg").exists()
        run_in(copy, snapshots, "echo 1 > absolute/b.txt; echo 2 > roundabout")
        assert Path(copy.tree, "src/b.txt").read_text() + Path(copy.tree, "a.txt").read_text() == "1\n2\n"
        copy.become(snapshot, [".venv/pyvenv.cfg"])
        copy.write(".venv/new", b"")
        with pytest.raises(ValueError, match="inside the copy"):
            copy.write("../out", b"")
    assert stamps_in(scratch.root) == untouched


def test_of_ignored_files_only_generated_code_is_borrowed(scratch, snapshots):
    generated = ["src/_version.py", "src/fast.abi3.so", "src/app.egg-info/PKG-INFO"]
    private = [".env", "src/local_settings.py", "data/dump.sql"]
    scratch.write({".git/info/exclude": "\n".join(generated + private), **dict.fromkeys(generated + private, "x")})
    before = snapshots.take()
    scratch.write(dict.fromkeys(["src/version.py", "src/venv/create.py"], "the task's work"))
    with scratch_copy(snapshots, before) as copy:
        assert files_in(copy.tree).keys() == {"a.txt", "src/b.txt", *generated}


def test_an_abandoned_copy_is_swept_and_one_in_use_is_not(snapshots, temporary):
    program = (
        "import os; from onplan.evidence.temporary import temporary_folder\n"
        "with temporary_folder(outside='/project'): os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", program], env={**os.environ, "TMPDIR": str(temporary)}, check=True)
    (abandoned,) = temporary.iterdir()
    with scratch_copy(snapshots, snapshots.take()) as copy:
        for folder in temporary.iterdir():
            os.utime(folder, (0, 0))
        with scratch_copy(snapshots, snapshots.take()):
            assert (abandoned.exists(), Path(copy.tree, "a.txt").exists()) == (False, True)


def test_the_copy_is_outside_the_project_whatever_the_temporary_folder(scratch, snapshots, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(scratch.root / "src"))
    with scratch_copy(snapshots, snapshots.take()) as copy:
        assert not Path(copy.tree).is_relative_to(scratch.root)


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_a_workspace_uses_the_packages_of_the_copy(scratch, tmp_path):
    test = "console.log(require('@app/lib'), require('dep'));"
    test += "require('fs').mkdirSync('node_modules/.cache/run', {recursive: true})"
    package = {"name": "app", "workspaces": ["packages/*"], "scripts": {"test": "node test.js && tool"}}
    scratch.write(
        {
            ".gitignore": "node_modules\n",
            "package.json": json.dumps(package),
            "test.js": test,
            "packages/lib/package.json": '{"name": "@app/lib", "version": "1.0.0", "bin": {"tool": "tool.js"}}',
            "packages/lib/index.js": "module.exports = 'old'",
            "packages/lib/tool.js": "#!/usr/bin/env node\nconsole.log(require('./index.js'), require('inner'))",
        }
    )
    subprocess.run(["npm", "install", "--offline", "--no-audit"], cwd=scratch.root, check=True, capture_output=True)
    installed = {"node_modules/dep": "dep", "packages/lib/node_modules/inner": "inner", "node_modules/.cache": ""}
    scratch.write({f"{folder}/index.js": f"module.exports = '{name}'" for folder, name in installed.items()})
    snapshots = snapshots_of(scratch)
    before = snapshots.take()
    after = scratch.write({"packages/lib/index.js": "module.exports = 'new'"}) and snapshots.take()
    untouched = stamps_in(scratch.root)
    with scratch_copy(snapshots, before) as copy:
        assert run_in(copy, snapshots, "npm test --silent") == "old dep\nold inner\n"
        copy.become(after)
        assert run_in(copy, snapshots, "npm test --silent") == "new dep\nnew inner\n"
    assert stamps_in(scratch.root) == untouched


@pytest.mark.skipif(not shutil.which("cargo"), reason="needs Cargo")
def test_cargo_builds_the_copy_and_reuses_its_dependencies(scratch, tmp_path, monkeypatch):
    manifest = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    dependency = Scratch(tmp_path, "dep", git=False).write({"Cargo.toml": manifest.format("dep"), "src/lib.rs": ""})
    scratch.write({"Cargo.toml": manifest.format("app") + f'[dependencies]\ndep.path = "{dependency.root}"\n'})
    monkeypatch.setenv("CARGO_TARGET_DIR", str(scratch.root / "target"))
    snapshots = snapshots_of(scratch)
    old, new = (scratch.write({"src/main.rs": f'fn main() {{ print!("{n}") }}'}) and snapshots.take() for n in (1, 2))
    with scratch_copy(snapshots, old) as copy, scratch_copy(snapshots, new) as other:
        assert run_in(other, snapshots, "cargo run -q --offline") == "2"
        assert run_in(copy, snapshots, "cargo run -q --offline") == "1"
        copy.become(new)
        assert run_in(copy, snapshots, "cargo run -q --offline") == "2"
    with scratch_copy(snapshots, old) as copy:
        printed = run_in(copy, snapshots, "cargo run --offline")
    assert printed.endswith("1") and "Compiling dep" not in printed
    assert not (scratch.root / "target").exists()
