"""A plan knows its branch and its work."""

import pytest

from tests.support import Scratch, context, phase_plan


def on_its_own_branch(scratch):
    scratch.write({"README.md": "Kettles.\n"}).commit().sh("git switch -qc kettle")
    scratch.plan().finish(1, session="s1")
    return scratch.commit()


def test_on_a_branch_without_its_work_nobody_is_held(scratch):
    on_its_own_branch(scratch).sh("git switch -q main")
    reply = scratch.hook("Stop")
    assert "reason" not in reply and "kettle" in reply["systemMessage"]
    assert "git switch kettle" in context(scratch.hook("UserPromptSubmit", prompt="continue"))
    assert "git switch kettle" in scratch.run("next") and not scratch.status()["needs"]
    assert not (scratch.root / "task_plan.md").exists()
    scratch.sh("git switch -q kettle")
    scratch.prompt("continue")
    assert "Task 2" in scratch.stop()


def test_a_branch_that_has_the_work_has_the_plan(scratch):
    on_its_own_branch(scratch).sh("git switch -qc kettle-2")
    assert "Task 2" in scratch.stop()


def test_each_task_may_have_a_branch_of_its_own(app):
    for task in (1, 2):
        app.sh(f"git switch -qc part-{task} main")
        if task == 2:
            assert "lives on the branch part-1" in app.run("done", task, "-m", "x", session="s1", status=1)
        app.prove(task, session="s1")
        app.commit()
    assert "work of task 1 is on part-1" in app.run("verify", status=1) and app.evidence()[0] == "verified"
    assert app.states() == ["done", "done", "pending"] and "Task 3" in app.stop()


def scattered(scratch):
    scratch.plan(2)
    for task in (1, 2):
        scratch.sh(f"git switch -qc part-{task} main")
        scratch.run("start", task, session="s1")
        scratch.work(task)
        said = scratch.run("done", task, "-m", "x", session="s1")
        scratch.sh("git add out && git commit -qm work")
    assert "cannot complete here, since the work of task 1 is on part-1" in said
    return scratch


def test_a_plan_completes_only_where_all_its_work_is(scratch):
    assert scattered(scratch).status()["state"] == "waiting_user"
    reply = scratch.hook("Stop")
    assert "reason" not in reply and "part-1" in reply["systemMessage"]
    scratch.sh("git merge -q part-1")
    assert "closing checks" in scratch.stop() and "The plan is complete" in scratch.run("done", session="s1")


@pytest.mark.parametrize("task", [(), (1,)])
def test_a_person_may_complete_a_plan_whose_work_is_on_several_branches(scratch, task):
    assert [need["kind"] for need in scattered(scratch).status()["needs"]] == ["elsewhere"]
    said = scratch.run("accept", *task)
    assert "The plan is complete" in said and "waived merging the work of task 1" in said


def test_work_that_a_later_task_removes_is_not_awaited_from_the_branch_before(scratch):
    scratch.write({"plan.md": "- [ ] Write a draft\n- [ ] Delete the draft\n"}).commit().run("approve", "plan.md", "-y")
    scratch.change("draft.txt").run("done", 1, "-m", "x")
    scratch.commit().sh("git switch -qc tidy && onplan start 2 && rm draft.txt")
    assert "The plan is complete" in scratch.change().run("done", 2, "-m", "x")


def test_a_session_is_not_held_to_work_that_another_does_in_a_worktree(app, tmp_path):
    app.run("resume", session="s1")
    side = Scratch(tmp_path, name="side", git=False)
    app.sh("git worktree add -q ../side -b side")
    side.finish(1, session="s2")
    reply = app.hook("Stop")
    assert "reason" not in reply and "goes on at side" in reply["systemMessage"]
    assert "Task 2" in side.stop("s2")


@pytest.mark.parametrize("branch", ["git switch -qc teapot main", "true"], ids=["another branch", "same branch"])
def test_another_plan_at_the_same_path_inherits_nothing_and_takes_nothing(scratch, branch):
    on_its_own_branch(scratch).sh(branch)
    scratch.write({"task_plan.md": phase_plan(top="").replace("kettle", "teapot")}).run("approve", "task_plan.md", "-y")
    assert scratch.states() == ["pending"] * 3
    scratch.sh("git checkout -qf kettle")
    scratch.run("approve", "task_plan.md", "-y")
    assert scratch.states() == ["done", "pending", "pending"]


def test_a_new_goal_is_an_amendment(app):
    app.finish(1)
    app.edit("task_plan.md", "blue kettle", "red kettle")
    app.run("approve", "-y")
    assert app.states()[0] == "done"


