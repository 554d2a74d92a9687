"""Turns `Name: value` fields into rules, and tells them from prose that only looks like one."""

from __future__ import annotations

from onplan.core.errors import InputError
from onplan.formats import vocabulary
from onplan.formats.document import quote
from onplan.formats.matching import pattern
from onplan.formats.status import read_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from onplan.formats.blocks import Block

NOTHING = {*vocabulary.NOTHING.split(), ""}
_NOBODY = NOTHING | set(vocabulary.NOBODY.split())
_PROGRAMS = set(vocabulary.PROGRAMS.split())
_SUBCOMMANDS = set(vocabulary.SUBCOMMANDS.split())
_SHELLS = {*vocabulary.SHELLS.split(), ""}
_PROSE = set(vocabulary.PROSE_WORDS.split())
_YES = {"required", "require", "yes", "true", "needed", "mandatory", "human", "manual", "always"}
_NO = NOTHING | {"false", "optional", "not required", "not needed", "off", "never", "skip"}
_COMPOUND = {"if", "for", "while", "until", "case", "function", "select"}
_PREPARING = {"cd", "pushd", "export", "source", ".", "set", "unset", "nvm", "conda"}
_UNITS = {"": 1, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}

_SPAN = pattern(r"(?s)[\s,;，、+]*(?:(?:and|then|and then|&&)\s+)?(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)")
_REMARK = pattern(
    r"(?i)[\s*_.。,;]*(?:$|[(（—–#→✅]|-+>? |only\b"
    r"|(?:must |should |all )?(?:pass|succeed|exit|return|is green)|通过)"
)
_DOCUMENT = pattern(r"[^\s]*\.(?:md|json|ya?ml|toml|txt|html|css|[jt]sx?|rs|go|java|c|h|cpp|csv|log)")
_PROGRAM = pattern(r"(?:[A-Z_]+=\S* |[\[(!] ?|[\w./~$\\-]+ (?![=<>!]=? ))|\.{0,2}/\S+$")
_EXPRESSION = pattern(
    r"[A-Z]{3,7} |[\w.]{1,200}\(|[\w.]{1,200} [=!]==? |/api/"
    r"|\w{1,200}(?:\.(?!(?:sh|py|exe|bat|cmd|ps1)\b)[A-Za-z_]\w{0,200}){1,9}(?: |$)"
)
_ARGUMENT = pattern(r"--?[A-Za-z].*|[.&|]+|.*\w[/=:.][\w/].*|\.{0,2}/.*|\w+/")
_GLOB = pattern(r"[^\s()]*(?:\*[^\s()]*|/|\w\.[a-z]{1,5})|\.[\w./-]+")
_SYMBOL = pattern(r"[A-Z][a-z]+[A-Z]\w*|[a-z]+[A-Z]\w*|.*(?:\(\)|::).*|/api/.*|[A-Z]+ /.*")
_DURATION = pattern(r"(\d{1,9}(?:\.\d+)?) ?([a-z]*) ?")


class Field:
    """One field as written. `sure` says that its form marks it as a field: a bold name, or a JSON key."""

    def __init__(self, key: str, name: str, value: str, sure: bool) -> None:
        self.key = key
        self.name = name
        self.value = value
        self.sure = sure

    @property
    def word(self) -> str:
        """The first line of the value, without markup or a remark."""
        line = self.value.partition("\n")[0].partition("(")[0].partition(" — ")[0].partition(" - ")[0]
        return line.strip("*_`.。;| \r")

    def refusal(self, advice: str) -> InputError:
        return InputError(f"cannot understand {self.name} {quote(self.value)}. {advice}")


