"""Nothing is called verified, checked or complete that is not, and the verdict follows the facts."""

import json

import pytest

from onplan.core import facts
from onplan.core.errors import IllegalTransitionError
from tests.workflow.test_meaning import SUITE, plan

CHECK = "- **Check:** `sh suite.sh`"
COUNTED = "- **Check:** `echo run >> ../runs; sh suite.sh`"


def approved(scratch, text, files=SUITE, *options):
    scratch.write({**files, "plan.md": text}).commit().run("approve", "plan.md", "-y", *options)
    return scratch


def ripen(scratch, task=1, **options):
    scratch.run("start", task, **options)
    return scratch.write({"fruit.txt": "ripe\n"}).run("done", task, "-m", "Ripened it.", **options)


def runs(scratch):
    return scratch.read("../runs").count("run")


def test_the_three_kinds_of_evidence(scratch):
    approved(scratch, plan(CHECK, CHECK, "", ""))
    assert "done, verified: `sh suite.sh` fails without its change" in ripen(scratch)
    scratch.run("start", 2)
    assert "done, checked" in scratch.change().run("done", 2, "-m", "x")
    assert "unverified: it has no check" in scratch.change().run("done", 3, "-m", "x")
    tasks = scratch.status()["tasks"]
    assert [task["evidence"] for task in tasks] == ["verified", "checked", "unverified", None]
    assert [task["verified"] for task in tasks] == [True, False, False, False]
    assert {(task["review"], *task["flags"]) for task in tasks} == {(None,)}


def test_a_refusal_on_the_starting_code_is_a_recorded_run(scratch):
    approved(scratch, plan(CHECK)).run("done", 1, "-m", "x", status=1)
    scratch.write({"fruit.txt": "ripe\n"}).run("done", 1)
    assert scratch.evidence() == ["verified"]


def test_editing_the_script_that_decides_is_no_witness(scratch):
    approved(scratch, plan(CHECK)).run("start")
    scratch.write({"suite.sh": "true\n"}).run("done", 1, "-m", "x")
    assert scratch.evidence() == ["checked"]


def test_breaking_the_code_before_the_start_is_no_witness(scratch):
    approved(scratch, plan(CHECK), {**SUITE, "fruit.txt": "ripe\n"}).write({"fruit.txt": "spoilt\n"})
    ripen(scratch.change())
    assert scratch.evidence() == ["checked"]


def test_a_check_that_could_not_start_is_no_witness(scratch):
    approved(scratch, plan("- **Check:** `./tool`"), {}).run("start")
    scratch.write({"tool": "#!/bin/sh\n"}).sh("chmod +x tool")
    scratch.run("done", 1, "-m", "x")
    assert scratch.evidence() == ["checked"]


def test_a_witness_serves_one_task(scratch):
    approved(scratch, plan(CHECK, f"{CHECK}\n- **DependsOn:** none")).run("start", 2)
    ripen(scratch)
    scratch.change().run("done", 2, "-m", "x")
    assert scratch.evidence() == ["verified", "checked"]


def test_verify_withdraws_verified_and_gives_it_back(scratch):
    ripen(approved(scratch, plan(CHECK)))
    assert scratch.run("verify").startswith("Verified")
    scratch.write({"fruit.txt": "rotten\n"}).run("verify", status=1)
    assert scratch.evidence() == ["unverified"] and "✅" not in scratch.run("report")
    scratch.write({"fruit.txt": "ripe\n"}).run("verify")
    assert scratch.evidence() == ["verified"]


def test_verify_says_verified_only_of_what_was(scratch):
    approved(scratch, plan(CHECK)).write({"fruit.txt": "ripe\n"}).run("done", 1, "-m", "x")
    assert "Verified" not in (said := scratch.run("verify")) and "0 verified, 1 checked" in said


def test_verify_fails_on_the_agents_word_alone(scratch):
    approved(scratch, plan("")).change().run("done", 1, "-m", "x")
    assert "nothing but the agent's word" in scratch.run("verify", status=1)


