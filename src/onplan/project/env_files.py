"""The secrets in `.env` files. No shell need have them set, yet an agent can quote them."""

from __future__ import annotations

import os
import re

from onplan.core.secret_values import secrets_among
from onplan.store.files import read_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_LARGEST_FILE = 200_000
_DEPTH, _MOST_FOLDERS = 3, 3000
_SETTING = (
    r"(?m)^[ \t]*+(?:export[ \t]++)?([\w.]++)[ \t]*+=[ \t]*+"
    r"""(?:"((?>[^"\\]|\\.)*+)"|'([^']*+)'|(\S++(?>[ ]++[^\s#]\S*+)*+))"""
)


def secrets_in(folders: Iterable[str]) -> set[str]:
    files = [each for folder in folders for each in _entries(folder) if ".env" in each.name]
    if not files:
        return set()  # and spare every command the import
    from onplan.evidence.snapshots.names import is_secret

    return {secret for file in files if is_secret(file.name) for secret in secrets_among(_settings(file.path))}


def folders_under(tree: str) -> list[str]:
    """Deep enough for the packages of a monorepo. The nearest come first."""
    from onplan.evidence.snapshots.names import is_by_product

    found = level = [tree]
    for _ in range(_DEPTH):
        inner = (each for folder in level for each in _entries(folder) if each.is_dir(follow_symlinks=False))
        level = [each.path for each in inner if not each.name.startswith(".") and not is_by_product(each.name)]
        level = level[: _MOST_FOLDERS - len(found)]
        found = [*found, *level]
    return found


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def _settings(path: str) -> Iterator[tuple[str, str]]:
    try:
        is_plain = os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_FILE  # a vault may serve it as a pipe
        text = read_own(path) if is_plain else ""
    except OSError:
        return
    for name, *values in re.findall(_SETTING, text.removeprefix("\ufeff")):
        if not re.fullmatch(r"\$[A-Z_]+", value := "".join(values)):
            yield name, value
