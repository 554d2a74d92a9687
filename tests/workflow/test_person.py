"""The person's limits, questions and answers, and what `accept` means."""

import json

import pytest

from tests.support import context

GO = "Carry out the plan with onplan."


@pytest.fixture
def app(scratch):
    return scratch.plan()


def told(app, session="s1"):
    """What the person is shown at a stop that is let go."""
    reply = app.hook("Stop", session)
    assert "reason" not in reply, reply
    return reply.get("systemMessage", "")


def brief(app, session="s1"):
    return context(app.hook("SessionStart", session, source="compact"))


def ask(app, text, session="s1", kind="waiting_user"):
    app.run("pause", kind, "-m", text, session=session)


# Limits


def test_a_limit_outlasts_all_plan_work_until_the_person_lifts_it(app):
    app.prompt("Do tasks 1 and 2 only.")
    app.prove(1, session="s1")
    app.prompt("Use tabs.")
    app.prompt("continue")
    app.run("resume", session="s1")
    app.work(2)
    assert "Next is" not in app.run("done", 2, "-m", "Did it.", session="s1")
    assert "1 task left" in told(app) and told(app) == ""
    assert "tasks 1 and 2 only" in brief(app).splitlines()[-1]
    app.prompt("Good. Do the rest.")
    app.run("start", session="s1")
    assert "What the person asked comes first" in app.stop()
    assert "only" not in brief(app)


@pytest.mark.parametrize("is_started", [True, False])
def test_finishing_what_was_under_way_when_the_person_wrote_does_not_rearm(app, is_started):
    app.run("start" if is_started else "resume", session="s1")
    app.prompt("Ei enempää tämän jälkeen.")
    app.finish(1, session="s1")
    assert "You wrote meanwhile" in told(app)
    app.run("start", 2, session="s1")
    assert app.stop()


def test_a_tick_of_the_task_under_way_does_not_rearm_either(app):
    app.run("start", 1, session="s1")
    app.prompt("Ei enempää tämän jälkeen.")
    app.agent_sh("sed -i 's/in_progress/complete/' task_plan.md")
    assert "You wrote meanwhile" in told(app)


@pytest.mark.parametrize(
    "first, second, is_held",
    [
        ("Stop.", "Right.", True),
        ("Only task 1.", "Use tabs.", False),
        ("Don't start the plan yet.", "Off you go.", True),
    ],
)
def test_before_any_plan_work_only_a_limit_on_the_plan_lasts(app, first, second, is_held):
    app.prompt(first), app.prompt(second)
    app.run("start", session="s1")
    assert bool(app.stop()) == is_held


@pytest.mark.parametrize("words, is_held", [(GO, True), ("Do the plan in task_plan.md", True), ("Do the plan.", False)])
def test_a_session_that_is_told_to_carry_out_this_plan_cannot_end_before_it_begins(app, words, is_held):
    app.prompt(words)
    assert bool(app.stop()) == is_held


def test_neither_continue_in_mid_task_nor_an_amendment_lifts_a_limit(app):
    app.prompt("Only task 1.")
    app.run("start", session="s1")
    app.prompt("continue")
    app.finish(1, session="s1")
    app.edit("task_plan.md", "Make part 3", "Make the lid")
    app.prompt("/onplan:approve")
    assert "Work through" not in app.prompt("/onplan:approve")
    assert "Only task 1" in told(app)
    app.prompt("continue")
    assert app.stop()


def test_a_limit_follows_a_cleared_session_and_binds_no_other(app):
    app.run("start", session="s1")
    app.prompt("Cancel the plan.")
    app.hook("SessionEnd", reason="clear")
    assert "Cancel the plan" in context(app.hook("SessionStart", "s2", source="clear"))
    app.run("resume", session="s3")
    assert app.stop("s3")