def test_a_waived_task_is_unverified_whatever_else_passes(scratch):
    approved(scratch, plan(CHECK, top="**Check:** `test -f fruit.txt`")).change().run("done", 1, "-m", "x", status=1)
    scratch.run("accept", 1)
    assert json.loads(scratch.run("verify", "--json"))["unverified"] == ["1"]


def test_skipping_every_task_spares_no_check_of_the_plan(scratch):
    approved(scratch, plan("", top="**Check:** `sh suite.sh`")).run("skip", 1, status=1)
    assert "sh suite.sh" in scratch.run("verify", status=1)


def test_a_dropped_check_is_said_to_be_dropped(scratch):
    approved(scratch, plan(CHECK), SUITE, "--drop", "1")
    assert "its checks were dropped" in scratch.change().run("done", 1, "-m", "x")


@pytest.mark.parametrize("words", ["I must look again", "at closing, check `sh suite.sh` exited 1"])
def test_an_agents_words_waive_nothing(scratch, words):
    ripen(approved(scratch, plan(CHECK, "")))
    scratch.write({"fruit.txt": "rotten\n"}).run("reopen", 1, "-m", words, session="s1")
    assert "waived" not in scratch.run("accept", 1)
    assert "open again" in scratch.change().run("done", 2, "-m", "x", status=1)


def test_the_last_word_is_told_once_in_the_host_and_on_the_terminal(scratch):
    approved(scratch, plan(CHECK, ""))
    ripen(scratch, session="s1")
    said = scratch.run("done", 2, "-m", "x", "--explain", "It was ripe already.", session="s1")
    told = scratch.hook("Stop")["systemMessage"]
    for text in (said, told, scratch.run("status")):
        assert "1 verified, 0 checked, 1 unverified" in text and "1 file changed" in text
        assert "no_change" in text and "It was ripe already." in text
    assert scratch.hook("Stop") == {} and "stop" not in scratch.read(".onplan/watch")


# Closing


def test_a_pass_is_reused_while_the_code_is_unchanged(scratch):
    approved(scratch, plan(COUNTED, COUNTED))
    ripen(scratch)
    scratch.run("start", 2)
    assert "complete" in scratch.run("done", 2, "-m", "x", "--explain", "Task 1 did it.")
    assert runs(scratch) == 3  # twice at the first start, since one failure may be chance, and at the first done
    scratch.run("verify")
    assert runs(scratch) == 4


def test_one_flake_at_closing_reopens_nothing(scratch):
    flaky = "- **Check:** `sh flaky.sh`"
    approved(scratch, plan(flaky, ""), {"flaky.sh": "if [ -f ../outage ]; then rm ../outage; exit 1; fi\n"})
    scratch.change().run("done", 1, "-m", "x")
    assert "complete" in scratch.write({"../outage": ""}).change().run("done", 2, "-m", "x")


def test_a_shared_check_that_fails_is_owed_by_the_plan_and_holds_a_stop(scratch):
    approved(scratch, plan(CHECK, CHECK, ""))
    ripen(scratch, session="s1")
    scratch.change().run("done", 2, "-m", "x", session="s1")
    scratch.change().write({"fruit.txt": "rotten\n"}).run("done", 3, "-m", "x", session="s1", status=1)
    assert scratch.states() == ["done"] * 3 and scratch.evidence() == ["unverified"] * 3
    assert scratch.status()["owed"] == [{"check": "sh suite.sh", "test": ""}] and "sh suite.sh" in scratch.stop()
    scratch.run("accept", session="s1", status=1)
    assert "complete" in scratch.write({"fruit.txt": "ripe\n"}).run("done", 1, session="s1")
    assert scratch.evidence() == ["verified", "checked", "unverified"]


def test_a_person_waives_what_the_plan_owes(scratch):
    approved(scratch, plan("", top="**Check:** `sh suite.sh`")).change().run("done", 1, "-m", "x", status=1)
    assert "complete" in scratch.run("accept", "-m", "The suite is wrong.")
    assert scratch.evidence() == ["unverified"] and "The suite is wrong." in scratch.run("report")
    assert "A person waived `sh suite.sh`" in scratch.run("verify", status=1)


