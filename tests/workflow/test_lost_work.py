"""Work that is thrown away is missed, though others edit its file. Work that is moved or rewritten is not."""

import json

import pytest

from tests.support import Scratch

MODULE = '"""Jobs."""\n\nLIMIT = 1\n\n\ndef first():\n    return 1\n\n\ndef last():\n    pass\n'
COUNT = "\n\ndef job_count(tag=None):\n    found = scheduler.get_jobs(tag)\n    return len(found)\n"
OTHER = "\n\ndef job_names():\n    return [job.name for job in everything]\n"


def planned(scratch, second="Tidy the module"):
    plan = f"- [ ] Add a job_count helper\n- [ ] {second}\n- [ ] Mention it in the README\n"
    scratch.write({"plan.md": plan, "m.py": MODULE}).commit().run("approve", "plan.md", "-y")
    return scratch


def counted(scratch, second="Tidy the module"):
    planned(scratch, second).write({"m.py": MODULE + COUNT}).run("done", 1, "-m", "x")
    return scratch


def save(scratch):
    scratch.sh("git add -A -- . ':!plan.md' && git commit -qm work")
    return scratch


def tidy(scratch):
    scratch.edit("m.py", "LIMIT = 1", "LIMIT = 2")
    return scratch.run("done", 2, "-m", "x")


@pytest.mark.parametrize("title", ["Tidy the module", "Replace the wording of the intro"])
@pytest.mark.parametrize("loss", ["git checkout m.py; onplan start 2", "onplan start 2; git stash -q -- m.py"])
def test_an_addition_is_missed_though_the_next_task_edits_its_file(scratch, loss, title):
    counted(scratch, title).sh(loss)
    assert "Task 1 is open again" in tidy(scratch) and scratch.states() == ["pending", "done", "pending"]


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize("is_file_edited", [True, False])
def test_an_old_line_that_comes_back_during_a_task_is_no_rewording(scratch, is_committed, is_file_edited):
    planned(scratch).edit("m.py", "def last():", "def last(count=0):")
    scratch.run("done", 1, "-m", "x")
    (save(scratch) if is_committed else scratch).run("start", 2)
    scratch.write({"m.py": MODULE.replace("LIMIT = 1", "LIMIT = 2") if is_file_edited else MODULE})
    scratch.change("README.md").run("done", 2, "-m", "x")
    assert scratch.states() == ["pending", "done", "pending"]


def test_one_shared_word_does_not_make_a_loss_a_rewording(scratch):
    counted(scratch).sh("onplan start 2; git stash -q -- m.py")
    scratch.edit("m.py", "LIMIT = 1\n", "LIMIT = 1\nNAMES = scheduler.names()\n")
    assert "It was in m.py" in scratch.run("done", 2, "-m", "x")


@pytest.mark.parametrize("path", ["m.py", "new.py"])
def test_a_reset_of_two_tasks_in_one_file_opens_both(scratch, path):
    planned(scratch).write({path: MODULE + COUNT}).run("done", 1, "-m", "x")
    scratch.write({path: MODULE + COUNT + OTHER}).run("done", 2, "-m", "x")
    scratch.sh("git checkout m.py; rm -f new.py")
    assert "Tasks 1, 2 are open again" in scratch.run("status")
    scratch.sh("onplan start 1")
    assert "nothing has changed" in scratch.run("done", 2, "-m", "x", status=1)
    scratch.write({path: MODULE + "\n\nSIZE = len(everything)\n"}).run("done", 1, "-m", "x")
    assert scratch.states()[0] == "done" != scratch.states()[1]


def test_a_lost_rewriting_of_an_earlier_tasks_line_is_not_done_again_by_its_loss(scratch):
    save(counted(scratch)).edit("m.py", "len(found)", "sum(1 for _ in found)")
    scratch.run("done", 2, "-m", "x")
    scratch.sh("git checkout m.py")
    assert "nothing has changed" in scratch.run("done", 2, "-m", "x", status=1)


