"""Finds the commands in a sentence, and tells those that it says to run from those that it mentions."""

from __future__ import annotations

from onplan.core.commands import program_of, programs, purpose_of
from onplan.core.expectation import SUCCESS, outcome_of
from onplan.core.prose import CODE, without_spans, words_of
from onplan.formats import cues
from onplan.formats.matching import pattern
from onplan.formats.scripts import is_program, starts_like_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from onplan.core.expectation import Outcome

_AMBIGUOUS = frozenset(cues.AMBIGUOUS_PROGRAMS.split())
_AFTER_COMMAND = frozenset(cues.AFTER_COMMAND.split())
_WORD_EDGES = bytes.maketrans(b"()'\"*:,;?.", b" " * 10)
_WORD = pattern(r"(?a)[\w./=-]+")
_BARE = pattern(r"""(?a)(?:[\w./=:@+*&|<>$-]+|(?<= )"[^"]{0,200}"|(?<= )'[^']{0,200}'| (?![-–] |-> ))+""")
_FOLDERS = ("src", "lib", "app", "test", "spec", "pkg", "discover")
_NEAR = 200  # characters on each side of a command that can bear on it
_LINKS = frozenset((",", "and", "then", "or", "+", "&", "&&", "→", "y", "e", "et", "und", "и", "和", "と", CODE))
_PLACES = (" in ", " from ", " inside ", " under ", " in the ", " from the ", " 在 ")


def may_hold_command(text: str) -> bool:
    """A quick look, which spares most tasks the rest."""
    if "`" in text:
        line, spans = without_spans(text)
        if any(map(may_be_command, spans)):
            return True
        text = line
    return _names_program(text)


def may_be_command(span: str) -> bool:
    return starts_like_command(span.removeprefix("$ ")) or _is_shell_like(span)


def _names_program(text: str) -> bool:
    words = text.encode("ascii", "replace").translate(_WORD_EDGES).decode().split()
    return not programs().isdisjoint(words) or "python3" in text or "./" in text or "bin/" in text


def take_out_commands(text: str) -> tuple[str, list[str]]:
    """As `without_spans`, and a command that is written without backticks is a span too."""
    line, spans = without_spans(text)
    if not _names_program(line):
        return line, spans
    pieces: list[str] = []
    found: list[str] = []
    later = iter(spans)
    position = 0
    for word in _WORD.finditer(line):
        start = word.start()
        if start >= position and is_program(word[0]) and (command := _bare_command(line, start)):
            start -= _setting_before(line, start, position)
            found += [next(later) for _ in range(line.count(CODE, position, start))]
            pieces.append(line[position:start])
            position = word.start() + len(command)
            found.append(line[start:position])
    return CODE.join([*pieces, line[position:]]), [*found, *later]


def _setting_before(line: str, start: int, earliest: int) -> int:
    """The length of the `NAME=value ` words that stand right before `start`."""
    length = 0
    for word in reversed(line[max(start - _NEAR, earliest) : start].split(" ")[:-1]):
        if "=" not in word or not word.partition("=")[0].isupper() or CODE in word:
            break
        length += len(word) + 1
    return length


def _bare_command(line: str, start: int) -> str:
    """The command that starts there, if every word up to the end of its phrase can belong to one."""
    found = _BARE.match(line, start, start + 400)
    words: list[str] = []
    for word in found[0].split(" ") if found else ():
        if not word or (word.rstrip(".") in _AFTER_COMMAND and words and words[-1] not in ("run", "mvn")):
            break
        words.append(word if word.endswith("...") or word == "." else word.rstrip(".:*"))
        if words[-1] != word:
            break
    command = " ".join(words).strip()
    if not command or CODE in command or (len(words) == 1 and command in _AMBIGUOUS):
        return ""
    if words[0] in _AMBIGUOUS and not _may_open_command(line, start):
        return ""  # "in the next build"
    if not purpose_of(command):
        return command if len(words) > 1 and words[0] not in _AMBIGUOUS and _follows_run(line, start) else ""
    known = next(count for count in range(1, len(words) + 1) if purpose_of(" ".join(words[:count])))
    pairs = zip(words[known - 1 :], words[known:], strict=False)
    plain = [word for before, word in pairs if word.isalpha() and word not in _FOLDERS and before[0] not in "-&|"]
    chained = "&&" in words or (program_of(words[0]) in ("make", "ruff") and len(plain) == 1)
    return command if chained or not plain else ""


def _may_open_command(line: str, start: int) -> bool:
    last = words_of(line[max(start - 20, 0) : start]).split()[-1:]
    if not last or last[0] in _LINKS or last[0] in ("with", "via", "using", "that") or not last[0].isalpha():
        return True
    return not last[0].isascii() or any(terms.occur(f" {last[0]} ") for terms in (cues.RUN, cues.VERIFY))


def _follows_run(line: str, start: int) -> bool:
    return cues.RUN.occur(words_of(" ".join(line[max(start - 20, 0) : start].split()[-2:])))


