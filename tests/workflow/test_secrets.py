"""No secret leaves in a report, and what stays here is the owner's alone."""

import os
import sqlite3
import stat

import pytest

import onplan
from onplan.store import database, drives
from tests.support import phase_plan

SECRET = "x9kQ2v<Lp>_Zr7*TT41bq"


def reports(scratch, **variables):
    forms = ([], ["--full"], ["--json"], ["--output"], ["--json", "--output"])
    return [scratch.run("report", *form, **variables) for form in forms]


def test_every_form_of_the_report_hides_a_secret_wherever_it_was_written(scratch):
    scratch.env["DB_PASS"] = SECRET
    plan = phase_plan(fields={2: ["**Check:** `echo $DB_PASS`"], 3: ["**Depends on:** 1"]})
    scratch.plan(approve=False).write({"task_plan.md": plan.replace("Make part 3", f"{'Long ' * 9}{SECRET}")})
    scratch.commit().run("approve", "task_plan.md", "--yes")
    scratch.work(1)
    scratch.run("done", 1, "-m", f"Logged in with {SECRET} at {scratch.root}/src.")
    scratch.finish(2)
    scratch.run("pause", "waiting_user", "-m", f"Is {SECRET} right?", session="s1")
    for text in reports(scratch):
        assert "Logged in with" in text and "flowchart" in text
        assert not any(part in text for part in ("x9kQ2", "TT41bq", str(scratch.root)))
    with scratch.project() as project:
        assert onplan.report(project).tasks[0].summary == "Logged in with [redacted] at ./src."


def test_a_secret_that_only_its_writer_had_set_is_still_hidden(app):
    app.work(1)
    app.run("done", 1, "-m", f"Logged in with {SECRET}.", session="s1", DB_PASS=SECRET, OTHER_TOKEN="neverSaid42")
    assert not any("x9kQ2" in text for text in reports(app))
    assert not any(b"neverSaid42" in path.read_bytes() for path in (app.root / ".onplan").glob("ledger.db*"))


def test_the_values_in_env_files_are_hidden_and_those_in_examples_are_not(app):
    app.write({".gitignore": ".env*\n", ".env.example": "API_TOKEN=example-123\n"})
    app.write({".env": f'# Ours\r\nexport DB_PASS="{SECRET}"\r\nAPI_TOKEN=plain77x # old\r\nNAME=kettle-2024\r\n'})
    os.mkfifo(app.root / ".env.vault")
    app.work(1)
    app.run("done", 1, "-m", f"Tried {SECRET}, plain77x, example-123 and kettle-2024.")
    assert "Tried [redacted], [redacted], example-123 and kettle-2024." in app.run("report", "--json")


def test_the_end_of_a_checks_output_does_not_begin_inside_a_key(scratch):
    keys = "for n in $(seq 50); do echo ghp_$(printf 'Zq7%.0s' $(seq 40)); done"
    scratch.plan(fields={1: [f"**Check:** `{keys}`"]}).finish(1)
    output = scratch.run("report", "--output", "--full")
    assert "[redacted]" in output and "Zq7Zq7" not in output


def others_rights(*paths):
    return [stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths]


def test_the_ledger_and_the_state_folder_are_the_owners_alone(scratch):
    scratch.plan(approve=False).sh("umask 000 && onplan approve task_plan.md --yes")
    folder = scratch.root / ".onplan"
    with scratch.project() as project:
        onplan.note(project, "While it is open, it has journals.")
        parts = [folder / f"ledger.db{ending}" for ending in ("", "-wal", "-shm")]
        assert others_rights(folder, *parts, scratch.home / ".local/state/onplan") == [0] * 5


def test_what_an_earlier_release_left_open_is_closed_at_first_use(app):
    app.run("done", 1, "-m", "Not yet.", status=1)
    app.sh("chmod -R go+rX .onplan && ln -s ../src .onplan/elsewhere && chmod 755 src")
    app.run("status")
    assert others_rights(*(app.root / ".onplan" / name for name in ("", "ledger.db", "logs", "snapshots"))) == [0] * 4
    assert others_rights(app.root / "src") == [0o055]


@pytest.mark.parametrize(
    ("mounts", "kind"),
    [
        ("/dev/a / ext4 rw 0 0\nbox:/x /mnt/my\\040work nfs4 rw 0 0\n", "nfs4"),
        ("/dev/a / ext4 rw 0 0\nbox:/x /mnt/my nfs4 rw 0 0\n", "ext4"),
        ("auto /mnt autofs rw 0 0\n//box/x /mnt cifs rw 0 0\n", "cifs"),
        ("/dev/disk1 on / (apfs, local)\n//bo@box/x on /mnt/my work (smbfs, nodev)\n", "smbfs"),
    ],
)
def test_the_kind_of_drive_is_read_from_the_table_of_mounts(mounts, kind):
    assert drives.kind_at("/mnt/my work/app/ledger.db", mounts) == kind


def test_a_ledger_on_a_network_drive_has_no_write_ahead_log(scratch, monkeypatch):
    monkeypatch.setattr(drives, "_mounts", lambda: "box:/x / nfs4 rw 0 0\n")
    with scratch.plan(approve=False).project() as project:
        onplan.approve(project, onplan.propose(project, "task_plan.md"))
    scratch.prove(1, 2, 3)
    with scratch.project() as project:
        assert project.ledger.db.run("PRAGMA journal_mode") == [("delete",)]
        assert onplan.status(project).state == "complete"


def test_a_failure_to_lock_is_not_called_corruption(tmp_path):
    error = sqlite3.OperationalError("locking protocol")
    error.sqlite_errorname = "SQLITE_PROTOCOL"
    said = str(database.Database(str(tmp_path / "ledger.db"), 1)._explained(error))
    assert "network drive" in said and "corrupt" not in said


def test_a_password_from_a_worktrees_own_env_file_reaches_no_commit_and_no_report(scratch):
    scratch.write({".gitignore": ".env\n"}).plan(1)
    agent = '. ./.env; onplan note -m "Tried $DB_PASS"; echo ok > out/1.txt; echo "Logged in with $DB_PASS"'
    scratch.run("run", "--setup", "echo DB_PASS=x9kQ2$((6 * 7))vLp > .env", "--agent-cmd", agent)
    shown = scratch.sh("git log --all") + scratch.run("log", "--json") + scratch.run("report", "--json")
    assert "Logged in with [redacted]" in shown and "x9kQ242vLp" not in shown


def test_a_folder_that_another_user_owns_is_named(app, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    (app.root / ".onplan/ledger.db").unlink()  # as it looks from outside
    with app.project() as project, pytest.raises(onplan.LedgerError, match="another user"):
        onplan.status(project)
