"""Reads every plan dialect into one model, and writes status marks back. No file is touched here."""

from __future__ import annotations

from onplan.core.errors import InputError
from onplan.formats.document import Document

__all__ = ["Document", "read_document"]

# These codecs leave a byte-order mark in the text, so it is written back as it came.
_CODECS = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


def read_document(data: bytes, name: str, choice: str = "") -> Document:
    """`name` is the file's path, for messages and as a hint. `choice` names one of several task lists."""
    codec = _CODECS.get(data[:2], "utf-8")
    try:
        document = _read(_decode(data, codec), name, choice)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    document.codec = codec
    document.plan.choice = choice
    return document


def _decode(data: bytes, codec: str) -> str:
    try:
        text = data.decode(codec)
    except UnicodeDecodeError as error:
        raise InputError(f"not {codec.upper()} text (at byte {error.start}). Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError("not text (it holds a NUL byte). Save it as UTF-8.")
    return text


def _read(text: str, name: str, choice: str) -> Document:
    content = text.lstrip("\ufeff \t\r\n")
    if not content:
        raise InputError("the plan is empty. Add a task, such as `- [ ] Write the tests`.")
    opening = "".join(content[:200].split())
    if opening.startswith(('{"', '[{"')) or (name.lower().endswith(".json") and content[0] != "#"):
        from onplan.formats.json_plan import read_json

        return read_json(text, choice)
    from onplan.formats.markdown import read_markdown

    return read_markdown(text, name, choice)
