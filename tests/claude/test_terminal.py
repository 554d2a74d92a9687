"""What only Claude Code's own terminal can do: plan mode, question cards and `/clear`."""

import json

import pytest

from tests.rig import say, shell, tool
from tests.support import GOAL

PLAN = "# Tea\n\n### Phase 1: Boil the water\n**Check:** `test -f boiled`\n"


def write_plan(request):
    return tool("Write", {"file_path": request.find(r"/\S+/plans/[\w-]+\.md"), "content": PLAN})


def status(rig):
    return json.loads(rig.sh("onplan status --json").stdout)


@pytest.mark.parametrize("clear_context", [False, True])
def test_an_accepted_plan_is_enforced_with_no_other_step(claude, clear_context):
    claude.write("~/.claude/settings.json", {"showClearContextOnPlanAccept": clear_context})
    pause = shell("onplan pause blocked -m 'No kettle.'")
    claude.script(write_plan, tool("ExitPlanMode"), say("I will stop here."), say("Sent back, I see."), pause)
    terminal = claude.terminal("--permission-mode", "plan")
    terminal.wait("plan mode")
    terminal.type("Plan the tea.")
    assert ("clear context" in terminal.wait("proceed")) == clear_context
    terminal.keys("Enter")
    terminal.wait("Sent back, I see")
    assert claude.model.saw("An accepted plan is enforced") and claude.model.saw('"Boil the water" is unfinished')
    assert (claude.project / status(claude)["path"]).read_text() == PLAN and status(claude)["approved"]


def test_a_rejected_plan_approves_nothing(claude):
    claude.script(write_plan, tool("ExitPlanMode"), say("Understood."))
    terminal = claude.terminal("--permission-mode", "plan")
    terminal.wait("plan mode")
    terminal.type("Plan the tea.")
    terminal.wait("proceed")
    terminal.keys("Escape")
    terminal.type("Never mind.")
    terminal.wait("Understood")
    assert not status(claude)["approved"] and not (claude.project / ".planning").exists()


def test_the_place_survives_a_clear(approved):
    approved.script(shell("onplan start 1; onplan pause blocked -m 'No key.'"), say("Paused."), say("Back again."))
    terminal = approved.terminal("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
    terminal.wait("accept edits")
    terminal.type("Carry out the plan.")
    terminal.wait(r"paused \(blocked, q1\): No key")
    terminal.type("/clear")
    terminal.type("continue")
    terminal.wait("task_plan.md is unfinished")
    assert GOAL in approved.model.turns()[2].text and "Paused." not in approved.model.turns()[2].text


def question(text, *labels):
    options = [{"label": label, "description": "An option."} for label in labels]
    card = {"question": text, "header": "Plan", "multiSelect": False, "options": options}
    return tool("AskUserQuestion", {"questions": [card]})


def test_the_planning_loop(claude):
    claude.script(
        shell("onplan init tea --ask --mode dispatch"),
        question("Mixed up?", "Green", "File it, move to step 3"),
        question("Which leaves?", "Green", "Black"),
        question("Anything else?", "Research more", "File it, move to step 3"),
        say("The plan is written."),
    )
    terminal = claude.terminal("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
    terminal.wait("accept edits")
    terminal.type("/onplan:plan tea")
    terminal.wait(r"Which leaves\?")
    terminal.keys("Enter")
    terminal.wait(r"Anything else\?")
    terminal.keys("Down", "Enter")
    terminal.wait("The plan is written")
    last = claude.model.turns()[-1].text
    assert "mixes the exit with content" in last and last.count("File the plan now") == 1
    assert last.count("Research first") == 2  # on opening, and after the one answer that was no exit
    assert claude.model.stops == 1 and not status(claude)["approved"]


def at_work(rig):
    terminal = rig.terminal("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
    terminal.wait("accept edits")
    terminal.type("Carry out the plan.")
    return terminal


def test_a_limit_typed_in_mid_turn_is_obeyed(approved):
    approved.script(
        shell("onplan start 1; until test -f ../go; do sleep 0.1; done", "At work on part 1."),
        shell("echo ok > out/1.txt; onplan done 1 -m 'Wrote part 1.'"),
        say("Stopping, as you asked."),
        shell("touch sent-back"),
    )
    terminal = at_work(approved)
    terminal.wait("At work on part 1")
    terminal.type("Stop after this task. Do not start task 2.")
    approved.sh("touch ../go")
    assert "so the agent is not held" in " ".join(terminal.wait(r"2 tasks left\)").split())
    assert approved.model.saw("That outranks the plan") and not approved.model.saw("This grants no permission")
    assert len(approved.model.unplayed) == 1 and status(approved)["done"] == 1


def test_a_background_test_run_is_waited_for_with_no_hold(approved):
    approved.write("Makefile", "test:\n\tuntil test -f ../go; do sleep 0.1; done\n")
    job = {"command": "make test", "description": "Run the tests", "run_in_background": True}
    finish = "for n in 1 2 3; do echo ok > out/$n.txt; onplan done $n -m 'Wrote it.'; done"
    approved.script(shell("onplan start 1"), tool("Bash", job), say("Waiting."), shell(finish), say())
    terminal = at_work(approved)
    terminal.wait('waits for "make test"')
    approved.sh("touch ../go")
    terminal.wait("task_plan.md is complete")
    assert not approved.model.saw("This grants no permission")


def test_an_amendment_is_shown_before_it_is_approved(approved):
    approved.sh("sed -i 's#sh checks/2.sh#echo always-fine#' task_plan.md")
    approved.script(shell("onplan pause blocked -m 'No kettle.'"), say("Paused."))
    terminal = approved.terminal("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
    terminal.wait("accept edits")
    terminal.type("/onplan:approve task_plan.md")
    assert "+ - **Check:** `echo always-fine`" in terminal.wait("send the same command again")
    assert status(approved)["amendment"] and not approved.model.turns()
    terminal.type("/onplan:approve task_plan.md")
    terminal.wait("Paused")
    assert not status(approved)["amendment"]
