"""What is really on disk, to compare snapshots and copies with."""

import os
import shutil
from pathlib import Path

from onplan.evidence.snapshots import Snapshots

NAMES = ["a", "a/b", "a/b/c", "a.txt", "d/e f", "d/new\nline", 'q"\\', "é", "z/y/x"]


def snapshots_of(project, tree=None):
    return Snapshots(str(tree or project.root), str(project.root / ".onplan/snapshots"), ["plan.md", ".onplan/"])


def changed(snapshots, before, after=None):
    return [file.path for file in snapshots.change(before, after or snapshots.take()).files]


def files_in(root, but=(".git", ".onplan", "plan.md")):
    """Each file's kind and content."""
    found = {}
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in but]
        for path in (Path(folder, name) for name in folders + names if name not in but):
            name = path.relative_to(root).as_posix()
            if path.is_symlink():
                found[name] = ("link", os.fsencode(os.readlink(path)))
            elif path.is_file():
                found[name] = ("program" if path.stat().st_mode & 0o100 else "file", path.read_bytes())
    return found


def stamps_in(root):
    """Differs once anything below `root`, the store apart, is written, touched, added or removed."""
    paths = [path for path in Path(root).rglob("*") if ".onplan" not in path.parts]
    return {path: path.lstat().st_ctime_ns for path in paths}


def edit_at_random(project, random):
    path = project.root / random.choice(NAMES)
    for step in [*reversed(path.parents[: len(path.relative_to(project.root).parts) - 1]), path]:
        if step.is_symlink() or step.is_file():
            step.unlink()
    shutil.rmtree(path, ignore_errors=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    kind = random.choice(["file", "file", "program", "link", "gone"])
    if kind == "link":
        path.symlink_to(random.choice(["a", "z", "nowhere"]))
    elif kind != "gone":
        path.write_text(random.choice(["", "one\n", "two\n"]))
        path.chmod(0o755 if kind == "program" else 0o644)
    if random.random() < 0.4:
        commit = "git commit -q --allow-empty -m work"
        project.sh(
            random.choice(["git add -A -- . ':!.onplan'", "git add -N -- . ':!.onplan'", commit, "git reset -q"])
        )
