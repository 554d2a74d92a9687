"""A configuration file in any format, as plain data."""

from __future__ import annotations

import re

from onplan.core.findings import Finding
from onplan.evidence.flags.paths import config_kind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ast_grep_py import SgNode

    from onplan.evidence.flags.source import Source

_MOST_VALUES = 50_000  # YAML's aliases can make a small file endless


class UnreadableError(Exception):
    pass


class Document:
    def __init__(self, source: Source) -> None:
        self.source, self.path, self.kind = source, source.path, config_kind(source.path)
        self.folder, _, self.name = source.path.lower().rpartition("/")
        try:
            self.data = self._parse(source.text) if source.text and self.kind in ("ci", "settings") else {}
            self.values: dict[str, list[str]] = {}
            for number, (key, value) in enumerate(_leaves(self.data, "")):
                if number > _MOST_VALUES:
                    raise UnreadableError
                self.values.setdefault(key, []).append(value)
        except (ValueError, RecursionError):
            raise UnreadableError from None

    def _parse(self, text: str) -> Any:
        if self.name.endswith(".toml"):
            import tomllib

            return tomllib.loads(text)
        if self.name == "package.json":
            import json

            return json.loads(text)
        if self.name.endswith((".yml", ".yaml")):
            return _yaml(text)
        if self.name.endswith(("js", "ts")):
            return _script(text)
        if self.name.endswith((".json", ".jsonc", ".eslintrc", ".nycrc", ".c8rc")):
            return _script(f"({text})")  # these may hold comments
        if self.name in (".eslintignore", ".rspec"):
            return {"lines": [each for each in text.split("\n") if not each.startswith("#")]}
        return _ini(text)

    def finding(self, subject: str, text: str, *near: str) -> Finding:
        """A flag at the line where the last of `near` stands, each looked for after the one before."""
        position = 0
        for each in near:
            position = max(position, self.source.text.find(each, position))
        line = self.source.text.count("\n", 0, position) + 1
        return Finding(kind="check_narrowed", path=self.path, line=line, text=text, subject=subject)


def _leaves(data: object, key: str) -> Iterator[tuple[str, str]]:
    """Each plain value with its dotted key, in which a list's positions play no part."""
    if isinstance(data, dict):
        for name, value in data.items():
            yield from _leaves(value, f"{key}.{name}" if key else str(name))
    elif isinstance(data, list):
        for value in data or [""]:
            yield from _leaves(value, key)
    else:
        yield key, str(data).lower() if isinstance(data, bool) else str(data)


def _yaml(text: str) -> Any:
    import yaml

    try:
        # The base loader builds nothing but text, lists and tables, and so takes any tag.
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError:
        raise UnreadableError from None


def _ini(text: str) -> dict[str, dict[str, list[str]]]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError):  # the second, for an indented line after a key with no value
        raise UnreadableError from None
    return {
        name: {key: re.split(r"\s*[,\n]\s*", (value or "").strip()) for key, value in parser[name].items()}
        for name in parser.sections()
    }


def _script(text: str) -> object:
    from ast_grep_py import SgRoot

    return _written_out(SgRoot(text, "typescript").root())


def _written_out(node: SgNode) -> object:
    """The objects, arrays and constants in a piece of JavaScript, which is never run."""
    if node.kind() == "object":
        pairs = ((each.field("key"), each.field("value")) for each in node.named_children())
        return {key.text().strip("\"'"): _written_out(value) for key, value in pairs if key and value}
    if node.kind() in ("string", "template_string", "number", "true", "false", "regex"):
        return node.text().strip("\"'`")
    return [_written_out(each) for each in node.named_children() if each.kind() != "import_statement"]
