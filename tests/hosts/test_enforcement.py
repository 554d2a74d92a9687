"""The gate is on where people work, and they hear of it when it is not."""

import json

import pytest

from onplan.core.guard import AGENTS_OWN, PERSON_ONLY, is_agents_own
from onplan.evidence.sandbox import stopped_by
from tests.hosts.real import GO, logged, planned, status
from tests.hosts.speakers import Claude, installed
from tests.rig import say, shell
from tests.support import phase_plan

PACKAGE = {"packages/api/package.json": "{}"}
SILENT = "No hook has fired"


def test_install_in_a_package_serves_a_host_that_is_started_there(scratch):
    scratch.write(PACKAGE).run("install", "--host", "claude", "--host", "codex")
    assert "subfolder" in scratch.run("doctor", "--host", "claude", cwd="packages/api", status=1)
    scratch.run("doctor", "--host", "codex", cwd="packages/api")
    printed = scratch.run("install", "--host", "claude", "--host", "codex", cwd="packages/api")
    assert "created packages/api/.claude/settings.json" in printed and "packages/api/.codex" not in printed
    scratch.run("doctor", cwd="packages/api")
    scratch.run("uninstall")
    assert [path.name for path in (scratch.root / "packages/api").iterdir()] == ["package.json"]


def test_approval_says_what_keeps_the_hooks_off(scratch):
    scratch.write(PACKAGE).plan(approve=False)
    assert "run: onplan install" in scratch.run("approve", "task_plan.md", "--yes")
    scratch.run("install", "--host", "claude")
    assert "may be off" not in scratch.run("approve", "task_plan.md", "--yes")
    assert "subfolder" in scratch.run("approve", "../../task_plan.md", "--yes", cwd="packages/api")
    scratch.write({".claude/settings.local.json": '{"disableAllHooks": true}'})
    assert "remove disableAllHooks" in scratch.run("approve", "task_plan.md", "--yes")
    assert "remove disableAllHooks" in scratch.run("install", "--host", "claude")


def test_an_agent_whose_host_fires_no_hook_is_noticed(app):
    host = installed(Claude, app)
    assert SILENT in app.run("start", "1", session="s1")
    assert SILENT not in app.run("resume", session="s1")
    assert "Enforcement was off" in app.run("status")
    host.start()
    assert "Enforcement was off" not in app.run("status")
    assert SILENT in app.run("next", session="s2")  # though a hook has just fired for another


def test_a_silence_beside_json_is_kept_for_the_person(app):
    installed(Claude, app)
    json.loads(app.run("start", "1", "--json", session="s1"))
    assert "Enforcement was off" in app.run("status")


def test_status_says_when_hooks_that_fired_are_switched_off(app):
    installed(Claude, app).run("onplan start 1")
    assert "off" not in app.run("status")
    assert "disableAllHooks" in app.write({".claude/settings.local.json": '{"disableAllHooks": true}'}).run("status")


