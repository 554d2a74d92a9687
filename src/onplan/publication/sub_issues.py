"""One sub-issue for each task, for agents that are dispatched from issues."""

from __future__ import annotations

from onplan.core import inert
from onplan.core.graph import predecessors
from onplan.core.plan import Task
from onplan.github import markup
from onplan.github.errors import GitHubError
from onplan.github.rest import Json, Repository
from onplan.project.project import Project
from onplan.publication.creating import create_once
from onplan.publication.memos import SUB_ISSUES, SubIssues
from onplan.publication.merging import Merge

_MOST_TASKS = 100  # GitHub's limit
_ENDINGS = {"done": "completed", "verified": "completed", "skipped": "not_planned", "removed": "not_planned"}


def update_sub_issues(project: Project, repository: Repository, parent: int, merge: Merge) -> None:
    """They are found on GitHub, so every machine shares them. Each change is made once, so people can undo it."""
    plan, names, tasks = merge.head.plan, merge.version.names, merge.version.plan.tasks
    if len(tasks) > _MOST_TASKS:
        raise GitHubError(f"GitHub allows {_MOST_TASKS} of them; run `onplan publish --no-sub-issues`")
    children = {name: each for each in repository.sub_issues(parent) if (name := _task_of(each, plan))}
    for name, task in zip(names, tasks, strict=True):
        if name not in children:
            children[name] = _create(project, repository, plan, name, task)
            repository.adopt(parent, children[name])
    made = SUB_ISSUES.get(project, plan) or SubIssues(endings={}, blockers=[])
    try:
        for name, child in children.items():
            ending = _ENDINGS.get(merge.states.get(name, "") if name in names else "removed", "")
            if ending != made.endings.get(name, ""):
                repository.set_ending(child, ending)
                made.endings[name] = ending
        pairs = [
            (name, names[each]) for name, before in zip(names, predecessors(tasks), strict=True) for each in before
        ]
        for name, blocker in pairs:
            if f"{name} {blocker}" not in made.blockers:
                repository.add_blocker(children[name], children[blocker])
                made.blockers.append(f"{name} {blocker}")
    finally:
        SUB_ISSUES.set(project, made, plan)


def _create(project: Project, repository: Repository, plan: str, name: str, task: Task) -> Json:
    text = next(markup.pieces(task.text.strip() or task.title), "")
    return create_once(
        project,
        repository,
        f"{plan}:{name}",
        lambda issue: _task_of(issue, plan) == name,
        title=markup.title(task.title or task.id),
        body=f"{markup.marker('task', {'plan': plan, 'task': name})}\n\n{inert.fenced(text)}",
    )


def _task_of(issue: Json, plan: str) -> str:
    tag = markup.tag_of(issue.get("body"), "task")
    return str(tag.get("task", "")) if tag.get("plan") == plan else ""
