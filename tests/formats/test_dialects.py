import pytest

from onplan.core import limits
from onplan.core.errors import InputError
from onplan.formats import read_document
from tests.formats.samples import SAMPLES, contract, read


def ids(document):
    return [task.id for task in document.plan.tasks]


def titles(document):
    return [task.title for task in document.plan.tasks]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_dialect_reads(name):
    document = read(SAMPLES[name], name)
    assert [mark == "done" for mark in document.marks] == [True, False, False]
    assert titles(document)[2].startswith(("Report", "报告"))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("chinese/task_plan.md", ["1", "2", "3"]),
        ("spec-kit/tasks.md", ["T001", "T002", "T003"]),
        ("openspec/tasks.md", ["1.1", "1.2", "2.1"]),
        ("cursor/invoices.plan.md", ["read", "check", "report"]),
        ("planner/plan.json", ["S1", "S2", "S3"]),
        ("checklist/TODO.md", ["1", "2", "3"]),
    ],
)
def test_an_id_is_the_plans_own_or_the_position(name, expected):
    assert ids(read(SAMPLES[name], name)) == expected


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    ("codec", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16", "\n"), ("utf-8", "\r")]
)
def test_encoding_and_line_ends_are_read_and_kept(name, codec, line_end):
    def saved(text):
        return text.replace("\n", line_end).encode(codec)

    clean, document = read(SAMPLES[name], name), read_document(saved(SAMPLES[name]), name)
    assert (contract(document), document.marks) == (contract(clean), clean.marks)
    changes = {0: "pending", 1: "done", 2: "done"}
    assert document.with_marks(changes) == saved(clean.with_marks(changes).decode())


@pytest.mark.parametrize(
    ("heading", "title", "mark"),
    [
        ("Phase 1: Complete the API", "Complete the API", "pending"),
        ("Phase 1: Parser (complete rewrite)", "Parser (complete rewrite)", "pending"),
        ("Phase 1: Show a ✅ icon", "Show a ✅ icon", "pending"),
        ("Phase 1: Mark as DONE", "Mark as DONE", "pending"),
        ("Phase 1: Done", "Done", "pending"),
        ("Phase 1: Finished-goods report", "Finished-goods report", "pending"),
        ("Phase 1: Parser - Complete rewrite", "Parser - Complete rewrite", "pending"),
        ("Phase 1: Parser ✅ COMPLETE (merged early)", "Parser", "done"),
        ("✅ Phase 1: Parser", "Parser", "done"),
        ("[x] Phase 1: Parser", "Parser", "done"),
        ("Phase 1 [X]: Parser", "Parser", "done"),
        ("Phase 1 (done) — Parser", "Parser", "done"),
        ("Phase 1: Parser `complete`", "Parser", "done"),
        ("Phase 1: Parser `[complete]`", "Parser", "done"),
        ("Phase 1: Parser — **Status:** complete", "Parser", "done"),
        ("Phase 1: Parser (completed on Monday)", "Parser", "done"),
        ("**Phase 1: Parser** - DONE 2026-01-05", "Parser", "done"),
        ("Phase 1: Parser COMPLETE", "Parser", "done"),
        ("🚀 Phase One — `parse_row` (in progress)", "parse_row", "in_progress"),
        ("Phase I. Parser (cancelled)", "Parser", "skipped"),
        ("Fase 1 — Analisi (completata)", "Analisi", "done"),
        ("Этап 1: Разбор — завершено", "Разбор", "done"),
        ("1단계: 분석 (완료)", "분석", "done"),
        ("阶段一：分析 已完成", "分析", "done"),
        ("阶段一：完成分析", "完成分析", "pending"),
    ],
)
def test_status_in_a_heading(heading, title, mark):
    document = read(f"# Plan\n\n### {heading}\n\n### Phase 2: Other\n")
    assert (titles(document)[0], document.marks[0]) == (title, mark)


@pytest.mark.parametrize(
    ("lines", "mark"),
    [
        ("- [ ] a\n- Status: completed (for now)", "done"),
        ("- [x] a\n\n**Status**: `in progress`", "in_progress"),
        ("- [x] a\n**Status: not complete**", "pending"),
        ("**Status:** mostly complete", "in_progress"),
        ("**Status:** won't do", "skipped"),
        ("**状态：** 未完成", "pending"),
        ("> **Estado:** ✅ Completada", "done"),
        ("**Status:** complete\n---", "done"),
        ("- [x] a\n  - [X] b\n#### More\n-[x] c", "done"),
        ("- [x] a\n- [~] b", "pending"),
        ("-[x] a\n-[ ] b", "pending"),
        ("**Status** — Done", "done"),
        ("#### Status\ncomplete", "done"),
        ("- [ ] a\n- [x] **Status:** complete", "done"),
        ("**Completed**\n- [ ] a", "done"),
        ("**Status:** ~~pending~~ complete", "done"),
        ("- [x] a\n- Status: 404 when missing", "done"),
        ("#### 1.1 A\n**Status:** done\n#### 1.2 B\n**Status:** pending", "pending"),
        ("```\n**Status:** complete\n```\n<!--\n\n**Status:** complete\n-->", "pending"),
    ],
)
def test_status_under_a_heading(lines, mark):
    assert read(f"### Phase 1: A\n{lines}\n\n### Phase 2: B\n").marks == [mark, "pending"]


