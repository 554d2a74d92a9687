"""A task answers for its own change, and a witness or a debt cannot be talked away."""

import time

import pytest

from tests.support import Scratch
from tests.workflow.test_evidence import CODE, RED, STEEP, TEST_PRICE, TEST_STEEP, add_steep, flags, shop

BROKEN = CODE.replace("* 2", "* 3")


def worktree(scratch, tmp_path):
    side = Scratch(tmp_path, name="side", git=False)
    scratch.sh(f"git worktree add -q '{side.root}' -b side")
    return side


def test_another_work_trees_task_is_not_this_ones_work(scratch, tmp_path):
    add_steep(shop(scratch)).run("done", 1, "-m", "x")
    assert "no_change" in worktree(scratch.commit(), tmp_path).run("done", 2, "-m", "x", status=1)


def test_what_a_rebase_brings_neither_witnesses_nor_flags(scratch):
    shop(scratch).sh("git switch -qc topic")
    scratch.change().run("done", 1, "-m", "x")
    scratch.commit().sh("git switch -q main && git rm -q tests/test_price.py")
    add_steep(scratch).commit().sh("git switch -q topic && git rebase -q main")
    assert "1 flag.\n- no_change" in scratch.run("done", 2, "-m", "x", status=1)
    scratch.write({"tea.py": scratch.read("tea.py") + "# Tidy.\n"}).run("done", 2, 3, "-m", "x")
    assert scratch.evidence() == ["checked"] * 3


@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_what_comes_from_the_trunk_is_no_breach_of_scope(scratch, how):
    scratch.plan(top="**Scope:** `out/**`").sh("git switch -qc topic && onplan start 1")
    scratch.commit().sh("git switch -q main")
    scratch.change("src/app.py").commit().sh(f"git switch -q topic && git {how} -q main")
    scratch.finish(1)
    assert "against its constraint" in scratch.change("src/app.py").run("done", 2, "-m", "x", status=1)


def test_commits_that_were_made_here_and_pushed_are_the_tasks_own(scratch):
    shop(scratch).sh("git clone -q --bare . ../origin && git remote add origin ../origin")
    add_steep(scratch).commit().sh("git push -q origin main")
    assert "done, verified" in scratch.run("done", 1, "-m", "x")


def test_a_debt_is_paid_only_where_it_was_seen(scratch, tmp_path):
    side = worktree(shop(scratch), tmp_path)
    scratch.write({"tea.py": BROKEN}).run("done", 1, "-m", "x", "--explain", "Later.")
    side.change("tea.txt").run("done", 2, "-m", "x")
    assert scratch.evidence()[:2] == ["unverified", "checked"] and scratch.status()["owed"]


def test_work_in_a_worktree_that_is_gone_is_open_again(scratch, tmp_path):
    add_steep(worktree(shop(scratch), tmp_path)).run("done", 1, "-m", "x")
    assert scratch.states()[0] == "done"
    scratch.sh("git worktree remove --force ../side && git branch -qD side")
    assert scratch.states()[0] == "pending"


@pytest.mark.parametrize(("new", "why"), [("== 5", []), ("is not None", ["--explain", "Looser."])])
def test_a_witness_that_a_later_task_rewrites_or_weakens_is_none(scratch, new, why):
    add_steep(shop(scratch)).run("done", 1, "-m", "x")
    scratch.write({"tea.py": CODE + STEEP.replace("3", "5"), "tests/test_steep.py": TEST_STEEP.replace("== 3", new)})
    scratch.run("done", 2, "-m", "x", *why)
    scratch.change().run("done", 3, "-m", "x")
    assert scratch.evidence()[0] == "checked"


def test_a_witness_that_is_gutted_after_the_end_is_flagged_on_its_task(scratch):
    add_steep(shop(scratch)).run("done", 1, "-m", "x")
    scratch.change().run("done", 2, 3, "-m", "x")
    scratch.write({"tests/test_steep.py": TEST_STEEP.replace("== 3", "or True")}).run("verify", status=1)
    assert flags(scratch) == [("test_weakened", "")] and scratch.evidence()[0] == "unverified"
    scratch.write({"tests/test_steep.py": TEST_STEEP}).run("verify")
    assert scratch.evidence()[0] == "verified"


def test_a_witness_may_move_to_another_file(scratch):
    text = "- [ ] Steep. Run `pytest tests/test_steep.py`\n- [ ] Gather the tests\n"
    add_steep(shop(scratch, {"plan.md": text})).run("done", 1, "-m", "x")
    scratch.sh("mv tests/test_steep.py tests/test_brewing.py")
    assert "complete" in scratch.run("done", 2, "-m", "x") and scratch.evidence()[0] == "verified"


def test_an_owed_test_is_not_paid_by_rewriting_it(scratch):
    red = {"tests/test_bulk.py": RED["tests/test_old.py"]}
    shop(scratch).write(red).run("done", 1, "-m", "x")
    scratch.write({"tests/test_bulk.py": red["tests/test_bulk.py"].replace("15", "20"), "tea.py": CODE + STEEP})
    assert "test_bulk was failing, and has been rewritten" in scratch.run("done", 2, "-m", "x", status=1)


def test_a_guard_that_stops_a_test_which_ran_here_is_a_flag(scratch):
    guard = "import sys, pytest\npytestmark = pytest.mark.skipif(sys.version_info >= (3, 0), reason='old')\n"
    shop(scratch).write({"tea.py": BROKEN, "tests/test_price.py": guard + TEST_PRICE})
    assert "test_price passed on this machine" in scratch.run("done", 1, "-m", "x", status=1)


