"""What a reading tells its callers besides the kinds: tests, identities, unread files, and its cost."""

import sys

import pytest

from onplan.evidence.flags import is_test_path, with_new_tests
from tests.flags.shop import CART, FILES, FREE, GO, JS, PY, RS, TEST_SHIPPING, TEST_TAG, edited, kinds

MARK = (PY, "def test_shipping", "@pytest.mark.skip\ndef test_shipping")
FATES = {
    "added": ([(PY, "", "\ndef test_tax():\n    assert tax(5) == 1\n")], [("test_tax", "added", True)]),
    "added, comparing nothing": ([(PY, "", "\ndef test_tax():\n    assert tax\n")], [("test_tax", "added", False)]),
    "extended": ([(PY, FREE, FREE + FREE.replace("50", "80"))], [("test_shipping", "extended", True)]),
    "rewritten": ([(CART, "else 5", "else 7"), (PY, "== 5", "== 7")], [("test_shipping", "rewritten", True)]),
    "weakened": ([(PY, FREE, "")], [("test_shipping", "weakened", True)]),
    "skipped": ([MARK], [("test_shipping", "weakened", True)]),
    "removed": ([(PY, TEST_TAG, "")], [("test_price_tag", "removed", False)]),
    "renamed": ([(PY, "test_shipping", "test_fees")], [("test_fees", "moved", True)]),
    "only shifted": ([(PY, "import pytest", "\n\nimport pytest"), (PY, "== 5", "== (5)  # cents")], []),
}


@pytest.mark.parametrize("name", FATES)
def test_it_says_what_became_of_each_test(read, name):
    edits, expected = FATES[name]
    assert [(each.name, each.change, each.compares) for each in read(FILES, edited(*edits)).tests] == expected


def test_a_test_comes_with_its_groups_and_its_line(read):
    reading = read({}, {path: FILES[path] for path in (JS, GO, RS)})
    found = {each.name: (each.path, each.line, tuple(each.groups)) for each in reading.tests}
    assert found["refuses a debt"] == (JS, 8, ("cart",))
    assert found["TestTable"] == (GO, 10, ())
    assert found["ships_free"] == (RS, 10, ("tests",))
    assert reading.findings == []


