"""What a form puts to the person. Its seal is a digest of that, so that nothing else is decided in its place."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from onplan.board.changes import HANDED_IN, glance
from onplan.core.acceptance import Meaning, objections_to
from onplan.core.errors import InputError
from onplan.core.facts import Finished
from onplan.core.findings import Finding
from onplan.core.hashing import canonical, digest
from onplan.core.last_word import flag_text, said_of
from onplan.core.standing import Standing
from onplan.core.text import line
from onplan.evidence.snapshots.listings import Listing, blob_of
from onplan.evidence.temporary import temporary_folder
from onplan.ops import flagging
from onplan.ops.accept import offered
from onplan.ops.proposal import Proposal, propose
from onplan.project import reading, reuse
from onplan.project.code import Code
from onplan.project.project import Project

_TURNS = "started attempted refused blocked submitted done reviewed disputed accepted skipped reopened".split()


@dataclass(frozen=True)
class Decision:
    """What a person can do about a task as it stands."""

    meanings: Sequence[Meaning] = ()  # of `accept`
    files: Sequence[str] = ()  # that finishing it would take from the work tree
    changed_since: Sequence[str] = ()  # it was handed in
    flags: Sequence[Finding] = ()  # that would be accepted with it
    can_reopen: bool = False
    seal: str = ""
    seal_with_work: str = ""


@dataclass(frozen=True)
class Waiver:
    """What an `accept` with no task does."""

    acts: Sequence[str]
    seal: str


class Decisions:
    def __init__(self, project: Project, standing: Standing) -> None:
        self._project, self._standing = project, standing

    def of(self, index: int) -> Decision:
        project, standing = self._project, self._standing
        if not standing.approved or standing.away or standing.progress.state not in ("open", "complete"):
            return Decision()
        key, state, task = standing.keys[index], standing.states[index], standing.task_progress(index)
        meanings, attempt = offered(project, standing, index)
        turns = [event.seq for event in project.ledger.events(standing.id, task=key, kinds=_TURNS, newest=1)]
        seal = _seal(
            key, standing.progress.contract, state, turns, task.proof.to_data(), [each.text for each in meanings]
        )
        contents, flags = {}, list(standing.flags(index))
        if not attempt and any(each.name == "finished" for each in meanings):
            with glance(project, standing, index) as span:
                contents = {file.path: file.after for file in span.change.files} if span.change else {}
                known = {flag.identity for flag in flags}
                flags += [flag for flag in flagging.raised_in(span) if flag.identity not in known]
        has_waivers = bool(task.waived or task.waived_debts)
        can_reopen = (state != "pending" or has_waivers) and not reuse.file_was_reused(project, standing)
        since = self._changed_since(key) if state == "pending_verification" else {}
        return Decision(meanings, list(contents), list(since), flags, can_reopen, seal, _seal(seal, contents, since))

    def _changed_since(self, key: str) -> dict[str, str]:
        """Of the files that a task handed in here, those that now hold something else."""
        event = next(self._project.ledger.events(self._standing.id, task=key, kinds=HANDED_IN, newest=1), None)
        fact, code = event and event.fact, Code(self._project, self._standing.progress)
        if not isinstance(fact, Finished) or fact.tree != self._project.linked_tree or self._work_tree is None:
            return {}
        handed_in = code.named(fact.baseline)
        then = (code.snapshots.identities(handed_in.snapshot, fact.files) if handed_in else None) or {}
        now = {path: blob_of(self._work_tree.get(os.fsencode(path), b"")).decode() for path in then}
        return {path: blob for path, blob in now.items() if blob != then[path]}

    @cached_property
    def _work_tree(self) -> Listing | None:
        snapshots = Code(self._project, self._standing.progress).snapshots
        with temporary_folder(outside=self._project.tree) as folder:
            snapshots.set_aside_in(folder)
            return snapshots.listing(now) if (now := snapshots.take()) else None

    def seal_of_file(self) -> str:
        """Of what `restore` would replace."""
        try:
            return _seal(digest(reading.read_file(self._project, self._standing.progress)))
        except InputError as error:
            return _seal(str(error))

    def waiver(self) -> Waiver:
        standing = self._standing
        acts = [f"Waive the failure of {debt.test or debt.command}" for debt in standing.progress.owed]
        for index, task in enumerate(standing.tasks):
            flags, objection, _ = objections_to(standing, index)
            acts += [
                f"Accept on task {line(task.id)}: {flag_text(flag)}. {said_of(flag.explanation)}" for flag in flags
            ]
            acts += [f"Overrule the reviewer on task {line(task.id)}: {objection}"] if objection else []
        return Waiver(acts, _seal(acts))


def proposal_of(project: Project, standing: Standing) -> Proposal:
    return propose(project, project.plan_file(standing.progress))


def seal_of_proposal(proposal: Proposal) -> str:
    contract, progress = proposal.contract, proposal.progress
    place = [progress.path, progress.tree, progress.contract, proposal.replaces]
    return _seal(digest(proposal.file), contract.to_data(), contract.wording_data(), place, proposal.reopened)


def _seal(*shown: object) -> str:
    return digest(canonical(shown))[:32]
