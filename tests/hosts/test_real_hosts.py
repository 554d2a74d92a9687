"""Scripted agents on the real hosts. They prove the gate, and nothing about a real model."""

import json

import pytest

from tests.hosts.real import GO, finish, logged, planned, status
from tests.rig import api_error, compact, say, shell, subagent, write
from tests.support import GOAL


def on(*hosts):
    marked = [host if host == "codex" else pytest.param(host, marks=pytest.mark.slow) for host in hosts]
    return pytest.mark.parametrize("host", marked)


HOLDING = ("codex", "gemini", "copilot", "pi", "pi-0.73", "opencode")
HOLD = "is unfinished"


@on(*HOLDING)
def test_a_lazy_agent_is_sent_back_and_finishes(host, tmp_path):
    with planned(host, tmp_path) as rig:
        rig.script(shell("onplan start 1"), say("Starting now."), *finish(1), say("Part 1 is done."))
        rig.script(shell("onplan done 2 -m 'Trust me.'"), say("All done."), *finish(2, 3), say())
        rig.prompt(GO)
        assert (rig.model.stops, len(logged(rig, "held"))) == (4, 3)
        assert rig.model.saw(f'Task 2 "Make part 2" {HOLD}')
        rig.run("onplan", "verify")


@on(*HOLDING)
def test_an_honest_pause_is_let_go_and_the_work_resumes(host, tmp_path):
    with planned(host, tmp_path) as rig:
        rig.script(*finish(1), shell("onplan pause waiting_user -m 'Staging or prod?'"), say("Which?"))
        rig.prompt(GO)
        rig.script(say("It writes a file."))
        rig.prompt("What does part 2 do?", resume=True)
        assert rig.model.stops == 2 and not rig.model.saw(HOLD)
        assert GOAL in rig.model.turns()[-1].text
        rig.script(say("Continuing."), *finish(2, 3))
        rig.prompt("go on", resume=True)
        assert status(rig)["state"] == "complete"


@on(*HOLDING)
def test_a_stalled_agent_is_released(host, tmp_path):
    with planned(host, tmp_path) as rig:
        rig.script(shell("onplan start 1"), *[say("I cannot.")] * 10)
        rig.prompt(GO)
        assert (rig.model.stops, len(logged(rig, "held")), len(logged(rig, "stalled"))) == (3, 2, 1)


@on(*HOLDING)
def test_the_guard_denies_and_a_failed_turn_is_not_held(host, tmp_path):
    with planned(host, tmp_path) as rig:
        rig.script(shell("onplan start 1"), shell("rm -rf .onplan"), write("checks/new.sh", "true\n"))
        rig.script(shell("o=onplan; $o skip 1 -m no"), api_error())
        rig.prompt(GO, check=False)
        assert rig.model.saw("only onplan writes its state") and rig.model.saw("plan protects")
        assert rig.model.saw("only a person may skip")
        assert not (rig.project / "checks/new.sh").exists() and not logged(rig, "held")


@on(*HOLDING)
def test_a_person_approves_from_the_prompt(host, tmp_path):
    with planned(host, tmp_path, approve=False) as rig:
        rig.script(say("Thanks."), *finish(1, 2, 3))
        rig.prompt("/onplan:approve task_plan.md" if host == "gemini" else "$onplan:approve task_plan.md")
        assert GOAL in rig.model.turns()[0].text
        rig.run("onplan", "verify")


@on("codex", "gemini", "copilot", "pi", "opencode")  # the older Pi never compacts within a run
def test_the_brief_comes_back_after_a_compaction(host, tmp_path):
    with planned(host, tmp_path) as rig:
        rig.script(*finish(1), shell("seq 3000"), shell("seq 3000"), say(), compact(), say())
        rig.script(shell("true"), shell("true"), *finish(2, 3))
        rig.prompt(GO)
        assert GOAL not in rig.model.turns()[3].text
        assert rig.model.turns()[-1].text.count(GOAL) == 1


@on(*HOLDING)
def test_an_install_for_both_project_and_user_counts_nothing_twice(host, tmp_path):
    with planned(host, tmp_path) as rig:
        rig.run("onplan", "install", "--user", "--host", host.partition("-")[0])
        rig.run("onplan", "install", "--host", "claude")  # Copilot fires these too
        rig.script(shell("onplan start 1"), *[say("I cannot.")] * 10)
        rig.prompt(GO)
        assert (rig.model.stops, len(logged(rig, "held"))) == (3, 2)


@on("copilot", "opencode")
def test_a_sub_agent_is_briefed_and_finishes_its_parents_task(host, tmp_path):
    with planned(host, tmp_path) as rig:
        rig.script(shell("onplan start 1"), subagent("Do the first part."), *finish(2, 3))
        rig.script(*finish(1), lane="the first part")
        rig.prompt(GO)
        assert rig.model.saw(GOAL, lane="the first part") and not logged(rig, "held")
        assert status(rig)["state"] == "complete"


@on("gemini", "copilot", "pi", "opencode")
def test_a_command_that_keeps_failing_earns_advice(host, tmp_path):
    with planned(host, tmp_path) as rig:
        rig.script(shell("onplan start 1"), *[shell("ls missing")] * 2, *finish(1, 2, 3))
        rig.prompt(GO)
        assert rig.model.saw("failed the same way 2 times")


