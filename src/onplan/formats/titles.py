"""Takes a heading or list item apart: its `Phase 2:` label, its status marks and its wording."""

from __future__ import annotations

from onplan.formats import vocabulary
from onplan.formats.matching import Lexicon, pattern, phrases, unspaced
from onplan.formats.status import EMOJI, Status, read_box, read_status, skip

NOUNS = {noun: kind for kind, table in vocabulary.NOUNS.items() for noun in phrases(table)}
NOUN_LEXICON = Lexicon(NOUNS)
_NUMBER_WORDS = vocabulary.NUMBER_WORDS.split()
_REMARK_OPENERS = Lexicon(phrases(vocabulary.REMARK_OPENERS))
_POINTERS = set(phrases(vocabulary.POINTERS))
_HAN_DIGITS = "零一二三四五六七八九"
_BRACKETS = {"(": ")", "[": "]", "（": "）", "【": "】"}
AFTER_A_MARK = " :：—–-"
SEPARATORS = ":：.)）]—–-|、·"

_NUMBER = pattern(
    r" ?[#-]?(\d{1,9}(?:[A-Za-z]\d?(?![a-zA-Z]))?(?:[.-](?:\d{1,9}[A-Za-z]?|[A-Z]\d?)(?![a-zA-Z])){0,4}\+?"
    r"(?:(?:-[A-Za-z]{2,12}|-?bis|['′]|[后後前补補])(?=[:：]))?)"
)
_OTHER_NUMBER = pattern(
    r" ?([零一二三四五六七八九十]{1,3}(?!\w)"
    r"|(?:[IVX]{1,5}|[A-Z]{1,3}-?\d{1,4}[a-z]?|[A-Z])(?:[.-]\d{1,4})*(?![A-Za-z])"
    r"|(?<= )[A-Za-z]{3,6}\b)"
)
_NUMBER_FIRST = pattern(r"(?:第 ?([\d.]{1,6}|[零一二三四五六七八九十]{1,3}) ?|(\d{1,3})(?=단))")
_RANGE_OPENERS = ("～", "〜", "&", "+", "/", ",", "to ", "through ", "and ", "至", "到")
_RANGE_END = pattern(
    r"(?: ?(?:\\?~|\.\.|[-–—&+/,、～〜至到]|to|through|and) ?(?:([^\W\d]{1,12}) ?)?\d{1,4}(?:\.\d{1,4})?){1,9}"
    r"(?=[*_ ]{0,4}(?:$|[:：(（]|[-–—] ))"
)
_OUTLINE_NUMBER = pattern(r"(?:\d{1,3}(?:\.\d{1,3})*\\?[.)、]?|[一二三四五六七八九十]{1,3}、)\s*")
_MAYBE_MARKED = pattern(r"[^\w ./,'\"]|[A-Z]{3}$")
_TAIL = pattern(r"\\?[(\[（【]|[—–→←|]+|\s(?:--?|->|<-)\s|[:：`]|\s(?=[*_A-Z]|[^\x00-\x7f])|[^\w\x00-\x7f]")
_STATUS_LABEL = pattern(r"(?i)[\s*_]{0,4}(?:status|estado|状态|狀態)[*_]{0,2}[:：]")
_DATE = r"\d{4}[-/]\d\d[-/]\d\d(?:[ T]\d\d:\d\d[\d:]{0,3} ?[A-Z+\d:-]{0,6})?"
_LEADING_DATE = pattern(rf"\\?[(\[]{_DATE}\\?[)\]]\s*")
_TRAILING_DATE = pattern(rf"(?:[(\[（]{_DATE}\\?[)\]）]|[—–-] {_DATE})[*_\s]*$")