@pytest.mark.parametrize(("undone", "state"), [("m.py deps.lock", "pending"), ("m.py", "done")])
def test_a_large_file_counts_like_any_other(scratch, undone, state):
    lock = "".join(f"package{n} 1.0.{n}\n" for n in range(60_000))
    planned(scratch.write({"deps.lock": lock})).write({"deps.lock": lock + "more 2\n", "m.py": MODULE + COUNT})
    scratch.run("done", 1, "-m", "x")
    scratch.sh(f"git checkout {undone}")
    assert scratch.states()[0] == state


@pytest.mark.parametrize(("edited", "state"), [(["m.py", "n.py"], "pending"), (["m.py", "n.lock"], "done")])
def test_a_new_file_that_a_stash_leaves_behind_does_not_hide_the_loss_of_several_edits(scratch, edited, state):
    planned(scratch.write(dict.fromkeys(edited, MODULE))).write(
        {"new.py": OTHER, **dict.fromkeys(edited, MODULE + COUNT)}
    )
    scratch.run("done", 1, "-m", "x")
    scratch.sh(f"git stash -q -- {' '.join(edited)}")
    assert scratch.states()[0] == state
    scratch.sh("git stash pop -q")
    assert scratch.states()[0] == "done"


def test_a_later_task_may_use_a_new_file_in_another_way(scratch):
    planned(scratch.write({"n.py": MODULE}), "Discover plugins")
    scratch.write({"plugin.py": OTHER, "m.py": MODULE + COUNT, "n.py": MODULE + COUNT}).run("done", 1, "-m", "x")
    scratch.sh("onplan start 2; git checkout m.py n.py")
    scratch.write({"loader.py": "PLUGINS = discover()\n"}).run("done", 2, "-m", "x")
    assert scratch.states() == ["done", "done", "pending"]


def test_a_refused_done_of_several_lost_tasks_lets_none_of_them_through_later(scratch):
    counted(scratch, "Add names\n- [ ] Add a size")
    scratch.write({"m.py": MODULE + COUNT + OTHER}).run("done", 2, "-m", "x")
    scratch.write({"m.py": MODULE + COUNT + OTHER + "\nSIZE = len(everything)\n"}).run("done", 3, "-m", "x")
    scratch.sh("git checkout m.py")
    for tasks in ([1, 2, 3], [2], [3]):
        assert "nothing has changed" in scratch.run("done", *tasks, "-m", "x", status=1)


def test_later_edits_go_with_a_file_that_is_meant_to_go(scratch):
    plan = "- [ ] Add a prototype\n- [ ] Handle empty input\n- [ ] Replace the prototype with the library\n"
    scratch.write({"plan.md": plan, "m.py": MODULE}).commit().run("approve", "plan.md", "-y")
    scratch.write({"p.py": COUNT}).run("done", 1, "-m", "x")
    scratch.write({"p.py": COUNT + OTHER}).run("done", 2, "-m", "x")
    scratch.sh("onplan start 3; rm p.py")
    assert "The plan is complete" in scratch.write({"m.py": "import library\n" + MODULE}).run("done", 3, "-m", "x")


def test_a_line_that_might_hold_a_secret_may_move_too(scratch):
    setting = 'DEFAULT_MODEL = "large-4b-2025"\n'
    planned(scratch).write({"m.py": MODULE + setting}).run("done", 1, "-m", "x")
    scratch.run("start", 2)
    scratch.write({"m.py": MODULE, "settings.py": setting}).run("done", 2, "-m", "x")
    assert scratch.states() == ["done", "done", "pending"]


