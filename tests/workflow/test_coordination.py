"""Claims, leases, owners, worktrees and scope."""

import os
import subprocess
import time

import pytest

from tests.support import Scratch

PARALLEL = {n: ["**DependsOn:** none"] for n in range(1, 17)}
DOCS_ONLY = {1: ["**Scope:** `out/**`, `docs/**`", "**Forbid:** `docs/api/**`"]}


def statuses(processes):
    return [process.communicate() and process.returncode for process in processes]


def test_of_sixteen_simultaneous_starts_one_wins(app):
    racers = [app.spawn("start", "1", session=f"s{n}", ONPLAN_AGENT="same-name") for n in range(16)]
    assert sorted(statuses(racers)) == [0] + [1] * 15


def test_sixteen_simultaneous_dones_all_reach_ledger_and_file(scratch):
    scratch.plan(16, fields=PARALLEL).work(*PARALLEL)
    assert statuses([scratch.spawn("done", n, "-m", "x", ONPLAN_AGENT=f"a{n}") for n in PARALLEL]) == [0] * 16
    assert scratch.read("task_plan.md").count("**Status:** complete") == len(scratch.log("done")) == 16
    assert (scratch.status()["state"], len(scratch.log("completed"))) == ("complete", 1)
    scratch.run("verify")


def test_bare_starts_share_out_the_ready_queue(scratch):
    scratch.plan(5, fields={**PARALLEL, 5: ["**DependsOn:** 1"]})
    assert sorted(statuses([scratch.spawn("start", ONPLAN_AGENT=f"a{n}") for n in range(5)])) == [0, 0, 0, 0, 1]
    assert len({task["holder"] for task in scratch.status()["tasks"][:4]}) == 4


def test_a_dead_owners_claim_expires_and_its_late_done_is_refused(app):
    app.work(1)
    app.run("start", "1", ONPLAN_AGENT="first", ONPLAN_LEASE="0")
    app.run("start", "1", ONPLAN_AGENT="second")
    assert "BLOCKED:TRANSIENT" in app.run("done", "1", "-m", "late", ONPLAN_AGENT="first", status=1)
    app.run("done", "1", "-m", "x", ONPLAN_AGENT="second")


def test_a_claim_lasts_exactly_as_long_as_its_hosts_process(app):
    with subprocess.Popen(["sleep", "300"]) as host:
        app.run("start", "1", session="slow", CLAUDE_PID=str(host.pid), ONPLAN_LEASE="0")
        app.run("start", "1", session="eager", status=1)
        host.kill()
    app.run("start", "1", session="eager")


def test_tool_calls_renew_a_lease(app):
    app.run("start", "1", session="slow")
    with app.project() as project:
        project.ledger.set_memo("lease:slow", {**project.ledger.memo("lease:slow"), "at": 0})
    app.before("Bash", "slow", command="make")
    app.run("start", "1", session="eager", status=1)


def test_sessions_that_are_gone_do_not_pile_up_in_the_watch(app):
    for n in range(4):
        app.run("start", "1", session=f"session{n}", ONPLAN_LEASE="0")
    assert app.read(".onplan/watch").count("beat") == 1


def test_a_long_check_keeps_its_claim(scratch):
    scratch.write({"plan.md": "### Phase 1: A\n**Check:** `touch ../in; until test -f ../go; do sleep 0.05; done`\n"})
    scratch.run("approve", "plan.md", "--yes")
    slow = scratch.change().spawn("done", "1", "-m", "x", ONPLAN_AGENT="slow", ONPLAN_LEASE="0")
    while not (scratch.root / "../in").exists():
        time.sleep(0.02)
    scratch.run("start", "1", ONPLAN_AGENT="eager", status=1)
    scratch.write({"../go": ""})
    assert statuses([slow]) == [0]


def test_two_sub_agents_cannot_share_a_task_until_the_first_ends(app):
    app.agent_sh("onplan start 1", agent="a1")
    assert "claimed by" in app.agent_sh("! onplan start 1 2>&1", agent="a2")
    app.hook("SubagentStop", agent_id="a1")
    app.agent_sh("onplan start 1", agent="a2")


def test_only_the_owner_may_claim(scratch):
    scratch.plan(fields={1: ["**Owner:** importer"]})
    assert "Owner importer" in scratch.run("start", "1", ONPLAN_AGENT="exporter", status=1)
    assert scratch.status(ONPLAN_AGENT="exporter")["next"] is None
    scratch.finish(1, ONPLAN_AGENT="importer")


def test_linked_worktrees_share_one_ledger(app, tmp_path):
    other = Scratch(tmp_path, name="a tree é", git=False)
    app.sh(f"git worktree add -q '{other.root}' -b side")
    other.finish(1, session="s1")
    assert not (other.root / ".onplan").exists() and not (app.root / "out/1.txt").exists()
    assert app.states() == other.states("task_plan.md") == ["done", "pending", "pending"]
    assert "Task 2" in other.stop()


