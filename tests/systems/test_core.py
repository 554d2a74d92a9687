"""What differs between systems, on this one and under Wine."""

import json
import sys

import pytest

from onplan.hosts import HOSTS
from onplan.hosts.lines import hook_command

WORDS = "Café → 日本語"
PASSES, FAILS = 'python -c "import sys; sys.exit(0)"', "python -c 'import sys; sys.exit(1)'"
WITH_OPEN_FILES = """
import subprocess, sys
held = [open("plan.md"), open(".onplan/watch")]
sys.exit(subprocess.run([sys.executable, "-m", "onplan", "done", "1", "-m", "Did it."]).returncode)
"""
WITH_A_LOCKED_PLAN = """
import _winapi, subprocess, sys
_winapi.CreateFile("plan.md", _winapi.GENERIC_READ, 1, 0, _winapi.OPEN_EXISTING, 0, 0)  # others may only read
sys.exit(subprocess.run([sys.executable, "-m", "onplan", "done", "1", "-m", "Did it."]).returncode)
"""
IN_CMD = """
import os, subprocess, sys
os.environ["PATH"] = os.environ.get("ONLY_PATH") or os.environ["PATH"]
sys.exit(subprocess.run(os.environ["LINE"], shell=True).returncode)
"""


def test_a_failing_check_refuses_its_task_and_a_passing_one_does_not(system):
    failing = (f"echo start; {FAILS}", f"{FAILS} && {PASSES}", f"{FAILS} | {PASSES}", f"! {PASSES}")
    system.approve(f"{FAILS}; {PASSES} && {PASSES}", *failing)
    system.run("done", 1, "-m", "Did it.", "--explain", "It was there.")
    for task in range(2, 6):
        assert "is not done" in system.run("done", task, "-m", "Did it.", "--explain", "It was there.", status=1)
    assert [state == "done" for state in system.states()] == [True, False, False, False, False]


def test_arguments_reach_a_check_as_bash_would_give_them(system):
    (system.root / "show.py").write_text("import sys; print(ascii(sys.argv[1:])); sys.exit(1)")
    system.approve("""python show.py 'a "b" & c' "d'e" '' 'f\\' g^h""")
    assert ascii(['a "b" & c', "d'e", "", "f\\", "g^h"]) in system.run("done", 1, "-m", "Did it.", status=1)


def test_text_reaches_the_agent_intact(system):
    (system.root / "fail.py").write_text(f"import sys; print({WORDS!a}); sys.exit(1)")
    system.approve("python fail.py", title=WORDS)
    assert f"Task 1: {WORDS}" in system.run("start", 1, ONPLAN_SESSION="s1")
    assert f"\n{WORDS}" in system.run("done", 1, "-m", WORDS, status=1, ONPLAN_SESSION="s1")
    assert WORDS in system.run("log")
    stop = {"hook_event_name": "Stop", "session_id": "s1", "cwd": "."}
    assert WORDS in json.loads(system.run("hook", "claude", "stop", feed=json.dumps(stop)))["reason"]


def test_an_open_plan_file_does_not_fail_done(system):
    system.approve(PASSES)
    system.script("-c", WITH_OPEN_FILES)
    assert "- [x] do it" in (system.root / "plan.md").read_text()


def test_a_plan_file_that_nobody_may_write_is_ticked_later(system):
    if not system.is_windows:
        pytest.skip("only Windows locks a file so")
    system.approve(PASSES, PASSES)
    system.script("-c", WITH_A_LOCKED_PLAN)
    assert system.states()[0] == "done" and "[x]" not in (system.root / "plan.md").read_text()
    system.run("start", 2)
    assert "[x]" in (system.root / "plan.md").read_text()


def test_a_payload_survives_the_pipe_of_windows_powershell(system):
    sent = json.dumps({"onplan_ping": WORDS[:6]}, ensure_ascii=False)
    sent = sent.encode().decode("cp1252") if system.is_windows else sent
    assert json.dumps(WORDS[:6]) in system.run("hook", "cursor", "stop", feed=f"\ufeff\ufeff{sent}\r\n")


def test_the_hook_line_works_in_cmd_or_does_nothing(system):
    if not system.is_windows:
        pytest.skip("only Windows has cmd")
    line, ping = hook_command("kiro", "stop"), '{"onplan_ping":1}'
    assert system.script("-c", IN_CMD, feed=ping, LINE=line) == ping
    assert system.script("-c", IN_CMD, feed=ping, LINE=line, ONLY_PATH="C:\\Windows") == ""


def test_doctor_starts_the_hooks_in_this_systems_shells(system):
    if sys.platform == "linux" and not system.is_windows:
        pytest.skip("the tests of doctor do that here")
    # Wine has neither PowerShell nor Git Bash, so it is left with the hosts that use cmd or no shell.
    hosts = ["kiro", "opencode"] if system.python[0] == "wine" else [name for name in HOSTS if name != "continue"]
    system.run("install", *(f"--host={name}" for name in hosts))
    lenient = "import sys; from onplan.cli.main import main; main(sys.argv[1:])"  # hosts here may lack trust
    report = json.loads(system.script("-c", lenient, "doctor", "--json", *(f"--host={name}" for name in hosts)))
    assert {each["host"]: each["self_test"]["faults"] for each in report["hosts"]} == {name: [] for name in hosts}