def test_waiving_a_shared_check_leaves_those_that_have_it_unverified(scratch):
    ripen(approved(scratch, plan(CHECK, CHECK, "- **Check:** `test -f work.txt`")))
    scratch.change().run("done", 2, "-m", "x")
    scratch.change().write({"fruit.txt": "rotten\n"}).run("done", 3, "-m", "x", status=1)
    scratch.run("accept")
    assert scratch.evidence() == ["unverified", "unverified", "checked"]


def test_one_chance_failure_at_the_start_is_no_witness(scratch):
    approved(scratch, plan("- **Check:** `test -f ../warm || ! touch ../warm`"), {}).run("start")
    scratch.change().run("done", 1, "-m", "x")
    assert scratch.evidence() == ["checked"]


def test_a_red_step_is_not_run_again_but_a_search_is(scratch):
    approved(scratch, plan("- **Check:** `! sh suite.sh`", "- **Check:** `! grep -q worm fruit.txt`", CHECK, ""))
    for task in (1, 2):
        scratch.change().run("done", task, "-m", "x")
    ripen(scratch, 3)
    said = scratch.write({"fruit.txt": "ripe\nworm\n"}).run("done", 4, "-m", "x", status=1)
    assert "task 2 is open again" in said and scratch.states()[0] == "done"


def test_closing_judges_the_code_that_its_own_checks_leave(scratch):
    approved(scratch, plan(CHECK, "", top="**Check:** `cp basket.txt fruit.txt`"), {**SUITE, "basket.txt": "ripe\n"})
    ripen(scratch)
    assert "task 1 is open again" in scratch.write({"basket.txt": "rotten\n"}).run("done", 2, "-m", "x", status=1)


def test_a_change_in_a_submodule_that_git_keeps_quiet_about_makes_passes_stale(scratch):
    scratch.write({"../lib/fruit.txt": "ripe\n"}).sh("cd ../lib && git init -q && git add . && git commit -qm lib")
    scratch.sh("git -c protocol.file.allow=always submodule add -q ../lib lib")
    scratch.sh("git config -f .gitmodules submodule.lib.ignore dirty")
    approved(scratch, plan("- **Check:** `grep -qx ripe lib/fruit.txt`", ""), {})
    scratch.change().run("done", 1, "-m", "x")
    assert "open again" in scratch.write({"lib/fruit.txt": "rotten\n"}).run("done", 2, "-m", "x", status=1)


def test_a_run_that_skips_its_tests_takes_verified_away(scratch):
    test = "import os, pytest\n\n@pytest.mark.skipif(not os.path.exists('crate'), reason='')\n"
    test += "def test_fruit():\n    assert open('fruit.txt').read() == 'ripe\\n'\n"
    check = "- **Check:** `pytest -q`"
    approved(scratch, plan(check, check), {"fruit.txt": "green\n", "crate": "", "test_fruit.py": test})
    ripen(scratch)
    assert scratch.evidence()[0] == "verified"
    scratch.sh("rm crate")
    assert "ran no test" in scratch.run("done", 2, "-m", "x", status=1)
    assert scratch.evidence()[0] != "verified"


# The ledger


@pytest.mark.parametrize("fact", [facts.Started(holder="a"), facts.Done(), facts.Skipped(), facts.Unparked()])
def test_an_illegal_transition_is_an_error(app, fact):
    app.finish(1)
    with app.project() as project, pytest.raises(IllegalTransitionError):
        project.record("task_plan", fact, "1")
    app.run("report")


def test_the_ledger_does_not_grow_with_the_untracked_tree(scratch):
    def stored():
        with scratch.project() as project:
            tables = {"events": "data", "blobs": "body", "memos": "value"}
            return sum(project.ledger.db.run(f"SELECT total(length({b})) FROM {a}")[0][0] for a, b in tables.items())

    scratch.plan().write({f"data/{n}.txt": str(n) for n in range(2000)}).run("approve", "--yes")
    scratch.prove(1)
    before = stored()
    scratch.prove(2)
    assert stored() - before < 5000