class RuleReader:
    """Collects the rules of one task, or of the whole plan."""

    def __init__(self, warn: Callable[[str], None], whole_plan: bool = False) -> None:
        self.rules: dict[str, Any] = {}
        self.has_checks = False  # beside a check, even a plain `Timeout:` is a rule
        self._added: set[tuple[str, str]] = set()
        self._warn = warn
        self._whole_plan = whole_plan

    def read(self, field: Field) -> str | None:
        """Takes the rule and returns the text that is left over, or returns None for prose."""
        return READERS[field.key](self, field)

    def add(self, name: str, values: list[str]) -> None:
        for value in values:
            if (name, value) not in self._added:
                self._added.add((name, value))
                self.rules.setdefault(name, []).append(value)

    def _prose(self, field: Field, advice: str) -> None:
        self._warn(f"{field.name} {quote(field.value)} is read as prose, not as a rule. {advice}")

    def _check(self, field: Field) -> str | None:
        commands, rest = _code_spans(field.value)
        ours = is_long_check_name(field.name) and " " not in field.name
        if commands and (ours or (_is_remark(rest) and all(_runnable(c, field.sure) for c in commands))):
            self.add("checks", _in_one_shell(commands))
            return rest
        if field.word.lower() in NOTHING | {"manual"} and field.value.strip("` \n"):
            return None
        advice = "Put the command in backticks, with nothing else on the line."
        unclosed = field.value.startswith("`") and field.value.count("`") == 1
        botched = unclosed or not field.value.strip("` \n")
        if ours or (field.sure and botched) or _is_only_a_command(field.value):
            raise field.refusal(advice)
        if field.sure or commands or is_shell(field.value):
            self._prose(field, advice)
        return None

    def _globs(self, field: Field) -> str | None:
        globs, rest = _code_spans(field.value)
        is_scope = field.key == "scope"
        if not globs and field.word.lower() not in NOTHING:
            line, _, rest = field.value.partition("\n")
            globs = line.replace("\\", "").replace(",", " ").split()
            lone = len(globs) == 1 and field.sure and not is_scope and line.isascii()
            if not lone and not all(len(glob) < 500 and _GLOB.fullmatch(glob) for glob in globs):
                globs = []
        elif is_scope and (not _is_remark(rest) or any(_SYMBOL.fullmatch(glob[:200]) for glob in globs)):
            globs = []
        if globs:
            self.add(field.key, [part.strip() for glob in globs for part in glob.split(", ")])
            if "`" in rest:
                self._warn(f"{field.name} takes only the globs that open its line, not {quote(rest)}.")
            return rest
        if field.word.lower() not in NOTHING and (not is_scope or any(sign in field.word for sign in "`*/")):
            self._prose(field, "A rule is a list of globs in backticks.")
        return None

    def _owner(self, field: Field) -> str | None:
        name, quoted = field.word, field.value.startswith("`")
        if name.lower() in _NOBODY:
            return None
        # A plan's header often names the person who looks after it, which should lock no agent out.
        is_slug = name.replace("-", "").replace("_", "").replace(".", "").isalnum()
        if quoted or (is_slug and (name.islower() or not self._whole_plan)):
            self.rules["owner"] = name
            return _later_lines(field)
        if not self._whole_plan:
            self._prose(field, "Put the agent's name in backticks.")
        return None

    def _requires(self, field: Field) -> str | None:
        letters = "".join(filter(str.isalpha, field.word.lower()))
        if letters in ("prmerged", "mergedpr", "prmerge", "pullrequestmerged") and "#" not in field.word:
            self.rules["requires_merge"] = True
            return _later_lines(field)
        slug = field.word.replace("-", "").replace("_", "").isalpha() and field.word.isascii()
        near = slug and ("merg" in letters or field.word.lower().startswith(("pr-", "pr_")))
        if near:
            raise field.refusal("The only requirement is `pr-merged`.")
        if "merg" in letters or (field.sure and slug and "-" in field.word):
            self._prose(field, "The rule is `Requires: pr-merged`.")
        return None

    def _review(self, field: Field) -> str | None:
        word = field.word.lower()
        if word in _YES or word.startswith(("required ", "required,")):
            self.rules["review"] = True
            return _later_lines(field)
        outcome = word in _NO or word == "approved" or read_value(word, 0)
        if not outcome and word.isascii() and word.isalpha() and word.startswith("req"):
            raise field.refusal("Write `Review: required`, or remove the line.")
        if not outcome and word.isalpha() and field.sure:
            self._prose(field, "The rule is `Review: required`.")
        return None

    def _timeout(self, field: Field) -> str | None:
        seconds = _seconds(field.word.lower())
        checked = self.has_checks or "checks" in self.rules
        is_rule = field.sure or checked
        if seconds and (is_rule or self._whole_plan):
            self.rules["timeout"] = seconds
            return _later_lines(field)
        if is_rule and (checked or (" " not in field.word and not field.word.endswith("ms"))):
            raise field.refusal("Write a time such as 90, 30s, 5m or 1h.")
        return None