class Title:
    """`noun` and `number` are empty unless the text opens with a label."""

    __slots__ = ("label_at", "label_end", "noun", "number", "position", "separated", "statuses")

    def __init__(self, text: str, offset: int) -> None:
        self.statuses: list[Status] = []
        self.noun = self.number = ""
        self.separated = False
        self.label_at = 0
        self.label_end = 0  # set only where marks stand between the label and the wording
        label, _, rest = text[:24].partition(": ")
        noun, _, number = label.lower().partition(" ")
        if noun in NOUNS and number.isascii() and number.isdigit() and rest[:2].istitle() and rest[0].isalpha():
            # The usual spelling needs none of the work below.
            self.noun, self.number, self.separated, self.position = noun, number, True, len(label) + 2
            return
        self.position = 0 if _opens_plainly(text) else self._lead(text, 0, offset)
        start = self.label_at = self.position
        if not text[start : start + 1].isalpha():
            start = _past_decoration(text, start)
        numbered = text[start : start + 1].isnumeric()
        if not self._label(text, start) and numbered and (outline := _OUTLINE_NUMBER.match(text, start)):
            self._label(text, _past_decoration(text, outline.end()))
        if self.number and not text[self.position : self.position + 1].isalnum():
            past_marks = self._lead(text, self.position, offset)
            if past_marks > self.position:
                self.label_end, self.position = self.position, past_marks

    def _lead(self, text: str, position: int, offset: int) -> int:
        """Passes the marks and dates that open a title."""
        for _ in range(4):
            start = skip(text, position, " *_~`")
            if text.startswith("- [", start):  # a list item's box, in a heading
                start += 2
            if text[start : start + 1] in EMOJI and (status := read_status(text[: start + 2], start, offset)):
                end = status.end
                worded = read_status(text, start, offset)
                if worded and _ends_here(text, worded.end):
                    status, end = worded, worded.end
            elif status := read_box(text, start, offset):
                end = status.end
            elif found := _bracketed(text, start, offset):
                status, end = found
            elif text[start : start + 1] in "\\([" and (date := _LEADING_DATE.match(text, start)):
                end = date.end()
            elif (status := read_status(text, start, offset)) and _is_prefix(text, status):
                end = status.end
            else:
                break
            self.statuses += [status] if status else []
            position = skip(text, end, AFTER_A_MARK + text[position:start])
        return position

    def _label(self, text: str, start: int) -> bool:
        if noun := NOUN_LEXICON.match(text, start):
            found = _NUMBER.match(text, start + len(noun)) or _OTHER_NUMBER.match(text, start + len(noun))
            if not found:
                return False
            number, end = _arabic(found[1]), found.end()
        elif text[start : start + 1].isdigit() or text.startswith("第", start):
            found = _NUMBER_FIRST.match(text, start)
            if not found or not (noun := NOUN_LEXICON.match(text, found.end())):
                return False
            number, end = _arabic(found[1] or found[2]), found.end() + len(noun)
        else:
            return False
        if number:
            after = skip(text, end, " \t*_\\~")
            self.noun, self.number = noun, number
            self.separated = text[after : after + 1] in SEPARATORS or not text[after].isalnum()
            self.position = skip(text, after, SEPARATORS + " ")
        return bool(number)


def _opens_plainly(text: str) -> bool:
    head = text[:24]
    return head[:1].isalpha() and head.isascii() and ":" not in head and " - " not in head


def _arabic(number: str) -> str:
    """Digits for a number in words or Han numerals; "" for a word that is no number."""
    if number.isdecimal():
        return number if number.isascii() else str(int(number))
    if number[0] in _HAN_DIGITS + "十":
        tens, ten, units = number.rpartition("十")
        return str((max(_HAN_DIGITS.find(tens), 1) * 10 if ten else 0) + max(_HAN_DIGITS.find(units), 0))
    if number.lower() in _NUMBER_WORDS:
        return str(_NUMBER_WORDS.index(number.lower()))
    return "" if number.isalpha() and number.strip("IVX") and len(number) > 1 else number


def _past_decoration(text: str, position: int) -> int:
    end = min(len(text), position + 40)
    while position < end and not text[position].isalnum() and text[position] not in "`\"'(":
        position += 1
    return position


def _is_prefix(text: str, status: Status) -> bool:
    """`Done: Write the tests`, or the same with a dash or backticks."""
    after = text[status.end : status.end + 8]
    rest = after.lstrip("*_` ")
    if not rest or not status.word or status.word.lower() == "todo" or after.startswith("-"):
        return False
    return rest.startswith((":", "：", "—", "–", "- ")) or (after.startswith("` ") and text.startswith("`"))


def _ends_here(text: str, end: int) -> bool:
    """Whether a status that ends at `end` is followed by nothing but a remark."""
    position = skip(text, end, " \t\r\n*_`\\")
    following = text[position : position + 1]
    if following in "&/+" and following:
        return False
    return not following.isalpha() or bool(_REMARK_OPENERS.match(text, position))


def _read_labelled(text: str, position: int, offset: int) -> Status | None:
    if ":" in (near := text[position : position + 14].replace("：", ":")) and not near.startswith(":"):
        label = _STATUS_LABEL.match(text, position)
        if label:
            return read_status(text, label.end(), offset, in_field=True)
    return read_status(text, position, offset)


