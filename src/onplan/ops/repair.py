"""`repair`: a damaged ledger is set aside, never overwritten, and what still verifies is kept."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from contextlib import suppress

from onplan.core.errors import InputError, LedgerError, OnplanError
from onplan.core.event import Event
from onplan.core.text import count
from onplan.project import selection
from onplan.project.project import Project
from onplan.store import audit
from onplan.store.ledger import Ledger

_PARTS = ("ledger.db", "ledger.db-wal", "ledger.db-shm")


def repair(project: Project) -> str:
    project.require_person("repair")
    if not project.has_ledger:
        raise InputError("there is no ledger here to repair; `onplan approve PLAN` starts one")
    try:
        if not audit.fault(project.ledger) and project.ledger.db.run("PRAGMA quick_check") == [("ok",)]:
            project.ledger.db.run("DELETE FROM memos WHERE key GLOB 'reading:*' OR key GLOB 'lease:*'")
            return "The ledger is intact. Its caches and leases were cleared."
    except LedgerError as error:
        if "corrupt" not in str(error):
            raise
    project.close()
    aside = tempfile.mkdtemp(prefix=time.strftime("set-aside-%Y%m%d-%H%M%S-"), dir=project.state_folder)
    for name in _PARTS:
        if os.path.exists(source := os.path.join(project.state_folder, name)):
            os.replace(source, os.path.join(aside, name))
    project.approvals.drop_anchor()
    with tempfile.TemporaryDirectory(dir=project.state_folder) as scratch:
        shutil.copytree(aside, scratch, dirs_exist_ok=True)  # opening a database may change it
        saved = _salvage(project, os.path.join(scratch, _PARTS[0]))
    for plan in project.plans():
        selection.choose(project, plan.id)
    step = "Check `onplan status`; lost work shows as ticked." if saved else "Run `onplan approve PLAN` to go on."
    return f"The damaged ledger is in {aside}. {count(saved, 'event')} verified and kept. {step}"


def _salvage(project: Project, path: str) -> int:
    saved = 0
    try:
        damaged = Ledger(path, patience=1)
    except LedgerError:
        return saved
    with project.ledger as ledger, suppress(OnplanError):
        for event in audit.chained_events(damaged):
            _copy_blobs(event, damaged, ledger)
            ledger.insert(event)
            saved += 1
    damaged.db.close()
    return saved


def _copy_blobs(event: Event, damaged: Ledger, ledger: Ledger) -> None:
    """Those that the event names, and those that a contract names in turn."""
    for name in map(event.data.get, ("contract", "baseline", "old")):
        if name and isinstance(name, str) and ":" not in name:  # a name with a colon is a snapshot's, and no blob
            ledger.put_blob(blob := damaged.blob(name))
            if "plan_id" in blob:
                for part in filter(None, map(blob.get, ("protected", "source", "wording"))):
                    ledger.put_blob(damaged.blob(part))
