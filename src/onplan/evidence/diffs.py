"""A change as text for a reader, with the line numbers that an objection must cite."""

from __future__ import annotations

from difflib import SequenceMatcher

from onplan.evidence.snapshots.names import is_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from onplan.evidence.change import Change, ChangedFile

_CONTEXT = 12
_MOST_COMPARED = 20_000  # lines, once the common start and end are set aside; comparing more could take minutes
_GENERATED = (".lock", "-lock.json", "-lock.yaml", "go.sum", ".min.js", ".min.css", ".map")


def diffs_of(change: Change, scrub: Callable[[str], str]) -> dict[str, str]:
    """By path. Of a file that is not shown, it says why."""
    shown = [file.path for file in change.files if not is_secret(file.path) and not file.path.endswith(_GENERATED)]
    before, after = change.before.read(shown), change.after.read(shown)
    return {file.path: _diff(file, before.get(file.path), after.get(file.path), scrub) for file in change.files}


def _diff(file: ChangedFile, before: bytes | None, after: bytes | None, scrub: Callable[[str], str]) -> str:
    fate = "new" if not file.before else "removed" if not file.after else "changed"
    if is_secret(file.path):
        return f"({fate}; not shown, since it is named like a secret)"
    if file.path.endswith(_GENERATED):
        return f"({fate}; not shown, since a tool writes it)"
    if (file.after and after is None) or b"\0" in (after or before or b""):
        return f"({fate}; not shown, since it is binary or very large)"
    if file.before and before is None:
        fate = f"{fate}; what it held before is not known"
    old, new = (
        scrub((each or b"").decode(errors="replace").replace("\r\n", "\n")).removesuffix("\n")
        for each in (before, after)
    )
    return "\n".join([f"({fate})", *_lines(old.split("\n") if old else [], new.split("\n") if new else [])])


def _lines(old: list[str], new: list[str]) -> Iterator[str]:
    same = min(len(old), len(new))
    start = max(0, next((at for at in range(same) if old[at] != new[at]), same) - _CONTEXT)
    end = max(0, next((at for at in range(same - start) if old[-1 - at] != new[-1 - at]), same - start) - _CONTEXT)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) + len(new) > _MOST_COMPARED:
        groups: list[list[tuple[str, int, int, int, int]]] = [[("replace", 0, len(old), 0, len(new))]]
    else:
        groups = [list(group) for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT)]
    for group in groups:
        yield "..."
        for kind, old_start, old_end, new_start, new_end in group:
            if kind != "equal":
                yield from (f"{'':>5} - {text}" for text in old[old_start:old_end])
            sign = " " if kind == "equal" else "+"
            yield from (f"{start + at + 1:>5} {sign} {new[at]}" for at in range(new_start, new_end))
