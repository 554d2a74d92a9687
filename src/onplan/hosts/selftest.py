"""A live test of the gate: a host's stop command, on a scratch plan, through this machine's guard."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from onplan.core.actor import Actor
from onplan.core.text import TAG
from onplan.hosts.host import Host
from onplan.hosts.installers.common import TIMEOUT_SECONDS
from onplan.ops.approve import approve
from onplan.ops.proposal import propose
from onplan.ops.start import start
from onplan.store.approvals import state_folder
from onplan.system.process import ask
from onplan.wiring import WiredProject

_PLAN = "# Self-test\n\n### Phase 1: Stay\n- **Status:** pending\n"
_KEPT_VARIABLES = ("HOME", "PATH", "PYTHONPATH", "LANG", "SYSTEMROOT", "USERPROFILE")


@dataclass(frozen=True)
class SelfTest:
    holds: bool  # a stop with work left was held, and a stop with no plan was not
    hold_ms: int
    idle_ms: int


def self_test(name: str, host: Host, env: Mapping[str, str]) -> SelfTest | None:
    """None for a host that has no hooks. Neither the project nor the user's state is touched."""
    if host.stop_payload is None:
        return None
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve() / "project"
        (folder / ".onplan").mkdir(parents=True)
        clean = {key: env[key] for key in _KEPT_VARIABLES if key in env} | {
            "XDG_STATE_HOME": scratch,
            "ONPLAN_REVIEWER": "off",
        }
        if (guard := Path(state_folder(env), "guard.sh")).is_file():
            os.mkdir(state_folder(clean))
            shutil.copy(guard, state_folder(clean))
        command, payload = host.command(name, "stop"), json.dumps(host.stop_payload("self-test", str(folder)))
        idle, idle_ms = _fire(command, payload, folder, clean)
        _start_a_plan(folder, clean)
        held, hold_ms = _fire(command, payload, folder, clean)
    return SelfTest(holds=TAG in held and TAG not in idle, hold_ms=hold_ms, idle_ms=idle_ms)


def _start_a_plan(folder: Path, env: Mapping[str, str]) -> None:
    (folder / "task_plan.md").write_text(_PLAN)
    with WiredProject(folder, env=env, actor=Actor()) as project:
        approve(project, propose(project, str(folder / "task_plan.md")))
        project.actor = Actor(is_agent=True, session="self-test")
        start(project)


def _fire(command: str, payload: str, folder: Path, env: Mapping[str, str]) -> tuple[str, int]:
    shell = ["powershell", "-Command"] if "Get-Command" in command else ["sh", "-c"]
    began = time.perf_counter()
    said = ask([*shell, command], feed=payload, folder=folder, env=env, timeout=TIMEOUT_SECONDS)
    return said.output if said else "", round((time.perf_counter() - began) * 1000)
