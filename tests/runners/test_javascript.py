"""node:test, jest, vitest and mocha, for real."""

import json

import pytest

from tests.runners.bench import Bench

# The script, the package, and what opens a test file.
RUNNERS = {
    "node": ("node --test", "", 'import assert from "node:assert"; import { describe, it } from "node:test";'),
    "vitest": ("vitest", "vitest", 'import assert from "node:assert"; import { describe, it } from "vitest";'),
    "jest": ("jest", "jest", 'const assert = require("node:assert");'),
    "mocha": ("mocha", "mocha", 'const assert = require("node:assert");'),
}
SUITE = """
describe("cart", () => {
  it("adds", () => assert.strictEqual(cart.total([1, 2]), 3));
  it("adds", () => assert.strictEqual(cart.total([1]), 2));
  it("discounts", () => assert.strictEqual(cart.discount(1), 1));
  it.skip("waits", () => {});
  TODO("is planned");
});
"""
CART = "test/cart.test.js::cart > "
EXPECTED = {
    CART + "adds": "passed",
    CART + "adds #2": "failed",
    CART + "discounts": "failed",
    CART + "waits": "skipped",
    CART + "is planned": "skipped",
    "test/other.test.js::stands alone": "passed",
    "test/tax.test.js": "unloadable",
}


def package(runner, script="", folder=""):
    usual, _, head = RUNNERS[runner]
    is_module = head.startswith("import")
    load = 'import * as cart from "../src/{}.js";' if is_module else 'const cart = require("../src/{}.js");'
    total = "(prices) => prices.reduce((sum, price) => sum + price, 0);\n"
    files = {
        "package.json": json.dumps(
            {
                "name": folder.strip("/").rpartition("/")[2] or "shop",
                "version": "1.0.0",
                "type": "module" if is_module else "commonjs",
                "scripts": {"test": script or usual},
            }
        ),
        "src/cart.js": f"export const total = {total}" if is_module else f"exports.total = {total}",
        "test/cart.test.js": head
        + load.format("cart")
        + SUITE.replace("TODO", "it" if runner == "mocha" else "it.todo"),
        "test/other.test.js": head + 'it("stands alone", () => assert.ok(!process.env.ONPLAN_PROBE));\n',
        "test/tax.test.js": head + load.format("tax") + 'it("taxes", () => assert.ok(cart));\n',
    }
    return {folder + name: text for name, text in files.items()}


def project(bench, runner, script=""):
    return bench.write(package(runner, script)).install(*filter(None, [RUNNERS[runner][1]]))


@pytest.mark.parametrize("runner", RUNNERS)
def test_every_kind_of_result_is_reported_and_files_can_be_selected(tmp_path, runner):
    bench = project(Bench(tmp_path, "a shop (copy)"), runner)
    run = bench.check("npm test")
    assert run.outcomes == EXPECTED, run.log
    assert run.lacking == {CART + "discounts", "test/tax.test.js"}
    assert run.results.is_whole and run.status != 0
    failed = run.items[CART + "adds #2"]
    assert (failed.path, failed.name, failed.line) == ("test/cart.test.js", "adds", 0 if runner == "mocha" else 4)
    assert "1" in failed.message and "2" in failed.message and str(bench.root) not in failed.message
    assert "discounts" in run.log and '"outcome"' not in run.log

    part = bench.check("npm test", paths=["test/other.test.js"])
    assert (part.is_selected, part.status) == (True, 0), part.log
    assert part.outcomes == {"test/other.test.js::stands alone": "passed"}


@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_related_tests_are_the_runners_own(bench, runner):
    project(bench, runner).sh("rm test/tax.test.js")
    run = bench.check(f"npx {runner}", touched=["src/cart.js"])
    assert run.is_selected
    assert {item.path for item in run.items.values()} == {"test/cart.test.js"}, run.log