@pytest.mark.parametrize(
    ("path", "rewritten"), [("test_m.py", ""), ("test.py", ""), ("test_m.py", "import functools\n")]
)
def test_a_formatter_does_not_hide_the_loss_of_work_and_its_witness_but_new_code_may_end_both(scratch, path, rewritten):
    def code(last):
        return {
            "m.py": f"number = value = {last}\ndef first():\n    return {last}\n",
            path: f"import m\ndef test_one():\n    assert m.first() == {last}\n",
        }

    scratch.write({"plan.md": "- [ ] Add a double\n- [ ] Write the news\n", **code("1")}).commit()
    scratch.run("approve", "plan.md", "-y", "--check", f"python -m pytest -q {path}")
    scratch.write({"m.py": code("1")["m.py"] + "def double(number):\n    return number + number * value\n"})
    scratch.write({path: code("1")[path] + "def test_double():\n    assert m.double(2) == 4\n"})
    assert "verified" in scratch.run("done", 1, "-m", "x")
    scratch.run("start", 2)
    scratch.write(code("(\n        1\n    )")).write({"m.py": scratch.read("m.py") + rewritten})
    scratch.run("done", 2, "-m", "x")
    assert scratch.states() == ["done" if rewritten else "pending", "done"]


def test_a_script_that_is_called_test_py_is_no_suite(scratch):
    planned(scratch.write({"test.py": "def test(model, loader):\n    assert loader\n    return model(loader)\n"}))
    scratch.write({"test.py": "from engine import evaluate\n"}).run("done", 1, "-m", "x")
    assert not scratch.status()["tasks"][0]["flags"]


def test_a_loss_that_an_accepted_task_brings_to_light_is_told(scratch):
    counted(scratch).sh("onplan start 2; git checkout m.py")
    scratch.edit("m.py", "LIMIT = 1", "LIMIT = 2")
    assert "Task 1 is open again" in scratch.run("accept", 2) and scratch.read("plan.md").startswith("- [ ]")


def test_a_revert_under_later_edits_keeps_the_plan_from_completing(scratch):
    tidy(save(counted(scratch)))
    save(scratch).sh("git revert --no-edit HEAD~1")
    assert "Task 1 is open again" in scratch.change("README.md").run("done", 3, "-m", "x")
    assert "nothing has changed" in scratch.run("done", 1, "-m", "x", status=1)
    assert "The plan is complete" in scratch.write({"m.py": scratch.read("m.py") + COUNT}).run("done", 1, "-m", "x")


@pytest.mark.parametrize("title", ["Refactor the scheduler loop", "Document the API", "Delete the old logo"])
def test_work_that_was_lost_before_a_task_began_is_not_excused_by_it(scratch, title):
    counted(scratch, title).sh("git checkout m.py; onplan start 2")
    assert "Task 1 is open again" in scratch.write({"api.md": COUNT}).run("done", 2, "-m", "x")


def test_a_loss_is_not_covered_up_by_writing_in_the_same_place(scratch):
    counted(scratch).sh("git checkout m.py; onplan start 2")
    assert "Task 1 is open again" in scratch.write({"m.py": MODULE + OTHER}).run("done", 2, "-m", "x")
    assert scratch.states() == ["pending", "done", "pending"] and "[ ] Add a job_count" in scratch.read("plan.md")
    scratch.write({"m.py": MODULE + OTHER + COUNT}).run("done", 1, "-m", "x")
    assert scratch.states() == ["done", "done", "pending"]


@pytest.mark.parametrize("is_started", [True, False])
def test_the_loss_itself_does_not_finish_a_task_again(scratch, is_started):
    save(counted(scratch)).sh("git revert --no-edit HEAD" + "; onplan start 1" * is_started)
    for _ in range(2):
        assert "nothing has changed" in scratch.run("done", 1, "-m", "x", status=1)
    scratch.write({"m.py": scratch.read("m.py") + COUNT}).run("done", 1, "-m", "x")
    assert scratch.states() == ["done", "pending", "pending"] and not scratch.status()["tasks"][0]["flags"]


