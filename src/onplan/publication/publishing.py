"""`publish`: choosing where a plan is shared, and sending all that is pending."""

from __future__ import annotations

import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from http import HTTPStatus
from typing import Any

from onplan.core.errors import InputError, PersistentBlockError, RefusedError, TransientBlockError
from onplan.core.facts import Published
from onplan.core.progress import Progress
from onplan.core.record import Record
from onplan.github import names
from onplan.github.address import address_from
from onplan.github.errors import GitHubError, MovedError, UnavailableError
from onplan.project import destination, reading, selection, senders
from onplan.project.outbox import Outbox
from onplan.project.project import Project
from onplan.publication import sync
from onplan.publication.local import shareable_file
from onplan.publication.memos import ORIGINS
from onplan.publication.sender import send
from onplan.system.lock import take_lock

_PATIENCE = 90


class Publication(Record):
    plan: str
    repo: str
    number: int
    url: str
    warnings: Sequence[str]


def publish(
    project: Project,
    plan: str | None = None,
    *,
    repo: str | None = None,
    board: str | None = None,
    sub_issues: bool | None = None,
) -> Publication:
    """Opens or updates the plan's issue. The options are remembered, and only a person may change them."""
    import onplan.github.client  # noqa: F401  # without the extra, fail before anything is recorded

    progress = selection.current(project, plan).progress
    place = _place(project, progress, repo, board, sub_issues)
    if not progress.published:
        shareable_file(project, progress)  # refuse a huge plan before anything is recorded
    with sending_lock(project, progress.id):
        if repo and not project.actor.is_agent:
            progress = _follow_issue(project, progress, place["repo"])
            destination.choose(project, place["repo"])
            destination.set_usual(project, place["repo"])
        with project.ledger:
            progress = selection.register(project, progress)
            start_publishing(project, progress, _place(project, progress, repo, board, sub_issues))
            standing = reading.load(project, progress)
        warnings = _send_now(project, standing.progress, may_replace=bool(repo) and not project.actor.is_agent)
    progress = project.ledger.progress(progress.id) or progress
    sync.nudge(project, progress)
    place = dict(progress.published or {})
    return Publication(
        plan=progress.id, repo=place["repo"], number=place["number"], url=place["url"], warnings=warnings
    )


@contextmanager
def sending_lock(project: Project, plan_id: str) -> Iterator[None]:
    project.make_state_folder()
    if not (lock := take_lock(senders.lock_path(project, plan_id), _PATIENCE)):
        raise TransientBlockError("another process is still sending this plan to GitHub; try again shortly")
    with closing(lock):
        yield


def start_publishing(project: Project, progress: Progress, place: dict[str, Any]) -> None:
    if place != progress.published:
        if place["plan"] != (progress.published or {}).get("plan"):
            Outbox().save(project, progress.id)  # another issue has been told nothing
        project.record(progress.id, Published(**place))
    sync.begin_heartbeat(project, progress.id)


def new_place(repo: str, plan: str) -> dict[str, Any]:
    return {"repo": repo, "plan": plan, "since": time.time_ns() // 1_000_000, "board": "", "sub_issues": False}


def _follow_issue(project: Project, progress: Progress, repo: str) -> Progress:
    """If the plan's issue has been transferred to `repo`, or its repository renamed so, it stays the plan's issue."""
    from onplan.github.client import Client
    from onplan.github.rest import Repository, url_of

    place = dict(progress.published or {})
    if "number" not in place or not destination.is_chosen(project, place["repo"]):
        return progress
    try:
        with Client(project.env) as client:
            repository = Repository(client, place["repo"])
            issue = repository.issue_anywhere(place["number"])
    except GitHubError as error:
        if isinstance(error, UnavailableError) and repo.lower() != place["repo"].lower():
            raise TransientBlockError(f"{error}, so it is not known whether the issue has moved there") from None
        return progress  # sending says what is wrong, or opens an issue in the new place
    now = {"repo": repository.home_of(issue), "number": issue["number"]}
    if now["repo"].lower() != repo.lower() or (repo.lower(), now["number"]) == (place["repo"].lower(), place["number"]):
        return progress
    place |= {**now, "url": url_of(issue)}
    with project.ledger:
        start_publishing(project, progress, place)
    return progress.replace(published=place)


def _send_now(project: Project, progress: Progress, *, may_replace: bool) -> list[str]:
    """`may_replace` allows a new issue in place of one that was deleted."""
    place = progress.published or {}
    try:
        return send(project, progress.id, sync.newest_update(project, progress.id))
    except MovedError as moved:
        raise PersistentBlockError(f"{moved}. Nothing is lost; {moved.remedy}") from None
    except GitHubError as error:
        is_deleted = error.status == HTTPStatus.GONE and "number" in place
        if not (is_deleted and may_replace):
            block = TransientBlockError if isinstance(error, UnavailableError) else PersistentBlockError
            anew = f"`onplan publish --repo {place['repo']}` opens a new issue"
            step = anew if is_deleted else "`onplan publish` sends what waits"
            raise block(f"{error}. Nothing is lost; {step}.") from None
    fresh = {**new_place(place["repo"], uuid.uuid4().hex), "board": place["board"], "sub_issues": place["sub_issues"]}
    start_publishing(project, progress, fresh)
    return _send_now(project, progress.replace(published=fresh), may_replace=False)


def _place(
    project: Project, progress: Progress, repo: str | None, board: str | None, sub_issues: bool | None
) -> dict[str, Any]:
    """The data of the `published` event that the options ask for."""
    known = dict(progress.published or ORIGINS.get(project, progress.id) or {})
    wanted = destination.repo_here(project, repo) if repo else known.get("repo") or destination.usual(project)
    if not wanted:
        raise InputError("nothing is sent until a person says where: onplan publish --repo OWNER/NAME")
    place = _place_in(project, progress, wanted, known)
    options: dict[str, Any] = {} if sub_issues is None else {"sub_issues": sub_issues}
    if board is not None:
        address_from(project.env).require_site(names.site_of(board), "the board")
        options["board"] = "" if board == "none" else names.board_name(board, wanted.partition("/")[0])
    if sub_issues and (progress.setup or {}).get("mode") != "dispatch":
        raise InputError("sub-issues are for a plan in dispatch mode, as made by `onplan init --mode dispatch`")
    standing_choice = (progress.published or {}).get("repo") or destination.usual(project)
    is_chosen = wanted.lower() == standing_choice.lower() and destination.is_chosen(project, wanted)
    if not is_chosen and not repo:
        raise RefusedError(f"nothing is sent until a person says where: onplan publish --repo {wanted}")
    if not is_chosen or place != place | options:
        project.require_person("publish")
    return place | options


def _place_in(project: Project, progress: Progress, repo: str, known: dict[str, Any]) -> dict[str, Any]:
    """A plan has one issue in each repository, even if it was published elsewhere in between."""
    earlier = project.ledger.events(progress.id, kinds=["published"]) if progress.last_event else ()
    places = [known, *reversed([event.data for event in earlier])]
    latest = {place.get("plan"): place for place in reversed(places)}  # a transferred issue has left its old place
    same = (
        each for each in places if each is latest[each.get("plan")] and each.get("repo", "").lower() == repo.lower()
    )
    return next(same, None) or new_place(repo, uuid.uuid4().hex)
