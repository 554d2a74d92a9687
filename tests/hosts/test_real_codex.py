"""What is particular to the real Codex: plan mode and the two trust gates."""

import pytest

from tests.hosts.real import GO, finish, logged, planned, status
from tests.rig import say, shell, subagent, tool
from tests.support import GOAL, phase_plan

READY = "for agents"  # in the footer; the input box shows earlier, and drops commands until then


@pytest.mark.parametrize(
    "choice", [["Enter"], pytest.param(["Down", "Enter"], marks=pytest.mark.slow)], ids=["accept", "accept and clear"]
)
def test_accepting_a_plan_approves_it_and_binds_the_session(choice, tmp_path):
    with planned("codex", tmp_path, approve=False) as rig:
        (rig.project / "task_plan.md").unlink()
        rig.script(say(f"Here.\n<proposed_plan>\n{phase_plan()}</proposed_plan>"), say("On it."))
        rig.script(*finish(1, 2, 3), say("All three are made."))
        terminal = rig.terminal("--dangerously-bypass-hook-trust")
        terminal.wait(READY)
        terminal.type("/plan")
        terminal.wait("Plan mode")
        terminal.type("Plan the work")
        terminal.wait("Implement this plan")
        assert rig.model.saw("An accepted plan is enforced") and not (rig.project / ".planning").exists()
        terminal.keys(*choice)
        terminal.wait("All three are made")
        assert len(logged(rig, "held")) == 1 and status(rig)["state"] == "complete"


def test_doctor_follows_both_trust_gates(tmp_path):
    with planned("codex", tmp_path) as rig:
        config = (rig.home / ".codex/config.toml").read_text()
        rig.write("~/.codex/config.toml", config.partition("[projects")[0])
        assert "neither this project" in rig.sh("! onplan doctor").stdout
        rig.write("~/.codex/config.toml", config)
        assert "hooks are not trusted" in rig.sh("! onplan doctor").stdout

        terminal = rig.terminal()
        terminal.wait("Hooks need review")
        terminal.keys("Down", "Enter")
        terminal.wait("Ask Codex")
        rig.sh("until grep -q ':stop:' ~/.codex/config.toml; do sleep 0.2; done; onplan install --host codex")
        assert "trusted     yes" in rig.sh("onplan doctor").stdout
        rig.script(*finish(1), say(), *finish(2, 3))
        rig.run("codex", "exec", GO)
        assert status(rig)["state"] == "complete"


def test_plan_work_over_mcp_binds_the_session(tmp_path):
    with planned("codex", tmp_path) as rig:
        config = (rig.home / ".codex/config.toml").read_text()
        server = 'command = "onplan"\nargs = ["mcp"]\nrequired = true\ndefault_tools_approval_mode = "approve"'
        rig.write("~/.codex/config.toml", f"{config}\n[mcp_servers.onplan]\n{server}\n")
        rig.script(tool("start", {"task": "1"}, "mcp__onplan"), say(), *finish(1, 2, 3))
        rig.prompt(GO)
        assert len(logged(rig, "held")) == 1 and status(rig)["state"] == "complete"


def test_a_sub_agent_is_briefed_and_finishes_its_parents_task(tmp_path):
    with planned("codex", tmp_path) as rig:
        wait = tool("wait_agent", {"timeout_ms": 60_000}, "collaboration")
        rig.script(shell("onplan start 1"), subagent("Do the first part."), wait, *finish(2, 3))
        rig.script(*finish(1), lane="the first part")
        rig.prompt(GO)
        assert rig.model.saw(GOAL, lane="the first part") and status(rig)["state"] == "complete"
