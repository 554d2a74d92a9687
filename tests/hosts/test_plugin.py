from pathlib import Path

import pytest

from onplan.hosts.plugin import plugin_files
from tests.hosts.real import GO, finish, logged, planned
from tests.rig import say

REPOSITORY = Path(__file__).parents[2]


def test_the_committed_plugin_is_current():
    paths = [path for folder in ("plugin", ".claude-plugin") for path in (REPOSITORY / folder).rglob("*.*")]
    committed = {path.relative_to(REPOSITORY).as_posix(): path.read_text() for path in paths if path.is_file()}
    assert committed == plugin_files(), "run: python -m onplan.hosts.plugin"


@pytest.mark.parametrize(
    ("host", "verb", "approval"), [("claude", "install", "/onplan:approve"), ("codex", "add", "$onplan:approve")]
)
def test_the_plugin_installs_and_holds_a_stop(host, verb, approval, tmp_path):
    with planned(host, tmp_path, install=False, approve=False) as rig:
        rig.run(host, "plugin", "marketplace", "add", REPOSITORY)
        rig.run(host, "plugin", verb, "onplan@onplan")
        rig.script(say("Thanks."), *finish(1))
        rig.script(say(), *finish(2, 3))
        rig.prompt(f"{approval} task_plan.md")
        assert [each["author"].startswith("agent:") for each in logged(rig, "held")] == [True, True]
        assert "installed   plugin" in rig.run("onplan", "doctor", check=False).stdout
        assert {path.stem for path in (rig.home / ".local/state/onplan/fired").iterdir()} == {host}
        rig.run("onplan", "verify")


def test_the_plugin_beside_an_install_counts_nothing_twice(tmp_path):
    with planned("claude", tmp_path) as rig:
        rig.run("claude", "plugin", "validate", REPOSITORY)
        rig.run("claude", "plugin", "marketplace", "add", REPOSITORY)
        rig.run("claude", "plugin", "install", "onplan@onplan")
        rig.script(*finish(1), *[say("I cannot.")] * 10)
        rig.prompt(GO)
        assert (rig.model.stops, len(logged(rig, "held"))) == (3, 2)
