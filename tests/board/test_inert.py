"""Whatever a user wrote, a Markdown parser gives it back as text."""

import html
import re

import pyromark
from hypothesis import given, settings
from hypothesis import strategies as st

from onplan.core.inert import block, code, prose

PIECES = [*"\\`*_[]()<>|~$&#@!-+=.:1 a\n", "fixes ", "GH-", "https://", "www.", "&amp;", "```", "é"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip)
OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH | pyromark.Options.ENABLE_MATH


def inside(markdown, opening, closing):
    found = re.search(f"{opening}([^<]*){closing}", pyromark.html(markdown, options=OPTIONS))
    return html.unescape(found[1]).replace("\u200b", "")


@settings(max_examples=400)
@given(texts)
def test_prose(text):
    written, flat = prose(text), " ".join(text.split())
    assert inside(written, "<p>", "</p>") == flat
    assert inside(f"## {written}", "<h2>", "</h2>") == flat
    assert inside(f"| h |\n|---|\n| {written} |", "<td>", "</td>") == flat
    assert not re.search(r"@(?!\u200b)|#\d|GH-\d|://|\bwww\.a", re.sub(r"\wGH-", "", written))


@settings(max_examples=400)
@given(texts)
def test_code(text):
    flat = " ".join(text.split())
    assert inside(f"a {code(text)}", "<code>", "</code>") == flat
    assert inside(f"| h |\n|---|\n| {code(text, in_table=True)} |", "<td><code>", "</code></td>") == flat
    assert inside(block(text), '<code class="language-text">', "</code>") == text.strip("\n") + "\n"


def test_code_closes_no_issue_but_is_otherwise_unchanged():
    for text in ("Fixes #1", "closed: o/r#2", "resolve https://github.com/o/r/issues/3", "fix GH-4"):
        assert "\u200b" in code(text) and "\u200b" in block(text)
    assert code("npm test -w @scope/fix") == "`npm test -w @scope/fix`"
