"""A ledger that is long enough to be read in several batches, and what a power cut leaves of one."""

import contextlib
import os
import sqlite3

import pytest

import onplan
from benchmarks.projects import build
from onplan.store import audit
from onplan.store.approvals import Approvals

SWAP = (
    "UPDATE events SET seq = -1 WHERE seq = {0}; UPDATE events SET seq = {0} WHERE seq = {0} + 1;"
    "UPDATE events SET seq = {0} + 1 WHERE seq = -1"
)


@pytest.fixture
def project(tmp_path):
    sample = build(tmp_path, 10, 500)
    with onplan.Project(sample.root, env=sample.env) as opened:
        yield opened


def tamper(project, script):
    with contextlib.closing(sqlite3.connect(project.ledger_path)) as db:
        db.executescript(f"DROP TRIGGER no_update; DROP TRIGGER no_delete; {script}")


@pytest.mark.parametrize("seq", [200, 201, 333])
@pytest.mark.parametrize(
    "script",
    [
        "UPDATE events SET data = data || ' ' WHERE seq = {0}",
        "UPDATE events SET prev = hash WHERE seq = {0}",
        "UPDATE events SET author = CAST(author AS BLOB) WHERE seq = {0}",
        "DELETE FROM events WHERE seq = {0}",
        SWAP,
    ],
)
def test_a_break_is_found_where_it_is_and_all_before_it_is_kept(project, script, seq):
    tamper(project, script.format(seq))
    assert f"breaks at event {seq})" in audit.fault(project.ledger)
    kept = []
    with pytest.raises(onplan.LedgerError):
        kept.extend(event.seq for event in audit.chained_events(project.ledger))
    assert kept == list(range(1, seq))


@pytest.mark.parametrize(
    "change", ["tasks = json_set(tasks, '$.1.records', 1)", "progress = json_set(progress, '$.learned', 'x')"]
)
def test_what_the_commonest_events_leave_in_the_state_is_checked(project, change):
    tamper(project, f"UPDATE plans SET {change}")
    assert "does not follow from its events" in audit.fault(project.ledger)


def test_any_name_and_text_verifies(project):
    project.actor = onplan.Actor(is_agent=True, name='Zoë "計画" \\')
    onplan.note(project, 'A "quote",\n{} and 🫖')
    assert audit.fault(project.ledger) == ""


def test_the_ledger_reaches_the_disk_before_the_note_of_its_end(project, monkeypatch):
    steps = []
    monkeypatch.setattr(os, "fsync", lambda file: steps.append(os.fstat(file).st_ino))
    monkeypatch.setattr(Approvals, "set_anchor", lambda *_: steps.append("note"))
    onplan.note(project, "Kept.")
    assert steps == [os.stat(f"{project.ledger_path}-wal").st_ino, "note"]
