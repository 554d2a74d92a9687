"""A change line by line, for the reviewer and for the board."""

from __future__ import annotations

from difflib import SequenceMatcher

from onplan.core.record import Record
from onplan.evidence.snapshots.names import is_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from onplan.evidence.change import Change, ChangedFile

    Line = tuple[str, int, int, str]  # "+", "-" or " "; its numbers before and after, or 0; its text

_CONTEXT = 12
_MOST_COMPARED = 20_000  # lines, once the common start and end are set aside; comparing more could take minutes
_GENERATED = (".lock", "-lock.json", "-lock.yaml", "go.sum", ".min.js", ".min.css", ".map")


class FileDiff(Record):
    path: str
    fate: str  # "new", "removed" or "changed"
    remark: str = ""  # why it is not shown, or not whole
    hunks: Sequence[Sequence[Line]] = ()


def file_diffs(
    change: Change, context: int, scrub: Callable[[str], str] = str, most: int = _MOST_COMPARED
) -> Iterator[FileDiff]:
    """Where more than `most` lines would have to be compared, all of them count as replaced."""
    shown = [file.path for file in change.files if not is_secret(file.path) and not file.path.endswith(_GENERATED)]
    before, after = change.before.read(shown), change.after.read(shown)
    return (_diff(file, before.get(file.path), after.get(file.path), context, scrub, most) for file in change.files)


def diffs_of(change: Change, scrub: Callable[[str], str]) -> dict[str, str]:
    """By path, as text with the line numbers that an objection must cite."""
    return {diff.path: "\n".join(_as_text(diff)) for diff in file_diffs(change, _CONTEXT, scrub)}


def _as_text(diff: FileDiff) -> Iterator[str]:
    yield f"({diff.fate}; {diff.remark})" if diff.remark else f"({diff.fate})"
    for hunk in diff.hunks:
        yield "..."
        yield from (f"{number or '':>5} {sign} {text}" for sign, _, number, text in hunk)


def _diff(
    file: ChangedFile, before: bytes | None, after: bytes | None, context: int, scrub: Callable[[str], str], most: int
) -> FileDiff:
    diff = FileDiff(path=file.path, fate="new" if not file.before else "removed" if not file.after else "changed")
    if is_secret(file.path):
        return diff.replace(remark="not shown, since it is named like a secret")
    if file.path.endswith(_GENERATED):
        return diff.replace(remark="not shown, since a tool writes it")
    if (file.after and after is None) or b"\0" in (after or before or b""):
        return diff.replace(remark="not shown, since it is binary or very large")
    if file.before and before is None:
        diff.remark = "what it held before is not known"
    old, new = (
        scrub((each or b"").decode(errors="replace").replace("\r\n", "\n")).removesuffix("\n")
        for each in (before, after)
    )
    hunks = _hunks(old.split("\n") if old else [], new.split("\n") if new else [], context, most)
    return diff.replace(hunks=list(hunks))


def _hunks(old: list[str], new: list[str], context: int, most: int) -> Iterator[list[Line]]:
    same = min(len(old), len(new))
    start = max(0, next((at for at in range(same) if old[at] != new[at]), same) - context)
    end = max(0, next((at for at in range(same - start) if old[-1 - at] != new[-1 - at]), same - start) - context)
    old, new, first = old[start : len(old) - end], new[start : len(new) - end], start + 1
    if len(old) + len(new) > most:
        groups: list[list[tuple[str, int, int, int, int]]] = [[("replace", 0, len(old), 0, len(new))]]
    else:
        groups = [list(group) for group in SequenceMatcher(None, old, new).get_grouped_opcodes(context)]
    for group in groups:
        hunk: list[Line] = []
        for kind, old_start, old_end, new_start, new_end in group:
            if kind == "equal":
                shift = new_start - old_start
                hunk += [(" ", first + at, first + at + shift, old[at]) for at in range(old_start, old_end)]
            else:
                hunk += [("-", first + at, 0, old[at]) for at in range(old_start, old_end)]
                hunk += [("+", 0, first + at, new[at]) for at in range(new_start, new_end)]
        yield hunk
