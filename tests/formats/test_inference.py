"""Which commands are taken from a plan's text."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onplan.core.commands import purpose_of
from tests.formats.samples import assert_round_trip, contract, read


def task(lines):
    return read(f"### Task 1: Add tax\n\n{lines}\n\n### Task 2: Report\n").plan.tasks[0]


def fence(*lines, language="bash"):
    return "\n".join([f"\n```{language}", *lines, "```\n"])


TAKEN = [
    ("Run: `make test`", ["make test"]),
    ("Run: `make test` Expected: all 12 tests pass", ["make test"]),
    ("Run: `make test | tail`\nExpected: PASS (it failed before)", ["make test | tail"]),
    ("Run: `make test`\nExpected: 12 passed, 0 failed", ["make test"]),
    ("Run: `make test`\nExpected: PASS, including the login failure test", ["make test"]),
    ("Run `npm test` and `npm run lint`. Fix any failures.", ["npm test", "npm run lint"]),
    ("Update the parser and run `npm test`; if it fails, mend it.", ["npm test"]),
    ("Don't forget to run `npm test`.", ["npm test"]),
    ("Do not touch the API. Run `npm test`.", ["npm test"]),
    ("- [ ] `cargo test` passes\n- [ ] `cargo clippy` clean\n- [ ] `cargo test` again", ["cargo test", "cargo clippy"]),
    ("Ensure that it builds without errors using `npm run build`.", ["npm run build"]),
    ("Add the rates so that `pytest` passes.", ["pytest"]),
    ("Add the rates and verify with `npm test`.", ["npm test"]),
    ("Run the user tests with `npm test` (it covers the failure path).", ["npm test"]),
    (fence("npm test; npm run lint", "# Do not run this yet", "npm run build"), ["npm test && npm run lint"]),
    ("Verify: `go test ./tax`", ["go test ./tax"]),
    ("**Verification:**\n- `pytest`\n- `mypy src`", ["pytest", "mypy src"]),
    ("#### Tests\n| Command | Result |\n|-|-|\n| `make test` | green |", ["make test"]),
    ("- [ ] npx tsc --noEmit — no complaints", ["npx tsc --noEmit"]),
    ("- Run pytest tests/tax -q to be sure.\n- Lint is quiet (npm run lint)", ["pytest tests/tax -q", "npm run lint"]),
    ("Run: CI=1 go test ./...", ["CI=1 go test ./..."]),
    ("Run 'npm run build' and then make test.", ["npm run build", "make test"]),
    (fence("make", "make test  # all of it"), ["make", "make test"]),
    (fence("$ pytest -q", "3 passed", language="console"), ["pytest -q"]),
    (fence("pytest \\", "  tests/tax", language=""), ["pytest tests/tax"]),
    ("Create `scripts/tax.sh`, then run:" + fence("make test"), ["make test"]),
    (fence("cat > a.sh <<'EOF'", "npm test", "EOF", "make test"), ["make test"]),
    (fence("npm ci && npm test && npm run lint", "git status"), ["npm test && npm run lint"]),
    (fence("cd api", "pytest", "cd ../web", "npm test"), ["cd api && pytest", "cd web && npm test"]),
    (fence("cd api && pytest", "cd web && npm test"), ["cd api && pytest", "cd web && npm test"]),
    (fence("export TZ=UTC", "cd api", "pytest"), ["export TZ=UTC && cd api && pytest"]),
    ("Run `npm test` and `npm run lint` in `web/`.", ["cd web && npm test", "cd web && npm run lint"]),
    ("From `api`, run `pytest`.", ["cd api && pytest"]),
    ("Run `cd api`, then `pytest`.", ["cd api && pytest"]),
    ("运行：`make test`\n预期：全部通过", ["make test"]),
    ("确认npm run build成功", ["npm run build"]),
    ("`pytest` を実行する", ["pytest"]),
    ("Ejecutar `pytest` y comprobar que no falla", ["pytest"]),
    ("Danach `pytest` ausführen.", ["pytest"]),
    ("Запустить `pytest`", ["pytest"]),
    ("Run: `pytest -k tax`\nExpected: FAIL\n\nRun: `pytest -k tax`\nExpected: PASS", ["pytest -k tax"]),
    ("Run: `pytest -k tax`\nExpected: FAIL\n\nAdd the rates.\n\nRun the test again to see it pass.", ["pytest -k tax"]),
    ("Run: `pytest -k tax`\nExpected: FAIL\n\nAdd the rates.\n\nAdd the zones.\n\nRun `pytest`.", ["pytest"]),
    ("Run: `pytest`\nExpected: 全テスト PASS。失敗があれば報告する。", ["pytest"]),
    ("Run `pytest`: it fails first, then passes.", ["pytest"]),
    ("Run: `pytest a.py`\nExpected: PASS\n\nRun: `pytest b.py`\nExpected: FAIL", ["pytest a.py"]),
]
RED = [
    "Run: `make test`\nExpected: FAIL (the other 3 pass)",
    "Run: `make test`\nExpected: old tests pass, but new ones fail",
    "Run: `make test`\nExpected: all pass except the new one",
    "Run: `make test`\nExpected: ImportError",
    "Run: `make test`\nExpected: does not compile",
    "Run: `make test`\n\nExpected output:" + fence("FAIL tax", language=""),
    "Run: `make test`\n\nExpected:\n- it builds\n- the new test fails",
    fence("make test") + "You should see 2 failures.",
    "Run `make test` and see it fail.",
    "Run `make test`. It should fail.",
    "`make test` must not pass yet.",
    "Confirm the failure with `make test`.",
    "- [ ] **Step 2: Run the test to verify it fails**\n" + fence("make test"),
    "- [ ] Write the failing test\n- [ ] Run `make test`",
    fence("make test  # should fail"),
    "运行：`make test`\n预期：失败",
    "Ejecutar `make test`: debe fallar",
    "Run: `make test`\nExpected: PASS\n\nAdd a test.\n\nRun: `make test`\nExpected: FAIL",
]
MENTIONED = [
    "Do not run `npm test`.",
    "Never run `npm test` or `npm run build` here.",
    "Do not run these:\n- `npm test`",
    "不要运行 `npm test`",
    "Replace `jest` with vitest.",
    "Replace `npm test` with `npm run test:unit`.",
    "Add a `make test` target.",
    "Add these scripts:\n- `npm run lint`\n- `npm run build`",
    "Add a CI job that runs `npm test`.",
    "Update the hook to run `npm run lint`.",
    "Document how to run `npm test`.",
    "If the schema changed, run `npm run build`.",
    "Optionally run `npm run test:e2e`.",
    "`npm run build` writes to dist.",
    "Set up eslint and jest, and make test data for the next build.",
    "Keep `py_compile` and `pylint` clean.",
    "Make sure to make tests pass",
    "**Testing**: pytest, vitest",
    "Create `scripts/ci.sh`:" + fence("npm test"),
    "Add to the README:" + fence("npm test"),
    fence("#!/bin/sh", "npm test"),
    fence("run: npm test", language="yaml"),
    fence("import pytest", "pytest.main()", language=""),
    "Run `new Cart({ id })` and `SELECT 1`.",
    "**Note:** `npm test` passes.",
    "#### Results\n- `npm test` passes",
    "<!-- Run `npm test` -->",
]
LEFT = [
    ("Run: `./deploy.sh production`\nExpected: succeeds", ["./deploy.sh production"]),
    ("Start `npm run dev`, then run `shopctl sync --all`.", ["npm run dev", "shopctl sync --all"]),
    ("Run npm run db:migrate before anything else", ["npm run db:migrate"]),
    ("Run: `make test || true`", ["make test || true"]),
    ("Run: `tsc --noEmit | grep cart`\nExpected: no output", ["tsc --noEmit | grep cart"]),
    ("Verify: `curl localhost/health`", ["curl localhost/health"]),
    (fence("cd /srv/shop", "dotnet test"), ["cd /srv/shop && dotnet test"]),
    (fence("source secrets.sh", "pytest"), ["source secrets.sh && pytest"]),
    (fence("npm start &", "npx cypress run"), ["npm start &", "npm start & npx cypress run"]),
    (fence("for n in 1 2; do", "  pytest", "done"), ["for n in 1 2; do ..."]),
    (fence("git add a", 'git commit -m "Add tax', "", 'npm test passes"'), ["git add ...", "git commit ..."]),
]


@pytest.mark.parametrize(("lines", "checks"), TAKEN)
def test_checks_are_taken(lines, checks):
    found = task(lines)
    assert (found.checks, found.inferred_checks) == (checks, checks)
    assert not set(checks) & set(found.not_run)


@pytest.mark.parametrize("lines", RED)
def test_a_step_that_is_to_fail_is_no_check(lines):
    assert (task(lines).checks, task(lines).not_run) == ((), ["make test"])


def test_a_suite_that_takes_in_a_red_test_is_no_check():
    assert task("Run: `pytest tests/`\nExpected: PASS\n\nRun: `pytest tests/a.py -v`\nExpected: FAIL").checks == ()


@pytest.mark.parametrize("lines", MENTIONED)
def test_a_mention_is_nothing_to_run(lines):
    assert (task(lines).checks, task(lines).not_run) == ((), ())


@pytest.mark.parametrize(("lines", "commands"), LEFT)
def test_other_commands_are_listed_as_not_run(lines, commands):
    assert (task(lines).checks, task(lines).not_run) == ((), commands)


def test_stated_checks_are_the_only_ones():
    found = task("Run: `make lint`\nExpected: PASS\n\nRun `make test`.\n\n**Check:** `make test`")
    assert (found.checks, found.inferred_checks, found.not_run) == (["make test"], (), ["make lint"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tasks.md", "- [ ] T001 Run `make test`\n- [ ] T002 Report\n"),
        ("tasks.md", "- [ ] 1. Tax\n  - [ ] 1.1 `make test` passes\n- [ ] 2. Report\n"),
        ("TODO.md", "- [ ] make test\n- [ ] Report\n"),
        ("plan.md", "## Steps\n1. Run `make test`\n2. Report\n"),
        ("plan.md", "| Phase | Work | Verify | Status |\n|-|-|-|-|\n| 1 | Tax | `make test` | |\n| 2 | Report | | |\n"),
        ("a.plan.md", "---\ntodos:\n  - content: Run make test\n  - content: Report\n---\n"),
        ("prd.json", '{"userStories": [{"acceptanceCriteria": ["It adds up", "make test passes"]}, {"title": "B"}]}'),
        ("tasks.json", '{"tasks": [{"testStrategy": "Run `make test`."}, {"notes": "Run `make lint`"}]}'),
        ("tasks.json", '{"tasks": [{"subtasks": [{"details": "Then:\\n```sh\\nmake test\\n```"}]}, {"title": "B"}]}'),
        ("plan.json", '{"steps": [{"verify": "make test"}, {"command": "make test", "expected": "fails"}]}'),
    ],
)
def test_every_dialect_infers_and_marking_changes_nothing(name, text):
    document = read(text, name)
    assert [each.checks for each in document.plan.tasks] == [["make test"], ()]
    assert_round_trip(document, name, {0: "done", 1: "done"})


STEPS = "# Tax\n\n## Steps\n1. Add the rates\n2. Report\n\n"


@pytest.mark.parametrize(
    "text",
    [
        STEPS + "## Verification\n- `make test` passes.\n- Start `npm run dev` and look.\n",
        STEPS + "## Verification Plan\n### Automated\n" + fence("make test") + "### Manual\n1. `npm run dev`\n",
        STEPS + "## Success criteria\n- [ ] make test is green\n- [ ] Run `npm run dev`\n",
        STEPS + "## 验证\n运行 `make test` 和 `npm run dev`\n",
        STEPS + "**Testing:**\n- `make test`\n- `npm run dev`\n\nLater, run `make lint`.\n",
        "- [ ] T001 Rates\n\n**Checkpoint**: Run `make test` and `npm run dev`.\n\n- [ ] T002 Report\n",
        "---\ntodos:\n  - content: Rates\n---\n\n## Verification\nRun `make test` and `npm run dev`.\n",
        json.dumps({"qualityGates": ["make test", "Run `npm run dev`"], "steps": [{"title": "Rates"}]}),
    ],
)
def test_verification_belongs_to_the_plan(text):
    plan = read(text).plan
    assert (plan.checks, plan.inferred_checks, plan.not_run) == (["make test"], ["make test"], ["npm run dev"])
    assert not any(each.checks for each in plan.tasks)


def test_a_result_in_the_verification_adds_no_check():
    plan = read(STEPS + "## Verification\nRun `make test`.\n\n**Results:**\n- `make lint` passes\n").plan
    assert plan.checks == ["make test"]


@pytest.mark.parametrize("heading", ["Context", "Notes", "Test results", "Prerequisites", "Out of scope"])
def test_other_sections_give_no_checks(heading):
    assert read(f"{STEPS}## {heading}\n- Run `make test`\n").plan.checks == ()


@pytest.mark.parametrize(
    "note", ["**Result:** `make lint` passes", "**Status:** pending — run `make lint`", "#### Notes\nRun `make lint`"]
)
def test_a_working_note_adds_no_check(note):
    plan = "### Task 1: Tax\nRun `make test`.\n\n{}\n\n### Task 2: Report\n"
    assert contract(read(plan.format(note))) == contract(read(plan.format("")))


def test_the_order_of_json_keys_does_not_order_the_checks():
    step = {"testStrategy": "Run `make test`", "details": "Run `make lint`", "acceptance": ["mypy src passes"]}
    plans = [read(json.dumps({"steps": [step]}, sort_keys=flag), "plan.json").plan for flag in (False, True)]
    assert plans[0].tasks[0].checks == plans[1].tasks[0].checks == ["make lint", "mypy src", "make test"]


PARTS = [lines for lines, _ in TAKEN + LEFT] + RED + MENTIONED


@given(st.lists(st.sampled_from(PARTS), max_size=4).map("\n\n".join))
def test_line_ends_change_nothing(lines):
    unix, windows = task(lines), task(lines.replace("\n", "\r\n"))
    assert (unix.checks, unix.not_run) == (windows.checks, windows.not_run)


@pytest.mark.parametrize(
    ("command", "purpose"),
    [
        ("tox", "test"),
        ("tox -e py311-django42,lint -- -m slow", "test"),
        ("tox -e py311,release", None),
        ("tox run -epy-publish", None),
        ("tox exec -- rm a", None),
        ("pytest --basetemp=src", None),
        ("go test -exec ./deploy ./...", None),
        ("PYTEST_ADDOPTS='-q --snapshot-update' pytest", None),
        ("npm run test:db:drop", None),
        ("cargo llvm-cov clean", None),
    ],
)
def test_a_known_tool_is_not_allowed_to_do_something_else(command, purpose):
    assert purpose_of(command) == purpose


PIECES = (
    'Run |`|``|\n|\n```sh\n|\n```\n|pytest|npm test| && |cd |a/| in |rm -r a|. |\nExpected: |fail|"|(|\ue000'.split("|")
)


@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join))
def test_only_allowed_commands_become_checks_and_each_once(lines):
    found = task(lines)
    commands = [*found.checks, *found.not_run]
    assert all(map(purpose_of, found.checks))
    assert len(set(commands)) == len(commands)
