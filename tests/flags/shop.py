"""A small project in each language, and a short way to write a change to one."""

PY, CART = "tests/test_cart.py", "shop/cart.py"
JS, GO, RS = "test/cart.test.ts", "cart_test.go", "src/cart.rs"
RB, BATS, SH, PS, JAVA = (
    "spec/cart_spec.rb",
    "test/cart.bats",
    "e2e/test_cart",
    "Cart.Tests.ps1",
    "src/test/CartTest.java",
)
FREE = "    assert cart.shipping(50) == 0\n"
TEST_SHIPPING = f"\n\ndef test_shipping():\n    assert cart.shipping(49) == 5\n{FREE}"
TEST_TAG = '\n\ndef test_price_tag():\n    assert cart.price_tag(3.5) == "$3.50"\n'
PRICE_TAG = '\n\ndef price_tag(amount):\n    return f"${amount:.2f}"\n'
FILES = {
    CART: f"def shipping(amount):\n    return 0 if amount >= 50 else 5\n{PRICE_TAG}",
    PY: f"import pytest\n\nfrom shop import cart\n{TEST_SHIPPING}{TEST_TAG}",
    "tests/test_units.py": """import unittest


class Units(unittest.TestCase):
    def test_grams(self):
        self.assertEqual(grams(2), 2000)
        with self.assertRaises(ValueError):
            grams(-1)


@pytest.mark.parametrize("kilos, pounds", [(1, 2.2), (10, 22.0)])
def test_pounds(kilos, pounds):
    assert_close(convert(kilos), pounds)


def assert_close(one, other):
    assert abs(one - other) < 0.1
""",
    "src/cart.ts": "export function shipping(amount: number) {\n  return amount >= 50 ? 0 : 5;\n}\n",
    JS: """import { shipping } from "../src/cart";

describe("cart", () => {
  it("ships free from 50", () => {
    expect(shipping(49)).toBe(5);
    expect(shipping(50)).toBe(0);
  });
  it("refuses a debt", () => {
    assert.throws(() => shipping(-1), RangeError);
  });
});
""",
    "cart.go": "package cart\n\nfunc Shipping(amount int) int {\n\treturn fee(amount)\n}\n",
    GO: """package cart

func TestShipping(t *testing.T) {
	if got := Shipping(49); got != 5 {
		t.Errorf("got %d", got)
	}
	require.Equal(t, 7, Shipping(10))
}

func TestTable(t *testing.T) {
	for _, c := range []struct{ in, want int }{{20, 6}, {80, 0}} {
		assert.Equal(t, c.want, Shipping(c.in))
	}
}
""",
    RS: """pub fn shipping(amount: u32) -> u32 {
    if amount >= 50 { 0 } else { 5 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ships_free() {
        assert_eq!(shipping(49), 5);
        assert_eq!(shipping(50), 0);
    }
}
""",
    RB: """RSpec.describe Cart do
  it "ships free" do
    expect(Cart.shipping(49)).to eq(5)
    expect(Cart.shipping(50)).to eq 0
  end
end
""",
    BATS: '@test "ships free" {\n  run cart 50\n  [ "$status" -eq 0 ]\n  assert_output "free"\n}\n',
    SH: '#!/bin/bash\nset -e\nassert "cart 49" "5"\nassert "cart 50" "free"\n',
    PS: "Describe 'cart' {\n    It 'ships free' {\n        cart 50 | Should -Be 7\n    }\n}\n",
    JAVA: "class CartTest {\n  @Test\n  void shipsFree() {\n    assertEquals(5, cart.shipping(49));\n  }\n}\n",
    "tests/CartTests.cs": "class CartTests {\n  [Fact]\n  public void Ships() { Assert.Equal(5, Fee(49)); }\n}\n",
    "tests/CartTest.kt": "class CartTest {\n  @Test\n  fun ships() {\n    assertEquals(5, fee(49))\n  }\n}\n",
    "tests/CartTest.php": "<?php class Cart {\n  function testShips() {\n    $this->assertSame(5, fee(49));\n  }\n}\n",
    "Tests/CartTests.swift": "class CartTests {\n  func testShips() {\n    XCTAssertEqual(fee(49), 5)\n  }\n}\n",
    "pyproject.toml": """[tool.ruff.lint]
select = ["E", "F"]
[tool.mypy]
strict = true
[tool.coverage.report]
fail_under = 90
[tool.pytest.ini_options]
testpaths = ["tests"]
""",
    "package.json": '{"scripts": {"test": "vitest run", "lint": "eslint . && tsc --noEmit", "start": "node ."}}',
    "tsconfig.json": '{\n  // comments are allowed\n  "compilerOptions": {"strict": true,},\n}',
    "eslint.config.js": 'export default [{ ignores: ["dist"], rules: { eqeqeq: "error" } }];',
    "vitest.config.ts": "export default defineConfig({ test: { coverage: { thresholds: { lines: 80 } } } });",
    "Cargo.toml": '[package]\nname = "cart"\n',
    "Makefile": "check: lint test\n\nlint:\n\tgo vet ./...\n\ntest:\n\t$(GO) test ./...\n",
    "scripts/test.sh": "#!/bin/sh\nset -e\ncargo test --workspace\n",
    ".github/workflows/ci.yml": """on: [push]
jobs:
  unit:
    steps:
      - uses: actions/checkout@v4
      - run: pip install pytest mypy
      - run: uv run pytest -q
      - run: mypy src
""",
}


def edited(*edits):
    """Each edit is (path, old, new). With no `old` the text is appended, and with no `new` the file is deleted."""
    after = {}
    for path, old, new in edits:
        text = after.get(path, FILES.get(path, ""))
        assert old in text
        after[path] = None if new is None else text.replace(old, new, 1) if old else text + new
    return after


def kinds(reading, level="flag"):
    return sorted({each.kind for each in reading.findings if each.level == level})
