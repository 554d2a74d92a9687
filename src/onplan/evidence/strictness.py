"""Makes a bash script fail wherever one of its commands does. It only ever adds text.

`pipefail` alone would fail `make | grep -q ok`, since grep closes the pipe on make. To forgive that alone would hide
a make that fails later. So the rest of the input is read, and a closed pipe is forgiven only past a limit.
`set -e` alone would overlook a failing `a && b` or `! a`, so their status is handed to a command that it does heed.
Two statuses are answers, and no failures: one that the next line tests with `$?`, and that of a grep which counts none.
"""

from __future__ import annotations

import os
import re
from itertools import pairwise

from ast_grep_py import SgRoot

from onplan.evidence.quoting import quote_at_end, without_here_documents
from onplan.system.process import find_bash, supervise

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
  case ",$2," in ,any,|*,"$1",*) ;; *) return "$1";; esac;
};
_onplan_stage() {
  _onplan_begin; ( _onplan_resume; shift 2; "$@" ); _onplan_end $? "$1" "$2";
};
"""
_HEED_FUNCTION = '_onplan_heed() { return "$1"; };'
_CLOSED_PIPE, _NO_MATCH = "141", "1"

_GREP = r"\b(?:[efz]?grep|rg)\b"
_STOPS_READING = (
    rf"(?s)\b(?:head|read|cmp)\b|\bsed\b.*[qQ]|awk\b.*\bexit\b"
    rf"|{_GREP}.*\s(?:-[a-zA-Z]*[qmlL]|--(?:quiet|silent|max-count|files-with))"
)
_SEARCHES = r"(?:\w+=\S* +)*(?:git +|\S*/)?(?:[efz]?grep|rg)\s"
_COUNTS = r"\s(?:-[a-zA-Z]*c[a-zA-Z]*|--count)(?:\s|$)"
_BEFORE_A_BLOCK = r"(?<![^\s;&|(])(?:!|time)(?=[ \t]+(?:\(|(?:\{|if|for|while|until|case)\s))"
_FAILS_ON_PURPOSE = r"(?:^|[\s;{(])(?:exit [1-9]\d*|false)[\s;})]*\Z"

# The grammar nests these wrongly around redirections, so only the order of their parts is used.
_CHAINS = {"list", "pipeline", "redirected_statement", "negated_command"}
_PIPES, _LISTS = ("|", "|&"), ("&&", "||")
_UNHEEDED = ("&&", "!", "subshell", "test_command", "compound_statement", *_PIPES)  # by `set -e`, at least in bash 3
_COMMANDS = {
    *("command", "subshell", "compound_statement", "test_command", "declaration_command", "unset_command"),
    *("variable_assignment", "variable_assignments", "function_definition", "if_statement", "case_statement"),
    *("for_statement", "c_style_for_statement", "while_statement"),
}
_BLOCKS = "program compound_statement subshell do_group if_statement elif_clause else_clause case_item".split()


def strict(script: str) -> str:
    has_lines = "\n" in script.strip()
    marked, root = _parsed(script)
    stages = [insertion for chain in _chains(root) for insertion in _around_stages(marked, chain)]
    guards = _guards(marked, root) if has_lines else []
    if _is_understood(root):
        script = _with(marked, [*stages, *guards])
    else:  # the grammar is guessing, so bash decides how much of the guess to keep
        unquoted = [[each for each in kind if not quote_at_end(marked[: each[0]])] for kind in (stages, guards)]
        guesses = (_with(marked, each) for each in ([*unquoted[0], *unquoted[1]], unquoted[1], unquoted[0]))
        script = next(filter(_is_valid, guesses), script)
    prelude = ["set -e -o pipefail;" if has_lines else "set -o pipefail;"]
    if stages:
        prelude += (_STAGE_FUNCTIONS % (DRAIN_BYTES, DRAIN_SECONDS, DRAIN_SECONDS - 1)).split()
    if guards:
        prelude.append(_HEED_FUNCTION)
    return " ".join([*prelude, script])  # on the first line, so that bash's messages count lines as the plan does


def _with(script: str, insertions: Sequence[Insertion]) -> str:
    for position, text in sorted(insertions, key=lambda insertion: insertion[0])[::-1]:
        script = script[:position] + text + script[position:]
    return script


def _is_valid(script: str) -> bool:
    """`bash -n` runs nothing."""
    ended = supervise([find_bash(os.environ), "-n", "-c", script], folder=os.sep, env=os.environ, timeout=10)
    return ended.status == 0


def _parsed(script: str) -> tuple[str, SgNode]:
    """The grammar is shown a text of the same length, without the forms that it misreads.

    After a long pipeline it may also take the next line for more arguments. A semicolon in the script prevents that.
    """
    shown = without_here_documents(script.encode(errors="replace").decode())
    shown = re.sub(_BEFORE_A_BLOCK, lambda words: " " * len(words[0]), shown)
    root = SgRoot(shown, "bash").root()
    ends = [
        _end(first)
        for node in root.find_all(any=[{"kind": "command"}, {"kind": "file_redirect"}])
        for first, second in pairwise(part for part in node.children() if part.kind() != "comment")
        if first.text()[-1:] not in "|&;("
        and re.match(r"(?:[ \t]|\\\n)*(?:#.*)?\n", shown[_end(first) : _start(second) + 1])
    ]
    return _parsed(f"{script[: min(ends)]};{script[min(ends) :]}") if ends else (script, root)


def _is_understood(node: SgNode) -> bool:
    """False where the grammar gave up, or supposed a word that is not there."""
    return node.kind() != "ERROR" and bool(node.text()) and all(map(_is_understood, node.children()))


def _is_negated(script: str, command: SgNode) -> bool:
    return command.kind() == "!" or bool(re.search(r"(?:^|\s)![ \t]+\Z", script[: _start(command)]))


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


def _around_stages(script: str, chain: SgNode) -> Iterator[Insertion]:
    parts = list(_parts(chain))
    joints = [number for number, part in enumerate(parts) if part.kind() in _LISTS]
    for start, end in pairwise([-1, *joints, len(parts)]):
        stages = [part for part in parts[start + 1 : end] if part.kind() in _COMMANDS]
        if len(stages) < 2:
            continue
        # Where a pipeline's failure is the good outcome, an early failure in it must not stand in for its answer.
        is_question = _is_negated(script, parts[start + 1]) or (
            bool(re.search(_GREP, stages[-1].text())) and (_is_condition(chain) or _then_fails(parts[end : end + 2]))
        )
        stops = [number > 0 and bool(re.search(_STOPS_READING, stage.text())) for number, stage in enumerate(stages)]
        for number, stage in enumerate(stages):
            if is_question:
                forgiven = "0" if number == len(stages) - 1 else "any"
            else:
                is_cut_off = any(stops[number + 1 :]) or stage.text().split()[:1] == ["yes"]
                statuses = [_CLOSED_PIPE] * is_cut_off + [_NO_MATCH] * _is_counted(stage, stages[number + 1 :])
                forgiven = ",".join(statuses) or "0"
            drains = stops[number] and not is_question
            if drains or forgiven != "0":
                yield from _around(stage, f"{forgiven} {'drain' if drains else 'leave'}")


def _is_counted(stage: SgNode, later: Sequence[SgNode]) -> bool:
    """Whether it is a search whose matches are counted for a later stage, so that none is an answer."""
    if not later or not re.match(_SEARCHES, stage.text()):
        return False
    return bool(re.search(_COUNTS, stage.text())) or any(re.match(r"(?:\S*/)?wc\b", each.text()) for each in later)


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
    if name is not None:
        yield _start(name), f"_onplan_stage {manner} "


def _guards(script: str, root: SgNode) -> list[Insertion]:
    # `set -e` overlooks a failure before `&&`, which also leaves the status as it is.
    spared = {_end(statement): " && :" for statement in _tested_statements(root)}
    return list((dict(_after_lines(script, root.children())) | spared).items())


def _tested_statements(root: SgNode) -> Iterator[SgNode]:
    """Those whose status the next one tests or keeps."""
    for block in root.find_all(any=[{"kind": kind} for kind in _BLOCKS]):
        children = (child for child in block.children() if child.kind() not in ("comment", ";", "\n"))
        for first, second in pairwise(children):
            if all(each.kind() in _COMMANDS | _CHAINS for each in (first, second)) and _tests_status(second):
                yield first


def _tests_status(statement: SgNode) -> bool:
    """Whether it reads `$?` before it runs anything. To print it tests nothing, so a failure still counts."""
    status = statement.find(kind="special_variable_name", regex=r"^\?$")
    if status is None or statement.kind() == "function_definition":
        return False
    commands = statement.find_all(any=[{"kind": kind} for kind in _COMMANDS])
    if any(_end(command) <= _start(status) for command in commands):
        return False
    is_piped = any(part.kind() in _PIPES for part in _parts(statement))
    return is_piped or not re.match(r"(?:echo|printf)\s", statement.text())


def _after_lines(script: str, statements: Sequence[SgNode]) -> Iterator[Insertion]:
    for statement in statements:
        parts, following = list(_parts(statement)), statement.next()
        if not parts or (following is not None and following.kind() == "&"):
            continue
        is_negated = _is_negated(script, parts[0])
        if len(parts) == 1 and parts[0].text().startswith("{") and not is_negated:
            yield from _after_lines(script, parts[0].children())
        elif (is_negated or any(part.kind() in _UNHEEDED for part in parts)) and not _then_fails(parts[-2:]):
            yield _end(statement), "; _onplan_heed $?"


def _start(node: SgNode) -> int:
    return node.range().start.index


def _end(node: SgNode) -> int:
    return node.range().end.index
