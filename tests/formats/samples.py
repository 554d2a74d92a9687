"""One small plan in each dialect. Every one has three tasks, of which the first is done."""

from onplan.formats import read_document

SAMPLES = {
    "phases/task_plan.md": """# Task Plan: Invoices

**Protect:** `tests/**`

## Goal
Import the invoices.

## Phases

### Phase 1: Read the header
- [x] split on commas
- **Status:** complete

### Phase 2: Reject *bad* dates
- [ ] refuse the year 0
- [ ] refuse the month 13
- **Status:** in_progress
- **AcceptanceCheck:** `make test`

### Phase 3: Report
- **Status:** pending
- **DependsOn:** Phase 1

## Key Questions
- [ ] Which time zone?
""",
    "chinese/task_plan.md": """# 计划

### 第一阶段：读取
-[ ] 读取表头
-**状态：**完成

### 阶段2：校验（进行中）
- [x] 校验日期

### 第 3 阶段：报告
写出报告。
""",
    "titled/task_plan.md": """## Phase 1: Read - ✅ Fertig
## Phase 2: Check [in_progress]
## Phase 3: Report ⬜ NOT STARTED (after review)
""",
    "boxes/task_plan.md": """## Phases
- [x] Phase 1: Read ✓
- [ ] Phase 2: Check (CURRENT)
- [ ] Phase 3: Report

## Status
**Currently in Phase 2**
""",
    "words/task_plan.md": "## Phases\n- [completed] Read\n- [in_progress] Check\n- [pending] Report\n",
    "prefixed/task_plan.md": "## Phases\n- completed: Read\n- `in_progress` Check\n- Pending - Report\n",
    "table/task_plan.md": """## Phases
| # | Phase | Status | Notes |
|---|---|---|---|
| 1 | Read | [x] completed | quick |
| 2 | Check | 🔄 | |
| 3 | Report | | |
""",
    "superpowers/plan.md": """# Invoices Implementation Plan

**Goal:** Import the invoices.

### Task 1: Read
- [x] **Step 1: Write the test**

### Task 2: Check
- [x] **Step 1: See it fail**

Run: `pytest -k dates`
Expected: FAIL

- [ ] **Step 2: See it pass**

Run: `pytest tests/test_dates.py`
Expected: PASS

### Task 3: Report
**Step 1: Print totals**

```python
print(total)
```
""",
    "spec-kit/tasks.md": """## Phase 1: Setup
- [X] T001 Read
- [ ] T002 [P] [US1] Check
- [ ] T003 [P] Report

## Notes
- [P] = may run in parallel
- T002 and T003 share no file
""",
    "kiro/tasks.md": """- [x] 1. Read
  - _Requirements: 1.1, 1.2_
- [-] 2. Check
- [x] 2.1 Dates
- [ ]* 2.2 Amounts
- [ ] 3. Report
""",
    "openspec/tasks.md": "## 1. Input\n- [x] 1.1 Read\n- [ ] 1.2 Check\n\n## 2. Output\n- [ ] 2.1 Report\n",
    "cursor/invoices.plan.md": """---
name: Invoices
overview: Import the invoices.
todos:
  - id: read
    content: Read the café's file
    status: completed
  - id: check
    content: "Check: dates"
    status: "pending"
    dependencies:
      - read
  - id: report
    content: Report
---

## Phase 1: Background
""",
    "execplan/plan.md": """# Invoices

## Progress
- [x] (2026-02-07) Read
- [ ] Check
- [ ] Report

## Decision Log

## Milestone 1: Input
## Milestone 2: Output
""",
    "plan-mode/plan.md": """# Invoices

## Context
1. Accounts sends a file.

## Steps
1. **Read** the file — done
2. Check the dates
   - the year
3. Report

## Verification
- [ ] It runs
""",
    "headed/plan.md": "# Invoices\n\n## Changes\n### 1. Read ✅\n### 2. Check\nDates.\n### 3. Report\n",
    "bullets/plan.md": "## Steps\n- ✅ Read\n- Check\n- Report\n",
    "checklist/TODO.md": "# TODO\n\n## Done\n* [x] Read\n\n## Next up\n* [ ] Check\n  * [x] dates\n* [ ] Report\n",
    "planner/plan.json": """{
  "meta": {"title": "Invoices"},
  "steps": [
    {"id": "S1", "summary": "Read", "status": "done", "depends_on": []},
    {"id": "S2", "summary": "Check", "acceptance": ["make test"], "depends_on": ["S1"]},
    {
      "id": "S3",
      "summary": "Report \\u00e9",
      "depends_on": ["S1"]
    }
  ]
}
""",
    "taskmaster/tasks.json": """{"master": {"tasks": [
\t{"id": 1, "title": "Read", "status": "done", "dependencies": []},
\t{"id": 2, "title": "Check", "subtasks": [{"id": 1, "status": "done"}], "status": "in-progress"},
\t{"id": 3, "title": "Report", "status": "pending", "dependencies": [1, 2]}
]}}""",
    "ralph/prd.json": """{"project": "Invoices", "userStories": [
 {"id": "US-001", "title": "Read", "passes": true, "notes": ""},
 {"id": "US-002", "title": "Check", "passes": false},
 {"id": "US-003", "title": "Report"}
]}""",
}


def read(text, name="plan.md", choice=""):
    return read_document(text.encode(), name, choice)


def contract(document):
    """All that an approval freezes."""
    plan = document.plan
    return plan.replace(tasks=[task.replace(text="") for task in plan.tasks]).to_data()


def assert_round_trip(document, name, changes):
    """Writing marks changes those marks and nothing that was approved. Returns the new document."""
    again = read_document(document.with_marks(changes), name)
    assert again.marks == document.marks_after(changes)
    for index, (before, after) in enumerate(zip(document.marks, again.marks, strict=True)):
        if index in changes:
            assert (after == "done") == (changes[index] == "done")
        else:
            assert after == before
    assert contract(again) == contract(document)
    return again
