import json

import pytest

from onplan.core.errors import InputError
from onplan.formats import read_document
from tests.formats.samples import read

EARLIER = "### Phase 1: Read\n### Phase 2: Parse and check\n### Phase 3: Store\n### Phase 4: Report\n"


def rules(lines):
    """The fields of a fourth phase that holds these lines."""
    data = read(EARLIER + lines + "\n").plan.tasks[3].to_data()
    return {name: value for name, value in data.items() if name not in ("id", "title", "text", "digest")}


@pytest.mark.parametrize(
    "lines",
    [
        "- **AcceptanceCheck:** `make test`",
        "**Check**: `make test`",
        "check: `make test`",
        "* __Acceptance check:__ ``make test`` (must pass)",
        "**Check：**`make test`",
        "**Check:** `make\ntest`",
        "**Check:**\n```sh\n$ make test\nok\n```",
        "- **Checks:**\n  - `make test`",
        "**Status:** pending **Check:** `make test`",
        "- [ ] a step\n**Check:** `make test`",
        "- [ ] **Check:** `make test`",
    ],
)
def test_spellings_of_a_check(lines):
    assert rules(lines) == {"checks": ["make test"]}


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("**Check:** `a b`\n**Check:** `c`, `d`", {"checks": ["a b", "c", "d"]}),
        ("**Check:**\n```\ncd app\n# then\nmake\n```", {"checks": ["cd app && make"]}),
        ("**Check:** `cd app` and then `make`", {"checks": ["cd app && make"]}),
        ("**Check:**\n```\nmake; make test\n```", {"checks": ["set -e\nmake; make test"]}),
        ("**Check:**\n```\nif make\nthen make test\nfi\n```", {"checks": ["set -e\nif make\nthen make test\nfi"]}),
        ("**Check:**\n```\n$ make || exit\nok\n$ make test\n```", {"checks": ["set -e\nmake || exit\nmake test"]}),
        ("- **Check:**\n  ```\n  cat <<E\n    a\n  E\n  make\n  ```", {"checks": ["set -e\ncat <<E\n  a\nE\nmake"]}),
        ("**Check:**\n```\nmake\ntest $? -eq 2\n```", {"checks": ["set -e\nmake\ntest $? -eq 2"]}),
        ("**Check:** `make` and then `test $? -eq 2`", {"checks": ["set -e\nmake\ntest $? -eq 2"]}),
        ("**Check:** `` echo `date` ``", {"checks": ["echo `date`"]}),
        ("**Protect:** `tests/**`, `Makefile`", {"protect": ["tests/**", "Makefile"]}),
        ("Protect: tests/**, *.lock", {"protect": ["tests/**", "*.lock"]}),
        ("**Scope:** `src/**` and `docs/`\n**Forbid:** `.env`", {"scope": ["src/**", "docs/"], "forbid": [".env"]}),
        ("**Owner:** importer", {"owner": "importer"}),
        ("**Requires:** `PR merged`", {"requires_merge": True}),
        ("Review: Required", {"review": True}),
        ("**Timeout:** 90", {"timeout": 90}),
        ("**Timeout:** 1h 30m", {"timeout": 5400}),
        ("Timeout: 2 minutes\nCheck: `make`", {"timeout": 120, "checks": ["make"]}),
    ],
)
def test_fields(lines, expected):
    assert rules(lines) == expected


@pytest.mark.parametrize(
    "lines",
    [
        "**Scope:** the login page only",
        "**Scope:** UI/UX",
        "**Scope:** `src/login.ts` and whatever calls it",
        "**Scope:** `LoginForm`",
        "Owner: TBD",
        "**Check:** /health returns 200",
        "**Owner:** Backend team",
        "Check: that the page loads",
        "Check: make sure that it loads",
        "**Check:** `config.json` has the new key",
        "- Check: `user.active == true`",
        "**Requires:** Python 3.11",
        "**Review:** look at the diff with the team",
        "**Review:** approved",
        "**Review:** backend",
        "**Requires:** react-router",
        "- Timeout: 30s",
        "**Dependencies:** react, lodash",
        "Write `**Check:** x` in the docs.",
    ],
)
def test_prose_is_no_rule(lines):
    assert rules(lines) == {}