def test_until_holds_as_far_as_its_task_and_survives_an_amendment(app):
    assert "only until task 2" in app.run("approve", "--yes", "--until", "Phase 2")
    app.finish(1, session="s1")
    app.edit("task_plan.md", "Make part 3", "Make the lid")
    app.run("approve", "--yes")
    assert app.status()["until"] == "2" and "Task 2" in app.stop()
    app.work(2)
    assert "only as far as task 2" in app.run("done", 2, "-m", "Did it.", session="s1")
    assert json.loads(app.run("next", "--json", session="s1"))["id"] is None
    assert "as far as task 2" in told(app)
    app.edit("task_plan.md", "the lid", "the spout")
    app.run("approve", "--yes")
    assert "only as far as task 2" in app.run("resume", session="s2") and "as far as task 2" in told(app, "s2")
    app.prompt("continue", "s2")
    assert "Task 3" in app.stop("s2") and app.status()["until"] is None
    assert json.loads(app.run("next", "--json", session="s1"))["id"] == "3"


def test_until_covers_what_its_task_depends_on_and_can_be_taken_back(scratch):
    scratch.plan(fields={1: ["**DependsOn:** 3"]}).run("approve", "--yes", "--until", 1)
    scratch.run("resume", session="s1")
    assert "Task 3" in scratch.stop()
    assert "no task '9'" in scratch.run("approve", "--yes", "--until", 9, status=2)
    scratch.run("approve", "--yes", "--until", "end")
    assert scratch.status()["until"] is None


def test_optional_tasks_hold_nothing_up_and_can_be_done_later(app):
    app.edit("task_plan.md", "Make part 2", "Make part 2 (optional)")
    app.run("approve", "--yes")
    app.finish(1, session="s1")
    assert "Task 3" in app.stop()
    app.finish(3, session="s1")
    assert "Optional, and left undone: task 2" in told(app)
    assert (app.status()["state"], app.status()["done"]) == ("complete", 2)
    app.run("verify")
    app.run("start", 2, session="s1")
    assert "Only an optional task" in told(app)
    app.work(2)
    app.run("done", "-m", "Did it.", session="s1")
    assert (app.status()["state"], app.evidence()[1]) == ("complete", "verified")


def test_an_optional_task_that_another_needs_is_not_optional(scratch):
    scratch.plan(fields={3: ["**DependsOn:** 2"]}, approve=False).edit("task_plan.md", "part 2", "part 2 (optional)")
    scratch.run("approve", "task_plan.md", "--yes")
    scratch.finish(1, session="s1")
    assert "Task 2" in scratch.stop()


def test_the_agent_cannot_make_a_task_optional(app):
    app.finish(1, 2, session="s1")
    app.edit("task_plan.md", "Make part 3", "Make part 3 (optional)")
    assert app.status()["amendment"][0]["fields"] == ["optional"] and "Task 3" in app.stop()


# Questions


def test_each_question_stays_until_it_is_answered(scratch):
    app = scratch.plan(fields={2: ["**DependsOn:** none"], 3: ["**DependsOn:** none"]})
    for number, kind in ((1, "waiting_user"), (2, "blocked")):
        app.run("start", number, session=f"s{number}")
        ask(app, f"About part {number}", f"s{number}", kind)
    ask(app, "About part 1")
    app.run("start", 3, session="s3")
    assert app.status()["state"] == "active"
    app.finish(3, session="s3")
    status = app.status()
    assert status["state"] == "waiting_user"
    assert [(each["question"], each["task"], each["agent"]) for each in status["needs"]] == [
        ("q1", "1", "agent:s1"),
        ("q2", "2", "agent:s2"),
    ]
    assert "q1, q2" in app.run("answer", "-m", "Blue.", status=2)
    assert "only a person" in app.run("answer", "q1", "-m", "Blue.", session="s1", status=1)
    app.sh(status["needs"][0]["command"].replace("your answer", "Blue."))
    assert [each["question"] for each in app.status()["needs"]] == ["q2"]
    assert 'answered "Blue."' in app.stop("s1") and "Blue" not in app.stop("s1")
    app.finish(2, session="s2")
    assert app.status()["needs"] == []


