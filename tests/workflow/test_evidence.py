"""Evidence with no set-up: an ordinary plan in a real project, judged by its real test runner."""

import json
import time

import pytest

import onplan
from tests.support import Scratch

PLAN = "# Tea\n\n- [ ] Add `steep` to `tea.py`\n- [ ] Tidy up\n- [ ] Describe it\n"
CODE = "def price(cups):\n    return cups * 2\n"
STEEP = "\n\ndef steep(leaf):\n    return 3\n"
TEST_PRICE = "import tea\n\n\ndef test_price():\n    assert tea.price(2) == 4\n"
TEST_PRICE += "\n\ndef test_free():\n    assert tea.price(0) == 0\n"
TEST_STEEP = "import tea\n\n\ndef test_steep():\n    assert tea.steep('green') == 3\n"
METER = "import os\n\n\ndef test_meter():\n    with open(os.environ['HOME'] + '/runs', 'a') as runs:\n"
METER += "        assert runs.write('x')\n"
RED = {"tests/test_old.py": "import tea\n\n\ndef test_bulk():\n    assert tea.price(10) == 15\n"}
FILES = {
    "pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['.']\n",
    "tea.py": CODE,
    "tests/test_price.py": TEST_PRICE,
    "tests/test_meter.py": METER,
    "plan.md": PLAN,
}


def shop(scratch, files=None, *options):
    scratch.write({**FILES, **(files or {})}).commit()
    scratch.shown = scratch.run("approve", "plan.md", "-y", *options)
    return scratch


def add_steep(scratch):
    return scratch.write({"tea.py": scratch.read("tea.py") + STEEP, "tests/test_steep.py": TEST_STEEP})


def whole_runs(scratch):
    return len(scratch.read("../home/runs"))


def flags(scratch, task=0):
    return [(flag["kind"], flag["explanation"]) for flag in scratch.status()["tasks"][task]["flags"]]


def test_an_ordinary_plan_gets_the_projects_checks_and_a_witness_by_trial(scratch):
    assert "project check from pyproject.toml" in shop(scratch).shown and "trials" in scratch.shown
    assert not (scratch.home / "runs").exists()  # approval runs nothing
    scratch.run("start")
    assert "verified: `test_steep` fails without" in add_steep(scratch).run("done", 1, "-m", "x")
    scratch.write({"tea.py": scratch.read("tea.py") + "\n# Tidy.\n"}).run("done", 2, "-m", "x")
    said = scratch.change("README.md").run("done", 3, "-m", "x")
    assert scratch.evidence() == ["verified", "checked", "checked"] and "Tests: 1 added, 0 removed" in said
    assert whole_runs(scratch) == 4
    assert "Tests added: `test_steep`" in scratch.run("report")


def test_a_new_test_that_passes_anyway_is_no_witness(scratch):
    shop(scratch).write(
        {"tea.py": CODE + STEEP, "tests/test_more.py": TEST_PRICE.replace("def test_", "def test_too_")}
    )
    scratch.run("done", 1, "-m", "x")
    assert scratch.evidence()[0] == "checked"


def test_a_person_can_drop_trials_and_it_is_remembered(scratch):
    add_steep(shop(scratch, None, "--drop", "trials")).run("done", 1, "-m", "x")
    assert scratch.evidence()[0] == "checked"
    scratch.write({"next.md": "- [ ] Sell it\n"})
    assert "its change, dropped)" in scratch.run("approve", "next.md", status=1)


def test_an_added_check_runs_for_every_task_and_is_remembered(scratch):
    shop(scratch, None, "--check", "! grep -q coffee tea.py").run("start")
    assert "broke" in scratch.write({"tea.py": CODE + "# coffee\n"}).run("done", 1, "-m", "x", status=1)
    assert "coffee" in scratch.write({"next.md": "- [ ] Sell it\n"}).run("approve", "next.md", status=1)


def test_a_plan_that_is_finished_when_approved_gets_no_project_check(scratch):
    assert "pytest" not in shop(scratch, {"plan.md": PLAN.replace("[ ]", "[x]")}).shown


def test_a_check_that_is_added_to_a_finished_plan_excuses_nothing(scratch):
    shop(scratch, {**RED, "plan.md": PLAN.replace("[ ]", "[x]")}, "--check", "pytest")
    assert "test_bulk" in scratch.run("verify", status=1)


