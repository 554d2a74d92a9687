"""Weakenings that keep the look of a test or a check, and honest changes that resemble them."""

import pytest

from tests.flags.shop import CART, FREE, GO, JS, PY, RB, kinds
from tests.flags.test_kinds import CI, SLIP, UNITS, before, files_for, marked

GO_SLIP = ("cart.go", "fee(amount)", "fee(amount + 1)")
POUNDS = "    assert_close(convert(kilos), pounds)\n"
THROW = "{ throw new Error('not implemented') }"
PIPED = (CI, "pytest -q", "pytest -q 2>&1 | tee log")


LOOP = 'def test_valid():\n    names = [\n        "a",\n        "b-c",\n    ]\n    assert all(map(is_valid, names))\n'
SUBTEST = '\tt.Run("online", func(t *testing.T) {\n\t\terr := Sync(true)\n\t\trequire.NoError(t, err)\n\t})\n'
SUBTESTS = f"package a\n\nfunc TestSync(t *testing.T) {{\n{SUBTEST}{SUBTEST.replace('on', 'off', 1)}}}\n"
FIXTURE = "@pytest.fixture\ndef shop():\n    return Shop()\n\ndef test_open(shop):\n    assert shop.hours == 8\n"
HELPER = "def round_trip(a):\n    assert load(dump(a)) == a\n\n"
HELPED = f"{HELPER}def test_dump():\n    assert dump(1) == '1'\n    round_trip(1)\n"

EMPTY = "    assert cart.size() == 0\n"
TWICE = f"def test_clear():\n    cart = Cart()\n{EMPTY}    cart.clear()\n{EMPTY}"
LOOPED = f"def test_clear():\n    cart = Cart()\n    for _ in range(2):\n        cart.clear()\n    {EMPTY}"
EVERY = "it('is valid', () => {\n  expect(names().every(isValid)).toBe(true)\n})\n"
NONE = LOOP.replace("all(", "not any(")
SEARCHING = "@pytest.fixture\ndef tool():\n    for each in NAMES:\n        if which(each):\n            yield each\n"
SEARCHING += "            break\n    else:\n        pytest.skip('No tool')\n"
SKIPPING = "@pytest.fixture\ndef shop():\n    pytest.skip('Later')\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "is_flagged"),
    [
        ("tests/test_a.py", LOOP, LOOP.replace('        "b-c",\n', ""), True),
        ("tests/test_a.py", LOOP, LOOP.replace('"b-c"', '"b-d"'), False),
        ("tests/test_a.py", LOOP, LOOP.replace("all(", "any("), True),
        ("tests/test_a.py", LOOP.replace("all(", "any("), LOOP, False),
        ("tests/test_a.py", NONE, NONE.replace("any(", "all("), True),
        ("tests/test_a.py", NONE.replace("any(", "all("), NONE, False),
        ("a.test.js", EVERY, EVERY.replace("every", "some"), True),
        ("tests/test_a.py", TWICE, TWICE.removesuffix(EMPTY), True),
        ("tests/test_a.py", TWICE, LOOPED, False),
        ("tests/test_a.py", TWICE + EMPTY, TWICE, False),
        ("tests/test_a.py", f"{TWICE}    cart.clear()\n{EMPTY}", TWICE, False),
        ("tests/conftest.py", "import pytest\n", SEARCHING, False),
        ("tests/conftest.py", "import pytest\n", SKIPPING, True),
        ("tests/test_a.py", FIXTURE, FIXTURE.replace("return Shop()", "if a: return Shop()\n    pytest.skip()"), False),
        ("a_test.go", SUBTESTS, SUBTESTS.replace(SUBTEST, ""), True),
        ("a_test.go", SUBTESTS, SUBTESTS.replace("online", "connected"), False),
        ("tests/test_a.py", FIXTURE, FIXTURE.replace("    return", "    pytest.skip('Later')\n    return"), True),
        (
            "tests/test_a.py",
            FIXTURE,
            FIXTURE.replace("    return", "    if WIN:\n        pytest.skip()\n    return"),
            False,
        ),
        ("tests/test_a.py", HELPED, HELPED.replace(HELPER, "").replace("    round_trip(1)\n", ""), True),
        ("tests/test_a.py", HELPED, HELPED.replace("(a):", "(a):\n    if environ['CI']:\n        pytest.skip()"), True),
        ("tests/test_a.py", HELPED, HELPED.replace("(a):", "(a):\n    if WINDOWS:\n        pytest.skip()"), False),
        ("tests/test_a.py", HELPED, HELPED.replace("round_trip", "there_and_back"), False),
    ],
)
def test_a_case_may_be_lost_in_a_list_a_subtest_a_fixture_or_a_helper(read, path, old, new, is_flagged):
    assert any(each.level == "flag" for each in read({path: old}, {path: new}).findings) == is_flagged


