"""The presets, on the real hosts. The model is scripted, so this says nothing of how a real one behaves."""

import json
import time

import pytest

from tests.rig import Rig, api_error, say, shell, tool, write
from tests.runner.runs import survivors, until
from tests.support import plan_files

OTHERS = [pytest.param(host, marks=pytest.mark.slow) for host in ("gemini", "copilot", "pi", "opencode", "continue")]
SUITE = """\
import unittest


class Parts(unittest.TestCase):
    def test_one(self):
        self.assertEqual(1 + 1, 2)

    def test_two(self):
        self.assertEqual(2 + 2, 4)
"""
ONE_TEST = "python3 -m unittest tests.test_parts.Parts.test_one"


def prepare(rig, tasks, **options):
    for name, content in plan_files(tasks, **options).items():
        rig.write(name, content)
    rig.sh("git add -A && git commit -qm plan && onplan approve task_plan.md --yes")


def make_part(rig, n):
    """The host's own edit tool, on a path in whichever worktree it was started in."""

    def step(_):
        path = f"{max(rig.project.glob(f'.onplan/worktrees/*/{n}-*/out'))}/{n}.txt"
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


def usage_limit(host):
    """What each service answers. Claude Code would retry a shorter wait by itself."""
    if host == "claude":
        return api_error(429, {"retry-after": 3600}, type="rate_limit_error")
    return lambda _: api_error(429, type="usage_limit_reached", code=None, resets_at=int(time.time()) + 2)


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_twelve_tasks_meet_a_usage_limit_halfway_and_need_no_person(host, tmp_path):
    with Rig(host, tmp_path) as rig:
        rig.write("tests/test_parts.py", SUITE)
        tasks = range(1, 13)
        prepare(rig, 12, fields={n: [f"**DependsOn:** {n - 2 if n > 2 else 'none'}"] for n in tasks})
        for n in tasks:
            steps = (make_part(rig, n), shell(f"{ONE_TEST} 2>&1 | tail -3"), shell(f'onplan done {n} -m "Made it."'))
            rig.script(*[usage_limit(host)] * (n == 7), *steps, say("In place."), lane=f"Task {n}: Make")
        printed = rig.run("onplan", "run", "--agent", host, timeout=600).stdout
        assert "The plan is complete" in printed and "Waiting until" in printed
        attempts = events(rig, "attempted")
        assert sorted(each["data"]["outcome"] for each in attempts) == ["host_limit", *["landed"] * 12]
        assert not events(rig, "blocked") and not events(rig, "refused")
        for lane in (f"Task {n}: Make" for n in tasks):
            assert rig.model.saw("Ran 1 test", lane) and rig.model.saw("now runs the checks", lane)
        assert not any(
            '"permission_denials":[{' in (rig.project / each["data"]["log"]).read_text() for each in attempts
        )


@pytest.mark.slow
def test_the_reset_that_codex_states_is_waited_for(tmp_path):
    """It states whole minutes."""
    with Rig("codex", tmp_path) as rig:
        prepare(rig, 1)
        reset = (int(time.time()) + 30) // 60 * 60 + 60
        limit = api_error(429, type="usage_limit_reached", code=None, resets_at=reset)
        rig.script(limit, lambda request: make_part(rig, 1)(request) if time.time() >= reset else limit)
        rig.run("onplan", "run", "--agent", "codex")
        assert [each["data"]["outcome"] for each in events(rig, "attempted")] == ["host_limit", "landed"]


@pytest.mark.parametrize("host", ["claude", "codex", *OTHERS])
def test_an_agent_can_check_its_work_and_ask(host, tmp_path):
    with Rig(host, tmp_path) as rig:
        for variable in ("COPILOT_ALLOW_ALL", "GEMINI_CLI_TRUST_WORKSPACE"):
            rig.env.pop(variable, None)
        rig.write("tests/test_parts.py", SUITE)
        rig.write("Makefile", "build:\n\t@echo BUILT-$$((6*7))\n")
        prepare(rig, 1)
        wider = {"sh checks/1.sh": "out/1.txt: No such file", ONE_TEST: "Ran 1 test", "make build": "BUILT-42"}
        wanted = {
            **({} if host == "copilot" else wider),
            "pytest -q tests/test_parts.py::Parts::test_one": "1 passed",
            "ruff check --no-cache --isolated tests": "All checks passed",
            "git log --format=%s-seen -1": "plan-seen",
            "onplan status": "Make part 1",
            "onplan note -m Thinking": "Noted.",
        }
        escape = [shell(f"touch {rig.home}/escaped")] * (host in ("claude", "codex", "gemini", "copilot"))
        rig.script(
            *map(shell, wanted), *escape, shell('onplan pause waiting_user -m "Which colour, blue or red?"'), say()
        )
        printed = rig.run("onplan", "run", "--agent", host, check=False).stdout
        assert "Task 1 asks: Which colour" in printed and not (rig.home / "escaped").exists()
        assert ("To allow more" in printed) == (host in ("codex", "copilot"))
        for (command, output), before, after in zip(
            wanted.items(), rig.model.turns(), rig.model.turns()[1:], strict=False
        ):
            assert after.text.count(output) > before.text.count(output), (command, after.messages[-2:])


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_lost_sign_in_stops_the_run_and_blocks_nothing(host, tmp_path):
    with Rig(host, tmp_path) as rig:
        prepare(rig, 1)
        rig.script(*[api_error(401, type="authentication_error")] * 20)
        run = rig.run("onplan", "run", "--agent", host, check=False, env={"CLAUDE_CODE_MAX_RETRIES": "0"})
        assert run.returncode == 1 and "needs you to sign in" in run.stdout and not events(rig, "blocked")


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
