import pytest

from onplan.system.branches import branch_exists, branch_of


def test_the_branch_is_read_without_git(scratch, tmp_path, monkeypatch):
    scratch.commit().sh("git worktree add -qb lamp/work ../linked && git worktree add -q --detach ../detached")
    monkeypatch.setenv("PATH", "")
    trees = [scratch.root, tmp_path / "linked", tmp_path / "detached", tmp_path / "home"]
    assert [branch_of(str(tree)) for tree in trees] == ["main", "lamp/work", "", ""]


@pytest.mark.parametrize("backend", ["--merge", "--apply"])
def test_during_a_rebase_it_is_the_branch_being_rebased(scratch, backend):
    scratch.commit().sh("git switch -qc work")
    scratch.write({"a": "1"}).commit().sh("git switch -q main")
    scratch.write({"a": "2"}).commit().sh(f"! git rebase {backend} main work")
    assert branch_of(str(scratch.root)) == "work"


def test_a_branch_exists_loose_or_packed(scratch, tmp_path, monkeypatch):
    scratch.commit().sh("git branch packed; git tag v1; git pack-refs --all; git worktree add -qb lamp/work ../linked")
    monkeypatch.setenv("PATH", "")
    names = ["main", "packed", "lamp/work", "lamp", "pack", "v1", "", "../../HEAD"]
    for tree in (scratch.root, tmp_path / "linked"):
        assert [name for name in names if branch_exists(str(tree), name)] == ["main", "packed", "lamp/work"]