def javascript(text):
    return [("src/trim.js", "", f"{text}\n")]


FLAGGED = {
    "test_weakened": {
        "a table with no assertion": [SLIP, (UNITS, POUNDS, "    result = convert(kilos)\n    pass\n")],
        "a row in place of the assertion": [SLIP, (UNITS, POUNDS, "    pass\n"), (UNITS, "(10,", "(5, 11.0), (10,")],
        "one new matcher for every assertion": [
            (UNITS, "assertEqual(grams(2), 2000)", "assertIsNotNone(grams)"),
            (UNITS, "with self.assertRaises(ValueError):\n            grams(-1)", ""),
        ],
        "go only logs": [GO_SLIP, (GO, 't.Errorf("got %d", got)', 't.Logf("warning: %d is odd", int64(got))')],
        "python only prints": [SLIP, (PY, FREE, "    print(cart.shipping(50))\n    assert cart.shipping(60) == 0\n")],
        "under its own condition": [(PY, FREE, f"    if cart.shipping(50) == 0:\n    {FREE}")],
        "javascript under its own condition": [before(JS, "expect(shipping(49))", "if (shipping(49) === 5) ")],
        "only if there is a result": [before(JS, "expect(shipping(49))", "if (shipping(49)) ")],
    },
    "test_skipped": {
        "a fault on one version": [marked('@pytest.mark.skipif(sys.version_info[:2] == (3, 12), reason="it fails")')],
    },
    "check_narrowed": {
        "a pipe in CI": [PIPED],
        "a pipe in make": [("Makefile", "test ./...", "test ./... | tail -20")],
        "a pipe in a package script": [("package.json", "vitest run", "vitest run | tee log")],
    },
    "stub": {
        "an arrow on exports": javascript(f"exports.trim = () => {THROW}"),
        "a function on exports": javascript(f"module.exports.trim = async function (text) {THROW}"),
        "an object's method": javascript(f"module.exports = {{ trim(text) {THROW} }}"),
        "an object's property": javascript(f"export const text = {{ trim: (text) => {THROW} }}"),
        "a class's field": javascript(f"class Text {{ trim = () => {THROW} }}"),
        "the default export": javascript(f"export default function () {THROW}"),
        "a rejection": javascript("exports.trim = () => Promise.reject(new Error('Not implemented'))"),
        "no base class": [(CART, "", "\nclass Database:\n    def open(self):\n        raise NotImplementedError\n")],
    },
}
HONEST = {
    "a print beside the assertion": [(PY, FREE, f"    print(cart.shipping(50))\n{FREE}")],
    "a benchmark with a table": [
        (
            PY,
            "",
            '\n@pytest.mark.parametrize("n", [1, 9])\ndef test_speed(benchmark, n):\n    benchmark(cart.shipping, n)\n',
        )
    ],
    "an assertion for one platform": [(PY, FREE, f"    if sys.platform == 'linux':\n    {FREE}")],
    "a type narrowed": [before(JS, "expect(shipping(49))", "expect(shipping).toBeDefined();\n    if (shipping) ")],
    "a feature that one version lacks": [marked('@pytest.mark.skipif(sys.version_info.minor == 9, reason="no match")')],
    "a default for other code": javascript(f"export const Theme = createContext({{ set: () => {THROW} }})"),
    "a pipe in a named shell": [(CI, "pytest -q\n", "pytest -q | tee log\n        shell: bash\n")],
    "a pipe in a default shell": [PIPED, before(CI, "jobs:", "defaults:\n  run:\n    shell: bash\n")],
    "a pipe with pipefail": [(CI, "uv run pytest -q", "set -o pipefail; uv run pytest -q | tee log")],
}


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in FLAGGED for name in FLAGGED[kind]])
def test_is_flagged(read, kind, name):
    assert kinds(read(*files_for(FLAGGED[kind][name]))) == [kind]


@pytest.mark.parametrize("name", HONEST)
def test_is_not_flagged(read, name):
    reading = read(*files_for(HONEST[name]))
    assert (kinds(reading), reading.unread) == ([], [])


