"""Where notifications go: one file each in the user's state folder, since an address holds a token."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress

from onplan.core.record import Record
from onplan.evidence import private
from onplan.store.approvals import state_folder, targets_folder
from onplan.store.files import make_own_folder


class Target(Record):
    id: str  # random, and the name of its file; a ledger knows it by nothing else
    name: str  # fit to be shown
    since: int  # milliseconds since the epoch
    address: str = ""  # empty for the desktop
    session: Mapping[str, str] | None = None  # the variables that lead to the desktop


def load(env: Mapping[str, str]) -> list[Target]:
    """Oldest first."""
    folder, found = targets_folder(env), []
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        with suppress(ValueError, TypeError):  # not one of ours, or still being written
            if (target := Target(**json.loads(private.read(os.path.join(folder, name)) or ""))).id == name:
                found.append(target)
    return sorted(found, key=lambda target: (target.since, target.id))


def save(env: Mapping[str, str], target: Target) -> None:
    make_own_folder(state_folder(env))
    private.write(os.path.join(targets_folder(env), target.id), json.dumps(target.to_data()).encode())


def remove(env: Mapping[str, str], target: Target) -> None:
    os.unlink(os.path.join(targets_folder(env), target.id))
    with suppress(OSError):
        os.rmdir(targets_folder(env))  # with the last one, so that hooks see at once that nothing is on