def test_a_new_case_in_a_data_file_can_witness(scratch):
    test = "import json, pytest, tea\n\n\n@pytest.mark.parametrize('cups, cost', json.load(open('tests/cases.json')))\n"
    test += "def test_case(cups, cost):\n    assert tea.price(cups) == cost\n"
    shop(scratch, {"tests/test_cases.py": test, "tests/cases.json": "[[1, 2]]"})
    scratch.write({"tests/cases.json": "[[1, 2], [10, 15]]", "tea.py": CODE.replace("cups * 2", "min(cups * 2, 15)")})
    assert "done, verified" in scratch.run("done", 1, "-m", "x")


def test_a_check_that_failed_only_for_want_of_its_test_file_is_no_witness(scratch):
    shop(scratch, {"plan.md": "- [ ] More\n  **Check:** `pytest tests/test_more.py`\n"}).run("start")
    scratch.write({"tests/test_more.py": TEST_PRICE}).change("tea.txt").run("done", 1, "-m", "x")
    assert scratch.evidence() == ["checked"]


def test_a_test_that_fails_only_after_another_is_not_flaky(scratch):
    shop(scratch, {"tests/test_z.py": "import tea\n\n\ndef test_quiet():\n    assert not hasattr(tea, 'noise')\n"})
    scratch.write({"tea.py": CODE.replace("    return", "    globals()['noise'] = 1\n    return")})
    assert "test_quiet passed, and now fails" in scratch.run("done", 1, "-m", "x", status=1)


@pytest.mark.parametrize("slow", ["60", "0.01"])
def test_an_old_failure_that_a_task_named_stays_owed(scratch, slow):
    shop(scratch, {**RED, "plan.md": "- [ ] Make `test_bulk` pass\n- [ ] Rest\n"}).run("start", ONPLAN_SLOW_SUITE=slow)
    scratch.change().run("done", 1, "-m", "x")
    assert "test_bulk" in scratch.change().run("done", 2, "-m", "x", status=1)


def test_a_test_that_fails_in_a_copy_only_for_an_ignored_file_is_not_old(scratch):
    test = "import tea\n\n\ndef test_list():\n    assert tea.price(7) == int(open('list.txt').read())\n"
    shop(scratch, {".gitignore": "list.txt\n", "list.txt": "14", "tests/test_list.py": test})
    scratch.write({"tea.py": CODE.replace("cups * 2", "min(cups * 2, 10)")})
    assert "test_list" in scratch.run("done", 1, 2, 3, "-m", "x", status=1)


def test_approving_again_does_not_make_a_breakage_old(scratch):
    shop(scratch).write({"tea.py": BROKEN}).run("approve", "-y", "--advisory")
    assert "broke" in scratch.run("done", 1, "-m", "x", status=1)


def test_a_check_that_once_started_is_not_set_aside_when_it_is_broken(scratch):
    shop(scratch, {"build.sh": "echo built\n"}, "--check", "sh build.sh").run("start")
    assert "broke" in scratch.write({"build.sh": "ecko built\n"}).run("done", 1, "-m", "x", status=1)


def test_what_is_edited_while_a_check_runs_is_read_all_the_same(scratch):
    check = "**Check:** `touch ../waiting; until test -f ../go; do sleep 0.02; done`"
    shop(scratch, {"plan.md": f"- [ ] One\n  {check}\n- [ ] Two\n"})
    first = scratch.change().spawn("done", 1, "-m", "x")
    while not (scratch.root / "../waiting").exists():
        time.sleep(0.02)
    scratch.sh("rm tests/test_price.py && touch ../go")
    assert "is done" in first.communicate()[0]
    assert "test_removed" in scratch.change().run("done", 2, "-m", "x", status=1)


def test_skipping_a_task_does_not_lose_its_flag(scratch):
    add_steep(shop(scratch)).run("done", 1, 2, "-m", "x")
    scratch.sh("rm tests/test_price.py")
    scratch.run("done", 3, "-m", "x", "--explain", "Not needed.")
    scratch.run("reopen", 3)
    scratch.run("skip", 3, status=1)
    assert "test_removed" in scratch.run("verify", status=1)


def test_verify_counts_only_the_checks_that_passed(scratch):
    shop(scratch, None, "--check", "no-such-linter")
    add_steep(scratch).run("done", 1, 2, 3, "-m", "x")
    assert "1 check passed" in scratch.run("verify") and "failed" not in scratch.run("report")


def test_what_a_sandbox_failed_at_approval_is_old_only_while_it_is_stopped(scratch):
    served = "import os, tea\n\n\ndef test_served():\n    if 'CODEX_SANDBOX' in os.environ:\n"
    served += "        raise OSError('Operation not permitted')\n    assert tea.SERVED\n"
    shop(scratch, {**RED, "tests/test_served.py": served, "tea.py": CODE + "SERVED = True\n"})
    scratch.run("start", CODEX_SANDBOX="1")
    scratch.write({"tea.py": CODE + "SERVED = False\n"}).run("done", 1, "-m", "x", CODEX_SANDBOX="1")
    assert not scratch.status()["owed"]
    scratch.change().run("done", 2, "-m", "x")
    assert [each["test"] for each in scratch.status()["owed"]] == ["tests/test_served.py::test_served"]


def test_a_stated_check_falls_back_on_the_projects_own_programs(scratch):
    scratch.write({"plan.md": "- [ ] Brew\n  **Check:** `true && kettle`\n", ".gitignore": "node_modules\n"}).commit()
    scratch.run("approve", "plan.md", "-y")
    assert "already failed" not in scratch.change().run("done", 1, "-m", "x", status=1)
    scratch.write(
        {"node_modules/.bin/kettle": "#!/bin/sh\ngit --version\n", "node_modules/.bin/git": "#!/bin/sh\nexit 1\n"}
    )
    scratch.sh("chmod +x node_modules/.bin/*")
    assert "complete" in scratch.run("done", 1, "-m", "x")
