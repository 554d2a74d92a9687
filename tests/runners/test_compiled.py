"""Go and Cargo, for real."""

GO = {
    "go.mod": "module example.com/shop\n\ngo 1.19\n",
    "cart/cart.go": "package cart\n\nfunc Total(a, b int) int { return a + b }\n",
    "cart/cart_test.go": """package cart

import (
	"fmt"
	"testing"
)

func TestPasses(t *testing.T) { fmt.Print("no newline") }

func TestCases(t *testing.T) {
	for _, want := range []int{3, 4} {
		want := want
		t.Run("sum of two", func(t *testing.T) {
			t.Parallel()
			if got := Total(1, 2); got != want {
				t.Errorf("got %d, want %d", got, want)
			}
		})
	}
}

func TestWaits(t *testing.T) { t.Skip("later") }
""",
    "till/till_test.go": """package till

import "testing"
import "example.com/shop/cart"

func TestPasses(t *testing.T) { cart.Total(0, 0) }
""",
    "tax/tax_test.go": 'package tax\n\nimport "testing"\n\nfunc TestTax(t *testing.T) { Tax(1) }\n',
}
GO_EXPECTED = {
    "cart::TestPasses": "passed",
    "cart::TestCases/sum_of_two": "passed",
    "cart::TestCases/sum_of_two#01": "failed",
    "cart::TestWaits": "skipped",
    "till::TestPasses": "passed",
    "tax/tax_test.go": "unloadable",
}


def test_a_go_test_whose_subtests_are_all_skipped_is_no_pass(bench):
    skipped, empty = 't.Run("a/b", func(t *testing.T) { t.Skip() })', 't.Run("c", func(t *testing.T) {})'
    tests = f"func TestNone(t *testing.T) {{ {skipped} }}\nfunc TestSome(t *testing.T) {{ {skipped}; {empty} }}\n"
    run = bench.write({"go.mod": GO["go.mod"], "a/a_test.go": f'package a\nimport "testing"\n{tests}'}).check(
        "go test ./..."
    )
    assert (run.outcomes["a::TestNone"], run.outcomes["a::TestSome"]) == ("skipped", "passed")


def test_go_reports_every_kind_of_result(bench):
    run = bench.write(GO).check("go test ./...")
    assert run.outcomes == GO_EXPECTED, run.log
    assert run.lacking == {"tax/tax_test.go"} and run.results.is_whole
    failed = run.items["cart::TestCases/sum_of_two#01"]
    assert (failed.path, failed.name, failed.line) == ("cart/cart_test.go", "TestCases", 10)
    assert "got 3, want 4" in failed.message
    assert bench.check("go test -json ./...").outcomes == GO_EXPECTED

    again = bench.check("go test ./...", tests=[failed])
    assert again.is_selected and {item.name for item in again.items.values()} == {"TestCases"}
    related = bench.check("go test ./...", touched=["cart/cart.go"])
    assert related.outcomes.keys() == GO_EXPECTED.keys() - {"tax/tax_test.go"}


def test_go_is_reached_in_a_makefile_whose_other_calls_are_left_alone(bench):
    makefile = "GO ?= go\nPACKAGES = $(shell $(GO) list ./...)\ntest:\n\t$(GO) test $(PACKAGES)\n"
    run = bench.write({**GO, "Makefile": makefile}).check("make test")
    assert (run.outcomes, run.results.is_whole) == (GO_EXPECTED, True), run.log


def test_a_go_panic_is_not_whole_and_broken_source_stops_its_importers(bench):
    bench.write(GO).edit("cart/cart.go", "return a + b", 'panic("no")')
    run = bench.check("go test ./till")
    assert (run.outcomes, run.results.is_whole) == ({"till::TestPasses": "failed"}, False)
    bench.edit("cart/cart.go", 'panic("no")', "return c")
    run = bench.check("go test ./till")
    assert (run.outcomes, run.lacking) == ({"till/till_test.go": "unloadable"}, set())
    assert "undefined: c" in run.items["till/till_test.go"].message


def manifest(name):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n'


CARGO = {
    "Cargo.toml": manifest("shop") + '[workspace]\nmembers = ["crates/*"]\n',
    "src/lib.rs": "pub mod cart;\n",
    "src/cart.rs": """/// ```
/// assert_eq!(shop::cart::total(1, 2), 3);
/// ```
pub fn total(a: u8, b: u8) -> u8 { a + b }

#[cfg(test)]
mod tests {
    #[test]
    fn fails() { assert_eq!(super::total(1, 1), 3); }
    #[test]
    #[should_panic]
    fn panics() { panic!() }
    #[test]
    #[ignore = "later"]
    fn waits() {}
}
""",
    "tests/api.rs": "#[test]\nfn passes() { assert_eq!(shop::cart::total(1, 1), 2); }\n",
    "crates/till/Cargo.toml": manifest("shop-till") + "[lib]\ndoctest = false\n",
    "crates/till/src/lib.rs": "",
    "crates/till/tests/api.rs": "#[test]\nfn passes() {}\n",
}


def test_cargo_reports_every_kind_of_result(bench):
    run = bench.write(CARGO).check("cargo test -q --workspace")
    assert run.outcomes == {
        "src/lib.rs::cart::tests::fails": "failed",
        "src/lib.rs::cart::tests::panics": "passed",
        "src/lib.rs::cart::tests::waits": "skipped",
        "tests/api.rs::passes": "passed",
        "crates/till/tests/api.rs::passes": "passed",
        "src/cart.rs::example in cart::total": "passed",
    }, run.log
    assert run.results.is_whole
    failed = run.items["src/lib.rs::cart::tests::fails"]
    assert (failed.path, failed.name, failed.line) == ("src/cart.rs", "fails", 9)
    assert "left: 2" in failed.message.replace("`", "")  # Rust before 1.73 quotes each side

    again = bench.write({"Makefile": "test:\n\tcargo test -- --nocapture\n"}).check("make test", tests=[failed])
    assert (again.is_selected, again.outcomes, again.results.is_whole) == (True, {failed.id: "failed"}, True)

    example = run.items["src/cart.rs::example in cart::total"]
    assert bench.check("cargo test", tests=[example]).outcomes == {example.id: "passed"}

    bench.write({"tests/tax.rs": "#[test]\nfn taxes() { assert_eq!(shop::tax(5), 1); }\n"})
    broken = bench.check("cargo test")
    assert (broken.outcomes, broken.lacking) == ({"tests/tax.rs": "unloadable"}, {"tests/tax.rs"})
    assert not broken.results.is_whole
    assert bench.check("cargo test", paths=["tests/api.rs"]).outcomes == {"tests/api.rs::passes": "passed"}
