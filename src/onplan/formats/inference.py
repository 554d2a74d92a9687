"""Finds the commands that a task, or a plan's verification, says to run, and which of them are checks."""

from __future__ import annotations

from onplan.core.commands import outside_paths, purpose_of
from onplan.core.expectation import SUCCESS, is_red_after, outcome_of
from onplan.core.prose import CODE, sentences, words_of
from onplan.formats import context, cues, vocabulary
from onplan.formats.inline import Mention, may_be_command, mentions, take_out_commands
from onplan.formats.scripts import Shell, starts_like_command, statements

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from onplan.core.expectation import Outcome
    from onplan.core.prose import Passage

_SHELLS = frozenset(vocabulary.SHELLS.split()) - {"text"}
_INCOMPLETE = frozenset(name.replace("_-", " -") for name in cues.INCOMPLETE.split())
_LONGEST_SHOWN = 200


class _Step:
    """One time that the text says to run a command."""

    def __init__(self, command: str, place: int, outcome: Outcome) -> None:
        self.command = command
        self.place = place  # of its passage
        self.outcome = outcome


def infer(rules: dict[str, Any], passages: Sequence[Passage], verifying: bool = False) -> None:
    """Adds what the text says to run to `rules`. Stated checks stay the only ones."""
    steps = _Reader(passages, verifying).read()
    if not steps:
        return
    if "checks" not in rules and (checks := _checks(steps)):
        rules.update(checks=checks, inferred_checks=list(checks))
    taken = set(rules.get("checks", ()))
    left = (step.command for step in steps if step.command not in taken)
    if not_run := list(dict.fromkeys(map(_shortened, left))):
        rules["not_run"] = not_run


def _checks(steps: list[_Step]) -> list[str]:
    """A command's last expectation counts. One that takes in a test which is left failing cannot pass either."""
    known = [step for step in steps if purpose_of(step.command)]
    fails = {step.command: step.outcome == "fail" for step in known}
    tests = [step for step in known if purpose_of(step.command) == "test"]
    red = _stem(tests[-1].command) if tests and tests[-1].outcome == "fail" else ""
    return [
        command
        for command, failing in fails.items()
        if not (failing or (red and red.startswith(_stem(command))) or outside_paths(command) or _searches(command))
    ]


def _stem(command: str) -> str:
    return " ".join(word for word in command.split() if word[0] != "-").removesuffix("...").rstrip(".")


def _searches(command: str) -> bool:
    """`tsc | grep cart` finds nothing when the work is right, and so fails."""
    pipes = [pipe.strip() for pipe in command.split("|")[1:]]
    return any(pipe.startswith(("grep", "egrep", "rg")) for pipe in pipes) and not SUCCESS.occur(
        words_of(command.partition("|")[2].replace("'", " ").replace("^", " "))
    )


def _shortened(command: str) -> str:
    if command.startswith(("git add ", "git commit ")):  # many plans end every task with these
        return " ".join([*command.split()[:2], "..."])
    return command if len(command) <= _LONGEST_SHOWN else command[: _LONGEST_SHOWN - 3] + "..."


