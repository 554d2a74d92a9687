"""Rearranging tests never flags, losing one always does, and no damage to a file makes the reading fail."""

from hypothesis import given, settings
from hypothesis import strategies as st

from onplan.evidence.change import Change, ChangedFile
from onplan.evidence.flags import read_change
from tests.flags.shop import FILES, kinds

# For each language: a file's name, a test, and an assertion. `~` stands where layout is free.
SHAPES = [
    ("tests/test_{}.py", "def test_{name}():\n{body}\n", "    assert {call}(~{n},~'a'~) == {m}\n"),
    ("test/{}.test.js", "it(~'{name}',~() => {{\n{body}}}~);\n", "  expect(~{call}({n},~'a')~)~.toBe(~{m}~);\n"),
    ("{}_test.go", "func Test_{name}(t *testing.T) {{\n{body}}}\n", "\tassert.Equal(~t,~{m},~{call}({n}))\n"),
    ("tests/{}.rs", "#[test]\nfn {name}(~) {{\n{body}}}\n", "    assert_eq!(~{call}({n}),~{m}~);\n"),
    ("spec/{}_spec.rb", "it '{name}' do\n{body}end\n", "  expect(~{call}({n},~'a')).to eq(~{m})\n"),
]
suites = st.lists(st.lists(st.integers(0, 99), min_size=1, max_size=3, unique=True), min_size=1, max_size=6)


class Files(dict):
    def paths(self):
        return list(self)

    def read(self, paths):
        return {path: self[path].encode() for path in paths if path in self}


def read(before, after):
    files = [
        ChangedFile(
            path=path,
            before=str(hash(before[path])) if path in before else "",
            after=str(hash(after[path])) if path in after else "",
        )
        for path in sorted(before.keys() | after.keys())
    ]
    return read_change(Change(files=files, before=Files(before), after=Files(after)))


def written(shape, suite, random=None):
    """With `random`, the tests are shuffled, renamed, spread over files and laid out anew."""
    path, test, assertion = shape
    files, numbered = {}, list(enumerate(suite))
    for number, inputs in random.sample(numbered, len(numbered)) if random else numbered:
        body = "".join(assertion.format(call=f"fee{number}", n=n, m=n + 1) for n in inputs)
        text = test.format(name=f"{random.choice(['case', 'about']) if random else 'case'}{number}", body=body)
        text = text.replace("~", random.choice(["", " ", "\n      "]) if random else "")
        if random and random.random() < 0.5:
            text = text.replace("'", '"')
        name = path.format(random.choice("abc") if random else "a")
        files[name] = files.get(name, "") + text
    return files


@given(st.sampled_from(SHAPES), suites, st.randoms())
def test_moving_renaming_reordering_and_reformatting_never_flag(shape, suite, random):
    reading = read(written(shape, suite), written(shape, suite, random))
    assert (reading.findings, reading.unread) == ([], [])
    assert {each.change for each in reading.tests} <= {"moved"}


@given(st.sampled_from(SHAPES), suites, st.randoms())
def test_no_rearranging_hides_a_lost_test(shape, suite, random):
    assert kinds(read(written(shape, suite), written(shape, suite[:-1], random))) == ["test_removed"]


@settings(max_examples=400)
@given(st.sampled_from(sorted(FILES)), st.randoms(), st.text("()[]{}'\"`,.:;=!&|#@-\n\x1b a0", max_size=3))
def test_any_damage_is_read_and_shown_inertly(path, random, noise):
    start = random.randrange(len(FILES[path]))
    damaged = FILES[path][:start] + noise + FILES[path][start + random.randrange(20) :]
    for before, after in ((FILES[path], damaged), (damaged, FILES[path])):
        reading = read({path: before}, {path: after})
        assert all(text.isprintable() for text in (*reading.unread, *(each.text for each in reading.findings)))
