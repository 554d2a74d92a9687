"""Plans that have drifted from their template, as they do over days of work."""

import pytest

from onplan.core import limits
from onplan.core.errors import InputError
from onplan.formats import read_document
from tests.formats.samples import assert_round_trip, contract, read
from tests.formats.test_fields import rules

TABLE = "## {}\n\n| Phase | Work | Status |\n|-|-|-|\n| {} | {} | {} |\n| {} | {} | pending |\n\n"
DRIFTED = {
    "captioned emoji": ("### Phase 1: Read (✅ May)\n### Phase 2: Check (🔄 Round 2)\n- [x] a\n", "1+ 2"),
    "word over emoji": ("### ✅ Phase 1: Read (done)\n### ✅ Phase 2: Check (partially done)\n", "1+ 2"),
    "suffixed phase": ("- [x] Phase 1: Read\n- [ ] Phase 1-review: Look again\n", "1+ 1-review"),
    "suffixed id": ("- [x] T001 Write it\n- [ ] T001_run Run it\n- [ ] T002 Report\n", "T001+ T001_run T002"),
    "box in a heading": ("## - [x] T1. Read\n### Pause\n- [ ] ask\n## - [ ] T2. Check\n", "T1+ T2"),
    "appended boxes": (
        "### Phase 1: Read\n- [x] a\n### Phase 2: Check\n- [x] Phase 2.1: Dates\n- [ ] Phase 3: Report\n"
        "## Success criteria\n- [ ] Phase 4: Profit\n",
        "1+ 2+ 3",
    ),
    "second table": (
        TABLE.format("Import", 1, "Read", "done", 2, "Check") + TABLE.format("Export", 3, "Write", "done", 4, "Send"),
        "1+ 2 3+ 4",
    ),
    "numbers carry on": (
        "## Steps\n1. [done] Read\n## Second round\n2. [done] Check\n3. Report\n## Ideas\n1. Export\n",
        "1+ 2+ 3",
    ),
    "restart below one": (
        "## Import\n- [x] Phase 1: Read\n## Export\n- [x] Phase 0: Ask\n- [ ] Phase 1: Write\n",
        "1+ 0+ s2.1",
    ),
    "passing phase": ("# List\n## Now\n- [x] Read\n- [ ] Check\n## Phase 2 ideas\n- [ ] Report\n", "1+ 2 3"),
}


@pytest.mark.parametrize("case", DRIFTED)
def test_reads_and_marks(case):
    text, expected = DRIFTED[case]
    document = read(text, "plan.md")
    pairs = zip(document.plan.tasks, document.marks, strict=True)
    assert " ".join(task.id + "+" * (mark == "done") for task, mark in pairs) == expected
    marked = read_document(document.with_marks({len(document.marks) - 1: "done"}), "plan.md")
    assert (contract(marked), marked.marks) == (contract(document), [*document.marks[:-1], "done"])


@pytest.mark.parametrize(
    "lines",
    [
        "**Check:** make menus shorter",
        "**Check:** test coverage above 80%",
        "Check: docker logs",
        "**Check:** src/app.ts exports both",
        "**Check:** a stray ` breaks nothing",
        "**Check:**\n- Status: 200\n- Body: empty",
        "**Check:**\n```sql\nselect count(*) from invoices\n```",
        "**Check:** `invoice.total`",
        "**Check:** `GET /health`",
        "**Check:** `total == 3`",
    ],
)
def test_neither_a_rule_nor_a_refusal(lines):
    assert rules(lines) == {}


@pytest.mark.parametrize("command", ["pytest -q tests/", "npm run smoke", "./verify.sh", "go test ./..."])
def test_a_bare_command_is_refused(command):
    with pytest.raises(InputError, match="in backticks"):
        rules(f"**Check:** {command}")


@pytest.mark.parametrize(
    "command", ["verify.sh", "python3.11 -m pytest", "CI=1 make", "[ -f a.txt ]", "cargo test --release"]
)
def test_commands_that_look_like_code_stay_checks(command):
    assert rules(f"**Check:** `{command}`") == {"checks": [command]}