@pytest.mark.parametrize(
    ("change", "stray"),
    [
        ("echo b >> src/app.py", "src/app.py"),
        ("touch 'new \"é\".py' && git add -A && git commit -qm x", "é"),
        ("mkdir docs && git mv src/app.py docs/app.py && git commit -qm x", "src/app.py"),
        ("mkdir -p docs/api && touch docs/api/a.md", "docs/api/a.md"),
        ("chmod +x src/app.py", "src/app.py"),
    ],
)
def test_a_first_violation_is_refused_and_a_second_blocks(scratch, change, stray):
    scratch.plan(fields=DOCS_ONLY).run("start", "1", session="s1")
    scratch.work(1)
    scratch.sh(change)
    first = scratch.run("done", "1", "-m", "x", session="s1", status=1)
    assert stray in first and "change only out/**, docs/**" in first and "BLOCKED" not in first
    scratch.run("start", "1", session="s1")  # starting again hides nothing
    assert "BLOCKED:PERSISTENT" in scratch.run("done", "1", "-m", "x", session="s1", status=1)
    assert (scratch.states()[0], scratch.stop()) == ("blocked", "")
    scratch.run("reopen", "1", session="s1", status=1)
    scratch.run("accept", "1")
    scratch.finish(1, session="s1")


def test_undoing_a_violation_clears_it(scratch):
    scratch.plan(fields=DOCS_ONLY).work(1)
    scratch.write({"src/app.py": "b\n"}).commit()
    scratch.run("done", "1", "-m", "x", status=1)
    scratch.write({"src/app.py": "a = 1\n"}).finish(1)
    assert scratch.log("done")[0]["data"]["files"] == ["out/1.txt"]


def test_earlier_changes_planning_files_and_check_droppings_are_in_no_scope(scratch):
    scratch.plan(fields={1: [*DOCS_ONLY[1], "**Check:** `date +%N > dropping; test -f docs/a`"]})
    scratch.write({"src/app.py": "before the start\n"}).run("start", "1")
    scratch.write({"findings.md": "x", "out/1.txt": "ok\n"})
    assert "exited 1" in scratch.run("done", "1", "-m", "x", status=1)
    scratch.write({"docs/a": ""}).sh("git commit -qam 'the earlier change too'")
    scratch.finish(1)


def test_accepting_a_first_violation_allows_the_change_and_no_more(scratch):
    scratch.plan(fields=DOCS_ONLY).write({"src/app.py": "b\n"})
    scratch.run("done", "1", "-m", "x", session="s1", status=1)
    scratch.run("accept", "1")
    assert "exited 2" in scratch.run("done", "1", "-m", "x", session="s1", status=1)


def test_what_a_person_did_is_in_no_tasks_scope(scratch):
    scratch.plan(fields={2: DOCS_ONLY[1]}).write({"src/app.py": "task 1's change\n"})
    scratch.run("done", "1", "-m", "x", session="s1", status=1)
    scratch.run("accept", "1")
    scratch.write({"checks/2.sh": "true\n"}).run("approve", "--yes")
    scratch.run("install", "--host", "claude")
    scratch.finish(2, session="s1")


def test_a_persons_refused_done_claims_nothing(app):
    app.run("done", "1", "-m", "Does it pass?", status=1)
    app.finish(1, session="s1")


def test_a_claim_follows_its_session_into_a_new_process(app):
    with subprocess.Popen(["sleep", "300"]) as first:
        app.run("start", "1", session="s1", CLAUDE_PID=str(first.pid))
        first.kill()
    app.hook("SessionStart", source="resume", env={"CLAUDE_PID": str(os.getpid())})
    app.run("start", "1", session="eager", status=1)


def test_each_worktree_may_have_a_plan_of_its_own_under_one_name(app, tmp_path):
    other = Scratch(tmp_path, name="other", git=False)
    app.sh(f"git worktree add -q '{other.root}' -b side")
    other.write({"task_plan.md": "### Phase 1: Paint\n- **Status:** pending\n"})
    assert not other.status()["approved"]
    other.run("approve", "task_plan.md", "--yes")
    other.change().run("done", "1", "-m", "Painted.")
    assert (other.states(), app.states()) == (["done"], ["pending"] * 3)


def test_a_worktrees_copy_of_the_plan_can_be_ticked_and_amended(app, tmp_path):
    other = Scratch(tmp_path, name="other", git=False)
    app.sh(f"git worktree add -q '{other.root}' -b side")
    other.agent_sh("sed -i '0,/pending/s//complete/' task_plan.md")
    assert other.stop()
    other.write({"task_plan.md": other.read("task_plan.md") + "### Phase 4: More\n"})
    assert "added task 4" in other.run("approve", "task_plan.md", "--yes")


def test_resuming_spares_a_live_session_while_there_is_other_work(scratch):
    scratch.plan(fields=PARALLEL).run("start", "1", session="s1", CLAUDE_PID=str(os.getpid()))
    scratch.run("resume", session="s2")
    assert scratch.status()["tasks"][0]["holder"] == "s1" and scratch.stop("s1")


@pytest.mark.parametrize("takeover", [["start", "1"], ["resume"]])
def test_a_takeover_does_not_hide_what_the_first_agent_changed(scratch, takeover):
    scratch.plan(fields=DOCS_ONLY).run("start", "1", session="first", ONPLAN_LEASE="0")
    scratch.write({"src/app.py": "b\n"}).run(*takeover, session="second")
    scratch.work(1)
    assert "src/app.py" in scratch.run("done", "1", "-m", "x", session="second", status=1)


def test_the_whole_plans_forbid_binds_every_task(scratch):
    scratch.plan(top="**Forbid:** `src/**`", fields={2: ["**Forbid:** `docs/**`"]}).finish(1)
    scratch.write({"src/app.py": "b\n"}).work(2)
    assert "src/app.py" in scratch.run("done", "2", "-m", "x", status=1)


def test_the_whole_plans_review_holds_every_task(scratch):
    scratch.plan(2, top="**Review:** required", fields=PARALLEL).finish(1, 2)
    assert scratch.states() == ["pending_verification"] * 2
