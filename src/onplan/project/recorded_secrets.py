"""Secrets that have got into the ledger or the plan.

Whoever sends a text on may lack the variable that its writer had, or the variable may have changed since. So the
writer notes which words were secret. Of a value that nobody has written, only a hash is kept.
"""

from __future__ import annotations

import os

from onplan.core.hashing import digest
from onplan.core.secret_values import KnownSecrets, secrets_among
from onplan.project.env_files import secrets_in
from onplan.project.memos import Memo
from onplan.store.files import is_inside
from onplan.store.places import upward

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from onplan.project.project import Project

RECORDED: Memo[list[str]] = Memo("secrets", list)
_SEEN: Memo[list[tuple[int, str]]] = Memo("secret-hashes", lambda rows: [(size, name) for size, name in rows])
_MOST_SEEN = 1000
_BETWEEN_WORDS = str.maketrans(dict.fromkeys("\"'`=,;()[]", " "))


def secrets_at_hand(project: Project) -> set[str]:
    """The caller's variables, and the `.env` files from its folder and each plan's up to the root. This is quick."""
    trees = {project.root, project.tree}
    plans = (os.path.dirname(os.path.join(project.tree, plan.path)) for plan in project.plans())
    around = {each for start in (project.folder, *trees, *plans) for each in upward(start)}
    inside = (folder for folder in around if any(is_inside(folder, tree) for tree in trees))
    return secrets_among(project.env.items()) | secrets_in(inside)


class Watcher:
    def __init__(self, project: Project, secrets: set[str]) -> None:
        self._project, self._known = project, KnownSecrets(secrets)
        self._hashes = {_hash(secret) for secret in secrets}

    def read(self, data: object) -> None:
        """Notes the secrets in every text that `data` holds."""
        project, texts = self._project, set(_texts(data))
        with project.ledger:
            seen = _SEEN.get(project) or []
            if new := self._hashes.difference(seen):
                _SEEN.set(project, [*seen, *sorted(new)][-_MOST_SEEN:])
            found = {text[start:end] for text in texts for start, end in self._known.spans(text)}
            found.update(_earlier_secrets(texts, set(seen) - self._hashes))
            if found and not found <= (recorded := set(RECORDED.get(project) or ())):
                RECORDED.set(project, sorted(recorded | found))


def _earlier_secrets(texts: Iterable[str], hashes: set[tuple[int, str]]) -> Iterator[str]:
    """An agent quotes a password just when it changes it."""
    if sizes := {size for size, _ in hashes}:
        words = {word for text in texts for each in (text, text.translate(_BETWEEN_WORDS)) for word in each.split()}
        bare = {each for word in words for each in (word, word.rstrip(".,:?!"), word.strip("`*.,:?!"))}
        yield from (word for word in bare if len(word) in sizes and _hash(word) in hashes)


def _hash(secret: str) -> tuple[int, str]:
    return len(secret), digest(secret.encode(errors="replace"))[:12]


def _texts(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _texts(each)
