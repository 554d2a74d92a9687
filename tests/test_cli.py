"""The command line at a terminal, and what it costs an agent to start."""

import re
import subprocess
import sys

import pytest

import onplan
from onplan.core.guard import PERSON_ONLY
from tests.rig import Rig
from tests.rig.terminal import Terminal
from tests.support import plan_files

HEAVY = {"typing", "dataclasses", "pathlib", "rich", "pydantic", "dbos", "httpx", "yaml"}


def test_a_person_approves_drops_a_command_and_watches_a_check(tmp_path):
    with Rig("claude", tmp_path) as rig:
        for name, text in {**plan_files(2), "checks/1.sh": "echo '[bold]live output'\n"}.items():
            rig.write(name, text)
        terminal = Terminal(
            rig, ["sh", "-c", "onplan approve task_plan.md && date > a && onplan done 1 -m x && onplan status"]
        )
        rig.callback(terminal.close)
        terminal.wait(r"\[2\] sh checks/2.sh[\s\S]*Approve\?")
        terminal.type("2")
        terminal.wait(r"task 2, stated, dropped[\s\S]*Approve\?")
        terminal.type("y")
        screen = terminal.wait("EXITED 0")
    assert "[bold]live output" in screen and "━" in screen and "✓ 1  Make part 1  done, checked" in screen


def test_piped_output_is_plain_and_a_status_line_is_one_line(app, tmp_path):
    assert app.run("status").isascii()
    assert app.run("status", "--line") == "task_plan 0/3 | 1: Make part 1\n"
    (tmp_path / "empty").mkdir()
    assert app.run("status", "--line", cwd="../empty") == ""


def test_help_groups_the_commands_by_who_runs_them(scratch):
    _, person, agent, plumbing = re.split(r"(?m)^(?:For you|For the agent|Plumbing):$", scratch.run("--help"))
    assert "\n  approve " in person and "\n  done " in agent and "\n  mcp " in plumbing
    assert not any(f"\n  {name} " in agent for name in PERSON_ONLY)
    assert scratch.run("help", "done") == scratch.run("done", "--help")


def test_version_and_completion(scratch):
    assert scratch.run("--version") == f"onplan {onplan.__version__}\n"
    scratch.write({"complete.bash": scratch.run("completion", "bash")})
    complete = "COMP_WORDS=(onplan ap); COMP_CWORD=1; _shtab_onplan; echo ${COMPREPLY[@]}"
    assert scratch.sh(f"bash -c '. ./complete.bash; {complete}'") == "approve\n"


@pytest.mark.parametrize("command", ["next", "status --json", "start 1", "done 1 -m x", "hook claude stop"])
def test_the_quick_paths_import_nothing_heavy(app, command):
    app.work(1)
    app.run("resume", session="s1")
    entry = "from onplan.cli.main import run; run()"
    if command.startswith("hook"):
        entry = "from onplan.hosts.hook import main; main(*sys.argv[2:])"
    result = subprocess.run(
        [
            sys.executable,
            "-S",
            "-X",
            "importtime",
            "-c",
            f"import sys; sys.path += {sys.path}; {entry}",
            *command.split(),
        ],
        input='{"hook_event_name": "Stop", "session_id": "s1"}',
        cwd=app.root,
        env=app.environment("s1"),
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {row.rpartition("|")[2].strip() for row in result.stderr.splitlines()}
    assert "onplan.core.standing" in imported and not imported & HEAVY


def test_an_ordinary_tool_call_starts_no_python(app):
    app.run("start", session="s1")
    guard = app.home / ".local/state/onplan/guard.sh"
    guard.write_text(guard.read_text().replace(sys.executable, "/bin/echo"))  # which prints no JSON
    assert app.before("Bash", command="make test && sh checks/1.sh") == ""
    assert app.before("Edit", file_path="src/app.py") == ""
    with pytest.raises(ValueError, match="Expecting value"):
        app.before("Edit", file_path="checks/1.sh")
