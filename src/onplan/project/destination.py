"""Where a plan is published. Like an approval, a person's choice is kept outside the project."""

from __future__ import annotations

from onplan.core.hashing import digest
from onplan.github.address import address_from
from onplan.github.names import repo_name, site_of
from onplan.project.memos import Memo
from onplan.project.project import Project

_USUAL = Memo("destination", str)


def usual(project: Project) -> str:
    """The repository that a person last named to `publish` here."""
    return _USUAL.get(project) or ""


def set_usual(project: Project, repo: str) -> None:
    _USUAL.set(project, repo)


def choose(project: Project, repo: str) -> None:
    name = _full_name(project, repo)
    project.approvals.grant(digest(name), name)


def is_chosen(project: Project, repo: str) -> bool:
    """False in a clone that brought a ledger along, and when the environment names another server."""
    return project.approvals.has(digest(_full_name(project, repo)))


def repo_here(project: Project, text: str) -> str:
    """OWNER/NAME, from that or from an address on the server that onplan asks."""
    name = repo_name(text)
    address_from(project.env).require_site(site_of(text), name)
    return name


def _full_name(project: Project, repo: str) -> str:
    return f"https://{address_from(project.env).site}/{repo.lower()}"
