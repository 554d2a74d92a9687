"""Python before 3.11.5, such as Debian 12's, mismatches `(?:ab?c)*+`. `(?>ab?c)*+` means the same, and works."""

import ast
import re
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "src"
TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(?P<open>\((?:\?>)?)|(?P<close>\)(?:(?:[*+?]|\{[\d,]+\})\+)?)")


def strings(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def is_mismatched(text):
    opened = []
    for token in TOKEN.finditer(text):
        if token["open"]:
            opened.append(token["open"])
        elif token["close"] and opened and opened.pop() == "(" and token["close"] != ")":
            return True
    return False


def test_a_group_that_is_repeated_possessively_is_atomic():
    assert is_mismatched(r"(?:a[)]|\))*+")
    assert not is_mismatched(r"(?>a(?:b|c)*)*+")
    found = {
        (path.name, text)
        for path in SOURCE.rglob("*.py")
        for text in strings(path.read_text(encoding="utf-8"))
        if is_mismatched(text)
    }
    assert not found
