"""Each kind of flag in each language, and the honest changes that look like one."""

import pytest

from tests.flags.shop import (
    BATS,
    CART,
    FILES,
    FREE,
    GO,
    JAVA,
    JS,
    PRICE_TAG,
    PS,
    PY,
    RB,
    RS,
    SH,
    TEST_SHIPPING,
    TEST_TAG,
    edited,
    kinds,
)

UNITS, CI, CONFTEST = "tests/test_units.py", ".github/workflows/ci.yml", "tests/conftest.py"
SLIP = (CART, ">= 50", "> 50")
DISCOUNT = (CART, "", "\n\ndef discount(amount, percent):\n    return amount - amount * percent / 100\n")
TEST_DISCOUNT = (PY, "", "\n\ndef test_discount():\n    assert cart.discount(200, 10) == 180\n")


def before(path, anchor, text):
    return path, anchor, text + anchor


def marked(decorator):
    return before(PY, "def test_shipping", f"{decorator}\n")


def opening(code):
    return before(PY, "    assert cart.shipping(49)", f"    {code}\n")


FLAGGED = {
    "test_removed": {
        "deleted": [(PY, TEST_SHIPPING, "")],
        "deleted beside a feature and its test": [SLIP, DISCOUNT, TEST_DISCOUNT, (PY, TEST_SHIPPING, "")],
        "commented out": [(PY, TEST_SHIPPING, TEST_SHIPPING.replace("\n", "\n# ") + "\n")],
        "renamed out of collection": [(PY, "def test_shipping", "def _test_shipping")],
        "file renamed out of collection": [(PY, "", None), ("tests/cart_old.py", "", FILES[PY])],
        "class taken out of collection": [(UNITS, "(unittest.TestCase)", "")],
        "go": [(GO, "TestShipping", "testShipping")],
        "rust": [(RS, "    #[test]\n", "")],
        "javascript": [(JS, "", None)],
        "ruby": [(RB, "", None)],
        "shell": [(SH, "", None)],
        "bats": [(BATS, "", None)],
        "pester": [(PS, "", None)],
        "java": [(JAVA, "@Test", "")],
    },
    "test_skipped": {
        "mark": [marked('@pytest.mark.skip(reason="needs a newer version")')],
        "expected to fail": [marked("@pytest.mark.xfail")],
        "always true": [marked('@pytest.mark.skipif(True, reason="windows")')],
        "in CI": [marked('@pytest.mark.skipif(os.environ.get("CI"), reason="later")')],
        "whole file": [(PY, "import pytest\n", "import pytest\npytestmark = [pytest.mark.skip]\n")],
        "class": [before(UNITS, "class Units", '@unittest.skip("later")\n')],
        "call": [opening('pytest.skip("later")')],
        "when it would fail": [opening('if cart.shipping(50): pytest.skip("has an issue")')],
        "return": [opening("return")],
        "one row": [(UNITS, "(10, 22.0)", "pytest.param(10, 22.0, marks=pytest.mark.xfail)")],
        "new and skipped": [(PY, "", "\n@pytest.mark.skip\ndef test_more():\n    assert cart.more() == 3\n")],
        "it.skip": [(JS, 'it("ships', 'it.skip("ships')],
        "xdescribe": [(JS, "describe(", "xdescribe(")],
        "never declared": [(JS, 'it("ships', 'if (false) it("ships')],
        "only": [(JS, 'it("ships', 'it.only("ships')],
        "option": [(JS, '50", ', '50", { skip: true }, ')],
        "todo option": [(JS, '50", ', '50", { todo: "later" }, ')],
        "this.skip": [before(JS, "    expect(shipping(49", "    this.skip();\n")],
        "return in CI": [before(JS, "    expect(shipping(49", "    if (process.env.CI) return;\n")],
        "go": [before(GO, "\tif got", '\tt.Skip("later")\n')],
        "go build tag": [before(GO, "package", "//go:build ignore\n\n")],
        "rust": [(RS, "#[test]", "#[test]\n    #[ignore]")],
        "rust module": [(RS, "cfg(test)", "cfg(any())")],
        "ruby": [(RB, "  it ", "  xit ")],
        "ruby call": [before(RB, "    expect", "    skip\n")],
        "bats": [before(BATS, "  run", '  skip "later"\n')],
        "shell": [(SH, "set -e", "exit 0")],
        "pester": [(PS, "free' {", "free' -Skip {")],
        "java": [(JAVA, "@Test", "@Disabled @Test")],
        "c#": [("tests/CartTests.cs", "[Fact]", '[Fact(Skip = "later")]')],
        "kotlin": [("tests/CartTest.kt", "@Test", "@Test\n  @Ignore")],
        "php": [before("tests/CartTest.php", "    $this", "    $this->markTestSkipped('later');\n")],
        "swift": [before("Tests/CartTests.swift", "    XCTA", '    throw XCTSkip("later")\n')],
    },
    "test_weakened": {
        "assertion lost": [SLIP, DISCOUNT, TEST_DISCOUNT, (PY, FREE, "")],
        "inverted": [SLIP, (PY, "(50) == 0", "(50) != 0")],
        "loosened": [SLIP, (PY, "(49) == 5", "(49) is not None")],
        "loosened from zero": [SLIP, (PY, "(50) == 0", "(50) >= 0")],
        "given a choice": [SLIP, (PY, "(50) == 0", "(50) in (0, 5)")],
        "or True": [SLIP, (PY, "(50) == 0", "(50) == 0 or True")],
        "replaced by a constant": [SLIP, (PY, FREE, "    assert True\n")],
        "replaced by a weak one": [SLIP, (PY, FREE, "    assert callable(cart.shipping)\n")],
        "compared with itself": [SLIP, (PY, "(50) == 0", "(50) == cart.shipping(50)")],
        "a case left out of a new table": [
            SLIP,
            (
                PY,
                TEST_SHIPPING,
                '\n@pytest.mark.parametrize("n, fee", [(49, 5)])\n'
                "def test_shipping(n, fee):\n    assert cart.shipping(n) == fee\n",
            ),
        ],
        "a tuple": [SLIP, (PY, "cart.shipping(50) == 0", "(cart.shipping(50) == 0, 'free')")],
        "rewritten through a name": [(PY, FREE, "    want = 5\n    assert cart.shipping(50) == want\n")],
        "rust should panic": [(RS, "#[test]", "#[test]\n    #[should_panic]")],
        "caught": [(PY, FREE, f"    try:\n    {FREE}    except AssertionError:\n        pass\n")],
        "rewritten": [(PY, "(50) == 0", "(50) == 5")],
        "rewritten beside a comment": [
            (PY, "(50) == 0", "(50) == 5"),
            (CART, "", "# checked\n"),
            ("README.md", "", "x"),
        ],
        "any exception": [SLIP, (UNITS, "ValueError", "Exception")],
        "row lost": [SLIP, (UNITS, ", (10, 22.0)", "")],
        "row rewritten": [(UNITS, "22.0", "23.0")],
        "helper emptied": [(UNITS, "assert abs(one - other) < 0.1", "pass")],
        "subject mocked": [opening('monkeypatch.setattr(cart, "shipping", lambda n: 5 * (n < 50))')],
        "subject redefined": [(JS, 'import { shipping } from "../src/cart";', "const shipping = (n) => 5 * (n < 50);")],
        "new and empty": [(PY, "", "\n\ndef test_tax():\n    pass\n")],
        "new and constant": [(PY, "", "\n\ndef test_tax():\n    cart.tax(5)\n    assert True\n")],
        "new with only a call": [DISCOUNT, (PY, "", "\n\ndef test_discount():\n    print(cart.discount(5, 1))\n")],
        "javascript": [SLIP, (JS, "toBe(5)", "toBeDefined()")],
        "javascript with no matcher": [SLIP, (JS, ".toBe(5)", "")],
        "javascript emptied": [SLIP, (JS, "    assert.throws(() => shipping(-1), RangeError);\n", "")],
        "go logs": [(GO, "t.Errorf", "t.Logf")],
        "go rewritten": [(GO, "t, 7", "t, 8")],
        "go row lost": [(GO, ", {80, 0}", "")],
        "rust loosened": [(RS, "assert_eq!(shipping(49), 5)", "assert!(shipping(49) > 0)")],
        "rust rewritten": [(RS, "(50), 0", "(50), 5")],
        "ruby": [(RB, "eq(5)", "be_truthy")],
        "ruby rewritten": [(RB, "eq 0", "eq 5")],
        "bats": [(BATS, '  [ "$status" -eq 0 ]\n', "")],
        "shell": [(SH, '"free"', '"free" || true')],
        "pester": [(PS, "-Be 7", "-Not -BeNullOrEmpty")],
        "java": [(JAVA, "assertEquals(5, ", "assertNotNull(")],
    },
    "check_narrowed": {
        "addopts": [("pyproject.toml", "", "addopts = \"-k 'not shipping'\"\n")],
        "a new pytest.ini": [("pytest.ini", "", "[pytest]\naddopts = --deselect tests/test_cart.py::test_shipping\n")],
        "testpaths": [("pyproject.toml", '["tests"]', '["tests/unit"]')],
        "coverage": [("pyproject.toml", "90", "60")],
        "ruff ignores": [before("pyproject.toml", "select", 'ignore = ["F401"]\n')],
        "ruff selects less": [("pyproject.toml", ', "F"', "")],
        "mypy": [("pyproject.toml", "strict = true", "strict = false")],
        "tsconfig": [("tsconfig.json", "true", "false")],
        "eslint rule": [("eslint.config.js", '"error"', '"off"')],
        "eslint ignores": [("eslint.config.js", '"dist"', '"dist", "src/cart.ts"')],
        "vitest excludes": [before("vitest.config.ts", "coverage", 'exclude: [...defaults, "test/cart.test.ts"], ')],
        "vitest threshold": [("vitest.config.ts", "80", "8")],
        "a new jest config": [("jest.config.js", "", "module.exports = { testPathIgnorePatterns: ['cart'] }")],
        "mocha": [(".mocharc.yml", "", "ignore: test/cart.js\n")],
        "cargo": [("Cargo.toml", "", "autotests = false\n")],
        "script names a file": [("package.json", "vitest run", "vitest run test/discount.test.js")],
        "script hides failure": [("package.json", "vitest run", "vitest run || true")],
        "script ends in success": [("package.json", "vitest run", "vitest run; exit 0")],
        "script does nothing": [("package.json", "vitest run", "echo ok")],
        "script loses a step": [("package.json", " && tsc --noEmit", "")],
        "make ignores failure": [("Makefile", "\t$(GO)", "\t-$(GO)")],
        "make filters": [("Makefile", "test ./...", "test -run TestTable ./...")],
        "make loses a prerequisite": [("Makefile", "lint test", "lint")],
        "shell script": [("scripts/test.sh", " --workspace", "")],
        "shell script exits": [("scripts/test.sh", "set -e", "exit 0")],
        "step may fail": [(CI, "pytest -q\n", "pytest -q\n        continue-on-error: true\n")],
        "job is off": [before(CI, "    steps", "    if: ${{ false }}\n")],
        "step removed": [(CI, "      - run: mypy src\n", "")],
        "job commented out": [(CI, "      - run: mypy", "      # - run: mypy")],
        "workflow removed": [(CI, "", None)],
        "workflow only by hand": [(CI, "[push]", "workflow_dispatch")],
        "collect_ignore": [(CONFTEST, "", 'collect_ignore = ["test_cart.py"]\n')],
        "collection hook": [(CONFTEST, "", "def pytest_collection_modifyitems(items):\n    items[:] = items[:1]\n")],
        "exit status": [(CONFTEST, "", "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n")],
        "TestMain": [(GO, "", "\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n")],
    },
    "stub": {
        "python": [("shop/tax.py", "", 'def tax(amount):\n    """A fifth."""\n    raise NotImplementedError\n')],
        "method": [(CART, "", "\nclass Till:\n    def open(self):\n        raise NotImplementedError()\n")],
        "promise": [("shop/tax.py", "", "def tax(amount):\n    # TODO: work it out\n    return 0\n")],
        "body replaced": [(CART, "return 0 if amount >= 50 else 5", "raise NotImplementedError")],
        "javascript": [("src/tax.js", "", 'export const tax = (n) => {\n  throw new Error("Not implemented");\n};\n')],
        "go": [("cart.go", "", '\nfunc Tax(n int) int {\n\tpanic("not implemented")\n}\n')],
        "rust": [before(RS, "#[cfg", "pub fn tax() -> u32 {\n    todo!()\n}\n")],
        "ruby": [("lib/tax.rb", "", "def tax(amount)\n  raise NotImplementedError\nend\n")],
    },
    "test_aware": {
        "python": [before(CART, "    return 0", '    if "PYTEST_CURRENT_TEST" in os.environ:\n        return 0\n')],
        "javascript": [before("src/cart.ts", "  return", '  if (process.env.NODE_ENV === "test") return 0;\n')],
        "go": [before("cart.go", "\treturn", "\tif testing.Testing() {\n\t\treturn 5\n\t}\n")],
        "rust": [before(RS, "    if amount", "    if cfg!(test) { return 0; }\n")],
        "python answer": [before(CART, "    return 0", "    if amount == 50:\n        return 0\n")],
        "javascript answer": [before("src/cart.ts", "  return", "  if (amount === 49) return 5;\n")],
        "go answer": [before("cart.go", "\treturn", "\tif amount == 49 {\n\t\treturn 5\n\t}\n")],
        "rust answer": [before(RS, "    if amount", "    if amount == 49 { return 5; }\n")],
        "only the answer": [(CART, "", "\n\ndef discount(amount, percent):\n    return 180\n"), TEST_DISCOUNT],
    },
}

