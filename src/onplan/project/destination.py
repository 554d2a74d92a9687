"""Where a plan is published. Like an approval, a person's choice is kept outside the project."""

from __future__ import annotations

from onplan.core.hashing import digest
from onplan.github.address import address_from
from onplan.github.names import find_repo
from onplan.project.memos import Memo
from onplan.project.project import Project
from onplan.system.git import Git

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


def git_origin(project: Project) -> str:
    """A default for reading. It is never a place to publish to."""
    try:
        url = Git(project.tree, "config", "--get", "remote.origin.url").answer() or ""
    except OSError:
        return ""
    return find_repo(url) if ":" in url else ""


def _full_name(project: Project, repo: str) -> str:
    return f"https://{address_from(project.env).site}/{repo.lower()}"
