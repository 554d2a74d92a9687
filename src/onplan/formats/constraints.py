"""What a Markdown plan says must hold for every task: the statements under `Constraints` and the like."""

from __future__ import annotations

from onplan.formats.document import limit_constraints
from onplan.formats.matching import pattern
from onplan.formats.wording import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.formats.blocks import Block
    from onplan.formats.outline import Outline

_RULES = (
    r"(?:(?:global|hard|key|technical|important|project|general|design|critical|ground) )?"
    r"(?:constraints?|rules|guardrails|invariants|restrictions|restricciones|restrições|contraintes|einschränkungen"
    r"|ограничения|约束(?:条件)?|約束|制約(?:事項)?|제약 ?(?:사항|조건)?)"
)
_EXCLUSIONS = r"non[ -]?goals?|out[ -]of[ -]scope|not in scope|do nots?|must nots?|what we(?:'re| are) not doing|非目标"
_NAME = pattern(
    rf"(?i)[\W\d_]*(?:(?:\w+ (?:and|&) )?{_RULES}|({_EXCLUSIONS}))(?: (?:and|&|/) [\w -]+| \([^()]*\))?[*_ ]*([:：]|$)"
)
_CUES = pattern(r"(?i)con[st]|rule|guard|invar|restri|goal|scope|not|einsch|огран|[约約非제]")


def constraints_of(outline: Outline, spans: Sequence[tuple[int, int]]) -> list[str]:
    found = []
    for stretch in outline.stretches_between(spans):
        opener, prefix = None, ""
        for block in stretch:
            if opener and not _stands_under(block, opener):
                opener = None
            text = block.text
            if not opener and block.kind != "code" and _CUES.search(text[:40]) and (name := _NAME.match(text[:80])):
                opener, prefix = block, "Not in this plan: " if name[1] else ""
                text = text[name.end() :]
            if (
                opener
                and not block.level
                and block.kind not in ("code", "header")
                and (said := plain(text).strip("| "))
            ):
                found.append(prefix + said)
    return limit_constraints(found)


def _stands_under(block: Block, opener: Block) -> bool:
    if opener.level:
        return not 0 < block.level <= opener.level
    return not block.level and (block.depth > opener.depth or (opener.kind == "text" and block.kind == "item"))