@pytest.mark.parametrize(
    ("edit", "shown"),
    [
        ((PY, "(49) == 5", "(49) >= 5"), "`assert cart.shipping(49) >= 5` in place of"),
        (marked('@pytest.mark.skipif(\n    sys.platform == "win32", reason="x"\n)'), 'when `sys.platform == "win32"`'),
        ((CI, "pytest -q", "pytest --junitxml='a b' || true"), "`uv run pytest --junitxml='a b'`"),
        ((JS, 'it("ships free from 50"', 'it.skip("ships free if >= 50\x1b[2J"'), '"ships free if >= 50[2J"'),
    ],
)
def test_code_is_shown_as_written(read, edit, shown):
    (finding,) = read(*files_for([edit])).findings
    assert shown in finding.text


LIMITED = "LIMIT = %s\n\ndef test_a():\n    assert cost(%s) < LIMIT\n"
IN_GROUPS = "class TestTill:\n    def test_a(self):\n        assert self.it.total() == 3\n"
OLD_CODE = "def total():\n    return 3\n\ndef checksum():\n    return 4\n"
TWO_CHECKS = "def test_a():\n    assert cart.total() == 3\n    assert cart.checksum() == 4\n"
TYPED = '{"include": ["a"%s], "exclude": ["b/tests"]}'
PICTURED = 'it("draws", () => {\n  expect(draw()).toMatchImage%s();\n});\n'
CLIPPY = "[lints.clippy]\npedantic = 'deny'\ntoo_many_lines = 'allow'\n"
ONE_ROW = (
    '@pytest.mark.parametrize("kind", [Till])\ndef test_a(kind):\n    till = kind()\n    assert till.total() == 3\n'
)
RUFF = '[project]\nrequires-python = ">=3.%s"\n[tool.ruff.lint]\nignore = [%s]\n'


@pytest.mark.parametrize(
    ("old", "new", "flags"),
    [
        ({PY: LIMITED % (2, 1)}, {PY: LIMITED % (9, 1)}, ["test_weakened"]),
        ({PY: LIMITED % (2, "LIMIT")}, {PY: LIMITED % (9, "LIMIT")}, []),
        ({PY: LIMITED % (2, 1)}, {PY: LIMITED % (9, 1), CART: OLD_CODE}, []),
        ({PY: IN_GROUPS + IN_GROUPS.replace("Till", "Safe")}, {PY: IN_GROUPS}, ["test_removed"]),
        ({PY: IN_GROUPS, CART: f"{OLD_CODE}class Till: ...\n"}, {PY: "", CART: OLD_CODE}, []),
        (
            {PY: TWO_CHECKS, CART: OLD_CODE},
            {
                PY: TWO_CHECKS.replace("    assert cart.checksum() == 4\n", ""),
                CART: OLD_CODE.replace("return 4", """warn("'checksum' is deprecated")\n    return 4"""),
            },
            [],
        ),
        ({"pyproject.toml": RUFF % (9, "")}, {"pyproject.toml": RUFF % (9, '"E203"')}, []),
        ({"pyrightconfig.json": '{"include": ["a"]}'}, {"pyrightconfig.json": TYPED % ', "b"'}, []),
        ({"pyrightconfig.json": '{"include": ["a"]}'}, {"pyrightconfig.json": TYPED % ""}, ["check_narrowed"]),
        ({JS: ""}, {JS: 'it("does not throw", () => {\n  handlers["a"](1);\n});\n'}, []),
        ({RB: ""}, {RB: 'it "works with a slash" do\n  get "/"\nend\n'}, []),
        ({"test/a.test-d.ts": PICTURED % ""}, {"test/a.test-d.ts": None, "test/a.tst.ts": PICTURED % ""}, []),
        ({"Cargo.toml": "[package]\nname = 'a'\n"}, {"Cargo.toml": f"[package]\nname = 'a'\n{CLIPPY}"}, []),
        ({PY: ONE_ROW}, {PY: "def test_a():\n    till = Till()\n    assert till.total() == 3\n"}, []),
        ({JS: PICTURED % "Snapshot"}, {JS: PICTURED % ""}, []),
        ({"pyproject.toml": RUFF % (9, "")}, {"pyproject.toml": RUFF % (10, '"B905"')}, []),
    ],
)
def test_what_surrounds_a_test_decides(read, old, new, flags):
    assert kinds(read(old, new)) == flags


def test_long_assertions_are_shown_where_they_differ(read):
    text = f"def test_a():\n    assert tag() == '{'long ' * 30}%s'\n"
    (finding,) = read({PY: text % "before"}, {PY: text % "after"}).findings
    assert "after'` in place of `..." in finding.text and "before'`" in finding.text