@pytest.mark.parametrize(
    "lines",
    [
        "**AcceptanceCheck:** it all works",
        "**AcceptanceCheck:**",
        "**Check:**",
        "**Check:** make test",
        "**Check:** `make test",
        "**Requires:** pr-approved",
        "**Requires:** pr-merge-soon",
        "**Review:** requierd",
        "**Timeout:** soon",
        "**Timeout:** 0",
        "**Timeout:** 5 fortnights\n**Check:** `make`",
    ],
)
def test_a_field_that_would_be_lost_is_refused(lines):
    with pytest.raises(InputError, match="line 5: cannot understand"):
        rules(lines)


def test_fields_above_the_first_task_are_the_plans():
    plan = read("**Owner:** Alex\n**Check:** `make lint`\n**Timeout:** 5m\n\n" + EARLIER).plan
    assert (plan.checks, plan.timeout, plan.owner, plan.tasks[0].checks) == (["make lint"], 300, "", ())


def test_fields_under_a_box_and_in_a_table():
    boxes = read("- [ ] Read\n  - **Check:** `make a`\n- [ ] Report\n\n**Check:** `make b`\n")
    table = read("| Phase | Check | Status |\n|-|-|-|\n| Read | `make a` | |\n| Report | `make b` | |\n")
    for document in (boxes, table):
        assert [task.checks for task in document.plan.tasks] == [["make a"], ["make b"]]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("**DependsOn:** Phase 1", ["1"]),
        ("**DependsOn:** 1, 2", ["1", "2"]),
        ("**DependsOn:** Phases 1-3", ["1", "2", "3"]),
        ("**DependsOn:** Phase 1 (the reader) and `Phase 3`", ["1", "3"]),
        ("**DependsOn:** Parse and check", ["2"]),
        ("**DependsOn:** none", []),
        ("**DependsOn:** Phase 9, Deploy", ["Phase 9", "Deploy"]),
        ("**Depends on:** Phase 9", ["Phase 9"]),
        ("**Depends on:** Phase 2 being merged, a database", ["2"]),
        ("**依赖**: 阶段1、阶段2", ["1", "2"]),
    ],
)
def test_dependencies(line, expected):
    assert rules(line) == {"depends_on": expected}


def test_free_text_dependencies_only_warn():
    document = read("- [ ] T001 a\n- [ ] T002 b (depends on T001, the API)\n", "tasks.md")
    assert document.plan.tasks[1].depends_on == ["T001"]
    assert "'the API'" in document.warnings[0]


def test_json_fields():
    step = {"checks": ["./run it"], "scope": ["src/**"], "review": True, "timeout": 30, "depends_on": ["S9"]}
    plan = read(json.dumps({"protect": ["tests"], "steps": [step, {"scope": "the login page"}]}), "p.json").plan
    task = plan.tasks[0]
    assert (task.checks, task.scope, task.review, task.timeout) == (["./run it"], ["src/**"], True, 30)
    assert (task.depends_on, plan.protect, plan.tasks[1].scope) == (["S9"], ["tests"], ())


@pytest.mark.parametrize(
    "line, is_optional",
    [
        ("- [ ]* 2. Time it", True),
        ("- [ ] 2. Time it (optional)", True),
        ("- [ ] 2. **Optional:** time it", True),
        ("- [ ] 2. [Optional] Time it", True),
        ("- [x] 2. Time it (stretch goal) ✅", True),
        ("- [ ] 2. 计时（可选）", True),
        ("## Optional improvements\n- [ ] 2. Time it", True),
        ("- [ ] 2. Optional parameters for the timer", False),
        ("- [ ] 2. Add an (optional) timer flag", False),
        ("- [ ] 2. Make the timer optional", False),
        ("- [ ] *2. Time it*", False),
        ("## Optional parameters\n- [ ] 2. Time it", False),
    ],
)
def test_a_task_is_optional_only_where_the_plan_marks_it(line, is_optional):
    plan = read_document(f"# Plan\n\n## Work\n- [ ] 1. Build it\n{line}\n".encode(), "tasks.md").plan
    assert [task.optional for task in plan.tasks] == [False, is_optional]
