"""Reduces text to what it says, so that a formatter changes no title and no digest."""

from __future__ import annotations

from onplan.formats.matching import pattern

try:  # `hashlib` would load OpenSSL, which takes longer than reading most plans
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

_LONGEST = 4000  # of a title or goal; the digest covers all
_INLINE = pattern(
    r"(`{1,4})([^`]{1,2000})\1|\\([!-/:-@\[-`{-~])|!?\[([^\[\]]{0,500})\]\([^()]{0,2000}\)|<(https?://[^<>\s]*)>"
    r"|(?<!/)\*\*(?!/)|~~|(?<![\w*/])\*(?![\s/])([^*]+)(?<![\s/])\*(?!\*(?!\*))"
    r"|(?<!\w)_{1,2}(?=\S)((?>[^_]|(?<=[^\W_])_(?=[^\W_]))++)(?<=\S)_{1,2}(?!\w)"
)
_ENTITY = pattern(r"&#?\w{1,8};")
_WRAPPED_HAN = pattern(r"(?<=[^\x00-\u2e7f])\s+(?=[^\x00-\u2e7f])")
_FORMATTING = b" \t\r\n*_`~\\|\"'"
# Formatters also rewrite the punctuation of code in a fence.
_CODE_PUNCTUATION = pattern(r"[,;()]")


def plain(text: str) -> str:
    """Markdown as one line of plain text."""
    if len(text) < _LONGEST and text.isascii() and text.replace(" ", "").isalnum():
        return " ".join(text.split())
    return one_line(_unmarked(" ".join(text[: 2 * _LONGEST].split())[:_LONGEST]))


def _unmarked(text: str) -> str:
    if not any(map(text.__contains__, "*_`\\[<~")):
        return text
    return _INLINE.sub(
        lambda found: found[2] or found[3] or found[5] or _unmarked(found[4] or found[6] or found[7] or ""), text
    )


def one_line(text: str) -> str:
    text = normal(text)
    if not text.isascii():
        text = _WRAPPED_HAN.sub(lambda found: " " if "\uac00" <= text[found.end()] <= "\ud7ff" else "", text)
    return " ".join(text.split())


def code_wording(code: str) -> str:
    return _CODE_PUNCTUATION.sub("", code)


def digest(parts: list[str]) -> str:
    data = normal("".join(parts)).encode(errors="replace").translate(None, _FORMATTING)
    return blake2b(data, digest_size=12).hexdigest()


def normal(text: str) -> str:
    if "&" in text and _ENTITY.search(text):
        from html import unescape

        text = _ENTITY.sub(lambda found: unescape(found[0]), text)
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFC", text).replace("\xa0", " ").replace("’", "'").replace("‘", "'")
        text = text.replace("“", '"').replace("”", '"')
    return text