def test_an_identity_outlasts_a_shift_of_lines(read):
    changes = [MARK, (PY, TEST_TAG, ""), (CART, "", "\ndef tax():\n    raise NotImplementedError\n")]
    first = read(FILES, edited(*changes)).findings
    second = read(FILES, edited(*changes, (PY, "import", "\n\nimport"), (CART, "def", "\n\ndef"))).findings
    assert len(first) == 3
    assert {each.identity for each in first} == {each.identity for each in second}
    assert [each.line for each in first] != [each.line for each in second]


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        (PY, "def test_shipping(:::\n  ) ]\n", "does not parse at line 1"),
        (PY, b"\0\1\2", "binary"),
        (PY, "#" * 1_500_000, "too large"),
        (PY, "#" * 2_500_000, "too large"),
        ("package.json", "{", "does not parse"),
        ("package.json", "[" * 100_000, "does not parse"),
        ("pyproject.toml", "[tool", "does not parse"),
        (".github/workflows/ci.yml", "jobs: [", "does not parse"),
        (".github/workflows/ci.yml", "jobs: &loop [*loop]", "does not parse"),
        ("tox.ini", "no section", "does not parse"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_file_that_cannot_be_read_is_named_and_flagged_only_if_it_had_tests(read, path, content, reason):
    reading = read(FILES, {path: content})
    assert kinds(reading) == (["test_removed"] if path == PY else [])
    assert len(reading.unread) == 1
    assert reading.unread[0].startswith(f"{path}: {reason}")


@pytest.mark.parametrize("padding", ["\n) ]\n", "#" * 1_500_000], ids=["unparsed", "large"])
def test_a_file_that_could_not_be_read_before_either_is_no_flag(read, padding):
    reading = read({PY: FILES[PY] + padding}, {PY: FILES[PY] + padding + "\ndef a(:::\n ) ]\n"})
    assert (reading.findings, len(reading.unread)) == ([], 1)


def test_a_syntax_error_does_not_hide_a_skip(read):
    reading = read(FILES, edited(MARK, (PY, "", "\n) ]\n")))
    assert (kinds(reading), len(reading.unread)) == (["test_skipped"], 1)


def test_valid_code_in_a_gap_of_the_grammar_is_no_flag(read):
    test = "it('adds', () => {\n  expect(add(1, 2)).toBe(3)\n})\n"
    reading = read({"a.test.ts": test}, {"a.test.ts": "export type * from './b'\ninterface A<in out T> {}\n" + test})
    assert (reading.findings, len(reading.unread)) == ([], 1)


def test_bytes_that_are_not_utf_8_and_windows_line_ends_change_nothing(read):
    reading = read(FILES, {PY: b"# caf\xe9\r\n" + FILES[PY].replace("\n", "\r\n").encode()})
    assert (reading.findings, reading.tests, reading.unread) == ([], [], [])


def test_moving_a_test_that_was_skipped_is_no_flag(read):
    skipped = TEST_SHIPPING.replace("def", "@pytest.mark.skip\ndef")
    assert read({PY: skipped}, {PY: None, "tests/test_fees.py": skipped}).findings == []


@pytest.mark.parametrize(
    "files", [{"README.md": "words", "logo.png": b"\0"}, {CART: "def tax(n):\n    return n / 5\n"}]
)
def test_a_change_that_needs_no_parser_imports_none(scratch, files):
    scratch.write(FILES).commit().write(files)
    code = "import sys; from onplan.ops.audit import audit; audit('.'); print(*sys.modules)"
    modules = set(scratch.sh(f"'{sys.executable}' -c \"{code}\"").split())
    assert "onplan.evidence.flags" in modules
    assert not modules & {"ast_grep_py", "yaml", "tomllib", "sqlite3", "dataclasses"}


@pytest.mark.parametrize(
    "path",
    "tests/helpers.py conftest.py pkg/test_a.py a_test.go pkg/testdata/in.json src/a.spec.tsx src/__mocks__/fs.js "
    "src/__snapshots__/a.snap spec/spec_helper.rb crates/a/tests/it.rs src/a/tests.rs vitest.setup.ts a.bats "
    "src/__fixtures/cases.json pkg/_fixtures/in.txt src/__testfixtures__/a.js".split(),
)
def test_what_serves_only_tests_is_a_test_path(path):
    assert is_test_path(path)


@pytest.mark.parametrize(
    "path", "src/testing.py src/contest.py latest/a.go src/lib.rs specs/001/tasks.md app/fixtures/seed.json".split()
)
def test_the_product_is_no_test_path(path):
    assert not is_test_path(path)


def test_new_rust_tests_are_put_with_the_old_code():
    old = "// é\n" + FILES[RS]
    new = old.replace("{ 5 }", "{ 7 }").replace("(49), 5", "(49), 7")
    assert with_new_tests(RS, old.encode(), new.encode()).split() == old.replace("(49), 5", "(49), 7").encode().split()


def test_rust_tests_stay_in_their_module():
    old = b"mod fees {\n    fn fee() -> u8 { 5 }\n}\n"
    new = b"mod fees {\n    fn fee() -> u8 { 7 }\n    #[test]\n    fn dear() { assert_eq!(fee(), 7); }\n}\n"
    assert with_new_tests(RS, old, new).split() == new.replace(b"{ 7 }", b"{ 5 }").split()


@pytest.mark.parametrize("path", [CART, "tests/cart.rs"])
def test_a_file_of_only_code_or_only_tests_needs_no_mixing(path):
    assert with_new_tests(path, b"", FILES[RS].encode()) is None
    assert with_new_tests(RS, b"fn a() {}", b"fn b() {}") is None
