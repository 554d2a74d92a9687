"""A plan's text as machines exchange it, and the names by which they agree on its tasks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from onplan.core.hashing import canonical, digest
from onplan.formats import read_document

if TYPE_CHECKING:
    from onplan.core.plan import Mark


def task_names(titles: Iterable[str]) -> list[str]:
    """From titles, as ids change when a task is inserted and ledger keys differ between machines."""
    seen: Counter[str] = Counter()
    names = []
    for title in titles:
        seen[title] += 1
        names.append(digest(f"{seen[title]} {title}")[:12])
    return names


class Version:
    def __init__(self, text: str, path: str, choice: str) -> None:
        self.text, self._path = text, path
        self._document = read_document(text.encode(errors="replace"), path, choice)
        self.plan = self._document.plan
        self.names = task_names(task.title for task in self.plan.tasks)

    @cached_property
    def wording(self) -> str:
        """The same for texts that differ only in their ticks and marks."""
        # By way of pending, because "Completed" is written back as "complete".
        text = self.with_marks(dict.fromkeys(self.names, "pending"))
        fresh = self if text == self.text else Version(text, self._path, self.plan.choice)
        finished = fresh.with_marks(dict.fromkeys(fresh.names, "done"))
        return digest(re.sub(r"\[[ xX]\]", "", finished))

    @cached_property
    def shape(self) -> str:
        """The same for texts that differ only in their working notes, too."""
        tasks = [task.replace(text="") for task in self.plan.tasks]
        return digest(canonical(self.plan.replace(tasks=tasks).to_data()))

    def with_marks(self, marks: Mapping[str, Mark]) -> str:
        changes = {index: marks[name] for index, name in enumerate(self.names) if name in marks}
        return self._document.with_marks(changes).decode()


@lru_cache(2)  # ours and the issue's, which are often the same
def read_version(text: str, path: str, choice: str) -> Version:
    """Raises `InputError` if the text is no plan."""
    return Version(text, path, choice)