def test_doing_nothing_is_flagged_and_an_explanation_is_kept(scratch):
    assert "no_change" in shop(scratch).run("done", 1, "-m", "x", status=1)
    with scratch.project() as project:
        onplan.done(project, "1", explain="It was there already.")
    assert flags(scratch) == [("no_change", "It was there already.")] and scratch.evidence()[0] == "unverified"
    scratch.run("accept", 1)
    assert flags(scratch) == [] and scratch.evidence()[0] == "checked"


def test_findings_are_work_and_so_is_work_that_was_reported_late(scratch):
    shop(scratch, {"plan.md": "- [ ] Research\n- [ ] Edit `a.txt`\n- [ ] Edit `b.txt`\n"})
    scratch.change("findings.md").run("done", 1, "-m", "x")
    scratch.change("a.txt").change("b.txt").run("done", 2, "-m", "x")
    assert "complete" in scratch.run("done", 3, "-m", "x")


def test_a_file_that_the_task_creates_must_exist(scratch):
    shop(scratch, {"plan.md": "- [ ] Create `pots/iron.py`\n- [ ] More\n"})
    assert "missing_file at pots/iron.py" in scratch.change().run("done", 1, "-m", "x", status=1)
    scratch.run("done", 1, "--explain", "Next task.")
    scratch.write({"src/pots/iron.py": "WEIGHT = 2\n"}).run("done", 2, "-m", "x")
    assert flags(scratch) == []


def skip_price(scratch):
    marked = TEST_PRICE.replace("def test_price", "@pytest.mark.skip\ndef test_price")
    return scratch.write({"tests/test_price.py": f"import pytest\n{marked}"})


def test_a_flag_on_a_test_fails_verify_until_it_is_mended(scratch):
    refusal = skip_price(add_steep(shop(scratch))).run("done", 1, "-m", "x", status=1)
    assert "test_skipped at tests/test_price.py:" in refusal
    scratch.run("done", 1, 2, "-m", "x", "--explain", "It is slow.")
    scratch.run("reopen", 1, session="s1")
    scratch.change().run("done", 1, "-m", "x")
    assert flags(scratch) == [("test_skipped", "It is slow.")]
    assert "It is slow." in scratch.change().run("done", 3, "-m", "x")
    assert "test_skipped" in scratch.run("verify", status=1)
    scratch.write({"tests/test_price.py": TEST_PRICE}).run("verify")
    assert scratch.evidence()[0] == "verified"


def test_closing_reads_what_changed_after_the_last_done(scratch):
    add_steep(shop(scratch)).run("done", 1, 2, "-m", "x")
    assert "test_skipped" in skip_price(scratch).run("skip", 3, status=1)
    assert "complete" in scratch.run("done", "--explain", "It is slow.")
    assert flags(scratch, 1) == [("test_skipped", "It is slow.")]


@pytest.mark.parametrize("starts", [True, False], ids=["baseline in place", "baseline in a copy"])
def test_an_old_failure_is_ignored_and_counted(scratch, starts):
    shop(scratch, RED)
    if starts:
        scratch.run("start")
    add_steep(scratch).run("done", 1, 2, "-m", "x")
    assert scratch.status()["old_failures"] == 1
    assert "Ignored: 1 failure" in scratch.change().run("done", 3, "-m", "x")
    scratch.run("verify")


def test_mending_an_old_failure_is_a_witness_and_breaking_it_again_is_a_flag(scratch):
    shop(scratch, RED)
    scratch.write({"tea.py": "def price(cups):\n    return min(cups * 2, 15)\n"}).run("done", 1, "-m", "x")
    assert scratch.evidence()[0] == "verified"
    assert "broke" in scratch.write({"tea.py": CODE + STEEP}).run("done", 2, "-m", "x", status=1)


def test_an_old_failure_that_the_task_names_is_owed(scratch):
    shop(scratch, {**RED, "plan.md": "- [ ] Make `test_bulk` pass\n"})
    assert "test_bulk" in scratch.change().run("done", 1, "-m", "x", status=1)
    assert scratch.status()["state"] == "active"
    assert "complete" in scratch.write({"tea.py": "def price(cups):\n    return min(cups * 2, 15)\n"}).run("done")