def test_an_unknown_status_is_not_done_and_is_reported():
    document = read("### Phase 1: A\n- [x] a\n- **Status:** 20%\n")
    assert document.marks == ["pending"]
    assert "'20%'" in document.warnings[0]


def test_an_overview_gives_its_status_to_the_headings():
    document = read("- [x] Phase 1: A\n- [ ] Phase 2: B\n\n## Phase 1: A\n## Phase 2: B\n**Check:** `make`\n")
    assert (document.marks, document.plan.tasks[1].checks) == (["done", "pending"], ["make"])
    assert b"- [x] Phase 2" in document.with_marks({1: "done"})


def test_a_second_mention_is_no_task():
    phases = "## Phases\n### Phase 1: A\n- [x] a\n### Phase 2: B\n- [ ] b\n"
    assert ids(read(phases + "## Log\n### Phase 1: What we found\ntext\n### Phase 2 results\n")) == ["1", "2"]


def test_numbering_that_restarts_gets_its_own_ids():
    part = "## {0}\n### Task 1: {0} a\n- [ ] a\n### Task 2: {0} b\n**DependsOn:** Task 1\n"
    document = read(part.format("Server") + part.format("Client"))
    assert ids(document) == ["1", "2", "s2.1", "s2.2"]
    assert document.plan.tasks[3].depends_on == ["s2.1"]


def test_a_fenced_sample_with_fences_of_its_own_hides_no_task():
    sample = "```markdown\n### Task 9: Sample\n```sh\nmake\n```\n```\n"
    assert ids(read(f"### Task 1: A\n{sample}### Task 2: B\n```\nx\n```\n")) == ["1", "2"]


def test_competing_lists_are_named_and_can_be_chosen():
    text = SAMPLES["execplan/plan.md"]
    assert "`--list phases`" in read(text).warnings[0]
    chosen = read(text, choice="phases")
    assert (titles(chosen), chosen.plan.choice) == (["Input", "Output"], "phases")
    with pytest.raises(InputError, match=r"no task list is named 'other'.*progress"):
        read(text, choice="other")


def test_a_taskmaster_tag_can_be_chosen():
    text = '{"beta": {"tasks": [{"title": "B"}]}, "master": {"tasks": [{"title": "A"}]}}'
    assert titles(read(text, "tasks.json")) == ["A"]
    assert "`--list beta`" in read(text, "tasks.json").warnings[0]
    assert titles(read(text, "tasks.json", "beta")) == ["B"]


@pytest.mark.parametrize(
    ("extra", "warning"),
    [
        ("## Later\n- [ ] Tidy up\n", "looks like a task"),
        ("```\ncode\n\n### Phase 3: C\n", "never closed"),
        ("<!-- note\n\n### Phase 3: C\n", "never closed"),
        ("## Wrap-up\n**Check:** `make`\n", "belongs to no task"),
    ],
)
def test_what_is_not_read_is_reported(extra, warning):
    plan = "### Phase 1: A\n### Phase 2: B\n"
    assert read(plan).warnings == []
    assert warning in read(plan + extra).warnings[0]


