"""Every released ledger format opens whole. The folders here are never regenerated; a new format adds one."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from onplan.store.schema import MIGRATIONS

FORMATS = sorted(Path(__file__).parent.glob("format-*"))


def test_the_current_format_has_a_fixture():
    assert f"format-{len(MIGRATIONS)}" in [folder.name for folder in FORMATS]


@pytest.mark.parametrize("fixture", FORMATS, ids=lambda folder: folder.name)
def test_it_opens_whole_and_the_work_goes_on(scratch, fixture):
    shutil.copytree(fixture / "project", scratch.root, dirs_exist_ok=True)
    scratch.write({".onplan/ledger.db": (fixture / "ledger.db").read_bytes()}).commit()
    recorded = json.loads((fixture / "expected.json").read_text())
    assert [[event[name] for name in ("kind", "task", "author", "hash")] for event in scratch.log()] == recorded[
        "events"
    ]

    assert "The plan is as you approved it" in scratch.run("approve", "--yes")  # approval is by folder
    # What format 1 called verified had passed a check, and had no witness.
    old_names = {True: "checked", False: "unverified"}
    tasks = [[state, old_names.get(grade, grade) if state == "done" else None] for state, grade in recorded["tasks"]]
    assert [[task["state"], task["evidence"]] for task in scratch.status()["tasks"]] == tasks
    assert "The lid sticks." in scratch.run("resume")
    scratch.run("accept", "4")
    scratch.finish(5)
    scratch.run("verify")
    assert "Wrote part 1." in scratch.run("report")


def test_the_hooks_of_an_older_install_are_pointed_at_the_onplan_that_upgrades_the_ledger(scratch):
    scratch.run("install", "--host", "claude")
    guard = scratch.home / ".local/state/onplan/guard.sh"
    guard.write_text(guard.read_text().replace(sys.executable, "/older/bin/python"))
    shutil.copytree(FORMATS[0] / "project", scratch.root, dirs_exist_ok=True)
    scratch.write({".onplan/ledger.db": (FORMATS[0] / "ledger.db").read_bytes()}).run("status")
    assert sys.executable in guard.read_text()