@pytest.mark.parametrize(
    "reply, is_held, is_open",
    [
        ("Blue.", True, False),
        ("Blue. Why do you ask?", False, False),
        ("Blue, and stop after this task.", False, False),
        ("Which lid?", False, True),
        ("I don't know yet, I'll ask and get back to you.", False, True),
        ("give me a minute", False, True),
        ("what do you recommend", False, True),
        ("Should it be red? I like red.", False, True),
        ("/onplan:status", False, True),
    ],
)
def test_a_reply_in_the_session(app, reply, is_held, is_open):
    app.run("start", session="s1")
    ask(app, "Which colour is the lid?")
    told(app)
    app.prompt(reply)
    assert (bool(app.stop()), bool(app.status()["needs"])) == (is_held, is_open)
    assert [each["author"] for each in app.log("answered")] == ([] if is_open else ["person"])


def test_an_answer_does_not_lift_a_limit(app):
    app.prompt("Only task 1.")
    app.run("start", session="s1")
    ask(app, "Which colour is the lid?")
    app.prompt("Blue, go ahead.")
    app.finish(1, session="s1")
    assert "Only task 1" in told(app)


def test_one_reply_answers_one_question_also_after_a_clear(app):
    ask(app, "May I drop the users table?")
    app.run("start", session="s1")
    ask(app, "Is blue fine?")
    app.hook("SessionEnd", reason="clear")
    app.hook("SessionStart", "s2", source="clear")
    app.prompt("Yes", "s2")
    assert [each["text"] for each in app.status()["needs"]] == ["May I drop the users table?"]
    app.run("answer", "q2", "-m", "No, green.")
    assert 'answered: "No, green." to "Is blue fine?"\n' in brief(app, "s2")


def test_approving_answers_the_request_for_it_and_a_question_put_anew_is_one(app):
    app.run("start", session="s1")
    app.edit("task_plan.md", "Make part 3", "Make the lid")
    ask(app, "I changed the plan.")
    app.prompt("Why?")
    ask(app, "Part 3 is a lid. Please approve that.")
    assert [each["id"] for each in app.status()["needs"] if each["question"]] == ["q1"]
    app.run("approve", "--yes")
    assert app.status()["needs"] == []


def test_approving_a_plan_answers_no_request_to_approve_something_else(app):
    app.run("start", session="s1")
    ask(app, "Do you approve of dropping the old table?")
    app.edit("task_plan.md", "Make part 3", "Make the lid")
    app.run("approve", "--yes")
    assert [each["id"] for each in app.status()["needs"]] == ["q1"]


def test_an_answer_from_elsewhere_reaches_the_session_at_its_next_prompt(app):
    app.run("start", session="s1")
    ask(app, "Which colour is the lid?")
    told(app)
    assert "Answered q1" in app.hook("UserPromptSubmit", "s2", prompt="/onplan:answer q1 Blue.")["systemMessage"]
    assert 'answered "Blue."' in app.prompt("continue")


@pytest.mark.parametrize(
    ("typed", "recorded"),
    [
        (' Call it "lid"', 'Call it "lid"'),
        (' -m "Blue."', "Blue."),
        (" 'a' or 'b'", "'a' or 'b'"),
        ("\nBlue.", "Blue."),
    ],
)
def test_a_slash_command_records_an_answer_as_it_was_meant(app, typed, recorded):
    ask(app, "Which one?")
    app.hook("UserPromptSubmit", "s2", prompt=f"/onplan:answer q1{typed}")
    assert f"q1: {recorded}\n" in app.run("log") + "\n"


def test_a_slash_command_keeps_the_backslashes_of_a_quoted_check(app):
    shown = app.hook("UserPromptSubmit", prompt=r"""/onplan:approve .\task_plan.md --check 'grep "a\.b" notes'""")
    assert r'grep "a\.b" notes' in shown["reason"]