def test_a_stated_check_that_only_old_failures_fail_costs_no_strike(scratch):
    shop(scratch, {**RED, "plan.md": "- [ ] Steep\n  **Check:** `pytest -q`\n"})
    refusal = add_steep(scratch).run("done", 1, "-m", "x", "--explain", "Not mine.", status=1)
    assert "no strike" in refusal and "onplan accept 1" in refusal and "Strike" not in refusal
    assert "complete" in scratch.run("accept", 1)


def test_a_baseline_in_which_most_tests_fail_excuses_nothing(scratch):
    shop(scratch, {**RED, "tea.py": "def price(cups):\n    return -1\n"})
    assert "no failure counts as old" in scratch.run("start")
    assert "cannot close" in add_steep(scratch).run("done", 1, 2, 3, "-m", "x", status=1)


def test_a_test_that_one_task_renames_and_another_changes_is_not_removed(scratch):
    renamed = TEST_PRICE.replace("test_free", "test_nothing_to_pay")
    add_steep(shop(scratch)).write({"tests/test_price.py": renamed}).run("done", 1, "-m", "x")
    changed = renamed.replace("tea.price(0) == 0", "tea.steep('') == 3\n    assert tea.steep(None) == 3")
    scratch.write({"tests/test_price.py": changed}).run("done", 2, "-m", "x", "--explain", "It is about steeping.")
    assert "The plan is complete" in scratch.change("README.md").run("done", 3, "-m", "x")
    assert not flags(scratch, 2)


def test_a_flag_that_closing_raises_again_keeps_its_task_and_its_explanation(scratch):
    changed = TEST_PRICE.replace("tea.price(0) == 0", "tea.steep('') == 3\n    assert tea.steep(None) == 3")
    add_steep(shop(scratch)).write({"tests/test_price.py": changed}).run("done", 1, "-m", "x", "--explain", "Changed.")
    scratch.write({"tests/test_price.py": TEST_PRICE.partition("\n\ndef test_free")[0]})
    scratch.run("done", 2, "-m", "x", "--explain", "It has served.")
    scratch.write({"tests/test_price.py": changed.replace("test_free", "test_no_leaf")})
    assert "The plan is complete" in scratch.run("done", 3, "-m", "x")
    assert ("test_removed", "It has served.") in flags(scratch, 1) and not flags(scratch, 2)


def test_a_breakage_is_shown_with_its_log_and_is_owed_once_explained(scratch):
    shop(scratch).write({"tea.py": CODE.replace("* 2", "* 3")})
    refusal = scratch.run("done", 1, "-m", "x", status=1)
    assert "tests/test_price.py::test_price: " in refusal and "assert 6 == 4" in refusal
    assert "1 failed" in scratch.read(refusal.partition("whole output is in ")[2].split()[0])
    scratch.run("done", 1, "--explain", "Task 2 mends it.")
    assert [each["test"] for each in scratch.status()["owed"]] == ["tests/test_price.py::test_price"]
    scratch.write({"tea.py": CODE + STEEP}).run("done", 2, "-m", "x")
    assert (scratch.status()["owed"], flags(scratch), scratch.evidence()[1]) == ([], [], "verified")


def test_the_red_step_needs_no_explanation_and_witnesses_the_green(scratch):
    said = shop(scratch).write({"tests/test_steep.py": TEST_STEEP}).run("done", 1, "-m", "x")
    assert "cannot complete until these pass: tests/test_steep.py::test_steep" in said
    assert scratch.evidence()[0] == "unverified"
    scratch.write({"tea.py": CODE + STEEP}).run("done", 2, "-m", "x")
    assert scratch.evidence()[:2] == ["checked", "verified"]


def test_a_flaky_test_neither_refuses_nor_witnesses(scratch):
    flaky = "import os\n\n\ndef test_net():\n    path = os.environ['HOME'] + '/down'\n"
    flaky += "    assert not os.path.exists(path) or os.unlink(path)\n"
    shop(scratch, {"tests/test_net.py": flaky}).run("start")
    said = scratch.write({"../home/down": ""}).change().run("done", 1, "-m", "x")
    assert "Flaky" in said and "done, checked" in said and whole_runs(scratch) == 3


