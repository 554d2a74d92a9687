"""Recognises the `**Name:**` that opens a line, and what a section heading announces."""

from __future__ import annotations

from functools import lru_cache

from onplan.formats import vocabulary
from onplan.formats.matching import Lexicon, pattern, phrases, unspaced

KEYS = {name: key for key, names in vocabulary.LABELS.items() for name in names.split()}
_ROLES = {phrase: role for role, table in vocabulary.SECTIONS.items() for phrase in phrases(table)}
_ROLE_LEXICON = Lexicon(_ROLES)
_JOINERS = tuple(phrases(vocabulary.SECTION_JOINERS))
_ORNAMENT = pattern(r"[\W\d_]*(?:[一二三四五六七八九十]、)?")
_ASIDE = pattern(r"[(（:：—]| - ")


def key_of(name: str) -> str:
    return KEYS.get("".join(filter(str.isalnum, name)).lower(), "")


def read_label(text: str) -> tuple[str, str, bool, int] | None:
    """A known label's meaning, its name as written, whether it is bold, and where its value starts."""
    head = text[:32]
    colon = (head if head.isascii() else head.replace("：", ":")).find(":")
    if head.startswith("**Status** ") and colon != 11:
        return "status", "Status", True, len(head) - len(head[10:].lstrip(" -—–"))
    if colon < 1:
        return None
    return _parse_label(text[: colon + 4], colon)


@lru_cache(maxsize=4096)
def _parse_label(head: str, colon: int) -> tuple[str, str, bool, int] | None:
    written = head[:colon]
    if not (key := key_of(written)) or "`" in written or '"' in written or "[" in written:
        return None
    opener = next((mark for mark in ("**", "__", "*", "_") if mark in written[:4]), "")
    end = colon + 1
    if opener and not written.rstrip().endswith(opener) and head.startswith(opener, end):
        end += len(opener)
    return (key, " ".join(written.strip("*_ ").split()), len(opener) == 2, len(head) - len(head[end:].lstrip(" ")))


def role_of(heading: str) -> str:
    """The kind of section, as `vocabulary.SECTIONS` names it, or ""."""
    if role := _ROLES.get(heading.lower()):
        return role
    ornament = _ORNAMENT.match(heading)
    name = _ASIDE.split(heading[ornament.end() if ornament else 0 :][:80].lower())[0]
    name = "".join(c if c.isalnum() or c in "&/" else " " for c in name).strip()
    phrase = _ROLE_LEXICON.match(name)
    if phrase == name:
        return _ROLES.get(phrase, "")
    role, rest = _ROLES.get(phrase, ""), name[len(phrase) :].strip()
    if role not in ("", "steps", "work") and (rest.startswith(_JOINERS) or unspaced(rest[0])):
        return role
    for ending_role, endings in vocabulary.SECTION_ENDINGS.items():
        if name.endswith(tuple(endings.split())):
            if ending_role == "steps" and any(word in name for word in vocabulary.OTHER_STEPS.split()):
                return "closing"
            return "work" if ending_role == "closing" and role in ("work", "progress") else ending_role
    return {"steps": "steps", "work": "work", "progress": "work"}.get(role, "")