def _bracketed(text: str, start: int, offset: int) -> tuple[Status | None, int] | None:
    """`[done]` or `(completed on Monday)`, and where it ends. `(current)` is a mark that says nothing."""
    start += text.startswith("\\", start)
    closer = _BRACKETS.get(text[start : start + 1])
    if not closer or (close := text.find(closer, start, start + 400)) < 0 or text.startswith("](", close):
        return None
    if text[start + 1 : close].strip("*_\\ ").lower() in _POINTERS:
        return None, close + 1
    status = _read_labelled(text, start + 1, offset)
    if not status or status.end > close:
        return None
    is_captioned = status.pieces[0][0] == "emoji" and not text[status.end : close].lstrip()[:1].islower()
    return (status, close + 1) if is_captioned or _ends_here(text, status.end) else None


def without_range(label: str, title: str) -> str:
    """In `Phase 1 ~ 3: Import`, the `3` ends the label. With no title after it, the whole label is the title."""
    if not label or not (title[:1].isdigit() or title.startswith(_RANGE_OPENERS) or NOUN_LEXICON.match(title)):
        return title
    numbered = label.rstrip(SEPARATORS + " \t*_\\~")
    found = _RANGE_END.match(label[len(numbered) :] + title)
    if not found or not numbered[-1:].isalnum() or (found[1] and found[1].lower() not in NOUNS):
        return title
    rest = found.string[found.end() :]
    return rest if rest.strip(SEPARATORS + " *_") else numbered + found[0]


def split_tail(text: str, offset: int, boxed: bool) -> tuple[str, list[Status]]:
    """The wording, and the statuses that trail it. Beside a box, fewer things are taken for a status."""
    if not _MAYBE_MARKED.search(text) and text.isascii():
        return text, []
    kept, statuses, position = [], [], 0
    for found in _TAIL.finditer(text, 0, 4000):
        start = found.start()
        if start < position or text.count("`", 0, start) % 2:
            continue
        if bracketed := (_bracketed(text, start, offset) if found[0][-1] in _BRACKETS else None):
            if start and text[start - 1].isascii() and text[start - 1].isalnum() and found[0].isascii():
                continue  # a call or an index
            kept.append(text[position:start])
            statuses += [bracketed[0]] if bracketed[0] else []
            position = bracketed[1]
        elif status := _trailing(text, found[0], start, offset, boxed):
            statuses.append(status)
            text = text[:start]
            break
        elif found[0].strip() in ("←", "<-") and text[found.end() :].strip("*_ ").lower() in _POINTERS:
            text = text[:start]
            break
    wording = "".join([*kept, text[position:]])
    if "20" in wording[-48:] and (date := _TRAILING_DATE.search(wording, max(len(wording) - 48, 0))):
        wording = wording[: date.start()]
    return wording, statuses


def _trailing(text: str, opener: str, start: int, offset: int, boxed: bool) -> Status | None:
    """A status that takes the rest of the text as its remark."""
    if opener[-1] in _BRACKETS:
        box = None if boxed or not text[start - 1 : start].isspace() else read_box(text, start, offset)
        return box if box and box.end == len(text) and box.pieces[0][2] else None
    if boxed and opener in ":：`":
        return None
    if opener == "`" and text.endswith("]`") and (bracketed := _bracketed(text, start + 1, offset)):
        return bracketed[0]
    is_symbol = len(opener) == 1 and opener > "\u2200" and opener not in "：，；"
    status = _read_labelled(text, start + (0 if is_symbol else len(opener)), offset)
    if status is None:
        return None
    if status.pieces[0][0] == "emoji":
        return status if _ends_here(text, status.end) or status.word.isupper() else None
    if not _ends_here(text, status.end):
        return None
    rest = text[status.end :].strip("*_` \r\n")
    if opener.isspace():
        bold = text.startswith(("**", "__"), start + 1) and text.startswith(("**", "__"), status.end)
        loud = status.word.isupper() or (unspaced(status.word[0]) and len(status.word) > 2)
        labelled = _STATUS_LABEL.match(text, start + 1) and not boxed
        after_preposition = text[:start].lower().endswith((" as", " to", " is", " when", " a", " the"))
        alone = (bold or (loud and not boxed)) and rest[:1] in "(（—–-2" and not after_preposition
        return status if labelled or alone else None
    return None if opener in ":：`，；" and rest[:1] not in "(（" else status
