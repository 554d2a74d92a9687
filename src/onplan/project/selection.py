"""Which plan a command means. It is never the newest file."""

from __future__ import annotations

import os

from onplan.core.errors import InputError
from onplan.core.progress import new_progress
from onplan.core.text import line, some
from onplan.project import reading, reuse, work
from onplan.project.memos import CHOSEN
from onplan.store import files
from onplan.store.places import find_tree, main_tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from onplan.core.progress import Progress
    from onplan.core.standing import Standing
    from onplan.project.project import Project

PLAN_FILE = "task_plan.md"
_GENERIC_NAMES = ("task_plan", "tasks", "plan", "prd", "todo")
_GENERIC_FOLDERS = ("", "doc", "docs")


class NoPlanError(InputError):
    """Nothing says which plan is meant."""


def current(project: Project, name: str | None = None, choice: str = "") -> Standing:
    """The standing of the plan at the path or id `name`, else of the default one."""
    progress = locate(project, name)
    standing = reading.load(project, progress, choice)
    if not name and (standing.away or standing.amendment) and (namesake := _plan_in_file(project, progress)):
        return reading.load(project, namesake, choice)
    if name != progress.id and reuse.file_was_reused(project, standing):
        return reading.load(project, draft_at(project, progress.path, progress.tree), choice)
    return standing


def _plan_in_file(project: Project, progress: Progress) -> Progress | None:
    """Another open plan of the same path, if that is the one that the file holds on this branch."""
    if sum(plan.path == progress.path for plan in project.live_plans()) < 2:
        return None
    found = _at_path(project, project.plan_file(progress))
    return found if found.id != progress.id and found.contract and found.state == "open" else None


def just_completed(project: Project) -> str | None:
    """The plan that this session has completed, if nothing has happened since to point it elsewhere."""
    bound = project.ledger.session(project.actor.session).plan if project.actor.session and project.has_ledger else ""
    progress = project.ledger.progress(bound) if bound and project.live_plans() else None
    if not progress or progress.state != "complete":
        return None
    return bound if locate(project, None).last_event < progress.last_event else None


def locate(project: Project, name: str | None) -> Progress:
    if name:
        return _named(project, name)
    entries = {plan.id: plan for plan in project.plans()}
    bound = project.ledger.session(project.actor.session).plan if project.actor.session and entries else ""
    if bound in entries and entries[bound].state == "open":
        return _registered(project, bound)
    if pinned := project.env.get("PLAN_ID"):
        return _named(project, pinned, id_only=True)
    chosen = CHOSEN.get(project, project.linked_tree) or CHOSEN.get(project)
    if chosen in entries and entries[chosen].state == "open":
        progress = _registered(project, chosen)
        own_copy = os.path.join(project.tree, progress.path)
        is_elsewhere = progress.tree != project.linked_tree and os.path.isfile(own_copy)
        return _at_path(project, own_copy) if is_elsewhere else progress
    from onplan.project import pwf

    ended = next((plan for plan in (bound, chosen) if plan in entries), "")
    path = pwf.active_plan(project) or ("" if ended else pwf.only_plan(project))
    pointed = _at_path(project, path) if path else None
    if pointed and (not ended or pointed.state == "open"):
        return pointed
    if ended:
        return _registered(project, ended)
    if not entries and (paths := set(project.approvals.granted().values())):
        raise NoPlanError(f"{some(sorted(paths))} is not enforced: {reading.LOST}")
    known = f" ({some(list(entries))})" if entries else ""
    raise NoPlanError(f"no plan is chosen here; name one{known}, as in `onplan approve PLAN`, or run `onplan init`")


def choose(project: Project, plan_id: str) -> None:
    """A linked worktree has a choice of its own, and makes the project's only if there is none."""
    CHOSEN.set(project, plan_id, project.linked_tree)
    if all(plan.id != CHOSEN.get(project) or plan.state != "open" for plan in project.plans()):
        CHOSEN.set(project, plan_id)


def register(project: Project, progress: Progress, setup: Mapping[str, str] | None = None) -> Progress:
    """Enters a plan in the ledger, unless it is there."""
    with project.ledger as ledger:
        if known := ledger.progress(progress.id):
            return known
        from onplan.core.facts import Opened
        from onplan.project.pwf_ledger import import_ledgers

        project.record(progress.id, Opened(path=progress.path, tree=progress.tree, setup=setup))
        import_ledgers(project, progress)
        return _registered(project, progress.id)


def draft_at(project: Project, path: str, tree: str) -> Progress:
    """A plan that the ledger does not know yet, under an id of its own."""
    folder, name = os.path.split(path)
    stem, parent = name.partition(".")[0], os.path.basename(folder)
    is_named_by_folder = stem.lower() in _GENERIC_NAMES and parent.lower() not in _GENERIC_FOLDERS
    base = slug(parent if is_named_by_folder else stem, keep="._") or "plan"
    taken = {plan.id for plan in project.plans()}
    plan_id = next(each for n in range(len(taken) + 1) if (each := f"{base}-{n + 1}" if n else base) not in taken)
    return new_progress(plan_id).replace(path=path, tree=tree)


def slug(text: str, keep: str = "") -> str:
    """A name that is safe in a path, a branch and a command."""
    kept = "".join(char if char.isascii() and (char.isalnum() or char in keep) else " " for char in text)
    return "-".join(kept.split())[:60].replace("..", ".").strip(".-")


def _registered(project: Project, plan_id: str) -> Progress:
    progress = project.ledger.progress(plan_id)
    assert progress
    return progress


def _named(project: Project, name: str, *, id_only: bool = False) -> Progress:
    from onplan.project import pwf

    paths = () if id_only else [os.path.join(base, name) for base in (project.folder, project.tree)]
    for path in paths:
        if os.path.isfile(path):
            return _at_path(project, path)
    if any(plan.id == name for plan in project.plans()):
        return _registered(project, name)
    for path in (pwf.named_plan(project, name), *(os.path.join(path, PLAN_FILE) for path in paths)):
        if os.path.isfile(path):
            return _at_path(project, path)
    for path in paths:
        progress = _at_path(project, path)
        if progress.last_event or os.path.lexists(path):
            return progress
    source = "PLAN_ID names" if id_only else "there is"
    raise InputError(f"{source} no plan file or plan id '{line(name)}'; check the name")


def _at_path(project: Project, path: str) -> Progress:
    real, written = os.path.realpath(path), os.path.abspath(path)
    tree = find_tree(os.path.dirname(real))
    if main_tree(tree) != project.root:
        tree = project.tree
    if files.is_inside(written, project.tree) and not files.is_inside(real, tree):
        raise InputError(f"{line(path)} is a link to somewhere outside the project; name the real file")
    relative = files.relative(real, tree)
    linked = "" if tree == project.root else tree
    namesakes = [_registered(project, plan.id) for plan in reversed(project.plans()) if plan.path == relative]
    namesakes.sort(key=lambda each: each.tree != linked)
    for progress in namesakes if len(namesakes) > 1 else ():
        if progress.contract and progress.state != "archived" and reuse.is_unchanged_in(project, progress, linked):
            return progress
    for progress in namesakes:
        is_at_home = progress.tree == linked and not work.other_branch(project, progress)
        if is_at_home or not reuse.differs_in(project, progress, linked):
            return progress
    return draft_at(project, relative, linked)
