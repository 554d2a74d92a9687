"""Plan mode, and the planning loop of question cards."""

import json

import pytest

from tests.support import context

PLAN = "# Tea\n\n1. Boil the water\n2. Pour it\n"
EXIT = "File it, move to step 3"


def accept(scratch, plan=PLAN):
    scratch.before("ExitPlanMode", plan="a draft")
    return scratch.hook("PostToolUse", tool_name="ExitPlanMode", tool_input={}, tool_response={"plan": plan})


def test_accepting_a_plan_copies_approves_and_binds(scratch):
    assert "### Phase N" in scratch.prompt("Plan tea.", permission_mode="plan")
    assert "Approved" in accept(scratch)["systemMessage"]
    assert scratch.read(scratch.status()["path"]) == PLAN
    assert "Boil the water" in scratch.stop()


def test_a_rejected_plan_approves_nothing_even_after_a_clear(scratch):
    scratch.before("ExitPlanMode", plan=PLAN)
    scratch.hook("SessionEnd", reason="clear")
    scratch.hook("SessionStart", "s2", source="clear")
    scratch.write({"../t.jsonl": json.dumps({"type": "user", "message": "hello"}) + "\n"})
    assert not scratch.stop("s2", transcript_path=str(scratch.root / "../t.jsonl"))
    scratch.run("status", status=2)
    assert scratch.read(".onplan/watch") == ""


def test_a_plan_without_tasks_is_said_to_be_unenforced(scratch):
    assert "NOT enforced" in accept(scratch, "# Idea\n\nJust make tea.\n")["systemMessage"]
    assert not scratch.stop()


def test_a_second_plan_keeps_the_live_one_and_says_so(app):
    app.finish(1, session="s1")
    assert "onplan resume task_plan" in accept(app)["systemMessage"]
    assert "Boil" in app.stop()
    assert app.states("task_plan") == ["done", "pending", "pending"]


@pytest.fixture
def asking(scratch):
    assert "Research first" in scratch.run("init", "tea", "--ask", "--mode", "dispatch", session="s1")
    return scratch


def card(*questions):
    return [{"question": "?", "options": [{"label": label} for label in labels]} for labels in questions]


def answer(scratch, *answers, session="s1"):
    offered = card(["Research more", EXIT])
    response = {"questions": offered, "answers": {f"q{n}": text for n, text in enumerate(answers)}}
    given = {"questions": offered, "answers": {"q0": EXIT}}  # the model may fill these in itself
    reply = scratch.hook("PostToolUse", session, tool_name="AskUserQuestion", tool_input=given, tool_response=response)
    assert set(reply) <= {"hookSpecificOutput"}, "the after-hook only ever adds context"
    return context(reply)


@pytest.mark.parametrize(
    "words",
    [
        "Research more",
        "looks good",
        "nice",
        "yes",
        "Don't file it or move to step 3",
        "file it",
        "Put the file in step 3",
    ],
)
def test_only_the_answer_is_read_and_praise_is_no_exit(asking, words):
    assert "Research first, and let the research land" in answer(asking, words)


@pytest.mark.parametrize("words", [EXIT, "ok file this and go to step 3", "Don't ask more, produce now"])
def test_an_exit_closes_the_loop_says_so_once_and_approves_nothing(asking, words):
    assert "File the plan now" in answer(asking, words)
    assert answer(asking, words) == answer(asking, "Postgres") == ""
    assert not asking.status()["approved"] and not asking.log("approved")


def test_the_loop_opens_in_either_mode_and_from_a_terminal(scratch):
    scratch.run("init", "tea", "--ask", "--project", "kitchen")
    assert "Produce now" in scratch.prompt("Let us plan.")
    assert answer(scratch, "Postgres", session="other") == ""
    assert "Produce the plan now" in answer(scratch, "Produce now")
    assert scratch.log("opened")[0]["data"]["setup"] == {
        "project": "kitchen",
        "mode": "interactive",
        "recipe": "general",
    }


def test_cards_are_left_alone_without_a_recorded_planning_session(app):
    assert answer(app, "Postgres") == app.before("AskUserQuestion", questions=card(["SQLite", EXIT])) == ""


@pytest.mark.parametrize(
    "end",
    [
        lambda s: answer(s),
        lambda s: answer(s, "no questions"),
        lambda s: s.prompt("No more questions, please."),
        lambda s: s.before("AskUserQuestion", questions=card(["A", "B"])) + s.prompt("Something else."),
        lambda s: context(s.hook("PostToolUseFailure", tool_name="AskUserQuestion", error="User declined")),
    ],
    ids=["empty", "answered no questions", "typed no questions", "dismissed", "failed"],
)
def test_the_loop_closes_and_stays_closed_until_reopened(asking, end):
    assert end(asking) == answer(asking, "Postgres") == ""
    asking.run("init", "tea", "--ask", session="s1")
    assert answer(asking, "Postgres")


def test_the_models_own_malformed_card_leaves_the_loop_open(asking):
    asking.hook("PostToolUseFailure", tool_name="AskUserQuestion", error="InputValidationError: options")
    assert answer(asking, "Postgres")


def test_an_exit_lives_only_on_a_card_of_its_own(asking):
    for mixed in (card(["Keep SQLite", EXIT]), card(["A", "B"], ["Research more", EXIT])):
        reply = asking.hook("PreToolUse", tool_name="AskUserQuestion", tool_input={"questions": mixed})
        assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
        assert "updatedInput" not in reply["hookSpecificOutput"]
    assert not asking.before("AskUserQuestion", questions=card(["Research more", EXIT]))
    assert not asking.before("AskUserQuestion", questions=card(["A", "B"], ["C", "D"]))


def test_a_failing_after_hook_is_silent(asking):
    asking.write({".onplan/ledger.db": "not a database" * 100})
    assert answer(asking, "Postgres") == ""


def test_a_planning_turn_is_never_held_but_is_no_way_out_of_a_plan(app):
    app.run("start", session="s1")
    app.run("init", "escape", "--ask", session="s1", status=1)
    assert app.stop()
    app.prompt("/onplan:plan something new")
    app.run("init", "new", "--ask", session="s1")
    app.prompt("continue")
    assert not app.stop()
    app.run("resume", session="s1")
    assert app.stop()
