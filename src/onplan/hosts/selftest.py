"""A live test of the installed hooks. Each is started as its host would start it, but is pointed at a scratch plan."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from onplan.core.actor import AGENT_VARIABLES, Actor
from onplan.core.text import TAG, line
from onplan.hosts import shells
from onplan.hosts.hook import PING
from onplan.hosts.host import Host, Places
from onplan.hosts.installers.common import TIMEOUT_SECONDS
from onplan.hosts.lines import MOMENTS, moment_of
from onplan.ops.approve import approve
from onplan.ops.proposal import propose
from onplan.ops.start import start
from onplan.project.watch import set_watch
from onplan.store.approvals import state_folder
from onplan.system.process import Answer, ask
from onplan.wiring import WiredProject

_PLAN = "# Self-test\n\n### Phase 1: Stay\n- **Status:** pending\n"
_SESSION = "self-test"
_WORDS = "Café → 日本語"
_LEFT_OUT = (*AGENT_VARIABLES, "ONPLAN_DISABLED", "PLANNING_DISABLED", "CLAUDE_PROJECT_DIR", "PLAN_ID")


@dataclass(frozen=True)
class SelfTest:
    holds: bool  # every hook reached onplan, a stop with work left was held, and a stop with no plan was not
    hold_ms: int
    idle_ms: int
    shell: str
    hooks: int
    faults: list[str]


def self_test(host: Host, commands: Iterable[str], places: Places) -> SelfTest | None:
    """None for a host that has no hooks. Neither the project nor the user's state is touched."""
    if host.stop_payload is None:
        return None
    commands = list(dict.fromkeys(commands))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        stage = _Stage(host, places, Path(scratch).resolve())
        stops = [each for each in commands if moment_of(each) == "stop"]
        stop = host.stop_payload(_SESSION, str(stage.project))
        idle, idle_ms = stage.fire(stops[0], stop) if stops else (None, 0)
        stage.start_a_plan()
        held, hold_ms = stage.fire(stops[0], stop) if stops else (None, 0)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            faults = list(filter(None, pool.map(stage.fault_of, commands)))
        shell = shells.name_of(host.shell("", stage.project / "task_plan.md", stage.env))
    if not held or TAG not in held.output:
        faults.insert(0, "the agent could stop with work left")
    if idle and (TAG in idle.output or idle.status):
        faults.append("the agent could not stop though there was no plan")
    return SelfTest(not faults, hold_ms, idle_ms, shell, len(commands), faults)


class _Stage:
    """The person's own folder, shell and variables, with a project and a state folder that are not theirs."""

    def __init__(self, host: Host, places: Places, scratch: Path) -> None:
        self._host, self._folder, self._scratch, self.project = host, places.folder, scratch, scratch / "project"
        (self.project / ".onplan").mkdir(parents=True)
        self.env = {name: value for name, value in places.env.items() if name not in _LEFT_OUT} | {
            "PWF_PLAN_ROOT": str(self.project),
            "XDG_STATE_HOME": str(scratch),
            "ONPLAN_REVIEWER": "off",
        }
        if (guard := Path(state_folder(places.env), "guard.sh")).is_file():
            os.mkdir(state_folder(self.env))
            shutil.copy(guard, state_folder(self.env))

    def start_a_plan(self) -> None:
        (self.project / "task_plan.md").write_text(_PLAN)
        with WiredProject(self.project, env=self.env, actor=Actor()) as project:
            approve(project, propose(project, str(self.project / "task_plan.md")))
            project.actor = Actor(is_agent=True, session=_SESSION)
            start(project)
            # A real glob, since not every shell takes one from a variable.
            set_watch(project, _SESSION, [f"{moment} {PING[:-1]}[!.]" for moment in MOMENTS if moment != "always"])

    def fault_of(self, command: str) -> str:
        said, _ = self.fire(command, {PING: _WORDS})
        name = f"the `{moment_of(command)}` hook"
        if not said:
            return f"{name} did not start, or did not end"
        if json.dumps(_WORDS) in said.output + said.errors:
            return ""
        fault = f"{name} {'garbled its payload' if PING in said.output else 'did not reach onplan'}"
        return f"{fault}: {line(said.errors, 200)}" if said.errors.strip() else fault

    def fire(self, command: str, payload: Mapping[str, Any]) -> tuple[Answer | None, int]:
        text, file = json.dumps(payload, ensure_ascii=False), self._scratch / f"{os.urandom(6).hex()}.json"
        file.write_text(text, encoding="utf-8")
        feed = "" if self._host.shell is shells.with_payload_inside else text
        began = time.perf_counter()
        started = self._host.shell(command, file, self.env)
        said = ask(started, feed=feed, folder=self._folder, env=self.env, timeout=TIMEOUT_SECONDS)
        return said, round((time.perf_counter() - began) * 1000)
