"""The rig itself: a test that rests on it is worth only as much as these."""

import pytest

from tests.rig import Rig, api_error, compact, isolation, say, shell, subagent, tool, write
from tests.rig.model import SUMMARY

SLOW = ["gemini", "copilot", "pi", "pi-0.73", "opencode", "openclaw"]


@pytest.mark.parametrize("host", ["claude", "codex", *(pytest.param(h, marks=pytest.mark.slow) for h in SLOW)])
def test_the_host_plays_the_script(host, tmp_path):
    with Rig(host, tmp_path) as rig:
        rig.script(write("a.txt", "left\n"), shell("tr a-z A-Z < a.txt"), say(), shell("touch never"))
        rig.prompt("Begin the work.")
        assert rig.model.saw("Begin the work.") and rig.model.saw("LEFT")
        assert (rig.model.stops, len(rig.model.unplayed)) == (1, 1)


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_errors_compaction_and_sub_agents(host, tmp_path):
    with Rig(host, tmp_path) as rig:
        rig.script(shell("true"), api_error())
        assert rig.prompt("Begin.", check=False).returncode == 1
        rig.script(compact(), subagent("Make the child's file."))
        if host == "codex":
            rig.script(tool("wait_agent", {"timeout_ms": 60_000}, "collaboration"))
        rig.script(shell("touch child"), lane="child's file")
        rig.prompt("Go on.", resume=True)
        assert rig.model.turns(SUMMARY) and (rig.project / "child").exists()


@pytest.mark.skipif(not isolation.available(), reason="this system makes no namespaces")
def test_commands_see_loopback_and_their_own_processes_only(tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_SECRET", "1")
    with Rig("claude", tmp_path) as rig:
        rig.start("sleep", "600")
        assert rig.sh("/usr/sbin/ip -br link show up || /sbin/ip -br link show up").stdout.count("\n") == 1
        assert "isolation.py" in rig.run("cat", "/proc/1/cmdline").stdout
        assert "SOME_SECRET" not in rig.run("env").stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("host", "args", "ready"), [("claude", ["--permission-mode", "plan"], "plan mode"), ("codex", [], "for agents")]
)
def test_the_terminal(host, args, ready, tmp_path):
    with Rig(host, tmp_path) as rig:
        rig.script(lambda request: say(request.find(r"Say (\w+) loudly").upper()))
        terminal = rig.terminal(*args)
        terminal.wait(ready)
        terminal.type("Say heron loudly")
        terminal.wait("HERON")
