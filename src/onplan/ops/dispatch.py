"""`gate` and `dispatch`, for other orchestrators. Such a receipt never excuses a stop at onplan's own gate."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Mapping
from datetime import UTC, datetime

from onplan.core.continuity import RECEIPT_FIELDS, missing_fields, next_action
from onplan.core.errors import InputError, RefusedError
from onplan.core.limits import PLAN_BYTES
from onplan.core.text import line
from onplan.project.project import Project
from onplan.store import files


def read_facts(path: str) -> dict[str, object]:
    """The JSON object in the file at `path`, or on standard input for `-`."""
    piped = path in ("-", "/dev/stdin")
    data = sys.stdin.buffer.read(PLAN_BYTES) if piped else files.read_limited(path, path)
    try:
        facts = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{line(path)} is not valid JSON: {line(str(error))}") from None
    if not isinstance(facts, dict):
        raise InputError(f"{line(path)} must hold one JSON object")
    return facts


def dispatch(project: Project, facts: Mapping[str, object]) -> dict[str, object]:
    """Saves and returns the receipt for a dispatch."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    given = {**facts, "nextDerivedAction": next_action(facts), "dispatchedAt": now}
    receipt = {name: given.get(name) for name in RECEIPT_FIELDS}
    if missing := missing_fields(receipt):
        raise InputError(f"a receipt needs {', '.join(missing)}; add that to the input")
    for name in ("planId", "dispatchRunId"):
        if not re.fullmatch(r"\w[\w.:-]{0,99}", str(receipt[name]), re.ASCII):
            raise InputError(f"{name} becomes part of a file name; use only letters, digits, '.', ':', '_' and '-'")
    project.make_state_folder()
    folder = os.path.join(project.state_folder, "receipts")
    os.makedirs(folder, exist_ok=True)
    path = os.path.join(folder, f"receipt-{receipt['planId']}-{receipt['dispatchRunId']}.json".replace(":", "_"))
    if not os.path.exists(path):
        files.replace(path, json.dumps(receipt, indent=2).encode() + b"\n")
        return receipt
    earlier = read_facts(path)
    if {**earlier, "dispatchedAt": now} != receipt:
        raise RefusedError(f"{os.path.basename(path)} records another dispatch; use a new dispatchRunId")
    return earlier
