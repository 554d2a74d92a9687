"""`init`: the three planning files, from a recipe. It never overwrites, and never approves."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from onplan.core.errors import InputError, RefusedError
from onplan.core.hashing import digest
from onplan.core.planning import MODES
from onplan.core.record import Record
from onplan.core.text import line, some
from onplan.project import binding, planning_loop, pwf, reading, selection
from onplan.project.project import NOTES_FILES, Project
from onplan.store import files

DEFAULT_RECIPE = "general"
_BUILT_IN = os.path.join(os.path.dirname(__file__), "recipes")
_MODE_FILES = {"gated": b"autonomous gate\n", "autonomous": b"autonomous\n"}


class Scaffold(Record):
    plan: str
    path: str
    created: Sequence[str]
    kept: Sequence[str]
    instruction: str  # for the agent, if a planning loop was opened


def init(
    project: Project,
    name: str = "",
    *,
    enforcement: Literal["gated", "autonomous"] | None = None,
    recipe: str = DEFAULT_RECIPE,
    mode: str = MODES[0],
    subject: str = "",
    ask: bool = False,
) -> Scaffold:
    """`subject` is the project that the plan belongs to, if that is not the folder's name."""
    if mode not in MODES:
        raise InputError(f"'{line(mode)}' is no mode; use one of {', '.join(MODES)}")
    folder = named_folder(project, name) if name else pwf.home(project)
    title = line(name or os.path.basename(folder))
    contents = {each: _template(project, recipe, each, title) for each in (selection.PLAN_FILE, *NOTES_FILES)}
    if enforcement:
        contents[".mode"] = _MODE_FILES[enforcement]
    session = project.ledger.session(project.actor.session) if project.actor.session and project.has_ledger else None
    is_busy = bool(session and binding.owes_another_plan(project, session, ""))
    if ask and is_busy:
        raise RefusedError("this session is working on an approved plan; finish that, or pause and ask")
    created = [each for each, content in contents.items() if create(project, os.path.join(folder, each), content)]
    setup = {"project": subject or os.path.basename(project.root), "mode": mode, "recipe": recipe}
    progress = selection.register(project, selection.locate(project, f"{folder}/{selection.PLAN_FILE}"), setup=setup)
    if not project.live_plans():
        selection.choose(project, progress.id)
        if name:
            files.replace(
                os.path.join(os.path.dirname(folder), ".active_plan"), f"{os.path.basename(folder)}\n".encode()
            )
    with suppress(InputError):  # a file that was already there need not read as a plan yet
        standing = reading.load(project, progress)
        if project.actor.session and not (ask or progress.contract or project.live_plans()):
            binding.bind(project, standing)
    instruction = ""
    if ask and not progress.contract:
        instruction = planning_loop.open_loop(project, progress, mode)
    shown = {each: files.relative(os.path.join(folder, each), project.tree) for each in contents}
    return Scaffold(
        plan=progress.id,
        path=progress.path,
        created=[shown[each] for each in created],
        kept=[shown[each] for each in contents if each not in created],
        instruction=instruction,
    )


def named_folder(project: Project, name: str) -> str:
    slug = selection.slug(name.lower())[:40].strip("-") or f"untitled-{digest(name)[:8]}"
    return os.path.join(pwf.home(project), ".planning", f"{time.strftime('%Y-%m-%d')}-{slug}")


def create(project: Project, path: str, content: bytes) -> bool:
    """Writes a new file inside the project; false if one is there."""
    if os.path.lexists(path):
        return False
    if not files.is_inside(os.path.realpath(path), project.tree):
        raise InputError(f"{line(path)} leads outside the project through a link; remove the link")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.replace(path, content)
    return True


def _template(project: Project, recipe: str, name: str, title: str) -> bytes:
    """The project's recipe of that name, else ours. A file that a recipe lacks comes from the default."""
    shelves = [os.path.join(pwf.home(project), ".planning", "recipes"), _BUILT_IN]
    known = sorted({each for shelf in shelves if os.path.isdir(shelf) for each in os.listdir(shelf)})
    if recipe not in known:
        raise InputError(f"there is no recipe '{line(recipe)}'; use one of {some(known, 20)}")
    places = [os.path.join(shelf, each, name) for each in (recipe, DEFAULT_RECIPE) for shelf in shelves]
    path = next(place for place in places if os.path.isfile(place))
    if not path.startswith(_BUILT_IN) and not files.is_inside(os.path.realpath(path), project.tree):
        raise InputError(f"{line(path)} is a link to somewhere outside the project; copy the file in")
    return files.read_limited(path, path).replace(b"{{title}}", title.encode())