@pytest.mark.parametrize("way", [("done", 1, "-m", "x", "--explain", "It has served."), ("accept", 1)])
def test_work_that_was_meant_to_go_can_be_let_go_and_may_come_back(scratch, way):
    save(counted(scratch)).sh("git revert --no-edit HEAD")
    assert "--explain" in scratch.run("next")
    scratch.run(*way)
    assert scratch.states()[0] == "done" and scratch.write({"m.py": MODULE + COUNT}).states()[0] == "done"


@pytest.mark.parametrize(
    ("title", "files"),
    [
        ("Turn the helper off again", {"m.py": MODULE}),
        ("Clean up the temporary counting", {"m.py": MODULE}),
        ("Revert task 1", {"m.py": MODULE}),
        ("Use the library instead of job_count", {"m.py": "import library\n" + MODULE}),
        ("Compile it", {"m.py": MODULE, "counting.pyx": COUNT}),
        ("Give counting a home", {"m.py": MODULE, "counting.py": '"""Counting."""\n' + COUNT}),
        ("Make it quicker", {"m.py": MODULE.replace("def last", "def job_count(by):\n    return ids[by]\ndef last")}),
        ("Make it quicker", {"m.py": MODULE + "\n\ndef size(label):\n    return index[label].size\n"}),
    ],
)
def test_a_later_task_may_end_move_or_rewrite_it(scratch, title, files):
    counted(scratch, title).run("start", 2)
    scratch.write(files).run("done", 2, "-m", "x")
    assert "The plan is complete" in scratch.change("README.md").run("done", 3, "-m", "x")


def flags(*enabled):
    return json.dumps([{"name": f"f{n}", "enabled": on, "rollout": 100} for n, on in enumerate(enabled)], indent=2)


JOB = "  {}:\n    runs-on: linux\n    continue-on-error: true\n    steps: []\n"
REQUIRED = JOB.format("test").replace("    continue-on-error: true\n", "")
MODULES = "require (\n{}\texample.com/log v1.0.0\n{})\n"
STUB = "function find(id) {{\n{}  return null;\n}}\n"


@pytest.mark.parametrize("is_started", [True, False])
@pytest.mark.parametrize(
    "texts",
    [
        (flags(True, False), flags(True, True), flags(True, True, False)),
        (JOB.format("test"), REQUIRED, REQUIRED + JOB.format("nightly")),
        (MODULE, "import re\n" + MODULE + COUNT, MODULE + OTHER),
        (
            STUB.format(""),
            "function find(id) {\n  return table.get(id);\n}\n",
            STUB.format("  if (id) return of[id];\n"),
        ),
        (MODULES.format("", ""), MODULES.format("", "\told.org/yaml v2\n"), MODULES.format("\ta.org/yaml v3\n", "")),
    ],
    ids=["like record", "like job", "import dropped", "fallback", "sorted elsewhere"],
)
def test_old_lines_that_meet_again_by_chance_undo_nothing(scratch, texts, is_started):
    planned(scratch.write({"file": texts[0]})).write({"file": texts[1]}).run("done", 1, "-m", "x")
    if is_started:
        scratch.run("start", 2)
    assert scratch.write({"file": texts[2]}).states()[0] == "done"
    scratch.run("done", 2, "-m", "x")
    assert scratch.states() == ["done", "done", "pending"]


def test_a_person_may_accept_the_task_that_removes_it(scratch):
    counted(scratch, "Remove the helper").run("start", 2)
    scratch.write({"m.py": MODULE}).run("accept", 2)
    assert scratch.states() == ["done", "done", "pending"]


def test_a_new_file_may_be_renamed_and_edited(scratch):
    planned(scratch).write({"count.py": COUNT}).run("done", 1, "-m", "x")
    scratch.sh("onplan start 2; rm count.py")
    scratch.write({"counting.py": '"""Counting."""\n' + COUNT}).run("done", 2, "-m", "x")
    assert scratch.states() == ["done", "done", "pending"]


