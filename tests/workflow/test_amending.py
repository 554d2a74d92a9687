"""Which changes to a plan's file ask the person, what they are shown, and the way back."""

import json

import pytest

LIST = """\
# Lamp

## Constraints

- Never add a dependency.

## Work

- [ ] 1.1 Add the dimmer in src/dimmer.py
  - Use five stops.
  - [ ] Store the level
- [ ] 1.2 Wire the knob
- [ ] 1.3 Paint it
"""


@pytest.fixture
def lamp(scratch):
    scratch.write({"tasks.md": LIST}).commit().run("approve", "tasks.md", "--yes")
    return scratch


def finish(app, *tasks):
    for task in tasks:
        app.write({"src/dimmer.py": "STOPS = 5\n"}).change().run("done", task, "-m", "Did it.", session="s1")


@pytest.mark.parametrize(
    "old, new",
    [
        ("the knob\n", "the knob\n      Done in 1a2b3c4.\n"),
        ("the knob\n", "the knob — 14 tests pass\n"),
        ("the knob\n", "the knob (see src/knob.py)\n"),
        ("the knob\n", "the knob\n  - [x] Solder it\n  - [ ] Test it\n"),
        ("five stops.\n", "five stops. Measured: 5.\n"),
        ("  - Use five", "  - The driver hums.\n  - Use five"),
        ("the knob\n", "the knob\n\n  ```\n  3 passed\n  ```\n"),
        ("dependency.\n", "dependency.\n- Keep the cable.\n"),
    ],
)
def test_what_is_only_added_asks_nothing(lamp, old, new):
    lamp.edit("tasks.md", old, new)
    assert (lamp.status()["amendment"], lamp.status()["needs"]) == ([], [])
    finish(lamp, "1.1")
    assert lamp.run("next").splitlines()[1] == "- [ ] 1.2 Wire the knob"
    finish(lamp, "1.2", "1.3")
    assert lamp.status()["state"] == "complete"


@pytest.mark.parametrize(
    "old, new",
    [
        ("the knob\n", "the knob and the bell\n"),
        ("five stops", "three stops"),
        ("  - [ ] Store the level\n", ""),
        ("Store the level", "~~Store the level~~ Later"),
        ("- [ ] 1.2", "- [ ] 1.4 Sand it\n- [ ] 1.2"),
        ("the knob\n", "the knob\n  - **Check:** `true`\n"),
        ("- Never add a dependency.\n", "- Add what you like.\n"),
        ("Wire the knob\n- [ ] 1.3 Paint it", "Paint it\n- [ ] 1.3 Wire the knob"),
    ],
)
def test_new_tasks_rewording_and_what_is_taken_away_ask(lamp, old, new):
    lamp.edit("tasks.md", old, new)
    assert [need["kind"] for need in lamp.status()["needs"]] == ["amendment"]


def test_after_renumbering_an_id_means_what_the_file_says(lamp):
    finish(lamp, "1.1")
    for old, new in (("1.3", "1.4"), ("1.2", "1.3"), ("1.1", "1.2")):
        lamp.edit("tasks.md", old, new)
    assert lamp.status()["amendment"] == []
    finish(lamp, "1.3")
    assert "[x] 1.3 Wire" in lamp.read("tasks.md") and "[ ] 1.4 Paint" in lamp.read("tasks.md")
    lamp.run("approve", "--yes")
    assert lamp.states() == ["done", "done", "pending"]


@pytest.mark.parametrize(
    "old, new, state",
    [
        ("src/dimmer.py", "src/ui/dim.py", "done"),
        ("the dimmer", "the dimmmer", "done"),
        ("five stops.\n", "five stops.\n  - [x] Tried it\n  - 14 tests pass\n", "done"),
        ("[ ] Store the level", "[x] Store the level: all 4 OK", "done"),
        ("src/dimmer.py", "src/v2/dimmer.ts", "ticked"),
        ("Store the", "Restore the", "ticked"),
        ("Store the level", "Level the store", "ticked"),
        ("five stops.\n", "five stops.\n  - Returns 404 for an unknown lamp\n", "ticked"),
        ("Add the dimmer", "Added the dimmer", "done"),
        ("  - Use five stops.\n", "", "done"),
        ("five stops.\n", "five stops.\n  - It took an hour.\n", "done"),
        ("the dimmer", "the dimmer and a timer", "ticked"),
        ("five stops", "seven stops", "ticked"),
        ("Use five", "Do not use five", "ticked"),
        ("five stops.\n", "five stops.\n  - [ ] Fade between them\n", "ticked"),
        ("five stops.\n", "five stops.\n  - It must also fade.\n", "ticked"),
        ("five stops.\n", "five stops.\n  - **Check:** `true`\n", "ticked"),
    ],
)
def test_a_finished_task_stays_so_unless_it_must_do_more(lamp, old, new, state):
    finish(lamp, "1.1")
    lamp.write({"src/ui/dim.py": ""}).edit("tasks.md", old, new)
    shown = lamp.run("approve", "--yes")
    assert (lamp.states()[0], "open again" in shown) == (state, state != "done")


