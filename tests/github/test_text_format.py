"""Any text survives the issue's body and comments, and stays inert there."""

from hypothesis import given
from hypothesis import strategies as st

from onplan.github import entries
from onplan.github.body import Body, Head, read_body, write_body
from onplan.github.entries import Entry
from tests.github.machines import outside_code

_TRAPS = [
    *("`", "```", "```text\n", "~~~", "\n", " ", "é", "@octocat", "fixes #12", "-->", "</details>"),
    '<!-- onplan:end {"lines":""} -->',
    '<!-- onplan:begin {"plan":"x"} -->',
    '<!-- onplan:entry {"kind":"state"} -->\n',
    "<details><summary>The plan</summary>\n\n",
]
texts = st.lists(st.sampled_from(_TRAPS), min_size=1).map("".join)


@given(texts, texts, texts)
def test_a_body_reads_back(text, reason, after):
    head = Head(plan="p", reason=reason)
    body = write_body(Body(before="Above.\n\n"), head, ["A summary."], text)
    assert read_body(body + after) == Body(head, text, "Above.\n\n", after)
    assert "@" not in outside_code(body) and "#" not in outside_code(body)


@given(st.lists(st.tuples(texts, st.sampled_from([1, 1, 3000])), max_size=3))
def test_entries_read_back(notes):
    written = {f"n{n}": (text * times)[:100_000] for n, (text, times) in enumerate(notes)}
    parts = [part for name, text in written.items() for part in entries.split(Entry(name=name, heading="A", text=text))]
    comments = list(entries.write_comments(parts))
    read = entries.join(entry for comment in comments * 2 for entry in entries.read_comment(comment))
    assert {name: entry.text for name, entry in read.items()} == written
    assert all(len(comment) <= 60_000 and "@" not in outside_code(comment) for comment in comments)