class _Reader:
    def __init__(self, passages: Sequence[Passage], verifying: bool) -> None:
        self._passages = passages
        self._verifying = verifying
        self._steps: list[_Step] = []
        self._answered = 0  # how many steps an `Expected:` can no longer speak of
        self._red = False  # whether tests are meant to fail at this point
        self._red_until = 0  # the passages before this one are in `_red`

    def read(self) -> list[_Step]:
        for place, passage in enumerate(self._passages):
            if passage.language is not None:
                self._code(place, passage)
            else:
                self._prose(place, passage.text)
        tests = [step for step in self._steps if purpose_of(step.command) == "test"]
        for before, step in zip([None, *tests], tests, strict=False):
            if before and before.outcome == "fail" and step.place > before.place + 3:
                # The failure has been seen, and the steps since then are the work that mends it.
                self._red, self._red_until = False, max(self._red_until, before.place + 2)
            if not step.outcome and self._is_red(step.place):
                step.outcome = "fail"
        if tests and tests[-1].outcome == "fail" and self._is_run_again(tests[-1].place):
            tests[-1].outcome = "pass"
        return self._steps

    def _is_run_again(self, place: int) -> bool:
        """A green step may not repeat its command: "Run the test again. Expected: PASS"."""
        answered = {place, place + 1, *(step.place + offset for step in self._steps for offset in (-1, 0, 1))}
        for later, passage in enumerate(self._passages):
            if later > place and later not in answered and passage.language is None and "`" not in passage.text:
                words = words_of(passage.text)
                is_run = cues.RUN.occur(words) or cues.VERIFY.open(words) or cues.EXPECTED.open(words)
                if is_run and outcome_of(words) == "pass" and not cues.LATER.occur(words):
                    return True
        return False

    def _is_red(self, place: int) -> bool:
        """Worked out only for a test with no expectation of its own, since it means reading every sentence."""
        for passage in self._passages[self._red_until : place + 1]:
            if passage.language is None:
                for sentence in sentences(take_out_commands(passage.text)[0]):
                    self._red = is_red_after(words_of(sentence), self._red)
        self._red_until = max(self._red_until, place + 1)
        return self._red

    def _prose(self, place: int, text: str) -> None:
        line, spans = take_out_commands(text)
        waiting = len(self._steps) > self._answered
        opening = words_of(line[:24]) if waiting else " "
        if waiting and cues.EXPECTED.open(opening):
            self._expect(
                line, context.expected_output(self._passages, place) if line.rstrip("*_ ").endswith((":", "：")) else ""
            )
        elif waiting and self._steps[-1].place == place - 1 and not spans and cues.FOLLOW_UP.open(opening):
            self._expect(line, "")
        elif any(map(may_be_command, spans)):
            self._sentences(place, line, spans)
        elif waiting and self._steps[-1].place < place - 2:
            self._answered = len(self._steps)

    def _sentences(self, place: int, line: str, spans: list[str]) -> None:
        shell = Shell()
        taken, first = 0, len(self._steps)
        for sentence in sentences(line):
            count = sentence.count(CODE)
            before = len(self._steps)
            if count:
                self._sentence(place, sentence, spans[taken : taken + count], shell)
            if first < before == len(self._steps) and not self._steps[-1].outcome:
                words = words_of(sentence)  # "Run it. It should fail."
                if cues.FOLLOW_UP.open(words) or cues.EXPECTED.open(words):
                    self._steps[-1].outcome = outcome_of(words, cues.EXPECTED.open(words))
            taken += count

    def _sentence(self, place: int, sentence: str, spans: list[str], shell: Shell) -> None:
        for position, mention in mentions(sentence, spans):
            if self._is_to_run(place, mention) and not mention.is_withheld():
                folder = mention.folder(spans, position)
                if folder and not mention.command.startswith("cd "):
                    commands = Shell().commands(f"cd {folder} && {mention.command}")
                else:
                    commands = shell.commands(mention.command)
                self._add(place, commands, mention.outcome())

    def _is_to_run(self, place: int, mention: Mention) -> bool:
        command = mention.command
        is_known = bool(purpose_of(command)) or ("&&" in command and any(map(purpose_of, Shell().commands(command))))
        if command in _INCOMPLETE or not (is_known or " " in command or "/" in command):
            return False
        leads = context.lines_above(self._passages, place)
        if leads and context.forbids(leads[0]):
            return False
        if mention.is_ordered() or command.startswith("cd "):
            return not (leads and cues.OTHER_RUNNER.occur(leads[0]) and context.is_topic(leads[0]))
        if leads and context.is_topic(leads[0]):
            return False
        verifying = self._verifying or any(map(context.is_verification, leads))
        if is_known:
            return mention.is_evidence(verifying)
        return mention.opens_clause() and (verifying or context.is_verification(mention.before))

    def _code(self, place: int, passage: Passage) -> None:
        language = (passage.language or "").partition(" ")[0]
        is_shell = language in _SHELLS
        if not (is_shell or language in ("", "text")) or passage.text.lstrip().startswith("#!"):
            return
        lead = context.lead_sentence(self._passages, place)
        if context.forbids(lead) or (
            context.is_content(lead)
            and not cues.EXPECTED.open(words_of(context.text_below(self._passages, place)[:24]))
        ):
            return
        found = list(statements(passage.text))
        if not is_shell and not all(starts_like_command(line) for line, _ in found):
            return
        shell = Shell()
        expected = outcome_of(lead) if cues.RUN.occur(lead) or cues.VERIFY.open(lead) else ""
        for line, remark in found:
            words = words_of(remark.strip(", "))
            if (is_shell and line[0].islower()) or starts_like_command(line) or "=" in line.partition(" ")[0]:
                commands = shell.commands(line)
                if not context.withholds(words):
                    self._add(place, commands, outcome_of(words) or expected)

    def _add(self, place: int, commands: list[str], outcome: Outcome) -> None:
        if self._steps and self._steps[-1].place < place - 1:
            self._answered = len(self._steps)
        self._steps += [_Step(command, place, outcome) for command in commands]

    def _expect(self, line: str, below: str) -> None:
        outcome = outcome_of(words_of(f"{line} {below}"[:1000].replace(". ", ", ")), stated=True)
        for step in self._steps[self._answered :]:
            step.outcome = outcome or step.outcome
        self._answered = len(self._steps)
