import json

import pytest

from onplan.hosts import HOSTS
from tests.hosts.speakers import Claude, installed
from tests.support import Scratch

GUARD = "../home/.local/state/onplan/guard.sh"


def test_it_reports_every_host_and_changes_nothing(app):
    app.run("install", *(f"--host={name}" for name in HOSTS))
    Claude(app).stop()
    events = app.log()
    hosts = {each["host"]: each for each in json.loads(app.run("doctor", "--json"))["hosts"]}
    assert hosts.pop("continue")["tier"] == "notify only"
    assert all(each["self_test"]["holds"] and each["self_test"]["hold_ms"] for each in hosts.values())
    assert {name: list(each["last_fired"]) for name, each in hosts.items() if each["last_fired"]} == {
        "claude": ["stop"]
    }
    assert app.log() == events


def test_nothing_installed_is_a_problem(scratch):
    assert "run: onplan install" in scratch.run("doctor", status=1)


@pytest.mark.parametrize(
    ("host", "files", "remedy"),
    [
        ("claude", {".claude/settings.local.json": '{"disableAllHooks": true}'}, "remove disableAllHooks"),
        ("claude", {"../home/.claude/settings.json": "{broken"}, "is not valid"),
        ("claude", {GUARD: "exit 0"}, "did not hold"),
        ("codex", {"../home/.codex/config.toml": ""}, "trusts neither"),
        ("codex", {".codex/config.toml": "[features]\nhooks = false"}, "hooks = false"),
        ("gemini", {"../home/.gemini/settings.json": '{"hooksConfig": {"disabled": ["onplan"]}}'}, "hooksConfig"),
        ("gemini", {"../home/.gemini/trustedFolders.json": '{"/": "DO_NOT_TRUST"}'}, "distrusts"),
        ("copilot", {"../home/.copilot/config.json": "// managed\n{}"}, "trust the folder"),
        ("pi", {"../home/.pi/agent/trust.json": "{}"}, "trust the folder"),
    ],
)
def test_enforcement_that_is_silently_off_fails_with_the_remedy(host, files, remedy, scratch):
    scratch.run("install", "--host", host)
    assert remedy in scratch.write(files).run("doctor", status=1)


def test_a_trusted_parent_folder_will_do(tmp_path):
    scratch = Scratch(tmp_path)
    scratch.write({"../home/.pi/agent/trust.json": json.dumps({str(tmp_path): True})})
    scratch.write({"../home/.copilot/config.json": json.dumps({"trustedFolders": [str(tmp_path)]})})
    scratch.run("install", "--host", "pi", "--host", "copilot")
    assert scratch.run("doctor").count("trusted     yes") == 2


@pytest.mark.parametrize(
    ("host", "name", "old", "new"),
    [
        ("claude", ".claude/settings.json", '"Stop"', '"Stopped"'),
        ("opencode", ".opencode/plugins/onplan.js", "spawnSync", "spawn"),
        ("openclaw", "../home/.openclaw/openclaw.json", '"enabled": true', '"enabled": false'),
    ],
)
def test_a_changed_install_is_noticed_and_install_mends_it(host, name, old, new, scratch):
    scratch.run("install", "--host", host)
    scratch.edit(name, old, new)
    assert f"onplan install --host {host}" in scratch.run("doctor", status=1)
    scratch.run("install", "--host", host)
    scratch.run("doctor")


def test_what_switches_every_host_off(app):
    installed(Claude, app)
    assert "unset ONPLAN_DISABLED" in app.run("doctor", status=1, PLANNING_DISABLED="1")
    assert "not on PATH" in app.run("doctor", status=1, PATH="/usr/bin:/bin")
    app.sh("rm -r ~/.local/state/onplan/projects")
    assert "is not enforced" in app.run("doctor", status=1)
