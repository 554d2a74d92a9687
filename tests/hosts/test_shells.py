"""The committed line, in every shell and in every way that a host hands it a payload."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from onplan.hosts import shells
from onplan.hosts.host import load_host
from onplan.hosts.lines import MOMENTS
from onplan.hosts.plugin import plugin_files
from onplan.hosts.settings import commands_in
from tests.hosts.speakers import WITH_COMMANDS, Claude, Codex, Cursor, Gemini, installed
from tests.support import BIN, GOAL
from tests.systems import programs

GUARD = "../home/.local/state/onplan/guard.sh"
SHELLS = ["dash", "bash", "zsh", pytest.param("pwsh", marks=pytest.mark.slow)]
# As release 0.1 wrote it.
EARLIER_LINE = (
    'g="${XDG_STATE_HOME:-$HOME/.local/state}/onplan/guard.sh"; set -- codex %s; [ -r "$g" ] && . "$g"; '
    'command -v onplan >/dev/null && onplan hook "$@"; exit 0'
)


def under(shell, host):
    """The host, starting its hooks in `shell`."""
    program = Path(programs.powershell() if shell == "pwsh" else programs.required(shell))
    folder = host.scratch.home / "shell"
    folder.mkdir(exist_ok=True)
    (link := folder / ("sh" if shell == "dash" else shell)).symlink_to(program)
    if shell == "pwsh":  # conda-forge's is a script that looks beside itself
        link.unlink()
        link.write_text(f'#!/bin/sh\nDOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 exec "{program}" "$@"\n')
        link.chmod(0o755)

    def spawn(command, text, **variables):
        env = host.scratch.env | variables
        env |= {"SHELL": str(link), "PATH": f"{folder}:{env['PATH']}"}
        (payload := folder / "payload.json").write_text(text)
        inside = isinstance(host, Cursor)
        started = (shells.with_payload_inside if inside else shells.users_shell)(command, payload, env)
        feed = "" if inside else text
        return subprocess.run(started, input=feed, env=env, cwd=host.scratch.root, capture_output=True, text=True)

    host.spawn = spawn
    return host


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("speaker", [Codex, Cursor])
def test_the_rules_hold_in_every_shell(speaker, shell, scratch):
    host = under(shell, installed(speaker, scratch))
    scratch.write({"../home/.zshenv": "setopt nounset errexit noclobber extendedglob\n"}).plan(approve=False)
    assert GOAL in host.prompt("$onplan:approve task_plan.md")
    assert "its state" in host.edit(".onplan/watch") and "onplan's hooks" in host.shell(f"rm {host.hooks_file}")
    assert not host.shell("ls") and host.stop()


@pytest.mark.slow
@pytest.mark.parametrize("speaker", WITH_COMMANDS)
def test_every_host_denies_and_holds_under_powershell(speaker, app):
    host = under("pwsh", installed(speaker, app))
    host.run("onplan start 1")
    assert "only a person" in host.shell("onplan skip 1") and host.stop()


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("speaker", WITH_COMMANDS)
@pytest.mark.parametrize("files", [{}, {GUARD: "if ((( '"}], ids=["no onplan", "a damaged guard"])
def test_a_hook_never_blocks_by_accident(files, speaker, shell, scratch):
    host = under(shell, speaker(scratch))
    scratch.write(files)
    for command in [each for each in commands_in(hooks_of(speaker.name)) if " shell" in each or " stop" in each][-2:]:
        fired = host.spawn(command, "{}", PATH="/usr/bin:/bin")
        assert (fired.returncode, fired.stdout.strip()) == (0, "{}" if speaker is Cursor else "")
        assert files or not fired.stderr


def hooks_of(name):
    setup = load_host(name).setup(False)
    return setup.merged.get(setup.hooks_file) or json.loads(setup.owned[setup.hooks_file])


@pytest.mark.parametrize("shell", SHELLS)
def test_the_plugin_says_when_onplan_is_missing(shell, scratch):
    host = under(shell, Claude(scratch))
    command = json.loads(plugin_files()["plugin/hooks/claude.json"])["hooks"]["SessionStart"][-1]["hooks"][0]["command"]
    assert "on PATH" in json.loads(host.spawn(command, "{}", PATH="/usr/bin:/bin").stdout)["systemMessage"]
    assert not host.spawn(command, "{}").stdout


@pytest.mark.parametrize("shell", SHELLS[:3])
def test_the_line_of_an_earlier_release_still_works_and_is_replaced(shell, app):
    handlers = {"Stop": "stop", "PreToolUse": "edit"}
    hooks = {event: [{"hooks": [{"command": EARLIER_LINE % moment}]}] for event, moment in handlers.items()}
    host = under(shell, Codex(app.write({".codex/hooks.json": json.dumps({"hooks": hooks})})))
    app.run("start", "1", session="s1")
    assert host.stop() and host.edit(".onplan/watch")
    app.run("install", "--host", "codex")
    assert 'g=\\"' not in app.read(".codex/hooks.json")


def test_hooks_of_an_earlier_release_are_no_problem(app):
    hooks = {moment: [{"hooks": [{"command": EARLIER_LINE % moment}]}] for moment in MOMENTS}
    app.write({".codex/hooks.json": json.dumps({"hooks": hooks})})
    assert "an earlier release" in app.run("doctor") and "may be off" not in app.run("approve", "task_plan.md", "--yes")


def test_gemini_finds_no_variable_to_fill_in(scratch):
    (command,) = installed(Gemini, scratch).commands("AfterAgent")
    assert "$HOME" not in command and "${" not in command


def stand_in(scratch, script, folder="../bin"):
    scratch.write({f"{folder}/onplan": f"#!/bin/sh\n{script}\n"}).sh(f"chmod +x {folder}/onplan")
    folder = (scratch.root / folder).resolve()
    os.utime(scratch.root / GUARD, (0, 0))
    scratch.env["PATH"] = f"{folder}{os.pathsep}{scratch.env['PATH']}"


def test_after_a_reinstall_the_hooks_take_the_onplan_on_path_and_then_its_python(app):
    host = installed(Claude, app)
    host.run("onplan start 1")
    stand_in(app, f'echo "$1" >>"$HOME/calls"; exec "{BIN}/onplan" "$@"')
    assert host.stop() and host.shell("onplan skip 1")
    assert app.read("../home/calls") == "--version\nhook\n"


@pytest.mark.parametrize(
    ("script", "folder"),
    [("exit 127", "../bin"), ("exit 0", "../bin"), ("echo onplan 0.1.0", "../bin"), ("echo onplan 99", ".venv/bin")],
)
def test_a_broken_earlier_or_planted_onplan_on_path_does_not_switch_the_hooks_off(script, folder, app):
    host = installed(Claude, app)
    host.run("onplan start 1")
    stand_in(app, script, folder)
    assert host.stop()


def test_a_python_that_has_lost_onplan_gives_way(app):
    host = installed(Claude, app)
    host.run("onplan start 1")
    app.edit(GUARD, "from onplan.hosts", "from gone.hosts")
    assert host.stop()