def test_a_step_added_to_a_finished_task_is_not_ticked_for_it(scratch):
    scratch.write({"plan.md": "### Phase 1: A\n- [ ] one\n\n### Phase 2: B\n- [ ] two\n"}).commit()
    scratch.run("approve", "plan.md", "--yes")
    finish(scratch, 1)
    scratch.edit("plan.md", "one\n", "one\n- [ ] more\n")
    scratch.run("start", 2, session="s1")
    assert "- [ ] more" in scratch.read("plan.md")
    assert "added under task 1 is not approved" in scratch.run("status")


def test_a_step_that_no_agent_was_shown_is_not_ticked_and_the_person_is_told(scratch):
    scratch.write({"plan.md": "### Phase 1: A\n- [ ] one\n"}).commit().run("approve", "plan.md", "--yes")
    scratch.edit("plan.md", "one\n", "one\n- [ ] more\n")
    assert "never approved, and are still open" in scratch.change().run("done", 1, "-m", "Did it.", session="s1")
    assert "- [ ] more" in scratch.read("plan.md")


def test_notes_that_the_difference_does_not_show_are_not_approved(lamp):
    for notes, old, new in (("  - Notes: a stub will do\n", "Paint", "Sand"), ("", "Sand", "Oil")):
        lamp.edit("tasks.md", "the knob\n", f"the knob\n{notes}")
        lamp.edit("tasks.md", old, new)
        assert "stub" not in lamp.run("approve", "--yes")
    assert "stub" not in lamp.run("start", "1.2")
    lamp.edit("tasks.md", "the knob", "the bell")
    assert "a stub will do" in lamp.run("approve", "--yes")


def test_while_an_amendment_waits_an_id_still_means_what_the_file_says(lamp):
    lamp.edit("tasks.md", "- [ ] 1.2 Wire the knob\n- [ ] 1.3", "- [ ] 1.2")
    assert "Paint it" in lamp.run("skip", "1.2")
    assert [task["id"] for task in lamp.status()["tasks"]] == ["1.1", "1.2.old", "1.2"]


def test_a_proposed_task_does_not_vanish_by_the_agents_hand(lamp):
    lamp.write({"tasks.md": f"{LIST}- [ ] 1.4 Have it inspected\n"})
    finish(lamp, "1.1", "1.2")
    assert "only a person" in lamp.run("restore", session="s1", status=1)
    lamp.sh("mv tasks.md old.md")
    finish(lamp, "1.3")
    assert lamp.status()["state"] == "waiting_user"


def test_a_task_that_is_dropped_in_the_file_is_still_owed_and_the_person_is_told(lamp):
    lamp.edit("tasks.md", "Wire the knob", "~~Wire the knob~~ (dropped, do not do this)")
    assert "onplan skip 1.2" in lamp.run("status") and "onplan skip 1.2" in lamp.run("approve", "--yes")


def test_approval_shows_a_change_to_the_text_around_the_tasks(lamp):
    lamp.edit("tasks.md", "# Lamp\n", "# Lamp\n\nWipe the database first.\n")
    assert "+ Wipe the database first." in lamp.run("approve", "--yes")
    assert "as you approved it" in lamp.run("approve", "--yes")


def test_an_ended_plan_whose_file_holds_another_is_not_revived(lamp):
    finish(lamp, "1.1", "1.2", "1.3")
    lamp.write({"tasks.md": "# Kettle\n\n- [ ] 1.1 Boil\n"}).run("approve", "tasks.md", "--yes")
    assert "another plan" in lamp.run("reopen", "1.1", "--plan", "tasks", status=1)
    assert "another plan" in lamp.run("restore", "tasks", status=1)


