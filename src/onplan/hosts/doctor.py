"""Whether enforcement is really on, host by host. It changes nothing."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from onplan.core.errors import InputError
from onplan.core.text import some
from onplan.hooks.events import is_disabled
from onplan.hosts import HOSTS, setup
from onplan.hosts.host import Host, Places, load_host
from onplan.hosts.selftest import SelfTest, self_test
from onplan.project import reading
from onplan.project.project import Project
from onplan.store.approvals import state_folder


@dataclass
class HostHealth:
    host: str
    title: str
    tier: str
    limit: str
    in_use: bool
    installed: list[str] = field(default_factory=list)  # "project", "user", "plugin"
    trusted: bool | None = None  # None where the host is not on this machine, or has no hooks
    last_fired: dict[str, str] = field(default_factory=dict)  # by moment, in any project
    self_test: SelfTest | None = None
    problems: list[str] = field(default_factory=list)  # each with its remedy


@dataclass
class Health:
    ok: bool
    hosts: list[HostHealth]
    problems: list[str]


def examine(project: Project, names: list[str]) -> Health:
    """A host that is named must be installed; otherwise one will do."""
    places = setup.places_of(project)
    hosts = [_examine_host(places, name, required=bool(names)) for name in names or HOSTS]
    problems = list(_general_problems(project, places))
    if not any(each.installed or each.problems for each in hosts):
        problems.append("no host has onplan's hooks, so nothing is enforced; run `onplan install`")
    return Health(not problems and not any(each.problems for each in hosts), hosts, problems)


def _general_problems(project: Project, places: Places) -> Iterator[str]:
    if is_disabled(project.env):
        yield "every hook is switched off in this shell; unset ONPLAN_DISABLED and PLANNING_DISABLED"
    if not places.program("onplan"):
        yield "`onplan` is not on PATH, so an agent cannot finish a task; add its folder to PATH"
    try:
        for plan in project.live_plans():
            progress = project.ledger.progress(plan.id)
            if progress and (problem := reading.approval_problem(project, progress)):
                yield f"plan {plan.id} is not enforced: {problem}"
    except InputError as error:
        yield str(error)


def _examine_host(places: Places, name: str, *, required: bool) -> HostHealth:
    host = load_host(name)
    health = HostHealth(name, host.title, host.tier, host.limit, host.is_in_use(places))
    try:
        _examine_files(places, host, health)
        if health.installed and host.stop_payload:
            obstacles = list(
                host.obstacles(places, health.installed == ["project"] and host.is_on_this_machine(places))
            )
            health.trusted = not obstacles if obstacles or host.is_on_this_machine(places) else None
            health.problems += obstacles
    except (InputError, OSError) as error:
        health.problems.append(str(error))
    if health.installed:
        health.last_fired = _last_fired(places, name)
        health.self_test = self_test(name, host, places.env)
    if health.self_test and not health.self_test.holds:
        health.problems.append(f"the gate did not hold in a self-test; run `onplan install --host {name}`")
    if required and not health.installed and not health.problems:
        health.problems.append(f"onplan is not installed; run `onplan install --host {name}`")
    return health


def _examine_files(places: Places, host: Host, health: HostHealth) -> None:
    scopes = {"user": host.setup(True)}
    if places.tree != places.home and host.setup(False) != scopes["user"]:
        scopes = {"project": host.setup(False), **scopes}
    for scope, files in scopes.items():
        if setup.has_hooks(places, files):
            health.installed.append(scope)
            # An old skill or command does not switch enforcement off.
            stale = [path for path in setup.additions(places, host, files) if path.suffix not in (".md", ".toml")]
            if stale:
                command = f"onplan install --host {health.host}{' --user' if scope == 'user' else ''}"
                health.problems.append(
                    f"{some([*map(places.shown, stale)])} is changed or out of date; run `{command}`"
                )
    if host.has_plugin(places):
        health.installed.append("plugin")


def _last_fired(places: Places, name: str) -> dict[str, str]:
    stamps = sorted(Path(state_folder(places.env), "fired").glob(f"{name}.*"))
    return {
        stamp.suffix[1:]: datetime.fromtimestamp(stamp.stat().st_mtime).astimezone().isoformat(timespec="seconds")
        for stamp in stamps
    }
