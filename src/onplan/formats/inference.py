"""Finds the check that a task implies with `Run:` and `Expected:` lines."""

from __future__ import annotations

from onplan.formats.fields import code_spans, is_command, script_of
from onplan.formats.matching import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.formats.blocks import Block

_RUN = pattern(r"(?:^|\s)[*_]{0,2}(?:Run|运行|执行|執行|実行|실행|Ejecutar)[*_]{0,2}[:：][*_]{0,2}\s*")
_EXPECTED = pattern(
    r"(?:^|\s)[*_]{0,2}(?:Expect(?:ed)?(?: output| result)?|[预預]期(?:[结結]果)?|期望|期待|Esperado)"
    r"[*_]{0,2}[:：][*_]{0,2}\s*"
)
_SUCCESS = pattern(
    r"(?i)\b(?:pass(?:es|ed|ing)?|succe(?:ss|ssful|ssfully|eds?)|ok|green|clean(?:ly)?|compiles|builds)\b"
    r"|exits? (?:with )?(?:code |status )?0\b|matching lines|通[过過]|成功|통과|성공"
)
_NO_ERRORS = pattern(
    r"(?i)\b(?:no|0|zero|without)(?: \w+){0,4}? (?:errors?|failures?|failed|regressions?|warnings?)\b"
    r"|[无無没].{0,6}?(?:错误|錯誤|error|失败)"
)
_DOUBT = pattern(
    r"(?i)fail|error|\bred\b|\bnot\b|n't|non-?zero|exits? (?:with )?(?:code |status )?[1-9]"
    r"|\b(?:except|until|unless|may|might|or|some|manual\w*|no (?:output|match\w*|results?))\b"
    r"|失[败敗]|[报報][错錯]|不通[过過]|未通"
)
# A pass of these proves nothing, they never end, or they change things.
_UNFIT = pattern(
    r"\|\| ?(?:true|:|echo|exit 0)|; ?(?:true|echo)|\| ?(?:head|tail|tee|cat|wc|less|sort)\b"
    r"|<[a-z][\w -]{0,40}>|\.\.\.(?<!/\.\.\.)|&$|--watch\b(?!=false)"
    r"|\b(?:run|pnpm|yarn|npm|next|tauri) (?:dev|start|serve)\b"
    r"|\bgit (?:commit|push|pull|add|reset|restore|clean|stash|rebase|checkout|switch|merge|tag)\b"
    r"|(?:^|[\s;&])(?:rm|mv|sudo|ssh|scp|rsync|kill|pkill|killall) "
    r"|[\s:](?:deploy|publish|release|push|apply|destroy|delete|migrate|upgrade|reset|seed|drop|prune)(?:[\s:]|$)"
    r"|compose (?:\S+ ){0,4}(?:up|down)\b|\bgh \w+ (?:create|merge|close|edit)|-X ?(?:POST|PUT|PATCH|DELETE)|--prod\b"
    r"|\$env:|(?:^|[\n;&|] ?)[A-Z][a-z]+-[A-Z][a-z]"  # PowerShell, which the check's shell cannot run
)
_SEARCH = pattern(r"(?:^|[|&] ?)(?:git )?(?:grep|rg) [^|&]*$")


def inferred_checks(blocks: Sequence[Block]) -> list[str]:
    """The commands of the last pair, if its expectation plainly means that they exit 0."""
    commands: list[str] = []
    pair: tuple[list[str], str] = ([], "")
    for position, block in enumerate(blocks):
        if block.kind not in ("text", "item"):
            continue
        following = blocks[position + 1] if position + 1 < len(blocks) else None
        run, expected = _RUN.search(block.text), _EXPECTED.search(block.text)
        if run:
            commands = _commands(block.text[run.end() : expected.start() if expected else None], following)
        if expected:
            expectation = block.text[expected.end() :] or (following.text if following else "")
            pair, commands = (commands, " ".join(expectation[:2000].split())), []
    commands, expectation = pair
    return commands if commands and _means_success(expectation, commands) else []


def _commands(value: str, following: Block | None) -> list[str]:
    if not value.strip() and following and (script := script_of(following)):
        return [script]
    commands, rest = code_spans(value)
    return [] if rest.strip(" \r\n.。\\") or not all(map(is_command, commands)) else commands


def _means_success(expectation: str, commands: list[str]) -> bool:
    if any(_UNFIT.search(command) for command in commands):
        return False
    rest, faultless = _NO_ERRORS.subn("", expectation)
    if _SEARCH.search(commands[-1][-500:]) and (faultless or "clean" in rest.lower()):
        return False  # a search that finds nothing exits 1
    if rest.lstrip("*_`").startswith("PASS"):
        return "FAIL" not in rest and " or " not in rest and " except" not in rest
    return not _DOUBT.search(rest) and bool(faultless or _SUCCESS.search(rest))
