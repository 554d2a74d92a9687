"""pytest and unittest, for real."""

import pytest

from tests.runners.bench import Bench

SHOP = {"shop/__init__.py": "", "shop/cart.py": "def total(prices):\n    return sum(prices)\n"}
PYTEST = {
    **SHOP,
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "tests/test_cart.py": """import pytest
from shop import cart

def test_passes():
    assert cart.total([1, 2]) == 3

def test_fails():
    assert cart.total([1]) == 2

def test_lacks():
    assert cart.discount(1) == 1

@pytest.mark.xfail
def test_expected():
    assert False

@pytest.mark.skip
def test_skipped():
    pass

@pytest.fixture
def leaky():
    yield
    raise OSError("left open")

class TestGroup:
    @pytest.mark.parametrize("place", [pytest.param(1, id=__file__), "a::b"])
    def test_each(self, place):
        assert place

    def test_teardown(self, leaky):
        pass
""",
    "tests/test_tax.py": "from shop.tax import tax\n",
    "tests/test_typo.py": "def (\n",
}
EXPECTED = {
    "tests/test_cart.py::test_passes": "passed",
    "tests/test_cart.py::test_fails": "failed",
    "tests/test_cart.py::test_lacks": "failed",
    "tests/test_cart.py::test_expected": "skipped",
    "tests/test_cart.py::test_skipped": "skipped",
    "tests/test_cart.py::TestGroup::test_each[tests/test_cart.py]": "passed",
    "tests/test_cart.py::TestGroup::test_each[a::b]": "passed",
    "tests/test_cart.py::TestGroup::test_teardown": "failed",
    "tests/test_tax.py": "unloadable",
    "tests/test_typo.py": "unloadable",
}
SMALL = {**SHOP, "tests/test_a.py": "def test_a():\n    assert False\n\ndef test_b():\n    assert True\n"}


def test_pytest_reports_every_kind_of_result(bench):
    run = bench.write(PYTEST).check("python -m pytest -qx --junitxml=own.xml")
    assert run.outcomes == EXPECTED
    assert run.lacking == {"tests/test_cart.py::test_lacks", "tests/test_tax.py"}
    failed = run.items["tests/test_cart.py::test_fails"]
    assert (failed.path, failed.name, failed.line) == ("tests/test_cart.py", "test_fails", 7)
    assert "assert 1 == 2" in failed.message
    assert run.items["tests/test_cart.py::TestGroup::test_each[a::b]"].name == "test_each"
    assert run.results.is_whole
    assert "test_passes" in bench.read("own.xml")


def test_ids_are_the_same_in_a_copy_below_a_root_and_under_xdist(tmp_path):
    copy = Bench(tmp_path, "another place").write({f"api/{name}": text for name, text in PYTEST.items()})
    stable = {f"api/{key}".replace("[tests", "[api/tests"): outcome for key, outcome in EXPECTED.items()}
    run = copy.check("cd api && pytest -n 1")
    assert run.outcomes == stable
    assert run.results.is_whole


def test_only_the_selected_tests_run(bench):
    failed = bench.write(PYTEST).check("pytest").items["tests/test_cart.py::test_fails"]
    run = bench.check("pytest tests", tests=[failed], paths=["tests/test_tax.py"])
    assert run.is_selected and run.results.is_whole
    assert run.outcomes == {failed.id: "failed", "tests/test_tax.py": "unloadable"}


def test_related_tests_are_found_through_imports_helpers_and_names(bench):
    test = "\ndef test_it():\n    assert True\n"
    bench.write(
        {
            **SHOP,
            "shop/till.py": "from . import (\n    cart,\n)\n",
            "tests/helper.py": "import shop.till\n",
            "tests/test_far.py": "import helper" + test,
            "tests/test_cart.py": test,
            "tests/test_other.py": "import shop" + test,
        }
    )
    run = bench.check("python -m pytest", touched=["shop/cart.py", "README.md"])
    assert set(run.outcomes) == {"tests/test_far.py::test_it", "tests/test_cart.py::test_it"}
    assert set(bench.check("python -m pytest", paths=["tests/helper.py"]).outcomes) == {"tests/test_far.py::test_it"}
    unknown = bench.check("python -m pytest", touched=["prices.csv"])
    assert not unknown.is_selected and len(unknown.outcomes) == 3


@pytest.mark.parametrize(
    "command, files",
    [
        ("PYTHONPATH=. pytest 2>&1 | tail -3; exit 1", {}),
        ("make test", {"Makefile": "PY ?= python\ntest:\n\t@PYTHONPATH=. $(PY) -m pytest\n"}),
        ("make", {"Makefile": "SHELL := /bin/bash\nexport PYTHONPATH = .\nall:\n\t[[ -d tests ]] && pytest\n"}),
        ("sh run.sh", {"run.sh": 'set -e\nexec python -m pytest "$@"\n'}),
    ],
)
def test_pytest_is_reached_however_it_is_started(bench, command, files):
    run = bench.write({**SMALL, "tests/conftest.py": "import shop\n", **files}).check(command)
    assert run.outcomes == {"tests/test_a.py::test_a": "failed", "tests/test_a.py::test_b": "passed"}, run.log


@pytest.mark.parametrize("command", ["pytest --stepwise", "pytest -k test_b && false", "pytest && test -f made"])
def test_a_failure_that_the_tests_do_not_account_for_is_not_whole(bench, command):
    run = bench.write(SMALL).check(command)
    assert run.status != 0 and run.items and not run.results.is_whole


