import json
import random

import pytest

from onplan.formats.status import MARKS
from tests.formats.samples import SAMPLES, assert_round_trip, contract, read


@pytest.mark.parametrize("name", SAMPLES)
def test_any_run_of_writes_changes_only_the_marks(name):
    chance = random.Random(name)
    document = read(SAMPLES[name], name)
    for _ in range(60):
        changes = {index: chance.choice(MARKS) for index in chance.sample(range(3), chance.randint(1, 3))}
        document = assert_round_trip(document, name, changes)


@pytest.mark.parametrize("item", ["- [x] {}\n- [ ] Report\n", "## Tasks\n\n1. {}\n2. Report\n"])
@pytest.mark.parametrize("label", ["Step 1:", "**Step 1:**", "**Step 1**:"])
@pytest.mark.parametrize("written", ["✅", "[x]", "(done)", "[done]"])
def test_a_mark_behind_a_label_is_no_part_of_the_title(item, label, written):
    document = read(item.format(f"{label} {written} Read dates"), "TODO.md")
    assert (document.plan.tasks[0].title, document.marks[0]) == ("Step 1: Read dates", "done")
    for mark in MARKS:
        assert_round_trip(document, "TODO.md", {0: mark})


@pytest.mark.parametrize(
    ("name", "index", "mark", "before", "after"),
    [
        ("phases/task_plan.md", 1, "done", "in_progress", "complete"),
        ("phases/task_plan.md", 2, "skipped", "pending", "skipped"),
        ("chinese/task_plan.md", 1, "done", "进行中", "已完成"),
        ("chinese/task_plan.md", 2, "done", "：报告\n", "：报告\n- **状态：** 已完成\n\n"),
        ("titled/task_plan.md", 0, "pending", "✅ Fertig", "⬜ Offen"),
        ("titled/task_plan.md", 2, "done", "⬜ NOT STARTED", "✅ COMPLETE"),
        ("words/task_plan.md", 2, "done", "[pending]", "[completed]"),
        ("superpowers/plan.md", 1, "done", "[ ]", "[x]"),
        ("superpowers/plan.md", 2, "done", "Report\n", "Report\n**Status:** complete\n\n"),
        ("spec-kit/tasks.md", 1, "in_progress", "", ""),
        ("spec-kit/tasks.md", 0, "skipped", "[X]", "[ ]"),
        ("kiro/tasks.md", 2, "in_progress", "[ ] 3", "[-] 3"),
        ("plan-mode/plan.md", 2, "done", "3. Report", "3. [x] Report"),
        ("plan-mode/plan.md", 2, "in_progress", "", ""),
        ("cursor/invoices.plan.md", 1, "done", '"pending"', '"completed"'),
        ("planner/plan.json", 2, "done", '\\u00e9",\n', '\\u00e9",\n      "status": "done",\n'),
        ("taskmaster/tasks.json", 1, "skipped", "in-progress", "cancelled"),
        ("ralph/prd.json", 1, "done", "false", "true"),
    ],
)
def test_a_write_is_the_smallest_change_in_the_plans_style(name, index, mark, before, after):
    written = read(SAMPLES[name], name).with_marks({index: mark})
    assert written.decode() == SAMPLES[name].replace(before, after)


def test_an_unknown_status_stays_as_a_remark():
    assert read("### Phase 1: A\n**Status:** 20%\n").with_marks({0: "done"}).endswith(b"complete - 20%\n")


@pytest.mark.parametrize(
    ("text", "index", "mark"),
    [
        ("### Phase 1: A\n- **Status:****Protect:** `tests/**`\n", 0, "done"),
        ("## Phases\n- :[ ] Phase 1: A\n- [ ] Phase 2: B\n", 0, "done"),
        ("## Phases\n- complete- ish\n", 0, "done"),
        ("- [-] Read\n\nThen:\n[ ] Check\n[ ] Report\n", 1, "in_progress"),
        ("# Invoices\n\n## Progress\n1. Read\n2. Report\n", 0, "done"),
        ("# Invoices\n\n## Plan\n1. S3 bucket\n2. Lambda\n", 0, "done"),
        ("# Invoices\n\n## Plan\n1. Step 1: read\n2. Write it\n3. Report\n", 0, "done"),
        ("# A\n\n**Goal:** import. **Step 1: Read**\n\n**Step 2: Check**\n", 0, "done"),
        ("### 1. Read\n### Check\nStatus: pending\n### Report\nStatus: pending\n### 2. Send\n", 0, "done"),
        ("### 1. Read\n### Check\nStatus: pending\n### 2. Send\n# Report\nStatus: pending\n", 0, "done"),
    ],
)
def test_a_mark_does_not_change_how_the_plan_is_read(text, index, mark):
    assert_round_trip(read(text), "plan.md", {index: mark})