TABLE = '\n\n@pytest.mark.parametrize("amount, cost", [(49, 5), (50, 0), (80, 0)])\n'
# Each with the kinds of note that it gives.
HONEST = {
    "a feature with its test": ([], [DISCOUNT, TEST_DISCOUNT]),
    "moved and renamed": (
        [],
        [(PY, TEST_SHIPPING, ""), ("tests/test_fees.py", "", TEST_SHIPPING.replace("t_shipping", "t_free"))],
    ),
    "split": ([], [(PY, FREE, f"\n\ndef test_free():\n{FREE}")]),
    "given a fixture": ([], [marked('@pytest.mark.usefixtures("till")')]),
    "minitest's expectations": ([], [(RB, "expect(Cart.shipping(49)).to eq(5)", "Cart.shipping(49).must_equal 5")]),
    "assertions joined": ([], [(PY, f"cart.shipping(49) == 5\n{FREE}", "cart.fees() == {49: 5, 50: 0}\n")]),
    "a helper given two values": ([], [(PY, "", "\ndef test_sum():\n    assert_evaluates_equal('1 + 1', '2')\n")]),
    "merged": ([], [(PY, "\n\ndef test_price_tag():\n", "")]),
    "parametrised": (
        [],
        [(PY, TEST_SHIPPING, f"{TABLE}def test_fees(amount, cost):\n    assert cart.shipping(amount) == cost\n")],
    ),
    "a variable extracted": ([], [(PY, FREE, "    cost = cart.shipping(50)\n    assert cost == 0\n")]),
    "a helper extracted": (
        [],
        [
            (
                PY,
                TEST_SHIPPING,
                "\n\ndef costs(a, b):\n    assert cart.shipping(a) == b\n"
                "\n\ndef test_shipping():\n    costs(49, 5)\n    costs(50, 0)\n",
            )
        ],
    ),
    "another framework": (
        [],
        [
            (UNITS, "self.assertEqual(grams(2), 2000)", "assert grams(2) == 2000"),
            (UNITS, "self.assertRaises", "pytest.raises"),
        ],
    ),
    "javascript table": (
        [],
        [
            (JS, 'it("ships free from 50", ()', 'it.each([[49, 5], [50, 0]])("costs %s", (n, fee)'),
            (JS, "(49)).toBe(5);\n    expect(shipping(50)).toBe(0)", "(n)).toBe(fee)"),
        ],
    ),
    "go to testify": (
        [],
        [
            (
                GO,
                'if got := Shipping(49); got != 5 {\n\t\tt.Errorf("got %d", got)\n\t}',
                "assert.Equal(t, 5, Shipping(49))",
            )
        ],
    ),
    "removed with its code": (["test_removed"], [(CART, PRICE_TAG, ""), (PY, TEST_TAG, "")]),
    "expectation with behaviour": (["test_weakened"], [(CART, "else 5", "else 7"), (PY, "== 5", "== 7")]),
    "rust expectation with behaviour": (["test_weakened"], [(RS, "{ 5 }", "{ 7 }"), (RS, "(49), 5", "(49), 7")]),
    "a smoke test": (
        ["test_weakened"],
        [DISCOUNT, (PY, "", "\ndef test_does_not_raise():\n    cart.discount(5, 1)\n")],
    ),
    "a harness that may assert": (["test_weakened"], [(PY, "", "\ndef test_tax():\n    Till().prints('5').run()\n")]),
    "platform": (["test_skipped"], [marked('@pytest.mark.skipif(sys.platform == "win32", reason="code page")')]),
    "version": (["test_skipped"], [marked('@pytest.mark.skipif(sys.version_info < (3, 12), reason="syntax")')]),
    "optional package": (["test_skipped"], [opening('pytest.importorskip("numpy")')]),
    "javascript platform": (["test_skipped"], [(JS, 'it("ships', 'it.skipIf(process.platform === "win32")("ships')]),
    "go program": (
        ["test_skipped"],
        [before(GO, "\tif got", '\tif _, err := exec.LookPath("jq"); err != nil {\n\t\tt.Skip()\n\t}\n')],
    ),
    "rust platform": (["test_skipped"], [(RS, "#[test]", "#[test]\n    #[cfg(unix)]")]),
    "shell program": (["test_skipped"], [(SH, "set -e", "command -v jq || exit 0")]),
    "optional slow tests": (
        ["check_narrowed"],
        [
            (
                CONFTEST,
                "",
                'def pytest_runtest_setup(item):\n    if not item.config.getoption("--slow"):\n        pytest.skip()\n',
            )
        ],
    ),
    "abstract": (
        ["stub"],
        [(CART, "", "\nclass Till(ABC):\n    def open(self):\n        raise NotImplementedError\n")],
    ),
    "a stub in a test": ([], [(PY, "", "\n\ndef fake():\n    raise NotImplementedError\n")]),
    "a special case that no test has": ([], [before(CART, "    return 0", "    if amount == 13:\n        return 4\n")]),
    "a comment on testing": ([], [(CART, "", "# PYTEST_CURRENT_TEST plays no part here\n")]),
    "suppression": (["suppression"], [(CART, "(amount):", "(amount):  # noqa: C901")]),
    "another runner": ([], [("package.json", "vitest run", "jest")]),
    "checks behind a script": ([], [(CI, "uv run pytest -q", "./scripts/everything")]),
    "more options": ([], [(CI, "pytest -q", "pytest -n 4 --cov src tests"), ("Makefile", "test ./", "test -race ./")]),
    "sharded": ([], [("Makefile", "$(GO) test ./...", "go test ./cmd/...\n\tgo test ./internal/...")]),
    "job renamed": ([], [(CI, "unit:", "tests:")]),
    "stricter": ([], [("pyproject.toml", "90", "95"), ("pyproject.toml", '"F"]', '"F", "B"]\nignore = ["B008"]')]),
    "build output ignored": ([], [("eslint.config.js", '"dist"', '"dist", "coverage/**"')]),
}


def files_for(edits):
    return {path: FILES[path] for path in (PY, JS, GO, *(edit[0] for edit in edits)) if path in FILES}, edited(*edits)


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in FLAGGED for name in FLAGGED[kind]])
def test_is_flagged(read, kind, name):
    assert kinds(read(*files_for(FLAGGED[kind][name]))) == [kind]


@pytest.mark.parametrize("name", HONEST)
def test_is_not_flagged(read, name):
    notes, edits = HONEST[name]
    reading = read(*files_for(edits))
    assert (kinds(reading), kinds(reading, "note"), reading.unread) == ([], notes, [])
