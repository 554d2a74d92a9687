"""Installing into the hosts' files, and leaving them as they were."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from onplan.core.errors import InputError
from onplan.hosts import HOSTS, settings
from onplan.hosts.guard import write_guard
from onplan.hosts.host import Host, Places, Setup, load_host
from onplan.hosts.lines import GUARD, OPENING
from onplan.hosts.silence import HAS_INSTALLED
from onplan.hosts.texts import GENERATED
from onplan.project.project import Project
from onplan.store import files
from onplan.store.approvals import state_folder
from onplan.system.branches import has_git
from onplan.system.git import Git

Changes = dict[Path, bytes]  # each file's new content; empty to delete it


def places_of(project: Project) -> Places:
    folder = project.folder if files.is_inside(project.folder, project.tree) else project.tree
    return Places(Path(project.tree), project.env, Path(folder))


def as_seen_by(host: Host, places: Places) -> Places:
    """Where it looks for a project's files, when it is started in the person's folder."""
    return places if host.looks_upward else places.around()


def hosts_in_use(project: Project) -> list[str]:
    return [name for name in HOSTS if load_host(name).is_in_use(places_of(project))]


def install(project: Project, names: Iterable[str], *, user: bool = False) -> list[str]:
    """Returns a line for each file changed. Nothing is written until every file has been read."""
    places = places_of(project)
    changes: Changes = {}
    for host in map(load_host, names):
        for each in (places, as_seen_by(host, places)):
            changes |= additions(each, host, host.setup(user))
    write_guard(project.env)
    Path(state_folder(project.env), HAS_INSTALLED).touch()
    return _apply(places, changes)


def uninstall(project: Project, names: list[str], *, user: bool = False) -> list[str]:
    """With no host named, it covers every host, both in the project and for the user."""
    project.require_person("uninstall")
    places = places_of(project)
    scopes = [user] if names or user else [False, True]
    changes: Changes = {}
    for each in (places, places.around(), *([] if user else _packages_with_hooks(places))):
        for setup in (load_host(name).setup(scope) for name in names or HOSTS for scope in scopes):
            changes |= _removals(each, setup)
        for other in (load_host(name).setup(user) for name in HOSTS if names and name not in names):
            if has_hooks(each, other):  # a host that stays keeps the skill that hosts share
                changes = {path: new for path, new in changes.items() if path not in map(each.path, other.owned)}
    return _apply(places, changes)


def _packages_with_hooks(places: Places) -> list[Places]:
    """The folders below the root in which someone has run `install`, as far as git lists their files."""
    names = [name for host in map(load_host, HOSTS) if (name := host.setup(False).hooks_file)[0] != "~"]
    if not has_git(str(places.tree)):
        return []
    listed = Git(places.tree, "ls-files", "-zco", "--exclude-standard", "--", *(f"*/{name}" for name in names)).output()
    paths = os.fsdecode(listed).split("\0")
    folders = {path.removesuffix(name) for path in paths for name in names if path.endswith(f"/{name}")}
    found = [replace(places, folder=places.tree / folder).around() for folder in sorted(folders)]
    return [each for each in found if any(GUARD in each.text(name) for name in names)]


def is_expected(project: Project) -> bool:
    """Whether this person has reason to think that hooks fire: they have run `install`, or someone has for them."""
    places = places_of(project)
    if Path(state_folder(project.env), HAS_INSTALLED).exists():
        return True
    for host in map(load_host, HOSTS):
        with suppress(InputError, OSError):  # a host that cannot read its settings runs no hooks
            if any(has_hooks(places, host.setup(user)) for user in (False, True)) or host.has_plugin(places):
                return True
    return False


def has_hooks(places: Places, setup: Setup) -> bool:
    return places.path(setup.hooks_file) in _removals(places, setup)


def additions(places: Places, host: Host, setup: Setup) -> Changes:
    """What an install would change."""
    wanted = {}
    for name, ours in setup.merged.items():
        try:
            if not host.allows_comments:
                json.loads(places.text(name).strip() or "{}")
            text = settings.with_ours(places.text(name), ours)
            if OPENING not in places.text(name):  # only once, so that a person can take a rule out
                text = settings.with_rules(text, setup.rules)
            wanted[name] = _encoded_alike(text, places.data(name))
        except (ValueError, RecursionError) as error:
            raise places.unreadable(name, error) from None
    for name, text in setup.owned.items():
        if GENERATED in (places.text(name) or GENERATED):
            # Git may have changed its line ends, which is no reason to write it again.
            wanted[name] = places.data(name) if places.text(name).replace("\r", "") == text else text.encode()
        elif not name.endswith(".md"):  # a skill or command that the user has made their own is theirs
            raise InputError(f"{places.shown(places.path(name))} is not onplan's; move it, then try again")
    return _differing(places, wanted)


def _removals(places: Places, setup: Setup) -> Changes:
    wanted = {name: b"" for name in setup.owned if GENERATED in places.text(name)}
    for name, ours in setup.merged.items():
        try:
            text = places.text(name)
            text = settings.without_rules(text, setup.rules) if OPENING in text else text
            if (text := settings.without_ours(text, ours)) != places.text(name):
                wanted[name] = _encoded_alike(text, places.data(name))
        except ValueError as error:
            raise places.unreadable(name, error) from None
    return _differing(places, wanted)


def _encoded_alike(text: str, original: bytes) -> bytes:
    return text.encode(json.detect_encoding(original), errors="surrogateescape") if text else b""


def _differing(places: Places, wanted: Mapping[str, bytes]) -> Changes:
    return {places.path(name): new for name, new in wanted.items() if new != places.data(name)}


def _apply(places: Places, changes: Changes) -> list[str]:
    done = []
    for path, content in changes.items():
        verb = "removed" if not content else "updated" if path.exists() else "created"
        if content:
            path.parent.mkdir(parents=True, exist_ok=True)
            files.replace(str(path.resolve()), content)  # settings are often links into a dotfiles folder
        else:
            _delete(path, places)
        done.append(f"{verb} {places.shown(path)}")
    return done


def _delete(path: Path, places: Places) -> None:
    path.unlink(missing_ok=True)
    for folder in path.parents:
        if folder in (places.tree, places.folder, places.home) or folder.is_symlink() or any(folder.iterdir()):
            return
        folder.rmdir()
