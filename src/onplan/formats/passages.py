"""Chooses the text of a plan in which commands are looked for: a task's wording, and the plan's verification.

Working notes are never part of it, so that writing one adds no check.
"""

from __future__ import annotations

from onplan.core.prose import Passage, passages, words_of
from onplan.formats import cues
from onplan.formats.inference import infer
from onplan.formats.inline import may_hold_command
from onplan.formats.matching import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from onplan.formats.blocks import Block
    from onplan.formats.outline import Outline

_CAPITAL = pattern(r"(?<=[a-z])(?=[A-Z])")
_FIRST_KEYS = ("title", "summary", "name", "content", "subject", "description", "details", "steps")


def infer_from_blocks(rules: dict[str, Any], prose: Sequence[tuple[Block, str]], verifying: bool = False) -> None:
    """`prose` holds blocks, each with its text less any status."""
    if any(block.kind == "code" for block, _ in prose) or may_hold_command(" ".join([text for _, text in prose])):
        infer(rules, [_passage(block, text) for block, text in prose], verifying)


def infer_from_verification(rules: dict[str, Any], outline: Outline, spans: Sequence[tuple[int, int]]) -> None:
    """Reads what stands outside every task, under a heading or label such as `Verification`."""
    verifies: dict[Block | None, bool] = {None: False}
    prose = []
    for stretch in outline.stretches_between(spans):
        label: Block | None = None  # the line that opens a verification, or a working note
        for block in stretch:
            if label and not _stands_under(block, label):
                label = None
            if block.key in ("note", "status") or (block.kind != "code" and not label and _is_label(block)):
                label = block
            section = block if block.level else block.section
            is_proof = not label.key if label else _verifies(outline, section, verifies)
            if is_proof:
                prose.append((block, block.text))
    infer_from_blocks(rules, prose, verifying=True)


def infer_from_record(rules: dict[str, Any], wording: dict[str, Any], verifying: bool = False) -> None:
    found = list(_strings(wording, ""))
    if may_hold_command(" ".join(text for _, text in found)):
        infer(rules, [passage for key, text in found for passage in _under_key(key, text)], verifying)


def infer_from_plan_keys(rules: dict[str, Any], top: dict[str, Any]) -> None:
    infer_from_record(rules, {key: value for key, value in top.items() if _names_verification(_spaced(key))}, True)


def _passage(block: Block, text: str) -> Passage:
    if block.kind == "code":
        return Passage(block.text, 2 * block.depth + 1, language=block.language.lower())
    if block.cells and text is block.text:
        text = " — ".join(cell.text for cell in block.cells)
    if block.cells or block.kind == "cell":
        text = text.replace("\\|", "|")
    return Passage(text, 2 * block.depth + (1 if block.kind in ("item", "row", "cell") else 0), block.level)


def _names_verification(name: str) -> bool:
    words = words_of(name)
    return len(words.split()) < 9 and cues.VERIFICATION.occur(words) and not cues.NOT_VERIFICATION.occur(words)


def _verifies(outline: Outline, section: Block | None, known: dict[Block | None, bool]) -> bool:
    if section and section not in known:
        if outline.role(section) == "notes" or section is outline.title:
            known[section] = False
        else:
            named = _names_verification(section.text.partition("(")[0]) and "`" not in section.text
            known[section] = named or _verifies(outline, section.section, known)
    return known[section]


def _is_label(block: Block) -> bool:
    """`**Checkpoint:** ...` between the tasks, or `Verification:` over a list."""
    name, colon, _ = block.text[:48].replace("：", ":").partition(":")
    is_named = colon or (name.startswith("**") and name.endswith("**"))
    return bool(is_named) and not block.level and not block.key and name.count(" ") < 4 and _names_verification(name)


def _stands_under(block: Block, label: Block) -> bool:
    if block.level or block.depth > label.depth:
        return not block.level
    return label.kind == "text" and block.kind != "text" and label.text.rstrip().endswith((":", "：", "**"))


def _strings(value: Any, key: str) -> Iterator[tuple[str, str]]:
    """Each string with its key, in an order that does not depend on the order of the keys."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for entry in value:
            yield from _strings(entry, key)
    elif isinstance(value, dict):
        for name in sorted(
            value, key=lambda name: (name not in _FIRST_KEYS, name != "title", name == "expected", name)
        ):
            yield from _strings(value[name], name)


def _spaced(key: str) -> str:
    return key if key.islower() else _CAPITAL.sub(" ", key)


def _under_key(key: str, text: str) -> Iterator[Passage]:
    """A key is read as the label of its value."""
    name = _spaced(key[:60])
    if cues.EXPECTED.open(words_of(name)):
        yield Passage(f"Expected: {text}")
        return
    yield Passage(name, level=1)
    yield from passages(text)
