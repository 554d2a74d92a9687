"""Makes a bash script fail wherever one of its commands does. It only ever adds text.

`pipefail` alone would fail `make | grep -q ok`, since grep closes the pipe on make. To forgive that alone would hide
a make that fails later. So the rest of the input is read, and a closed pipe is forgiven only past a limit.
`set -e` alone would overlook a failing `a && b` or `! a`, so their status is handed to a command that it does heed.
"""

from __future__ import annotations

import re
from itertools import pairwise

from ast_grep_py import SgRoot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import SgNode

    Insertion = tuple[int, str]

DRAIN_BYTES = 8 << 20
DRAIN_SECONDS = 30

# bash 3.2 must run these. Its `read -t` gives the same status for a timeout and for the end of input.
_STAGE_FUNCTIONS = """
_onplan_begin() { _onplan_options=$-; set +e; };
_onplan_resume() { case $_onplan_options in *e*) set -e;; esac; };
_onplan_drain() {
  sh -c 'echo $$; exec head -c %d 3>&1 >/dev/null' |
  { read -r reader; SECONDS=0; read -r -t %d _; [ $SECONDS -lt %d ] || kill "$reader"; };
};
_onplan_end() {
  [ "$3" = leave ] || _onplan_drain 2>/dev/null;
  [ "$2" = any ] || [ "$2" = "$1" ] || return "$1";
};
_onplan_stage() {
  _onplan_begin; ( _onplan_resume; shift 2; "$@" ); _onplan_end $? "$1" "$2";
};
"""
_HEED_FUNCTION = '_onplan_heed() { return "$1"; };'
_CLOSED_PIPE = "141"

_GREP = r"\b(?:[efz]?grep|rg)\b"
_STOPS_READING = (
    rf"(?s)\b(?:head|read|cmp)\b|\bsed\b.*[qQ]|awk\b.*\bexit\b"
    rf"|{_GREP}.*\s(?:-[a-zA-Z]*[qmlL]|--(?:quiet|silent|max-count|files-with))"
)
_FAILS_ON_PURPOSE = r"(?:^|[\s;{(])(?:exit [1-9]\d*|false)[\s;})]*\Z"

# The grammar nests these wrongly around redirections, so only the order of their parts is used.
_CHAINS = {"list", "pipeline", "redirected_statement", "negated_command", "heredoc_redirect"}
_PIPES, _LISTS = ("|", "|&"), ("&&", "||")
_UNHEEDED = ("&&", "!", "subshell", "test_command", *_PIPES)  # by `set -e`; the later ones only in bash 3
_COMMANDS = {
    *("command", "subshell", "compound_statement", "test_command", "declaration_command", "unset_command"),
    *("variable_assignment", "variable_assignments", "function_definition", "if_statement", "case_statement"),
    *("for_statement", "c_style_for_statement", "while_statement"),
}


def strict(script: str) -> str:
    options = "set -e -o pipefail;" if "\n" in script.strip() else "set -o pipefail;"
    script, root = _parsed(script)
    statements = list(_understood(root))
    stages = [insertion for each in statements for chain in _chains(each) for insertion in _around_stages(chain)]
    guards = list(_after_lines(statements)) if "\n" in script.strip() else []
    prelude = [options]
    if stages:
        prelude += (_STAGE_FUNCTIONS % (DRAIN_BYTES, DRAIN_SECONDS, DRAIN_SECONDS - 1)).split()
    if guards:
        prelude.append(_HEED_FUNCTION)
    for position, text in sorted([*stages, *guards], key=lambda insertion: insertion[0])[::-1]:
        script = script[:position] + text + script[position:]
    return " ".join([*prelude, script])


def _parsed(script: str) -> tuple[str, SgNode]:
    """After a long pipeline, the grammar may read the next line as more arguments. A semicolon prevents that."""
    while True:
        root = SgRoot(script.encode(errors="replace").decode(), "bash").root()
        ends = [
            _end(first)
            for node in root.find_all(any=[{"kind": "command"}, {"kind": "file_redirect"}])
            for first, second in pairwise(part for part in node.children() if part.kind() != "comment")
            if re.match(r"(?:[ \t]|\\\n)*(?:#.*)?\n", script[_end(first) : _start(second) + 1])
        ]
        if not ends:
            return script, root
        script = f"{script[: min(ends)]};{script[min(ends) :]}"