def test_an_answer_arrives_unaltered_and_waking_the_agent_answers_nothing_else(app):
    app.run("start", session="s1")
    ask(app, "Which type?"), ask(app, "Which host?")
    app.run("answer", "q1", "-m", f"Vec<u8> where n < 5.\n{'word ' * 400}NEVER PROD")
    said = app.prompt("continue")
    assert "Vec<u8> where n < 5." in said and "NEVER PROD" in said
    assert [each["text"] for each in app.status()["needs"]] == ["Which host?"]
    assert "(cut short)" in brief(app)


def test_the_last_word_names_a_question_that_was_never_answered(app):
    ask(app, "Which colour is the lid?")
    app.finish(1, 2, 3, session="s1")
    assert 'Never answered: "Which colour' in told(app)


def test_sub_agents_get_answers_decisions_and_constraints(scratch):
    app = scratch.plan(top="## Constraints\n\n- Never add a dependency.\n\n## Out of scope\n\n- Toasters")
    app.run("start", session="s1")
    app.run("note", "--type", "decision", "-m", "We keep the old spout.", session="s1")
    ask(app, "Which colour is the lid?")
    app.run("answer", "-m", "Blue.")
    text = context(app.hook("SubagentStart", agent_id="a1"))
    for part in ("Never add a dependency", "Not in this plan: Toasters", "old spout", '"Blue." to "Which colour'):
        assert part in text


# Accept


@pytest.fixture
def failed(app):
    app.run("done", 1, "-m", "Not really.", session="s1", status=1)
    return app


def test_accept_says_what_it_will_do_and_what_else_it_could(failed):
    printed = failed.run("accept", 1)
    assert printed.startswith("For task 1, this will finish it on your word") and "--as unchecked" in printed
    assert failed.states()[0] == "done"


@pytest.mark.parametrize("kind", ["blocked", "pending_verification"])
def test_accepting_a_paused_task_lets_its_work_go_on(app, kind):
    app.run("start", session="s1")
    ask(app, "No key.", kind=kind)
    assert "close q1" in app.run("accept", 1)
    assert (app.states()[0], app.status()["needs"]) == ("in_progress", []) and app.stop()


def test_a_blocker_after_a_failed_check_can_be_closed_without_finishing_the_task(failed):
    ask(failed, "No key.", kind="blocked")
    failed.run("accept", 1, "--as", "unblock")
    assert (failed.states()[0], failed.status()["needs"]) == ("in_progress", [])


def test_the_person_chooses_a_meaning_that_applies(failed):
    assert "only as finished or unchecked" in failed.run("accept", 1, "--as", "reviewed", status=1)
    failed.run("accept", 1, "--as", "unchecked")
    assert failed.states()[0] == "in_progress"
    failed.change().run("done", 1, "-m", "Did it.", session="s1")


@pytest.mark.parametrize("typed, state", [("2", "in_progress"), ("", "done"), ("no", "in_progress")])
def test_at_a_terminal_accept_asks(failed, typed, state):
    printed = failed.sh(f"echo {typed} | script -qec 'onplan accept 1' /dev/null || true")
    assert "Which?" in printed and failed.states()[0] == state
    assert len(failed.log("accepted")) == (typed != "no")


def test_in_a_host_accept_shows_the_choice_first(failed):
    reply = failed.hook("UserPromptSubmit", prompt="/onplan:accept 1")
    assert reply["decision"] == "block" and "--as unchecked" in reply["reason"]
    assert not failed.log("accepted")
    failed.prompt("/onplan:accept 1")
    assert failed.states()[0] == "done"


def test_reopen_takes_several_tasks(app):
    app.finish(1, 2)
    assert "Tasks 1, 2 are open" in app.run("reopen", 2, 1)
    assert app.states() == ["pending"] * 3