@pytest.mark.parametrize(
    "runner, script, printed",
    [
        ("node", "node --test --test-reporter=tap", "TAP version"),
        ("node", "node --test --test-reporter tap --test-reporter-destination=own; cat own", "TAP version"),
        ("node", "NODE_OPTIONS=--no-warnings node --test test/*.js", "stands alone"),
        ("jest", "NODE_OPTIONS='--experimental-vm-modules' jest --json", '"numPassedTests":2'),
        ("jest", "jest --bail --json --outputFile own; cat own", '"numPassedTests":2'),
        ("vitest", "vitest run --bail 1 --reporter=junit --outputFile=own; cat own", "<testsuites"),
        ("mocha", "mocha --bail --reporter tap --no-warnings", "not ok"),
    ],
)
def test_the_users_own_options_keep_working(bench, runner, script, printed):
    run = project(bench, runner, script).check("npm run test")
    assert run.outcomes == EXPECTED, run.log
    assert printed in run.log


@pytest.mark.parametrize(
    "runner, script", [("mocha", "mocha; exit 3; ./deploy"), ("node", "node --test && test -f built")]
)
def test_a_run_that_ends_early_is_not_whole(bench, runner, script):
    run = project(bench, runner, script).check("npm test")
    assert run.items and not run.results.is_whole


@pytest.mark.parametrize("manager, command", [("", "npm test --workspaces"), ("pnpm", "pnpm test")])
def test_the_runs_of_a_workspace_are_one_set_of_results(bench, manager, command):
    top = {"workspaces": ["packages/*"], "scripts": {"test": "pnpm -r --workspace-concurrency 1 test"}}
    root = {"package.json": json.dumps(top), "pnpm-workspace.yaml": "packages:\n  - packages/*\n"}
    bench.write(root | package("node", folder="packages/a/") | package("mocha", folder="packages/b/"))
    run = bench.install("mocha", *filter(None, [manager])).check(command)
    assert run.outcomes == {f"packages/{name}/{key}": value for name in "ab" for key, value in EXPECTED.items()}
    assert run.results.is_whole, run.log


def test_a_package_with_an_unknown_runner_keeps_a_failure_from_being_whole(bench):
    other = {"packages/b/package.json": '{"name": "b", "scripts": {"test": "test -f absent"}}'}
    bench.write({"package.json": '{"workspaces": ["packages/*"]}', **other, **package("node", folder="packages/a/")})
    assert not bench.check("npm test --workspaces").results.is_whole
    assert bench.check("npm test -w a").results.is_whole


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_failing_hook_fails_the_tests_that_it_stops(bench, runner):
    hook = "before" if runner in ("node", "mocha") else "beforeAll"
    head = RUNNERS[runner][2].replace("describe,", f"describe, {hook},")
    suite = f'describe("db", () => {{ {hook}(() => {{ throw new Error("down"); }}); it("reads", () => {{}}); }});'
    project(bench, runner).sh("rm test/*")
    run = bench.write({"test/db.test.js": head + suite}).check("npm test")
    assert run.outcomes["test/db.test.js::db > reads"] == "failed"
    assert run.results.is_whole and any("down" in item.message for item in run.items.values())


def test_the_probe_does_not_count_in_coverage(bench):
    run = project(bench, "node").check("node --test --experimental-test-coverage test/other.test.js")
    assert run.items and "all files" in run.log and ".cjs" not in run.log


def test_mocha_reports_from_its_parallel_workers(bench):
    project(bench, "mocha", "mocha --parallel --jobs 2").sh("rm test/tax.test.js")
    assert bench.check("npm test").outcomes == {key: value for key, value in EXPECTED.items() if "tax" not in key}


def test_a_failure_behind_pnpm_stays_a_failure(bench):
    inner = json.dumps({"type": "module", "scripts": {"test": "pnpm run unit", "unit": "node --test"}})
    bench.write({"package.json": "{}", "pnpm-workspace.yaml": "packages: [a]\n", **package("node", folder="a/")})
    bench.write({"a/package.json": inner}).install("pnpm")
    assert bench.check("pnpm -r test").status == bench.check("pnpm test", "a").status == 1


def test_yarn_runs_scripts_and_programs(bench):
    project(bench, "mocha").install("yarn")
    assert bench.check("yarn test").outcomes == bench.check("yarn mocha").outcomes == EXPECTED


def test_scripts_that_disagree_on_reporters_are_left_alone(bench):
    script = "node --test test/other.test.js && node --test --test-reporter=dot test/other.test.js"
    run = project(bench, "node", script).check("npm test")
    assert (run.status, run.results) == (0, None)
