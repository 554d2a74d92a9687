import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from onplan.evidence.snapshots import Snapshot, is_by_product, is_code, listed_files, objects, unkept
from onplan.system.git import Git
from tests.evidence.trees import changed, edit_at_random, files_in, snapshots_of, stamps_in
from tests.support import Scratch

ADD_SUBMODULE = "git -c protocol.file.allow=always submodule add -q ../lib lib"


@pytest.mark.parametrize("seed", range(6))
def test_a_change_is_the_true_difference(scratch, snapshots, seed):
    random, states = Random(seed), []
    for _ in range(20):
        edit_at_random(scratch, random)
        states.append((snapshots.take(), files_in(scratch.root)))
    for _ in range(15):
        (before, old), (after, new) = random.choice(states), random.choice(states)
        change = snapshots.change(before, after)
        assert [file.path for file in change.files] == sorted({path for path, _ in old.items() ^ new.items()})
        assert all(
            (bool(file.before), bool(file.after)) == (file.path in old, file.path in new) for file in change.files
        )
        assert change.before.read(change.before.paths()) == {path: content for path, (_, content) in old.items()}
        assert (before.fingerprint == after.fingerprint) == (old == new)


def test_the_fingerprint_is_of_the_content_alone(scratch, snapshots, tmp_path):
    scratch.write({"a.txt": "new\n", "c.txt": "c\n", "__pycache__/c.pyc": "x", ".gitignore": ".onplan\n"})
    scratch.sh("rm src/b.txt; ln -s a.txt link; chmod +x c.txt")
    first = snapshots.take()
    for command in ("git stash -qu && git stash pop -q", "git add -A", "git commit -qm work", "echo x >> plan.md"):
        scratch.sh(command)
        assert snapshots.take().fingerprint == first.fingerprint, command
    assert snapshots.take().head == scratch.sh("git rev-parse HEAD").strip() != first.head
    scratch.sh("git worktree add -q trees/other")
    assert snapshots_of(scratch, scratch.root / "trees/other").take() == snapshots.take() == snapshots.of_commit("HEAD")


def test_there_is_no_snapshot_without_git_and_one_before_the_first_commit(scratch, tmp_path):
    plain = snapshots_of(Scratch(tmp_path, "plain", git=False))
    assert (plain.take(), plain.of_commit("HEAD"), plain.from_format_1({"head": "", "dirty": {}})) == (None,) * 3
    snapshots = snapshots_of(scratch)
    empty = snapshots.take()
    scratch.write({"a": "1"})
    assert (empty.head, snapshots.of_commit("HEAD"), changed(snapshots, empty)) == ("", None, ["a"])
    assert snapshots.identities(empty, ["a"]) == {"a": ""}


def test_the_repository_is_only_read_and_no_hook_runs(scratch, snapshots):
    scratch.write({".git/hooks/post-index-change": "#!/bin/sh\ntouch ran\n", "copy.txt": "a\n", "a.txt": "new\n"})
    scratch.sh("chmod +x .git/hooks/post-index-change; git config core.fsmonitor .git/hooks/post-index-change")
    before = stamps_in(scratch.root)
    assert snapshots.code(snapshots.take()).read(["a.txt", "absent"]) == {"a.txt": b"new\n"}
    assert stamps_in(scratch.root) == before
    assert [os.stat(path).st_mode & 0o077 for path in (snapshots.store, scratch.root / ".onplan")] == [0, 0]


def test_secrets_and_huge_files_are_known_by_their_id_alone(scratch, snapshots):
    before = snapshots.take()
    files = {".env": "KEY=1\n", "deploy/site.pem": "key\n", "dump": b"x" * (objects.HUGE_BYTES + 1)}
    scratch.write({**files, ".env.example": "KEY=\n"})
    after = snapshots.take()
    assert changed(snapshots, before, after) == [".env", ".env.example", "deploy/site.pem", "dump"]
    assert snapshots.identities(after, files) == {name: scratch.sh(f"git hash-object {name}").strip() for name in files}
    assert len(files_in(f"{snapshots.store}/objects")) == 1
    scratch.sh("git add dump")
    assert snapshots.code(after).read([*files, ".env.example"]) == {".env.example": b"KEY=\n"}