def test_a_crash_and_a_broken_conftest_are_not_whole(bench):
    bench.write({"test_a.py": "import os\ndef test_a(): pass\ndef test_b(): os._exit(0)\n"})
    crashed = bench.check("pytest")
    assert (crashed.status, crashed.outcomes, crashed.results.is_whole) == (0, {"test_a.py::test_a": "passed"}, False)
    run = bench.write({"conftest.py": "import absent\n"}).check("pytest")
    assert (run.outcomes, run.lacking, run.results.is_whole) == ({"conftest.py": "unloadable"}, {"conftest.py"}, False)


def test_finding_no_test_accounts_for_the_failure_and_a_wrong_path_does_not(bench):
    empty = bench.check("pytest")
    assert (empty.status, empty.items, empty.results.is_whole) == (5, {}, True)
    assert not bench.check("pytest absent.py").results.is_whole


def test_the_probe_leaves_no_trace_and_keeps_the_projects_sitecustomize(bench):
    bench.env["PYTHONPATH"] = "site"
    test = """import os, subprocess, sys
def test_clean():
    assert sys.marked and os.environ["PYTHONPATH"] == "site"
    assert not [name for name in os.environ if name in ("ONPLAN_PROBE", "PYTEST_PLUGINS")]
    assert subprocess.run(["pytest", "inner.py"]).returncode == 1
"""
    files = {"site/sitecustomize.py": "import sys\nsys.marked = True\n", "inner.py": "def test_x(): assert False\n"}
    run = bench.write({**files, "test_a.py": test}).check("pytest -W error")
    assert run.outcomes == {"test_a.py::test_clean": "passed"}, run.log


def test_the_probe_does_not_count_in_coverage(bench):
    run = bench.write({"test_a.py": "def test_a():\n    assert True\n"}).check(
        "coverage run -m pytest && coverage report --fail-under 100"
    )
    assert (run.status, run.outcomes) == (0, {"test_a.py::test_a": "passed"}), run.log
    assert "onplan_probe" not in run.log


def test_a_python_that_does_not_load_the_probe_still_runs(bench):
    run = bench.write(SMALL).check("python -E -m pytest -k test_b")
    assert (run.status, run.results) == (0, None)


UNITTEST = {
    **SHOP,
    "tests/__init__.py": "",
    "tests/test_tax.py": "from shop.cart import tax\n",
    "tests/test_cart.py": """import unittest
from shop import cart

class Cart(unittest.TestCase):
    def test_passes(self):
        print("test_forged (a.B) ... ok")
        self.assertEqual(cart.total([1]), 1)

    def test_lacks(self):
        cart.discount()

    def test_cases(self):
        for number in range(3):
            with self.subTest(number):
                self.assertNotEqual(number, 1)

    @unittest.expectedFailure
    def test_expected(self):
        self.fail()

    @unittest.skip("later")
    def test_skipped(self):
        pass

class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        raise OSError("no database")

    def test_never(self):
        pass
""",
}


def test_unittest_goes_on_after_any_exception_at_import_and_after_a_skipped_subtest(bench):
    parts = """import unittest
class Parts(unittest.TestCase):
    def check(self, *numbers):
        for number in numbers:
            with self.subTest(number):
                number or self.skipTest("none")
    def test_some(self): self.check(1, 0)
    def test_none(self): self.check(0, 0)
"""
    run = bench.write({"test_a.py": "raise SystemExit(3)\n", "test_b.py": parts}).check("python -m unittest")
    assert run.outcomes == {
        "test_a.py": "unloadable",
        "test_b.py::Parts::test_some": "passed",
        "test_b.py::Parts::test_none": "skipped",
    }, run.log


def test_unittest_reports_every_kind_of_result(bench):
    run = bench.write(UNITTEST).check("python -m unittest")
    assert run.outcomes == {
        "tests/test_cart.py::Cart::test_passes": "passed",
        "tests/test_cart.py::Cart::test_lacks": "failed",
        "tests/test_cart.py::Cart::test_cases": "failed",
        "tests/test_cart.py::Cart::test_expected": "skipped",
        "tests/test_cart.py::Cart::test_skipped": "skipped",
        "tests/test_cart.py::Unready::test_never": "failed",
        "tests/test_tax.py": "unloadable",
    }
    assert run.lacking == {"tests/test_cart.py::Cart::test_lacks", "tests/test_tax.py"}
    assert "no database" in run.items["tests/test_cart.py::Unready::test_never"].message
    assert run.results.is_whole
    passing = run.items["tests/test_cart.py::Cart::test_passes"]
    assert (passing.name, passing.line) == ("test_passes", 5)
    again = bench.check("python -m unittest discover -s tests", tests=[passing])
    assert (again.status, again.outcomes) == (0, {passing.id: "passed"})
    assert bench.check("python -m unittest --failfast").outcomes == run.outcomes


def test_a_script_that_calls_unittest_is_read(bench):
    bench.write({**SHOP, "cart_test.py": UNITTEST["tests/test_cart.py"] + "unittest.main()\n"})
    assert bench.check("python3 cart_test.py Cart.test_passes").outcomes == {
        "cart_test.py::Cart::test_passes": "passed"
    }
