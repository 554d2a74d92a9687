"""Resolves the names in a dependency field to task ids."""

from __future__ import annotations

from onplan.core import limits
from onplan.core.errors import InputError
from onplan.formats.document import quote
from onplan.formats.fields import NOTHING
from onplan.formats.matching import pattern
from onplan.formats.titles import NOUN_LEXICON, Title
from onplan.formats.wording import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from onplan.core.plan import Task

_REMARK = pattern(r"[(（][^()（）]*[)）]")
_BETWEEN = pattern(r"[,;，、；+&]| (?:and|und|y|et) |[和与]")
_RANGE = pattern(r"(?:[–—~-]|\.\.| to | through )")
_PLURAL = pattern(r"(?i)^(phase|task|step|stage|milestone|fase)[sn]\b")


class Resolver:
    def __init__(self, tasks: Sequence[Task], warn: Callable[[int, str], None]) -> None:
        self._tasks = tasks
        self._warn = warn
        self._named = 0
        self._needs: dict[int, list[str]] = {}
        self._ids = {task.id.lower(): index for index, task in enumerate(tasks)}
        self._titles = {task.title.lower(): index for index, task in reversed(list(enumerate(tasks)))}

    def apply(self, fields: Iterable[tuple[int, str, bool]]) -> None:
        """Each field is a task's position, the value, and whether it is strict."""
        for field in fields:
            self._read(*field)
        for index, names in self._needs.items():
            task = self._tasks[index]
            task.depends_on = list(dict.fromkeys([*(task.depends_on or ()), *names]))

    def _read(self, index: int, value: str, strict: bool) -> None:
        """A strict field keeps an unknown name, for approval to reject. Free text only earns a warning."""
        task = self._tasks[index]
        value = plain(value).strip(" .。[]_*")
        bare = _REMARK.sub("", value).strip(" .")
        if bare.lower() in NOTHING or bare.lower().startswith(("none ", "none,", "none.", "无，")):
            if bare.lower() not in ("", "tbd", "todo", "?"):
                task.depends_on = task.depends_on or []
            return
        whole = self._titles.get(value.lower())
        names: list[str] = []
        unknown: list[str] = []
        for part in [value] if whole is not None else filter(None, map(str.strip, _BETWEEN.split(bare))):
            found = self._find(part.removeprefix("and "), task.id)
            # Free text that points at itself or ahead is more often a remark than a dependency.
            if found and (strict or max(found) < index):
                names += [self._tasks[position].id for position in found]
            else:
                (names if strict else unknown).append(part)
        self._named += len(names)
        if self._named > limits.DEPENDENCIES:
            raise InputError(f"more than {limits.DEPENDENCIES:,} dependencies. Name only the direct ones.")
        if names:
            self._needs.setdefault(index, []).extend(names)
        if unknown:
            self._warn(index, f"the dependency {quote(', '.join(unknown))} names no earlier task, and is ignored.")

    def _find(self, name: str, origin: str) -> list[int]:
        name = _PLURAL.sub(r"\1", name)
        if (exact := self._one(name, origin, loosely=False)) is not None:
            return [exact]
        ends = [self._one(end.strip(), origin, loosely=False) for end in _RANGE.split(name, maxsplit=1)]
        if len(ends) == 2 and ends[0] is not None and ends[1] is not None:
            return list(range(ends[0], ends[1] + 1))
        if len(several := [self._one(word, origin, loosely=False) for word in name.split()]) > 1:
            found = [position for position in several if position is not None]
            if len(found) == len(several) - bool(NOUN_LEXICON.match(name)) and found:
                return found
        loose = self._one(name, origin, loosely=True)
        return [] if loose is None else [loose]

    def _one(self, name: str, origin: str, loosely: bool) -> int | None:
        title = Title(name, 0)
        if title.number and (loosely or title.position >= len(name)):
            name = title.number
        elif loosely:
            name = name.partition(" ")[0].rstrip(":") if not name[:1].isdigit() else ""
        name = name.lower().removeprefix("#")
        # Where numbering restarts, a number means the task of the same run.
        run = origin.partition(".")[0] + "." if origin.startswith("s") else ""
        found = self._ids.get(run + name, self._ids.get(name))
        return self._titles.get(name) if found is None and not loosely and name else found