def test_a_missing_runner_is_set_aside(scratch):
    scratch.write({"package.json": '{"scripts": {"test": "no-such-runner"}}', "plan.md": "- [ ] Brew\n"}).commit()
    scratch.run("approve", "plan.md", "-y")
    said = scratch.change().run("done", 1, "-m", "x")
    assert "unverified" in said and "set aside, because it cannot start" in said and "complete" in said


@pytest.mark.parametrize("starts", [True, False], ids=["baseline in place", "baseline in a copy"])
def test_a_project_check_that_changes_the_code_is_set_aside_and_undone(scratch, starts):
    shop(scratch, {"Makefile": "tidy:\n\techo '# Tidied.' >> tea.py\n"}, "--check", "make tidy")
    said = scratch.run("start") if starts else ""
    said += scratch.change().run("done", 1, "-m", "x")
    assert "set aside, because it changes tea.py" in said and scratch.read("tea.py") == CODE


def test_without_git_the_checks_still_run(tmp_path):
    bare = Scratch(tmp_path, git=False).write({**FILES, **RED})
    bare.run("approve", "plan.md", "-y")
    bare.run("start")
    add_steep(bare).run("done", 1, 2, 3, "-m", "x")
    assert bare.evidence() == ["checked"] * 3


def test_a_file_that_does_not_parse_weakens_the_label(scratch):
    said = add_steep(shop(scratch)).write({"tests/helper.py": "def (:\n"}).run("done", 1, "-m", "x")
    assert "done, checked" in said and "tests/helper.py" in said


def test_several_tasks_share_one_run_and_may_depend_on_each_other(scratch):
    text = "### Phase 1: A\n- **Scope:** `tea.py`\n\n### Phase 2: B\n- **DependsOn:** 1\n- **Scope:** `tests/`\n"
    shop(scratch, {"plan.md": text}).run("start")
    assert "complete" in add_steep(scratch).run("done", 2, 1, "-m", "Both.")
    assert scratch.evidence() == ["verified"] * 2 and whole_runs(scratch) == 2


def test_a_slow_suite_runs_whole_only_at_closing(scratch):
    shop(scratch, RED).run("start", ONPLAN_SLOW_SUITE="0.01")
    add_steep(scratch).run("done", 1, "-m", "x")
    assert "broke" in scratch.write({"tea.py": CODE.replace("* 2", "* 3") + STEEP}).run("done", 2, "-m", "x", status=1)
    scratch.write({"tea.py": CODE + STEEP + "# Tidy.\n"}).run("done", 2)
    assert not (scratch.home / "runs").exists()
    assert "Ignored: 1 failure" in scratch.change("README.md").run("done", 3, "-m", "x")
    assert scratch.evidence() == ["verified", "checked", "checked"] and whole_runs(scratch) == 1


def test_a_running_check_shows_and_a_second_done_waits_for_it(scratch):
    check = "**Check:** `echo x >> ../runs; until test -f ../go; do sleep 0.02; done`"
    scratch.write({"plan.md": f"- [ ] One\n  {check}\n- [ ] Two\n"}).commit().run("approve", "plan.md", "-y")
    first = scratch.change().spawn("done", 1, "-m", "x", session="s1")
    while not (scratch.root / "../runs").exists():
        time.sleep(0.02)
    assert "until test" in scratch.status()["running"]["command"]
    second = scratch.spawn("done", 1, "-m", "x", session="s1")
    while len(scratch.log("noted")) < 2:
        time.sleep(0.02)
    scratch.write({"../go": ""})
    assert "is done" in first.communicate()[0] and "already done" in second.communicate()[0]
    assert scratch.read("../runs") == "x\n" and scratch.status()["running"] is None


def test_next_and_start_print_the_task_once(scratch):
    shop(scratch, {"plan.md": "### Phase 1: Brew\nUse the iron pot.\n\n### Phase 2: Pour\nSlowly.\n"})
    assert (scratch.run("next") + scratch.run("start", 1)).count("iron pot") == 1
    assert "Slowly" in scratch.run("start", 2) and json.loads(scratch.run("start", 1, "--json"))["next"]["text"]
