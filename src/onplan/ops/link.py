"""`link`: naming the pull request that `Requires: pr-merged` waits for."""

from __future__ import annotations

import re

from onplan.core.errors import InputError
from onplan.core.facts import Linked, Reopened
from onplan.core.text import line
from onplan.github import names
from onplan.github.address import address_from
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, destination, reading, selection
from onplan.project.remotes import repo_of_remotes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def link(
    project: Project, pull_request: int | str, *, repo: str | None = None, base: str = "", plan: str | None = None
) -> Outcome:
    """Names the plan's pull request, by number or address. GitHub is not asked until a task starts.

    It must be merged into `base`, which is the repository's default branch unless it is given.
    """
    standing = selection.current(project, plan)
    linked = _placed(project, standing, str(pull_request), repo, base)
    with project.ledger:
        standing = reading.load(project, binding.enter(project, standing).progress)
        record_link(project, standing, linked)
    return outcome(reading.load(project, standing.progress), project.actor, f"Linked pull request {linked.summary}.")


def new_link(project: Project, repo: str, number: int, base: str = "") -> Linked:
    if base and not re.fullmatch(r"[^\s~^:?*\[\\]{1,200}", base):
        raise InputError(f"'{line(base, 100)}' is no branch")
    summary = f"{repo}#{number} into {base}" if base else f"{repo}#{number}"
    site = address_from(project.env).place
    return Linked(repo=names.repo_name(repo), number=number, site=site, base=base, summary=summary)


def _placed(project: Project, standing: Standing, given: str, repo: str | None, base: str) -> Linked:
    named, number = names.pull_request(given)
    address_from(project.env).require_site(names.site_of(given), "the pull request")
    where = destination.repo_here(project, repo) if repo else named
    if named and where.lower() != named.lower():
        raise InputError(f"--pr names {named} and --repo names {where}; give only one of them")
    if where:
        return new_link(project, where, number, base)
    issue_repo = (standing.progress.published or {}).get("repo")
    if not (where := repo_of_remotes(project) or issue_repo or destination.usual(project)):
        raise InputError(f"say where it is: onplan link --pr {number} --repo OWNER/NAME")
    return new_link(project, where, number, base).replace(is_assumed=True)


def record_link(project: Project, standing: Standing, linked: Linked) -> None:
    """What was blocked for want of another pull request is pending again, and is judged when it starts."""
    if standing.progress.pull_request != linked.event_data():
        project.record(standing.id, linked)
    for key in standing.keys:
        if standing.progress.task(key).blocked_by == "merge":
            project.record(standing.id, Reopened(reason=f"{linked.summary} was linked"), key)