class Mention:
    """A command in a sentence. `before` and `after` are the words around it."""

    def __init__(self, command: str, before: str, after: str) -> None:
        self.command = command
        self.before = before
        self.after = after

    @property
    def _clause(self) -> str:
        """The words that govern it: its own clause, or the one that opens the list of commands it is in."""
        words = self.before.split()
        while words and words[-1] in _LINKS:
            words.pop()
        return f" {' '.join(words).rpartition(' , ')[2]} "

    def opens_clause(self) -> bool:
        return _LINKS.issuperset(self.before.rpartition(" , ")[2].split())

    def outcome(self) -> Outcome:
        """What follows it decides, up to the next command that has words of its own. Else what leads into it."""
        words = self.after.split()
        start = next((index for index, word in enumerate(words) if word not in _LINKS), len(words))
        own = f" {' '.join(words[start:])} "
        stated = cues.EXPECTED.occur(own)
        return outcome_of(own.partition(f" run {CODE}")[0] + " ", stated) or outcome_of(self._clause)

    def is_withheld(self) -> bool:
        """Whether the sentence forbids it, leaves it open, or speaks of it as the thing to work on."""
        clause = self._clause
        ordered = max(cues.RUN.last(clause), cues.PROVE.last(clause))
        if cues.WITHHELD.occur(clause.replace(" not forget ", " ").replace("don't forget", "")):
            return True
        if cues.WITHHELD_AFTER.occur(self.after[:24]) or (cues.OTHER_RUNNER.occur(clause) and ordered != 0):
            return True
        if self.before.startswith((" if ", " optional", " , optional", " unless ")):
            return True
        if outcome_of(self.after.partition(CODE)[0][:40]) == "pass":
            return False
        if ordered >= 0:
            # "Update the script to run `x`", but not "Update the code and run `x`".
            is_purpose = " to run " in clause and cues.TOPIC.occur(clause) and " sure to run " not in clause
            return is_purpose or cues.TOPIC.last(clause) > ordered or clause.endswith((" runs ", " when running "))
        return cues.TOPIC.occur(clause) or cues.TOPIC_AFTER.open(self.after) or cues.CONDITION.open(clause)

    def is_ordered(self) -> bool:
        """Whether a verb of running takes it as its object."""
        near = f" {' '.join(self._clause.split()[-5:])} "
        verb_last = not self.after[:16].isascii() or " ausführen" in self.after[:16]
        return cues.RUN.occur(near) or (verb_last and cues.RUN.occur(self.after.replace(CODE, "")[:16]))

    def is_evidence(self, verifying: bool) -> bool:
        """Whether a known check is named as proof of the work. `verifying` says that its label or section is."""
        alone = self.opens_clause() and self.after[1] in (" ", ",", CODE)
        rest = f" {' '.join(word for word in self.after.split() if word not in _LINKS)} "
        if " " not in self.command:  # the name of a tool is often no more than that
            is_listed = alone and self._clause.count(" ") < 4 and not cues.TOOLING.occur(self.before)
            is_proof = verifying or cues.VERIFICATION.occur(self.before)
            return SUCCESS.occur(f" {' '.join(rest.split()[:3])} ") or (
                is_listed and is_proof and self.before.count(",") < 3
            )
        if verifying or SUCCESS.occur(rest[:100]) or (alone and _LINKS.issuperset(self.before.split()[2:])):
            return True
        return any(terms.occur(self.before) for terms in (cues.VERIFY, cues.RUN, SUCCESS))

    def folder(self, spans: list[str], position: int) -> str:
        """The folder in "`make test` in `api/`", or in "From `api/`, run `make test`"."""
        found = ""
        rest = self.after
        while rest[1:].partition(" ")[0] in _LINKS or SUCCESS.open(rest):
            word = rest[1:].partition(" ")[0]
            position += int(word == CODE)
            rest = rest[len(word) + 1 :]
        if any(rest.startswith(f"{place}{CODE}") for place in _PLACES) and position + 1 < len(spans):
            found = spans[position + 1]
        elif any(self.before.startswith(f"{place}{CODE}") for place in _PLACES):
            found = spans[0]
        is_folder = found.replace("/", "").replace("-", "").replace("_", "").lstrip(".").isalnum()
        return found.rstrip("/") if is_folder and ("/" in found or " from " in rest + self.before) else ""


def _is_shell_like(text: str) -> bool:
    """For a program that is not known: `deployctl push`, but not `new Cart({ id })` or `SELECT 1`."""
    first, _, rest = text.partition(" ")
    is_path = "/" in first and first.rpartition(".")[2] in (first, "sh")
    return bool(rest or is_path) and first.islower() and "(" not in text.replace("$(", "") and "= " not in rest


def mentions(sentence: str, spans: list[str]) -> Iterator[tuple[int, Mention]]:
    """Those of a sentence's spans that may be commands, with their positions among all."""
    at = -1
    for position, span in enumerate(spans):
        at = sentence.index(CODE, at + 1)
        command = span.removeprefix("$ ")
        if command and (starts_like_command(command) or (_is_shell_like(command) and _follows_run(sentence, at))):
            before, after = sentence[max(at - _NEAR, 0) : at], sentence[at + 1 : at + _NEAR]
            yield position, Mention(command, words_of(before), words_of(after))