READERS: dict[str, Callable[[RuleReader, Field], str | None]] = {
    "check": RuleReader._check,
    "protect": RuleReader._globs,
    "scope": RuleReader._globs,
    "forbid": RuleReader._globs,
    "owner": RuleReader._owner,
    "requires": RuleReader._requires,
    "review": RuleReader._review,
    "timeout": RuleReader._timeout,
}


def is_long_check_name(name: str) -> bool:
    """Prose says `Check:` or `Checks:` too. It does not say `AcceptanceCheck:`."""
    return len(name) > len("checks")


def _code_spans(value: str) -> tuple[list[str], str]:
    """The backticked texts that open the value, and what follows them."""
    if value.count("`") == 2 and value[0] == value[-1] == "`" and "\n" not in value and value[1:-1].strip():
        return [value[1:-1].strip()], ""
    spans, position = [], 0
    while "`" in value[position : position + 200] and (found := _SPAN.match(value, position)):
        if span := " ".join(line.strip() for line in found[2].split("\n")).strip():
            spans.append(span)
        position = found.end()
    return spans, value[position:]


def script_of(block: Block) -> str:
    """The lines of a shell fence as one command that fails if any of them does. Otherwise ""."""
    if block.kind != "code" or block.language.lower().partition(" ")[0] not in _SHELLS:
        return ""
    first, *later = block.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    # A here-document ends only at a line that has lost its margin.
    code = "\n".join([first, *(line[: block.margin].lstrip(" \t>") + line[block.margin :] for line in later)])
    lines = [line.strip() for line in code.replace("\\\n", " ").split("\n")]
    if any(line.startswith("$ ") for line in lines) and "<<" not in code:
        lines = [line[2:] for line in lines if line.startswith("$ ")]
        code = "\n".join(lines)
    lines = [line for line in lines if line and not line.startswith("#")]
    if all(map(_is_simple, lines)) or (len(lines) == 1 and ";" not in lines[0]):
        return " && ".join(lines)
    from textwrap import dedent

    return "set -e\n" + dedent(code).strip()


def _is_simple(line: str) -> bool:
    """Whether it means the same as one link of an `&&` chain."""
    open_ended = line.endswith(("|", "&", "{", "(")) or line.count('"') % 2 or line.count("'") % 2
    is_compound = line.split()[0] in _COMPOUND
    return not (open_ended or is_compound or any(sign in line for sign in ("<<", " #", ";", "||", "$?")))


def _in_one_shell(commands: list[str]) -> list[str]:
    """`cd api` and then `make test` are one check: the second means nothing without the first."""
    prepares = any(command.split()[0] in _PREPARING for command in commands[:-1])
    if not prepares and not any("$?" in command.partition(";")[0] for command in commands[1:]):
        return commands
    return [" && ".join(commands) if all(map(_is_simple, commands)) else "\n".join(["set -e", *commands])]


def _is_remark(rest: str) -> bool:
    return not rest or rest.lstrip(" \r").startswith("\n") or bool(_REMARK.match(rest))


def _is_command(text: str) -> bool:
    return text.split()[0] in _PROGRAMS or bool(_PROGRAM.match(text))


def is_shell(text: str) -> bool:
    """Whether text with no backticks around it is plainly a command."""
    words = text.split()
    if not words or not text.isascii() or not _PROSE.isdisjoint(words):
        return False
    return words[0] in _PROGRAMS or words[0].startswith(("./", "bin/")) or words[0].endswith(".sh")


def _is_only_a_command(text: str) -> bool:
    """`make test`, but not `make menus shorter`: every word must be one that no sentence would hold."""
    words = text[:500].split()
    return is_shell(text) and all(
        word in _SUBCOMMANDS or word in _PROGRAMS or before == "run" or _ARGUMENT.fullmatch(word)
        for before, word in zip(words, words[1:], strict=False)  # noqa: RUF007
    )


def _runnable(text: str, sure: bool) -> bool:
    if " " not in text and len(text) < 500 and _DOCUMENT.fullmatch(text) and not text.startswith("./"):
        return False
    return not _EXPRESSION.match(text) and (sure or _is_command(text))


def _later_lines(field: Field) -> str:
    return field.value.partition("\n")[2]


def _seconds(text: str) -> float:
    total, position = 0.0, 0
    while found := _DURATION.match(text, position):
        unit = _UNITS.get(found[2] if len(found[2]) < 3 else found[2].removesuffix("s"))
        if unit is None:
            return 0
        total, position = total + float(found[1]) * unit, found.end()
    return total if position == len(text) else 0