def _understood(root: SgNode) -> Iterator[SgNode]:
    """What the grammar cannot read is left as it is. If it opens a here-document, so is all that follows."""
    for statement in root.children():
        if statement.kind() != "ERROR" and not statement.find(kind="ERROR"):
            yield statement
        elif "<<" in statement.text():
            return


def _chains(node: SgNode, inside_one: bool = False) -> Iterator[SgNode]:
    """Each whole chain of commands joined by `|`, `&&` and `||`, at any depth."""
    is_chain = node.kind() in _CHAINS
    if is_chain and not inside_one:
        yield node
    for child in node.children():
        yield from _chains(child, is_chain)


def _parts(chain: SgNode) -> Iterator[SgNode]:
    """Its commands and operators, in order."""
    if chain.kind() in _CHAINS:
        for child in chain.children():
            yield from _parts(child)
    elif chain.kind() in _COMMANDS or chain.kind() in (*_PIPES, *_LISTS, "!"):
        yield chain


def _around_stages(chain: SgNode) -> Iterator[Insertion]:
    parts = list(_parts(chain))
    joints = [number for number, part in enumerate(parts) if part.kind() in _LISTS]
    for start, end in pairwise([-1, *joints, len(parts)]):
        stages = [part for part in parts[start + 1 : end] if part.kind() in _COMMANDS]
        if len(stages) < 2:
            continue
        # Where a pipeline's failure is the good outcome, an early failure in it must not stand in for its answer.
        is_question = parts[start + 1].kind() == "!" or (
            bool(re.search(_GREP, stages[-1].text())) and (_is_condition(chain) or _then_fails(parts[end : end + 2]))
        )
        stops = [number > 0 and bool(re.search(_STOPS_READING, stage.text())) for number, stage in enumerate(stages)]
        for number, stage in enumerate(stages):
            if is_question:
                forgiven = "0" if number == len(stages) - 1 else "any"
            else:
                forgiven = _CLOSED_PIPE if any(stops[number + 1 :]) or stage.text().split()[0] == "yes" else "0"
            drains = stops[number] and not is_question
            if drains or forgiven != "0":
                yield from _around(stage, f"{forgiven} {'drain' if drains else 'leave'}")


def _is_condition(chain: SgNode) -> bool:
    """Whether it decides an `if` that fails the script, as in `if make | grep -q warning; then exit 1; fi`."""
    before = chain.prev()
    if before is None or before.kind() not in ("if", "elif"):
        return False
    branch = [part for part in chain.next_all() if part.kind() in _COMMANDS]
    return bool(branch and re.search(_FAILS_ON_PURPOSE, branch[-1].text()))


def _then_fails(parts: Sequence[SgNode]) -> bool:
    """Whether they are `&& exit 1` or the like, which makes an `if` of what comes before."""
    return len(parts) == 2 and parts[0].kind() == "&&" and bool(re.search(_FAILS_ON_PURPOSE, parts[1].text()))


def _around(stage: SgNode, manner: str) -> Iterator[Insertion]:
    if stage.kind() != "command":
        yield _start(stage), "{ _onplan_begin; ( _onplan_resume; "
        yield _end(stage), f" ); _onplan_end $? {manner}; }}"
        return
    words = [part for part in stage.children() if not part.kind().endswith(("assignment", "redirect"))]
    # The grammar takes the keyword `time` for a program.
    name = next((word for word in words if not re.match(r"(?:time|-p)$|\w+=", word.text())), None)
    if name is not None and name.kind() != "subshell":
        yield _start(name), f"_onplan_stage {manner} "


def _after_lines(statements: Sequence[SgNode]) -> Iterator[Insertion]:
    for statement in statements:
        parts, following = list(_parts(statement)), statement.next()
        if not parts or (following is not None and following.kind() == "&"):
            continue
        if len(parts) == 1 and parts[0].kind() == "compound_statement":
            yield from _after_lines(parts[0].children())
        elif any(part.kind() in _UNHEEDED for part in parts) and not _then_fails(parts[-2:]):
            # A line that ends a here-document may hold nothing else.
            yield _end(statement), ("\n" if _last_leaf(statement).kind() == "heredoc_end" else "; ") + "_onplan_heed $?"


def _last_leaf(node: SgNode) -> SgNode:
    return _last_leaf(children[-1]) if (children := node.children()) else node


def _start(node: SgNode) -> int:
    return node.range().start.index


def _end(node: SgNode) -> int:
    return node.range().end.index