def test_rewritten_work_is_not_awaited_from_its_old_branch(scratch):
    scratch.write({"README.md": "Jobs.\n"}).commit().sh("git switch -qc old")
    save(counted(scratch)).sh("git switch -qc new; onplan start 2")
    scratch.write({"m.py": MODULE + OTHER}).run("done", 2, "-m", "x")
    scratch.sh("git commit -qa --amend -m both")
    assert "The plan is complete" in scratch.change("README.md").run("done", 3, "-m", "x")


@pytest.mark.parametrize("text", ["import json\n" + MODULE + COUNT, MODULE + "\n# 请运行安装命令。\n"])
def test_a_branch_is_missed_in_any_language_and_despite_a_shared_import(scratch, tmp_path, text):
    side = Scratch(tmp_path, name="side", git=False)
    planned(scratch).sh("git worktree add -q ../side -b side")
    side.write({"m.py": text}).run("done", 1, "-m", "x")
    save(side)
    scratch.write({"m.py": "import json\n" + MODULE + OTHER}).run("done", 2, "-m", "x")
    assert "the work of task 1 is on side" in scratch.change("README.md").run("done", 3, "-m", "x")


@pytest.mark.parametrize("line", ['return "Grüße"', f"return {'long + ' * 40}1"])
def test_a_removed_line_that_turns_up_elsewhere_undoes_nothing(scratch, line):
    planned(scratch).edit("m.py", "pass", line)
    scratch.run("done", 1, "-m", "x")
    scratch.write({"m.py": "class Oops(Exception):\n    pass\n" + scratch.read("m.py")})
    assert scratch.states()[0] == "done"


def test_no_part_of_a_secret_in_the_change_gets_into_the_ledger(scratch):
    old, new = (f'TOKEN = "ghp_{part * 4}"\n' for part in ("Zx9Qw3Er7", "Ty1Ui5Op2"))
    new += f'KEY = """\n{"MIIEvQ7B" * 8}\n"""\nconnect("plain-words")\nlogin("me", "Wint3r!x")\nTRIES = 3\n'
    planned(scratch.write({"keys.py": old})).write({"keys.py": new})
    scratch.run("done", 1, "-m", "x", DB_PASSWORD="plain-words")
    log = json.dumps(scratch.log())
    assert "TRIES = 3" in log
    assert not any(part in log for part in ("Zx9Qw3Er7", "Ty1Ui5Op2", "MIIEvQ7B", "plain-words", "Wint3r"))


def test_verify_misses_the_work_of_a_complete_plan(scratch):
    tidy(counted(scratch))
    scratch.change("README.md").run("done", 3, "-m", "x")
    scratch.sh("git stash -q -- m.py")
    assert "the work of task 1, 2 is no longer here" in scratch.run("verify", status=1)


@pytest.mark.parametrize("files", [{"m.py": MODULE + COUNT}, {"count.py": COUNT}], ids=["edit", "new file"])
def test_verify_misses_work_that_is_reverted_once_the_plan_is_complete(scratch, files):
    planned(scratch).write(files).run("done", 1, "-m", "x")
    tidy(save(scratch))
    scratch.change("README.md").run("done", 3, "-m", "x")
    save(scratch).sh("git revert --no-edit HEAD~1")
    assert "the work of task 1 is no longer here" in scratch.run("verify", status=1)


@pytest.mark.parametrize("text", [COUNT, "def job_count(tag: str) -> int:\n    return len(scheduler.get_jobs(tag))\n"])
def test_verify_lets_a_complete_plans_file_be_renamed_and_rewritten(scratch, text):
    planned(scratch).write({"count.py": COUNT}).run("done", 1, 2, 3, "-m", "x")
    scratch.commit().sh("git mv count.py counting.py")
    scratch.write({"counting.py": text})
    assert "no longer here" not in scratch.run("verify", status=1)
