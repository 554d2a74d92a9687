"""Whether enforcement is really on, host by host. It changes nothing."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from onplan.core.errors import InputError
from onplan.core.text import some
from onplan.hooks.events import is_disabled
from onplan.hosts import HOSTS, settings, setup, shells
from onplan.hosts.guard import write_guard
from onplan.hosts.host import Host, Places, Setup, load_host
from onplan.hosts.lines import MOMENTS, earlier_commands, moment_of, posix_command
from onplan.hosts.selftest import SelfTest, self_test
from onplan.hosts.silence import project_in, stamps_folder
from onplan.project import reading
from onplan.project.project import Project

_ESSENTIAL = ("start", "prompt", "shell", "edit", "stop")


@dataclass
class HostHealth:
    host: str
    title: str
    tier: str
    limit: str
    in_use: bool
    is_on_this_machine: bool
    installed: list[str] = field(default_factory=list)  # "project", "user", "plugin"
    trusted: bool | None = None  # None where the host is not on this machine, or has no hooks
    last_fired: dict[str, str] = field(default_factory=dict)  # by moment, in any project
    self_test: SelfTest | None = None
    problems: list[str] = field(default_factory=list)  # each with its remedy
    note: str = ""


@dataclass
class Health:
    ok: bool
    hosts: list[HostHealth]
    problems: list[str]


def examine(project: Project, names: list[str], *, starts_hooks: bool = True) -> Health:
    """A host that is named must be installed; otherwise one will do."""
    places = replace(setup.places_of(project), may_ask=starts_hooks)
    hosts = [_examine_host(places, name, required=bool(names), starts_hooks=starts_hooks) for name in names or HOSTS]
    problems = list(_general_problems(project, places))
    if not any(each.installed or each.problems for each in hosts):
        problems.append("no agent host has onplan's hooks yet, so nothing is enforced; run: onplan install")
    return Health(not problems and not any(each.problems for each in hosts), hosts, problems)


def ready_hooks(project: Project, *, has_work: bool) -> list[str]:
    """After an approval. Returns warnings if something may keep an agent from being held to the work."""
    write_guard(project.env)  # a teammate's hooks may have come with the repository
    return warnings(project, []) if has_work else []


def warnings(project: Project, names: list[str]) -> list[str]:
    """What a person who has not asked should hear. It starts no hook and no host."""
    health = examine(project, names, starts_hooks=False)
    here = [each for each in health.hosts if each.is_on_this_machine]
    hosts = health.hosts if names else here or health.hosts  # a teammate's host is no concern of this person's
    problems = [*health.problems, *(f"{host.title}: {problem}" for host in hosts for problem in host.problems)]
    if not problems and not any(each.installed for each in hosts):
        problems = [f"{some([each.title for each in hosts])}: onplan is not installed; run `onplan install`"]
    return list(map(_warning, problems))


def switched_off(project: Project) -> list[str]:
    """For a plan under way: whether the hooks that have fired for it would no longer fire at its root."""
    places = setup.places_of(project)
    places = replace(places, folder=places.tree, may_ask=False)
    stamps = Path(stamps_folder(project.env)).glob("*.*")
    used = {each.stem for each in stamps if project_in(str(each)) == project.root}
    used |= {session.host for plan in project.live_plans() for session in project.ledger.sessions(plan.id)}
    hosts = [_examine_host(places, name, required=True, starts_hooks=False) for name in HOSTS if name in used]
    if not all(each.problems for each in hosts):
        return []
    return [_warning(f"{host.title}: {problem}") for host in hosts for problem in host.problems]


def _warning(problem: str) -> str:
    return f"Enforcement may be off: {problem}."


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


def _examine_host(places: Places, name: str, *, required: bool, starts_hooks: bool) -> HostHealth:
    host = load_host(name)
    health = HostHealth(
        name, host.title, host.tier, host.limit, host.is_in_use(places), host.is_on_this_machine(places)
    )
    seen, commands = setup.as_seen_by(host, places), list[str]()
    try:
        commands = _examine_files(seen, host, health)
        if not health.installed and seen.tree != places.tree and setup.has_hooks(places, host.setup(False)):
            health.problems.append(
                "if you start it in this subfolder, it will not read the hooks at the root; "
                f"start it at the root, or run `onplan install --host {name}` here"
            )
        if health.installed and host.stop_payload:
            obstacles = list(host.obstacles(seen, health.installed == ["project"] and health.is_on_this_machine))
            health.trusted = not obstacles if obstacles or health.is_on_this_machine else None
            health.problems += obstacles
    except (InputError, OSError) as error:
        health.problems.append(str(error))
    if health.installed and starts_hooks:
        health.last_fired = _last_fired(places, name)
        health.self_test = self_test(host, commands, places)
    if health.self_test and not health.self_test.holds:
        found = f"under {health.self_test.shell}, {some(health.self_test.faults, 2)}"
        health.problems.append(f"the gate did not hold in a self-test ({found}); run `onplan install --host {name}`")
    if required and not health.installed and not health.problems:
        health.problems.append(f"onplan is not installed; run `onplan install --host {name}`")
    return health


def _examine_files(places: Places, host: Host, health: HostHealth) -> list[str]:
    """Returns the commands of the hooks that it found."""
    commands: list[str] = []
    scopes = {"user": host.setup(True)}
    if places.tree != places.home and host.setup(False) != scopes["user"]:
        scopes = {"project": host.setup(False), **scopes}
    for scope, files in scopes.items():
        if not setup.has_hooks(places, files):
            continue
        health.installed.append(scope)
        current, earlier = _commands(places, health.host, host, files)
        commands += current + earlier
        # An old skill or command does not switch enforcement off.
        stale = [path for path in setup.additions(places, host, files) if path.suffix not in (".md", ".toml")]
        remedy = f"run `onplan install --host {health.host}{' --user' if scope == 'user' else ''}`"
        if stale and {*_ESSENTIAL} <= {*map(moment_of, earlier)}:
            health.note = f"an earlier release wrote these hooks, and they still hold; to update them, {remedy}"
        elif stale:
            health.problems.append(f"{some([*map(places.shown, stale)])} is changed or out of date; {remedy}")
    if host.has_plugin(places):
        health.installed.append("plugin")
        commands += settings.commands_in(dict(scopes["user"].merged))
    return commands


def _commands(places: Places, name: str, host: Host, files: Setup) -> tuple[list[str], list[str]]:
    """Those in the file that this release writes, and those that an earlier one did. No other text is ever run."""
    earlier = [each for moment in MOMENTS for each in earlier_commands(name, moment)]
    if host.shell is shells.from_javascript:
        shims = "".join(places.text(each) for each in files.owned)
        lines = [posix_command(name, moment) for moment in MOMENTS]
        return ([], lines) if json.dumps(earlier_commands(name, '"$1"')[0]) in shims else (lines, [])
    ours = {*settings.commands_in(files.merged.get(files.hooks_file) or json.loads(files.owned[files.hooks_file]))}
    found = list(settings.commands_in(places.setting(files.hooks_file)))
    return [each for each in found if each in ours], [each for each in found if each in earlier]


def _last_fired(places: Places, name: str) -> dict[str, str]:
    stamps = sorted(Path(stamps_folder(places.env)).glob(f"{name}.*"))
    return {
        stamp.suffix[1:]: datetime.fromtimestamp(stamp.stat().st_mtime).astimezone().isoformat(timespec="seconds")
        for stamp in stamps
    }
