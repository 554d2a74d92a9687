"""Files that the run needs and the branch lacks. They lie in each worktree uncommitted, as in the checkout."""

from __future__ import annotations

import os
import posixpath
import re
import tempfile
from base64 import b64decode, b64encode
from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import Path

from onplan.core.errors import InputError
from onplan.core.text import some
from onplan.runner.job import File, Files
from onplan.runner.repository import Repository
from onplan.store import files
from onplan.system.git import GitError

_MOST_BYTES = 20_000_000
_WORDS = (r"""[^\s'"=;&|<>()]+""", r"'([^'\n]+)'", r'"([^"\n]+)"')


def read(tree: Path, path: str) -> File | None:
    file = tree / path
    if not file.is_file():
        return None
    return File(base64=b64encode(file.read_bytes()).decode(), executable=bool(file.stat().st_mode & 0o100))


def gather(tree: Path, paths: Iterable[str]) -> Files:
    sizes = {path: (tree / path).stat().st_size if (tree / path).is_file() else 0 for path in sorted(paths)}
    if sum(sizes.values()) > _MOST_BYTES:
        largest = some(sorted(sizes, key=lambda path: -sizes[path]), 3)
        raise InputError(
            f"the checks need over {_MOST_BYTES // 1_000_000} MB of uncommitted files ({largest}); commit them"
        )
    return {path: read(tree, path) for path in sizes}


def lay(tree: Path, laid: Files) -> None:
    for path, content in laid.items():
        file = tree / path
        if not files.is_inside(os.path.realpath(file.parent), str(tree)) or read(tree, path) == content:
            continue
        file.unlink(missing_ok=True)
        if content:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(b64decode(content["base64"]))
            file.chmod(0o755 if content["executable"] else 0o644)


def untouched(tree: Path, laid: Files) -> list[str]:
    return [path for path, content in laid.items() if read(tree, path) == content]


def words_in(commands: Iterable[str]) -> set[str]:
    """Each as the path that it may be."""
    text = "\n".join(commands)
    found = (word for pattern in _WORDS for word in re.findall(pattern, text))
    return {posixpath.normpath(word.partition("::")[0]) for word in found}


def as_paths(names: Iterable[str], folder: str) -> list[str]:
    """From the root. A name may be meant from there, or from `folder`, the plan's package."""
    return sorted({posixpath.normpath(posixpath.join(base, name)) for name in names for base in (folder, "")})


def named_by(commands: Iterable[str], paths: Iterable[str]) -> list[str]:
    """Those of `paths` that a command names, by themselves or by a folder above."""
    words = words_in(commands)
    return [path for path in paths if words & {path, *(each.as_posix() for each in Path(path).parents[:-1])}]


def merge_notes(repository: Repository, file: Path, before: str, after: str) -> None:
    """Adds an attempt's notes to the person's copy, which others may have added to meanwhile."""
    if file.is_symlink():
        return
    ours, base = file.read_bytes() if file.exists() else b"", b64decode(before)
    versions = (ours, base, theirs := _with_additions(base, b64decode(after)))
    merged = merge(repository, versions, "--union")
    if merged is None:  # git does not merge UTF-16
        merged = theirs if ours == base else ours
    files.replace(str(file), merged)


def _with_additions(base: bytes, after: bytes) -> bytes:
    """An agent may have written over notes that exist nowhere else, so no line of `base` goes."""
    old, new = base.splitlines(keepends=True), after.splitlines(keepends=True)
    if after.startswith(base):
        return after
    lines: list[bytes] = []
    for step, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        lines += [*old[old_from:old_to], *(new[new_from:new_to] if step != "equal" else ())]
    return b"".join(each if each.endswith(b"\n") else each + b"\n" for each in lines)


def merge(repository: Repository, versions: tuple[bytes, bytes, bytes], *options: str) -> bytes | None:
    """The first version, with what changed from the second to the third. None if that conflicts."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for path, content in zip(paths, versions, strict=True):
            path.write_bytes(content)
        try:
            return repository.start("merge-file", *options, "--stdout", *map(str, paths)).output()
        except GitError:
            return None