def test_one_edit_among_many_untracked_files_costs_little(scratch, snapshots, monkeypatch):
    scratch.write({f"data/{number}": str(number) for number in range(2000)})
    time.sleep(0.06)  # until their times are settled
    before, kept = snapshots.take(), files_in(snapshots.store)
    scratch.write({"data/700": "007"})
    fed, output = [], Git.output
    monkeypatch.setattr(Git, "output", lambda git, feed=b"": fed.append(feed) or output(git, feed))
    after = snapshots.take()
    assert b"".join(fed) == b'"data/700"\n'
    assert changed(snapshots, before, after) == ["data/700"]
    added = files_in(snapshots.store).items() - kept.items()
    assert sum(len(content) for _, (_, content) in added) < 10_000
    names = [f"data/{number}" for number in range(0, 2000, 7)]
    assert snapshots.code(before).read(["0", *names, "zzz"]) == {name: name[5:].encode() for name in names}


def test_a_rewrite_that_keeps_size_and_time_is_seen(scratch, snapshots):
    scratch.write({"new": "one"})
    time.sleep(0.06)
    before, status = snapshots.take(), (scratch.root / "new").stat()
    scratch.write({"new": "two"})
    os.utime(scratch.root / "new", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert changed(snapshots, before) == ["new"]


def test_repositories_inside_are_listed_as_their_files(scratch, snapshots, tmp_path):
    Scratch(tmp_path, "lib").write({"lib.txt": "good\n"}).commit()
    scratch.sh(f"{ADD_SUBMODULE} && git config -f .gitmodules submodule.lib.ignore all && git commit -qam lib")
    before = snapshots.take()
    assert before == snapshots.of_commit("HEAD")
    scratch.write({"lib/lib.txt": "wrong\n", "nested/n.txt": "n\n"}).sh("git init -q nested")
    after = snapshots.take()
    change = snapshots.change(before, after)
    assert [file.path for file in change.files] == ["lib/lib.txt", "nested/n.txt"]
    assert change.before.read(["lib/lib.txt"]) == {"lib/lib.txt": b"good\n"}
    assert change.after.read(["lib/lib.txt", "nested/n.txt"]) == {"lib/lib.txt": b"wrong\n", "nested/n.txt": b"n\n"}
    scratch.sh("git -C lib commit -qam wrong && cd nested && git add . && git commit -qm n && cd .. && git add nested")
    assert snapshots.take() == after
    scratch.sh("git commit -qm nested && git submodule deinit -q -f lib")
    assert snapshots.take() == snapshots.of_commit("HEAD")
    assert "lib" not in snapshots.code(snapshots.take()).paths()


def test_a_mode_counts_only_where_git_trusts_it(scratch, snapshots):
    before = snapshots.take()
    scratch.sh("chmod +x a.txt")
    (file,) = snapshots.change(before, snapshots.take()).files
    assert (file.path, file.before) == ("a.txt", file.after)
    scratch.sh("git config core.fileMode false; echo 1 > a.txt; echo 1 > new; chmod +x new")
    dirty = snapshots.take()
    scratch.sh("git add a.txt new; git commit -qm work")
    assert snapshots.take().fingerprint == dirty.fingerprint


@pytest.mark.parametrize("bit", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_overlook_is_seen(scratch, snapshots, bit):
    before = snapshots.take()
    scratch.sh(f"git update-index {bit} a.txt")
    assert snapshots.take() == before
    scratch.write({"a.txt": "hidden\n"})
    assert changed(snapshots, before) == ["a.txt"]


@pytest.mark.parametrize("index", ["--no-sparse-index", "--sparse-index"])
def test_a_sparse_checkout_has_lost_nothing(scratch, snapshots, index):
    before = snapshots.take()
    scratch.sh(f"git sparse-checkout set --cone {index} other; test ! -e src")
    assert snapshots.take() == before
    scratch.sh("echo new > a.txt; git add a.txt")
    files = files_in(scratch.root / ".git")
    assert changed(snapshots, before) == ["a.txt"]
    assert files_in(scratch.root / ".git") == files


def test_a_conflict_is_read_from_the_work_tree(scratch, snapshots):
    scratch.sh("git switch -qc other; echo 1 > a.txt; git rm -q src/b.txt; git commit -qam 1; git switch -q main")
    scratch.sh("echo 2 > a.txt; echo 2 > src/b.txt; git commit -qam 2; ! git merge -q other; rm src/b.txt")
    code = snapshots.code(snapshots.take())
    assert code.read(code.paths()) == {"a.txt": (scratch.root / "a.txt").read_bytes()}


def test_devices_and_by_products_are_no_change(scratch, snapshots):
    before = snapshots.take()
    names = ["src/__pycache__/b.pyc", ".coverage", "web/node_modules/x/i.js", "x.egg-info/PKG-INFO", "venv/bin/python"]
    scratch.write(dict.fromkeys([*names, "py311/pyvenv.cfg", "py311/bin/tool"], "x"))
    scratch.sh("rm a.txt; mkfifo a.txt pipe; ln -s /usr .venv")
    assert snapshots.take() == before
    assert all(map(is_by_product, names))
    assert not any(map(is_by_product, ["src/venv/create.py", ".coveragerc", "node_modules.md", "bin/venv"]))
    scratch.write({"src/pyvenv.cfg": "", "src/new.py": ""}).sh("git add web")
    assert changed(snapshots, before) == ["src/new.py", "src/pyvenv.cfg", "web/node_modules/x/i.js"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_need_not_be_text(scratch, snapshots):
    before, names = snapshots.take(), [" -x\t\r", os.fsdecode(b"caf\xe9")]
    scratch.write(dict.fromkeys(names, "x"))
    assert changed(snapshots, before) == names
    assert snapshots.code(snapshots.take()).read(names) == dict.fromkeys(names, b"x")


def test_a_file_that_vanishes_while_it_is_read_is_no_fault(scratch, snapshots):
    scratch.write({"stays": "1", "goes": "2"})
    files = {name: os.lstat(scratch.root / name.decode()) for name in (b"stays", b"goes")}
    (scratch.root / "goes").unlink()
    assert (
        snapshots.objects.keep(snapshots.tree, files)[b"stays"].decode() == scratch.sh("git hash-object stays").strip()
    )


def test_what_is_lost_is_not_kept(scratch, snapshots):
    scratch.write({"staged": "staged\n", "loose": "loose\n"}).sh("git add staged")
    before = snapshots.take()
    scratch.sh("git rm -qf staged; rm loose; git gc -q --prune=now")
    assert snapshots.code(before).read(["staged", "loose", "a.txt"]) == {"loose": b"loose\n", "a.txt": b"a\n"}
    after = snapshots.take()
    (scratch.root / ".onplan/snapshots/listings" / after.fingerprint).write_bytes(b"")
    assert snapshots.change(before, after) is None
    assert changed(snapshots, before) == ["loose", "staged"]
    shutil.rmtree(snapshots.store)
    assert (snapshots.change(before, snapshots.take()), snapshots.identities(before, ["a.txt"])) == (None, None)
    assert snapshots.code(before).paths() == []
    assert snapshots.change(Snapshot(head="", fingerprint="../../../a.txt"), after) is None


def test_a_record_of_format_1_is_read(scratch, snapshots):
    scratch.write({"a.txt": "new\n", "nested/n": "n", "x.pyc": "x"}).sh("rm src/b.txt; git init -q nested")
    head, blob = scratch.sh("git rev-parse HEAD; git hash-object a.txt").split()
    dirty = {"a.txt": f"100644 {blob}", "src/b.txt": "", "nested": "160000 0f", "x.pyc": f"100644 {blob}"}
    old = snapshots.from_format_1({"head": head, "dirty": dirty})
    assert snapshots.code(old).read(["a.txt"]) == {}
    assert old == snapshots.take()
    assert snapshots.from_format_1({"head": "1" * 40, "dirty": {}}) is None


def test_many_may_take_a_snapshot_at_once(scratch, snapshots):
    scratch.write({f"data/{number}": str(number) for number in range(200)})
    with ThreadPoolExecutor(4) as pool:
        taken = list(pool.map(lambda _: snapshots_of(scratch).take(), range(4)))
    assert taken == [snapshots.take()] * 4
    assert len(snapshots.code(taken[0]).read([f"data/{number}" for number in range(200)])) == 200


def test_questions_about_files(scratch, snapshots):
    scratch.write({".gitignore": "ignored\n", "ignored": "mark", "new": "mark", "a.txt": "mark"})
    tree = str(scratch.root)
    assert sorted(listed_files(tree, ["plan.md"])) == [".gitignore", "a.txt", "new", "src/b.txt"]
    assert [is_code(tree, path, ["plan.md"]) for path in ("absent", "ignored", "plan.md")] == [True, False, False]
    found = unkept(tree, ["a.txt", "new", "ignored", "plan.md"], "mark")
    assert found == {"a.txt": "modified", "new": "untracked", "ignored": "ignored"}


def test_nothing_heavy_is_imported():
    source = os.path.dirname(os.path.dirname(sys.modules["onplan"].__file__))
    program = f"import sys; sys.path.append({source!r}); import onplan.evidence.snapshots; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-I", "-S", "-c", program], text=True).split()
    assert {"tempfile", "shutil", "pathlib", "dataclasses", "typing"}.isdisjoint(loaded)
