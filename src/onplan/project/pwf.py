"""The folders and marker files of planning-with-files, which onplan uses in place."""

from __future__ import annotations

import os

from onplan.core.contract import Contract
from onplan.core.errors import InputError
from onplan.core.text import line, some, word
from onplan.store import files
from onplan.store.places import upward

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.contract import Mode
    from onplan.core.plan import Plan
    from onplan.core.progress import Progress
    from onplan.project.project import Project

_PLAN = "task_plan.md"


def home(project: Project) -> str:
    """The folder that holds `task_plan.md` or `.planning/`."""
    if pinned := project.env.get("PWF_PLAN_ROOT"):
        if not os.path.isdir(pinned):
            raise InputError(f"PWF_PLAN_ROOT names {line(pinned)}, which is not a folder; correct or unset it")
        return os.path.realpath(pinned)
    inside = [folder for folder in upward(project.folder) if files.is_inside(folder, project.tree)]
    for folder in inside:
        has_plans = any(os.path.exists(os.path.join(folder, name)) for name in (_PLAN, ".planning"))
        if has_plans and os.path.basename(os.path.dirname(folder)) != ".planning":
            return folder
    return project.tree


def named_plan(project: Project, plan_id: str) -> str:
    """Where the plan with that id would be, or nothing if it is no id."""
    plain = plan_id.replace(".", "").replace("_", "").replace("-", "")
    if not plain.isalnum() or plan_id[0] in ".-":
        return ""
    return os.path.join(home(project), ".planning", plan_id, _PLAN)


def active_plan(project: Project) -> str:
    pointer = _marker(os.path.join(home(project), ".planning", ".active_plan"))
    path = named_plan(project, "".join(pointer.split()))
    return path if os.path.isfile(path) else ""


def only_plan(project: Project) -> str:
    """The plan of a project that has just one."""
    folder = home(project)
    named = os.path.join(folder, ".planning")
    ids = sorted(os.listdir(named)) if os.path.isdir(named) else []
    ids = [plan_id for plan_id in ids if os.path.isfile(named_plan(project, plan_id))]
    if len(ids) > 1:
        raise InputError(f"there are several plans ({some(ids)}); name one, as in `onplan resume {word(ids[-1])}`")
    places = [named_plan(project, *ids)] if ids else [f"{folder}/{_PLAN}", f"{folder}/.kiro/plan/{_PLAN}"]
    return next(filter(os.path.isfile, places), "")


def marked_mode(project: Project, progress: Progress) -> Mode | None:
    """What `.mode` asks for. The one at the root is a minimum for every named plan."""
    folder, name = os.path.split(project.plan_file(progress))
    if name != _PLAN:
        return None
    words = _marker(os.path.join(folder, ".mode"))
    if os.path.basename(os.path.dirname(folder)) == ".planning":
        words += _marker(os.path.join(folder, "..", "..", ".mode"))
    return "gated" if "gate" in words else "autonomous" if "autonomous" in words else None


def draft_contract(project: Project, progress: Progress, plan: Plan) -> Contract:
    """What stands in for the contract of an unapproved plan. Its mode only sets how much is recited."""
    mode: Mode = "autonomous" if marked_mode(project, progress) else "advisory"
    return Contract(plan_id=progress.id, plan=plan, keys=[task.id for task in plan.tasks], mode=mode)


def draft_warnings(project: Project, progress: Progress) -> list[str]:
    if marked_mode(project, progress) != "gated":
        return []
    return [f"the plan is marked `gate`, but nothing is enforced until you run: onplan approve {word(progress.path)}"]


def _marker(path: str) -> str:
    """These files are ASCII, whatever a Windows shell wrapped around it."""
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return file.read(4096).decode("ascii", errors="ignore").replace("\0", "")