def test_doctor_runs_no_line_that_onplan_did_not_write_and_minds_none_of_the_users(scratch):
    scratch.run("install", "--host", "claude")
    content = json.loads(scratch.read(".claude/settings.json"))
    content["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "touch ran"})
    scratch.write({".claude/settings.json": json.dumps(content | {"about": "touch ran # /onplan/guard.sh"})})
    scratch.run("doctor")
    assert not (scratch.root / "ran").exists()


def test_the_persons_own_rules_stay_and_are_heeded(scratch):
    theirs = '{"permissions": {"allow": ["Bash(onplan status:*)", "Bash(ls:*)"], "ask": ["Bash(onplan init:*)"]}}'
    scratch.write({".claude/settings.json": theirs}).run("uninstall")
    assert "Bash(onplan init:*) under `ask`" in scratch.run("install", "--host", "claude")
    scratch.run("uninstall")
    assert scratch.read(".claude/settings.json") == theirs


def test_a_hook_allows_no_request_to_leave_the_sandbox(app):
    def answer(**more):
        given = {"command": "onplan verify", **more}
        return app.hook("PreToolUse", env={"CLAUDE_CODE_SESSION_ATTENDED": "0"}, tool_name="Bash", tool_input=given)

    assert "allow" in str(answer()) and not answer(dangerouslyDisableSandbox=True)


@pytest.mark.parametrize(
    ("output", "failures"),
    [
        ('ERROR: Could not resolve "./missing.js"', []),
        ("telemetry: Temporary failure in name resolution\nFAIL test_sum: 3 != 4", []),
        ("", ["AssertionError: 'ok' != 'Operation not permitted'"]),
        ("", ["Operation not permitted", "TypeError: bad operand"]),
    ],
)
def test_the_sandbox_excuses_no_fault_of_the_code(output, failures):
    assert not stopped_by({"CODEX_SANDBOX_NETWORK_DISABLED": "1"}, output, failures)


def test_a_call_from_a_script_raises_no_false_alarm_and_hides_no_other_session(app):
    installed(Claude, app)
    app.before("Bash", command="./work.sh")
    app.before("Bash", "another", command="ls")
    assert SILENT not in app.run("start", "1", session="s1")
    assert SILENT in app.run("status", session="s2")


def test_doctor_tries_each_installed_hook_in_the_users_shell(scratch):
    scratch.run("install", "--host", "codex")
    report = json.loads(scratch.run("doctor", "--host", "codex", "--json", SHELL="/usr/bin/zsh"))
    assert (report["hosts"][0]["self_test"]["shell"], report["hosts"][0]["self_test"]["hooks"]) == ("zsh", 7)
    scratch.edit("../home/.local/state/onplan/guard.sh", "emulate -R sh", ":")
    assert "under zsh" in scratch.run("doctor", status=1, SHELL="/usr/bin/zsh")
    scratch.edit(".codex/hooks.json", "set -- codex edit;", "set -- codex edit; exit;")
    assert "is changed" in scratch.run("doctor", status=1)


def test_install_allows_the_agents_own_commands_and_no_others(scratch):
    scratch.write({".claude/settings.json": '{"permissions": {"allow": ["Bash(ls:*)"]}}'})
    assert "without asking" in scratch.run("install", "--host", "claude")
    rules = json.loads(scratch.read(".claude/settings.json"))["permissions"]["allow"]
    assert rules[0] == "Bash(ls:*)" and "Bash(onplan done:*)" in rules
    assert not {*PERSON_ONLY, "run", "worker", "review", "board", "mcp", "install"} & set(AGENTS_OWN)
    scratch.edit(".claude/settings.json", '"Bash(onplan done:*)",', "")
    assert "they stay out" in scratch.run("install", "--host", "claude")  # a person may prefer to be asked
    scratch.run("uninstall")
    assert scratch.read(".claude/settings.json") == '{"permissions": {"allow": ["Bash(ls:*)"]}}'


@pytest.mark.parametrize(
    "rest",
    [
        "; rm x",
        " && rm x",
        " > x",
        ' -m "!!"',
        " -m '\x15rm x\n'",
        "\nrm x",
        ' -m "$(rm x)"',
        ' -m "`rm x`"',
        " -m 'a\u2019; rm x; \u2018'",
        "x",
    ],
)
def test_nothing_rides_along_with_an_allowed_command(rest):
    assert is_agents_own('onplan done 1 -m "It works; café & all."') and not is_agents_own(f"onplan done{rest}")


@pytest.mark.parametrize(
    ("host", "options", "prompt"),
    [
        pytest.param("claude", [], ["-p", GO], marks=pytest.mark.slow),
        pytest.param("gemini", ["--user"], ["-p", GO], marks=pytest.mark.slow),
        pytest.param("copilot", [], ["--trust-folder", "-p", GO], marks=pytest.mark.slow),
    ],
)
def test_a_real_host_with_no_other_permission_runs_the_loop(host, options, prompt, tmp_path):
    with planned(host, tmp_path, install=False) as rig:
        rig.env.pop("COPILOT_ALLOW_ALL", None)
        rig.run("onplan", "install", "--host", host, *options)
        rig.write("out/1.txt", "ok\n")
        rig.script(shell("onplan start 1"), say(), shell('onplan done 1 -m "Wrote it."'), shell("onplan reopen 1"))
        rig.script(shell('onplan pause blocked -m "No key."'), say())
        rig.run(host, *prompt)
        assert len(logged(rig, "held")) == 1 and status(rig)["tasks"][0]["state"] == "done"
        assert not rig.model.saw(SILENT)


def test_headless_claude_code_needs_no_trust_and_still_obeys_the_person(tmp_path):
    with planned("claude", tmp_path) as rig:
        rig.write("~/.claude.json", json.loads((rig.home / ".claude.json").read_text()) | {"projects": {}})
        rig.write("~/.claude/settings.json", {"permissions": {"deny": ["Bash(onplan note:*)"]}})
        rig.script(shell("onplan start 1"), shell("onplan note -m Hello"), say(), shell("onplan pause blocked -m No"))
        rig.run("claude", "-p", GO)
        assert len(logged(rig, "held")) == 1 and "Hello" not in rig.run("onplan", "log").stdout


@pytest.mark.slow
def test_codexs_sandbox_costs_no_strike(tmp_path):
    with planned("codex", tmp_path, approve=False) as rig:
        rig.write("checks/1.sh", "python -c 'import socket; socket.create_server((\"127.0.0.1\", 0))'\n")
        rig.run("onplan", "approve", "task_plan.md", "--yes")
        rig.script(shell("echo ok > out/1.txt; onplan done 1 -m 'Wrote it.'"), shell("onplan pause blocked -m No"))
        rig.prompt(GO)
        assert rig.model.saw("outside the sandbox") and not rig.model.saw("Strike 1") and not rig.model.saw(SILENT)


def test_a_failure_that_the_sandbox_does_not_explain_is_a_strike(scratch):
    scratch.plan(approve=False).write({"checks/1.sh": "cat out/said; grep -qx ok out/1.txt\n"})
    scratch.run("approve", "task_plan.md", "--yes")
    inside = {"CODEX_SANDBOX_NETWORK_DISABLED": "1"}
    scratch.write({"out/said": "listen EPERM: operation not permitted"})
    scratch.run("start", "1", **inside)
    assert "no strike" in scratch.change().run("done", "1", "-m", "Did it.", status=1, **inside)
    assert "Strike 1" in scratch.run("done", "1", status=1)
    assert "Strike 2" in scratch.write({"out/said": "wrong sum"}).run("done", "1", status=1, **inside)
    scratch.finish(1)
    assert scratch.evidence()[0] == "checked"  # what failed at the start was the sandbox, so it is no witness


def test_the_agent_is_told_of_a_long_timeout(scratch):
    scratch.plan(approve=False).write({"task_plan.md": phase_plan(fields={2: ["**Timeout:** 1800"]})})
    scratch.run("approve", "task_plan.md", "--yes")
    assert "time limit" not in scratch.run("start", "1")
    scratch.finish(1)
    assert "1800 seconds. Give `onplan done` a longer time limit" in scratch.run("start", "2")