def test_only_neighbours_that_are_both_marked_start_in_parallel():
    text = "## A\n- [ ] T001 a\n- [ ] T002 [P] b\n- [ ] T003 [P] c\n## B\n- [ ] T004 [P] d\n"
    assert [task.parallel for task in read(text, "tasks.md").plan.tasks] == [False, False, True, False]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("TODO.md", "- [ ] P1: a\n- [ ] P1: b\n## Next steps\n- [ ] c\n## Validation\n- [ ] d\n", "1 2 3 4"),
        ("p.md", "- [ ] a\n## Template engine\n- [ ] b\n## Success criteria\n- [ ] c\n", "1 2"),
        ("p.md", "## Steps\n1. a\n2. b\n## Verification steps\n1. c\n", "1 2"),
        ("p.md", "**Phase 1: A**\n- [ ] a\n\n**Phase 2: B**\n- [ ] b\n- [ ] c\n", "1 2"),
        ("p.md", "## Phase 1\n### Task 1: a\n### Task 2: b\n## Phase 2\n### Task 3: c\n", "1 2 3"),
        ("p.md", "## Phase 1\n### Task 1.1: a\n### Task 1.2: b\n## Phase 2\n### Task 2.1: c\n", "1 2"),
        ("p.md", "## Implementation\n**1. Read**\n\ntext\n\n**2. Report**\n", "1 2"),
        ("p.md", "## Summary\n- a\n## Key Changes\n- b\n- c\n## Test Plan\n- d\n", "1 2"),
        ("p.md", "## 任务一览\n- [ ] a\n- [ ] b\n", "1 2"),
        ("p.md", "# Task 4: Alone\n**Check:** `make`\n", "4"),
        ("p.md", "# Phase 7: Polish\n## Step 1: a\n## Step 2: b\n", "1 2"),
        ("p.md", "### Phase 1: a\n### Phase 1.5: b\n### Final phase: c\n", "1 1.5 3"),
        ("p.md", "## Phases\n### Read\n**Status:** done\n### Report\n**Status:** pending\n", "1 2"),
        ("tasks.md", "- [ ] 1 a\n  - [ ] 1.1 b\n- [ ] 2. c\n", "1 2"),
        ("tasks.md", "## A\n- [ ] T1 a\n- [ ] T2 b\n## B\n- [ ] T2 c\n- [ ] [P] T3 d\n", "T1 T2 s2.T2 T3"),
    ],
)
def test_which_lines_are_the_tasks(name, text, expected):
    assert ids(read(text, name)) == expected.split()


def test_a_cursor_title_may_hold_an_unquoted_colon():
    document = read("---\ntodos:\n  - content: `a`: b\n    status: pending\n---\n")
    assert titles(document) == ["`a`: b"]
    assert document.with_marks({0: "done"}).endswith(b": b\n    status: completed\n---\n")


def test_title_goal_and_text():
    plan = read(SAMPLES["phases/task_plan.md"]).plan
    assert (plan.title, plan.goal) == ("Invoices", "Import the invoices.")
    assert plan.tasks[1].title == "Reject bad dates"
    assert plan.tasks[0].text == "### Phase 1: Read the header\n- [x] split on commas\n- **Status:** complete"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("p.md", b" \n", "empty"),
        ("p.md", b"# Notes\n\nJust prose.\n", "no tasks"),
        ("p.md", b"```\n- [ ] a\n```\n", "outside code fences"),
        ("p.md", b"- [ ] caf\xe9\n", "not UTF-8"),
        ("p.md", "- [ ] a\n".encode("utf-16-le"), "NUL"),
        ("p.md", b"### Phase 1: A\n### Phase 1: B\n", "duplicate id '1'"),
        ("p.md", b"### Phase 1: Part 1\n- [ ] a\n### Phase 1: Part 1\n- [ ] b\n", "duplicate id '1'"),
        ("tasks.md", b"- [ ] T001 a\n- [ ] T001 b\n", "duplicate id 'T001'"),
        ("p.md", b"---\ntodos:\n  - id: a: b\n---\n", "broken YAML in the front matter at line 3"),
        ("p.md", b"---\ntodos: " + b"[" * 500 + b"\n---\n", "nested"),
        ("p.md", b"### Phase 1: A\n\n\x1b[1m### Phase 2: B\n", "line 3: a terminal colour code"),
        ("p.md", b"### Phase 1: A\n**Acceptance\ncheck:** `make", "cannot understand"),
        ("p.md", b"- [ ] " + b"a" * 1_000_001, "1,000,000 characters"),
        ("p.md", b"- " * 100 + b"[ ] a\n", "nested"),
        ("p.md", b"- [ ] a\n" * (limits.TASKS + 1), "20,000 tasks"),
        ("p.json", b'{"steps": [', "broken JSON at line 1"),
        ("p.json", b'{"steps": []}', "no tasks"),
        ("p.json", b'{"steps": [{"id": 1}, {"id": "1"}]}', "duplicate id '1'"),
        ("p.json", b'{"steps": [{"title": "\\ud800"}]}', "half a character"),
        ("p.json", b'{"steps": [{"a": ' + b"[" * 100 + b"]" * 100 + b"}]}", "nested"),
        ("p.json", b"[" * 100_000, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_one_line_naming_file_and_cause(name, data, cause):
    with pytest.raises(InputError) as caught:
        read_document(data, name)
    message = str(caught.value)
    assert message.startswith(f"{name}: ") and cause in message and "\n" not in message
