"""`resume N`: a plan, its progress and its notes from its issue. Nothing that arrives is approved or proved."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import Any

from onplan.core.errors import InputError, RefusedError, TransientBlockError
from onplan.core.event import THOUGHT_TYPES
from onplan.core.facts import Noted, Parked
from onplan.core.limits import NOTE_CHARACTERS
from onplan.core.planning import MODES
from onplan.core.progress import Progress
from onplan.core.redaction import HIDDEN
from onplan.core.text import count, line, quoted, some, word
from onplan.github import names
from onplan.github.body import Head
from onplan.github.client import Client
from onplan.github.errors import GitHubError, MovedError, UnavailableError
from onplan.github.rest import Repository, url_of
from onplan.ops.link import new_link, record_link
from onplan.ops.note import checked_text
from onplan.ops.outcome import Outcome, outcome
from onplan.ops.resume import resume
from onplan.project import destination, marking, reading, selection
from onplan.project.project import Project
from onplan.project.remotes import repo_of_remotes
from onplan.publication import sync
from onplan.publication.local import Local, Told, note_name, rank
from onplan.publication.memos import ORIGINS
from onplan.publication.placing import place_for
from onplan.publication.publishing import new_place, sending_lock, start_publishing
from onplan.publication.remote import Remote, marks_for, shared_states
from onplan.publication.unhiding import with_own_lines
from onplan.publication.versions import Version
from onplan.store import files

_PULL_FACTS = ("pull", "pull_base", "pull_is_assumed")


def restore(project: Project, number: int, repo: str | None = None) -> Outcome:
    """Repeating it fetches what other machines have added since."""
    known = _known_plans(project, number)
    repo = repo or next(iter(known), "") or destination.usual(project) or repo_of_remotes(project)
    if not repo:
        raise InputError(f"say where the issue is: onplan resume {number} --repo OWNER/NAME")
    repo = destination.repo_here(project, repo)
    remote, version = _fetch(project, repo, number, is_known=repo.lower() in known)
    progress = known.get(repo.lower()) or place_for(project, remote.head.path, number, version)
    with sending_lock(project, progress.id):
        said = _Restoration(project, progress, remote, version).run(_place_of(repo, number, remote))
    standing = reading.load(project, selection.register(project, progress))
    if standing.progress.published:
        sync.nudge(project, standing.progress)
    if standing.state == "archived" or (standing.state == "parked" and project.actor.is_agent):
        return outcome(standing, project.actor, f"{said}\nThe plan is {standing.state}.")
    resumed = resume(project, progress.id)
    return resumed.replace(message=f"{said}\n{resumed.message}")


def _known_plans(project: Project, number: int) -> dict[str, Progress]:
    """By repository, the plans here that belong to an issue of that number."""
    plans = filter(None, (project.ledger.progress(entry.id) for entry in project.plans()))
    places = ((plan, plan.published or ORIGINS.get(project, plan.id) or {}) for plan in plans)
    return {place["repo"].lower(): plan for plan, place in places if place.get("number") == number}


def _fetch(project: Project, repo: str, number: int, *, is_known: bool) -> tuple[Remote, Version]:
    name = f"issue {repo}#{number}"
    try:
        with Client(project.env) as client:
            remote = Remote.fetch(Repository(client, repo), number)
    except MovedError as moved:
        again = f"run: onplan resume {moved.number} --repo {moved.repo}"
        raise RefusedError(f"{moved}; {f'{moved.remedy}. Then ' if is_known else ''}{again}") from None
    except GitHubError as error:
        failure = TransientBlockError if isinstance(error, UnavailableError) else RefusedError
        raise failure(f"{name} cannot be read: {error}") from None
    if not remote.head.plan:
        raise InputError(f"{name} is not a Plan issue; `onplan publish` makes one")
    if not remote.version:
        raise InputError(f"{name} lacks a readable plan; run `onplan publish` again where the plan is")
    return remote, remote.version


def _place_of(repo: str, number: int, remote: Remote) -> dict[str, Any]:
    """Whoever chose the repository did not choose to write on another owner's board."""
    head, owner = remote.head, repo.partition("/")[0]
    is_owners = re.fullmatch(rf"{re.escape(owner)}/[0-9]{{1,10}}", head.board, re.IGNORECASE)
    extras = {"board": head.board if is_owners else "", "sub_issues": head.sub_issues}
    return {**new_place(repo, head.plan), **extras, "number": number, "url": url_of(remote.issue)}


