"""The one rule for text that leaves the machine."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping

from onplan.core.secret_forms import keys
from onplan.core.secret_places import passwords
from onplan.core.secret_values import KnownSecrets

HIDDEN = "[redacted]"
_SHORTEST = 4


class Redaction:
    """Hides `secrets` and whatever has a secret's form, and writes each of `folders` by its short name."""

    def __init__(self, secrets: Iterable[str] = (), folders: Mapping[str, str] | None = None) -> None:
        values = set(secrets)
        in_base64 = {b64encode(each.encode(errors="replace")).decode().rstrip("=") for each in values if len(each) >= 8}
        self._known = KnownSecrets(values | in_base64)
        self._short = {
            spelling: name
            for folder, name in (folders or {}).items()
            for spelling in (folder, folder.replace("\\", "/"), json.dumps(folder)[1:-1])
        }
        any_folder = "|".join(map(re.escape, sorted(self._short, key=len, reverse=True))) or "(?!)"
        self._folder = re.compile(rf"(?<![\w.@~*-])(?:{any_folder})(?![\w-])")

    def __call__(self, text: str) -> str:
        if len(text) < _SHORTEST:
            return text
        parts, done = list[str](), 0
        # All are looked for in the text as it came, so that hiding one secret cannot disguise another.
        for start, end in sorted([*self._known.spans(text), *keys(text), *passwords(text)]):
            if start > done or not parts:
                parts += [text[done:start], HIDDEN]
            parts.append("\n" * text.count("\n", max(start, done), end))  # the lines that follow keep their numbers
            done = max(done, end)
        hidden = "".join([*parts, text[done:]])
        if any(folder in hidden for folder in self._short):
            return self._folder.sub(lambda match: self._short[match[0]], hidden)
        return hidden