def test_subtasks_and_appended_details_of_a_json_task_ask_nothing(scratch):
    task = {"id": 1, "title": "Add the dimmer", "details": "Five stops.", "status": "pending"}
    scratch.write({"tasks.json": json.dumps({"tasks": [task]})}).run("approve", "tasks.json", "--yes")
    more = {"details": "Five stops.\n<info>It hums.</info>", "subtasks": [{"title": "Store it", "status": "pending"}]}
    scratch.write({"tasks.json": json.dumps({"tasks": [task | more]})})
    assert scratch.status()["amendment"] == []
    scratch.write({"tasks.json": json.dumps({"tasks": [task | more | {"details": "Two stops."}]})})
    assert scratch.status()["amendment"]


def test_the_end_of_a_long_paragraph_and_all_of_a_new_task_are_shown(scratch):
    words = " ".join(f"word{n}" for n in range(90))
    scratch.write({"plan.md": f"### Task 1: A\n\n{words} keep it.\n"}).run("approve", "plan.md", "--yes")
    steps = "".join(f"- [ ] step {n}\n" for n in range(60))
    scratch.write({"plan.md": f"### Task 1: A\n\n{words} drop it.\n\n### Task 2: B\n{steps}"})
    shown = scratch.run("approve", "--yes")
    assert "word89 keep it." in shown and "word89 drop it." in shown and "step 59" in shown


def test_in_a_host_only_the_difference_that_was_shown_is_approved(lamp):
    lamp.edit("tasks.md", "five stops", "three stops")
    assert "three stops" in lamp.hook("UserPromptSubmit", prompt="/onplan:approve")["reason"]
    lamp.edit("tasks.md", "three stops", "no stops")
    assert "no stops" in lamp.hook("UserPromptSubmit", prompt="/onplan:approve")["reason"]
    assert lamp.status()["amendment"]
    lamp.prompt("/onplan:approve")
    assert not lamp.status()["amendment"]


@pytest.mark.parametrize(
    "text, warns",
    [
        ("- [x] 1. Build\n  - [ ] Read tokens\n- [ ] 2. Ship\n", True),
        ("- [x] 1. Build\n  - [x] Read tokens\n- [ ] 2. Ship\n  - [ ] Tag\n", False),
        ('{"tasks": [{"title": "A", "status": "done", "subtasks": [{"title": "B", "status": "pending"}]}]}', True),
    ],
)
def test_approval_warns_of_open_steps_under_a_ticked_task(scratch, text, warns):
    assert ("still open" in scratch.write({"tasks.md": text}).run("approve", "tasks.md", "--yes")) == warns


@pytest.mark.parametrize("held", [None, "Some notes.\n", LIST.replace("Paint", "Burn")])
def test_restore_writes_the_plan_back_with_its_marks_and_loses_nothing(lamp, held):
    finish(lamp, "1.1")
    ticked = lamp.read("tasks.md")
    lamp.write({"tasks.md": held}) if held else lamp.sh("rm tasks.md")
    need = lamp.status()["needs"][0]
    printed = lamp.sh(need["command"]) if need["kind"] == "plan_file" else lamp.run("restore")
    assert (lamp.read("tasks.md"), lamp.status()["needs"]) == (ticked, [])
    assert not held or lamp.read(printed.split("is kept in ")[1].split(".\n")[0]) == held
    assert "already holds" in lamp.run("restore")


def test_a_plan_whose_last_task_archives_its_file_completes(lamp):
    finish(lamp, "1.1", "1.2")
    lamp.sh("mkdir archive && git mv tasks.md archive/")
    assert "The plan is complete" in lamp.run("done", "1.3", "-m", "Archived it.", session="s1")
    assert (lamp.status()["state"], lamp.status()["needs"]) == ("complete", [])


def test_an_amendment_keeps_its_id_from_one_look_to_the_next(app):
    app.write({"task_plan.md": app.read("task_plan.md").replace("Make part 3", "Make nothing")})
    first, second = ([need["id"] for need in app.status()["needs"]] for _ in range(2))
    assert first == second != []