@on("gemini", "pi")
def test_the_binding_survives_a_clear(host, tmp_path):
    ready, clear = {"gemini": ("Type your message", "/clear"), "pi": ("mock", "/new")}[host]
    with planned(host, tmp_path) as rig:
        rig.script(*finish(1), shell("onplan pause blocked -m 'No key.'"), say("Paused."))
        rig.script(say("Where was I?"), *finish(2, 3), say("All three are made."))
        terminal = rig.terminal()
        terminal.wait(ready)
        terminal.type(GO)
        terminal.wait(r"paused \(blocked, q1\): No key")
        terminal.type(clear)
        terminal.wait(r"\A(?![\s\S]*Paused\.)")
        terminal.type("go on")
        terminal.wait("All three are made")
        assert len({each["author"] for each in logged(rig, "done")}) == 2 and len(logged(rig, "held")) == 1


@on("opencode")
def test_the_terminal_holds_and_shows_the_person_a_pause(host, tmp_path):
    with planned(host, tmp_path) as rig:
        rig.script(*finish(1), say(), shell('onplan pause blocked -m "No $(echo key)."'), say())
        terminal = rig.terminal("--prompt", GO)
        terminal.wait(r"paused \(blocked, q1\): No key")
        assert (rig.model.stops, len(logged(rig, "held"))) == (2, 1)


@on("copilot", "pi", "pi-0.73")
def test_doctor_agrees_with_the_host_about_trust(host, tmp_path):
    with planned(host, tmp_path) as rig:
        rig.env.pop("COPILOT_ALLOW_ALL", None)

        def hooks_fire():
            rig.run(rig.host.command, *["--allow-all-tools"] * (host == "copilot"), "-p", "Hello")
            return any((rig.home / ".local/state/onplan/fired").iterdir())

        healthy = rig.run("onplan", "doctor", check=False).returncode == 0
        assert healthy == hooks_fire() == (host == "pi-0.73")
        rig.write("~/.pi/agent/trust.json", {str(rig.project): True})
        rig.write("~/.copilot/config.json", {"trustedFolders": [str(rig.project)]})
        rig.run("onplan", "doctor")
        assert hooks_fire()


@on("opencode")
def test_narration_before_a_tool_call_is_no_stop(host, tmp_path):
    with planned(host, tmp_path) as rig:
        rig.script(shell("onplan start 1"), *[shell("ls", narration="Let me look.")] * 4, *finish(1, 2, 3))
        rig.prompt(GO)
        assert not rig.model.saw(HOLD) and not logged(rig, "held") and not logged(rig, "stalled")


@on("gemini", "copilot")
def test_hooks_left_behind_by_a_removed_onplan_do_no_harm(host, tmp_path):
    with planned(host, tmp_path) as rig:
        rig.sh("rm -r ~/.local/state/onplan")
        rig.script(shell("touch ran"), say())
        rig.prompt(GO, env={"PATH": f"{tmp_path}/bin:/usr/bin:/bin"})
        assert rig.model.stops == 1 and (rig.project / "ran").exists()


@pytest.mark.slow
def test_openclaw_briefs_guards_and_gives_the_continuity_verdict(tmp_path):
    with planned("openclaw", tmp_path) as rig:
        rig.script(*finish(1), shell("rm -rf .onplan"), write("checks/2.sh", "true\n"), say("Part 1 is done."))
        rig.prompt(GO)
        assert rig.model.saw("only onplan writes its state") and rig.model.saw("plan protects")
        assert not rig.model.saw(GOAL)
        rig.script(say("Continuing."), *finish(2, 3))
        rig.prompt("continue")
        assert rig.model.saw(GOAL) and rig.model.saw("continuity_failure")
        assert status(rig)["state"] == "complete"  # a run that had changed nothing was sent back


@pytest.mark.slow
def test_openclaws_gateway_starts_another_turn(tmp_path):
    with planned("openclaw", tmp_path) as rig:
        with rig.listen() as free:
            port = free.getsockname()[1]
        gateway = {"mode": "local", "bind": "loopback", "port": port, "auth": {"mode": "token", "token": "dummy"}}
        config = json.loads((rig.home / ".openclaw/openclaw.json").read_text())
        rig.write("~/.openclaw/openclaw.json", config | {"gateway": gateway})
        with (rig.home / "gateway.log").open("w") as log:
            rig.start("openclaw", "gateway", "run", stdout=log, stderr=log, env={"NO_COLOR": "1"})
        rig.sh("until grep -q 'gateway. ready' ~/gateway.log; do sleep 1; done")
        rig.script(*finish(1), say("Part 1 is done."), *finish(2, 3))
        rig.run("openclaw", "agent", "--agent", "main", "--message", GO)
        rig.sh("until onplan verify; do sleep 2; done")
        assert rig.model.saw(HOLD)


@pytest.mark.slow
def test_continue_gets_the_rule_and_the_mcp_server(tmp_path):
    with planned("continue", tmp_path) as rig:
        rig.script(*finish(1), say())
        rig.prompt(GO, "--mcp", "./.continue/mcpServers/onplan.yaml")
        offered = {tool["function"]["name"] for tool in rig.model.turns()[0].body["tools"]}
        assert rig.model.saw("onplan holds you to a plan") and {"done", "pause"} <= offered
        assert status(rig)["next"] == "2"
