"""What a person's message means for the plan. It knows a closed set of phrases, and doubt lets the agent go.

Each clause is first reduced to a few tokens (see `wish_words.py`), so that a phrase is short and covers its variants.
"""

from __future__ import annotations

import re

from onplan.core import wish_words as words
from onplan.core.phrases import means_carry_on
from onplan.core.record import Record
from onplan.core.text import line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_READ = 2000  # characters from each end; what lies between was pasted
_PASTED = r"(?ms)```.*?(?:```|\Z)|^[ \t]*>[^\n]*"
_SENTENCE = r"(?:[^.!?\n。！？]|\.(?=\w))+[.!?。！？]*"
_CLAUSE_END = r"[,;:]\s| [-–—]+ "
_WORD = r"[\w'#]+(?:[.-]\d+)*"
_ID = r"(?:t|#|[a-z]{1,4}-)\d+(?:-\d+)?|\d+\.\d+.*"
_TOKENS = {word: token for token, table in words.TOKENS.items() for word in table.split()}


class Wish(Record):
    limit: str = ""  # the sentences that limit the work
    names_tasks: bool = False  # the limit lets some work go on
    tasks: Sequence[str] = ()  # the words in it that may be the ids of tasks to do
    goes_on: bool = False  # it plainly says to carry on
    goes_to_end: bool = False  # and with the whole plan
    defers: bool = False  # it puts an answer off
    asks: bool = False  # it has a question
    only_asks: bool = False  # it opens with one, so it is no answer


def read_wish(message: str) -> Wish:
    if means_carry_on(message):
        return Wish(goes_on=True)
    text = message if len(message) <= 2 * _READ else f"{message[:_READ]}\n{message[-_READ:]}"
    text = re.sub(_PASTED, " ", text) if "```" in text or ">" in text else text
    sentences = [each.strip() for each in re.findall(_SENTENCE, text.replace("’", "'")) if each.strip()]
    questions = [each for each in sentences if _is_question(each)]
    requests = {each: _clauses(each) for each in sentences if each not in questions}
    every = [clause for clauses in requests.values() for clause in clauses]
    orders = [clause for clauses in requests.values() if not _says(words.PROVISOS, clauses) for clause in clauses]
    goes_to_end = _says(words.GOING_TO_THE_END, orders)
    goes_on = goes_to_end or _says(words.GOING_ON, orders)
    limits = {
        sentence: clauses
        for sentence, clauses in requests.items()
        if _limits(sentence, clauses) or (not goes_on and _says(words.PICKING, clauses))
    }
    if limits:
        tokens = {sentence: set(" ".join(clauses).split()) for sentence, clauses in limits.items()}
        wanted = " ".join(sentence for sentence in limits if tokens[sentence].isdisjoint(words.EXCLUDING))
        return Wish(
            limit=line(" ".join(limits), 300),
            names_tasks=any(each & {"TASK", "AFTER"} for each in tokens.values()),
            tasks=re.findall(r"[A-Za-z]+-\d+|\w*\d(?:\.\d+)*", wanted.casefold())[:20],
            asks=bool(questions),
        )
    return Wish(
        goes_on=goes_on,
        goes_to_end=goes_to_end,
        defers=not goes_on and _says(words.DEFERRING, every),
        asks=bool(questions),
        only_asks=sentences[:1] == questions[:1] != [] and not goes_on,
    )


def _is_question(sentence: str) -> bool:
    """ "Can you stop here?" is none."""
    lower = sentence.casefold()
    if any(opening in lower for opening in words.REQUESTS) or lower.rstrip("?").endswith(words.TAGS):
        return False
    return lower.endswith(("?", "？")) or lower.startswith(words.ASKING)


def _limits(sentence: str, clauses: Sequence[str]) -> bool:
    if not sentence.isascii() and re.search(words.UNSPACED_LIMITS, sentence):
        return True
    is_conditional = clauses[0].startswith(("if ", "unless ", "falls ", "wenn "))
    limiting = (each for each in clauses if _says(words.LIMITING, [each]))
    return not is_conditional and any(not _says(words.UNLIMITING, [each]) for each in limiting)


def _says(phrases: Sequence[words.Phrase], clauses: Sequence[str]) -> bool:
    """A phrase is compiled only if its key word is there, since this runs in a hook."""
    for clause in clauses:
        present = set(clause.split())
        for before, keys, after in phrases:
            if not present.isdisjoint(keys.split("|")) and re.search(rf"{before}\b(?:{keys})\b{after}", clause):
                return True
    return False


def _clauses(sentence: str) -> list[str]:
    return list(map(_reduced, re.split(_CLAUSE_END, sentence.casefold())))


def _reduced(clause: str) -> str:
    tokens = [_TOKENS.get(word) or _number(word) for word in re.findall(_WORD, clause) if word not in words.DROPPED]
    text = " ".join(tokens)
    for keys, phrase, token in words.JOINED:
        if not set(keys.split("|")).isdisjoint(text.split()):
            text = re.sub(phrase, token, text)
    while opening := next((each for each in words.OPENINGS if text.startswith(each)), ""):
        text = text[len(opening) :]
    return text


def _number(word: str) -> str:
    """`3` and `1-3` are numbers. `2.1`, `T014`, `US-4` and `#3` name a task by themselves."""
    if word[-1].isdecimal() and re.fullmatch(_ID, word):
        return "ID"
    return "N" if word[0].isdecimal() else word
