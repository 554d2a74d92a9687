"""`onplan run` from beginning to end: the refusals, the set-up, and what the person is told last."""

from __future__ import annotations

import os
import socket
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from onplan.core.actor import Actor
from onplan.core.errors import InputError, RefusedError
from onplan.core.hashing import digest
from onplan.core.standing import Standing
from onplan.core.text import count, line, word
from onplan.project import binding, leases, marking, reading, selection
from onplan.project.project import Project
from onplan.runner import agents, mailbox, preflight
from onplan.runner.attempts import Attempts
from onplan.runner.branch import Branch
from onplan.runner.context import Run
from onplan.runner.coordinator import Coordinator
from onplan.runner.display import Display
from onplan.runner.ending import Ending, ending
from onplan.runner.engine import Engine
from onplan.runner.interrupts import Interrupts
from onplan.runner.job import Options
from onplan.runner.landing import Landing
from onplan.runner.performer import Performer
from onplan.runner.repository import Repository
from onplan.runner.roster import Roster, new_member
from onplan.system.headless import clean_environment
from onplan.wiring import WiredProject


def run(project: Project, plan: str | None, options: Options, display: Display) -> Ending:
    standing = _approved(project, plan)
    repository = Repository(project.tree)
    branch = Branch(repository, standing.id)
    was_cut_short = repository.worktrees_in(Path(project.state_folder, "worktrees", standing.id).resolve())
    if standing.state == "complete" and not was_cut_short and not Attempts(project, standing.id):
        return ending(project, marking.write_marks(project, standing.progress, {}), branch)
    options = _with_agent(options)
    with ExitStack() as stack:
        parts = _assemble(stack, project, standing, repository, branch, options, display)
        coordinator = Coordinator(parts)
        try:
            reason = coordinator.carry_out()
        except KeyboardInterrupt:
            reason = "it was interrupted"
        finally:
            coordinator.wind_down()
    if options.database_url and not parts.interrupts.seen:
        branch.share(options.remote)
    result = ending(project, reading.load(project, standing.progress), branch, reason, parts.spent)
    return result._replace(status=130) if parts.interrupts.seen else result


def _approved(project: Project, plan: str | None) -> Standing:
    if project.env.get(mailbox.VARIABLE):
        raise RefusedError("you are inside a run already; do your own task")
    standing = selection.current(project, plan)
    if not standing.progress.contract:
        path = standing.progress.path
        raise RefusedError(f"{line(path)} is not approved; a person runs: onplan approve {word(path)}")
    return binding.enter(project, standing)


def _with_agent(options: Options) -> Options:
    if not options.jobs and not options.database_url:
        raise InputError("-j 0 leaves every task to workers, which need --database-url")
    agent = options.agent or (agents.installed_agent() if options.jobs else None)
    if not agent and not options.database_url:
        raise InputError("no agent host is on PATH; install one, or give --agent-cmd CMD")
    if agent and options.jobs:
        agents.require_installed(agent)
    if options.max_cost and not (agent and agent["host"] and agents.PRESETS[agent["host"]].reports_cost):
        raise InputError("--max-cost needs a host that reports its cost (--agent claude); use --timeout instead")
    return replace(options, agent=agent, jobs=options.jobs if agent else 0)


def _assemble(
    stack: ExitStack,
    checkout: Project,
    standing: Standing,
    repository: Repository,
    branch: Branch,
    options: Options,
    display: Display,
) -> Run:
    performer = Performer(checkout, repository, standing.id, options.agent)
    if not performer.occupy():
        raise RefusedError(f"another `onplan run` is at work on plan {standing.id}; see `onplan status`")
    store = Roster(options.database_url, repository) if options.database_url else performer.folder / "engine.db"
    branch.open()
    worktree = performer.new_worktree("landing", branch.tip)
    stack.callback(worktree.remove)
    runner = Actor(is_agent=True, name=leases.runner_of(standing.id), pid=os.getpid())
    env = {**clean_environment(checkout.env), "PLAN_ID": standing.id}
    project = stack.enter_context(WiredProject(worktree.path, env=env, actor=runner))
    landing = Landing(project, worktree, branch, options, repository.tree)
    landing.uncommitted, remarks = preflight.survey(checkout, project, worktree, branch, standing, options)
    interrupts = Interrupts()
    leases.renew(project)
    stack.callback(leases.release, project)
    host = options.agent["host"] if options.agent else ""
    how = f"{options.jobs} at a time{f' with {host}' if host else ''}" if options.jobs else "waiting for workers"
    display.say("heading", f"Running {count(standing.remaining, 'task')} on {branch.name}, {how}.")
    for remark in remarks:
        display.say("warning", remark)
    me = new_member(f"run-{digest(f'{socket.gethostname()} {performer.folder}')[:16]}", options.jobs)
    return Run(
        project=project,
        standing=reading.load(project, standing.progress),
        options=options,
        runner=runner,
        owners={name.casefold() for name in (host, checkout.actor.name) if name},
        branch=branch,
        landing=landing,
        performer=performer,
        engine=stack.enter_context(closing(Engine(store, me, performer.perform))),
        attempts=Attempts(project, standing.id),
        display=display,
        interrupts=interrupts,
    )
