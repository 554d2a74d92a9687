"""The languages that are read. Each is imported when a file of it is met."""

from __future__ import annotations

from importlib import import_module

from onplan.evidence.flags.paths import language_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.evidence.flags.languages.base import Language

# A module is named after its language, unless it serves several.
_SHARED = {
    "": "base",
    **dict.fromkeys(("typescript", "tsx"), "javascript"),
    **dict.fromkeys(("java", "kotlin", "csharp", "php", "swift"), "xunit"),
}


def of(path: str, text: str) -> Language:
    name = language_name(path)
    if "." not in path.rpartition("/")[2] and "sh" not in text.partition("\n")[0]:
        name = ""
    language: Language = import_module(f"{__name__}.{_SHARED.get(name, name)}").LANGUAGES[name]
    return language
