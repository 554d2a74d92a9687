"""The presets, on the real hosts. The model is scripted, so this says nothing of how a real one behaves."""

import json

import pytest

from tests.rig import Rig, api_error, say, shell, tool, write
from tests.runner.runs import survivors, until
from tests.support import plan_files

OTHERS = [pytest.param(host, marks=pytest.mark.slow) for host in ("gemini", "copilot", "pi", "opencode", "continue")]


def prepare(rig, tasks, **options):
    for name, content in plan_files(tasks, **options).items():
        rig.write(name, content)
    rig.sh("git add -A && git commit -qm plan && onplan approve task_plan.md --yes")


def make_part(rig, n):
    """The host's own edit tool, on a path in whichever worktree it was started in."""

    def step(_):
        path = f"{next(rig.project.glob(f'.onplan/worktrees/*/{n}-*/'))}/out/{n}.txt"
        if rig.host.command == "cn":
            return tool("Write", {"filepath": path, "content": "ok\n"})
        return write(path, "ok\n")

    return step


def events(rig, kind):
    return [each for each in json.loads(rig.sh("onplan log --json").stdout) if each["kind"] == kind]


@pytest.mark.parametrize("host", ["claude", "codex", *OTHERS])
def test_three_tasks_end_to_end(host, tmp_path):
    with Rig(host, tmp_path) as rig:
        if host in ("claude", "codex"):
            rig.sh(f"onplan install --host {host}")
        prepare(rig, 3)
        for n in (1, 2, 3):
            by_shell = n == 3 and host in ("claude", "codex")
            work = shell("mkdir -p out && echo ok > out/3.txt") if by_shell else make_part(rig, n)
            reading = [tool("Read", {"filepath": ".onplan/mailbox/brief"})] * (host == "continue")
            rig.script(*reading, work, say(f"Part {n} is in place."))
        rig.run("onplan", "run", "--agent", host, timeout=400)
        assert [each["data"]["outcome"] for each in events(rig, "attempted")] == ["landed"] * 3
        assert all(f"Part {n} is in place." in events(rig, "noted")[n - 1]["data"]["text"] for n in (1, 2, 3))
        assert all(rig.model.saw(f"Task {n}: Make part {n}") for n in (1, 2, 3))
        rig.sh("git merge onplan/task_plan && onplan verify")


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_the_host_keeps_its_limits_and_a_question_gets_through(host, tmp_path):
    with Rig(host, tmp_path) as rig:
        prepare(rig, 1)
        rig.script(*[api_error()] * 20, lane="Make part 1")
        lane = "the host failed"  # which the second brief says
        rig.script(shell(f"touch {rig.home}/escaped"), shell("sh checks/1.sh"), lane=lane)
        rig.script(shell('onplan pause waiting_user -m "Which colour, blue or red?"'), say("Asked."), lane=lane)
        printed = rig.run("onplan", "run", "--agent", host, check=False).stdout
        assert [each["data"]["outcome"] for each in events(rig, "attempted")] == ["failed", "paused"], printed
        assert "the host failed" in printed and "Which colour" in printed
        assert rig.model.saw("out/1.txt: No such file", lane) and not (rig.home / "escaped").exists()


@pytest.mark.slow
@pytest.mark.parametrize("host", ["claude", "codex"])
def test_the_hosts_own_shells_die_with_a_killed_run(host, tmp_path):
    with Rig(host, tmp_path) as rig:
        rig.write("slow.sh", "trap '' TERM HUP; touch begun; sleep 300")
        prepare(rig, 1, fields={1: ["**Check:** `sh slow.sh`"]})
        rig.script(shell("sh slow.sh"))
        rig.start("sh", "-c", f"echo $$ > ~/pid; exec onplan run --agent {host}")
        until(lambda: list(rig.project.glob(".onplan/worktrees/*/*/begun")))
        assert len(survivors(rig.project)) > 2
        rig.sh("kill -9 $(cat ~/pid)")
        until(lambda: not survivors(rig.project), 10)
