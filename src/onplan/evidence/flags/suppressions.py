"""New comments and attributes that silence a linter, a type checker or coverage. They are notes."""

from __future__ import annotations

import re

from onplan.core.findings import Finding
from onplan.core.text import count
from onplan.evidence.flags.wording import code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from onplan.evidence.flags.source import Edit

_SUPPRESSION = (
    r"# *((ruff: |flake8: )?noqa|(type|pyright|mypy): *ignore|pylint: *disable|pragma: no cover|nosec|rubocop:disable"
    r"|shellcheck disable)|/[/*] *(eslint-disable|@ts-(ignore|nocheck|expect-error)|biome-ignore|nolint"
    r"|(istanbul|c8|v8) ignore)|#!?\[allow\(|@SuppressWarnings"
)


def suppressions(edit: Edit) -> Iterator[Finding]:
    """One note for a file."""
    pattern = re.compile(_SUPPRESSION)
    new = [
        (number, text[found.start() :]) for number, text in edit.new_lines.items() if (found := pattern.search(text))
    ]
    if new and (gained := len(pattern.findall(edit.after.text)) - len(pattern.findall(edit.before.text))) > 0:
        text = f"{count(gained, 'new suppression')}, starting with {code(new[0][1])}"
        yield Finding(kind="suppression", level="note", path=edit.path, line=new[0][0], text=text)