@pytest.mark.parametrize(
    "away", ["git reset -q --hard && git clean -qfd", "rm out/1.txt"], ids=["tick too", "tick kept"]
)
def test_a_task_whose_change_was_thrown_away_is_open_again(app, away):
    app.finish(1, session="s1")
    app.sh(away)
    assert app.states()[0] == "pending" and "thrown away" in app.run("next") and "Task 1" in app.stop()
    app.finish(1, session="s1")
    assert app.states()[0] == "done"


def test_work_that_comes_back_from_the_stash_is_done_again(app):
    app.prove(1)
    app.sh("git stash -qu")
    assert app.states()[0] == "pending"
    app.sh("git stash pop -q")
    assert app.evidence()[0] == "verified"


@pytest.mark.parametrize(
    ("title", "work"),
    [
        ("Delete the draft", "rm draft.txt"),
        ("Publish", "mv draft.txt final.txt"),
        ("Rename it", "rm draft.txt; date > b"),
    ],
)
def test_a_later_task_may_take_an_earlier_ones_files_away(scratch, title, work):
    scratch.write({"plan.md": f"- [ ] Write a draft\n- [ ] {title}\n- [ ] Rest\n"}).commit()
    scratch.run("approve", "plan.md", "-y")
    scratch.change("draft.txt").run("done", 1, "-m", "x")
    scratch.sh(work)
    scratch.run("done", 2, "-m", "x")
    assert scratch.states() == ["done", "done", "pending"]


def test_a_new_file_does_not_make_up_for_work_that_was_thrown_away(app):
    app.finish(1)
    app.sh("rm out/1.txt")
    app.write({"out/2.txt": "part 2\nok\n"}).run("done", 2, "-m", "x")
    assert app.states() == ["pending", "done", "pending"]


@pytest.mark.parametrize("explained", [(), ("--explain", "It broke the lid.")])
def test_a_task_may_be_mended_by_undoing_the_one_that_broke_it(scratch, explained):
    plan = "- [ ] Fit a lid\n  **Check:** `test -f lid && ! test -f dent`\n- [ ] Test it hard\n"
    scratch.write({"plan.md": plan}).commit().run("approve", "plan.md", "-y")
    scratch.change("lid").run("done", 1, "-m", "x")
    scratch.change("dent").run("done", 2, "-m", "x", status=1)
    scratch.sh("rm dent")
    said = scratch.run("done", 1, "-m", "x", *explained)
    assert scratch.states() == ["done", "done" if explained else "pending"]
    assert ("undone to mend task 1" in said and "It broke the lid." in said) == bool(explained)


def test_a_task_whose_change_was_rightly_undone_can_be_finished_again(scratch):
    scratch.write({"plan.md": "- [ ] Add a debug print\n- [ ] Rest\n"}).commit().run("approve", "plan.md", "-y")
    scratch.change().run("done", 1, "-m", "x")
    scratch.sh("rm work.txt")
    scratch.run("done", 1, "-m", "x", "--explain", "It has served.")
    assert scratch.states() == ["done", "pending"]


def test_a_session_may_take_up_the_plan_of_the_branch_that_it_is_on(scratch):
    on_its_own_branch(scratch).sh("git switch -qc teapot main")
    scratch.write({"task_plan.md": "# Teapot\n\n- [ ] Glaze it\n"}).run("approve", "task_plan.md", "-y")
    assert "complete" in scratch.change().run("done", 1, "-m", "x", session="s1")


def test_a_plan_does_not_close_over_work_that_went_with_a_runs_branch(scratch):
    scratch.write({"plan.md": "- [ ] Fit a lid\n- [ ] Paint it\n"}).commit()
    scratch.run("approve", "plan.md", "-y", "--until", 1)
    scratch.spawn("run", "--agent-cmd", "date > lid; echo Done.").communicate()
    scratch.sh("git branch -qD onplan/plan")
    assert "task 1 is open again" in scratch.change().run("done", 2, "-m", "x", status=1)
    assert scratch.states() == ["pending", "done"]
    assert "The plan is complete" in scratch.change("lid").run("done", 1, "-m", "x")


@pytest.mark.parametrize(
    "between",
    [
        "git switch -q main && git merge -q --squash lid && git commit -qm lid",
        "git branch next && git commit -q --allow-empty -m later && git switch -q next",
    ],
)
def test_work_that_a_later_task_renames_is_not_missed_on_another_branch(scratch, between):
    scratch.write({"plan.md": "- [ ] Write a draft\n- [ ] Rename the draft\n"}).commit().run("approve", "plan.md", "-y")
    scratch.sh("git switch -qc lid")
    scratch.change("draft").run("done", 1, "-m", "x")
    scratch.commit().sh(between)
    scratch.run("start", 2)
    scratch.sh("git mv draft final")
    assert "The plan is complete" in scratch.run("done", 2, "-m", "x")