class _Restoration:
    def __init__(self, project: Project, progress: Progress, remote: Remote, version: Version) -> None:
        self._project, self._progress, self._remote, self._version = project, progress, remote, version
        self._told = Told.load(project, progress.id, remote.head.plan)
        self._states = shared_states(remote.logged, remote.head)

    def run(self, place: dict[str, Any]) -> str:
        project, head = self._project, self._remote.head
        lines = self._restore_text()
        with project.ledger:
            setup = {"project": line(head.project), "mode": head.mode if head.mode in MODES else MODES[0]}
            self._progress = selection.register(project, self._progress, setup={**setup, "recipe": line(head.recipe)})
            self._restore_states()
            notes = self._restore_notes(f"issue:{place['repo']}#{place['number']}")
            self._restore_facts()
            self._told.save(project, self._progress.id)
            lines += self._carry_on(place)
        opening = f"Restored {line(self._progress.path)} from {place['repo']}#{place['number']}"
        return "\n".join([f"{opening}, with {count(notes, 'new thought record')}.", *lines, *self._advice()])

    def _restore_text(self) -> list[str]:
        """A file that is here already gives way only if it has not changed since it was last shared."""
        path, told = self._project.plan_file(self._progress), self._told
        local = Local(self._project, self._progress) if os.path.lexists(path) else None
        mine = local.version if local else None
        is_same = bool(mine and mine.wording == self._version.wording)
        if local and not is_same and not (mine and mine.wording == told.wording):
            if not told.wording:
                told.agree_on(mine or self._version, 0)
            return ["The file here differs from the issue's text, and was kept."]
        remarks = [] if is_same else self._write_text(path, local)
        told.agree_on(self._version, self._remote.head.revision)
        return remarks

    def _write_text(self, path: str, local: Local | None) -> list[str]:
        """`local` is the plan whose file is replaced, if there is one."""
        if os.path.realpath(path) != path:
            raise InputError(f"{line(self._progress.path)} leads through a symbolic link; remove the link")
        own = self._own_changes() if local else {}
        text = self._version.with_marks(marks_for({**self._states, **own}))
        if local and local.version:
            text = with_own_lines(text, local.version.text, local.own_text)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        files.replace(path, _as_saved(text, self._remote.head), durable=True)
        if not local:
            self._told.states = Local(self._project, self._progress).states
        if holes := [str(at) for at, each in enumerate(text.split("\n"), 1) if HIDDEN in each]:
            return [f"The issue hides a secret on line {some(holes)}; fill in {HIDDEN} before you approve."]
        return []

    def _own_changes(self) -> dict[str, str]:
        """The states that this machine has yet to send, where they are not simply behind."""
        told, states = self._told, Local(self._project, self._progress).states
        return {
            name: state
            for name, state in states.items()
            if (name in told.owed or state != told.states.get(name, "pending"))
            and rank(self._states.get(name, ""))
            <= max(rank(state), rank(told.states.get(name, "")), told.owed.get(name, 0))
        }

    def _restore_states(self) -> None:
        """Only marks are written. In an approved plan a task finished elsewhere is ticked, until checked here."""
        own, local = self._own_changes(), Local(self._project, self._progress)
        marks = marks_for({name: state for name, state in self._states.items() if name not in own})
        keyed = {key: marks[name] for key, name in zip(local.standing.keys, local.names, strict=True) if name in marks}
        marking.write_marks(self._project, self._progress, keyed)
        now = Local(self._project, self._progress).states
        self._told.states |= {name: state for name, state in now.items() if name not in own}

    def _restore_notes(self, author: str) -> int:
        ledger, local = self._project.ledger, Local(self._project, self._progress)
        keys = dict(zip(local.names, local.standing.keys, strict=True))
        present = {note_name(event) for event in ledger.events(self._progress.id, kinds=["noted"])}
        new = [
            (entry, text)
            for entry in self._remote.notes()
            if entry.name not in present and entry.value in THOUGHT_TYPES
            if (text := checked_text(entry.text[:NOTE_CHARACTERS]))
        ]
        for entry, text in new:
            fact = Noted(type=entry.value, text=text, origin=entry.name)
            ledger.append(self._progress.id, keys.get(entry.task, ""), author, fact)
        return len(new)

    def _restore_facts(self) -> None:
        """An issue can set aside a draft, but never a plan that a person approved here."""
        project, head, told = self._project, self._remote.head, self._told
        local = Local(project, self._progress)
        theirs = {name: getattr(head, name) for name in _PULL_FACTS}
        mine, shared = ({name: facts[name] for name in _PULL_FACTS} for facts in (local.facts, told.facts))
        if theirs != mine == shared and mine.keys().isdisjoint(told.owed_facts):
            with suppress(InputError):
                linked = new_link(project, *names.pull_request(head.pull), head.pull_base)
                record_link(project, local.standing, linked.replace(is_assumed=head.pull_is_assumed))
                told.facts = {**told.facts, **theirs}
        if head.state == "parked" and local.progress.state == "open" and not local.progress.contract:
            project.record(local.progress.id, Parked(reason=line(head.reason, 2000)))
        if head.state == "parked" and not (local.progress.contract and project.actor.is_agent):
            told.facts = {**told.facts, "state": "parked", "reason": line(head.reason, 2000)}
        elif local.facts["state"] == "complete" and not local.progress.contract and not self._own_changes():
            told.facts = {**told.facts, "state": "complete"}  # others' ticks are no reason to close the issue

    def _carry_on(self, place: dict[str, Any]) -> list[str]:
        project, progress = self._project, self._progress
        if progress.published:
            return []
        if project.actor.is_agent:
            ORIGINS.set(project, place, progress.id)
            return [f"Progress stays on this machine until a person runs: onplan publish --repo {place['repo']}"]
        destination.choose(project, place["repo"])
        start_publishing(project, progress, place)
        return ["Progress made here goes to the same issue."]

    def _advice(self) -> list[str]:
        head, standing = self._remote.head, reading.load(self._project, self._progress)
        lines = [f"Last note: {quoted(entry.text, 600)}" for entry in self._remote.notes()[-1:]]
        if head.state in ("parked", "archived"):
            lines.append(f"The issue says that it was {head.state}: {quoted(head.reason, 300)}")
        if not standing.approved:
            options = f" --list {word(head.choice)}" if head.choice else ""
            path = word(self._progress.path)
            lines.append(f"It is not approved here. A person reads it, then runs: onplan approve {path}{options}")
        return lines


def _as_saved(text: str, head: Head) -> bytes:
    """In the line ends and encoding that the file had."""
    is_utf16 = head.codec in ("utf-16-le", "utf-16-be") and text.startswith("\ufeff")
    newline = head.newline if head.newline in ("\r\n", "\r") else "\n"
    return text.replace("\n", newline).encode(head.codec if is_utf16 else "utf-8", errors="replace")