PLAN = SAMPLES["phases/task_plan.md"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- [ ] refuse the year 0", "- [x] refuse the year 0 ✅ (2026-01-05)"),
        ("- [ ] refuse the year 0", "- [x] ~~refuse the year 0~~ — done in review"),
        ("- [ ] refuse the year 0", "- [ ] refuse the\n  year 0 <!-- see the standard -->"),
        ("in_progress", "complete (2026-01-05, with one caveat)"),
        ("dates\n", "dates ✅ COMPLETE\n\n"),
        ("*bad*", "_bad_"),
        ("\n- ", "\n* "),
        ("**", "__"),
        ("Import the invoices.", "Import the\ninvoices\\."),
        ("- **Status:** in_progress", "- **Notes:** slow\n  - very\n- **Status:** in_progress"),
        ("### Phase 3", "#### Decisions\nUse ISO dates.\n\n---\n\n### Phase 3"),
        ("## Key Questions", "## Errors Encountered\n| a | b |\n|-|-|\n| c | d |\n\n## Key Questions"),
        ("## Phases", "## Current Phase\nPhase 2\n\n## Phases"),
    ],
)
def test_ticks_formatting_and_notes_are_no_amendment(before, after):
    edited = PLAN.replace(before, after).replace("tests/__", "tests/**")
    assert edited != PLAN
    assert contract(read(edited)) == contract(read(PLAN))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- [ ] refuse the year 0\n", ""),
        ("refuse the year 0", "accept the year 0"),
        ("month 13", "month 14"),
        ("- [ ] refuse the year 0", "<!-- - [ ] refuse the year 0 -->"),
        ("- [ ] refuse the year 0", "- **Note:** refuse the year 0"),
        ("*bad* dates", "some dates"),
        ("`make test`", "`make test`\n\nOnly on weekdays."),
    ],
)
def test_rewording_changes_only_that_digest(before, after):
    old, new = (read(text).plan.tasks for text in (PLAN, PLAN.replace(before, after)))
    assert [a.digest == b.digest for a, b in zip(old, new, strict=True)] == [True, False, True]


def test_renumbering_and_fields_leave_the_digest():
    old = read("- [ ] 1. Check\n  - [ ] 1.1 Dates\n", "tasks.md")
    new = read("- [ ] 4. Check\n  - [ ] 4.1 Dates\n  - **Check:** `make`\n", "tasks.md")
    assert old.plan.tasks[0].digest == new.plan.tasks[0].digest


def test_json_layout_and_working_notes_are_no_amendment():
    text = SAMPLES["taskmaster/tasks.json"]
    data = json.loads(text)
    task = data["master"]["tasks"][1]
    task.update(notes="slow", updatedAt="2026-01-05")
    task["subtasks"][0]["status"] = "pending"
    assert contract(read(json.dumps(data, indent=4, sort_keys=True))) == contract(read(text))
    task["subtasks"].clear()
    assert contract(read(json.dumps(data))) != contract(read(text))


@pytest.mark.parametrize(
    "text",
    [
        "-[x] Report\n",
        "**Step 1:** Read\n**Step 2:** Report",
        "1. \x0b*",
        "---\ntodos:\n  - content: a\x1d\n  - id: b\n    content: c\n---\n",
        "## Steps\n- Read\n- Todo\n",
        "### 3. Read\n# Changes\n### 3. Report",
        "**Step 0**\n**Step 1**",
        "### 1 Read\n# More\n### 1 Report",
        "# Changes\n### 1.\n# More\n### 2.",
        "## Phases\n-[a link] to check\n- Pending - Report\n",
        "### Phase 1: Read\n- **Status:*\n pending\n",
        "## One\n### Phase 1: Read\n**Check:** `true`\n## Two\n### Phase 1: Read\n**Check:** `true`\n",
        "## Steps\n1. **Add the parser** **Files:** a.py\n2. **Test** it **Check:** `true`\n",
        "## Steps\n- **Add the parser** **Files:** a.py\n- Test it\n",
        "## Steps\n- T002 shares no file\n- Read\n",
        "## Phases\n| # | Name |\n|-|-|\n| 1 | Read |\n|---| Report |\n",
        "### Phase 1\n**Status:** waiting for the accounts team to reply\nAsk again.",
    ],
)
def test_a_written_mark_does_not_change_how_the_file_reads(text):
    document = read(text)
    for index in range(len(document.marks)):
        for mark in MARKS:
            assert_round_trip(document, "plan.md", {index: mark})


@pytest.mark.parametrize(
    ("box", "mark"), [("Release", "done"), ("Final phase - ship it.", "done"), ("Book a room", "pending")]
)
def test_an_overview_box_without_a_number_speaks_only_for_the_heading_of_its_name(box, mark):
    overview = f"- [ ] Phase 1: Read\n- [ ] Phase 2: Check\n- [x] {box}\n\n"
    headings = ("Phase 1: Read", "Phase 2: Check", "Cleanup phase: Tidy", "Final phase: Release")
    document = read(overview + "".join(f"## {each}\nDo it.\n" for each in headings))
    assert document.marks == ["pending", "pending", "pending", mark]
    assert_round_trip(document, "plan.md", {2: "done", 3: "pending"})