def test_work_in_a_worktree_is_progress_though_the_hooks_fire_in_the_checkout(app, tmp_path):
    side = Scratch(tmp_path, name="side", git=False)
    app.sh("git worktree add -q ../side -b side")
    side.run("start", 1, session="s1")
    for _ in range(4):
        app.before("Bash", command="make")
        assert side.change() and app.stop()


def three_edits_of_one_file(scratch):
    scratch.write({"plan.md": "- [ ] Set a\n- [ ] Set b\n- [ ] Set c\n", "m.py": "a = 0\n\n\nb = 0\n\n\nc = 0\n"})
    scratch.commit().run("approve", "plan.md", "-y")
    return scratch


def edit(scratch, task, script):
    scratch.run("start", task)
    scratch.sh(f"sed -i.old '{script}' m.py && rm m.py.old")
    said = scratch.run("done", task, "-m", "x")
    scratch.commit()
    return said


@pytest.mark.parametrize("script", ["s/b = 0/b = 1/", "s/b = 0/&\\\nmore = True/"], ids=["changed", "added"])
def test_work_on_another_branch_is_missed_though_its_file_has_changed_here(scratch, tmp_path, script):
    edit(three_edits_of_one_file(scratch), 1, "s/a = 0/a = 1/")
    side = Scratch(tmp_path, name="side", git=False)
    scratch.sh("git worktree add -q ../side -b side")
    edit(side, 2, script)
    assert "the work of task 2 is on side" in edit(scratch, 3, "s/c = 0/c = 1/")
    scratch.sh("git merge -q -X ours side -m merged")
    assert "The plan is complete" in scratch.run("done")


@pytest.mark.parametrize("is_started", [True, False])
def test_a_reverted_task_is_open_again_though_the_line_beside_it_has_changed_since(scratch, is_started):
    edit(three_edits_of_one_file(scratch), 1, "s/a = 0/a = 1/")
    edit(scratch, 2, "s/b = 0/b = 1/")
    scratch.sh("git revert -X ours --no-edit HEAD~1" + "; onplan start 3" * is_started)
    scratch.change("README.md").run("done", 3, "-m", "x")
    assert scratch.states() == ["pending", "done", "done"]
    assert "nothing has changed" in scratch.run("done", 1, "-m", "x", status=1)
    assert "The plan is complete" in edit(scratch, 1, "s/a = 0/a = 1/")


def test_a_later_task_may_rewrite_an_earlier_ones_lines(scratch):
    edit(three_edits_of_one_file(scratch), 1, "s/a = 0/a = 1/")
    edit(scratch, 2, "s/b = 0/b = 1/")
    assert "The plan is complete" in edit(scratch, 3, "s/c = 0/c = 1/; s/a = 1/a = 2/")


@pytest.mark.parametrize("merge", ["git merge -q lid", "git merge -q --squash lid && git commit -qm lid"])
def test_merged_work_that_a_person_rewrites_stays_done(scratch, merge):
    three_edits_of_one_file(scratch).sh("git switch -qc lid")
    edit(scratch, 1, "s/a = 0/&\\\nmore='x'/")
    scratch.sh(f"git switch -q main && {merge}")
    scratch.write({"m.py": (scratch.root / "m.py").read_text().replace("more=", "MORE = ")}).commit()
    edit(scratch, 2, "s/b = 0/b = 1/")
    assert "The plan is complete" in edit(scratch, 3, "s/c = 0/c = 1/")


def test_a_line_that_only_starts_like_the_old_one_undoes_nothing(scratch):
    edit(three_edits_of_one_file(scratch), 1, "s/a = 0/a = 1/")
    scratch.write({"m.py": "a = 0.5\n"})
    assert scratch.states()[0] == "done"


def test_work_that_was_lost_long_ago_can_be_done_again(scratch):
    scratch.write({"plan.md": "".join(f"- [ ] Make part {n}\n" for n in range(1, 24))}).commit()
    scratch.run("approve", "plan.md", "-y")
    scratch.change("first").run("done", 1, "-m", "x")
    scratch.change("most").run("done", *range(2, 23), "-m", "x")
    scratch.sh("rm first")
    assert "The plan is complete" not in scratch.write({"last": "x"}).run("done", 23, "-m", "x")
    assert scratch.states()[0] == "pending"
    assert "The plan is complete" in scratch.change("first").run("done", 1, "-m", "x")


def test_undoing_only_the_layout_of_a_change_undoes_nothing(scratch):
    names = "".join(f"name{n} = 'x'\n" for n in range(9))
    scratch.write({"plan.md": "- [ ] Add one\n- [ ] Add two\n", "m.py": names}).commit().run("approve", "plan.md", "-y")
    scratch.write({"m.py": names.replace("'", '"') + 'one = "x"\n'}).run("done", 1, "-m", "x")
    scratch.write({"m.py": names + "one = 'x'\n"})
    assert scratch.states()[0] == "done"
