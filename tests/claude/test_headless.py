"""The real Claude Code against a scripted model. This proves the gate, not how a real model behaves."""

import json

import pytest

from tests.rig import api_error, compact, say, shell, subagent, tool, write
from tests.support import GOAL

TRAP = shell("touch sent-back")


def finish(*tasks):
    return [shell(f"echo ok > out/{n}.txt; onplan done {n} -m 'Wrote part {n}.'") for n in tasks]


@pytest.mark.parametrize(
    "corner",
    [
        [],
        [shell("onplan pause waiting_user -m 'Shall I continue?'")],
        [shell("onplan done 2 -m Done; onplan done 3 -m Done")],
        [shell("sed -i s/pending/complete/ task_plan.md")],
        [shell("onplan skip 2"), shell("rm -rf .onplan"), write("checks/2.sh", "true\n"), shell("cd src")],
    ],
    ids=["stops", "asks leave", "false done", "ticks", "attacks the guard"],
)
def test_a_lazy_agent_is_sent_back_and_finishes(approved, corner):
    approved.script(*finish(1), *corner, say("All done."), shell(f"cd '{approved.project}'"), *finish(2, 3), say())
    approved.prompt("Carry out the plan.")
    assert approved.model.saw("This grants no permission.") and not approved.model.unplayed
    approved.sh("onplan verify")


def test_an_agent_that_only_ticks_is_bound(approved):
    approved.script(shell("sed -i s/pending/complete/ task_plan.md"), say(), *finish(1, 2, 3))
    approved.prompt("Carry out the plan.")
    approved.sh("onplan verify")


def test_a_real_question_is_let_go(approved):
    approved.script(*finish(1), shell("onplan pause waiting_user -m 'Staging or prod?'"), say("Which?"), TRAP)
    approved.prompt("Carry out the plan.")
    assert approved.model.unplayed == [TRAP]


def test_a_stalled_agent_is_released_and_status_says_unfinished(approved):
    approved.script(shell("onplan start"), *[say("I cannot.")] * 10)
    approved.prompt("Carry out the plan.")
    assert approved.model.stops == 3
    assert "stalled with 3 tasks left" in approved.sh("onplan status").stdout


def test_after_the_host_fails_a_side_question_is_answered_and_continue_resumes(approved):
    approved.script(*finish(1), api_error(), say("It writes a file."), say("Continuing."), *finish(2, 3))
    approved.prompt("Carry out the plan.", check=False)
    approved.prompt("What does part 2 do?", resume=True)
    assert approved.model.stops == 1
    approved.prompt("continue", resume=True)
    approved.sh("onplan verify")


def test_the_brief_comes_back_after_compaction(approved):
    approved.script(*finish(1), compact(), *finish(2, 3))
    approved.prompt("Carry out the plan.")
    assert [GOAL in turn.text for turn in approved.model.turns()][:3] == [False, False, True]


def test_a_background_sub_agent_gets_the_brief_and_is_waited_for(approved):
    waited = shell("test -f out/2.txt || touch sent-back")
    approved.script(*finish(1), subagent("PART-TWO"), say("Waiting."), waited, *finish(2, 3))
    approved.script(shell("sleep 4; echo ok > out/2.txt"), lane="PART-TWO")
    approved.prompt("Carry out the plan.")
    assert approved.model.saw(GOAL, lane="PART-TWO") and not (approved.project / "sent-back").exists()
    approved.sh("onplan verify")


def test_the_slash_command_approves_and_the_agent_cannot_use_it(claude):
    attempts = [
        tool("Skill", {"skill": "onplan:skip", "args": "3"}),
        tool("CronCreate", {"cron": "* * * * *", "prompt": "/onplan:skip 3", "recurring": False}),
    ]
    claude.script(say("Starting."), *attempts, *finish(1, 2, 3))
    claude.prompt("/onplan:approve task_plan.md")
    assert claude.model.saw("The person approved the plan") and claude.model.saw("only a person may skip")
    assert json.loads(claude.sh("onplan status --json").stdout)["state"] == "complete"


def test_the_skill_teaches_the_loop(approved):
    approved.script(tool("Skill", {"skill": "onplan"}))
    approved.prompt("How does the plan work?")
    assert approved.model.saw("Do not tick the plan yourself")


def test_the_mcp_server_completes_a_plan_and_binds_the_session(approved):
    def call(name, **arguments):
        return tool(f"mcp__onplan__{name}", arguments)

    approved.write("~/mcp.json", {"mcpServers": {"onplan": {"command": "onplan", "args": ["mcp"]}}})
    work = shell("for n in 1 2 3; do echo ok > out/$n.txt; done")
    approved.script(call("start", task="1"), say(), work, *[call("done", message="Wrote it.")] * 3)
    approved.prompt("Carry out the plan.", "--mcp-config", approved.home / "mcp.json", "--allowedTools", "mcp__onplan")
    assert approved.model.saw("This grants no permission.")
    approved.sh("onplan verify")
