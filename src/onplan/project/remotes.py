"""The repository that git's remotes point to. It is a default for reading, and never a place to publish to."""

from __future__ import annotations

from onplan.core.errors import InputError
from onplan.core.text import some
from onplan.github import names
from onplan.github.address import address_from
from onplan.project.project import Project
from onplan.system.git import Git, GitError
from onplan.system.process import ask

_SSH_SECONDS = 5


def repo_of_remotes(project: Project) -> str:
    """`gh`'s default repository, else `origin` and `upstream` where they agree. Nothing if there is neither."""
    try:
        rows = [row.split() for row in (Git(project.tree, "remote", "--verbose").answer() or "").splitlines()]
        default = Git(project.tree, "config", "--get-regexp", r"^remote\..*\.gh-resolved$").answer() or ""
    except (OSError, GitError):
        return ""
    urls = {row[0]: row[1] for row in rows if row[2:3] == ["(fetch)"] and names.site_of(row[1])}
    key, _, resolved = default.partition("\n")[0].partition(" ")
    chosen = key.removeprefix("remote.").removesuffix(".gh-resolved")
    wanted = [urls[name] for name in ([chosen] if chosen in urls else ["origin", "upstream"]) if name in urls]
    address = address_from(project.env)
    sites = {url: _real_site(project, url) for url in wanted}
    here = [url for url in wanted if address.serves(sites[url])]
    if wanted and not here:
        address.require_site(sites[wanted[0]], "git's remote")
    if chosen in urls and (repo := names.find_repo(resolved)):
        return repo
    found = list({repo.lower(): repo for repo in map(names.find_repo, here) if repo}.values())
    if len(found) > 1:
        raise InputError(f"git's remotes name {some(found)}, as in a fork; say which is meant with --repo OWNER/NAME")
    return "".join(found)


def _real_site(project: Project, url: str) -> str:
    """An ssh address may use an alias from ~/.ssh/config. `ssh -G` reads that, and connects to nothing."""
    site = names.site_of(url)
    if url.startswith(("http://", "https://", "git://")) or address_from(project.env).serves(site):
        return site
    answer = ask(["ssh", "-G", "--", site], env=project.env, timeout=_SSH_SECONDS)
    settings = dict(row.partition(" ")[::2] for row in answer.output.splitlines()) if answer else {}
    return settings.get("hostname", site)