def test_a_subtasks_dependency_is_not_its_phases():
    text = "## Phase 1: Read\n## Phase 2: Check\n## Phase 3: Sum\n### Task 7: Add\n**Blocked by:** 1\n"
    assert read(text, "task_plan.md").plan.tasks[2].depends_on is None


def test_dependencies_in_italics():
    plan = read("- [ ] 1. Read\n- [ ] 2. Check\n- [ ] 3. Sum\n  - _Dependencies: [1]_\n", "tasks.md").plan
    assert plan.tasks[2].depends_on == ["1"]


@pytest.mark.parametrize(
    ("name", "opening", "piece", "count", "cause"),
    [
        ("p.json", '{"steps": [', "[],", limits.PUNCTUATION // 2, "commas and brackets"),
        ("p.md", "---\ntodos:\n", "- [[],[],[],[]]\n", limits.PUNCTUATION // 7, "commas and brackets"),
        ("p.md", "- [ ] a\n", "`a` " * 10 + "\n", limits.MARKUP // 19, "marks of formatting"),
    ],
    ids=["json", "yaml", "markdown"],
)
def test_dense_input_is_refused_before_it_is_parsed(name, opening, piece, count, cause):
    with pytest.raises(InputError, match=cause):
        read(opening + piece * count + "---\n", name)


def test_a_colour_code_in_front_matter_is_named():
    with pytest.raises(InputError, match="colour code"):
        read("---\ntodos:\n- id: \x1b[32mread\n---\n", "a.plan.md")


def test_a_merge_conflict_is_named_unless_it_is_an_example():
    conflict = "<<<<<<< HEAD\n- [x] Read\n=======\n- [ ] Read\n>>>>>>> parent\n"
    with pytest.raises(InputError, match="line 2: git has left a merge conflict"):
        read(f"- [x] Plan\n{conflict}- [ ] Report\n")
    assert len(read(f"- [ ] Explain this:\n\n```\n{conflict}```\n\n- [ ] Report\n").marks) == 2


def test_a_check_in_prose_is_only_inferred():
    assert rules("**Check:** npm test stays green") == {"checks": ["npm test"], "inferred_checks": ["npm test"]}


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("Phase 1 ~ 3 (Completed) ✅", "Phase 1 ~ 3"),
        ("Phase 1–3: Import", "Import"),
        ("Phase 1 to 3 — Import", "Import"),
        ("Phase 1 & 2", "Phase 1 & 2"),
        ("Phase 1 - Phase 3", "Phase 1 - Phase 3"),
        ("阶段 1～3：导入", "导入"),
        ("Phase 1 - 3 new pages", "3 new pages"),
        ("Phase 1: 404", "404"),
    ],
)
def test_the_end_of_a_range_is_no_title(heading, title):
    assert read(f"## {heading}\n## Phase 4: Report\n").plan.tasks[0].title == title


@pytest.mark.parametrize(
    ("sections", "warned"),
    [
        ("## Implementation\n### Rates\nOne table.\n### Rounding\nTo whole cents.\n", True),
        ("## 1. Overview\nA tax table.\n## 2. Design\n- One module\n", True),
        ("## Implementation\n### Rates\nAdd a table.\n### Update the report\n", False),
    ],
)
def test_a_description_gets_a_warning(sections, warned):
    assert any("seem to describe" in warning for warning in read("# Tax\n" + sections).warnings) == warned


@pytest.mark.parametrize("groups", [("", ""), ("### Web\n", ""), ("### Web\n", "### Server\n")])
def test_headings_that_tag_a_file_are_tasks(groups):
    text = (
        "# Tax\n## Proposed Changes\n{}#### [NEW] tax.ts\n- Rates\n{}#### [MODIFY] [cart.py](file:///cart.py)\n"
        "## Verification Plan\n### Manual\n1. Buy\n2. Pay\n"
    )
    document = read(text.format(*groups))
    assert [task.title for task in document.plan.tasks] == ["[NEW] tax.ts", "[MODIFY] cart.py"]
    assert_round_trip(document, "plan.md", {0: "done", 1: "in_progress"})
